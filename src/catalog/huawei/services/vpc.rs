//! Virtual Private Cloud, and elastic IP addresses.

use super::*;

const EITHER_ID: &str = "AOS does not say which of a subnet's two ids this is, so it is read as the network id";

/// Also the arguments of an ACL's `ingress_rules` and `egress_rules`, apart from `enabled`.
const FIREWALL_RULE: &[Property] = &[
    NAME,
    DESCRIPTION,
    needed("action", "action").converted(Conversion::Lower),
    optional("protocol", "protocol").converted(Conversion::Lower).default(Text("any")),
    optional("ipVersion", "ip_version").default(Integer(4)),
    optional("sourceIpAddr", "source_ip_address"),
    optional("sourcePort", "source_port"),
    optional("destIpAddr", "destination_ip_address"),
    optional("destPort", "destination_port"),
    optional("enable", "enabled"),
];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[GENERATED_NAME, optional("cidr", "cidr").default(Text("192.168.0.0/16"))],
        ..Mapping::new("VPC.VPC", "huaweicloud_vpc")
    },
    Mapping {
        properties: &[
            GENERATED_NAME,
            VPC,
            needed("cidr", "cidr"),
            needed("gateway", "gateway_ip"),
            optional("dhcpEnable", "dhcp_enable"),
            optional("dnsList", "dns_list").when_absent(Absent::Noted(
                "AOS gives this subnet no DNS server, and the provider gives it the region's, or else public ones",
            )),
            optional("availabilityZone", "availability_zone"),
        ],
        attributes: &[Attribute::ID, Attribute::NAME, Attribute::new("neutron_subnet_id", "ipv4_subnet_id")],
        ..Mapping::new("VPC.Subnet", "huaweicloud_vpc_subnet")
    },
    Mapping {
        properties: &[GENERATED_NAME],
        note: Some("the group keeps the rules that the cloud gives a new one; whether AOS does is not documented"),
        ..Mapping::new("VPC.SecurityGroup", "huaweicloud_networking_secgroup")
    },
    Mapping {
        properties: &[
            SECURITY_GROUP,
            optional("direction", "direction").default(Text("ingress")),
            optional("ethertype", "ethertype").default(Text("IPv4")),
            needed("protocol", "protocol").converted(Conversion::Lower).with("minPort"),
            needed("minPort", "port_range_min").with("maxPort"),
            needed("maxPort", "port_range_max").with("minPort"),
            optional("remoteIpPrefix", "remote_ip_prefix").converted(Conversion::Cidr),
            optional("remoteSecurityGroupId", "remote_group_id"),
        ],
        attributes: &[Attribute::ID],
        ..Mapping::new("VPC.SecurityGroupRule", "huaweicloud_networking_secgroup_rule")
    },
    Mapping {
        properties: &[
            INSTANCES,
            needed("publicIP.type", "publicip.type"),
            optional("bandwidth.shareType", "bandwidth.share_type").default(Text("PER")),
            optional("bandwidth.id", "bandwidth.id"),
            generated("bandwidth.name", "bandwidth.name").without("bandwidth.id"),
            needed("bandwidth.size", "bandwidth.size").without("bandwidth.id"),
            optional("bandwidth.chargeMode", "bandwidth.charge_mode"),
        ],
        attributes: &[
            Attribute::ID,
            Attribute::NAME,
            Attribute::new("refIP", "address"),
            Attribute::new("floatingIpId", "id"),
            Attribute::list("idList", "id"),
            Attribute::list("ipList", "address"),
        ],
        ..Mapping::new("VPC.EIP", "huaweicloud_vpc_eip")
    },
    Mapping {
        properties: &[
            needed("subnetId", "network_id").converted(Conversion::Subnet(SubnetId::Network)).noted(EITHER_ID),
            optional("ipAddress", "ip_address"),
        ],
        attributes: &[Attribute::ID, Attribute::new("refIP", "ip_address")],
        ..Mapping::new("VPC.VIP", "huaweicloud_networking_vip")
    },
    Mapping {
        properties: &[
            GENERATED_NAME,
            DESCRIPTION,
            optional("adminStateUp", "enabled"),
            structural("subnetId").noted(EITHER_ID),
            structural("ingressFirewallPolicyId"),
            structural("egressFirewallPolicyId"),
        ],
        ..Mapping::new("VPC.FirewallGroup", "huaweicloud_vpc_network_acl")
    },
    // A rule is a resource only if no policy names it.
    Mapping { properties: FIREWALL_RULE, ..Mapping::new("VPC.FirewallRule", "huaweicloud_network_acl_rule") },
    firewall_policy("VPC.FirewallPolicy.Ingress"),
    firewall_policy("VPC.FirewallPolicy.Egress"),
];

const FIREWALL_POLICY: &[Property] = &[
    structural("firewallRulesIds"),
    handling("name", "the rules are part of the ACL, which has a name of its own"),
    handling("description", "the rules are part of the ACL, which has a description of its own"),
    handling("audited", "it only marks the policy as reviewed"),
];

/// A policy is part of its group's resource.
const fn firewall_policy(node: &'static str) -> Mapping {
    Mapping { properties: FIREWALL_POLICY, attributes: &[], ..Mapping::new(node, "huaweicloud_vpc_network_acl") }
}
