heat_template_version: 2016-10-14

parameters:
  other_servers: {type: comma_delimited_list, default: []}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: shop}

  subnet:
    type: OS::Neutron::Subnet
    properties: {name: shop, network: {get_resource: net}, cidr: 10.0.0.0/24}

  monitor:
    type: OS::Neutron::HealthMonitor
    properties: {type: HTTP, delay: 10, timeout: 5, max_retries: 4, url_path: /health}

  # The shop's front door.
  pool:
    type: OS::Neutron::Pool
    properties:
      name: shop
      protocol: HTTP
      lb_method: ROUND_ROBIN
      subnet_id: {get_resource: subnet}
      monitors: [{get_resource: monitor}]
      vip:
        address: 10.0.0.200
        protocol_port: 80
        connection_limit: 500
        session_persistence: {type: APP_COOKIE, cookie_name: basket}

  first:
    type: OS::Nova::Server
    properties: {name: first, image: cirros, flavor: m1.tiny, networks: [{network: {get_resource: net}}]}

  more:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: OS::Nova::Server
        properties: {name: more-%index%, image: cirros, flavor: m1.tiny, networks: [{network: {get_resource: net}}]}

  listed:
    type: OS::Neutron::LoadBalancer
    properties: {pool_id: {get_resource: pool}, protocol_port: 8080, members: [{get_resource: first}]}

  grouped:
    type: OS::Neutron::LoadBalancer
    properties: {pool_id: {get_resource: pool}, protocol_port: 8080, members: {get_attr: [more, refs]}}

  given:
    type: OS::Neutron::LoadBalancer
    properties: {pool_id: {get_resource: pool}, protocol_port: 8080, members: {get_param: other_servers}}

  spare:
    type: member.yaml
    properties: {pool: {get_resource: pool}, address: 10.0.0.250}

outputs:
  address: {value: {get_attr: [pool, vip, address]}}
  vip: {value: {get_attr: [pool, vip]}}
