heat_template_version: 2018-08-31

resources:
  setup:
    type: OS::Heat::SoftwareConfig
    properties:
      config: |
        #!/bin/sh
        touch /run/ready

outputs:
  config: {value: {get_resource: setup}}
