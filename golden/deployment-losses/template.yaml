heat_template_version: 2018-08-31

parameters:
  other_server: {type: string}
  other_config: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties: {name: server, image: debian, flavor: m1.small, user_data_format: SOFTWARE_CONFIG}

  script:
    type: OS::Heat::SoftwareConfig
    properties: {group: script, config: "#!/bin/sh", outputs: [name: key]}

  manifest:
    type: OS::Heat::SoftwareConfig
    properties: {group: puppet, config: include shop}

  sound:
    type: OS::Heat::SoftwareDeployment
    properties: {server: {get_resource: server}, config: {get_resource: script}}

  another_group:
    type: OS::Heat::SoftwareDeployment
    properties: {server: {get_resource: server}, config: {get_resource: manifest}}

  foreign_server:
    type: OS::Heat::SoftwareDeployment
    properties: {server: {get_param: other_server}, config: {get_resource: script}}

  foreign_config:
    type: OS::Heat::SoftwareDeployment
    properties: {server: {get_resource: server}, config: {get_param: other_config}}

  own_address:
    type: OS::Heat::SoftwareDeployment
    properties:
      server: {get_resource: server}
      config: {get_resource: script}
      input_values:
        address: {get_attr: [server, first_address]}

  chained:
    type: OS::Heat::SoftwareDeployment
    properties:
      server: {get_resource: server}
      config: {get_resource: script}
      input_values:
        keys: [get_attr: [sound, key]]

  key_pair:
    type: OS::Nova::KeyPair
    properties:
      name: shop
      public_key: {get_attr: [sound, key]}
