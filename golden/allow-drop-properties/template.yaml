heat_template_version: 2018-08-31

resources:
  net:
    type: OS::Neutron::Net
    properties:
      name: inside
      dhcp_agent_ids: [0b6c1d52-3c0e-4f0b-8a44-6d1c2f9e5b70]
