tosca_definitions_version: huaweicloud_tosca_version_1_0

node_templates:
  net:
    type: HuaweiCloud.VPC.VPC
    properties: {name: web, cidr: 10.0.0.0/16}
  inner:
    type: HuaweiCloud.VPC.Subnet
    properties:
      name: web
      vpcId: {get_reference: net}
      cidr: 10.0.1.0/24
      gateway: 10.0.1.1
      dnsList: [100.125.1.250, 9.9.9.9]
