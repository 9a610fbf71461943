//! How Heat's types correspond to provider resources: one table per service, holding facts and no code, so that it
//! can be read in both directions.
//!
//! The names come from the schemas of Heat 27 and terraform-provider-openstack 3.4.

mod attribute;
mod equivalence;
pub mod huawei;
mod object;
mod property;
mod releases;
mod sensitive;
mod services;

pub use attribute::{Attribute, Form};
pub use equivalence::{EQUIVALENCES, Equivalence, equivalence, ignores_empty_values};
pub use object::{IdForm, Object};
pub use property::{Absent, Constant, Conversion, Property, Target};
pub use releases::least_release;
pub use sensitive::sensitive_attributes;
pub use services::*;

/// The provider resource that holds what stays in Heat.
pub const STACK: &str = "openstack_orchestration_stack_v1";

/// One Heat type and the provider resource that builds the same.
#[derive(Debug)]
pub struct Mapping {
    pub heat: &'static str,
    /// Names that today's Heat accepts and builds nothing for, and that once meant this type.
    pub retired: &'static [&'static str],
    pub provider: &'static str,
    /// What `get_resource` gives.
    pub reference: Attribute,
    /// In the order in which the arguments are written. A property that is not listed is a loss.
    pub properties: &'static [Property],
    /// Arguments that no property stands for, and that must be written to match Heat.
    pub fixed: &'static [(&'static str, Constant)],
    /// An attribute that is not listed is a loss.
    pub attributes: &'static [Attribute],
}

impl Mapping {
    pub const fn new(heat: &'static str, provider: &'static str) -> Self {
        let reference = Attribute::new("id", Form::Id);
        Self { heat, retired: &[], provider, reference, properties: &[], fixed: &[], attributes: &[] }
    }
}

pub fn mappings() -> impl Iterator<Item = &'static Mapping> {
    SERVICES.iter().copied().flatten()
}

pub fn mapping(heat_type: &str) -> Option<&'static Mapping> {
    mappings().find(|mapping| mapping.heat == heat_type || mapping.retired.contains(&heat_type))
}
