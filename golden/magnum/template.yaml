heat_template_version: 2021-04-16

description: Kubernetes clusters and their templates.

parameters:
  nodes: {type: number, default: 3}

resources:
  kubernetes:
    type: OS::Magnum::ClusterTemplate
    properties:
      name: kubernetes
      coe: kubernetes
      image: fedora-coreos
      flavor: m1.large
      master_flavor: m1.medium
      keypair: default
      server_type: vm
      external_network: public
      fixed_network: private
      fixed_subnet: private-subnet
      network_driver: calico
      dns_nameserver: 192.0.2.53
      floating_ip_enabled: false
      master_lb_enabled: false
      docker_storage_driver: overlay
      docker_volume_size: 50
      volume_driver: cinder
      http_proxy: http://proxy.example.org:3128
      https_proxy: http://proxy.example.org:3128
      no_proxy: localhost
      public: true
      registry_enabled: true
      tls_disabled: false
      labels: {kube_tag: v1.30.2, auto_healing_enabled: true}

  plain:
    type: OS::Magnum::ClusterTemplate
    properties: {coe: kubernetes, image: fedora-coreos, external_network: public}

  production:
    type: OS::Magnum::Cluster
    properties:
      name: production
      cluster_template: {get_resource: kubernetes}
      keypair: default
      master_count: 1
      node_count: {get_param: nodes}
      discovery_url: https://discovery.example.org/production
      create_timeout: 45

  staging:
    type: OS::Magnum::Cluster
    properties: {cluster_template: provided}

outputs:
  production:
    value:
      reference: {get_resource: production}
      name: {get_attr: [production, name]}
      cluster_template_id: {get_attr: [production, cluster_template_id]}
      stack_id: {get_attr: [production, stack_id]}
      api_address: {get_attr: [production, api_address]}
      coe_version: {get_attr: [production, coe_version]}
      container_version: {get_attr: [production, container_version]}
      discovery_url: {get_attr: [production, discovery_url]}
      keypair: {get_attr: [production, keypair]}
      create_timeout: {get_attr: [production, create_timeout]}
      master_count: {get_attr: [production, master_count]}
      node_count: {get_attr: [production, node_count]}
      master_addresses: {get_attr: [production, master_addresses]}
      node_addresses: {get_attr: [production, node_addresses]}
