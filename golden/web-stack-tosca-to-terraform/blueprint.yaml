tosca_definitions_version: huaweicloud_tosca_version_1_0
description: Two web servers behind a load balancer that has a public address.

inputs:
  image:
    description: The id of the servers' image
  flavor:
    default: s6.small.1
  zone:
    default: cn-north-4a
  key:
    description: The name of the key pair that logs in

node_templates:
  vpc:
    type: HuaweiCloud.VPC.VPC
    properties:
      name: web
      cidr: 10.0.0.0/16
  subnet:
    type: HuaweiCloud.VPC.Subnet
    properties:
      name: web
      vpcId: {get_reference: vpc}
      cidr: 10.0.1.0/24
      gateway: 10.0.1.1
      dnsList: [9.9.9.9]

  firewall:
    type: HuaweiCloud.VPC.SecurityGroup
    properties:
      name: web
  http:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties:
      securityGroupId: {get_reference: firewall}
      direction: ingress
      protocol: TCP
      minPort: 80
      maxPort: 80
      remoteIpPrefix: 0.0.0.0/0
  # Only from inside.
  ssh:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties:
      securityGroupId: {get_reference: firewall}
      direction: ingress
      protocol: TCP
      minPort: 22
      maxPort: 22
      remoteIpPrefix: 10.0.0.0/16

  data:
    type: HuaweiCloud.EVS.NonSharedVolume
    properties:
      name: data
      size: 10
      volumeType: SSD
      availabilityZone: {get_input: zone}

  first:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      name: web-1
      imageId: {get_input: image}
      flavor: {get_input: flavor}
      availabilityZone: {get_input: zone}
      sshKeyName: {get_input: key}
      vpcId: {get_reference: vpc}
      nics:
        - subnetId: {get_reference: subnet}
      securityGroups:
        - id: {get_reference: firewall}
      rootVolume: {volumeType: SSD, size: 40}
      mountedVolumes:
        - volumeId: {get_reference: data}
          mountPath: /dev/sdb
  second:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      name: web-2
      imageId: {get_input: image}
      flavor: {get_input: flavor}
      availabilityZone: {get_input: zone}
      sshKeyName: {get_input: key}
      vpcId: {get_reference: vpc}
      nics:
        - subnetId: {get_reference: subnet}
      securityGroups:
        - id: {get_reference: firewall}
      rootVolume: {volumeType: SSD, size: 40}

  address:
    type: HuaweiCloud.VPC.EIP
    properties:
      publicIP: {type: 5_bgp}
      bandwidth: {name: web, shareType: PER, size: 5}
  balancer:
    type: HuaweiCloud.ULB.LoadBalancer
    properties:
      name: web
      subnetId: {get_attribute: [subnet, neutron_subnet_id]}
      publicIpId: {get_reference: address}
  listener:
    type: HuaweiCloud.ULB.Listener
    properties:
      name: http
      loadBalancerId: {get_reference: balancer}
      protocol: HTTP
      port: 80
  pool:
    type: HuaweiCloud.ULB.Pool
    properties:
      name: web
      listenerId: {get_reference: listener}
      protocol: HTTP
  members:
    type: HuaweiCloud.ULB.Member
    properties:
      poolId: {get_reference: pool}
      subnetId: {get_attribute: [subnet, neutron_subnet_id]}
      port: 80
      serverId:
        - {get_reference: first}
        - {get_reference: second}
  monitor:
    type: HuaweiCloud.ULB.Healthmonitor
    properties:
      poolId: {get_reference: pool}
      type: HTTP
      delay: 10
      timeout: 5
      urlPath: /

outputs:
  address:
    description: Where the site is
    value: {get_attribute: [address, refIP]}
