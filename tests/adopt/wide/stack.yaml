heat_template_version: 2018-08-31
description: The shapes that adoption must find and that published templates seldom have

parameters:
  password: {type: string, hidden: true}
  removed: {type: comma_delimited_list, default: "1"}

resources:
  network:
    type: OS::Neutron::Net
    properties:
      tags: [wide]
      value_specs: {mtu: 1400}
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: 10.9.0.0/24
      allocation_pools: [{start: 10.9.0.100, end: 10.9.0.199}]
      host_routes: [{destination: 10.20.0.0/16, nexthop: 10.9.0.9}]
  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: public}
  interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}
  route:
    type: OS::Neutron::ExtraRoute
    depends_on: interface
    properties:
      router_id: {get_resource: router}
      destination: 10.30.0.0/16
      nexthop: 10.9.0.9
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 0.0.0.0/0}
        - {protocol: udp, port_range_min: 1, port_range_max: 65535, remote_mode: remote_group_id}
        - {protocol: icmp, port_range_min: 8}
        - {direction: egress}
  rule:
    type: OS::Neutron::SecurityGroupRule
    properties:
      security_group: {get_resource: firewall}
      port_range_min: 443
      port_range_max: 443
  key:
    type: OS::Nova::KeyPair
    properties:
      name: {list_join: ["-", [{get_param: OS::stack_name}, key]]}
      save_private_key: true
  token:
    type: OS::Heat::RandomString
    properties:
      length: 12
      salt: first
      character_classes: [{class: digits, min: 2}, {class: lowercase}]
  placement:
    type: OS::Nova::ServerGroup
    properties:
      policies: [soft-anti-affinity]
  address:
    type: OS::Neutron::FloatingIP
    depends_on: interface
    properties:
      floating_network: public
  data:
    type: OS::Cinder::Volume
    properties: {size: 1, image: cirros, metadata: {use: data}}
  server:
    type: OS::Nova::Server
    depends_on: interface
    properties:
      flavor: m1.tiny
      key_name: {get_resource: key}
      security_groups: [{get_resource: firewall}]
      config_drive: true
      admin_pass: {get_param: password}
      tags: [wide]
      metadata: {stack: {get_param: OS::stack_id}}
      scheduler_hints: {group: {get_resource: placement}}
      networks:
        - {subnet: {get_resource: subnet}, fixed_ip: 10.9.0.20, floating_ip: {get_resource: address}}
        - {network: private}
      block_device_mapping_v2:
        - {image: cirros, volume_size: 1, delete_on_termination: true}
        - {volume_id: {get_resource: data}, boot_index: -1}
      user_data_format: RAW
      user_data:
        str_replace:
          template: "#!/bin/sh\n# PASSWORD TOKEN\n"
          params: {PASSWORD: {get_param: password}, TOKEN: {get_attr: [token, value]}}
  ports:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      removal_policies: [{resource_list: {get_param: removed}}]
      resource_def:
        type: OS::Neutron::Port
        properties:
          network: {get_resource: network}
          fixed_ips: [{subnet: {get_resource: subnet}}]
          security_groups: []
  nodes:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: node.yaml
        properties:
          subnet: {get_resource: subnet}

outputs:
  private_key: {value: {get_attr: [key, private_key]}}
  token: {value: {get_attr: [token, value]}}
  nodes: {value: {get_attr: [nodes, name]}}
