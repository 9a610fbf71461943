heat_template_version: 2021-04-16

description: An IPsec tunnel to an office.

parameters:
  shared_key: {type: string, hidden: true, default: change-me}

resources:
  service:
    type: OS::Neutron::VPNService
    properties:
      name: service
      description: The cloud's end
      router: private-router
      subnet: private-subnet
      admin_state_up: true

  ike:
    type: OS::Neutron::IKEPolicy
    properties:
      name: ike
      description: Key exchange
      ike_version: v2
      auth_algorithm: sha256
      encryption_algorithm: aes-256
      pfs: group14
      phase1_negotiation_mode: main
      lifetime: {value: 28800}

  ipsec:
    type: OS::Neutron::IPsecPolicy
    properties:
      name: ipsec
      description: Traffic
      transform_protocol: esp
      encapsulation_mode: tunnel
      auth_algorithm: sha256
      encryption_algorithm: aes-256-gcm-16
      pfs: group14
      lifetime: {units: seconds, value: 1800}

  tunnel:
    type: OS::Neutron::IPsecSiteConnection
    properties:
      name: tunnel
      description: To the office
      vpnservice_id: {get_resource: service}
      ikepolicy_id: {get_resource: ike}
      ipsecpolicy_id: {get_resource: ipsec}
      peer_address: 203.0.113.9
      peer_id: office.example.org
      peer_cidrs: [192.0.2.0/24]
      psk: {get_param: shared_key}
      initiator: response-only
      mtu: 1400
      admin_state_up: false
      dpd: {actions: restart, interval: 10, timeout: 60}

outputs:
  service:
    value:
      reference: {get_resource: service}
      name: {get_attr: [service, name]}
      description: {get_attr: [service, description]}
      router_id: {get_attr: [service, router_id]}
      subnet_id: {get_attr: [service, subnet_id]}
      admin_state_up: {get_attr: [service, admin_state_up]}
      tenant_id: {get_attr: [service, tenant_id]}
  ike:
    value:
      reference: {get_resource: ike}
      name: {get_attr: [ike, name]}
      description: {get_attr: [ike, description]}
      ike_version: {get_attr: [ike, ike_version]}
      auth_algorithm: {get_attr: [ike, auth_algorithm]}
      encryption_algorithm: {get_attr: [ike, encryption_algorithm]}
      pfs: {get_attr: [ike, pfs]}
      phase1_negotiation_mode: {get_attr: [ike, phase1_negotiation_mode]}
      tenant_id: {get_attr: [ike, tenant_id]}
      lifetime: {get_attr: [ike, lifetime]}
  ipsec:
    value:
      reference: {get_resource: ipsec}
      name: {get_attr: [ipsec, name]}
      description: {get_attr: [ipsec, description]}
      transform_protocol: {get_attr: [ipsec, transform_protocol]}
      encapsulation_mode: {get_attr: [ipsec, encapsulation_mode]}
      auth_algorithm: {get_attr: [ipsec, auth_algorithm]}
      encryption_algorithm: {get_attr: [ipsec, encryption_algorithm]}
      pfs: {get_attr: [ipsec, pfs]}
      tenant_id: {get_attr: [ipsec, tenant_id]}
      lifetime: {get_attr: [ipsec, lifetime]}
  tunnel:
    value:
      reference: {get_resource: tunnel}
      name: {get_attr: [tunnel, name]}
      description: {get_attr: [tunnel, description]}
      vpnservice_id: {get_attr: [tunnel, vpnservice_id]}
      ikepolicy_id: {get_attr: [tunnel, ikepolicy_id]}
      ipsecpolicy_id: {get_attr: [tunnel, ipsecpolicy_id]}
      peer_address: {get_attr: [tunnel, peer_address]}
      peer_id: {get_attr: [tunnel, peer_id]}
      peer_cidrs: {get_attr: [tunnel, peer_cidrs]}
      psk: {get_attr: [tunnel, psk]}
      initiator: {get_attr: [tunnel, initiator]}
      mtu: {get_attr: [tunnel, mtu]}
      admin_state_up: {get_attr: [tunnel, admin_state_up]}
      tenant_id: {get_attr: [tunnel, tenant_id]}
      dpd: {get_attr: [tunnel, dpd]}
