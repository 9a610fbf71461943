heat_template_version: 2018-08-31

resources:
  front:
    type: Site::Network
    properties: {name: front, cidr: 10.0.0.0/24}
  back:
    type: lib/network.yaml
    properties: {name: back, cidr: 10.0.1.0/24, dhcp: false}
  monitoring:
    type: Site::Monitoring
    properties: {target: {get_resource: front}}
  port:
    type: OS::Neutron::Port
    properties: {name: uplink, network: {get_resource: front}}

outputs:
  gateway: {value: {get_attr: [back, gateway]}}
