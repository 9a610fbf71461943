//! Carries a plan out. It walks the stack again, so that each instance gets the values of those before it.

mod order;
mod provisioners;
mod steps;
mod waits;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;

use super::Engine;
use super::address::InstanceAddress;
use super::events::{Event, Log, Operation, Timed, now};
use super::plan::{Action, Goal, Plan, Selection};
use super::schedule::{Gate, GivenUp, Hold, Jobs, Next, Schedule};
use super::signals::waits::{Handle, Listener};
use super::state::{Output, Store, StoreError};
use super::walk::{Job, Phase, ROOT, Spot, Walk};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::eval::Val;
use crate::maps::HashMap;
use crate::model::wait::Role;
use order::Order;

struct Applier<'a> {
    walk: Walk<'a>,
    plan: &'a Plan,
    order: Order,
    store: RefCell<&'a mut Store>,
    log: Log,
    observer: &'a dyn Fn(&Timed),
    /// Whether each step that was begun has succeeded, by its item's place.
    outcomes: RefCell<HashMap<(usize, Operation), bool>>,
    /// The key under which an item's old object waits to be deleted.
    deposed: RefCell<HashMap<usize, String>>,
    listener: Option<Listener>,
    /// The handles of wait conditions, by id.
    handles: RefCell<HashMap<String, Handle>>,
}

impl Engine<'_> {
    /// The store must hold the state that the plan was made from. `false` comes with an error.
    pub async fn apply(
        &self,
        mut plan: Plan,
        store: &mut Store,
        observer: &dyn Fn(&Timed),
        diagnostics: &mut Diagnostics,
    ) -> bool {
        self.plugins.versions.replace(plan.versions.clone());
        let Ok(listener) = self.open_listener(&plan).await.map_err(|failure| diagnostics.push(*failure)) else {
            return false;
        };
        let handles = RefCell::new(self.kept_handles(&plan));
        let order = Order::of(&plan, &self.program);
        let log = Log::open(store.path()).and_then(|log| store.start(std::mem::take(&mut plan.prior)).map(|()| log));
        let log = match log {
            Ok(log) => log,
            Err(error) => {
                diagnostics.push(StoreError::Io(error).diagnostic(store.path()));
                return false;
            }
        };
        let walk = Walk::new(self, Selection::new(&self.program, &plan.wish), Phase::Apply, plan.timestamp.clone());
        let (store, outcomes, deposed) = (RefCell::new(store), RefCell::default(), RefCell::default());
        let applier = Applier { walk, plan: &plan, order, store, log, observer, outcomes, deposed, listener, handles };
        let steps = plan.items.iter().map(|item| item.action.operations().len()).sum();
        applier.tell(Event::start(if plan.goal() == Goal::Destroy { "destroy" } else { "apply" }, steps));
        let is_complete = applier.listening(applier.run()).await.is_some();
        applier.close(is_complete);
        let is_sound = applier.walk.conclude_walk(is_complete, diagnostics);
        applier.sum_up(is_sound);
        is_sound
    }
}

