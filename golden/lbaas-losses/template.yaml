heat_template_version: 2016-10-14

resources:
  ping:
    type: OS::Neutron::HealthMonitor
    properties: {type: PING, delay: 10, timeout: 5, max_retries: 3}

  connect:
    type: OS::Neutron::HealthMonitor
    properties: {type: TCP, delay: 10, timeout: 5, max_retries: 3}

  unused:
    type: OS::Neutron::HealthMonitor
    properties: {type: TCP, delay: 10, timeout: 5, max_retries: 3}

  pool:
    type: OS::Neutron::Pool
    properties:
      name: shop
      protocol: TCP
      lb_method: ROUND_ROBIN
      subnet: private
      provider: haproxy
      monitors: [{get_resource: ping}, {get_resource: connect}]
      vip: {protocol_port: 80}

  without_vip:
    type: OS::Neutron::Pool
    properties: {protocol: TCP, lb_method: ROUND_ROBIN, subnet: private}

outputs:
  status: {value: {get_attr: [pool, vip, status]}}
