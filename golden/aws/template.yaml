heat_template_version: 2018-08-31

parameters:
  ssh_port: {type: string, default: "22"}

resources:
  net:
    type: OS::Neutron::Net
    properties: {name: app}

  subnet:
    type: OS::Neutron::Subnet
    properties: {name: app, network: {get_resource: net}, cidr: 10.0.0.0/24}

  admins:
    type: AWS::EC2::SecurityGroup
    properties:
      GroupDescription: Administrators
      SecurityGroupIngress:
        # Any type and code.
        - {IpProtocol: icmp, FromPort: "-1", ToPort: "-1", CidrIp: 0.0.0.0/0}
        - {IpProtocol: tcp, FromPort: {get_param: ssh_port}, ToPort: {get_param: ssh_port}, CidrIp: 192.0.2.0/24}

  backend:
    type: AWS::EC2::SecurityGroup
    properties:
      GroupDescription: Databases
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: {get_resource: admins}}
        - {IpProtocol: udp, CidrIp: 10.0.0.0/8}
      SecurityGroupEgress:
        - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}

  logs:
    type: AWS::EC2::Volume
    properties: {Size: 1, AvailabilityZone: nova}

  web:
    type: AWS::EC2::Instance
    properties:
      ImageId: cirros
      InstanceType: m1.tiny
      SubnetId: {get_resource: subnet}
      SecurityGroupIds: [{get_resource: admins}]
      Tags: [{Key: tier, Value: web}]
      Volumes: [{VolumeId: {get_resource: logs}, Device: /dev/vdb}]
      UserData: |
        #!/bin/sh
        echo ready > /run/ready

  nic:
    type: AWS::EC2::NetworkInterface
    properties:
      SubnetId: {get_resource: subnet}
      PrivateIpAddress: 10.0.0.20
      GroupSet: [{get_resource: backend}]

  database:
    type: AWS::EC2::Instance
    properties:
      ImageId: cirros
      InstanceType: m1.tiny
      NetworkInterfaces: [{get_resource: nic}]

  data:
    type: AWS::EC2::Volume
    properties:
      Size: 2
      AvailabilityZone: nova
      Tags: [{Key: backup, Value: daily}]

  attachment:
    type: AWS::EC2::VolumeAttachment
    properties: {InstanceId: {get_resource: database}, VolumeId: {get_resource: data}, Device: /dev/vdb}

  router:
    type: OS::Neutron::Router
    properties: {name: app, external_gateway_info: {network: public}}

  uplink:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}

  web_address:
    type: AWS::EC2::EIP
    depends_on: uplink
    properties: {InstanceId: {get_resource: web}}

  database_address:
    type: AWS::EC2::EIP

  association:
    type: AWS::EC2::EIPAssociation
    depends_on: uplink
    properties: {EIP: {get_resource: database_address}, InstanceId: {get_resource: database}}

outputs:
  public: {value: {get_resource: web_address}}
  allocation: {value: {get_attr: [web_address, AllocationId]}}
  private: {value: {get_attr: [web, PrivateIp]}}
  database: {value: {get_attr: [nic, PrivateIpAddress]}}
