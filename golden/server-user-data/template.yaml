heat_template_version: 2018-08-31

parameters:
  greeting: {type: string, default: hello}

resources:
  raw_file:
    type: OS::Nova::Server
    properties:
      name: raw-file
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: RAW
      user_data: {get_file: scripts/boot.sh}

  raw_with_values:
    type: OS::Nova::Server
    properties:
      name: raw-with-values
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: RAW
      user_data_update_policy: IGNORE
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            echo "$GREETING from ${HOSTNAME}" > /etc/motd
          params: {$GREETING: {get_param: greeting}}

  wrapped_script:
    type: OS::Nova::Server
    properties:
      name: wrapped-script
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data: |
        #!/bin/sh
        touch /run/booted
