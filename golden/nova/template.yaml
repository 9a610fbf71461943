heat_template_version: 2021-04-16

description: Key pairs, server groups, flavors, an aggregate and a quota.

parameters:
  public_key:
    type: string
    description: Left empty, Nova makes the key.
    default: ""
  project:
    type: string
    default: admin
  guests:
    type: comma_delimited_list
    description: The projects that may use the guest flavor.
    default: []
  hosts:
    type: comma_delimited_list
    default: []

resources:
  deploy_key:
    type: OS::Nova::KeyPair
    properties:
      name: deploy
      public_key: {get_param: public_key}
      save_private_key: true
      type: ssh

  operator_key:
    type: OS::Nova::KeyPair
    properties:
      name: operator
      user: admin

  apart:
    type: OS::Nova::ServerGroup

  nearly_apart:
    type: OS::Nova::ServerGroup
    properties:
      name: nearly-apart
      # Only the first counts.
      policies: [anti-affinity, affinity]
      rules: {max_server_per_host: 2}

  tiny:
    type: OS::Nova::Flavor
    properties: {ram: 256, vcpus: 1}

  pinned:
    type: OS::Nova::Flavor
    properties:
      name: pinned
      flavorid: "4711"
      ram: 4096
      vcpus: 2
      disk: 20
      ephemeral: 10
      swap: 512
      rxtx_factor: 1.5
      is_public: false
      tenants: [{get_param: project}, service]
      extra_specs:
        hw:cpu_policy: dedicated
        hw:numa_nodes: 1
        hw_rng:allowed: true

  guest:
    type: OS::Nova::Flavor
    properties:
      name: guest
      ram: 512
      vcpus: 1
      is_public: false
      tenants: {get_param: guests}

  fast_hosts:
    type: OS::Nova::HostAggregate
    properties:
      name: fast
      availability_zone: rack-1
      hosts: {get_param: hosts}
      metadata: {ssd: "true"}

  limits:
    type: OS::Nova::Quota
    properties:
      project: {get_param: project}
      instances: 10
      cores: 40
      ram: 65536
      key_pairs: 5
      metadata_items: 64
      server_groups: 4
      server_group_members: 8
      fixed_ips: -1
      floating_ips: 2
      security_groups: 10
      security_group_rules: 100
      injected_files: 5
      injected_file_content_bytes: 10240
      injected_file_path_bytes: 255

outputs:
  key_name: {value: {get_resource: deploy_key}}
  public_key: {value: {get_attr: [deploy_key, public_key]}}
  private_key: {value: {get_attr: [deploy_key, private_key]}}
  unsaved_private_key: {value: {get_attr: [operator_key, private_key]}}
  group: {value: {get_resource: apart}}
  is_public: {value: {get_attr: [tiny, is_public]}}
  extra_specs: {value: {get_attr: [pinned, extra_specs]}}
