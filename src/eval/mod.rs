//! The one evaluator, which gives expressions their meaning.

mod evaluator;
mod heat;
pub mod json;
mod limits;
pub mod python;
mod stop;
mod terraform;
#[cfg(test)]
mod tests;

pub use evaluator::may_be_removed;
pub use heat::attribute_path;

use crate::diagnostics::{Diagnostic, Span};
use crate::model::{Expr, HeatFunction, Reference, Value};

/// Why an expression has no value. It quotes no value that could be a secret.
pub type Failure = Box<Diagnostic>;

/// What the names in an expression stand for. Whatever a scope does not know is [`Value::Unknown`].
pub trait Scope {
    /// Asked for every reference but the variables that the expression binds itself.
    fn reference(&self, _reference: &Reference) -> Value {
        Value::Unknown
    }

    /// Asked for `get_param` with the name alone, and for `get_resource`, `get_attr`, a named condition and
    /// `resource_facade` with all their arguments.
    fn heat_reference(&self, _function: HeatFunction, _arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        Ok(Value::Unknown)
    }
}

/// The scope of a constant.
pub struct NoScope;

impl Scope for NoScope {}

/// The value of an expression. Where the exact result cannot be told, it is [`Value::Unknown`], never a guess.
pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Failure> {
    evaluator::Evaluator::new(scope).value(expr)
}

/// Whether one of Heat's conditions holds, if that is known.
pub fn holds(condition: &Expr, scope: &dyn Scope) -> Result<Option<bool>, Failure> {
    evaluator::Evaluator::new(scope).holds(condition)
}
