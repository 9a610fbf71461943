//! `moved` and `removed` blocks, and the moves that adding or dropping `count` implies.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::engine::address::{Call, InstanceAddress, ObjectId, Pattern};
use crate::engine::program::Program;
use crate::engine::state::State;
use crate::expand::{Key, Site};
use crate::maps::HashMap;
use crate::model::{Expr, Reference, Repetition, StateChangeKind};

/// An address as one module's block writes it. It holds in every instance of that module.
struct Relative {
    /// The labels of the calls that lead to the module.
    within: Vec<String>,
    pattern: Pattern,
    span: Span,
}

struct Move {
    from: Relative,
    to: Pattern,
}

#[derive(Default)]
pub struct Moves {
    /// The most specific first.
    moves: Vec<Move>,
    /// Each with whether the objects are to be deleted.
    removals: Vec<(Pattern, bool)>,
    /// The old address of each instance that has moved.
    pub origins: HashMap<InstanceAddress, InstanceAddress>,
}

fn labels(site: &Site) -> Vec<String> {
    site.prefix.split('.').skip(1).step_by(2).map(str::to_owned).collect()
}

fn wrong(span: Span, cause: &str, cure: &str) -> Diagnostic {
    Diagnostic::error(Code::BadValue, span, cause).cure(cure)
}

impl Move {
    /// Without any key, both ends are whole blocks, and each instance keeps its key.
    fn translate(&self, address: &InstanceAddress) -> Option<InstanceAddress> {
        let (from, to) = (&self.from.pattern, &self.to);
        let is_whole = *from.last_key() == Key::None && *to.last_key() == Key::None;
        let key = |wanted: &Key, own: &Key, new: &Key| match is_whole {
            true => Some(own.clone()),
            false => (wanted == own).then(|| new.clone()),
        };
        let (outer, inner) = address.module.split_at_checked(self.from.within.len())?;
        if !outer.iter().map(|call| &call.label).eq(&self.from.within) {
            return None;
        }
        if let (Some((old, old_key)), Some((new, new_key))) = (&from.resource, &to.resource) {
            let key =
                (*old == address.resource && inner == from.calls).then(|| key(old_key, &address.key, new_key))??;
            return Some(InstanceAddress { module: [outer, &to.calls].concat().into(), resource: new.clone(), key });
        }
        let ((old, old_path), (new, new_path)) = (from.calls.split_last()?, to.calls.split_last()?);
        let (own, below) = inner.strip_prefix(old_path)?.split_first().filter(|(own, _)| own.label == old.label)?;
        let call = Call { label: new.label.clone(), key: key(&old.key, &own.key, &new.key)? };
        Some(InstanceAddress { module: [outer, new_path, &[call], below].concat().into(), ..address.clone() })
    }

    /// Whether either end is this block, whatever the keys.
    fn concerns(&self, block: &Pattern) -> bool {
        [&self.from.pattern, &self.to].into_iter().any(|end| {
            let labels = self.from.within.iter().chain(end.calls.iter().map(|call| &call.label));
            end.resource.as_ref().map(|(own, _)| own) == block.resource.as_ref().map(|(own, _)| own)
                && labels.eq(block.calls.iter().map(|call| &call.label))
        })
    }
}

impl Moves {
    pub fn of(program: &Program, diagnostics: &mut Diagnostics) -> Self {
        let mut all = Self::default();
        for site in program.sites.iter().map(|module| &module.site) {
            for change in &site.module.state_changes {
                let read = |expr: &Expr| {
                    let (cause, span) = ("this is not the address of a resource or a module", expr.span);
                    let error = || Box::new(wrong(span, cause, "write it out, with constant keys and no attribute"));
                    let pattern = Pattern::written(expr).ok_or_else(error)?;
                    Ok(Relative { within: labels(site), pattern, span: change.span })
                };
                let added = match &change.kind {
                    StateChangeKind::Moved { from, to } => {
                        read(from).and_then(|from| all.add_move(from, read(to)?.pattern))
                    }
                    StateChangeKind::Removed(removed) => read(&removed.from)
                        .and_then(|from| all.add_removal(from, removed.destroy, program, diagnostics)),
                    StateChangeKind::Import(_) => Ok(()),
                };
                diagnostics.extend(added.err().map(|error| *error));
            }
        }
        all.moves.sort_by_key(|own| {
            let Relative { within, pattern, .. } = &own.from;
            Reverse((within.len() + pattern.calls.len(), pattern.resource.is_some(), *pattern.last_key() != Key::None))
        });
        all
    }

    fn add_move(&mut self, from: Relative, to: Pattern) -> Result<(), Box<Diagnostic>> {
        let mode = |end: &Pattern| end.resource.as_ref().map(|(resource, _)| resource.mode);
        if mode(&from.pattern) != mode(&to) {
            let cure = "move a resource to a resource, or a module to a module";
            return Err(Box::new(wrong(from.span, "the two ends of this move are not of one kind", cure)));
        }
        let is_rival =
            |own: &&Move| own.from.within == from.within && (own.from.pattern == from.pattern) != (own.to == to);
        if let Some(rival) = self.moves.iter().find(is_rival) {
            let error = wrong(from.span, "two moves have the same `from` or the same `to`", "make them a chain");
            return Err(Box::new(error.related(rival.from.span, "this is the other")));
        }
        self.moves.push(Move { from, to });
        Ok(())
    }

