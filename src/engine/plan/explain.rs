//! A plan as people and programs may see it: without any secret.

use std::collections::BTreeSet;

use super::{Action, Delta, Item, Listed, Plan, Reason};
use crate::catalog::STACK;
use crate::diagnostics::Span;
use crate::engine::Engine;
use crate::engine::address::ObjectId;
use crate::engine::secrets::Secrets;
use crate::eval::{Data, Val};
use crate::maps::IndexSet;
use crate::model::Type;
use crate::provider::{Path, Step};

pub struct Explanation {
    /// Every instance of a resource, with or without an action, and the data sources that are read later.
    pub items: Vec<Explained>,
    /// What has changed outside: each is an update or a deletion.
    pub drift: Vec<Explained>,
    pub outputs: Vec<Difference>,
}

pub struct Explained {
    pub address: String,
    pub action: Action,
    pub reasons: Vec<String>,
    pub moved_from: Option<String>,
    pub is_imported: bool,
    pub differences: Vec<Difference>,
    /// In the order in which they would run.
    pub provisioners: Vec<Listed>,
    pub span: Span,
}

pub struct Difference {
    pub path: String,
    pub before: Shown,
    pub after: Shown,
    pub forces_replacement: bool,
}

pub enum Shown {
    /// Wholly known, and no part of it is a secret.
    Plain(Val),
    Unknown,
    Sensitive,
}

struct Comparison<'a> {
    secrets: &'a Secrets,
    forcing: &'a [Path],
    /// Providers turn null into empty values and back, which is worth telling only if nothing else differs.
    is_exact: bool,
    path: Path,
    found: Vec<Difference>,
}

impl Explained {
    /// Whether an apply does anything with it, if only in the state.
    pub fn matters(&self) -> bool {
        self.action != Action::None || self.moved_from.is_some() || self.is_imported
    }
}

impl Explanation {
    pub fn has_changes(&self) -> bool {
        !self.outputs.is_empty() || self.items.iter().any(Explained::matters)
    }
}

impl Engine<'_> {
    pub fn explain(&self, plan: &Plan) -> Explanation {
        let drifted = |Delta { subject, before, after }: &Delta<_>| {
            let differences =
                if after.is_null() { Vec::new() } else { self.differences(subject, [before, after], &[], false) };
            let action = if after.is_null() { Action::Delete } else { Action::Update };
            let explained = self.explained(&Item::new(Clone::clone(subject), action, None, Vec::new()));
            (after.is_null() || !differences.is_empty()).then_some(Explained { differences, ..explained })
        };
        let output = |Delta { subject, before, after }: &Delta<String>| {
            let [before, after] = shown(before, after, &self.secrets.borrow());
            Difference { path: subject.clone(), before, after, forces_replacement: false }
        };
        let items = plan.items.iter().filter(|item| item.id.address.is_managed() || item.action != Action::None);
        Explanation {
            items: items.map(|item| self.explained(item)).collect(),
            drift: plan.drift.iter().filter_map(drifted).collect(),
            outputs: plan.outputs.iter().map(output).collect(),
        }
    }

    fn explained(&self, item: &Item) -> Explained {
        let differences = match (&item.change, &item.expected) {
            (Some(change), _) if item.action != Action::None => {
                let compare = |is_exact| {
                    self.differences(&item.id, [&change.before, &change.after], &change.replace_paths, is_exact)
                };
                Some(compare(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| compare(true))
            }
            (_, Some(expected)) => self.differences(&item.id, [&Val::null(), expected], &[], false),
            _ => Vec::new(),
        };
        Explained {
            address: item.id.to_string(),
            action: item.action,
            reasons: item.reasons.iter().map(Reason::to_string).collect(),
            moved_from: item.moved_from.clone(),
            is_imported: item.reasons.iter().any(|reason| matches!(reason, Reason::Imported(_))),
            differences,
            provisioners: item.provisioners.clone(),
            span: self.program.span_of(&item.id.address),
        }
    }

    fn differences(
        &self,
        id: &ObjectId,
        [before, after]: [&Val; 2],
        forcing: &[Path],
        is_exact: bool,
    ) -> Vec<Difference> {
        let secrets = &self.secrets.borrow();
        let mut comparison = Comparison { secrets, forcing, is_exact, path: Path(Vec::new()), found: Vec::new() };
        comparison.compare(before, after);
        // Heat may compute an output from a secret that it was given, and no mark follows it there.
        if id.address.resource.type_name == STACK && (before.has_sensitive() || after.has_sensitive()) {
            let outputs = comparison.found.iter_mut().filter(|found| found.path.starts_with("outputs"));
            let sides = outputs.flat_map(|found| [&mut found.before, &mut found.after]);
            sides
                .filter(|side| matches!(side, Shown::Plain(own) if !own.is_null()))
                .for_each(|side| *side = Shown::Sensitive);
        }
        comparison.found
    }
}

