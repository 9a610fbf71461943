heat_template_version: 2021-04-16

parameters:
  managed: {type: boolean, default: false}
  networks: {type: comma_delimited_list, default: "front,back"}

conditions:
  is_managed: {get_param: managed}

resources:
  optional_nic:
    type: OS::Nova::Server
    properties:
      name: optional-nic
      image: debian-12
      flavor: m1.small
      networks:
        - network: front
        - if: [is_managed, {network: management}]

  either_list:
    type: OS::Nova::Server
    properties:
      name: either-list
      image: debian-12
      flavor: m1.small
      networks:
        if:
          - is_managed
          - [{network: management}, {network: front}]
          - [{network: front}]

  nic_per_network:
    type: OS::Nova::Server
    properties:
      name: nic-per-network
      image: debian-12
      flavor: m1.small
      networks:
        repeat:
          for_each: {<net>: {get_param: networks}}
          template: {network: <net>}
