heat_template_version: 2018-08-31

parameters:
  other_group: {type: string}

resources:
  disks:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 2
      resource:
        type: OS::Cinder::Volume
        deletion_policy: Retain
        properties: {size: 1}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: disks}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1

  grow_another:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_param: other_group}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1

  also_pages:
    type: OS::Aodh::GnocchiResourcesAlarm
    properties:
      metric: cpu
      threshold: 80
      resource_type: instance
      resource_id: some-server
      alarm_actions: [{get_attr: [grow, alarm_url]}]
      ok_actions: ["https://pager.example.org/resolved"]

  only_watched:
    type: OS::Aodh::GnocchiResourcesAlarm
    properties:
      metric: cpu
      threshold: 95
      resource_type: instance
      resource_id: some-server

outputs:
  first: {value: {get_attr: [disks, refs, 0]}}
