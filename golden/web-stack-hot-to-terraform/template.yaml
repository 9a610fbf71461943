heat_template_version: 2018-08-31

description: Two web servers behind a load balancer that has a public address.

parameters:
  image:
    type: string
    description: The servers' image
  flavor:
    type: string
    default: m1.small
  key_name:
    type: string
    description: The key pair that logs in
  public_network:
    type: string
    default: public

resources:
  network:
    type: OS::Neutron::Net
    properties:
      name: web
  subnet:
    type: OS::Neutron::Subnet
    properties:
      name: web
      network: {get_resource: network}
      cidr: 10.0.1.0/24
      gateway_ip: 10.0.1.1
      dns_nameservers: [9.9.9.9]
  router:
    type: OS::Neutron::Router
    properties:
      name: web
      external_gateway_info:
        network: {get_param: public_network}
  uplink:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      name: web
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 0.0.0.0/0}
        # Only from inside.
        - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 10.0.0.0/16}

  first:
    type: OS::Nova::Server
    properties:
      name: web-1
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      security_groups: [{get_resource: firewall}]
      networks:
        - network: {get_resource: network}
      user_data_format: RAW
      user_data: &boot |
        #!/bin/sh
        apt-get install -y nginx
  second:
    type: OS::Nova::Server
    properties:
      name: web-2
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      security_groups: [{get_resource: firewall}]
      networks:
        - network: {get_resource: network}
      user_data_format: RAW
      user_data: *boot

  data:
    type: OS::Cinder::Volume
    properties:
      name: data
      size: 10
  mount:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: first}
      volume_id: {get_resource: data}
      mountpoint: /dev/vdb

  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      name: web
      vip_subnet: {get_resource: subnet}
  listener:
    type: OS::Octavia::Listener
    properties:
      name: http
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80
  pool:
    type: OS::Octavia::Pool
    properties:
      name: web
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN
  first_member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_resource: pool}
      subnet: {get_resource: subnet}
      address: {get_attr: [first, first_address]}
      protocol_port: 80
  second_member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_resource: pool}
      subnet: {get_resource: subnet}
      address: {get_attr: [second, first_address]}
      protocol_port: 80

  address:
    type: OS::Neutron::FloatingIP
    depends_on: uplink
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_attr: [balancer, vip_port_id]}

outputs:
  url:
    description: Where the site is
    value:
      str_replace:
        template: http://HOST/
        params:
          HOST: {get_attr: [address, floating_ip_address]}
