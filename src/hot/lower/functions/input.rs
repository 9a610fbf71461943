//! A parameter as an input, with its constraints as validations.

use crate::diagnostics::{Code, Diagnostic};
use crate::hot::template::{Constraint, Parameter, ParameterType, Rule};
use crate::lowering::checks::{self, number};
use crate::lowering::pattern;
use crate::model::{BinaryOp, Check, Expr, Input, Reference, Type};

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
        Rule::Range { min, max } => return Ok(checks::range(value, *min, *max)),
        Rule::Length { min, max } => return Ok(checks::length(value, *min, *max)),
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
        Rule::AllowedValues(allowed) => return Ok(checks::one_of(value, allowed)),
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
