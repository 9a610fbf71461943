//! Says in plain expressions what Heat's functions mean, as simply as the types of their arguments allow.

mod call;
mod choice;
mod compare;
mod dispatch;
mod input;
mod json;
mod kind;
mod lists;
mod maps;
mod optional;
mod path;
mod placeholder;
mod repeat;
mod replace;
mod shape;
#[cfg(test)]
mod tests;
mod text;
mod url;

use self::call::Call;
use self::path::Path;
use self::placeholder::{Placeholder, Reach};
use crate::diagnostics::{Diagnostic, Span};
use crate::hot::template::Parameter;
use crate::model::{Check, Expr, HeatFunction, Input, Value};

pub use self::choice::{branches, choose};

/// What the functions need from the module that is being lowered.
pub trait Context {
    fn report(&mut self, diagnostic: Diagnostic);

    /// What a lowered expression gives with the defaults and the given values: one value for each known way of
    /// running the module. Parts may be unknown.
    fn known_values(&self, expr: &Expr) -> Vec<Value>;

    /// Makes the result refuse to run unless the check holds, wherever the expression in hand is evaluated.
    /// It becomes a validation if it reads one input alone, and a precondition otherwise.
    fn require(&mut self, check: Check);

    /// A name for a `for` variable, like `wanted`, that no enclosing or enclosed `for` has.
    fn variable(&mut self, wanted: &str) -> String;

    /// Puts a value that reads no `for` variable into a local named like `wanted`, and refers to it.
    /// Any other value comes back as it is.
    fn share(&mut self, wanted: &str, value: Expr) -> Expr;
}

/// Lowers one function, whose arguments are lowered already. References (`get_param`, `get_attr`, `get_resource`,
/// named conditions, `resource_facade`) never come here. An `if` with two arguments stays as it is, for [`collection`].
pub fn apply(function: HeatFunction, arguments: Vec<Expr>, span: Span, context: &mut dyn Context) -> Expr {
    Call::new(function, span, context).apply(function, arguments)
}

/// Finishes a list or a map whose parts are lowered, by settling each `if` with two arguments directly inside it.
/// A list becomes `concat([a], c ? [b] : [])`, and a map `merge(...)` likewise.
pub fn collection(collection: Expr, _context: &mut dyn Context) -> Expr {
    optional::settle(collection)
}

/// The path of a `get_param`, where a miss gives `""`.
pub fn parameter_path(value: Expr, path: Vec<Expr>, context: &mut dyn Context) -> Expr {
    Call::new(HeatFunction::GetParam, value.span, context).follow(value, path, Path::Parameter)
}

/// The path of a `get_attr`, where a miss gives null.
pub fn attribute_path(value: Expr, path: Vec<Expr>, context: &mut dyn Context) -> Expr {
    Call::new(HeatFunction::GetAttr, value.span, context).follow(value, path, Path::Attribute)
}

/// Python's `str()` of a value: `True` for true. Null stays null.
pub fn python_text(value: Expr, context: &mut dyn Context) -> Expr {
    Call::named("this value", value.span, context).python_text(value)
}

/// Python's `json.dumps` of a value, with sorted keys.
pub fn json_text(value: Expr, context: &mut dyn Context) -> Expr {
    Call::named("this value", value.span, context).json_text(value)
}

/// Replaces a placeholder in all text inside a lowered value, as a group does with `%index%` after functions ran:
/// in values and not in keys, and also in text from inputs where a known value holds the placeholder.
pub fn replace_in_values(value: Expr, placeholder: &str, replacement: &Expr, context: &mut dyn Context) -> Expr {
    let replacement = &Expr::template([replacement.clone()]);
    let placeholder = Placeholder { text: placeholder, replacement, reach: Reach::Values };
    Call::named("the group", value.span, context).fill(value, &placeholder, &[])
}

/// The input for a parameter: type, description, the template's default, and a validation for each constraint.
pub fn input(name: &str, parameter: &Parameter, report: &mut dyn FnMut(Diagnostic)) -> Input {
    input::input(name, parameter, report)
}
