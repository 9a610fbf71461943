heat_template_version: 2016-10-14

parameters:
  with_disk: {type: boolean, default: false}

conditions:
  has_disk: {get_param: with_disk}

resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}
  disk:
    type: OS::Cinder::Volume
    condition: has_disk
    properties: {size: 1}
  password: {type: OS::Heat::RandomString}

  # Both servers boot with this.
  base:
    type: OS::Heat::SoftwareConfig
    properties: {config: "#!/bin/sh\napt-get update\n"}
  boot:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - config: {get_resource: base}
        - config:
            str_replace:
              template: |
                #!/bin/sh
                set-up-database PASSWORD DISK && SIGNAL
              params:
                PASSWORD: {get_attr: [password, value]}
                DISK: {if: [has_disk, {get_resource: disk}, none]}
                SIGNAL: {get_attr: [handle, curl_cli]}

  handle: {type: OS::Heat::WaitConditionHandle}
  database:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: m1.small
      networks: [{network: {get_resource: net}}]
      user_data_format: RAW
      user_data: {get_resource: boot}
  attachment:
    type: OS::Cinder::VolumeAttachment
    condition: has_disk
    properties: {volume_id: {get_resource: disk}, instance_uuid: {get_resource: database}}
  ready:
    type: OS::Heat::WaitCondition
    depends_on: database
    properties: {handle: {get_resource: handle}, timeout: 600}

  web:
    type: OS::Nova::Server
    depends_on: ready
    properties:
      image: debian
      flavor: m1.small
      networks: [{network: {get_resource: net}}]
      name: {get_attr: [database, first_address]}
      user_data_format: RAW
      user_data: {get_resource: base}

outputs:
  report: {value: {get_attr: [ready, data]}}
  signal: {value: {get_attr: [handle, curl_cli]}}
