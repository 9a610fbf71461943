//! Anti-DDoS, which is a policy in AOS.

use super::*;

/// The service's tiers in Mbit/s, as the provider's source has them.
const TIERS: Conversion = Conversion::Values(&[
    ("1", Integer(10)),
    ("2", Integer(30)),
    ("3", Integer(50)),
    ("4", Integer(70)),
    ("5", Integer(100)),
    ("6", Integer(150)),
    ("7", Integer(200)),
    ("8", Integer(250)),
    ("9", Integer(300)),
    ("88", Integer(1000)),
    ("99", Integer(120)),
]);

const KEPT: &str = "the provider leaves this setting of the address as it is";

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        needed("floatingIpId", "eip_id"),
        needed("trafficPos", "traffic_threshold").converted(TIERS).noted("`trafficPos` is read as the service's tier"),
        only("enableL7", &[Bool(false)]),
        handling("httpRequestPos", "it counts only with `enableL7`"),
        handling("cleaningAccessPos", KEPT),
        handling("appType", KEPT),
    ],
    attributes: &[],
    ..Mapping::new("AntiDDos.Service", "huaweicloud_antiddos_basic")
}];
