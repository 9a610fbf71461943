heat_template_version: 2015-10-15

parameters:
  network: {type: string}
  token: {type: string, hidden: true}
  facts: {type: json}
  flavor: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: {get_file: join.sh}
          params: {TOKEN: {get_param: token}}

outputs:
  address:
    value: {get_attr: [server, first_address]}
  facts:
    value: {get_param: facts}
