tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  cidr: {}
node_templates:
  net:
    type: HuaweiCloud.VPC.VPC
    properties: {cidr: {get_input: cidr}}
  address:
    type: HuaweiCloud.VPC.EIP
    properties: {publicIP: {type: 5_bgp}}
outputs:
  vpc-id:
    value: {get_attribute: [net, refID]}
