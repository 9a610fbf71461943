heat_template_version: 2018-08-31

resources:
  net:
    type: OS::Neutron::Net
    deletion_policy: Retain
    properties: {name: inside}
