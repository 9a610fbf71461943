heat_template_version: 2021-04-16

description: A rate-limited network from a pool, shared with a partner and reached through one port.

parameters:
  partner: {type: string, default: 0123456789abcdef0123456789abcdef}

resources:
  limits:
    type: OS::Neutron::QoSPolicy
    properties: {name: limits, description: Fair use, shared: true, tenant_id: {get_param: partner}}

  ceiling:
    type: OS::Neutron::QoSBandwidthLimitRule
    properties: {policy: {get_resource: limits}, direction: ingress, max_kbps: 10000, max_burst_kbps: 8000}

  floor:
    type: OS::Neutron::QoSMinimumBandwidthRule
    properties: {policy: {get_resource: limits}, direction: egress, min_kbps: 1000}

  marking:
    type: OS::Neutron::QoSDscpMarkingRule
    properties: {policy: {get_resource: limits}, dscp_mark: 26}

  site:
    type: OS::Neutron::AddressScope
    properties: {name: site, ip_version: 4, shared: true, tenant_id: {get_param: partner}}

  pool:
    type: OS::Neutron::SubnetPool
    properties:
      name: pool
      prefixes: [10.64.0.0/16]
      address_scope: {get_resource: site}
      default_prefixlen: 24
      min_prefixlen: 20
      max_prefixlen: 28
      default_quota: 4096
      is_default: false
      shared: true
      tenant_id: {get_param: partner}
      tags: [site]

  network:
    type: OS::Neutron::Net

  rack:
    type: OS::Neutron::Segment
    properties:
      name: rack
      description: The second rack
      network: {get_resource: network}
      network_type: vlan
      physical_network: rack2
      segmentation_id: 120

  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: network}, cidr: 10.0.8.0/24}

  sharing:
    type: OS::Neutron::RBACPolicy
    properties:
      action: access_as_shared
      object_type: network
      object_id: private
      target_tenant: {get_param: partner}

  quota:
    type: OS::Neutron::Quota
    properties:
      project: {get_param: partner}
      floatingip: 2
      network: 5
      port: 100
      rbac_policy: 5
      router: 1
      security_group: 10
      security_group_rule: 100
      subnet: 5
      subnetpool: -1

  router:
    type: OS::Neutron::Router
    properties: {external_gateway_info: {network: public}}

  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}

  # Both offices are behind the VPN appliance.
  offices:
    type: OS::Neutron::ExtraRouteSet
    properties:
      router: {get_resource: router}
      routes:
        - {destination: 192.0.2.0/24, nexthop: 10.0.8.5}
        - {destination: 198.51.100.0/24, nexthop: 10.0.8.5}

  bastion:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: network}
      fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.0.8.10}]

  address:
    type: OS::Neutron::FloatingIP
    properties: {floating_network: public}

  ssh:
    type: OS::Neutron::FloatingIPPortForward
    properties:
      floating_ip: {get_resource: address}
      protocol: tcp
      external_port: 2222
      internal_port: {get_resource: bastion}
      internal_ip_address: 10.0.8.10
      internal_port_number: 22

outputs:
  ceiling:
    value: {get_resource: ceiling}
  offices:
    value: {get_resource: offices}
