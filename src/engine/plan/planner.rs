//! The walk of a plan: first all that the stack declares, then what is left in the state.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::moves::Moves;
use super::{Delta, Goal, Item, Plan, Recalled, Selection, Wish};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::engine::Engine;
use crate::engine::address::{InstanceAddress, ObjectId, Pattern};
use crate::engine::events::now;
use crate::engine::program::Need;
use crate::engine::schedule::{Gate, Jobs, Next, Schedule};
use crate::engine::state::State;
use crate::engine::walk::{Instance, Job, Phase, ROOT, Spot, Walk};
use crate::eval::Val;
use crate::expand::Key;
use crate::maps::{HashMap, HashSet};
use crate::model::Reference;

pub struct Planner<'a> {
    pub walk: Walk<'a>,
    pub wish: &'a Wish,
    pub moves: Moves,
    /// Becomes the plan's prior state.
    pub state: RefCell<State>,
    /// Each block of the stored state, with one that it depended on.
    pub stored_order: HashSet<(Rc<str>, Rc<str>)>,
    pub items: RefCell<BTreeMap<ObjectId, Item>>,
    pub drift: RefCell<Vec<Delta<ObjectId>>>,
    pub recalled: RefCell<Vec<Recalled>>,
    /// The id to import each instance from, and where that is written.
    pub imports: RefCell<HashMap<InstanceAddress, (String, Span)>>,
    /// The objects that the first walk has not claimed.
    pub leftovers: Vec<ObjectId>,
    /// The instances that change, and the values of their blocks.
    pub changed: RefCell<HashSet<Job>>,
    /// The blocks in which an instance is updated or replaced.
    pub altered: RefCell<HashSet<Spot>>,
    /// The jobs that have something changed among all that they need, directly or not.
    downstream: RefCell<HashSet<Job>>,
}

impl Engine<'_> {
    /// Changes nothing. `None` comes with an error.
    pub async fn plan(&self, stored: &State, wish: Wish, diagnostics: &mut Diagnostics) -> Option<Plan> {
        let (mut state, mut moves) = (stored.clone(), Moves::of(&self.program, diagnostics));
        moves.make(&mut state, &self.program, diagnostics);
        if diagnostics.has_errors() {
            return None;
        }
        let timestamp = now();
        let walk = Walk::new(self, Selection::new(&self.program, &wish), Phase::Plan, timestamp.clone());
        let mut planner = Planner::new(walk, &wish, moves, state);
        let is_complete = planner.run().await.is_some();
        if !planner.walk.conclude_walk(is_complete, diagnostics) {
            return None;
        }
        let (outputs, dropped_outputs) = planner.outputs(stored);
        let Planner { state, items, drift, recalled, .. } = planner;
        let (items, mut drift) = (items.into_inner().into_values().collect(), drift.into_inner());
        drift.sort_by(|one, other| one.subject.cmp(&other.subject));
        let (prior, recalled) = (state.into_inner(), recalled.into_inner());
        let versions = self.plugins.versions.borrow().clone();
        Some(Plan { wish, timestamp, versions, prior, items, recalled, dropped_outputs, drift, outputs })
    }
}

impl<'a> Planner<'a> {
    fn new(walk: Walk<'a>, wish: &'a Wish, moves: Moves, state: State) -> Self {
        let mut stored_order = HashSet::default();
        for (id, record) in state.objects.iter().filter(|(_, record)| !record.dependencies.is_empty()) {
            let block: Rc<str> = id.address.block().into();
            stored_order.extend(record.dependencies.iter().map(|needed| (Rc::clone(&block), Rc::clone(needed))));
        }
        let (items, drift, recalled, imports, leftovers, changed, altered, downstream) = Default::default();
        let state = RefCell::new(state);
        Self {
            walk,
            wish,
            moves,
            state,
            stored_order,
            items,
            drift,
            recalled,
            imports,
            leftovers,
            changed,
            altered,
            downstream,
        }
    }

    async fn run(&mut self) -> Option<()> {
        self.walk.start_functions().await?;
        let (mut schedule, parallelism) = (Schedule::default(), self.walk.engine.setup.parallelism.get());
        if self.wish.goal == Goal::Build {
            schedule.run([Job::Module(ROOT)], self, parallelism).await.then_some(())?;
        }
        self.leftovers = self.find_leftovers();
        schedule.run((0..self.leftovers.len()).map(Job::Departure), self, parallelism).await.then_some(())?;
        self.walk.diagnostics.borrow_mut().extend(self.unmet_wishes());
        Some(())
    }

    fn unmet_wishes(&self) -> Vec<Diagnostic> {
        let (items, mut found) = (self.items.borrow(), self.unused_imports());
        let is_planned = |named: &Pattern| items.values().any(|own| own.change.is_some() && named.is(&own.id.address));
        for named in self.wish.replace.iter().filter(|named| !is_planned(named)) {
            let cause = format!("`--replace` names `{named}`, which is no instance in this plan");
            let error = Diagnostic::error(Code::UnknownResource, Span::NONE, cause);
            found.push(error.cure("name one instance, with its key if it has one"));
        }
        let state = self.state.borrow();
        for target in &self.wish.targets {
            if !items.keys().chain(state.objects.keys()).any(|id| target.covers(&id.address)) {
                let cause = format!("`--target` names `{target}`, which has no instance");
                found.push(Diagnostic::warning(Code::UnknownResource, Span::NONE, cause));
            }
        }
        // The state would have them under their new address, with no provider having seen them.
        let seen: HashSet<_> = self.leftovers.iter().chain(items.keys()).map(|id| &id.address).collect();
        let left_out = self.moves.origins.keys().filter(|new| new.is_managed() && !seen.contains(new));
        for address in left_out.collect::<BTreeSet<_>>() {
            let cause = format!("`{address}` has moved there, but the targets leave it out");
            found.push(Diagnostic::error(Code::State, Span::NONE, cause).cure("add it with `--target`"));
        }
        found
    }

