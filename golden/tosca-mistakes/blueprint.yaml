tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  size: {type: integer, default: big}
  root: {type: password, default: hunter2, constraints: {min_length: 8}}
  zone: {type: strng, lable: Zones}
mappings:
  images: {north: {id: a}}
conditions:
  one: {cond_not: other}
  other: {cond_not: one}
node_templates:
  net:
    type: HuaweiCloud.VPC.VPC
    condition: once
    properties: {cdir: 10.0.0.0/8, name: {get_attribute: [inner, refName]}}
  inner:
    type: HuaweiCloud.VPC.Subnet
    properties:
      vpcId: {get_reference: net}
      cidr: {get_property: [net, cidr]}
      name: {get_input: zones}
      gateway: {get_in_map: [images, south, id]}
      dhcpEnable: maybe
      availabilityZone: {select: [2, [a, b]]}
      dnsList: {split: ','}
  server:
    type: HuaweiCloud.ECS.CloudSever
    requirements:
      - dependency: {node: iner}
  rule:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties: {protocol: GRE, minPort: 0, remoteIpPrefix: 10.0.0.0/8, remoteSecurityGroupId: a}
