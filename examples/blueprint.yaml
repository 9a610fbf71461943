tosca_definitions_version: huaweicloud_tosca_version_1_0
description: Web servers behind a load balancer, on Huawei Cloud

inputs:
  image:
    type: HuaweiCloud.ECS.Image.Id
    description: 镜像##The servers' image
  key:
    description: 密钥对##The key pair for SSH
  servers:
    default: 2
    constraints: {in_range: [1, 10]}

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
      dnsList: [100.125.1.250]
    requirements:
      - vpcId: {node: net}

  web:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      name: web
      instances: {get_input: servers}
      imageId: {get_input: image}
      flavor: s6.small.1
      sshKeyName: {get_input: key}
      vpcId: {get_reference: net}
      nics:
        - subnetId: {get_reference: inner}
      rootVolume: {volumeType: SAS, size: 40}
    requirements:
      - nics.subnetId: {node: inner}

  address:
    type: HuaweiCloud.VPC.EIP
    properties:
      publicIP: {type: 5_bgp}
      bandwidth: {name: web, shareType: PER, size: 5}

  balancer:
    type: HuaweiCloud.ULB.LoadBalancer
    properties:
      subnetId: {get_attribute: [inner, neutron_subnet_id]}
      publicIpId: {get_reference: address}

  http:
    type: HuaweiCloud.ULB.Listener
    properties: {loadBalancerId: {get_reference: balancer}, protocol: HTTP, port: 80}

  pool:
    type: HuaweiCloud.ULB.Pool
    properties: {listenerId: {get_reference: http}, protocol: HTTP}

  members:
    type: HuaweiCloud.ULB.Member
    properties:
      poolId: {get_reference: pool}
      subnetId: {get_attribute: [inner, neutron_subnet_id]}
      address: {get_attribute: [web, privateIps]}
      port: 80

outputs:
  url:
    value: {concat: ['http://', {get_attribute: [address, refIP]}]}
