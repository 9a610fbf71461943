//! Neutron's networks, ports, routers, floating IPs and security groups.

use super::objects::{NETWORK, PORT, QOS_POLICY, ROUTER, SECURITY_GROUP, SEGMENT, SUBNET, SUBNET_POOL};
use crate::catalog::{Attribute as A, Constant, Conversion, Form, Mapping, Property as P};

pub const FLOATING_IP: &str = "openstack_networking_floatingip_v2";
pub const FLOATING_IP_ASSOCIATION: &str = "openstack_networking_floatingip_associate_v2";
pub const PORT_FORWARDING: &str = "openstack_networking_portforwarding_v2";
pub const ROUTER_INTERFACE: &str = "openstack_networking_router_interface_v2";
pub const ROUTER_ROUTE: &str = "openstack_networking_router_route_v2";
pub const SECURITY_GROUP_RULE: &str = "openstack_networking_secgroup_rule_v2";
pub const SUBNET_ROUTE: &str = "openstack_networking_subnet_route_v2";

const QOS: P = P::id("qos_policy", "qos_policy_id", &QOS_POLICY);
const FIXED_IP: &[P] = &[P::id("subnet", "subnet_id", &SUBNET), P::same("ip_address")];
const ADDRESS_PAIRS: P =
    P::blocks("allowed_address_pairs", "allowed_address_pairs", &[P::same("ip_address"), P::same("mac_address")]);
const PORT_SPECS: P = P::value_specs(&["description", "port_security_enabled", "dns_name", "binding:profile"]);

/// A server's `port_extra_properties`.
pub const PORT_EXTRAS: &[P] = &[
    P::same("admin_state_up"),
    P::same("mac_address"),
    P::same("port_security_enabled"),
    QOS,
    PORT_SPECS,
    ADDRESS_PAIRS,
    P::structural("binding:vnic_type"),
];

