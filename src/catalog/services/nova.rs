//! Nova's servers and what belongs to them.

use super::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use super::objects::{FLAVOR, PROJECT, USER};
use crate::catalog::{Attribute as A, Constant, Conversion, Form, Mapping, Property as P};

pub const SERVER: &str = "openstack_compute_instance_v2";
pub const FLAVOR_ACCESS: &str = "openstack_compute_flavor_access_v2";

const NO_POLLING: &str = "the server gets no credentials to poll Heat with";

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            P::NAME,
            P::structural("image"),
            P::structural("flavor"),
            P::renamed("key_name", "key_pair"),
            P::structural("security_groups"),
            P::same("availability_zone"),
            P::same("config_drive"),
            P::same("admin_pass"),
            P::same("tags"),
            P::same("metadata").converted(Conversion::JsonValues),
            P::structural("networks"),
            P::structural("block_device_mapping"),
            P::structural("block_device_mapping_v2"),
            P::structural("scheduler_hints"),
            P::structural("personality"),
            P::structural("user_data"),
            P::structural("user_data_format"),
            P::structural("user_data_update_policy"),
            P::handling("admin_user", "Heat ignores it too, and the image's own user applies"),
            P::handling("flavor_update_policy", "a new flavor resizes the server"),
            P::handling(
                "image_update_policy",
                "the provider decides whether a new image rebuilds or replaces the server",
            ),
            P::handling("software_config_transport", NO_POLLING),
            P::handling("deployment_swift_data", NO_POLLING),
        ],
        attributes: &[
            A::text("name"),
            A::new("tags", Form::TextSet).from("all_tags"),
            A::structural("first_address"),
            A::structural("networks"),
            A::structural("addresses"),
        ],
        ..Mapping::new("OS::Nova::Server", SERVER)
    },
    Mapping {
        properties: &[P::structural("pool")],
        attributes: &[A::text("ip").from("address"), A::structural("pool")],
        ..Mapping::new("OS::Nova::FloatingIP", FLOATING_IP)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[P::structural("floating_ip"), P::structural("server_id")],
        ..Mapping::new("OS::Nova::FloatingIPAssociation", FLOATING_IP_ASSOCIATION)
    },
    Mapping {
        reference: A::text("name"),
        properties: &[
            P::same("name"),
            P::unless_empty("public_key"),
            P::renamed("user", "user_id").converted(Conversion::Identity(&USER)),
            P::structural("type"),
            P::structural("save_private_key"),
        ],
        attributes: &[A::text("public_key"), A::structural("private_key")],
        ..Mapping::new("OS::Nova::KeyPair", "openstack_compute_keypair_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("policies").default(Constant::TextList(&["anti-affinity"])),
            P::blocks("rules", "rules", &[P::same("max_server_per_host")]),
        ],
        ..Mapping::new("OS::Nova::ServerGroup", "openstack_compute_servergroup_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::renamed("flavorid", "flavor_id").converted(Conversion::UnlessEmpty),
            P::same("vcpus"),
            P::same("ram"),
            P::same("disk").default(Constant::Integer(0)),
            P::same("ephemeral"),
            P::same("swap"),
            P::renamed("rxtx_factor", "rx_tx_factor"),
            P::same("is_public").default(Constant::Bool(true)),
            P::same("extra_specs").converted(Conversion::TextValues),
            P::structural("tenants"),
        ],
        attributes: &[A::new("is_public", Form::Bool), A::new("extra_specs", Form::TextMap)],
        ..Mapping::new("OS::Nova::Flavor", FLAVOR.resource)
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::renamed("availability_zone", "zone"),
            P::same("hosts"),
            P::same("metadata").converted(Conversion::TextValues),
        ],
        ..Mapping::new("OS::Nova::HostAggregate", "openstack_compute_aggregate_v2")
    },
    Mapping {
        // Heat's id for any quota is a generated name.
        reference: A::structural("id"),
        properties: &[
            P::renamed("project", "project_id").converted(Conversion::Identity(&PROJECT)),
            P::same("instances"),
            P::same("cores"),
            P::same("ram"),
            P::same("key_pairs"),
            P::same("metadata_items"),
            P::same("server_groups"),
            P::same("server_group_members"),
            P::same("fixed_ips"),
            P::same("floating_ips"),
            P::same("security_groups"),
            P::same("security_group_rules"),
            P::same("injected_files"),
            P::same("injected_file_content_bytes"),
            P::same("injected_file_path_bytes"),
        ],
        ..Mapping::new("OS::Nova::Quota", "openstack_compute_quotaset_v2")
    },
];
