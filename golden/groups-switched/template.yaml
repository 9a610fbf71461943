heat_template_version: 2021-04-16

parameters:
  wanted: {type: boolean, default: true}
  size: {type: number, default: 2}
  subnet: {type: string, default: inside}
  interfaces:
    type: json
    default: [{network: inside}, {network: storage, fixed_ip: 10.0.1.9}]

conditions:
  has_workers: {get_param: wanted}

resources:
  firewall:
    type: OS::Neutron::SecurityGroup
    condition: has_workers
    properties:
      name: workers

  workers:
    type: OS::Heat::ResourceGroup
    condition: has_workers
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: worker-%index%
          image: debian-12
          flavor: m1.small
          security_groups: [{get_resource: firewall}]
          networks:
            - subnet: {get_param: subnet}

  gateway:
    type: OS::Nova::Server
    properties:
      name: gateway
      image: debian-12
      flavor: m1.small
      networks: {get_param: interfaces}

  spare:
    type: OS::Neutron::Port
    properties:
      name: spare
      network: inside
      fixed_ips:
        - subnet: {get_param: subnet}

outputs:
  workers:
    condition: has_workers
    value: {get_attr: [workers, refs]}
  range:
    value: {get_attr: [spare, subnets, 0, cidr]}
