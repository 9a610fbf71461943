//! Trove's instances. The provider has no clusters.

use super::objects::{FLAVOR, NETWORK, PORT};
use crate::catalog::{Absent, Constant, Conversion, Mapping, Property as P};

/// The properties that go into the `datastore` block.
pub const DATASTORE: &[P] = &[
    P::renamed("datastore_type", "type").when_absent(Absent::Loss),
    P::renamed("datastore_version", "version").when_absent(Absent::Loss),
];

const NIC: &[P] =
    &[P::id("network", "uuid", &NETWORK), P::id("port", "port", &PORT), P::renamed("fixed_ip", "fixed_ip_v4")];
const DATABASE: &[P] = &[
    P::same("name"),
    P::renamed("character_set", "charset").default(Constant::Text("utf8")),
    P::same("collate").default(Constant::Text("utf8_general_ci")),
];
const USER: &[P] = &[
    P::same("name"),
    P::same("password").converted(Conversion::Secret),
    P::same("host").default(Constant::Text("%")),
    P::same("databases"),
];

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        P::NAME,
        P::id("flavor", "flavor_id", &FLAVOR),
        P::same("size"),
        P::structural("datastore_type"),
        P::structural("datastore_version"),
        P::blocks("networks", "network", NIC),
        P::blocks("databases", "database", DATABASE),
        P::blocks("users", "user", USER),
    ],
    // Since 3.2 the provider refuses `size` without this. It sends no type for empty text.
    fixed: &[("volume_type", Constant::Text(""))],
    ..Mapping::new("OS::Trove::Instance", "openstack_db_instance_v1")
}];
