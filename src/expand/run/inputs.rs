//! The values of inputs, and their validations.

use super::{Place, Run};
use crate::diagnostics::{Severity, Span};
use crate::eval::Val;
use crate::model::{Input, Reference, Sensitivity};

impl Run<'_, '_> {
    pub(super) fn input(&mut self, site: usize, place: Place, input: &Input) {
        let passed = self.passed(site, place, input);
        let origin = self.origin(site, input);
        let value = self.evaluate(place, |evaluation| evaluation.input(input, passed, origin));
        let prefix = self.frames.get(place.frame).map_or("", |frame| &frame.prefix);
        let unknown = || Val::root(&format!("{prefix}var.{}", input.name), &input.ty);
        let value = value.unwrap_or_else(unknown);
        let is_secret = input.sensitivity == Sensitivity::Secret || input.ephemeral;
        self.define(place.frame, Reference::Input(input.name.clone()), value.sensitive_if(is_secret));
    }

    pub(super) fn validate(&mut self, site: usize, place: Place, input: &Input) {
        let origin = self.origin(site, input);
        // Heat has no constraints on a stack's name: these are what its conversion needs.
        let is_name = site == 0 && self.stack.name_input.as_ref() == Some(&input.name);
        let severity = if is_name { Severity::Warning } else { Severity::Error };
        self.evaluate(place, |evaluation| evaluation.validate(input, severity, origin));
    }

    /// What the caller or the user gives.
    fn passed(&mut self, site: usize, place: Place, input: &Input) -> Option<Val> {
        let frame = self.frames.get(place.frame)?;
        let Some((caller, turn)) = frame.caller.clone() else {
            return self.given.get(input.name.as_str()).map(|given| Val::from(&given.value));
        };
        let loops = frame.loops.len().saturating_sub(self.frames.get(caller)?.loops.len());
        let argument = self.order.sites.get(site)?.argument(input)?;
        let place = Place { frame: caller, loops, span: argument.span.or(place.span) };
        Some(self.evaluate(place, |evaluation| evaluation.with(&turn.names, |inner| inner.value(&argument.value))))
    }

    /// Where the input's value is written.
    fn origin(&self, site: usize, input: &Input) -> Span {
        let given = self.given.get(input.name.as_str()).copied().filter(|_| site == 0);
        self.order.sites.get(site).map_or(input.span, |site| site.origin(input, given))
    }
}
