heat_template_version: 2021-04-16

description: A trunk with one VLAN, and one with none.

resources:
  net:
    type: OS::Neutron::Net

  parent:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}

  child:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}

  spare:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}}

  uplink:
    type: OS::Neutron::Trunk
    properties:
      name: uplink
      description: Carries the storage VLAN.
      port: {get_resource: parent}
      admin_state_up: true
      sub_ports:
        - port: {get_resource: child}
          segmentation_type: vlan
          segmentation_id: 101

  unused:
    type: OS::Neutron::Trunk
    properties: {port: {get_resource: spare}}

outputs:
  port: {value: {get_attr: [uplink, port_id]}}
