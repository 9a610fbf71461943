heat_template_version: 2018-08-31

parameters:
  subnet: {type: string}
  pool: {type: string}
  size: {type: number, default: 1}

resources:
  launch:
    type: AWS::AutoScaling::LaunchConfiguration
    properties:
      ImageId: cirros
      InstanceType: m1.tiny

  balancer:
    type: OS::Neutron::LoadBalancer
    properties:
      pool_id: {get_param: pool}
      protocol_port: 80

  web:
    type: AWS::AutoScaling::AutoScalingGroup
    properties:
      LaunchConfigurationName: {get_resource: launch}
      AvailabilityZones: [nova]
      MinSize: 2
      MaxSize: 4
      VPCZoneIdentifier: [{get_param: subnet}]
      LoadBalancerNames: [{get_resource: balancer}]
      Tags: [{Key: tier, Value: web}]

  batch:
    type: OS::Heat::InstanceGroup
    properties:
      LaunchConfigurationName: {get_resource: launch}
      AvailabilityZones: []
      Size: {get_param: size}

  shrink:
    type: AWS::AutoScaling::ScalingPolicy
    properties:
      AutoScalingGroupName: {get_resource: web}
      AdjustmentType: ChangeInCapacity
      ScalingAdjustment: -1

outputs:
  web: {value: {get_attr: [web, InstanceList]}}
  batch: {value: {get_attr: [batch, InstanceList]}}
