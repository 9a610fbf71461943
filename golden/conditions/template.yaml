heat_template_version: 2018-08-31

parameters:
  stage:
    type: string
    default: test
    constraints: [{allowed_values: [test, live]}]
  network: {type: string, default: ""}

conditions:
  live: {equals: [{get_param: stage}, live]}
  own_network: {equals: [{get_param: network}, ""]}
  exposed: {and: [live, {not: own_network}]}

resources:
  net:
    type: OS::Neutron::Net
    condition: own_network
    properties: {name: inside}
  port:
    type: OS::Neutron::Port
    properties:
      name: {if: [live, shop, shop-test]}
      network: {if: [own_network, {get_resource: net}, {get_param: network}]}
  address:
    type: OS::Neutron::FloatingIP
    condition: exposed
    properties: {floating_network: public, port_id: {get_resource: port}}

outputs:
  address:
    condition: exposed
    value: {get_attr: [address, floating_ip_address]}
