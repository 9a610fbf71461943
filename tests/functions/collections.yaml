heat_template_version: 2021-04-16

parameters:
  names: {type: comma_delimited_list, default: "a,b"}
  ports: {type: comma_delimited_list, default: "80,443"}
  extra: {type: json, default: [1]}
  labels: {type: json, default: {tier: web}}
  cidrs: {type: json, default: [10.0.0.0/8]}
  position: {type: number, default: 0}
  more: {type: boolean, default: false}

conditions:
  wants_more: {get_param: more}

outputs:
  concatenated:
    value: {list_concat: [{get_param: names}, {if: [wants_more, [1, 2], [3]]}]}
  unique_names:
    value: {list_concat_unique: [{get_param: names}, [a, z]]}
  unique_items:
    value: {list_concat_unique: [{get_param: ports}, {get_param: extra}]}
  filtered:
    value: [{filter: [[null, a], {get_param: extra}]}, {filter: [{get_param: extra}, {get_param: ports}]}]
  merged:
    value: {map_merge: [{tier: none, size: 1}, {get_param: labels}, {if: [wants_more, {size: 2, ha: true}]}]}
  merged_from_nothing:
    value: {map_merge: [{if: [wants_more, {size: 2, ha: true}]}]}
  replaced:
    value: {map_replace: [{get_param: labels}, {keys: {tier: role}, values: {web: [www], "1": one}}]}
  crossed:
    value:
      repeat:
        for_each: {<proto>: [udp, tcp], <port>: {get_param: ports}, <cidr>: {get_param: cidrs}}
        template: {protocol: <proto>, port_range_min: <port>, remote_ip_prefix: <cidr>, weight: 1}
  paired:
    value:
      repeat:
        permutations: false
        for_each: {<name>: {get_param: names}, <port>: {get_param: ports}}
        template: {<name>_port: [<port>]}
  picked:
    value:
      - {get_param: [names, {get_param: position}]}
      - {get_param: [extra, -1]}
      - {get_param: [labels, tier]}
      - {get_param: [labels, a b, 0]}
