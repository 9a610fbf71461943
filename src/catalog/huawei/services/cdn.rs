//! Content Delivery Network.

use super::*;

const SOURCE: &[Property] =
    &[needed("ipOrDomain", "origin"), needed("originType", "origin_type"), optional("activeStandby", "active")];

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        needed("domainName", "name"),
        needed("businessType", "type"),
        blocks("sources", "sources", SOURCE).when_absent(Absent::Asked),
    ],
    ..Mapping::new("CDN.Domain", CDN_DOMAIN)
}];
