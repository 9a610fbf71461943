//! The resources of which fixed inputs leave no instance. No parameter of the result brings them back.

use super::functions::Context;
use super::names::label;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::maps::HashSet;
use crate::model::{Item, Mode, Module, Repetition};
use crate::raising::Raising;

/// The label and the place of each resource and call that is repeated.
pub struct Repeated(Vec<(String, Span)>);

impl Repeated {
    pub fn of(module: &Module) -> Self {
        let is_data = |item: &Item| matches!(item, Item::Resource(resource) if resource.address.mode != Mode::Managed);
        let repeated = module.items.iter().filter(|item| !is_data(item) && *item.repetition() != Repetition::Once);
        Self(repeated.map(|item| (label(item).to_owned(), item.span())).collect())
    }

    /// `module` has its instances now.
    pub fn report_emptied(self, scope: &mut Scope, module: &Module) {
        let is_explained = scope.library.diagnostics.iter().any(|found| found.blocks() && found.stand_in.is_none());
        if scope.inputs.fixed.is_empty() || is_explained {
            return;
        }
        let left: HashSet<Span> = module.items.iter().map(Item::span).collect();
        let emptied: Vec<_> = self.0.into_iter().filter(|(_, span)| !left.contains(span)).collect();
        for (name, span) in &emptied {
            let cause = format!("`{name}` has no instance with the values that are fixed, and is left out");
            let loss = Diagnostic::loss(Code::RestrictedValue, *span, cause).cure("give values that build it");
            scope.report(loss.stand_in(StandIn::FixedInputs));
        }
        // A module that is meant to be called has empty defaults, and hardly anything of it would be left.
        let is_given = scope.library.stack.given.iter().any(|given| scope.inputs.fixed.contains_key(&given.input));
        if scope.inputs.is_root && !is_given && emptied.len() > left.len() {
            let names: Vec<_> = scope.inputs.fixed.keys().map(|name| format!("`{name}`")).collect();
            let cause = format!("with the defaults of {}, most of the resources would be left out", names.join(", "));
            let span = scope.inputs.fixed.first().map_or(Span::NONE, |(_, (_, span))| *span);
            scope.lose(Code::RestrictedValue, span, cause, "give the values to write the template for, even if empty");
        }
    }
}
