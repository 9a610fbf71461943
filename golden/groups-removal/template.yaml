heat_template_version: 2018-08-31

parameters:
  size: {type: number, default: 3}
  retired: {type: comma_delimited_list, default: "1"}

resources:
  nets:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      removal_policies: [{resource_list: {get_param: retired}}]
      resource_def:
        type: OS::Neutron::Net
        properties: {name: net-%index%}

outputs:
  ids: {value: {get_attr: [nets, refs]}}
