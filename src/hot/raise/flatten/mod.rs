//! What Heat keeps of a module's loops and conditions, and what it knows by itself, while the module is flattened.

mod idioms;
mod legacy;

use super::order::redirect_each;
use super::scope::Scope;
use super::{members, parts};
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, Item, Module, Repetition};
use crate::raising::flatten::{self as shared, Flattening, Labels, has_keys, unroll};
pub use crate::raising::flatten::{arguments_of, change_all, comments, needs, order, repeated};

/// More instances than this read better as a group with a template for its member.
const MOST_WRITTEN_OUT: i128 = 8;
/// Heat's default limit on the resources of one stack.
const MOST_PARTS: i128 = 1000;

pub fn flatten(scope: &mut Scope, module: &mut Module) {
    module.items.iter_mut().for_each(shared::to_arguments);
    super::services::take_in_hidden_ports(module);
    legacy::modernize(scope, module);
    scope.locals = shared::flatten(scope, module);
}

impl Flattening for Scope<'_, '_> {
    type Survey = idioms::Survey;

    fn survey(module: &Module) -> Self::Survey {
        idioms::Survey::of(module)
    }

    fn can_switch(&mut self, item: &Item, condition: &Expr) -> bool {
        parts::is_part(item) || self.condition(condition).is_some()
    }

    fn written_out(&mut self, item: &Item, _: &Expr, number: Option<i128>) -> Option<i128> {
        number.filter(|number| match number {
            0 => true,
            _ if parts::takes_part(item) => (0..=MOST_PARTS).contains(number),
            _ => *number <= MOST_WRITTEN_OUT && !members::needs_no_template(item),
        })
    }

    fn keeps_loop(item: &Item) -> bool {
        parts::is_part(item)
    }

    fn recognise_part(expr: Expr) -> Expr {
        idioms::without_repeats(expr)
    }

    fn recognise(expr: Expr, survey: &Self::Survey) -> Expr {
        idioms::recognise(expr, survey)
    }
}

/// Unrolls the parts with computed keys that found no owner to join.
pub fn unroll_the_rest(scope: &mut Scope, module: &mut Module) {
    if !module.items.iter().any(has_keys) {
        return;
    }
    let mut labels = Labels::new(module, HashSet::default());
    let mut renamed = HashMap::default();
    for item in std::mem::take(&mut module.items) {
        let Repetition::ForEach(source) = item.repetition() else {
            module.items.push(item);
            continue;
        };
        scope.span = item.span();
        let instances = unroll(scope, &item, source, &mut labels).1;
        renamed.extend(
            item.reference().map(|old| (old, instances.iter().filter_map(Item::reference).collect::<Vec<_>>())),
        );
        module.items.extend(instances);
    }
    redirect_each(&mut module.items, |old| renamed.get(old).map(Vec::as_slice));
}
