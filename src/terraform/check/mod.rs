//! Finds the mistakes in a configuration, with no provider at hand.
//!
//! Each module is judged once, with unknown inputs, as `tofu validate` does. What that accepts is at most a warning.

mod arity;
mod calls;
mod parts;
mod places;
mod providers;
mod references;

use crate::diagnostics::Diagnostics;
use crate::graph;
use crate::model::{Item, Stack};
use parts::Reach;
use references::Names;

pub fn check(stack: &Stack, diagnostics: &mut Diagnostics) {
    diagnostics.extend(graph::check(stack));
    for module in stack.modules.values().chain([&stack.root]) {
        let names = Names::of(module, stack);
        for place in places::places(module) {
            let reach = if place.setting.is_dormant || !place.setting.dynamics.is_empty() {
                Reach::Sometimes
            } else {
                Reach::Always
            };
            let found = names.mistakes(&place).into_iter().chain(arity::mistakes(place.expr));
            diagnostics.extend(found.map(|mistake| reach.weigh(mistake)));
        }
        for item in &module.items {
            if let Item::Call(call) = item {
                diagnostics.extend(stack.called(call).into_iter().flat_map(|called| calls::mistakes(call, called)));
            }
        }
        diagnostics.extend(providers::mistakes(module, stack));
    }
}
