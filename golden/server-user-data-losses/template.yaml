heat_template_version: 2018-08-31

resources:
  never_applied:
    type: OS::Nova::Server
    properties:
      name: never-applied
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data: |
        #cloud-config
        packages: [nginx]

  needs_heat:
    type: OS::Nova::Server
    properties:
      name: needs-heat
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data: |
        #!/bin/sh
        /opt/aws/bin/cfn-init
