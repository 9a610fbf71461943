heat_template_version: 2018-08-31
description: Something of each kind that a release must leave alone.

parameters:
  secret: {type: string, hidden: true}
  spare: {type: boolean, default: false}

conditions:
  has_spare: {get_param: spare}

resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.7.0.0/24}
  router:
    type: OS::Neutron::Router
    properties: {external_gateway_info: {network: public}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
  key:
    type: OS::Nova::KeyPair
    properties: {name: released, save_private_key: true}
  token:
    type: OS::Heat::RandomString
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules: [{protocol: tcp, port_range_min: 80, port_range_max: 80}]
  spare:
    type: OS::Cinder::Volume
    condition: has_spare
    properties: {size: 1}
  balancer:
    type: OS::Octavia::LoadBalancer
    properties: {vip_subnet: {get_resource: subnet}}
  listener:
    type: OS::Octavia::Listener
    properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, protocol_port: 80}
  pool:
    type: OS::Octavia::Pool
    properties: {listener: {get_resource: listener}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
  nodes:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: node.yaml
        properties:
          subnet: {get_resource: subnet}
          key: {get_resource: key}
          pool: {get_resource: pool}
          secret: {get_param: secret}
  scaled:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 3
      desired_capacity: 2
      resource:
        type: OS::Neutron::Port
        properties: {network: {get_attr: [subnet, network_id]}}
