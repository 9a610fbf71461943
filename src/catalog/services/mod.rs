//! The tables.

pub mod neutron;
pub mod nova;
pub mod objects;

use super::Mapping;

pub(super) const SERVICES: &[&[Mapping]] = &[nova::TYPES, neutron::TYPES];
