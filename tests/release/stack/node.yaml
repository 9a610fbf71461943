heat_template_version: 2013-05-23

parameters:
  subnet: {type: string}
  key: {type: string}
  pool: {type: string}
  secret: {type: string, hidden: true}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      key_name: {get_param: key}
      networks: [{subnet: {get_param: subnet}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: {get_file: boot.txt}
          params: {SECRET: {get_param: secret}}
  disk:
    type: OS::Cinder::Volume
    deletion_policy: Delete
    properties: {size: 1}
  attachment:
    type: OS::Cinder::VolumeAttachment
    properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: disk}}
  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, first_address]}
      protocol_port: 80
