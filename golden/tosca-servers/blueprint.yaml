tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  count: {default: 2, description: 服务器数量##Number of servers, label: 服务器##Servers}
  image: {type: HuaweiCloud.ECS.Image.Id, label: 服务器##Servers}
  vpc: {}
  subnet: {}
  neutron-subnet: {}
  spare-server: {}
  public-ip: {default: ''}
node_templates:
  key:
    type: HuaweiCloud.ECS.KeyPair
    properties: {name: web, bucketName: keys}
  web:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      instances: {get_input: count}
      name: web
      imageId: {get_input: image}
      flavor: s6.small.1
      vpcId: {get_input: vpc}
      sshKeyName: {get_reference: key}
      securityGroups: [{id: 0f3a}]
      nics: [{subnetId: {get_input: subnet}}]
      rootVolume: {volumeType: SAS, size: 40}
      dataVolumes: [{volumeType: SSD, size: 10, 'hw:passthrough': 'true'}]
      publicIP:
        eip: {ipType: 5_bgp, bandwidth: {shareType: PER}}
  disk:
    type: HuaweiCloud.EVS.SharedVolume
    properties: {availabilityZone: cn-north-4a, volumeType: SSD, passthrough: true}
  admin:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      imageId: {get_input: image}
      flavor: s6.small.1
      vpcId: {get_input: vpc}
      nics: [{subnetId: {get_input: subnet}, ipAddress: 192.168.4.9}]
      rootVolume: {volumeType: SAS}
      publicIP: {id: 77ab}
      mountedVolumes: [{mountPath: /dev/sdb, volumeId: {get_attribute: [disk, volumeIDs]}}]
  balancer:
    type: HuaweiCloud.ULB.LoadBalancer
    properties:
      subnetId: {get_input: neutron-subnet}
      publicIpId: {get_input: public-ip}
  http:
    type: HuaweiCloud.ULB.Listener
    properties: {loadBalancerId: {get_reference: balancer}, protocol: HTTP, port: 80, connectionLimit: -1}
  pool:
    type: HuaweiCloud.ULB.Pool
    properties: {listenerId: {get_reference: http}, protocol: HTTP, sessionPersistence: {}}
  members:
    type: HuaweiCloud.ULB.Member
    properties:
      poolId: {get_reference: pool}
      subnetId: {get_input: neutron-subnet}
      port: 8080
      serverId: [{get_reference: web}, {get_reference: admin}]
  spare:
    type: HuaweiCloud.ULB.Member
    properties:
      poolId: {get_reference: pool}
      subnetId: {get_input: neutron-subnet}
      port: 8080
      serverId: [{get_input: spare-server}]
  health:
    type: HuaweiCloud.ULB.Healthmonitor
    properties: {poolId: {get_reference: pool}, type: HTTP, timeout: 3, urlPath: /up}
policies:
  shield:
    type: HuaweiCloud.AntiDDos.Service
    properties: {floatingIpId: {get_attribute: [admin, floatingIpId]}, trafficPos: 6, enableL7: false}
    targets: [admin]
outputs:
  ids:
    value: {get_attribute: [web, refID]}
  first-address:
    value: {select: [0, {get_attribute: [web, publicIps]}]}
