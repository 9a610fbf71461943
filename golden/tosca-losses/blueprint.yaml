tosca_definitions_version: huaweicloud_tosca_version_1_0
node_templates:
  hadoop:
    type: HuaweiCloud.MRS.Cluster
    properties: {clusterName: reports}
  child:
    type: HuaweiCloud.AOS.Stack
    properties: {templateId: 9d20-11}
  listener:
    type: HuaweiCloud.ULB.Listener
    properties: {loadBalancerId: {get_reference: hadoop}, protocol: TCP, port: 80, connectionLimit: 100}
  subnet:
    type: HuaweiCloud.VPC.Subnet
    properties: {name: a, vpcId: b, cidr: 10.0.0.0/24, gateway: 10.0.0.1, dnsList: [10.0.0.2], primaryDns: 10.0.0.2}
  firewall:
    type: HuaweiCloud.VPC.FirewallGroup
    properties: {name: a, ingressFirewallPolicyId: 3c1e}
  group:
    type: HuaweiCloud.APIG.ApiGroup
    properties: {name: shop}
outputs:
  domain:
    value: {get_attribute: [group, slDomain]}