    /// The outputs that change, and the names of those that go.
    fn outputs(&self, stored: &State) -> (Vec<Delta<String>>, Vec<String>) {
        let program = &self.walk.engine.program;
        let declared = |name: &str| program.sites.first()?.outputs.get(name).copied();
        let deleted = self.items.borrow().keys().filter_map(|id| program.place_of(&id.address.block())).collect();
        let goes = |name: &&String| match (self.wish.goal, self.wish.targets.is_empty()) {
            (Goal::Build, is_whole) => is_whole && declared(name).is_none(),
            (Goal::Destroy, is_whole) => is_whole || !program.ancestors(declared(name)).is_disjoint(&deleted),
            (Goal::Drift, _) => false,
        };
        let dropped: Vec<_> = stored.outputs.keys().filter(goes).cloned().collect();
        let planned = program.stack.root.outputs.iter().filter_map(|output| {
            Some((output.name.clone(), self.walk.value(Spot { frame: ROOT, declaration: declared(&output.name)? })?))
        });
        let deltas =
            planned.chain(dropped.iter().map(|name| (name.clone(), Val::null()))).filter_map(|(name, after)| {
                let before = stored.outputs.get(&name).and_then(|output| output.decoded()).unwrap_or_else(Val::null);
                let is_marked_alike = before.has_sensitive() == after.has_sensitive() || after.is_null();
                (before != after || !is_marked_alike).then_some(Delta { subject: name, before, after })
            });
        (deltas.collect(), dropped)
    }

    pub fn mark_changed(&self, instance: &Instance) {
        self.changed.borrow_mut().extend([Job::Instance(instance.spot, instance.place), Job::Value(instance.spot)]);
    }

    /// Whether a data source must wait for the apply although its arguments are known, by Terraform's rules.
    pub fn awaits_changes(&self, instance: &Instance) -> bool {
        let (changed, downstream) = (self.changed.borrow(), self.downstream.borrow());
        let lifecycle = &instance.block.resource.lifecycle;
        if !(lifecycle.preconditions.is_empty() && lifecycle.postconditions.is_empty())
            && downstream.contains(&Job::Instance(instance.spot, instance.place))
        {
            return true;
        }
        let waits = |frame: usize, need: &Need, names: &[(Reference, Val)]| {
            let jobs = self.walk.jobs(frame, need, names).unwrap_or_default();
            match self.walk.declaration(need.declaration) {
                Some(own) if own.block.is_none() => need.is_order && jobs.iter().any(|job| downstream.contains(job)),
                Some(own) => (need.is_order || own.is_managed()) && jobs.iter().any(|job| changed.contains(job)),
                None => false,
            }
        };
        let call = |frame: usize| {
            let frame = self.walk.frame(frame)?;
            let call = self.walk.declaration(self.walk.engine.program.sites.get(frame.site)?.call?)?;
            Some((frame.caller.as_ref()?.0, call))
        };
        let mut calls = std::iter::successors(call(instance.spot.frame), |(frame, _)| call(*frame));
        instance.block.needs.iter().any(|need| waits(instance.spot.frame, need, &instance.turn.names))
            || calls.any(|(frame, call)| call.needs.iter().any(|need| need.is_order && waits(frame, need, &[])))
    }

    /// A block changes too when it loses an instance.
    fn note_lost_instances(&self, spot: Spot) -> Option<()> {
        let (block, expanded) = (self.walk.engine.program.block(spot.declaration)?, self.walk.expanded(spot)?);
        let (module, resource) = (Rc::clone(&self.walk.frame(spot.frame)?.path), block.resource.address.clone());
        let (first, state) = (InstanceAddress { module, resource, key: Key::None }, self.state.borrow());
        let stored = state.objects.range(first.current()..).map(|(id, _)| &id.address);
        let mut stored = stored.take_while(|own| own.resource == first.resource && own.module == first.module);
        if first.is_managed() && stored.any(|own| !expanded.has(&own.key)) {
            self.changed.borrow_mut().insert(Job::Value(spot));
        }
        Some(())
    }
}

impl Jobs<Job> for Planner<'_> {
    fn advance(&self, job: Job, gate: &mut Gate<Job>) -> Option<Next> {
        let next = match job {
            Job::Imports(declaration) => self.find_imports(declaration, gate).map(|()| Next::Done),
            Job::Departure(place) => self.approach_departure(place, gate),
            Job::Instance(spot, place) => {
                let instance = self.walk.instance(spot, place)?;
                let selection = &self.walk.selection;
                if !selection.has(&instance.address, Some(spot.declaration)) && !selection.shows(spot.declaration) {
                    return Some(Next::Done);
                }
                if !instance.block.imports.is_empty() && self.wish.goal == Goal::Build {
                    gate.need(Job::Imports(spot.declaration));
                }
                self.walk.advance(job, gate)
            }
            _ => self.walk.advance(job, gate),
        }?;
        if let Job::Expand(spot) = job {
            self.note_lost_instances(spot);
        }
        let (changed, mut downstream) = (self.changed.borrow(), self.downstream.borrow_mut());
        if gate.met.iter().any(|met| changed.contains(met) || downstream.contains(met)) {
            downstream.insert(job);
        }
        Some(next)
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
                let id = self.leftovers.get(place)?;
                self.walk.about(id, async |report| self.departure(id, report).await).await
            }
            _ => None,
        }
    }

    fn is_stopping(&self) -> bool {
        self.walk.engine.is_stopping.get()
    }
}
