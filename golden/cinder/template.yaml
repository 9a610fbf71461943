heat_template_version: 2021-04-16

description: Volumes from every source, their types and a quota.

parameters:
  image:
    type: string
    default: cirros
  snapshot:
    type: string
    description: Left empty, the data volume starts blank.
    default: ""
  zone:
    type: string
    default: ""
  backup:
    type: string
  server:
    type: string
  project:
    type: string
    default: admin

conditions:
  from_snapshot: {not: {equals: [{get_param: snapshot}, ""]}}

resources:
  fast:
    type: OS::Cinder::VolumeType
    properties:
      name: fast
      description: Solid state.
      is_public: false
      projects: [{get_param: project}]
      metadata: {volume_backend_name: ssd}

  slow:
    type: OS::Cinder::VolumeType
    properties: {name: slow}

  throttle:
    type: OS::Cinder::QoSSpecs
    properties:
      name: throttle
      specs: {consumer: front-end, read_iops_sec: 2000}

  throttled:
    type: OS::Cinder::QoSAssociation
    properties:
      qos_specs: {get_resource: throttle}
      volume_types: [{get_resource: fast}, {get_resource: slow}]

  root:
    type: OS::Cinder::Volume
    properties:
      size: 1
      image: {get_param: image}
      read_only: false

  data:
    type: OS::Cinder::Volume
    properties:
      name: data
      description: The database's files.
      size: 10
      volume_type: {get_resource: fast}
      availability_zone: {get_param: zone}
      snapshot_id: {if: [from_snapshot, {get_param: snapshot}]}
      multiattach: false
      metadata: {role: database}
      scheduler_hints:
        different_host: [{get_resource: root}]
        local_to_instance: {get_param: server}
        rack: r1

  copy:
    type: OS::Cinder::Volume
    properties:
      source_volid: {get_resource: data}

  restored:
    type: OS::Cinder::Volume
    properties:
      size: 10
      backup_id: {get_param: backup}

  data_attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_param: server}
      volume_id: {get_resource: data}
      mountpoint: /dev/vdb

  limits:
    type: OS::Cinder::Quota
    properties:
      project: {get_param: project}
      volumes: 20
      snapshots: 40
      gigabytes: 1000
      backups: 10
      backup_gigabytes: 500

outputs:
  attachment: {value: {get_resource: data_attachment}}
  data:
    value:
      name: {get_attr: [data, display_name]}
      description: {get_attr: [data, display_description]}
      size: {get_attr: [data, size]}
      zone: {get_attr: [data, availability_zone]}
      type: {get_attr: [data, volume_type]}
      role: {get_attr: [data, metadata_values, role]}
      snapshot: {get_attr: [data, snapshot_id]}
  copied_from: {value: {get_attr: [copy, source_volid]}}
