heat_template_version: 2018-08-31

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: inside}
  subnet:
    type: OS::Neutron::Subnet
    properties: {name: inside, network: {get_resource: net}, cidr: 10.0.0.0/24}
  server:
    type: OS::Nova::Server
    properties:
      name: web
      image: debian-12
      flavor: m1.small
      networks: [{network: {get_resource: net}}]

outputs:
  name: {value: {get_attr: [server, name]}}
  first: {value: {get_attr: [server, first_address]}}
  by_name: {value: {get_attr: [server, networks, inside, 0]}}
  by_id: {value: {get_attr: [server, networks, {get_resource: net}, 0]}}
  address: {value: {get_attr: [server, addresses, inside, 0, addr]}}
  all: {value: {get_attr: [server, networks]}}
