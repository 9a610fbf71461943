tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  root: {}
  app-secret: {}
  paired: {default: 'false'}
  collation: {default: utf8_general_ci}
node_templates:
  db:
    type: HuaweiCloud.RDS.MySQL
    properties:
      name: shop
      availabilityZone: cn-north-4a
      flavor: rds.mysql.c2.large
      vpcId: vpc-1
      subnetId: subnet-1
      securityGroupId: group-1
      dbPort: 3307
      dbRootPassword: {get_input: root}
      dataStore: {dbtype: MySQL, version: 8.0}
      volume: {volumetype: ULTRAHIGH, size: 40}
      backupStrategy: {keepDays: 7, startTime: '03:00', endTime: '04:00'}
      HA: {enable: {get_input: paired}, replicationMode: semisync}
      dataBase: {name: shop, collate: {get_input: collation}}
      dbUser: {name: unset, userPassword: unset}
  app:
    type: HuaweiCloud.RDS.MySQL.User
    properties:
      instanceId: {get_reference: db}
      dbUser:
        name: app
        userPassword: {get_input: app-secret}
        userDatabase: [{name: shop}]
  cache:
    type: HuaweiCloud.DCS.Redis
    properties: {vpcId: vpc-1, capacity: 0.125, instanceMode: HA, availablityZone1: cn-north-4a, availablityZone2: cn-north-4b}
  files:
    type: HuaweiCloud.SFS.FileSystem
    properties: {vpcId: vpc-1, availabilityZone: cn-north-4a}
  bucket:
    type: HuaweiCloud.OBS.Bucket
outputs:
  address:
    value: {concat: [{get_attribute: [db, refIP]}, ':', {get_attribute: [db, refPort]}]}
