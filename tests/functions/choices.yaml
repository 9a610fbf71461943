heat_template_version: 2021-04-16

parameters:
  first: {type: boolean, default: true}
  size: {type: number, default: 1}
  zones: {type: comma_delimited_list, default: []}
  anything: {type: json, default: {flag: true}}
  cidr: {type: string, default: 10.0.0.0/8}

conditions:
  is_first: {get_param: first}
  no_zones: {equals: [{get_param: zones}, []]}
  usual_zones: {equals: [[a, b], {get_param: zones}]}
  flagged: {equals: [{get_param: [anything, flag]}, true]}
  is_empty: {equals: [{get_param: anything}, []]}
  has_prefix: {contains: [/, {get_param: cidr}]}
  small: {and: [{contains: [{get_param: size}, [1, 2]]}, {not: no_zones}]}

outputs:
  verdicts:
    value: [{if: [no_zones, 1]}, {if: [usual_zones, two]}, {if: [flagged, [3]]}, {if: [is_empty, {n: 4}]}, {if: [small, null]}]
  entries:
    value: {size: {if: [is_first, {get_param: size}]}, zones: {if: [no_zones, {if: [flagged, none]}, {get_param: zones}]}}
  number_or_text:
    value: [{if: [is_first, {get_param: size}, auto]}]
  anything_or_list:
    value: {if: [is_first, {get_param: anything}, []]}
  like_rules:
    value: {if: [is_first, [{port: 80, from: null}, {port: 22, from: {get_param: cidr}}], []]}
  unlike_rules:
    value: {if: [is_first, [{port: 80, protocol: tcp}, {protocol: icmp}], [{port: "53"}]]}
  guarded:
    value: {if: [has_prefix, {str_split: [/, {get_param: cidr}, 1]}, 32]}
  inserted:
    value: {str_replace: {template: "=X", params: {X: {if: [is_first, false, {get_param: size}]}}}}
