//! Neutron's trunks.

use super::objects::PORT;
use crate::catalog::{Attribute as A, Constant, Form, Mapping, Property as P};

const SUB_PORT: &[P] = &[P::id("port", "port_id", &PORT), P::same("segmentation_type"), P::same("segmentation_id")];

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        P::NAME,
        P::same("description"),
        P::id("port", "port_id", &PORT),
        // Neutron's default. Left out, the provider's second run would switch the trunk off.
        P::same("admin_state_up").default(Constant::Bool(true)),
        P::blocks("sub_ports", "sub_port", SUB_PORT),
    ],
    attributes: &[A::new("port_id", Form::Id)],
    ..Mapping::new("OS::Neutron::Trunk", "openstack_networking_trunk_v2")
}];
