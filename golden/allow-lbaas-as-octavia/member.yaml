heat_template_version: 2016-10-14

parameters:
  pool: {type: string}
  address: {type: string}

resources:
  member:
    type: OS::Neutron::PoolMember
    properties: {pool_id: {get_param: pool}, address: {get_param: address}, protocol_port: 8080, weight: 2}
