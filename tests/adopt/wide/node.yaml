heat_template_version: 2018-08-31

parameters:
  subnet: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{subnet: {get_param: subnet}}]
      metadata:
        stack_id: {get_param: OS::stack_id}
        stack_name: {get_param: OS::stack_name}

outputs:
  name: {value: {get_attr: [server, name]}}
