//! Writes a stack as a Terraform configuration, laid out as `terraform fmt` leaves it.

mod names;

pub use names::{is_loaded, is_state};

use crate::diagnostics::{Diagnostic, Sources, Span};
use crate::model::{Sensitivity, Stack};

#[derive(Clone, Debug)]
pub struct Configuration {
    pub files: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct File {
    /// Relative to the configuration's folder, with `/` between plain names.
    pub path: String,
    pub content: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A `.tf` file of the root module.
    Root,
    /// A `.tf` file of a called module.
    Module,
    /// A file that an expression reads.
    Embedded,
    /// The given values.
    Values(Sensitivity),
}

pub fn gaps(_stack: &Stack) -> Vec<Span> {
    todo!()
}

pub fn write(_stack: &Stack, _sources: &Sources, _diagnostics: &[Diagnostic]) -> Configuration {
    todo!()
}
