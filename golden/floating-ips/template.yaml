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
  router:
    type: OS::Neutron::Router
    properties: {name: edge, external_gateway_info: {network: {get_param: public}}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
  front:
    type: OS::Neutron::Port
    properties: {name: front, network: {get_resource: net}}
  back:
    type: OS::Neutron::Port
    properties: {name: back, network: {get_resource: net}}

  bound:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: {get_param: public}, port_id: {get_resource: front}}
  free:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public}
  binding:
    type: OS::Neutron::FloatingIPAssociation
    properties: {floatingip_id: {get_resource: free}, port_id: {get_resource: back}}

outputs:
  address: {value: {get_attr: [bound, floating_ip_address]}}
