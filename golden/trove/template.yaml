heat_template_version: 2021-04-16

description: A database server with its databases and users.

parameters:
  flavor: {type: string, default: m1.small}
  password: {type: string, hidden: true, default: change_me}

resources:
  admin_port:
    type: OS::Neutron::Port
    properties: {network: management}

  database:
    type: OS::Trove::Instance
    properties:
      name: shop
      flavor: {get_param: flavor}
      size: 20
      datastore_type: mysql
      datastore_version: "8.0"
      networks:
        - {network: private, fixed_ip: 192.0.2.20}
        - port: {get_resource: admin_port}
      databases:
        - name: orders
        - {name: reviews, character_set: utf8mb4, collate: utf8mb4_bin}
      users:
        - {name: shop, password: {get_param: password}, databases: [orders, reviews]}
        - {name: reports, password: {get_param: password}, host: 192.0.2.30, databases: [orders]}

outputs:
  database:
    value: {get_resource: database}
