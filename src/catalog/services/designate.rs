//! Designate's zones and record sets.

use crate::catalog::{Attribute as A, Conversion, Form, Mapping, Object, Property as P};

pub const ZONE: Object = Object::new("zone", "openstack_dns_zone_v2");

pub const TYPES: &[Mapping] = &[
    Mapping {
        retired: &["OS::Designate::Domain"],
        properties: &[
            P::same("name"),
            P::same("description"),
            P::same("type"),
            P::same("email"),
            P::same("ttl"),
            P::same("masters"),
            P::same("attributes").converted(Conversion::TextValues),
        ],
        ..Mapping::new("OS::Designate::Zone", ZONE.resource)
    },
    Mapping {
        reference: A::new("id", Form::ChildId),
        properties: &[
            P::structural("zone"),
            P::structural("name"),
            P::same("description"),
            P::same("type"),
            P::same("ttl"),
            P::same("records"),
        ],
        ..Mapping::new("OS::Designate::RecordSet", "openstack_dns_recordset_v2")
    },
];
