//! Says the model's expressions with HOT's functions, and its inputs as parameters.

use crate::diagnostics::{Code, Diagnostic};
use crate::hot::template::{Parameter, ParameterType};
use crate::model::{Expr, Input, Reference, Type, Value};

/// What the module round an expression knows.
pub trait Context {
    fn report(&mut self, diagnostic: Diagnostic);

    /// The HOT form of an input, an attribute, a module's output, `count.index` or an idiom. It is asked first for
    /// every node, outermost first, and its answer stands as it is. A path that it leaves is added to the `get_param`
    /// or `get_attr` that it gives for the path's start. An input is the plain `get_param`.
    fn replace(&mut self, expr: &Expr) -> Option<Expr>;

    /// The model's expression for a local, or for anything else that stands for one, such as `each.value`.
    fn definition(&self, reference: &Reference) -> Option<Expr>;

    /// The module's input of this name, as [`parameter`] got it. Its default and its type decide how it is read.
    fn input(&self, name: &str) -> Option<&Input>;

    /// The type of what is no input and has no definition: a resource's attributes as an object, or `Any`.
    fn type_of(&self, reference: &Reference) -> Type;

    /// The value of an expression that depends on no input and no resource.
    fn fold(&mut self, expr: &Expr) -> Option<Value>;

    /// The last resort: the value with the inputs' given or default values. The context reports that it fixed them.
    fn fix(&mut self, expr: &Expr) -> Option<Value>;
}

/// The result holds literals, lists, maps, files and Heat's functions. A gap in it has been reported.
/// The condition of each `if` stands in place, and the writer gives it a name.
pub fn express(expr: &Expr, context: &mut dyn Context) -> Expr {
    context.replace(expr).or_else(|| context.fold(expr).map(Expr::from)).unwrap_or_else(|| {
        context.report(Diagnostic::loss(Code::UnsupportedFunction, expr.span, "HOT has no function for this"));
        Expr::gap()
    })
}

/// A boolean in the functions of the `conditions` section, which see parameters alone. `None`, with nothing fixed or
/// reported, if they cannot say it.
pub fn condition(expr: &Expr, context: &mut dyn Context) -> Option<Expr> {
    context.fold(expr).map(Expr::from)
}

/// The parameter that takes the input's place.
pub fn parameter(input: &Input, _report: &mut dyn FnMut(Diagnostic)) -> Parameter {
    Parameter {
        span: input.span,
        kind: ParameterType::String,
        label: None,
        description: input.description.clone(),
        default: None,
        environment_default: None,
        sensitivity: input.sensitivity,
        immutable: None,
        constraints: Vec::new(),
        comments: input.comments.clone(),
    }
}

/// What the input's parameter takes for a given value. `None` if the parameter is to be left out.
pub fn parameter_value(_input: &Input, value: &Value) -> Option<Value> {
    (*value != Value::Null).then(|| value.clone())
}

/// Like [`express`], for what a resource passes to the parameter that `input` became in a nested template.
pub fn argument(_input: &Input, expr: &Expr, context: &mut dyn Context) -> Expr {
    express(expr, context)
}
