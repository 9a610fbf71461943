# Kept by the network team.
heat_template_version: 2018-08-31

description: >
  Names that Terraform does not take as they are,
  and comments in each place.

parameter_groups:
  - label: Sizing
    parameters: [count]

parameters:
  # Terraform reserves this name.
  count:
    type: number
    label: Packet size
    default: 1400  # Leaves room for the tunnel.
  stack_name:
    type: string
    description: Not Heat's "${stack}" name.
    default: mine

resources:
  # Starts with a digit.
  1st net:
    type: OS::Neutron::Net
    properties:
      # Shown on the dashboard.
      name: {list_join: ["-", [{get_param: "OS::stack_name"}, {get_param: stack_name}]]}
      value_specs: {mtu: {get_param: count}}
  a.b:
    type: OS::Neutron::Net
    properties:
      name: "100%{literal} ${text}"  # Not a template.
  a_b:
    type: OS::Neutron::Net
    properties: {name: réseau}
  数据库:
    type: OS::Neutron::Net
    properties: {name: 数据库}

outputs:
  # For the next stack.
  net id:
    value: {get_resource: 1st net}
