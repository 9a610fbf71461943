heat_template_version: 2018-08-31

parameters:
  name_servers: {type: comma_delimited_list, default: "192.0.2.53,192.0.2.54"}

resources:
  net:
    type: OS::Neutron::Net
    properties:
      port_security_enabled: false
      tags: [blue]
      value_specs: {mtu: 1400}
  v4:
    type: OS::Neutron::Subnet
    properties:
      name: v4
      network_id: {get_resource: net}
      cidr: 10.0.0.0/24
      gateway_ip: 10.0.0.254
      dns_nameservers: {get_param: name_servers}
      allocation_pools: [{start: 10.0.0.10, end: 10.0.0.99}]
      host_routes: [{destination: 10.9.0.0/16, nexthop: 10.0.0.2}]
  isolated:
    type: OS::Neutron::Subnet
    properties: {name: isolated, network: {get_resource: net}, cidr: 10.0.1.0/24, gateway_ip: null, enable_dhcp: false}
  v6:
    type: OS::Neutron::Subnet
    properties:
      name: v6
      network: {get_resource: net}
      ip_version: 6
      cidr: 2001:db8::/64
      ipv6_address_mode: slaac
      ipv6_ra_mode: slaac
  vlan:
    type: OS::Neutron::ProviderNet
    properties: {name: vlan, network_type: vlan, physical_network: physnet1, segmentation_id: "120"}

outputs:
  cidr: {value: {get_attr: [v4, cidr]}}
  name: {value: {get_attr: [net, name]}}
