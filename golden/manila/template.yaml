heat_template_version: 2021-04-16

description: Shared file systems behind a directory service.

parameters:
  bind_password: {type: string, hidden: true, default: change-me}
  subnet: {type: string, default: private-subnet}

resources:
  directory:
    type: OS::Manila::SecurityService
    properties:
      name: directory
      description: The office's accounts
      type: ldap
      server: ldap.example.org
      domain: example.org
      dns_ip: 192.0.2.53
      user: manila
      password: {get_param: bind_password}

  office:
    type: OS::Manila::ShareNetwork
    properties:
      name: office
      description: Where the clients are
      neutron_subnet: {get_param: subnet}
      security_services: [{get_resource: directory}]

  lab_network:
    type: OS::Neutron::Net

  lab_subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: lab_network}, cidr: 10.0.8.0/24}

  lab:
    type: OS::Manila::ShareNetwork
    properties: {neutron_network: {get_resource: lab_network}, neutron_subnet: {get_resource: lab_subnet}}

  home:
    type: OS::Manila::Share
    properties:
      name: home
      description: Home folders
      share_protocol: NFS
      size: 100
      share_type: replicated
      share_network: {get_resource: office}
      is_public: true
      metadata: {backup: nightly, copies: 2}
      access_rules:
        - {access_type: ip, access_to: 192.0.2.0/24}
        - {access_type: ip, access_to: 198.51.100.7, access_level: ro}

  restored:
    type: OS::Manila::Share
    properties:
      share_protocol: GlusterFS
      size: 100
      snapshot: last-night
      share_network: archive

outputs:
  home:
    value:
      reference: {get_resource: home}
      availability_zone: {get_attr: [home, availability_zone]}
      host: {get_attr: [home, host]}
      project_id: {get_attr: [home, project_id]}
      share_server_id: {get_attr: [home, share_server_id]}
      export_locations: {get_attr: [home, export_locations]}
  office:
    value:
      reference: {get_resource: office}
      cidr: {get_attr: [office, cidr]}
      network_type: {get_attr: [office, network_type]}
      ip_version: {get_attr: [office, ip_version]}
      segmentation_id: {get_attr: [office, segmentation_id]}
