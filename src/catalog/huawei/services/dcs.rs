//! Distributed Cache Service.

use super::*;

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        GENERATED_NAME,
        DESCRIPTION,
        needed("capacity", "capacity"),
        needed("engineVersion", "engine_version"),
        VPC,
        SUBNET,
        optional("securityGroupId", "security_group_id"),
        needed("password", "password"),
        structural("availablityZone1"),
        structural("availablityZone2"),
        handling("instanceMode", "the flavor decides the mode, so give a flavor of this mode"),
    ],
    fixed: &[("engine", Text("Redis"))],
    asked: &[("flavor", Asked::Text)],
    attributes: &[
        Attribute::ID,
        Attribute::NAME,
        Attribute::new("refIP", "private_ip"),
        Attribute::new("refPort", "port"),
    ],
    ..Mapping::new("DCS.Redis", "huaweicloud_dcs_instance")
}];
