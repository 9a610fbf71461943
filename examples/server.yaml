heat_template_version: 2018-08-31

description: A web server on a network of its own.

parameters:
  cidr:
    type: string
    description: The addresses of the network.
    default: 10.0.0.0/24

resources:
  net:
    type: OS::Neutron::Net
    properties:
      name: shop

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      name: shop
      cidr: {get_param: cidr}

  # Serves the shop's front page.
  web:
    type: OS::Nova::Server
    properties:
      name: web
      image: debian-12
      flavor: m1.small
      networks:
        - network: {get_resource: net}

outputs:
  address:
    value: {get_attr: [web, first_address]}
