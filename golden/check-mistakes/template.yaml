heat_template_version: 2018-08-31

parameters:
  flavor: {type: string}
  size:
    type: number
    default: 12
    constraints: [{range: {min: 1, max: 10}}]

resources:
  net:
    type: OS::Neutron::Network
  server:
    type: OS::Nova::Server
    properties:
      image: debian-12
      flavor: {get_param: flavour}
      keyname: operator
      networks: [{network: {get_resource: nett}}]
  ports:
    type: OS::Heat::ResourceGroup
    properties:
      count: [1, 2]
      resource_def:
        type: OS::Neutron::Port
        properties: {network: inside}

outputs:
  address: {value: {get_attr: [server, first_adress]}}
  name: {value: {getattr: [server, name]}}
