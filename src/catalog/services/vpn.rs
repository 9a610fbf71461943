//! Neutron's IPsec VPNs.

use super::objects::{ROUTER, SUBNET};
use crate::catalog::{Attribute as A, Constant, Conversion, Form, Mapping, Property as P};

const LIFETIME: P = P::blocks(
    "lifetime",
    "lifetime",
    &[P::same("units").default(Constant::Text("seconds")), P::same("value").default(Constant::Integer(3600))],
);
const DEAD_PEER_DETECTION: &[P] = &[
    // Neutron's own name is the provider's.
    P::renamed("actions", "action").default(Constant::Text("hold")),
    P::same("interval").default(Constant::Integer(30)),
    P::same("timeout").default(Constant::Integer(120)),
];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("router", "router_id", &ROUTER),
            P::id("subnet", "subnet_id", &SUBNET),
            P::same("admin_state_up"),
        ],
        attributes: &[
            A::text("name"),
            A::text("description"),
            A::new("router_id", Form::Id),
            A::new("subnet_id", Form::Id),
            A::new("admin_state_up", Form::Bool),
            A::text("tenant_id"),
        ],
        ..Mapping::new("OS::Neutron::VPNService", "openstack_vpnaas_service_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::same("ike_version"),
            P::same("auth_algorithm"),
            P::same("encryption_algorithm"),
            P::same("pfs"),
            P::same("phase1_negotiation_mode"),
            LIFETIME,
        ],
        attributes: &[
            A::text("name"),
            A::text("description"),
            A::text("ike_version"),
            A::text("auth_algorithm"),
            A::text("encryption_algorithm"),
            A::text("pfs"),
            A::text("phase1_negotiation_mode"),
            A::text("tenant_id"),
            A::new("lifetime", Form::Block),
        ],
        ..Mapping::new("OS::Neutron::IKEPolicy", "openstack_vpnaas_ike_policy_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::same("transform_protocol"),
            P::same("encapsulation_mode"),
            P::same("auth_algorithm"),
            P::same("encryption_algorithm"),
            P::same("pfs"),
            LIFETIME,
        ],
        attributes: &[
            A::text("name"),
            A::text("description"),
            A::text("transform_protocol"),
            A::text("encapsulation_mode"),
            A::text("auth_algorithm"),
            A::text("encryption_algorithm"),
            A::text("pfs"),
            A::text("tenant_id"),
            A::new("lifetime", Form::Block),
        ],
        ..Mapping::new("OS::Neutron::IPsecPolicy", "openstack_vpnaas_ipsec_policy_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::same("vpnservice_id"),
            P::same("ikepolicy_id"),
            P::same("ipsecpolicy_id"),
            P::same("peer_address"),
            P::same("peer_id"),
            P::same("peer_cidrs"),
            P::same("psk").converted(Conversion::Secret),
            P::same("initiator"),
            P::same("mtu"),
            P::same("admin_state_up"),
            P::blocks("dpd", "dpd", DEAD_PEER_DETECTION),
        ],
        attributes: &[
            A::text("name"),
            A::text("description"),
            A::new("vpnservice_id", Form::Id),
            A::new("ikepolicy_id", Form::Id),
            A::new("ipsecpolicy_id", Form::Id),
            A::text("peer_address"),
            A::text("peer_id"),
            A::new("peer_cidrs", Form::TextList),
            A::text("psk"),
            A::text("initiator"),
            A::new("mtu", Form::Number),
            A::new("admin_state_up", Form::Bool),
            A::text("tenant_id"),
            A::new("dpd", Form::Block),
        ],
        ..Mapping::new("OS::Neutron::IPsecSiteConnection", "openstack_vpnaas_site_connection_v2")
    },
];
