//! What lowering needs in every dialect.

pub mod checks;
pub mod coverage;
pub mod names;
pub mod pattern;

/// The name of the stack, which is part of generated names.
#[derive(Clone, Debug)]
pub struct StackName {
    pub default: String,
    pub given: Option<String>,
}
