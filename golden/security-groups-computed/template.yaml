heat_template_version: 2021-04-16

parameters:
  ports: {type: comma_delimited_list, default: "80,443"}
  rules:
    type: json
    default: [{protocol: tcp, port_range_min: 22, port_range_max: 22}]
  debug: {type: boolean, default: false}

conditions:
  debugging: {get_param: debug}

resources:
  repeated:
    type: OS::Neutron::SecurityGroup
    properties:
      name: repeated
      rules:
        repeat:
          for_each: {<port>: {get_param: ports}}
          template: {protocol: tcp, port_range_min: <port>, port_range_max: <port>}

  given:
    type: OS::Neutron::SecurityGroup
    properties:
      name: given
      rules: {get_param: rules}

  conditional:
    type: OS::Neutron::SecurityGroup
    properties:
      name: conditional
      rules:
        - {protocol: icmp}
        - if: [debugging, {protocol: tcp, port_range_min: 22, port_range_max: 22}]
