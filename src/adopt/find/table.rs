//! For each type: how its object is found, and which arguments are written into the state beside what import reads.
//!
//! The facts come from the source of terraform-provider-openstack 1.31 and 3.4. An argument that is not listed is
//! never filled, so that the plan shows it.

use serde_json::Value;

use super::{Inquiry, at, items, network, server, text, user_data};
use crate::openstack::{Error, Service, escaped};
use crate::provider::Entry;
use Fill::{Live, Narrowed, Own, Recorded};
use Search::{Arguments, Below, By, EndOfUrl, Heat};

pub struct Row {
    /// Without `openstack_`.
    name: &'static str,
    pub search: Search,
    pub entry: Entry,
    fills: &'static [(&'static str, Fill)],
}

/// Where the id to import comes from.
#[derive(Clone, Copy)]
pub enum Search {
    /// Heat's physical id.
    Heat,
    /// Its last part.
    EndOfUrl,
    /// This argument, a slash, and Heat's id.
    Below(&'static str),
    /// These arguments, with slashes between them.
    Arguments(&'static [&'static str]),
    By(fn(&Inquiry) -> Result<Option<String>, Error>),
}

#[derive(Clone, Copy)]
pub enum Fill {
    /// It steers the provider, or served only to build the object, and the cloud keeps no trace of it.
    Own,
    /// The provider's read keeps of it what the cloud has.
    Narrowed,
    /// No API gives it back. Where it holds a secret, it must agree with Heat's record.
    Recorded,
    /// What the cloud has, in the provider's terms.
    Live(fn(&Inquiry) -> Result<Value, Error>),
}

const EVERYWHERE: &[(&str, Fill)] = &[("timeouts", Own), ("tags", Narrowed), ("value_specs", Recorded)];
const QUOTA: Search = Arguments(&["project_id"]);
const QOS_RULE: Search = Below("qos_policy_id");

const fn found(name: &'static str, search: Search) -> Row {
    Row { name, search, entry: Entry::Import, fills: &[] }
}

const fn plain(name: &'static str) -> Row {
    found(name, Heat)
}

impl Row {
    const fn with(self, fills: &'static [(&'static str, Fill)]) -> Self {
        Self { fills, ..self }
    }

    const fn without_import(self) -> Self {
        Self { entry: Entry::Read, ..self }
    }

    pub fn fills(&self) -> impl Iterator<Item = &(&'static str, Fill)> {
        EVERYWHERE.iter().chain(self.fills)
    }
}

pub fn row(type_name: &str) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.name == type_name.strip_prefix("openstack_").unwrap_or(type_name))
}

