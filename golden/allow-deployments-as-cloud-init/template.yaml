heat_template_version: 2018-08-31

parameters:
  password: {type: string, hidden: true}

resources:
  database:
    type: OS::Nova::Server
    properties:
      name: database
      image: debian
      flavor: m1.small
      user_data_format: SOFTWARE_CONFIG
      user_data: |
        #cloud-config
        packages: [postgresql]

  disk:
    type: OS::Cinder::Volume
    properties: {name: data, size: 10}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: database}
      volume_id: {get_resource: disk}

  account:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      inputs:
        - name: password
        - {name: user, default: shop}
      config: |
        #!/bin/sh
        create-account "$user" "$password"

  add_account:
    type: OS::Heat::SoftwareDeployment
    depends_on: attachment
    properties:
      server: {get_resource: database}
      config: {get_resource: account}
      input_values:
        password: {get_param: password}

  remove_account:
    type: OS::Heat::SoftwareDeployment
    properties:
      actions: [DELETE]
      server: {get_resource: database}
      config: {get_resource: account}

  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web-%index%
          image: debian
          flavor: m1.small
          user_data_format: SOFTWARE_CONFIG

  settings:
    type: OS::Heat::StructuredConfig
    properties:
      group: cloud-init
      config:
        write_files:
          - {path: /etc/shop/database, content: {get_input: address}}

  add_settings:
    type: OS::Heat::StructuredDeploymentGroup
    depends_on: add_account
    properties:
      servers: {get_attr: [web, refs_map]}
      config: {get_resource: settings}
      input_values:
        address: {get_attr: [database, first_address]}
