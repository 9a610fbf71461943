//! Object Storage Service.

use super::*;

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        generated("name", "bucket"),
        optional("acl", "acl").default(Text("private")),
        optional("location", "region").noted("the provider takes a region's id here, such as `cn-south-1`"),
    ],
    attributes: &[Attribute::new("refName", "bucket")],
    ..Mapping::new("OBS.Bucket", "huaweicloud_obs_bucket")
}];
