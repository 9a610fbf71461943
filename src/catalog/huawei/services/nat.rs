//! NAT gateways.

use super::*;

const SPECS: Conversion =
    Conversion::Values(&[("small", Text("1")), ("middle", Text("2")), ("large", Text("3")), ("xlarge", Text("4"))]);

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            needed("name", "name"),
            DESCRIPTION,
            optional("flavor", "spec").converted(SPECS).default(Text("small")),
            VPC,
            SUBNET,
        ],
        ..Mapping::new("NAT.Instance", "huaweicloud_nat_gateway")
    },
    Mapping {
        properties: &[needed("natGatewayId", "nat_gateway_id"), SUBNET, needed("floatingIpId", "floating_ip_id")],
        attributes: &[Attribute::ID],
        ..Mapping::new("NAT.SNatRule", "huaweicloud_nat_snat_rule")
    },
];
