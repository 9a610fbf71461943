heat_template_version: 2018-08-31

description: A network with one subnet.

parameters:
  name: {type: string}
  cidr: {type: string}
  dhcp: {type: boolean, default: true}
  name_server: {type: string}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: {get_param: name}}
  subnet:
    type: OS::Neutron::Subnet
    properties:
      name: {get_param: name}
      network: {get_resource: net}
      cidr: {get_param: cidr}
      enable_dhcp: {get_param: dhcp}
      dns_nameservers: [{get_param: name_server}]

outputs:
  OS::stack_id: {value: {get_resource: net}}
  gateway: {value: {get_attr: [subnet, gateway_ip]}}
