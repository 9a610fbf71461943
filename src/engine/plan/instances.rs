//! Plans one instance that the stack declares.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::planner::Planner;
use super::{Action, Delta, Goal, Item, Reason, Recalled};
use crate::diagnostics::{Code, Diagnostic};
use crate::engine::address::{InstanceAddress, ObjectId, Pattern, Segment, segments};
use crate::engine::program::{Block, Program};
use crate::engine::provisioning::Provisioning;
use crate::engine::state::{Dependencies, Record};
use crate::engine::walk::{Instance, key_of};
use crate::eval::{self, Val};
use crate::expand::Key;
use crate::model::{Expr, Reference, Type};
use crate::provider::{self, Change, Force, Object, Report, Request, ResourceType};

impl Planner<'_> {
    pub async fn instance(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        let is_selected = self.walk.selection.has(&instance.address, Some(instance.spot.declaration));
        if self.wish.goal != Goal::Build || !is_selected {
            return self.recall(instance, report).await;
        }
        if let Some(error) = self.moves.still_declared(&instance.address) {
            return self.walk.fail(error);
        }
        match instance.address.is_managed() {
            true => self.managed(instance, report).await,
            false if instance.block.is_checked => {
                self.walk.glance(instance, self.awaits_changes(instance), report).await
            }
            false => self.data(instance, report).await,
        }
    }

    /// Finds the value that an instance has now, for a provider's configuration or an output.
    async fn recall(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        let id = instance.address.current();
        if instance.address.is_managed() {
            let kind = self.walk.resource_type(instance.block.provider, &id.address, report)?;
            let record = self.state.borrow().objects.get(&id).cloned();
            let object = match record {
                Some(record) => kind.refresh(&self.upgraded(&id, &record, &kind, report).await?, report).await?,
                None => None,
            };
            instance.define(object.map_or_else(|| Val::anonymous(kind.ty()), |object| object.value));
        } else {
            self.walk.glance(instance, false, report).await?;
        }
        self.recalled.borrow_mut().push(Recalled(id.address, instance.value()?));
        Some(())
    }

    async fn data(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        let ((source, config), id) = (self.walk.query(instance, report)?, instance.address.current());
        let deferral = match config.value.is_known() {
            true => self.awaits_changes(instance).then_some(Reason::AwaitsChanges),
            false => Some(Reason::UnknownArguments),
        };
        let (item, value) = if let Some(reason) = deferral {
            source.validate(&config, report).await.then_some(())?;
            self.mark_changed(instance);
            let value = source.deferred(&config);
            (Item { expected: Some(value.clone()), ..Item::new(id.clone(), Action::Read, None, vec![reason]) }, value)
        } else {
            let object = source.read(&config, report).await?;
            let provider = Rc::clone(self.walk.provider_address(instance.block.provider)?);
            let record = Record::new(provider, source.store(&object), Dependencies::default());
            self.state.borrow_mut().objects.insert(id.clone(), record);
            (Item::new(id.clone(), Action::None, Some(object.clone()), Vec::new()), object.value)
        };
        self.items.borrow_mut().insert(id, item);
        self.walk.conclude(instance, value, report)
    }

    async fn managed(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        let (Instance { block, address, .. }, id) = (instance, instance.address.current());
        let kind = self.walk.resource_type(block.provider, address, report)?;
        let config = self.walk.config(instance, report, |body, evaluation| kind.config(body, evaluation))?;
        let mut reasons = Vec::from_iter(self.moves.origins.get(address).cloned().map(Reason::Moved));
        let is_stored = self.state.borrow().objects.contains_key(&id);
        let prior = if is_stored {
            self.refreshed(&id, block.provider, &kind, report).await?
        } else {
            self.imported(instance, &kind, &mut reasons, report).await?
        };

        let is_tainted = self.state.borrow().objects.get(&id).is_some_and(|record| record.is_tainted);
        let (force, forced_by) = match self.trigger(instance, report)? {
            _ if prior.is_none() => (Force::No, None),
            _ if is_tainted => (Force::Tainted, Some(Reason::Tainted)),
            _ if self.wish.replace.iter().any(|named| named.is(address)) => (Force::Replace, Some(Reason::Requested)),
            Some(trigger) => (Force::Replace, Some(Reason::Triggered(trigger))),
            None => (Force::No, None),
        };
        let ignore_changes = &block.resource.lifecycle.ignore_changes;
        let change =
            kind.plan(Request { config: &config, prior: prior.as_ref(), ignore_changes }, force, report).await?;
        let action = match change.action {
            provider::Action::None => Action::None,
            provider::Action::Create => Action::Add,
            provider::Action::Update => Action::Update,
            provider::Action::Replace if block.create_before_destroy => Action::AddThenDelete,
            provider::Action::Replace => Action::DeleteThenAdd,
        };
        reasons.extend(forced_by.or_else(|| reason(&change, is_stored)));
        if action.deletes() {
            self.allow_deletion(block, address)?;
        }
        if action != Action::None {
            self.mark_changed(instance);
        } else if let Some(record) = self.state.borrow_mut().objects.get_mut(&id) {
            record.dependencies = Rc::clone(&block.dependencies);
        }
        if action != Action::None && action != Action::Add {
            self.altered.borrow_mut().insert(instance.spot);
        }
        let (value, mut provisioners) = (change.after.clone(), Vec::new());
        if let Some(prior) = prior.as_ref().filter(|_| action == Action::DeleteThenAdd) {
            provisioners = self.list_before_deleting(&id, &prior.value)?;
        }
        if action.builds() && action != Action::Update {
            provisioners.extend(self.list(&Provisioning::after_adding(instance, &value), address)?);
        }
        self.items
            .borrow_mut()
            .insert(id.clone(), Item { change: Some(change), provisioners, ..Item::new(id, action, prior, reasons) });
        self.walk.conclude(instance, value, report)
    }

    pub fn allow_deletion(&self, block: &Block, address: &InstanceAddress) -> Option<()> {
        if !block.resource.lifecycle.prevent_destroy {
            return Some(());
        }
        let cause = format!("this plan would delete `{address}`, which has `prevent_destroy`");
        let error = Diagnostic::error(Code::Lifecycle, block.resource.span, cause);
        self.walk.fail(error.cure("undo the change, leave it out with `--target`, or remove the protection"))
    }

    async fn upgraded(
        &self,
        id: &ObjectId,
        record: &Record,
        kind: &ResourceType,
        report: &mut Report,
    ) -> Option<Object> {
        let old = self.moves.origins.get(&id.address).map(|old| &old.resource.type_name);
        match old.filter(|old| **old != id.address.resource.type_name).zip(Program::source_at(&record.provider)) {
            Some((old, source)) => kind.moved_from(&source, old, &record.stored, report).await,
            None => kind.upgrade(&record.stored, report).await,
        }
    }

    /// Brings a stored object up to date, also in the prior state. `Some(None)` if it is gone.
    pub async fn refreshed(
        &self,
        id: &ObjectId,
        provider: usize,
        kind: &ResourceType,
        report: &mut Report,
    ) -> Option<Option<Object>> {
        let record = self.state.borrow().objects.get(id)?.clone();
        let before = self.upgraded(id, &record, kind, report).await?;
        let found = kind.refresh(&before, report).await?;
        let after = found.as_ref().map_or_else(Val::null, |object| object.value.clone());
        self.walk.engine.secrets.borrow_mut().add(&before.value);
        if before.value != after {
            self.walk.engine.secrets.borrow_mut().add(&after);
            self.drift.borrow_mut().push(Delta { subject: id.clone(), before: before.value, after });
        }
        let Some(object) = found else {
            self.state.borrow_mut().objects.remove(id);
            return Some(None);
        };
        let mut record = record.updated(self.walk.provider_address(provider)?, kind.store(&object));
        if let Some(block) = self.walk.engine.program.block_of(&id.address) {
            record.dependencies = self.dependencies(&record, block);
            record.create_before_destroy = block.create_before_destroy;
        }
        self.state.borrow_mut().objects.insert(id.clone(), record);
        Some(Some(object))
    }

    /// Until an object is changed, it may depend on what it was built with as well as on what its block names now.
    pub fn dependencies(&self, record: &Record, block: &Block) -> Dependencies {
        if record.dependencies == block.dependencies {
            return Rc::clone(&block.dependencies);
        }
        let is_reversed = |needed: &Rc<str>| self.stored_order.contains(&(Rc::clone(needed), Rc::clone(&block.name)));
        let declared = block.dependencies.iter().filter(|needed| !is_reversed(needed));
        declared.chain(&*record.dependencies).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The first entry of `replace_triggered_by` that changes.
    fn trigger(&self, instance: &Instance, report: &mut Report) -> Option<Option<String>> {
        for entry in &instance.block.resource.lifecycle.replace_triggered_by {
            let segments = self.walk.within(instance, report, |evaluation| {
                segments(entry, &mut |key: &Expr| key_of(&eval::compute(key, evaluation).ok()?))
            })?;
            let named = segments.as_deref().and_then(Pattern::leading);
            let Some(changes) = named.as_ref().and_then(|(pattern, path)| self.changes(instance, pattern, path)) else {
                let cause = "this names no instance of a resource in this module";
                let error = Diagnostic::error(Code::BadValue, entry.span, cause);
                return self.walk.fail(error.cure("name a resource, an instance or an attribute, with known keys"));
            };
            if changes {
                return Some(named.map(|(pattern, _)| pattern.to_string()));
            }
        }
        Some(None)
    }

    fn changes(&self, from: &Instance, pattern: &Pattern, path: &[Segment]) -> Option<bool> {
        let (resource, key) = pattern.resource.clone().filter(|_| pattern.calls.is_empty())?;
        if key == Key::None && path.is_empty() {
            let spot = self.walk.spot(from.spot.frame, &Reference::Resource(resource))?;
            return Some(self.altered.borrow().contains(&spot));
        }
        let address = InstanceAddress { module: Rc::clone(&from.address.module), resource, key };
        let items = self.items.borrow();
        let change = items.get(&address.current())?.change.as_ref()?;
        let part = |whole: &Val| {
            path.iter().try_fold(whole.clone(), |value, segment| match segment {
                Segment::Name(name) | Segment::Key(Key::Name(name)) => value.get(&Val::verbatim(name)),
                Segment::Key(Key::Index(index)) => value.get(&Val::from(*index)),
                Segment::Key(_) => Some(Val::anonymous(&Type::Any)),
            })
        };
        let is_altered = matches!(change.action, provider::Action::Update | provider::Action::Replace);
        Some(is_altered && (path.is_empty() || part(&change.before) != part(&change.after)))
    }
}

fn reason(change: &Change, was_stored: bool) -> Option<Reason> {
    match change.action {
        provider::Action::None => None,
        provider::Action::Create => Some(if was_stored { Reason::GoneOutside } else { Reason::New }),
        provider::Action::Update => Some(Reason::Differs),
        provider::Action::Replace => {
            // Only the attribute is named, since a key below it may be a secret.
            let first = |path: &provider::Path| provider::Path(path.0.iter().take(1).cloned().collect()).to_string();
            let mut names: BTreeSet<_> = change.replace_paths.iter().map(first).collect();
            // The legacy SDK adds it to any other cause.
            if names.len() > 1 {
                names.remove("id");
            }
            Some(Reason::CannotUpdate(names.into_iter().collect()))
        }
    }
}
