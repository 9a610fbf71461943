heat_template_version: 2018-08-31

parameters:
  flavor:
    type: string
    default: m1.small
    constraints:
      - allowed_values: [m1.small, m1.large]
  workers: {type: number, default: 2}
  office: {type: string, description: An existing network}

resources:
  # Everything lives here.
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {name: inside, network: {get_resource: net}, cidr: 10.0.0.0/24, dns_nameservers: [9.9.9.9]}
  router:
    type: OS::Neutron::Router
    depends_on: subnet
    properties: {name: edge, external_gateway_info: {network: public}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}

  web:
    type: OS::Neutron::SecurityGroup
    properties:
      name: web
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}
        - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 192.0.2.0/24}

  port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: net}
      security_groups: [{get_resource: web}]
      fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.0.0.10}]
  front:
    type: OS::Nova::Server
    properties:
      name: front
      image: debian-12
      flavor: {get_param: flavor}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: "#!/bin/sh\necho $inner $outer > /etc/addresses\n"
          params:
            $inner: {get_attr: [port, fixed_ips, 0, ip_address]}
            $outer: {get_attr: [address, floating_ip_address]}
  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public, port_id: {get_resource: port}}

  data:
    type: OS::Cinder::Volume
    properties: {name: data, size: 20}
  attachment:
    type: OS::Cinder::VolumeAttachment
    properties: {instance_uuid: {get_resource: front}, volume_id: {get_resource: data}}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties: {name: web, vip_subnet: {get_resource: subnet}}

  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: workers}
      resource_def:
        type: worker.yaml
        properties: {network: {get_param: office}}

outputs:
  inner: {value: {get_attr: [front, first_address]}}
  outer: {value: {get_attr: [address, floating_ip_address]}}
  network: {value: {get_resource: net}}
  subnet: {value: {get_resource: subnet}}
