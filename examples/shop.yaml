heat_template_version: 2018-08-31

description: A database that reports when it is ready, and web servers that scale

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.0.0.0/24

  handle:
    type: OS::Heat::WaitConditionHandle

  database:
    type: OS::Nova::Server
    properties:
      image: debian-12
      flavor: m1.small
      networks:
        - subnet: {get_resource: subnet}
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh -e
            apt-get install -y postgresql
            SIGNAL
          params:
            SIGNAL: {get_attr: [handle, curl_cli]}

  ready:
    type: OS::Heat::WaitCondition
    properties:
      handle: {get_resource: handle}
      timeout: 600

  web:
    type: OS::Heat::AutoScalingGroup
    depends_on: ready
    properties:
      min_size: 2
      max_size: 5
      resource:
        type: OS::Nova::Server
        properties:
          image: debian-12
          flavor: m1.small
          networks:
            - network: {get_resource: net}
          metadata:
            database: {get_attr: [database, first_address]}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
