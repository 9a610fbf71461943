heat_template_version: 2018-08-31

resources:
  web:
    type: OS::Neutron::SecurityGroup
    properties:
      name: web
      description: Open to the world.
      rules:
        - {protocol: icmp}
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}
        - {protocol: tcp, port_range_min: 22, port_range_max: 22, remote_ip_prefix: 192.0.2.0/24}
        - {remote_mode: remote_group_id}

  # An egress rule takes the place of Neutron's two default ones.
  database:
    type: OS::Neutron::SecurityGroup
    properties:
      name: database
      rules:
        - {direction: egress, protocol: udp, port_range_min: 53, port_range_max: 53}

  from_web:
    type: OS::Neutron::SecurityGroupRule
    properties:
      security_group: {get_resource: database}
      remote_group: {get_resource: web}
      protocol: tcp
      port_range_min: 5432
      port_range_max: 5432

  port:
    type: OS::Neutron::Port
    properties: {name: web, network: inside, security_groups: [{get_resource: web}]}
