//! Swift's containers.

use crate::catalog::{Attribute as A, Conversion, Mapping, Property as P};

pub const TYPES: &[Mapping] = &[Mapping {
    reference: A::text("name"),
    properties: &[
        P::NAME,
        P::renamed("X-Container-Read", "container_read"),
        P::renamed("X-Container-Write", "container_write"),
        P::renamed("X-Container-Meta", "metadata").converted(Conversion::TextValues),
        P::renamed("PurgeOnDelete", "force_destroy"),
    ],
    ..Mapping::new("OS::Swift::Container", "openstack_objectstorage_container_v1")
}];
