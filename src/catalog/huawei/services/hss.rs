//! Host Security Service.

use super::*;

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        INSTANCES,
        optional("resourceSpecCode", "version").default(Text("hss.version.enterprise")),
        structural("hostIds"),
    ],
    asked: &[("period_unit", Asked::Text), ("period", Asked::Number)],
    attributes: &[Attribute::ID],
    ..Mapping::new("HSS.Instance", "huaweicloud_hss_quota")
}];
