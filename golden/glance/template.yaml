heat_template_version: 2021-04-16

description: Images that Glance downloads by itself.

parameters:
  consumers: {type: comma_delimited_list, default: 0123456789abcdef0123456789abcdef}
  hardware: {type: json, default: {hw_disk_bus: scsi}}

resources:
  debian:
    type: OS::Glance::WebImage
    properties:
      name: debian-12
      id: 7d1c6a52-3b0e-4c57-9a41-5f2e8b6d0c13
      location: https://images.example.org/debian-12.qcow2
      container_format: bare
      disk_format: qcow2
      min_disk: 4
      min_ram: 512
      protected: true
      active: true
      visibility: shared
      tags: [base]
      architecture: x86_64
      os_distro: debian
      os_version: "12"
      extra_properties: {hw_rng_model: virtio, os_version: "12.5"}
      members: {get_param: consumers}

  appliance:
    type: OS::Glance::WebImage
    properties:
      location: https://images.example.org/appliance.img
      container_format: ami
      disk_format: ami
      kernel_id: 2f0b7c1e-6d4a-4e8b-8c35-9a7d1e3f5b20
      ramdisk_id: 8e4d2a90-1c7f-4b63-a5d8-3b6f0c9e7a41
      extra_properties: {get_param: hardware}

outputs:
  debian:
    value: {get_resource: debian}
