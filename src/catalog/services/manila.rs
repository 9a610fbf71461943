//! Manila's shares and their networks. The provider has no share types.

use super::objects::SUBNET;
use crate::catalog::{Absent, Attribute as A, Constant, Conversion, Form, Mapping, Object, Property as P};

pub const SHARE_ACCESS: &str = "openstack_sharedfilesystem_share_access_v2";

const SHARE_NETWORK: Object = Object::new("share network", "openstack_sharedfilesystem_sharenetwork_v2");
const SECURITY_SERVICE: Object =
    Object::new("security service", "openstack_sharedfilesystem_securityservice_v2").without_data_source();
const SNAPSHOT: Object = Object::new("share snapshot", "openstack_sharedfilesystem_snapshot_v2");
const SHARE_TYPE: Object = Object::new("share type", "").without_data_source();

/// One item of `access_rules`.
pub const ACCESS_RULE: &[P] =
    &[P::same("access_type"), P::same("access_to"), P::same("access_level").default(Constant::Text("rw"))];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            P::same("name").when_absent(Absent::RequiredName),
            P::same("description"),
            P::renamed("share_protocol", "share_proto").converted(Conversion::Spelling(&[("GlusterFS", "GLUSTERFS")])),
            P::same("size"),
            // The provider reads the name back, so an id would replace the share in every run.
            P::same("share_type").converted(Conversion::Name(&SHARE_TYPE)),
            P::id("share_network", "share_network_id", &SHARE_NETWORK),
            P::id("snapshot", "snapshot_id", &SNAPSHOT),
            P::same("is_public"),
            P::same("metadata").converted(Conversion::TextValues),
            P::structural("access_rules"),
        ],
        attributes: &[
            A::text("availability_zone"),
            A::text("host"),
            A::text("project_id"),
            A::structural("share_server_id"),
            A::structural("export_locations"),
        ],
        ..Mapping::new("OS::Manila::Share", "openstack_sharedfilesystem_share_v2")
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::same("description"),
            P::id("neutron_subnet", "neutron_subnet_id", &SUBNET).when_absent(Absent::Loss),
            P::structural("neutron_network"),
            P::renamed("security_services", "security_service_ids").converted(Conversion::Ids(&SECURITY_SERVICE)),
        ],
        attributes: &[
            A::new("cidr", Form::OptionalText),
            A::new("network_type", Form::OptionalText),
            A::structural("ip_version"),
            A::structural("segmentation_id"),
        ],
        ..Mapping::new("OS::Manila::ShareNetwork", SHARE_NETWORK.resource)
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::same("description"),
            P::same("type"),
            P::same("server"),
            P::same("domain"),
            P::same("dns_ip"),
            P::same("user"),
            P::same("password").converted(Conversion::Secret),
        ],
        ..Mapping::new("OS::Manila::SecurityService", SECURITY_SERVICE.resource)
    },
];
