tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  stage:
    type: enum
    default: test
    constraints: {valid_values: [test, live]}
  shards:
    type: string
    default: 10
  servers:
    default: 10.0.0.2;10.0.0.3
    constraints: {regex: '^[0-9.;]+$', max_length: 60}
  port:
    default: 8080
    immutable: true
    constraints: {in_range: [1024, 9999], invalid_values: [3306]}
  quiet: {default: false}
  token: {invisible: true}
mappings:
  ranges:
    test: {cidr: 10.1.0.0/16}
    live: {cidr: 10.2.0.0/16}
conditions:
  is-live: {cond_eq: [{get_input: stage}, live]}
  alerts:
    cond_and:
      - cond_or: [is-live, {cond_eq: [{get_input: shards}, 10]}]
      - cond_not: {get_input: quiet}
node_templates:
  net:
    type: Cloud.VPC.VPC
    properties:
      name: {cond_if: [is-live, live, {get_input: HuaweiCloud.NoValue}]}
      cidr: {get_in_map: [ranges, {get_input: [stage]}, cidr]}
  topic:
    type: HuaweiCloud.SMN.Topic
    condition: alerts
    properties:
      name: {concat: [{get_input: HuaweiCloud.StackName}, '-', {get_input: port}]}
  hook:
    type: HuaweiCloud.SMN.Subscription
    condition: alerts
    properties:
      topicUrn: {get_reference: topic}
      protocol: https
      endpoint: {concat: ['https://example.com/', {get_input: HuaweiCloud.ProjectId}, '?t=', {get_input: token}]}
outputs:
  second:
    description: 第二台##The second server
    value: {select: [1, {split: [';', {get_input: servers}]}]}
  total:
    value: {get_list_length: {split: [';', {get_input: servers}]}}
  script:
    value:
      base64_encode:
        replace:
          - |
            #!/bin/sh
            echo ${token} ${region} > ${HOME}/settings
          - {token: {get_input: token}, region: {get_input: Cloud.Region}}
  topic:
    value: {concat: ['topic ', {get_attribute: [topic, topicUrn]}]}
  nothing:
    value: {get_attribute: [net, refId]}
