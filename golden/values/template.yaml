heat_template_version: 2018-08-31

parameters:
  domain: {type: string, default: example.org}
  hosts: {type: comma_delimited_list, default: "a,b"}

resources:
  site:
    type: OS::Heat::Value
    properties:
      type: string
      value: {list_join: [".", [www, {get_param: domain}]]}
  settings:
    type: OS::Heat::Value
    properties:
      value:
        site: {get_attr: [site, value]}
        hosts:
          yaql: {expression: $.data.len(), data: {get_param: hosts}}
  probe:
    type: OS::Heat::TestResource
    properties: {value: {get_attr: [site, value]}}
  unused_hook:
    type: OS::Heat::None
    properties: {anything: goes}

outputs:
  site: {value: {get_attr: [settings, value, site]}}
  settings: {value: {get_attr: [settings, value]}}
  probed: {value: {get_attr: [probe, output]}}
  nothing: {value: {get_attr: [unused_hook, result]}}
