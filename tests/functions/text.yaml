heat_template_version: 2021-04-16

parameters:
  name: {type: string, default: web}
  port: {type: number, default: 80}
  tls: {type: boolean, default: false}
  zones: {type: comma_delimited_list, default: "a,ü"}
  pattern: {type: string, default: "<a> <b> <c> %b%a% %b% /x/"}
  settings: {type: json, default: {user: app, city: Köln}}
  limits: {type: json, default: {cpu: [1, 2]}}
  items: {type: json, default: [a, null, [1]]}
  host: {type: string, default: example.test}
  word: {type: string, default: plain}

conditions:
  secure: {get_param: tls}

outputs:
  script:
    value:
      str_replace:
        template: {get_file: boot.sh}
        params: {"%name%": {get_param: name}, "%port%": {get_param: port}, "%tls%": {get_param: tls}}
  script_per_zone:
    value:
      repeat:
        for_each: {<zone>: {get_param: zones}}
        template:
          str_replace:
            template: {get_file: boot.sh}
            params: {"%name%": {list_join: ["-", [{get_param: name}, <zone>]]}}
  separate_keys:
    value:
      str_replace:
        template: {get_param: pattern}
        params: {<a>: <b>, <b>: {get_param: name}, <c>: {get_param: port}}
  overlapping_keys:
    value:
      str_replace_strict:
        template: {get_param: pattern}
        params: {"%a%": "1", "%b%": "2", /x/: $1}
  optional_key:
    value:
      str_replace:
        template: NAME MODE
        params: {NAME: {get_param: name}, MODE: {if: [secure, tls]}}
  json:
    value:
      str_replace:
        template: WHOLE ASCII USER ZONES PLAIN
        params:
          WHOLE: {get_param: settings}
          ASCII: {get_param: limits}
          USER: {get_param: [settings, user]}
          ZONES: {get_param: zones}
          PLAIN: {tls: {get_param: tls}, port: {get_param: port}, unit: "µs"}
  joined:
    value: {list_join: [" | ", [first, {if: [secure, {get_param: name}]}], {get_param: zones}, {get_param: items}]}
  last_label:
    value: {str_split: [".", {get_param: host}, -1]}
  url:
    value:
      make_url:
        scheme: {if: [secure, https, http]}
        username: {get_param: name}
        host: {get_param: host}
        port: {get_param: port}
        path: {get_param: name}
        query: {z: {get_param: name}, a: {get_param: tls}}
  url_without_host:
    value: {make_url: {scheme: sqlite, path: {get_param: name}}}
  digest:
    value: {digest: [sha512, {get_param: word}]}
