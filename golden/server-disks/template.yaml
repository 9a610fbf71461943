heat_template_version: 2018-08-31

parameters:
  root_volume: {type: string}

resources:
  from_new_volume:
    type: OS::Nova::Server
    properties:
      name: from-new-volume
      flavor: m1.small
      networks: [{network: inside}]
      block_device_mapping_v2:
        - {image: debian-12, volume_size: 20, boot_index: 0, delete_on_termination: true}
        - {swap_size: 512}
        - {ephemeral_size: 5, ephemeral_format: ext4}

  from_old_volume:
    type: OS::Nova::Server
    properties:
      name: from-old-volume
      flavor: m1.small
      networks: [{network: inside}]
      block_device_mapping:
        - {device_name: vda, volume_id: {get_param: root_volume}}

  image_and_data_disk:
    type: OS::Nova::Server
    properties:
      name: image-and-data-disk
      image: debian-12
      flavor: m1.small
      networks: [{network: inside}]
      block_device_mapping_v2:
        - {volume_id: 5f0c7c1e-8d1b-4a57-9a53-2b6f1f0e7a11, boot_index: -1}
