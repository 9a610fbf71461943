heat_template_version: 2018-08-31

parameters:
  image: {type: string, default: debian-12}
  flavor: {type: string, default: m1.small}
  backbone: {type: string}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: inside}
  subnet:
    type: OS::Neutron::Subnet
    properties: {name: inside, network: {get_resource: net}, cidr: 10.0.0.0/24}
  port:
    type: OS::Neutron::Port
    properties: {name: front, network: {get_resource: net}}

  by_network:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: operator
      security_groups: [default]
      metadata: {role: web, tier: 1}
      networks:
        - {network: {get_resource: net}, fixed_ip: 10.0.0.9}
        - network: storage
        - network: {get_param: backbone}

  by_port:
    type: OS::Nova::Server
    properties:
      name: by-port
      image: debian-12
      flavor: m1.small
      networks:
        - port: {get_resource: port}

  by_subnet:
    type: OS::Nova::Server
    properties:
      name: by-subnet
      image: debian-12
      flavor: m1.small
      security_groups: [default]
      networks:
        - subnet: {get_resource: subnet}
