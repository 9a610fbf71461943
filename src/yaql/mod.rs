//! yaql, the expression language inside Heat's `yaql` function.

use crate::model::{Expr, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// Heat refuses the expression whatever its data.
    Syntax(String),
    /// Heat fails on this data.
    Failed(String),
    /// Heat may accept it, but stackport does not know this form, which the text names.
    Unsupported(String),
}

pub fn validate(_expression: &str) -> Result<(), Error> {
    todo!()
}

/// The value of `expression` where `$.data` is `data`, which has no unknown part.
pub fn evaluate(_expression: &str, _data: &Value) -> Result<Value, Error> {
    todo!()
}

/// A plain expression with the same meaning. `variable` gives an unused name for a `for` variable, like the one asked.
pub fn translate(_expression: &str, _data: &Expr, _variable: &mut dyn FnMut(&str) -> String) -> Result<Expr, Error> {
    todo!()
}
