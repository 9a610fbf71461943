heat_template_version: 2018-08-31

parameters:
  user: {type: string}
  password:
    type: string
    hidden: true
    constraints: [{length: {min: 8}}]

resources:
  server:
    type: OS::Nova::Server
    properties:
      name: database
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            echo 'USER:PASSWORD' | chpasswd
          params: {USER: {get_param: user}, PASSWORD: {get_param: password}}

outputs:
  login: {value: {list_join: [":", [{get_param: user}, {get_param: password}]]}}
  user: {value: {get_param: user}}
