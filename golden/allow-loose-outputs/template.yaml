heat_template_version: 2018-08-31

resources:
  server:
    type: OS::Nova::Server
    properties: {name: web, image: debian-12, flavor: m1.small, networks: [{network: inside}]}

outputs:
  everything: {value: {get_attr: [server, show]}}
  console: {value: {get_attr: [server, console_urls, novnc]}}
