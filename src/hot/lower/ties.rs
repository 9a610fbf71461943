//! Keeps the references from and to the resources that became gaps.

use super::scope::Scope;
use crate::diagnostics::Span;
use crate::hot::template::Resource;
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, ExprKind, HeatFunction, Item, Need, Party, Tie};

/// A place that names a resource.
#[derive(Clone, Copy)]
struct Naming<'a> {
    name: &'a str,
    need: Need,
    span: Span,
}

impl Scope<'_> {
    /// `outputs` gives the model's name for an output of the template.
    pub fn tie_gaps(&mut self, outputs: impl Fn(&str) -> Option<String>) {
        if !self.lowered.values().flatten().any(|item| matches!(item, Item::Gap(_))) {
            return;
        }
        let mut links = Vec::new();
        for (name, resource) in &self.template.resources {
            let mut ties = self.ties(namings(resource));
            ties.extend(self.parameters_read(&resource.definition.properties));
            links.extend(self.parties(name).into_iter().map(|user| (user, ties.clone())));
        }
        for (name, output) in &self.template.outputs {
            links.extend(outputs(name).map(|name| (Party::Output(name), self.ties(reads(&output.value).collect()))));
        }

        let gaps = self.lowered.values_mut().flatten().filter_map(|item| match item {
            Item::Gap(gap) => Some((Party::Gap(gap.name.clone()), &mut gap.outline)),
            _ => None,
        });
        let mut outlines: HashMap<_, _> = gaps.collect();
        for (user, ties) in links {
            if let Some(outline) = outlines.get_mut(&user) {
                outline.needs = ties;
                continue;
            }
            for tie in ties {
                if let Some(outline) = outlines.get_mut(&tie.party) {
                    outline.needed_by.push(Tie { party: user.clone(), ..tie });
                }
            }
        }
    }

    /// What stands for a resource: the item with its label, or else all that it became.
    fn parties(&self, name: &str) -> Vec<Party> {
        let items = self.lowered.get(name).map_or(&[][..], Vec::as_slice);
        let is_own = |item: &&Item| match item {
            Item::Resource(resource) => Some(&resource.address.label) == self.labels.get(name),
            other => matches!(other, Item::Call(_) | Item::Gap(_)),
        };
        match items.iter().find(is_own) {
            Some(own) => Party::of(own).into_iter().collect(),
            None => items.iter().filter_map(Party::of).collect(),
        }
    }

    /// A resource that became nothing passes on what it names.
    fn ties<'n>(&'n self, mut pending: Vec<Naming<'n>>) -> Vec<Tie> {
        let mut ties = Vec::new();
        let mut passed = HashSet::default();
        while let Some(Naming { name, need, span }) = pending.pop() {
            let parties = self.parties(name);
            if parties.is_empty() && passed.insert((name, need)) {
                let further = self.template.resources.get(name).into_iter().flat_map(namings);
                pending.extend(further.map(|naming| Naming { need: naming.need.min(need), ..naming }));
            }
            ties.extend(parties.into_iter().map(|party| Tie { party, need, span }));
        }
        ties
    }

    fn parameters_read(&self, expr: &Expr) -> Vec<Tie> {
        let tie = |naming: Naming| {
            let input = self.inputs.value(naming.name)?.references().next()?.clone();
            Some(Tie { party: Party::Named(input), need: naming.need, span: naming.span })
        };
        first_arguments(expr, &[HeatFunction::GetParam]).filter_map(tie).collect()
    }
}

fn namings(resource: &Resource) -> Vec<Naming<'_>> {
    let exprs = std::iter::once(&resource.definition.properties).chain(&resource.definition.metadata);
    let awaited =
        resource.depends_on.iter().map(|name| Naming { name: &name.value, need: Need::Order, span: name.span });
    exprs.flat_map(reads).chain(awaited).collect()
}

fn reads(expr: &Expr) -> impl Iterator<Item = Naming<'_>> {
    first_arguments(expr, &[HeatFunction::GetResource, HeatFunction::GetAttr])
}

fn first_arguments<'a>(expr: &'a Expr, functions: &'a [HeatFunction]) -> impl Iterator<Item = Naming<'a>> {
    expr.descendants().filter_map(|part| match &part.kind {
        ExprKind::Heat(function, arguments) if functions.contains(function) => {
            Some(Naming { name: arguments.first()?.as_text()?, need: Need::Value, span: part.span })
        }
        _ => None,
    })
}
