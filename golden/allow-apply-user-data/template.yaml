heat_template_version: 2018-08-31

resources:
  server:
    type: OS::Nova::Server
    properties:
      name: web
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      user_data: |
        #cloud-config
        packages: [nginx]
