//! The spellings that mean the same to a provider: an argument at its default and none, and a set in any order.
//!
//! The facts come from the schemas of terraform-provider-openstack 3.4, and of HashiCorp's `random` and `cloudinit`.

use super::Constant::{self, Bool, Integer, Text};

/// Arguments are named by their path, such as `network.access_network`.
#[derive(Debug)]
pub struct Equivalence {
    pub type_name: &'static str,
    /// What the provider, or the service behind it, does without the argument.
    pub defaults: &'static [(&'static str, Constant)],
    /// The arguments and blocks whose order and repeats do not count.
    pub sets: &'static [&'static str],
}

const fn row(
    type_name: &'static str,
    defaults: &'static [(&'static str, Constant)],
    sets: &'static [&'static str],
) -> Equivalence {
    Equivalence { type_name, defaults, sets }
}

const UP: (&str, Constant) = ("admin_state_up", Bool(true));
const ENABLED: (&str, Constant) = ("enabled", Bool(true));
const RANDOM_TEXT: &[(&str, Constant)] = &[
    ("lower", Bool(true)),
    ("upper", Bool(true)),
    ("numeric", Bool(true)),
    ("special", Bool(true)),
    ("min_lower", Integer(0)),
    ("min_upper", Integer(0)),
    ("min_numeric", Integer(0)),
    ("min_special", Integer(0)),
];
const BUNDLE: &[(&str, Constant)] =
    &[("gzip", Bool(true)), ("base64_encode", Bool(true)), ("part.content_type", Text("text/plain"))];

pub const EQUIVALENCES: &[Equivalence] = &[
    row("cloudinit_config", BUNDLE, &[]),
    row("template_cloudinit_config", BUNDLE, &[]),
    row("random_password", RANDOM_TEXT, &[]),
    row("random_string", RANDOM_TEXT, &[]),
    row("openstack_blockstorage_volume_v3", &[("volume_retype_policy", Text("never"))], &["scheduler_hints"]),
    row("openstack_compute_aggregate_v2", &[], &["hosts"]),
    row(
        "openstack_compute_flavor_v2",
        &[("rx_tx_factor", Integer(1)), ("swap", Integer(0)), ("ephemeral", Integer(0))],
        &[],
    ),
    row(
        "openstack_compute_instance_v2",
        &[
            ("block_device.boot_index", Integer(0)),
            ("block_device.delete_on_termination", Bool(false)),
            ("block_device.multiattach", Bool(false)),
            ("config_drive", Bool(false)),
            ("force_delete", Bool(false)),
            ("network.access_network", Bool(false)),
            ("power_state", Text("active")),
            ("stop_before_destroy", Bool(false)),
        ],
        &["personality", "scheduler_hints", "security_groups", "tags"],
    ),
    row("openstack_containerinfra_cluster_v1", &[("node_count", Integer(1))], &[]),
    row("openstack_db_instance_v1", &[], &["user.databases"]),
    row("openstack_dns_recordset_v2", &[], &["records"]),
    row("openstack_dns_zone_v2", &[], &["masters"]),
    row("openstack_identity_endpoint_v3", &[("interface", Text("public"))], &[]),
    row("openstack_identity_project_v3", &[ENABLED, ("is_domain", Bool(false))], &["tags"]),
    row("openstack_identity_service_v3", &[ENABLED], &[]),
    row("openstack_identity_user_v3", &[ENABLED], &[]),
    row(
        "openstack_images_image_v2",
        &[
            ("hidden", Bool(false)),
            ("min_disk_gb", Integer(0)),
            ("min_ram_mb", Integer(0)),
            ("protected", Bool(false)),
            ("visibility", Text("private")),
        ],
        &["tags"],
    ),
    row("openstack_keymanager_container_v1", &[], &["acl.read.users", "secret_refs"]),
    row("openstack_keymanager_secret_v1", &[], &["acl.read.users"]),
    row("openstack_lb_l7policy_v2", &[UP], &[]),
    row("openstack_lb_l7rule_v2", &[UP, ("invert", Bool(false))], &[]),
    row("openstack_lb_listener_v2", &[UP], &["alpn_protocols", "tags", "tls_versions"]),
    row("openstack_lb_loadbalancer_v2", &[UP], &["security_group_ids", "tags"]),
    row("openstack_lb_member_v2", &[UP], &["tags"]),
    row("openstack_lb_monitor_v2", &[UP], &[]),
    row("openstack_lb_pool_v2", &[UP], &["alpn_protocols", "tags", "tls_versions"]),
    row("openstack_networking_addressscope_v2", &[("ip_version", Integer(4))], &[]),
    row("openstack_networking_floatingip_v2", &[], &["tags"]),
    row(
        "openstack_networking_network_v2",
        &[UP, ("shared", Bool(false)), ("external", Bool(false))],
        &["availability_zone_hints", "segments", "tags"],
    ),
    row(
        "openstack_networking_port_v2",
        &[
            UP,
            ("binding.vnic_type", Text("normal")),
            ("extra_dhcp_option.ip_version", Integer(4)),
            ("no_fixed_ip", Bool(false)),
            ("no_security_groups", Bool(false)),
        ],
        &["allowed_address_pairs", "extra_dhcp_option", "security_group_ids", "tags"],
    ),
    row("openstack_networking_qos_bandwidth_limit_rule_v2", &[("direction", Text("egress"))], &[]),
    row("openstack_networking_qos_minimum_bandwidth_rule_v2", &[("direction", Text("egress"))], &[]),
    row("openstack_networking_qos_policy_v2", &[("shared", Bool(false))], &["tags"]),
    row("openstack_networking_router_interface_v2", &[("force_destroy", Bool(false))], &[]),
    row("openstack_networking_router_routes_v2", &[], &["routes"]),
    row("openstack_networking_router_v2", &[UP], &["tags"]),
    row(
        "openstack_networking_secgroup_rule_v2",
        &[("port_range_min", Integer(0)), ("port_range_max", Integer(0))],
        &[],
    ),
    row("openstack_networking_secgroup_v2", &[("delete_default_rules", Bool(false))], &["tags"]),
    row(
        "openstack_networking_subnet_v2",
        &[("enable_dhcp", Bool(true)), ("ip_version", Integer(4)), ("no_gateway", Bool(false))],
        &["allocation_pool", "tags"],
    ),
    row("openstack_networking_subnetpool_v2", &[], &["tags"]),
    row("openstack_networking_trunk_v2", &[], &["sub_port", "tags"]),
    row("openstack_objectstorage_container_v1", &[("force_destroy", Bool(false)), ("versioning", Bool(false))], &[]),
    row("openstack_sharedfilesystem_share_v2", &[("is_public", Bool(false))], &[]),
    row("openstack_sharedfilesystem_sharenetwork_v2", &[], &["security_service_ids"]),
    row("openstack_vpnaas_service_v2", &[UP], &[]),
];

pub fn equivalence(type_name: &str) -> Option<&'static Equivalence> {
    EQUIVALENCES.iter().find(|row| row.type_name == type_name)
}

/// Whether the provider treats empty text, an empty list and an empty map as an argument left out.
pub fn ignores_empty_values(type_name: &str) -> bool {
    ["openstack_", "huaweicloud_"].iter().any(|provider| type_name.starts_with(provider))
}
