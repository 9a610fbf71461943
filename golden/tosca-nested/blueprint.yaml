tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  template: {default: 4f1c-77}
  with-spare: {default: false}
node_templates:
  main:
    type: HuaweiCloud.AOS.Stack
    properties:
      templateId: {get_input: template}
      inputs: {cidr: 10.1.0.0/16}
  spare:
    type: HuaweiCloud.AOS.Stack
    properties:
      templateId: 4f1c-77
      deploy: {get_input: with-spare}
      failureStrategy: Rollback
      inputs: {cidr: 10.2.0.0/16}
    requirements:
      - dependency: {node: main}
outputs:
  networks:
    value: [{get_attribute: [main, vpc-id]}, {get_attribute: [spare, vpc-id]}]
