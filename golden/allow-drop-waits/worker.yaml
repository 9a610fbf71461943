heat_template_version: 2018-08-31

parameters:
  signal_url: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      name: worker
      image: debian
      flavor: m1.small
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh -e
            cfn-signal -e 0 -i "$(hostname)" 'URL'
          params:
            URL: {get_param: signal_url}
