heat_template_version: 2018-08-31

parameters:
  public: {type: string, default: public}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: inside}
  subnet:
    type: OS::Neutron::Subnet
    properties: {name: inside, network: {get_resource: net}, cidr: 10.0.0.0/24}
  edge:
    type: OS::Neutron::Router
    properties:
      name: edge
      external_gateway_info: {network: {get_param: public}, enable_snat: false}
  edge_interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: edge}, subnet: {get_resource: subnet}}

  spare:
    type: OS::Neutron::Router
    properties: {name: spare}
  spare_gateway:
    type: OS::Neutron::RouterGateway
    properties: {router_id: {get_resource: spare}, network: public}
  spare_port:
    type: OS::Neutron::Port
    properties: {name: spare, network: {get_resource: net}}
  spare_interface:
    type: OS::Neutron::RouterInterface
    properties: {router_id: {get_resource: spare}, port: {get_resource: spare_port}}
