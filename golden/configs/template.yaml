heat_template_version: 2018-08-31

parameters:
  user: {type: string, default: deploy}

resources:
  accounts:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        users: [{name: {get_param: user}, shell: /bin/bash}]
        package_upgrade: true
  script:
    type: OS::Heat::SoftwareConfig
    properties:
      group: ungrouped
      config: |
        #!/bin/sh
        systemctl start app
  boot:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - config: {get_resource: accounts}
        - {config: {get_resource: script}, filename: start.sh, subtype: x-shellscript}

  bundled:
    type: OS::Nova::Server
    properties:
      name: bundled
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: RAW
      user_data: {get_resource: boot}
  single:
    type: OS::Nova::Server
    properties:
      name: single
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: SOFTWARE_CONFIG
      user_data: {get_resource: accounts}

outputs:
  script: {value: {get_attr: [script, config]}}
