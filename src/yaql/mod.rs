//! yaql, the expression language inside Heat's `yaql` function.
//!
//! The whole language is parsed. The common part of its library is evaluated or translated, and the rest is
//! [`Error::Unsupported`].

mod evaluate;
mod parse;
mod syntax;
mod translate;

use crate::model::{Expr, Value};

/// No text quotes the data, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// Heat refuses the expression whatever its data.
    Syntax(String),
    /// Heat fails on this data.
    Failed(String),
    /// Heat may accept it, but stackport does not know this form, which the text names.
    Unsupported(String),
}

type Outcome<T> = Result<T, Error>;

fn failed<T>(cause: impl Into<String>) -> Outcome<T> {
    Err(Error::Failed(cause.into()))
}

fn unsupported<T>(form: impl Into<String>) -> Outcome<T> {
    Err(Error::Unsupported(form.into()))
}

/// Checks the syntax, which is all that Heat checks before it has the data.
pub fn validate(expression: &str) -> Result<(), Error> {
    parse::parse(expression).map(drop)
}

/// The value of `expression` where `$.data` is `data`, which has no unknown part.
pub fn evaluate(expression: &str, data: &Value) -> Result<Value, Error> {
    evaluate::run(&parse::parse(expression)?, data)
}

/// A plain expression with the same meaning. `variable` gives an unused name for a `for` variable, like the one asked.
///
/// Where Heat fails on the data, the translation may still have a value. Terraform's own values set three limits: a
/// given `2.0` counts as the integer 2, fractions are not rounded to 64 bits, and a change of case maps each letter to
/// one letter. Inside an expression, `.name` on a value of unknown type is for a map, and fails on a list.
pub fn translate(expression: &str, data: &Expr, variable: &mut dyn FnMut(&str) -> String) -> Result<Expr, Error> {
    translate::run(&parse::parse(expression)?, data, variable)
}
