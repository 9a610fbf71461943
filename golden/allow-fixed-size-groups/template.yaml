heat_template_version: 2018-08-31

parameters:
  web_count: {type: number, default: 2}

resources:
  # The front end.
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      desired_capacity: {get_param: web_count}
      max_size: 5
      cooldown: 60
      resource:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          networks: [{network: private}]
          metadata: {slot: "%index%"}

  workers:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 3
      rolling_updates: {max_batch_size: 1}
      resource:
        type: worker.yaml
        properties:
          upstream: {get_attr: [web, resource.0.first_address]}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1

  busy:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      metric: cpu
      threshold: 80
      resource_type: instance
      query: '{}'
      repeat_actions: true
      alarm_actions:
        - str_replace:
            template: trust+url
            params: {url: {get_attr: [grow, signal_url]}}

outputs:
  size: {value: {get_attr: [web, current_size]}}
  ids: {value: {get_attr: [web, refs]}}
  ids_by_name: {value: {get_attr: [web, refs_map]}}
  addresses: {value: {get_attr: [web, outputs_list, first_address]}}
  disks: {value: {get_attr: [workers, outputs, disk]}}
  grow_url: {value: {get_attr: [grow, alarm_url]}}
