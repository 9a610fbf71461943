heat_template_version: 2018-08-31

parameters:
  racks: {type: number, default: 2}

resources:
  rack:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: racks}
      resource_def:
        type: rack.yaml
        properties: {name: rack-%index%}

outputs:
  ports: {value: {get_attr: [rack, ports]}}
