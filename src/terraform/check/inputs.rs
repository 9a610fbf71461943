//! Holds defaults, given values and a call's arguments to their variables.

use super::parts::Reach;
use super::scope::{Scope, marked};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::{Val, convert};
use crate::model::{Expr, GivenValue, Input, Reference, Value};

pub fn reserved_name(input: &Input) -> Option<Diagnostic> {
    Input::RESERVED_NAMES.contains(&input.name.as_str()).then(|| {
        let cause =
            format!("`{}` has a meaning of its own in a module call, so no variable may have this name", input.name);
        Diagnostic::error(Code::BadValue, input.span, cause).cure("rename the variable")
    })
}

/// `scope` is that of the variable's own module.
pub fn default(input: &Input, scope: &Scope) -> Vec<Diagnostic> {
    let Some(default) = &input.default else { return Vec::new() };
    let span = input.default_span.or(input.span);
    if *default == Value::Null && !input.nullable {
        let cause = format!("the default of `{}` is null, though `nullable` is false", input.name);
        return vec![Diagnostic::error(Code::BadValue, span, cause).cure("remove one of the two")];
    }
    match fitted(input, &default.into(), span, "the default of") {
        Ok(value) => violations(input, value, span, scope).map(|error| Reach::Sometimes.weigh(error)).collect(),
        Err(error) => vec![*error],
    }
}

pub fn idle_validations(input: &Input) -> impl Iterator<Item = Diagnostic> {
    let own = Reference::Input(input.name.clone());
    let is_idle = move |test: &&Expr| !test.has_gap() && !test.mentions(&own);
    input.validations.iter().map(|check| &check.condition).filter(is_idle).map(|test| {
        Diagnostic::error(Code::BadValue, test.span, format!("this condition does not test `var.{}`", input.name))
            .cure("move it to the variable that it tests, or to a `precondition`")
    })
}

/// Terraform's validation does not look at given values.
pub fn given(input: &Input, given: &GivenValue, scope: &Scope) -> impl Iterator<Item = Diagnostic> {
    let found = passed(input, &(&given.value).into(), given.span.or(input.span), scope);
    found.into_iter().map(|error| Reach::Sometimes.weigh(error))
}

pub fn passed(input: &Input, value: &Val, span: Span, scope: &Scope) -> Vec<Diagnostic> {
    match fitted(input, value, span, "the variable") {
        Ok(value) if value.is_null() && !input.nullable => Vec::from_iter(input.default.is_none().then(|| {
            let cause = format!("the variable `{}` must not be null", input.name);
            Diagnostic::error(Code::BadValue, span, cause).cure("give it a value")
        })),
        Ok(value) => violations(input, value, span, scope).collect(),
        Err(error) => vec![*error],
    }
}

/// The value that a variable of the root has unless the user gives another.
pub fn assumed(input: &Input, given: &[GivenValue]) -> Option<Val> {
    let given = given.iter().find(|given| given.input == input.name).map(|given| &given.value);
    convert(&given.or(input.default.as_ref())?.into(), &input.ty).ok()
}

fn fitted(input: &Input, value: &Val, span: Span, subject: &str) -> Result<Val, Box<Diagnostic>> {
    convert(&marked(value.clone(), input), &input.ty).map_err(|why| {
        let error = Diagnostic::error(Code::BadValue, span, format!("{subject} `{}` {why}", input.name));
        Box::new(error.cure("correct the value or the type").related(input.span, "the type is declared here"))
    })
}

fn violations(input: &Input, value: Val, span: Span, scope: &Scope) -> impl Iterator<Item = Diagnostic> {
    let scope = scope.with(Reference::Input(input.name.clone()), value);
    input.validations.iter().filter_map(move |check| {
        scope.value(&check.condition)?.as_bool().filter(|holds| !holds).map(|_| {
            let message = scope.value(&check.message).filter(|message| !message.has_sensitive());
            let cure = message.as_ref().and_then(Val::as_text).unwrap_or("give a value that meets the condition");
            Diagnostic::error(
                Code::FailedConstraint,
                span,
                format!("this value fails a validation of `{}`", input.name),
            )
            .cure(cure.trim().trim_end_matches('.'))
            .related(check.condition.span, "this is false")
        })
    })
}
