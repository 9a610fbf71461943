//! Lowers Heat's types and functions into the model.

mod attributes;
mod coerce;
mod companions;
pub mod coverage;
mod expression;
mod frame;
pub mod functions;
mod group;
mod implicit;
mod inputs;
mod instances;
mod interface;
mod kept;
mod known;
mod leftovers;
mod lookup;
mod name_or_id;
mod named;
mod nested;
mod order;
mod outputs;
mod properties;
mod resource;
mod restated;
mod scaling;
mod scope;
mod sequence;
mod services;
mod table;
mod ties;

use super::template::Bundle;
use crate::diagnostics::{Diagnostics, Span, StandIn};
pub use crate::lowering::StackName;
use crate::maps::HashSet;
use crate::model::{GivenValue, Stack, Value};
pub use expression::NEW_STACK_ID;
pub use inputs::STACK_NAME_DESCRIPTION;
use inputs::Supplied;
use interface::{Inexact, Run};
pub use restated::INSTANCE_LOGIN;
use scope::Scope;
pub use services::HIDDEN_PORT_COMMENT;

/// Every loss is reported, and its stand-in or a gap is in the result.
pub fn lower(bundle: &Bundle, stack_name: &StackName, diagnostics: &mut Diagnostics) -> Stack {
    lower_allowing(&StandIn::ALL, bundle, stack_name, diagnostics)
}

/// The same with a gap for each resource whose stand-in is not allowed, for those who show the source.
pub fn lower_allowing(
    allowed: &[StandIn],
    bundle: &Bundle,
    stack_name: &StackName,
    diagnostics: &mut Diagnostics,
) -> Stack {
    lower_with(Run::new(Inexact::Nearest, allowed.to_vec()), bundle, stack_name, diagnostics)
}

/// As `lower_allowing`, for the engine, which serves wait conditions.
pub fn lower_to_run(
    allowed: &[StandIn],
    bundle: &Bundle,
    stack_name: &StackName,
    diagnostics: &mut Diagnostics,
) -> Stack {
    lower_with(Run::new(Inexact::Nearest, allowed.to_vec()).serving_waits(), bundle, stack_name, diagnostics)
}

/// As `lower`, with a gap for each attribute that Terraform has only nearly, for those who want Heat's values.
pub fn lower_exactly(bundle: &Bundle, stack_name: &StackName, diagnostics: &mut Diagnostics) -> Stack {
    lower_with(Run::new(Inexact::Gap, Vec::new()), bundle, stack_name, diagnostics)
}

fn lower_with(mut run: Run, bundle: &Bundle, stack_name: &StackName, diagnostics: &mut Diagnostics) -> Stack {
    // A module is lowered at its first call, for all that its callers are known to pass. A later call may pass more.
    let (mut root, interface) = loop {
        let lowered = Scope::lower(bundle, &bundle.root, &inputs::root_usage(bundle), &mut run);
        if !run.start_again() {
            break lowered;
        }
    };

    let (mut given, mut name_input) = (Vec::new(), None);
    let mut give =
        |input: &String, value: Value| given.push(GivenValue { input: input.clone(), value, span: Span::NONE });
    for (parameter, input) in &interface.inputs {
        if let Some(value) = bundle.given.get(parameter) {
            give(input, value.value.clone());
        }
    }
    for (supplied, input) in &interface.supplied {
        match supplied {
            Supplied::StackName => {
                name_input = Some(input.clone());
                if let Some(variable) = root.inputs.iter_mut().find(|variable| variable.name == *input) {
                    variable.default = Some(stack_name.default.as_str().into());
                }
                if let Some(name) = &stack_name.given {
                    give(input, name.as_str().into());
                }
            }
            Supplied::Environment { value, .. } => give(input, value.clone()),
            Supplied::Facade(_) | Supplied::Deployments(_) | Supplied::AddressOf(_) | Supplied::Resolved { .. } => {}
        }
    }

    // Where the checker has found the mistake, what lowering makes of it adds nothing.
    let faulty: HashSet<Span> =
        diagnostics.iter().filter(|found| found.blocks() && found.stand_in.is_none()).map(|found| found.span).collect();
    diagnostics.extend(run.diagnostics.into_iter().filter(|found| !faulty.contains(&found.span)));
    Stack { root, modules: run.modules, given, name_input }
}
