//! Lowers Heat's types and functions into the model.

pub mod functions;

use super::template::Bundle;
use crate::diagnostics::Diagnostics;
use crate::model::Stack;

/// The name of the stack, which Heat puts into the names that it generates.
#[derive(Clone, Debug)]
pub struct StackName {
    pub default: String,
    pub given: Option<String>,
}

/// Every loss is reported, and its stand-in or a gap is in the result.
pub fn lower(_bundle: &Bundle, _stack_name: &StackName, _diagnostics: &mut Diagnostics) -> Stack {
    todo!()
}
