heat_template_version: 2018-08-31

parameters:
  network: {type: string}
  flavor: {type: string, default: m1.tiny}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: debian-12
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
