heat_template_version: 2018-08-31

resources:
  port:
    type: OS::Neutron::Port
    depends_on: address
    properties: {network: inside}
  server:
    type: OS::Nova::Server
    properties:
      image: debian-12
      flavor: m1.small
      networks: [{port: {get_resource: port}}]
  address:
    type: OS::Heat::Value
    properties:
      value: {get_attr: [server, first_address]}
