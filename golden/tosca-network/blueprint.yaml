tosca_definitions_version: huaweicloud_tosca_version_1_0
description: Two tiers behind a NAT gateway and a firewall
inputs:
  size: {default: small}
  admin-address: {default: 198.51.100.7}
  block-smtp: {type: boolean, default: true}
node_templates:
  net:
    type: HuaweiCloud.VPC.VPC
  # The servers live here.
  inner:
    type: HuaweiCloud.VPC.Subnet
    properties:
      vpcId: {get_reference: net}
      cidr: 192.168.4.0/24
      gateway: 192.168.4.1  # the first address
      dnsList: [100.125.1.250]
    requirements:
      - vpcId: {node: net, relationship: HuaweiCloud.Relationships.ContainedIn}
  group:
    type: HuaweiCloud.VPC.SecurityGroup
    properties: {name: inner}
    requirements:
      - dependency: {node: net}
  ssh:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties:
      securityGroupId: {get_reference: group}
      protocol: TCP
      minPort: 22
      maxPort: 22
      remoteIpPrefix: {get_input: admin-address}
  peers:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties:
      securityGroupId: {get_reference: group}
      remoteSecurityGroupId: {get_reference: group}
  way-out:
    type: HuaweiCloud.VPC.EIP
    properties:
      publicIP: {type: 5_bgp}
      bandwidth: {shareType: PER, size: 5}
  nat:
    type: HuaweiCloud.NAT.Instance
    properties:
      name: nat
      flavor: {get_input: size}
      vpcId: {get_reference: net}
      subnetId: {get_reference: inner}
  snat:
    type: HuaweiCloud.NAT.SNatRule
    properties:
      natGatewayId: {get_reference: nat}
      subnetId: {get_reference: inner}
      floatingIpId: {get_reference: way-out}
  vip:
    type: HuaweiCloud.VPC.VIP
    properties:
      subnetId: {get_attribute: [inner, neutron_subnet_id]}
  firewall:
    type: HuaweiCloud.VPC.FirewallGroup
    properties:
      name: inner
      subnetId: [{get_reference: inner}]
      egressFirewallPolicyId: {get_reference: outbound}
  outbound:
    type: HuaweiCloud.VPC.FirewallPolicy.Egress
    properties:
      firewallRulesIds: [{get_reference: smtp}, {get_reference: old}, {get_reference: rest}]
  smtp:
    type: HuaweiCloud.VPC.FirewallRule
    properties: {action: deny, protocol: TCP, destPort: '25', enable: {get_input: block-smtp}}
  old:
    type: HuaweiCloud.VPC.FirewallRule
    properties: {action: deny, enable: false}
  rest:
    type: HuaweiCloud.VPC.FirewallRule
    properties: {sourceIpAddr: 192.168.4.0/24}
outputs:
  addresses:
    value: {get_attribute: [way-out, ipList]}
