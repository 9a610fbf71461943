//! Finds the `count` and `for_each` that no plan could tell, because they follow from the outputs of a kept stack.

use crate::catalog::STACK;
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::eval::NoScope;
use crate::expand::{Instance, Subject, expand};
use crate::model::Stack;

/// A loss for each resource that is repeated in such a way, at any depth.
pub fn unknown_to_a_plan(stack: &Stack) -> Vec<Diagnostic> {
    // What fails here is for the checker and the plan to report.
    let instances = expand(stack, &NoScope, &mut Diagnostics::default()).instances;
    let is_kept =
        |instance: &&Instance| matches!(instance.subject, Subject::Resource(own) if own.address.type_name == STACK);
    let kept: Vec<&str> = instances.iter().filter(is_kept).map(|instance| instance.address.as_str()).collect();
    let follows_kept = |instance: &&Instance| {
        instance.loops.iter().flat_map(|size| size.value.roots()).any(|root| kept.contains(&root))
    };
    let loss = |instance: &Instance| {
        let cause = "what stays decides how much it builds, and Terraform must know that while it plans";
        Diagnostic::loss(Code::UnsupportedValue, instance.span, cause).cure("give that value as a parameter")
    };
    instances.iter().filter(follows_kept).map(loss).collect()
}
