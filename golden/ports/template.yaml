heat_template_version: 2018-08-31

parameters:
  network: {type: string}
  groups: {type: comma_delimited_list, default: default}

resources:
  pinned:
    type: OS::Neutron::Port
    properties:
      name: pinned
      network: inside
      mac_address: fa:16:3e:00:00:01
      fixed_ips: [{subnet: inside-v4, ip_address: 10.0.0.5}]
      allowed_address_pairs: [{ip_address: 10.0.0.100}]
  from_parameters:
    type: OS::Neutron::Port
    properties:
      name: from-parameters
      network: {get_param: network}
      security_groups: {get_param: groups}
  without_groups:
    type: OS::Neutron::Port
    properties: {name: without-groups, network: inside, security_groups: []}
  unfiltered:
    type: OS::Neutron::Port
    properties: {name: unfiltered, network: inside, port_security_enabled: false, "binding:vnic_type": direct}

outputs:
  address: {value: {get_attr: [pinned, fixed_ips, 0, ip_address]}}
  mac: {value: {get_attr: [pinned, mac_address]}}