const ROWS: &[Row] = &[
    found("blockstorage_qos_association_v3", Arguments(&["qos_id", "volume_type_id"])),
    plain("blockstorage_qos_v3"),
    found("blockstorage_quotaset_v3", QUOTA),
    found("blockstorage_volume_type_access_v3", Arguments(&["volume_type_id", "project_id"])),
    plain("blockstorage_volume_type_v3"),
    plain("blockstorage_volume_v3").with(&[
        ("enable_online_resize", Own),
        ("image_id", Live(volume_image)),
        ("scheduler_hints", Recorded),
    ]),
    plain("compute_aggregate_v2"),
    found("compute_flavor_access_v2", Arguments(&["flavor_id", "tenant_id"])),
    plain("compute_flavor_v2"),
    found("compute_instance_v2", By(server::id)).with(&[
        ("network", Live(server::networks)),
        ("block_device", Live(server::disks)),
        ("config_drive", Live(server::config_drive)),
        ("user_data", Live(user_data::hash)),
        ("admin_pass", Recorded),
        ("personality", Recorded),
        ("scheduler_hints", Recorded),
        ("network_mode", Own),
        ("force_delete", Own),
        ("stop_before_destroy", Own),
    ]),
    plain("compute_keypair_v2").with(&[("user_id", Narrowed), ("private_key", Live(private_key))]),
    found("compute_quotaset_v2", QUOTA),
    plain("compute_servergroup_v2"),
    found("compute_volume_attach_v2", Arguments(&["instance_id", "volume_id"])),
    plain("containerinfra_cluster_v1").with(&[("merge_labels", Own)]),
    plain("containerinfra_clustertemplate_v1").with(&[
        ("image", Recorded),
        ("flavor", Recorded),
        ("master_flavor", Recorded),
    ]),
    plain("db_instance_v1").without_import().with(&[
        ("size", Recorded),
        ("volume_type", Recorded),
        ("network", Recorded),
        ("database", Recorded),
        ("user", Recorded),
    ]),
    found("dns_recordset_v2", Below("zone_id")).with(&[("disable_status_check", Own)]),
    plain("dns_zone_v2").with(&[("disable_status_check", Own)]),
    plain("identity_endpoint_v3"),
    plain("identity_group_v3"),
    plain("identity_project_v3"),
    found("identity_role_assignment_v3", By(role_assignment)),
    plain("identity_role_v3"),
    plain("identity_service_v3"),
    found("identity_user_membership_v3", Arguments(&["user_id", "group_id"])),
    plain("identity_user_v3").with(&[("password", Recorded)]),
    found("images_image_access_v2", Arguments(&["image_id", "member_id"])),
    plain("images_image_v2").with(&[
        ("image_source_url", Recorded),
        ("image_cache_path", Own),
        ("verify_checksum", Own),
        ("web_download", Own),
    ]),
    found("keymanager_container_v1", EndOfUrl),
    found("keymanager_order_v1", EndOfUrl),
    found("keymanager_secret_v1", EndOfUrl).with(&[("payload_content_encoding", Own)]),
    plain("lb_flavor_v2"),
    plain("lb_flavorprofile_v2"),
    plain("lb_l7policy_v2"),
    found("lb_l7rule_v2", Below("l7policy_id")),
    plain("lb_listener_v2"),
    plain("lb_loadbalancer_v2"),
    found("lb_member_v2", Below("pool_id")),
    plain("lb_monitor_v2").with(&[("pool_id", Narrowed)]),
    plain("lb_pool_v2").with(&[
        ("listener_id", Live(|inquiry| pool_parent(inquiry, "listener_id", "listeners"))),
        ("loadbalancer_id", Live(|inquiry| pool_parent(inquiry, "loadbalancer_id", "loadbalancers"))),
    ]),
    found("lb_quota_v2", QUOTA),
    plain("networking_addressscope_v2"),
    found("networking_floatingip_associate_v2", By(network::floating_ip)),
    plain("networking_floatingip_v2").with(&[("subnet_id", Own)]),
    plain("networking_network_v2").with(&[("segments", Recorded)]),
    found("networking_port_v2", By(network::port)).with(&[
        ("fixed_ip", Live(network::fixed_ips)),
        ("no_fixed_ip", Live(|inquiry| network::lacks(inquiry, "no_fixed_ip", "fixed_ips"))),
        ("security_group_ids", Live(network::security_groups)),
        ("no_security_groups", Live(|inquiry| network::lacks(inquiry, "no_security_groups", "security_groups"))),
    ]),
    plain("networking_portforwarding_v2").without_import().with(&[("floatingip_id", Narrowed)]),
    found("networking_qos_bandwidth_limit_rule_v2", QOS_RULE),
    found("networking_qos_dscp_marking_rule_v2", QOS_RULE),
    found("networking_qos_minimum_bandwidth_rule_v2", QOS_RULE),
    plain("networking_qos_policy_v2"),
    found("networking_quota_v2", QUOTA),
    plain("networking_rbac_policy_v2"),
    found("networking_router_interface_v2", By(network::interface)).with(&[("force_destroy", Own)]),
    found("networking_router_route_v2", By(|inquiry| network::route(inquiry, "router", "routes"))),
    plain("networking_router_v2"),
    found("networking_secgroup_rule_v2", By(network::rule)),
    plain("networking_secgroup_v2").with(&[("delete_default_rules", Live(network::default_rules))]),
    plain("networking_segment_v2"),
    found("networking_subnet_route_v2", By(|inquiry| network::route(inquiry, "subnet", "host_routes"))),
    plain("networking_subnet_v2").with(&[("prefix_length", Live(network::prefix_length))]),
    plain("networking_subnetpool_v2"),
    plain("networking_trunk_v2").without_import(),
    plain("objectstorage_container_v1").with(&[("metadata", Recorded), ("force_destroy", Own)]),
    plain("sharedfilesystem_securityservice_v2").with(&[("password", Recorded)]),
    found("sharedfilesystem_share_access_v2", By(share_access)),
    plain("sharedfilesystem_share_v2").with(&[("metadata", Recorded)]),
    plain("sharedfilesystem_sharenetwork_v2"),
    plain("vpnaas_ike_policy_v2"),
    plain("vpnaas_ipsec_policy_v2"),
    plain("vpnaas_service_v2"),
    plain("vpnaas_site_connection_v2"),
    // Its id is its value. The length is read from that, and the rest says how the next value would be drawn.
    found("random_password", By(|inquiry| Ok(inquiry.heat_attribute("value")?.as_str().map(str::to_owned)))).with(&[
        ("keepers", Own),
        ("lower", Own),
        ("upper", Own),
        ("numeric", Own),
        ("number", Own),
        ("special", Own),
        ("override_special", Own),
        ("min_lower", Own),
        ("min_upper", Own),
        ("min_numeric", Own),
        ("min_special", Own),
    ]),
    plain("random_uuid"),
    found("terraform_data", By(|_| Ok(Some(uuid::Uuid::new_v4().to_string())))).with(&[
        ("input", Own),
        ("output", Live(|inquiry| Ok(inquiry.planned("input").clone()))),
        ("triggers_replace", Own),
    ]),
];

