//! What served only the parts that a stand-in leaves out: its locals go, and its variables say that they do nothing.

use super::order::named_by;
use super::resource::Subject;
use super::scope::Scope;
use super::{scaling, services};
use crate::maps::HashSet;
use crate::model::{Expr, HeatFunction, Item, Module, Reference};

const NO_EFFECT: &str = "This has no effect: what it set under Heat is left out.";

/// The locals and inputs that the replaced resources read in the template.
pub struct Leftovers(HashSet<Reference>);

impl Leftovers {
    pub fn of(scope: &Scope) -> Self {
        let has_stand_in = |ty: &str| services::by_stand_in(ty).is_some() || scaling::becomes(ty).is_some();
        let is_lowered = |name| scope.handles.get(name).is_some_and(|it| !matches!(it.subject, Subject::Missing));
        let mut found = HashSet::default();
        for (name, resource) in &scope.template.resources {
            if !resource.definition.builtin_name().is_some_and(has_stand_in) || !is_lowered(name) {
                continue;
            }
            let others = [&resource.condition, &resource.update_policy].into_iter().flatten();
            for expr in others.chain([&resource.definition.properties]) {
                let values = named_by(expr, &[HeatFunction::GetResource, HeatFunction::GetAttr]);
                let conditions = named_by(expr, &[HeatFunction::Condition]);
                let locals = values.map(|it| scope.labels.get(it)).chain(conditions.map(|it| scope.conditions.get(it)));
                found.extend(locals.flatten().cloned().map(Reference::Local));
                let parameters = named_by(expr, &[HeatFunction::GetParam]).filter(|it| !scope.inputs.serves_caller(it));
                found.extend(parameters.filter_map(|it| scope.inputs.reference(it)));
            }
        }
        Self(found)
    }

    pub fn clear(mut self, module: &mut Module) {
        let is_gap = |item: &Item| matches!(item, Item::Gap(_));
        // Whoever fills a gap may need them.
        if self.0.is_empty() || module.items.iter().any(is_gap) || module.expressions().any(Expr::has_gap) {
            return;
        }
        let unread = loop {
            let read = read_by(module);
            let unread: HashSet<Reference> = self.0.difference(&read).cloned().collect();
            let is_dead = |item: &mut Item| item.reference().is_some_and(|name| unread.contains(&name));
            let dead: Vec<Item> = module.items.extract_if(.., is_dead).collect();
            if dead.is_empty() {
                break unread;
            }
            let read = dead.iter().flat_map(Item::expressions).flat_map(Expr::references);
            self.0.extend(read.filter(|name| matches!(name, Reference::Local(_) | Reference::Input(_))).cloned());
        };
        for input in &mut module.inputs {
            if unread.contains(&Reference::Input(input.name.clone())) {
                input.comments.push(NO_EFFECT.to_owned());
            }
        }
    }
}

/// A variable's own validations do not count.
fn read_by(module: &Module) -> HashSet<Reference> {
    let items = module.items.iter().chain(&module.lookups).flat_map(Item::expressions);
    let checks = module.outputs.iter().flat_map(|output| &output.preconditions).map(|check| &check.condition);
    let outputs = module.outputs.iter().map(|output| &output.value);
    items.chain(checks).chain(outputs).flat_map(Expr::references).cloned().collect()
}
