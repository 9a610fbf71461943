heat_template_version: 2018-08-31

parameters:
  size: {type: number, default: 2}

resources:
  servers:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web-%index%
          image: debian-12
          flavor: m1.small
          networks: [{network: inside}]

  nets:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      index_var: <n>
      resource_def:
        type: OS::Neutron::Net
        properties:
          name: {list_join: ["-", [net, <n>]]}

outputs:
  ids: {value: {get_attr: [servers, refs]}}
  addresses: {value: {get_attr: [servers, first_address]}}
  first: {value: {get_attr: [servers, resource.0.first_address]}}
  by_index: {value: {get_attr: [nets, refs_map]}}