fn volume_image(inquiry: &Inquiry) -> Result<Value, Error> {
    if inquiry.config("image_id").is_null() {
        return Ok(Value::Null);
    }
    let volume = inquiry.object(Service::Volume, "volumes", "volume")?;
    Ok(at(at(&volume, "volume_image_metadata"), "image_id").clone())
}

/// Heat has it only with `save_private_key`.
fn private_key(inquiry: &Inquiry) -> Result<Value, Error> {
    Ok(inquiry.heat_attribute("private_key")?.as_str().unwrap_or_default().into())
}

/// The id has a place for each of these, and most are empty.
fn role_assignment(inquiry: &Inquiry) -> Result<Option<String>, Error> {
    let parts = ["domain_id", "project_id", "group_id", "user_id", "role_id"];
    Ok(Some(parts.map(|name| inquiry.config(name).as_str().unwrap_or_default()).join("/")))
}

fn share_access(inquiry: &Inquiry) -> Result<Option<String>, Error> {
    let (share, rules) = (inquiry.physical_id(), inquiry.cloud.api.access_rules(inquiry.physical_id())?);
    let is_it = |rule: &&Value| ["access_type", "access_to"].iter().all(|key| at(rule, key) == inquiry.config(key));
    Ok(items(at(&rules, "access_list")).iter().find(is_it).map(|rule| format!("{share}/{}", text(rule, "id"))))
}

/// A pool may have both parents, and the provider takes the one that is written.
fn pool_parent(inquiry: &Inquiry, argument: &str, list: &str) -> Result<Value, Error> {
    let Some(wanted) = inquiry.config(argument).as_str() else { return Ok(Value::Null) };
    let path = format!("lbaas/pools/{}", escaped(inquiry.physical_id()));
    let pool = inquiry.cloud.get(Service::LoadBalancer, &path, "pool")?;
    let parents = items(at(&pool, list));
    let parent = parents.iter().find(|parent| text(parent, "id") == wanted).or(parents.first());
    Ok(parent.map(|parent| at(parent, "id").clone()).unwrap_or_default())
}