    fn add_removal(
        &mut self,
        Relative { within, mut pattern, span }: Relative,
        destroy: Option<bool>,
        program: &Program,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Box<Diagnostic>> {
        if *pattern.last_key() != Key::None || pattern.calls.iter().any(|call| call.key != Key::None) {
            return Err(Box::new(wrong(span, "`removed` takes whole blocks, and no single instance", "drop the key")));
        }
        pattern.calls.splice(..0, within.into_iter().map(|label| Call { label, key: Key::None }));
        if program.blocks().any(|(_, block)| pattern.covers_block(&block.name)) {
            let cause = format!("`{pattern}` is removed here, but still declared");
            return Err(Box::new(wrong(span, &cause, "delete its block")));
        }
        if destroy.is_none() {
            let cause = format!("`{pattern}` is forgotten, as in OpenTofu, where Terraform would delete it");
            let warning = Diagnostic::warning(Code::Lifecycle, span, cause);
            diagnostics.push(warning.cure("say which you mean, with `lifecycle { destroy = false }` or `true`"));
        }
        self.removals.push((pattern, destroy.unwrap_or(false)));
        Ok(())
    }

    /// Whether the object is to be deleted, if a `removed` block names it.
    pub fn removal(&self, address: &InstanceAddress) -> Option<bool> {
        let block = address.block();
        self.removals.iter().filter(|(pattern, _)| pattern.covers_block(&block)).map(|(_, destroy)| *destroy).min()
    }

    /// The error for an instance that the stack still has, though a block moves it away.
    pub fn still_declared(&self, address: &InstanceAddress) -> Option<Diagnostic> {
        let own = self.moves.iter().find(|own| own.translate(address).is_some())?;
        let cause = format!("`{address}` is moved away here, but still declared");
        Some(wrong(own.from.span, &cause, "remove the old declaration, or this block"))
    }

    /// Gives each object of the state the address that it has now.
    pub fn make(&mut self, state: &mut State, program: &Program, diagnostics: &mut Diagnostics) {
        let moved = |id: &ObjectId| {
            let (address, stated) = self.destination(&id.address, program);
            if let Some(last) = stated.last().filter(|_| address == id.address) {
                let cause = format!("this move brings `{address}` back to where it started");
                diagnostics.push(wrong(
                    *last,
                    &cause,
                    "remove the moves that lead away from the address that you want",
                ));
            }
            (address != id.address).then(|| (stated, id.clone(), address))
        };
        // Of two that end at one address, that further along a chain is the newer.
        let mut moved: Vec<_> = state.objects.keys().filter_map(moved).collect();
        moved.sort_by_key(|(stated, ..)| stated.len());
        let mut renamed: HashMap<String, BTreeSet<Rc<str>>> = HashMap::default();
        for (stated, old, address) in moved {
            let new = ObjectId { address, deposed: old.deposed.clone() };
            if state.objects.contains_key(&new) {
                let cause = format!("`{old}` cannot move to `{new}`, which the state has already, and so is deleted");
                diagnostics.extend(stated.last().map(|span| Diagnostic::warning(Code::State, *span, cause)));
            } else if let Some(record) = state.objects.remove(&old) {
                renamed.entry(old.address.block()).or_default().insert(new.address.block().into());
                self.origins.insert(new.address.clone(), old.address);
                state.objects.insert(new, record);
            }
        }
        // What is no longer declared must still be deleted before what it depends on.
        for record in state.objects.values_mut().filter(|_| !renamed.is_empty()) {
            let new = record.dependencies.iter().filter_map(|name| renamed.get(&**name)).flatten();
            let all: BTreeSet<_> = new.chain(&*record.dependencies).cloned().collect();
            record.dependencies = all.into_iter().collect();
        }
    }

    /// With the place of each block that was followed.
    fn destination(&self, address: &InstanceAddress, program: &Program) -> (InstanceAddress, Vec<Span>) {
        let (mut address, mut followed) = (address.clone(), Vec::new());
        while let Some((place, next)) = (self.moves.iter().enumerate())
            .filter(|(place, _)| !followed.contains(place))
            .find_map(|(place, own)| Some((place, own.translate(&address)?)))
        {
            address = next;
            followed.push(place);
        }
        let spans = followed.into_iter().filter_map(|place| Some(self.moves.get(place)?.from.span));
        (self.implied(&address, program).unwrap_or(address), spans.collect())
    }

    /// A block that gains `count` keeps its object as the first, and one that loses it keeps its first.
    fn implied(&self, address: &InstanceAddress, program: &Program) -> Option<InstanceAddress> {
        let adapted = |key: &Key, repetition: &Repetition, block: Pattern| match (key, repetition) {
            _ if self.moves.iter().any(|own| own.concerns(&block)) => key.clone(),
            (Key::None, Repetition::Count(_)) => Key::Index(0),
            (Key::Index(0), Repetition::Once | Repetition::Enabled(_)) => Key::None,
            _ => key.clone(),
        };
        let (mut site, mut calls) = (0, Vec::new());
        for (depth, call) in address.module.iter().enumerate() {
            let place = program.sites.get(site)?.names.get(&Reference::Module(call.label.clone()))?;
            let (declared, callee) = program.declarations.get(*place)?.call()?;
            let block = Pattern { calls: address.module.get(..=depth)?.to_vec(), resource: None };
            calls.push(Call { label: call.label.clone(), key: adapted(&call.key, &declared.repetition, block) });
            site = callee;
        }
        let block = Pattern { calls: calls.clone(), resource: Some((address.resource.clone(), Key::None)) };
        let key = program.block_of(address).map(|own| adapted(&address.key, &own.resource.repetition, block));
        let key = key.unwrap_or_else(|| address.key.clone());
        Some(InstanceAddress { module: calls.into(), resource: address.resource.clone(), key })
    }
}
