//! Nova's servers and what belongs to them.

use super::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::{Attribute as A, Conversion, Form, Mapping, Property as P};

pub const SERVER: &str = "openstack_compute_instance_v2";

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
];