/// A router's `external_gateway_info`.
pub const GATEWAY: &[P] = &[
    P::id("network", "external_network_id", &NETWORK),
    P::same("enable_snat"),
    P::blocks("external_fixed_ips", "external_fixed_ip", FIXED_IP),
];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            P::NEUTRON_NAME,
            P::same("admin_state_up"),
            P::same("shared"),
            P::same("port_security_enabled"),
            P::same("dns_domain"),
            P::same("availability_zone_hints"),
            QOS,
            P::same("tenant_id"),
            P::same("tags"),
            P::value_specs(&["description", "mtu", "port_security_enabled", "shared", "dns_domain"]),
        ],
        attributes: &[
            A::text("name"),
            A::new("admin_state_up", Form::Bool),
            A::new("mtu", Form::Number),
            A::new("port_security_enabled", Form::Bool),
            A::new("qos_policy_id", Form::OptionalText),
            A::text("tenant_id"),
            A::structural("subnets"),
        ],
        ..Mapping::new("OS::Neutron::Net", NETWORK.resource)
    },
    Mapping {
        properties: &[
            P::NEUTRON_NAME,
            P::same("admin_state_up"),
            P::same("shared").default(Constant::Bool(true)),
            P::renamed("router_external", "external"),
            P::same("port_security_enabled"),
            P::same("dns_domain"),
            P::same("availability_zone_hints"),
            P::same("tenant_id"),
            P::same("tags"),
            P::structural("network_type"),
            P::structural("physical_network"),
            P::structural("segmentation_id"),
        ],
        attributes: &[A::structural("subnets")],
        ..Mapping::new("OS::Neutron::ProviderNet", NETWORK.resource)
    },
    Mapping {
        properties: &[
            P::NEUTRON_NAME,
            P::id("network", "network_id", &NETWORK),
            P::same("cidr"),
            P::same("ip_version"),
            P::id("subnetpool", "subnetpool_id", &SUBNET_POOL),
            P::renamed("prefixlen", "prefix_length"),
            P::structural("gateway_ip"),
            P::same("enable_dhcp"),
            P::same("dns_nameservers"),
            P::same("ipv6_address_mode"),
            P::same("ipv6_ra_mode"),
            P::id("segment", "segment_id", &SEGMENT),
            P::same("tenant_id"),
            P::same("tags"),
            P::value_specs(&["description", "service_types", "dns_publish_fixed_ip"]),
            P::blocks("allocation_pools", "allocation_pool", &[P::same("start"), P::same("end")]),
            P::structural("host_routes"),
        ],
        attributes: &[
            A::text("name"),
            A::text("cidr"),
            A::new("network_id", Form::Id),
            A::structural("gateway_ip"),
            A::new("ip_version", Form::Number),
            A::new("enable_dhcp", Form::Bool),
            A::new("dns_nameservers", Form::TextList),
            A::text("tenant_id"),
            A::structural("allocation_pools"),
            A::structural("host_routes"),
        ],
        ..Mapping::new("OS::Neutron::Subnet", SUBNET.resource)
    },
    Mapping {
        properties: &[
            P::NEUTRON_NAME,
            P::id("network", "network_id", &NETWORK),
            P::same("admin_state_up"),
            P::same("mac_address"),
            P::same("device_id"),
            P::same("device_owner"),
            P::same("dns_name"),
            P::same("port_security_enabled"),
            P::structural("security_groups"),
            QOS,
            P::same("tags"),
            PORT_SPECS,
            P::renamed("no_fixed_ips", "no_fixed_ip"),
            P::blocks("fixed_ips", "fixed_ip", FIXED_IP),
            ADDRESS_PAIRS,
            P::structural("binding:vnic_type"),
            P::handling("replacement_policy", "Terraform replaces the port only when a change needs it"),
        ],
        attributes: &[
            A::text("name"),
            A::text("mac_address"),
            A::new("network_id", Form::Id),
            A::new("admin_state_up", Form::Bool),
            A::new("port_security_enabled", Form::Bool),
            A::new("qos_policy_id", Form::OptionalText),
            A::new("security_groups", Form::TextSet).from("all_security_group_ids"),
            A::text("tenant_id"),
            A::structural("device_id"),
            A::structural("device_owner"),
            A::structural("fixed_ips"),
            A::structural("subnets"),
            A::structural("network"),
            A::structural("allowed_address_pairs"),
            A::structural("dns_assignment"),
        ],
        ..Mapping::new("OS::Neutron::Port", PORT.resource)
    },
    Mapping {
        properties: &[
            P::NEUTRON_NAME,
            P::same("admin_state_up"),
            P::same("distributed"),
            P::same("availability_zone_hints"),
            P::same("tenant_id"),
            P::same("tags"),
            P::structural("ha"),
            P::value_specs(&["description", "distributed"]),
            P::inline("external_gateway_info", GATEWAY),
        ],
        attributes: &[
            A::text("name"),
            A::new("admin_state_up", Form::Bool),
            A::text("tenant_id"),
            A::structural("external_gateway_info"),
        ],
        ..Mapping::new("OS::Neutron::Router", ROUTER.resource)
    },
    Mapping {
        // Heat's id joins the router's and the subnet's, and the provider's is that of a port.
        reference: A::structural("id"),
        properties: &[
            P::id("router", "router_id", &ROUTER),
            P::id("subnet", "subnet_id", &SUBNET),
            P::id("port", "port_id", &PORT),
        ],
        ..Mapping::new("OS::Neutron::RouterInterface", ROUTER_INTERFACE)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[
            P::same("router_id"),
            P::renamed("destination", "destination_cidr"),
            P::renamed("nexthop", "next_hop"),
        ],
        ..Mapping::new("OS::Neutron::ExtraRoute", ROUTER_ROUTE)
    },
    Mapping {
        properties: &[
            P::renamed("floating_network", "pool").converted(Conversion::Name(&NETWORK)),
            P::id("floating_subnet", "subnet_id", &SUBNET),
            P::renamed("floating_ip_address", "address"),
            P::same("port_id"),
            P::renamed("fixed_ip_address", "fixed_ip"),
            P::same("dns_name"),
            P::same("dns_domain"),
            P::value_specs(&["description"]),
        ],
        attributes: &[
            A::text("floating_ip_address").from("address"),
            A::text("tenant_id"),
            A::structural("fixed_ip_address"),
            A::structural("port_id"),
            A::structural("floating_network_id"),
        ],
        ..Mapping::new("OS::Neutron::FloatingIP", FLOATING_IP)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[P::structural("floatingip_id"), P::same("port_id"), P::renamed("fixed_ip_address", "fixed_ip")],
        ..Mapping::new("OS::Neutron::FloatingIPAssociation", FLOATING_IP_ASSOCIATION)
    },
    Mapping {
        properties: &[P::NEUTRON_NAME, P::same("description"), P::same("stateful"), P::structural("rules")],
        ..Mapping::new("OS::Neutron::SecurityGroup", SECURITY_GROUP.resource)
    },
    Mapping {
        properties: &[
            P::id("security_group", "security_group_id", &SECURITY_GROUP),
            P::structural("description"),
            P::structural("direction"),
            P::structural("ethertype"),
            P::structural("protocol"),
            P::structural("port_range_min"),
            P::structural("port_range_max"),
            P::structural("remote_ip_prefix"),
            P::structural("remote_group"),
        ],
        ..Mapping::new("OS::Neutron::SecurityGroupRule", SECURITY_GROUP_RULE)
    },
];
