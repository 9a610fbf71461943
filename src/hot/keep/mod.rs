//! Leaves in Heat what cannot be converted.
//!
//! Each round lowers the bundle, blames each loss on a resource or an output (`blame`), adds what must stay with
//! those (`closure`), and cuts every such template in two (`split`). Rounds end when no loss is left, or none moves.

mod blame;
mod choice;
mod closure;
mod crossing;
mod nested;
mod order;
mod reads;
mod roles;
mod sizes;
mod split;
mod trace;

use super::template::Bundle;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, StandIn};
use crate::model::Stack;
use choice::Choice;

/// What `lower` makes of the bundle once the causes of its losses are in stacks of Heat's. A loss that Heat cannot
/// take over either is still reported.
pub fn lower(
    bundle: &Bundle,
    allowed: &[StandIn],
    diagnostics: &mut Diagnostics,
    lower: impl Fn(&Bundle, &mut Diagnostics) -> Stack,
) -> Stack {
    let earlier = diagnostics.clone();
    let is_open = |found: &&Diagnostic| {
        found.severity == Severity::Loss
            && !found.stand_in.is_some_and(|stand_in| allowed.contains(&stand_in))
            && !earlier.iter().any(|known| known == *found)
    };
    let mut choice = Choice::default();
    let mut stack = lower(bundle, diagnostics);
    loop {
        // Other losses may only follow from a resource that is missing, and go when it is back.
        let (types, others): (Vec<_>, Vec<_>) =
            diagnostics.iter().filter(is_open).partition(|loss| loss.code == Code::UnsupportedType);
        let has_moved = blame::on_parts(bundle, &types, &mut choice)
            || blame::on_parts(bundle, &others, &mut choice)
            || blame::on_templates(bundle, &[types, others].concat(), &mut choice);
        if !has_moved {
            return stack;
        }
        closure::close(bundle, &mut choice);
        let mut found = Diagnostics::default();
        let rest = split::split(bundle, &choice, &mut found);
        *diagnostics = earlier.clone();
        stack = lower(&rest, diagnostics);
        diagnostics.extend(found.into_iter().chain(sizes::unknown_to_a_plan(&stack)));
    }
}
