heat_template_version: 2013-05-23

parameters:
  name: {type: string}

resources:
  volume:
    type: OS::Cinder::Volume
    properties: {name: {get_param: name}, size: 1}
  queue:
    type: OS::Zaqar::Queue
    properties:
      name: {"Fn::Select": [0, {"Fn::Split": [".", {get_param: name}]}]}
      metadata: {volume: {get_resource: volume}}

outputs:
  queue: {value: {get_resource: queue}}
