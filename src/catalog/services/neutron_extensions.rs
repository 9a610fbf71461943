//! Neutron's QoS, address management, sharing, quotas, port forwarding and route sets.
//!
//! Heat's firewalls are those of FWaaS v1, which guard whole routers. The provider has only v2, which guards ports.

use super::keystone::identity;
use super::neutron::ROUTER_ROUTE;
use super::objects::{NETWORK, PORT, PROJECT, QOS_POLICY, SECURITY_GROUP, SEGMENT, SUBNET_POOL};
use crate::catalog::{Absent, Attribute as A, Form, Mapping, Object, Property as P};

const ADDRESS_SCOPE: Object = Object::new("address scope", "openstack_networking_addressscope_v2");

/// What an RBAC policy shares, by its `object_type`.
pub const SHAREABLE: [(&str, &Object); 5] = [
    ("network", &NETWORK),
    ("qos_policy", &QOS_POLICY),
    ("security_group", &SECURITY_GROUP),
    ("address_scope", &ADDRESS_SCOPE),
    ("subnetpool", &SUBNET_POOL),
];

/// One item of a route set.
pub const ROUTE: &[P] = &[P::renamed("destination", "destination_cidr"), P::renamed("nexthop", "next_hop")];

const OWNER: P = P::renamed("tenant_id", "project_id");
const POLICY: P = P::id("policy", "qos_policy_id", &QOS_POLICY);
const RULE_ID: A = A::new("id", Form::ChildId);

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[P::NAME, P::same("description"), P::same("shared"), OWNER],
        ..Mapping::new("OS::Neutron::QoSPolicy", QOS_POLICY.resource)
    },
    Mapping {
        reference: RULE_ID,
        properties: &[POLICY, P::same("direction"), P::same("max_kbps"), P::same("max_burst_kbps")],
        ..Mapping::new("OS::Neutron::QoSBandwidthLimitRule", "openstack_networking_qos_bandwidth_limit_rule_v2")
    },
    Mapping {
        reference: RULE_ID,
        properties: &[POLICY, P::same("dscp_mark")],
        ..Mapping::new("OS::Neutron::QoSDscpMarkingRule", "openstack_networking_qos_dscp_marking_rule_v2")
    },
    Mapping {
        reference: RULE_ID,
        properties: &[POLICY, P::same("direction"), P::same("min_kbps")],
        ..Mapping::new("OS::Neutron::QoSMinimumBandwidthRule", "openstack_networking_qos_minimum_bandwidth_rule_v2")
    },
    Mapping {
        properties: &[P::NAME, P::same("ip_version"), P::same("shared"), OWNER],
        ..Mapping::new("OS::Neutron::AddressScope", ADDRESS_SCOPE.resource)
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("prefixes"),
            P::id("address_scope", "address_scope_id", &ADDRESS_SCOPE),
            P::same("default_prefixlen"),
            P::same("min_prefixlen"),
            P::same("max_prefixlen"),
            P::same("default_quota"),
            P::same("is_default"),
            P::same("shared"),
            OWNER,
            P::same("tags"),
        ],
        ..Mapping::new("OS::Neutron::SubnetPool", SUBNET_POOL.resource)
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("network", "network_id", &NETWORK),
            P::same("network_type"),
            P::same("physical_network"),
            P::same("segmentation_id"),
        ],
        ..Mapping::new("OS::Neutron::Segment", SEGMENT.resource)
    },
    Mapping {
        properties: &[P::same("action"), P::same("object_type"), P::structural("object_id"), P::same("target_tenant")],
        ..Mapping::new("OS::Neutron::RBACPolicy", "openstack_networking_rbac_policy_v2")
    },
    Mapping {
        // Heat's id is a generated name.
        reference: A::structural("id"),
        properties: &[
            identity("project", "project_id", &PROJECT),
            P::same("floatingip"),
            P::same("network"),
            P::same("port"),
            P::same("rbac_policy"),
            P::same("router"),
            P::same("security_group"),
            P::same("security_group_rule"),
            P::same("subnet"),
            P::same("subnetpool"),
        ],
        ..Mapping::new("OS::Neutron::Quota", "openstack_networking_quota_v2")
    },
    Mapping {
        properties: &[
            P::structural("floating_ip"),
            P::same("protocol"),
            P::same("external_port"),
            P::id("internal_port", "internal_port_id", &PORT),
            P::same("internal_ip_address"),
            P::renamed("internal_port_number", "internal_port").when_absent(Absent::Loss),
        ],
        ..Mapping::new("OS::Neutron::FloatingIPPortForward", super::neutron::PORT_FORWARDING)
    },
    // One resource for each route: `openstack_networking_router_routes_v2` would remove the router's other routes.
    Mapping {
        properties: &[P::structural("router"), P::structural("routes")],
        ..Mapping::new("OS::Neutron::ExtraRouteSet", ROUTER_ROUTE)
    },
];