/// A value that was secret, or becomes so, is hidden on both sides.
fn shown(before: &Val, after: &Val, secrets: &Secrets) -> [Shown; 2] {
    let is_secret = secrets.is_in(before) || secrets.is_in(after);
    [before, after].map(|value| match value {
        _ if value.is_null() => Shown::Plain(Val::null()),
        _ if !value.is_known() => Shown::Unknown,
        _ if is_secret => Shown::Sensitive,
        _ => Shown::Plain(value.clone()),
    })
}

fn is_empty(value: &Val) -> bool {
    match value.data() {
        Data::Null(_) => true,
        Data::Text(text) => text.is_empty(),
        Data::Sequence(items) => items.is_empty(),
        Data::Mapping(entries) => entries.is_empty(),
        Data::Bool(_) | Data::Number(_) | Data::Unknown(_) => false,
    }
}

impl Comparison<'_> {
    fn compare(&mut self, before: &Val, after: &Val) {
        let forces_replacement = self.forcing.iter().any(|path| self.path.0.starts_with(&path.0));
        let is_same = before == after && before.has_sensitive() == after.has_sensitive();
        if is_same || (is_empty(before) && is_empty(after) && !self.is_exact && !forces_replacement) {
            return;
        }
        match self.parts(before, after).filter(|parts| !parts.is_empty()) {
            Some(parts) => {
                for (step, before, after) in parts {
                    self.path.0.push(step);
                    self.compare(&before, &after);
                    self.path.0.pop();
                }
            }
            None => {
                let is_above = self.forcing.iter().any(|path| path.0.starts_with(&self.path.0));
                let ([before, after], path) = (shown(before, after, self.secrets), self.path.to_string());
                self.found.push(Difference { path, before, after, forces_replacement: forces_replacement || is_above });
            }
        }
    }

    /// The parts of both, paired, unless they are better shown as a whole.
    fn parts(&self, before: &Val, after: &Val) -> Option<Vec<(Step, Val, Val)>> {
        let both = [before, after];
        let part = |part: Option<&Val>| part.cloned().unwrap_or_else(Val::null);
        if both.iter().any(|value| value.is_sensitive()) {
            return None;
        }
        if both.iter().all(|value| value.is_null() || value.as_entries().is_some()) {
            let keys: BTreeSet<_> = both.iter().filter_map(|own| own.as_entries()).flat_map(|own| own.keys()).collect();
            let is_map = both.iter().any(|value| matches!(value.ty(), Type::Map(_)));
            let pair = |key: &&String| {
                let [before, after] = both.map(|own| part(own.as_entries().and_then(|entries| entries.get(*key))));
                let is_name = !is_map && key.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
                (if is_name { Step::Attribute((*key).clone()) } else { Step::Key((*key).clone()) }, before, after)
            };
            let shows_keys = self.path.0.is_empty() || !keys.iter().any(|key| self.secrets.is_part_of(key));
            return shows_keys.then(|| keys.iter().map(pair).collect());
        }
        let [old, new] = both.map(|value| if value.is_null() { Some(&[][..]) } else { value.as_items() });
        let (mut old, mut new): (Vec<_>, Vec<_>) = (old?.iter().collect(), new?.iter().collect());
        let is_simple = |item: &&Val| item.is_known() && item.as_items().is_none() && item.as_entries().is_none();
        if old.iter().chain(&new).all(is_simple) {
            return None;
        }
        if both.iter().any(|value| value.is_set()) {
            let [was, is] = [old, new].map(IndexSet::<_>::from_iter);
            (old, new) = (was.difference(&is).copied().collect(), is.difference(&was).copied().collect());
        }
        let pair = |place| (Step::Index(place), part(old.get(place).copied()), part(new.get(place).copied()));
        Some((0..old.len().max(new.len())).map(pair).collect())
    }
}