impl Applier<'_> {
    async fn run(&self) -> Option<()> {
        self.move_host_keys()?;
        self.walk.start_functions().await?;
        let mut roots = Vec::from_iter((self.plan.goal() == Goal::Build).then_some(Job::Module(ROOT)));
        for (place, item) in self.plan.items.iter().enumerate() {
            roots.extend((item.action.deletes() || item.action == Action::Forget).then_some(Job::Departure(place)));
            roots.extend((item.action.builds() || item.action == Action::Read).then_some(Job::Arrival(place)));
        }
        let mut schedule = Schedule::default();
        let is_complete = schedule.run(roots, self, self.walk.engine.setup.parallelism.get()).await;
        let cycles = schedule.given_up.iter().filter(|given_up| given_up.hold == Hold::Recorded);
        self.walk.diagnostics.borrow_mut().extend(cycles.map(|given_up| self.cycle(given_up)));
        is_complete.then_some(())
    }

    fn cycle(&self, given_up: &GivenUp<Job>) -> Diagnostic {
        let name = |job: &Job| match job {
            Job::Departure(place) => Some(format!("`{}`", self.plan.items.get(*place)?.id.address.block())),
            _ => None,
        };
        let names: BTreeSet<_> = given_up.cycle.iter().filter_map(name).collect();
        let names = Vec::from_iter(names).join(", ");
        let cause = format!("the state's order for deleting {names} is a cycle, so a part of it was not kept");
        Diagnostic::warning(Code::Cycle, Span::NONE, cause)
    }

    /// Stores the outputs, and leaves everything in the state file.
    fn close(&self, is_complete: bool) {
        let mut store = self.store.borrow_mut();
        for (name, &declaration) in self.walk.engine.program.sites.first().into_iter().flat_map(|root| &root.outputs) {
            if let Some(value) = self.walk.value(Spot { frame: ROOT, declaration }).filter(Val::is_known) {
                store.set_output(name, (!value.is_null()).then(|| Output::of(&value)));
            }
        }
        self.plan.dropped_outputs.iter().filter(|_| is_complete).for_each(|name| store.set_output(name, None));
        if let Err(error) = store.close() {
            let error = StoreError::Io(error).diagnostic(store.path());
            self.walk.fail::<()>(match store.rescue() {
                Ok(copy) => error.cure(format!("all that was built is in {}; put it in its place", copy.display())),
                Err(_) => error.cure("make room on the disk; the next run reads what the journal holds"),
            });
        }
    }

    fn sum_up(&self, ok: bool) {
        let (outcomes, mut skipped) = (self.outcomes.borrow(), 0);
        for (place, item) in self.plan.items.iter().enumerate() {
            for &operation in item.action.operations().iter().filter(|own| !outcomes.contains_key(&(place, **own))) {
                self.tell(Event::Skipped { address: item.id.to_string(), operation });
                skipped += 1;
            }
        }
        let done =
            |wanted| outcomes.iter().filter(|((_, operation), is_done)| **is_done && *operation == wanted).count();
        let [added, updated, deleted] = [Operation::Add, Operation::Update, Operation::Delete].map(done);
        let failed = outcomes.values().filter(|is_done| !**is_done).count();
        self.tell(Event::End { ok, added, updated, deleted, failed, skipped });
    }

    fn tell(&self, event: Event) {
        let event = Timed { time: now(), event };
        if let Err(error) = self.log.write(&event) {
            let cause = format!("the log of events is not complete: {error}");
            self.walk.diagnostics.borrow_mut().push(Diagnostic::warning(Code::State, Span::NONE, cause));
        }
        (self.observer)(&event);
    }

    /// Nothing more is begun once the state cannot be kept.
    fn kept<T>(&self, written: io::Result<T>) -> Option<T> {
        written.map_err(StoreError::Io).map_or_else(
            |error| {
                self.walk.engine.stop();
                self.walk.fail(error.diagnostic(self.store.borrow().path()))
            },
            Some,
        )
    }

    fn not_as_planned<T>(&self, address: &InstanceAddress) -> Option<T> {
        let cause = format!("whether there is `{address}` has changed since the plan was made");
        let error = Diagnostic::error(Code::BadValue, self.walk.engine.program.span_of(address), cause);
        self.walk.fail(error.cure("plan again"))
    }

    fn approach_instance(&self, spot: Spot, place: usize, gate: &mut Gate<Job>) -> Option<Next> {
        let instance = self.walk.instance(spot, place)?;
        let is_selected = self.walk.selection.has(&instance.address, Some(spot.declaration));
        if self.plan.goal() != Goal::Build || (!is_selected && self.walk.selection.shows(spot.declaration)) {
            instance.define(self.plan.recalled.iter().find(|own| own.0 == instance.address)?.1.clone());
            return Some(Next::Done);
        }
        if !is_selected {
            return Some(Next::Done);
        }
        if instance.block.is_checked {
            gate.need(Job::Module(ROOT));
        } else if let Some((item, _)) = self.plan.item(&instance.address) {
            self.order.waits(Job::Arrival(item)).iter().for_each(|(job, hold)| gate.hold(*job, *hold));
        }
        Some(match self.walk.advance(Job::Instance(spot, place), gate)? {
            Next::Perform if Role::of(instance.block.resource) == Some(Role::Condition) => Next::Await,
            next => next,
        })
    }
}

impl Jobs<Job> for Applier<'_> {
    fn advance(&self, job: Job, gate: &mut Gate<Job>) -> Option<Next> {
        let next = match job {
            Job::Instance(spot, place) => return self.approach_instance(spot, place, gate),
            Job::Arrival(place) => {
                let address = &self.plan.items.get(place)?.id.address;
                let instance = self.walk.seek(address, gate)?.or_else(|| self.not_as_planned(address))?;
                gate.need(instance);
                return gate.pass().map(|()| Next::Done);
            }
            Job::Departure(place) => {
                let item = self.plan.items.get(place)?;
                if item.action != Action::Forget {
                    gate.need(Job::Provider(self.provider_for(item)?));
                }
                Next::Perform
            }
            Job::Barrier(_) => Next::Done,
            _ => return self.walk.advance(job, gate),
        };
        self.order.waits(job).iter().for_each(|(job, hold)| gate.hold(*job, *hold));
        gate.pass().map(|()| next)
    }

    async fn perform(&self, job: Job) -> Option<()> {
        match job {
            Job::Provider(place) => self.walk.provider(place).await,
            Job::Instance(spot, place) => {
                let instance = self.walk.instance(spot, place)?;
                self.walk
                    .about(&instance.address.current(), async |report| self.instance(&instance, report).await)
                    .await
            }
            Job::Departure(place) => {
                let id = &self.plan.items.get(place)?.id;
                self.walk.about(id, async |report| self.departure(place, report).await).await
            }
            _ => None,
        }
    }

    /// One sync serves all steps that have ended since the last one began.
    async fn settle(&self) -> Option<()> {
        let unsynced = self.store.borrow_mut().unsynced();
        let Some(journal) = self.kept(unsynced)? else { return Some(()) };
        let synced = tokio::task::spawn_blocking(move || journal.sync_data()).await;
        self.kept(synced.map_err(io::Error::other).and_then(|synced| synced))
    }

    fn is_stopping(&self) -> bool {
        self.walk.engine.is_stopping.get()
    }
}
