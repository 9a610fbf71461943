heat_template_version: 2018-08-31

description: Workers that scale, on a network of their own.

parameters:
  size: {type: number, default: 2}
  token: {type: string, hidden: true}
  roles:
    type: comma_delimited_list
    default: [web, "cache,fast"]
  settings:
    type: json
    default: {retries: 3, debug: false, proxy: null, paths: ["${HOME}/a"]}

resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.7.0.0/24
      dns_nameservers: [10.7.0.2, 10.7.0.3]

  # Grows with the load.
  workers:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 5
      desired_capacity: {get_param: size}
      resource:
        type: worker.yaml
        properties:
          network: {get_resource: net}
          token: {get_param: token}
          facts:
            roles: {get_param: roles}
            settings: {get_param: settings}
            resolvers: {get_attr: [subnet, dns_nameservers]}
            stack: {get_param: "OS::stack_name"}
  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: workers}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1

  # Needs what only Heat knows, and is converted all the same.
  gateway:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: net}
      name:
        list_join: [",", {get_attr: [workers, outputs_list, address]}]

outputs:
  facts:
    description: What each worker was told.
    value: {get_attr: [workers, outputs_list, facts]}
  size:
    value: {get_attr: [workers, current_size]}
  gateway:
    value: {get_attr: [gateway, name]}
