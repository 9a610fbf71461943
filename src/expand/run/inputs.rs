//! The values of inputs, and their validations.

use super::{Place, Run};
use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::eval::Val;
use crate::model::{Argument, Input, Reference, Sensitivity};

impl<'a> Run<'a, '_> {
    pub(super) fn input(&mut self, site: usize, place: Place, input: &Input) {
        let passed = self.passed(site, place, input);
        let is_null = passed.as_ref().is_some_and(Val::is_null);
        let value = passed.filter(|_| input.nullable || !is_null).or_else(|| input.default.as_ref().map(Val::from));
        let (span, subject) = (self.origin(site, input), format!("`var.{}`", input.name));
        let value = self.evaluate(place, |evaluation| match value {
            Some(value) => Some(evaluation.converted(&value, &input.ty, &subject, span)),
            None if is_null => {
                let error = Diagnostic::error(Code::BadValue, span, format!("{subject} must not be null"));
                Some(evaluation.fail(error.cure("give it a value, or a default")))
            }
            None => None,
        });
        let prefix = self.frames.get(place.frame).map_or("", |frame| &frame.prefix);
        let unknown = || Val::root(&format!("{prefix}var.{}", input.name), &input.ty);
        let value = value.unwrap_or_else(unknown);
        let is_secret = input.sensitivity == Sensitivity::Secret || input.ephemeral;
        self.define(place.frame, Reference::Input(input.name.clone()), value.sensitive_if(is_secret));
    }

    pub(super) fn validate(&mut self, site: usize, place: Place, input: &Input) {
        let (span, subject) = (self.origin(site, input), format!("the value of `{}` is not valid", input.name));
        // Heat has no constraints on a stack's name: these are what its conversion needs.
        let is_name = site == 0 && self.stack.name_input.as_ref() == Some(&input.name);
        let severity = if is_name { Severity::Warning } else { Severity::Error };
        self.evaluate(place, |evaluation| {
            input.validations.iter().for_each(|check| evaluation.check(check, severity, &subject, span));
        });
    }

    fn argument(&self, site: usize, input: &Input) -> Option<&'a Argument> {
        let (_, call) = self.order.sites.get(site)?.caller?;
        call.arguments.iter().find(|argument| argument.name == input.name)
    }

    /// What the caller or the user gives.
    fn passed(&mut self, site: usize, place: Place, input: &Input) -> Option<Val> {
        let frame = self.frames.get(place.frame)?;
        let Some((caller, turn)) = frame.caller.clone() else {
            return self.given.get(input.name.as_str()).map(|given| Val::from(&given.value));
        };
        let loops = frame.loops.len().saturating_sub(self.frames.get(caller)?.loops.len());
        let argument = self.argument(site, input)?;
        let place = Place { frame: caller, loops, span: argument.span.or(place.span) };
        Some(self.evaluate(place, |evaluation| evaluation.with(&turn.names, |inner| inner.value(&argument.value))))
    }

    /// Where the input's value is written.
    fn origin(&self, site: usize, input: &Input) -> Span {
        let given = self.given.get(input.name.as_str()).filter(|_| site == 0).map(|given| given.span);
        let passed = self.argument(site, input).map(|argument| argument.value.span);
        passed.or(given).unwrap_or(input.default_span).or(input.span)
    }
}
