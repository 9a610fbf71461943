heat_template_version: 2018-08-31

resources:
  handle:
    type: OS::Heat::WaitConditionHandle
  ready:
    type: OS::Heat::WaitCondition
    properties: {handle: {get_resource: handle}, timeout: 300}
  server:
    type: OS::Nova::Server
    properties:
      name: web
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            SIGNAL
          params: {SIGNAL: {get_attr: [handle, curl_cli]}}
