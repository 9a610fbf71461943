//! The one evaluator, which gives expressions their meaning.

mod convert;
mod evaluator;
mod go;
mod heat;
pub mod json;
mod library;
mod limits;
mod operators;
pub mod python;
mod scope;
mod stop;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub use convert::{Mismatch, convert};
pub use evaluator::may_be_removed;
pub use heat::attribute_path;
pub use library::duration;
pub use limits::Allowance;
pub use scope::{Answer, NoScope, Scope};
pub use types::{has_any, unify};
pub use value::{Collection, Data, Entries, Num, Op, Term, Val, digest};

use crate::diagnostics::Diagnostic;
use crate::model::{Expr, Value};
use evaluator::{Evaluator, Mode};

/// Why an expression has no value. It quotes no value that could be a secret.
pub type Failure = Box<Diagnostic>;

/// The value of an expression, with its type, its sensitive parts and the terms of its unknown parts.
pub fn compute(expr: &Expr, scope: &dyn Scope) -> Result<Val, Failure> {
    let compute = || {
        let mut evaluator = Evaluator::new(scope, Mode::Typed);
        (evaluator.value(expr).map_err(|failed| failed.failure), evaluator.spent())
    };
    scope.allowance().unwrap_or(&Allowance::default()).cover(expr.span, compute)
}

/// The value of an expression as plain data. Where the exact result cannot be told, it is [`Value::Unknown`].
pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Failure> {
    Evaluator::new(scope, Mode::Plain).value(expr).map(|value| value.to_plain()).map_err(|failed| failed.failure)
}

/// The value, or an unknown for one that is too large to keep for other expressions, each of which could double it.
pub fn unless_large(value: Value) -> Value {
    const LARGEST: usize = 1 << 20;
    if limits::size(&value).is_ok_and(|size| size <= LARGEST) { value } else { Value::Unknown }
}

/// Whether one of Heat's conditions holds, if that is known.
pub fn holds(condition: &Expr, scope: &dyn Scope) -> Result<Option<bool>, Failure> {
    let verdict = Evaluator::new(scope, Mode::Plain).condition(condition);
    verdict.map(|verdict| verdict.as_bool()).map_err(|failed| failed.failure)
}

impl Val {
    /// What `value[key]` gives, unless it fails. A key that is text also names an attribute.
    pub fn get(&self, key: &Self) -> Option<Self> {
        operators::index(self, key).ok()
    }
}
