heat_template_version: 2018-08-31

parameters:
  generation: {type: string, default: "1"}

resources:
  plain:
    type: OS::Heat::RandomString
  pin:
    type: OS::Heat::RandomString
    properties: {length: 6, sequence: digits, salt: {get_param: generation}}
  strong:
    type: OS::Heat::RandomString
    properties:
      length: 24
      character_classes: [{class: uppercase, min: 2}, {class: lowercase}, {class: digits, min: 3}]
      character_sequences: [{sequence: "!#%", min: 1}]

outputs:
  plain: {value: {get_attr: [plain, value]}}
  url: {value: {list_join: ["", ["db://app:", {get_attr: [strong, value]}, "@db"]]}}
