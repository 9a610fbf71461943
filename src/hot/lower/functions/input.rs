//! A parameter as an input, with its constraints as validations.

use super::pattern;
use crate::diagnostics::{Code, Diagnostic};
use crate::eval::python;
use crate::hot::template::{Constraint, Parameter, ParameterType, Rule};
use crate::model::{BinaryOp, Check, Expr, For, Function, Input, Number, Reference, Type, Value};

pub(super) fn input(name: &str, parameter: &Parameter, report: &mut dyn FnMut(Diagnostic)) -> Input {
    let ty = match parameter.kind {
        ParameterType::String => Type::Text,
        ParameterType::Number => Type::Number,
        ParameterType::Boolean => Type::Bool,
        ParameterType::Json => Type::Any,
        ParameterType::CommaDelimitedList => Type::list(Type::Text),
    };
    if let Some(span) = parameter.immutable {
        let note = Diagnostic::note(Code::UncheckedConstraint, span, "Terraform lets the value of a variable change");
        report(note.cure("look out for a change of this value when you review a plan"));
    }
    let value = Expr::from(Reference::Input(name.to_owned())).typed(ty.clone());
    let validations = parameter.constraints.iter().filter_map(|constraint| {
        let check = validation(&value, constraint).map_err(|note| report(*note)).ok()?;
        Some(Check { message: first_text([&constraint.description]).map_or(check.message, Expr::text), ..check })
    });
    Input {
        description: first_text([&parameter.description, &parameter.label]),
        default: parameter.default.as_ref().map(|default| default.value.clone()),
        sensitivity: parameter.sensitivity,
        validations: validations.filter(|check| check.condition.literal().is_none()).collect(),
        comments: parameter.comments.clone(),
        ..Input::new(name, ty, parameter.span)
    }
}

fn first_text<const N: usize>(texts: [&Option<String>; N]) -> Option<String> {
    texts.into_iter().flatten().map(|text| text.trim()).find(|text| !text.is_empty()).map(String::from)
}

/// The validation for a constraint, or the note that says why there is none.
fn validation(value: &Expr, constraint: &Constraint) -> Result<Check, Box<Diagnostic>> {
    let unchecked = |cause: String| Diagnostic::note(Code::UncheckedConstraint, constraint.span, cause);
    let (condition, message) = match &constraint.rule {
        Rule::Range { min, max } => (between(value, *min, *max), format!("Must be {}.", bounds(*min, *max))),
        Rule::Length { min, max } => {
            let length = value.clone().through(Function::Length);
            (between(&length, *min, *max), format!("The length must be {}.", bounds(*min, *max)))
        }
        // Python's remainder has the sign of the step, and Terraform's that of the value. Zero has none.
        Rule::Modulo { step, offset } => {
            let (shifted, message) = match offset.as_integer() {
                Some(0) => (value.clone(), format!("Must be a multiple of {step}.")),
                _ => (
                    value.clone().binary(BinaryOp::Subtract, number(*offset)),
                    format!("Must be {offset} plus a multiple of {step}."),
                ),
            };
            (shifted.binary(BinaryOp::Remainder, number(*step)).equals(Expr::integer(0)), message)
        }
        Rule::AllowedValues(allowed) => allowed_values(value, allowed),
        Rule::AllowedPattern(source) => {
            let condition = pattern::matches_whole(source, value).map_err(|form| {
                let note = unchecked(format!("the pattern is not checked, since Terraform's patterns have no {form}"));
                note.cure("rewrite the pattern, or add a validation to the variable")
            })?;
            (condition, format!("Must match the pattern {source}."))
        }
        Rule::Custom(name) => {
            return Err(unchecked(format!(
                "{name} is not checked beforehand: a look-up or the cloud refuses a bad value"
            ))
            .into());
        }
    };
    Ok(Check::new(condition, message))
}

fn number(number: Number) -> Expr {
    Value::Number(number).into()
}

fn between(value: &Expr, min: Option<Number>, max: Option<Number>) -> Expr {
    if let Some(only) = min.filter(|_| min == max) {
        return value.clone().equals(number(only));
    }
    let compared =
        |op, bound: Option<Number>| bound.map_or(Expr::bool(true), |bound| value.clone().binary(op, number(bound)));
    compared(BinaryOp::GreaterOrEqual, min).and(compared(BinaryOp::LessOrEqual, max))
}

fn bounds(min: Option<Number>, max: Option<Number>) -> String {
    match (min, max) {
        (Some(min), Some(max)) if min == max => min.to_string(),
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, Some(max)) => format!("at most {max}"),
        (None, None) => "any number".to_owned(),
    }
}

fn allowed_values(value: &Expr, allowed: &[Value]) -> (Expr, String) {
    let shown = |value: &Value| match value.as_text() {
        Some(text) if !text.is_empty() => text.to_owned(),
        _ => python::json(value),
    };
    let listed = allowed.iter().map(shown).collect::<Vec<_>>().join(", ");
    let is_allowed = |item| Expr::call(Function::Contains, [Value::List(allowed.to_vec()).into(), item]);
    if let Type::List(_) = value.ty() {
        let tests = For::list("item", value.clone(), is_allowed(Expr::bound("item", Type::Text)));
        (Expr::from(tests).through(Function::AllTrue), format!("Each item must be one of {listed}."))
    } else {
        (is_allowed(value.clone()), format!("Must be one of {listed}."))
    }
}
