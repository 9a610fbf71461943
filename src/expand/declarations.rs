//! Inputs, outputs and checks, as one instance of a module evaluates them.

use super::Evaluation;
use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::eval::Val;
use crate::model::{CheckGroup, Input, Module, Output, Sensitivity};

impl Evaluation<'_> {
    /// The value that is passed or else the default, if there is either. `origin` is where it is written.
    pub fn input(&mut self, input: &Input, passed: Option<Val>, origin: Span) -> Option<Val> {
        let is_null = passed.as_ref().is_some_and(Val::is_null);
        let value = passed.filter(|_| input.nullable || !is_null).or_else(|| input.default.as_ref().map(Val::from));
        let subject = format!("`var.{}`", input.name);
        match value {
            Some(value) => Some(self.converted(&value, &input.ty, &subject, origin)),
            None if is_null => {
                let error = Diagnostic::error(Code::BadValue, origin, format!("{subject} must not be null"));
                Some(self.fail(error.cure("give it a value, or a default")))
            }
            None => None,
        }
    }

    pub fn validate(&mut self, input: &Input, severity: Severity, origin: Span) {
        let subject = format!("the value of `{}` is not valid", input.name);
        input.validations.iter().for_each(|check| self.check(check, severity, &subject, origin));
    }

    pub fn output(&mut self, output: &Output, module: &Module, is_root: bool) -> Val {
        let subject = format!("a precondition of the output `{}` fails", output.name);
        output.preconditions.iter().for_each(|check| self.check(check, Severity::Error, &subject, Span::NONE));
        // Lowering marks an output that is secret for any caller, and the value tells whether it is for this one.
        let is_secret = output.sensitivity == Sensitivity::Secret && (module.home.is_some() || is_root);
        self.value(&output.value).sensitive_if(is_secret || output.ephemeral)
    }

    pub fn assertions(&mut self, group: &CheckGroup) {
        let subject = format!("the check `{}` fails", group.name);
        group.assertions.iter().for_each(|check| self.check(check, Severity::Warning, &subject, Span::NONE));
    }
}
