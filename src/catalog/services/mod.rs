//! The tables.

pub mod cinder;
pub mod designate;
pub mod neutron;
pub mod nova;
pub mod objects;
pub mod octavia;
pub mod swift;
pub mod trunk;

use super::Mapping;

pub(super) const SERVICES: &[&[Mapping]] =
    &[nova::TYPES, cinder::TYPES, octavia::TYPES, designate::TYPES, swift::TYPES, trunk::TYPES, neutron::TYPES];
