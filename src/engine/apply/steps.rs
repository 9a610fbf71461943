//! The steps that change one object, each between two lines of the journal.

use std::rc::Rc;
use std::time::Instant;

use super::Applier;
use crate::engine::address::ObjectId;
use crate::engine::events::{Event, Operation};
use crate::engine::plan::{Action, Item};
use crate::engine::provisioning::Provisioning;
use crate::engine::schedule::Jobs;
use crate::engine::state::{Dependencies, Record, Step};
use crate::engine::walk::Instance;
use crate::eval::Val;
use crate::model::wait::Role;
use crate::provider::{Applied, Report, Request};

/// What a step has done to the state, whether or not it has succeeded.
#[derive(Default)]
struct Effect {
    /// `None` removes the object.
    changes: Vec<(ObjectId, Option<Record>)>,
    /// The object that the step made, changed or deleted. `None` if it failed.
    value: Option<Val>,
}

impl Applier<'_> {
    pub(super) async fn instance(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        if instance.block.is_checked {
            return self.walk.glance(instance, false, report).await;
        }
        let (place, item) = self.plan.item(&instance.address).or_else(|| self.not_as_planned(&instance.address))?;
        let step = |operation| Step { operation, object: item.id.clone() };
        let value = match item.action {
            Action::None => {
                self.walk.preconditions(instance, report)?;
                let planned = item.change.as_ref().map(|change| &change.after);
                planned.or(item.prior.as_ref().map(|prior| &prior.value))?.clone()
            }
            Action::Read => {
                self.step(place, step(Operation::Read), report, async |report| self.read(instance, report).await)
                    .await?
            }
            Action::Add | Action::Update | Action::DeleteThenAdd | Action::AddThenDelete => {
                let operation = if item.action == Action::Update { Operation::Update } else { Operation::Add };
                let build = async |report: &mut Report| self.build(instance, place, item, report).await;
                self.step(place, step(operation), report, build).await?
            }
            Action::Delete | Action::Forget => return self.not_as_planned(&instance.address),
        };
        self.walk.conclude(instance, value, report)
    }

    pub(super) fn provider_for(&self, item: &Item) -> Option<usize> {
        let program = &self.walk.engine.program;
        let stored = || program.configuration_at(&self.store.borrow().state().objects.get(&item.id)?.provider);
        program.block_of(&item.id.address).map(|block| block.provider).or_else(stored)
    }

    pub(super) async fn departure(&self, place: usize, report: &mut Report) -> Option<()> {
        let item = self.plan.items.get(place)?;
        let id = match item.action {
            Action::AddThenDelete => {
                ObjectId { deposed: Some(self.deposed.borrow().get(&place)?.clone()), ..item.id.clone() }
            }
            _ => item.id.clone(),
        };
        let operation = if item.action == Action::Forget { Operation::Forget } else { Operation::Delete };
        let leave = async |report: &mut Report| match operation {
            Operation::Forget => Some(Effect { changes: vec![(id.clone(), None)], value: Some(Val::null()) }),
            _ => self.delete(&id, item, report).await,
        };
        self.step(place, Step { operation, object: id.clone() }, report, leave).await.map(drop)
    }

    /// `work` gives `None` if it has failed before it changed anything.
    async fn step(
        &self,
        place: usize,
        step: Step,
        report: &mut Report,
        work: impl AsyncFnOnce(&mut Report) -> Option<Effect>,
    ) -> Option<Val> {
        let (address, operation, started) = (step.object.to_string(), step.operation, Instant::now());
        let begun = self.store.borrow_mut().begin(&step);
        self.kept(begun)?;
        self.tell(Event::Begin { address: address.clone(), operation });
        let Effect { changes, value } = work(report).await.unwrap_or_default();
        let ended = self.store.borrow_mut().end(&step, changes);
        self.outcomes.borrow_mut().insert((place, operation), value.is_some());

        let (seconds, secrets) =
            ((started.elapsed().as_secs_f64() * 1000.0).round() / 1000.0, &self.walk.engine.secrets);
        self.tell(match &value {
            Some(value) => {
                secrets.borrow_mut().add(value);
                let id = value.get(&Val::verbatim("id")).filter(|id| !secrets.borrow().is_in(id));
                Event::Done { address, operation, seconds, id: id.and_then(|id| id.as_text().map(str::to_owned)) }
            }
            None => {
                let cause = report.diagnostics.iter().find(|said| said.blocks()).map_or("", |error| &error.cause);
                let cause = secrets.borrow().scrub(cause.strip_prefix(&format!("{address}: ")).unwrap_or(cause));
                Event::Failed { address, operation, seconds, cause }
            }
        });
        self.kept(ended).and(value)
    }

    pub(super) fn record(&self, id: &ObjectId) -> Option<Record> {
        self.store.borrow().state().objects.get(id).cloned()
    }

    async fn read(&self, instance: &Instance<'_>, report: &mut Report) -> Option<Effect> {
        let provider = Rc::clone(self.walk.provider_address(instance.block.provider)?);
        let (source, config) = self.walk.query(instance, report)?;
        let object = source.read(&config, report).await?;
        let record = Record::new(provider, source.store(&object), Dependencies::default());
        Some(Effect { changes: vec![(instance.address.current(), Some(record))], value: Some(object.value) })
    }

    async fn build(&self, instance: &Instance<'_>, place: usize, item: &Item, report: &mut Report) -> Option<Effect> {
        let (block, old) = (instance.block, self.record(&item.id));
        let provider = self.walk.provider_address(block.provider)?;
        let kind = self.walk.resource_type(block.provider, &instance.address, report)?;
        let config = self.walk.config(instance, report, |body, evaluation| kind.config(body, evaluation))?;
        let ignore_changes = &block.resource.lifecycle.ignore_changes;
        let request = Request { config: &config, prior: item.prior.as_ref(), ignore_changes };
        let Applied { object, succeeded } = kind.apply(item.change.as_ref()?, request, report).await;

        let (mut object, mut changes) = (object?, Vec::new());
        // An update that changes only what is sensitive leaves the output as it was.
        let is_open = item.change.as_ref().is_some_and(|change| !change.after.is_known());
        if let Some(role) = Role::of(block.resource).filter(|_| succeeded && is_open) {
            object = self.complete(role, &item.id, &config.value, object, report).await?;
        }
        let mut record = match old {
            Some(old) if item.action == Action::Update => old.updated(provider, kind.store(&object)),
            _ => {
                if let Some(old) = old {
                    let key: String = uuid::Uuid::new_v4().to_string().chars().take(8).collect();
                    self.deposed.borrow_mut().insert(place, key.clone());
                    changes.push((ObjectId { deposed: Some(key), ..item.id.clone() }, Some(old)));
                }
                let mut new = Record::new(Rc::clone(provider), kind.store(&object), Rc::clone(&block.dependencies));
                (new.is_tainted, new.create_before_destroy) = (!succeeded, block.create_before_destroy);
                new
            }
        };
        if succeeded {
            record.dependencies = Rc::clone(&block.dependencies);
        }
        let provisioning = Provisioning::after_adding(instance, &object.value);
        if succeeded && item.action != Action::Update && !provisioning.provisioners.is_empty() {
            // It is durably tainted while they run, so that a kill neither forgets it nor takes it for finished.
            let mut tainted = record.clone();
            tainted.is_tainted = true;
            changes.push((item.id.clone(), Some(tainted)));
            let step = Step { operation: Operation::Add, object: item.id.clone() };
            let ended = self.store.borrow_mut().end(&step, std::mem::take(&mut changes));
            self.kept(ended.and(self.forget_host_keys(&item.id)))?;
            self.settle().await?;
            self.walk.engine.secrets.borrow_mut().add(&object.value);
            self.provision(&provisioning, &instance.address, report).await?;
        }
        changes.push((item.id.clone(), Some(record)));
        Some(Effect { changes, value: succeeded.then_some(object.value) })
    }

    async fn delete(&self, id: &ObjectId, item: &Item, report: &mut Report) -> Option<Effect> {
        let (old, prior) = (self.record(id)?, item.prior.as_ref()?);
        let kind = self.walk.resource_type(self.provider_for(item)?, &id.address, report)?;
        if let Some(provisioning) = Provisioning::before_deleting(&self.walk.engine.program, id, &old, &prior.value) {
            self.provision(&provisioning, &id.address, report).await?;
        }
        let Applied { object, succeeded } = kind.destroy(prior, report).await;
        let succeeded = succeeded && self.kept(self.forget_host_keys(id)).is_some();
        let left = object.map(|object| old.updated(&old.provider, kind.store(&object)));
        Some(Effect { changes: vec![(id.clone(), left)], value: succeeded.then(|| prior.value.clone()) })
    }
}
