//! The tables.

pub mod barbican;
pub mod cinder;
pub mod designate;
pub mod glance;
pub mod keystone;
pub mod magnum;
pub mod manila;
pub mod neutron;
pub mod neutron_extensions;
pub mod nova;
pub mod objects;
pub mod octavia;
pub mod swift;
pub mod trove;
pub mod trunk;
pub mod vpn;

use super::Mapping;

pub(super) const SERVICES: &[&[Mapping]] = &[
    nova::TYPES,
    cinder::TYPES,
    octavia::TYPES,
    designate::TYPES,
    swift::TYPES,
    trunk::TYPES,
    neutron::TYPES,
    neutron_extensions::TYPES,
    vpn::TYPES,
    keystone::TYPES,
    glance::TYPES,
    manila::TYPES,
    barbican::TYPES,
    trove::TYPES,
    magnum::TYPES,
];
