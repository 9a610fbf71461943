heat_template_version: 2018-08-31

parameters:
  name: {type: string}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: {get_param: name}}
  ports:
    type: OS::Heat::ResourceGroup
    properties:
      count: 3
      resource_def:
        type: OS::Neutron::Port
        properties:
          network: {get_resource: net}

outputs:
  ports: {value: {get_attr: [ports, refs]}}
