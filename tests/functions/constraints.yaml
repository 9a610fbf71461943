heat_template_version: 2021-04-16

parameters:
  name:
    type: string
    default: web
    constraints: [{allowed_pattern: '[\w-]{,8}'}, {length: {min: 2}}]
  mode:
    type: string
    default: "on"
    constraints: [{allowed_pattern: "(?i)on|off"}]
  phrase:
    type: string
    default: a1
    constraints: [{allowed_pattern: '^(?=.*\d)(?!\d)[^][\s]+$', description: Use a digit but not at the start.}]
  step:
    type: number
    default: 2
    constraints: [{modulo: {step: 3, offset: 2}}, {range: {min: -5, max: 5}}]
  zones:
    type: comma_delimited_list
    default: a
    constraints: [{allowed_values: [a, b]}]

outputs:
  all:
    value: [{get_param: name}, {get_param: mode}, {get_param: phrase}, {get_param: step}, {get_param: zones}]
