heat_template_version: 2021-04-16

description: A load balancer with all its parts, and one under the retired names.

parameters:
  subnet:
    type: string
    default: private-subnet
  vip:
    type: string
    default: 10.0.0.5
  certificate:
    type: string
  project_id:
    type: string

resources:
  single:
    type: OS::Octavia::FlavorProfile
    properties:
      name: single
      provider_name: amphora
      flavor_data: '{"loadbalancer_topology": "SINGLE"}'

  small:
    type: OS::Octavia::Flavor
    properties:
      name: small
      description: One amphora.
      enabled: true
      flavor_profile: {get_resource: single}

  front:
    type: OS::Octavia::LoadBalancer
    properties:
      name: front
      description: The shop's entrance.
      vip_subnet: {get_param: subnet}
      vip_address: {get_param: vip}
      flavor: {get_resource: small}
      provider: amphora
      availability_zone: rack-1
      admin_state_up: true
      tenant_id: {get_param: project_id}

  static:
    type: OS::Octavia::Pool
    properties:
      loadbalancer: {get_resource: front}
      protocol: HTTP
      lb_algorithm: SOURCE_IP

  https:
    type: OS::Octavia::Listener
    properties:
      name: https
      description: Ends TLS.
      loadbalancer: {get_resource: front}
      protocol: TERMINATED_HTTPS
      protocol_port: 443
      default_pool: {get_resource: static}
      connection_limit: 1000
      allowed_cidrs: [192.0.2.0/24]
      default_tls_container_ref: {get_param: certificate}
      sni_container_refs: [{get_param: certificate}]
      admin_state_up: true
      tenant_id: {get_param: project_id}

  http:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: front}
      protocol: HTTP
      protocol_port: 80

  shop:
    type: OS::Octavia::Pool
    properties:
      name: shop
      description: The application.
      listener: {get_resource: http}
      loadbalancer: {get_resource: front}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN
      tls_enabled: true
      admin_state_up: true
      session_persistence: {type: APP_COOKIE, cookie_name: basket}

  shop_member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_resource: shop}
      address: 10.0.0.10
      protocol_port: 8443
      subnet: {get_param: subnet}
      weight: 5
      monitor_address: 10.0.0.11
      monitor_port: 9000
      admin_state_up: false
      tags: [blue]

  shop_health:
    type: OS::Octavia::HealthMonitor
    properties:
      pool: {get_resource: shop}
      type: HTTP
      delay: 10
      timeout: 5
      max_retries: 3
      http_method: HEAD
      url_path: /health
      expected_codes: 200-204
      admin_state_up: true
      tenant_id: {get_param: project_id}

  to_static:
    type: OS::Octavia::L7Policy
    properties:
      name: to-static
      description: Images come from their own pool.
      listener: {get_resource: http}
      action: REDIRECT_TO_POOL
      redirect_pool: {get_resource: static}
      position: 1
      admin_state_up: true

  to_help:
    type: OS::Octavia::L7Policy
    properties:
      listener: {get_resource: https}
      action: REDIRECT_TO_URL
      redirect_url: https://help.example.org/

  wants_image:
    type: OS::Octavia::L7Rule
    properties:
      l7policy: {get_resource: to_static}
      type: HEADER
      compare_type: STARTS_WITH
      key: Accept
      value: image/
      invert: false
      admin_state_up: true

  limits:
    type: OS::Octavia::Quota
    properties:
      project: {get_param: project_id}
      loadbalancer: 2
      listener: 4
      pool: 4
      member: 20
      healthmonitor: 4

  legacy:
    type: OS::Neutron::LBaaS::LoadBalancer
    properties:
      vip_subnet: {get_param: subnet}

outputs:
  front:
    value:
      address: {get_attr: [front, vip_address]}
      port: {get_attr: [front, vip_port_id]}
      subnet: {get_attr: [front, vip_subnet_id]}
      flavor: {get_attr: [front, flavor_id]}
  profile: {value: {get_attr: [small, flavor_profile_id]}}
  default_pool: {value: {get_attr: [https, default_pool_id]}}
  listens_on: {value: {get_attr: [http, loadbalancers, 0, id]}}
  watched: {value: {get_attr: [shop_health, pools]}}
  legacy_address: {value: {get_attr: [legacy, vip_address]}}
