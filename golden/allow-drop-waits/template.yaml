heat_template_version: 2018-08-31

resources:
  database_handle:
    type: OS::Heat::WaitConditionHandle

  database_setup:
    type: OS::Heat::SoftwareConfig
    properties:
      config:
        str_replace:
          template: |
            #!/bin/sh -e
            setup-database
            NOTIFY --data-binary '{"status": "SUCCESS"}'
          params:
            NOTIFY: {get_attr: [database_handle, curl_cli]}

  database:
    type: OS::Nova::Server
    properties:
      name: database
      image: debian
      flavor: m1.small
      user_data_format: RAW
      user_data: {get_resource: database_setup}

  database_ready:
    type: OS::Heat::WaitCondition
    properties:
      handle: {get_resource: database_handle}
      timeout: 600

  workers_handle:
    type: AWS::CloudFormation::WaitConditionHandle

  workers:
    type: OS::Heat::ResourceGroup
    depends_on: database_ready
    properties:
      count: 2
      resource_def:
        type: worker.yaml
        properties:
          signal_url: {get_resource: workers_handle}

  workers_ready:
    type: AWS::CloudFormation::WaitCondition
    properties:
      Handle: {get_resource: workers_handle}
      Count: 2
      Timeout: 600

  report:
    type: OS::Cinder::Volume
    depends_on: workers_ready
    properties: {name: report, size: 1}

outputs:
  said:
    value: {get_attr: [database_ready, data]}
