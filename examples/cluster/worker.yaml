heat_template_version: 2018-08-31

description: One worker.

parameters:
  name:
    type: string
  network:
    type: string

resources:
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: debian-12
      flavor: m1.small
      networks:
        - network: {get_param: network}
      user_data_format: RAW
      user_data: |
        #!/bin/sh
        apt-get update && apt-get install -y nginx

outputs:
  address:
    value: {get_attr: [server, first_address]}
