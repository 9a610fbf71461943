//! A module's inputs as parameters.

use super::functions::{self, Context};
use super::scope::{Scope, get_param};
use crate::diagnostics::Span;
use crate::hot::lower::STACK_NAME_DESCRIPTION;
use crate::hot::template::{Constraint, Parameter, Rule};
use crate::maps::IndexMap;
use crate::model::{Expr, Input, Module, Type, Value};
pub use crate::raising::inputs::{Arguments, Inputs, Shape, can_be_constrained};

/// The messages of validations that only keep out what the provider cannot build and Heat can.
const PROVIDER_LIMITS: [&str; 3] = ["Must not be smart-nic.", "Must be ssh.", "Must not be multipart."];

pub fn is_stack_name(input: &Input) -> bool {
    input.description.as_deref() == Some(STACK_NAME_DESCRIPTION)
}

pub fn stack_name() -> Expr {
    get_param("OS::stack_name").typed(Type::Text)
}

pub fn of(module: &Module, arguments: &Arguments, fixed: IndexMap<String, (Value, Span)>) -> Inputs {
    let own_name = |input: &Input| (is_stack_name(input) && arguments.shape.has_own_name).then(stack_name);
    let mut inputs = Inputs::new(module, arguments, fixed, own_name);
    for input in inputs.declared.values_mut() {
        input.validations.retain(|check| check.message.as_text().is_none_or(|text| !PROVIDER_LIMITS.contains(&text)));
    }
    inputs
}

impl Scope<'_, '_> {
    pub fn parameters(&mut self) -> IndexMap<String, Parameter> {
        let mut parameters = IndexMap::default();
        for (name, input) in self.inputs.declared.clone() {
            self.span = input.span;
            let mut parameter = functions::parameter(&input, &mut |found| self.report(found));
            if let Some((value, span)) = self.inputs.fixed.get(&name) {
                let value = functions::parameter_value(&input, value);
                parameter.default = value.clone().map(|value| crate::diagnostics::Spanned::new(value, *span));
                let description = Some("The template was written for this value.".to_owned());
                let rule = Rule::AllowedValues(Vec::from_iter(value));
                parameter.constraints = vec![Constraint { rule, description, span: *span }];
            }
            parameters.insert(name, parameter);
        }
        parameters
    }
}
