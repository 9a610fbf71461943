//! The jobs that a plan and an apply share: values, the instances of blocks and modules, and providers.
//!
//! Each instance is a job of its own, and waits for the instances that it reads.

mod values;
mod view;

pub use view::key_of;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::Engine;
use super::address::{Call, InstanceAddress};
use super::plan::Selection;
use super::program::{Block, Declaration, Need};
use super::schedule::{Gate, Next};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::eval::Val;
use crate::expand::{Key, Task, Turn, Turns};
use crate::maps::HashMap;
use crate::model::{Body, Reference};

/// A declaration in one instance of its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub frame: usize,
    pub declaration: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// All that an instance of a module holds, by its frame.
    Module(usize),
    /// The value of a declaration, with all instances if it has any.
    Value(Spot),
    /// Which instances a resource or a call has.
    Expand(Spot),
    /// The instance of a resource at this place among them.
    Instance(Spot, usize),
    /// A running provider, by the place of its configuration.
    Provider(usize),
    /// In a plan, the imports into a resource.
    Imports(usize),
    /// An object of the state that is to go, by its place in the phase's own list.
    Departure(usize),
    /// In an apply, the instance of the plan's item at this place.
    Arrival(usize),
    /// In an apply, a group of steps that others wait for.
    Barrier(usize),
}

pub const ROOT: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Plan,
    Apply,
}

/// One instance of a module.
pub struct Frame {
    pub site: usize,
    pub path: Rc<[Call]>,
    /// The caller's frame, and the turn of its call.
    pub caller: Option<(usize, Turn)>,
}

/// The instances of a resource or a call.
pub struct Expanded {
    pub turns: Turns,
    places: HashMap<Key, usize>,
    /// The frame of a call's first instance. The others follow it.
    first_frame: usize,
    values: RefCell<Vec<Option<Val>>>,
    /// A resource's body, with what is the same for all instances computed once.
    hoisted: OnceCell<(Body, Vec<(Reference, Val)>)>,
}

/// One instance of a resource.
pub struct Instance<'a> {
    pub spot: Spot,
    pub place: usize,
    pub block: &'a Block<'a>,
    pub address: InstanceAddress,
    pub turn: Turn,
    expanded: Rc<Expanded>,
}

pub struct Walk<'a> {
    pub engine: &'a Engine<'a>,
    pub selection: Selection,
    phase: Phase,
    /// What `plantimestamp` gives.
    timestamp: String,
    frames: RefCell<Vec<Rc<Frame>>>,
    values: RefCell<HashMap<Spot, Val>>,
    expanded: RefCell<HashMap<Spot, Rc<Expanded>>>,
    /// The frame of each configuration's `provider` block.
    provider_frames: RefCell<HashMap<usize, usize>>,
    pub diagnostics: RefCell<Diagnostics>,
}

impl<'a> Walk<'a> {
    pub fn new(engine: &'a Engine<'a>, selection: Selection, phase: Phase, timestamp: String) -> Self {
        let frames = RefCell::new(vec![Rc::new(Frame { site: 0, path: Rc::default(), caller: None })]);
        let (values, expanded, provider_frames, diagnostics) = Default::default();
        Self { engine, selection, phase, timestamp, frames, values, expanded, provider_frames, diagnostics }
    }

    pub fn frame(&self, frame: usize) -> Option<Rc<Frame>> {
        self.frames.borrow().get(frame).cloned()
    }

    pub fn declaration(&self, place: usize) -> Option<&'a Declaration<'a>> {
        self.engine.program.declarations.get(place)
    }

    pub fn expanded(&self, spot: Spot) -> Option<Rc<Expanded>> {
        self.expanded.borrow().get(&spot).cloned()
    }

    pub fn value(&self, spot: Spot) -> Option<Val> {
        self.values.borrow().get(&spot).cloned()
    }

    pub fn instance(&self, spot: Spot, place: usize) -> Option<Instance<'a>> {
        let (block, expanded) = (self.engine.program.block(spot.declaration)?, self.expanded(spot)?);
        let turn = expanded.turns.each.get(place)?.clone();
        let (module, resource) = (Rc::clone(&self.frame(spot.frame)?.path), block.resource.address.clone());
        let address = InstanceAddress { module, resource, key: turn.key.clone() };
        Some(Instance { spot, place, block, address, turn, expanded })
    }

    /// Always `None`, so that a job can end with it.
    pub fn fail<T>(&self, error: Diagnostic) -> Option<T> {
        self.diagnostics.borrow_mut().push(error);
        None
    }

    pub fn advance(&self, job: Job, gate: &mut Gate<Job>) -> Option<Next> {
        match job {
            Job::Module(frame) => self.module(frame, gate)?,
            Job::Value(spot) => self.define(spot, gate)?,
            Job::Expand(spot) => self.expand(spot, gate)?,
            Job::Instance(spot, place) => {
                let Instance { block, turn, .. } = self.instance(spot, place)?;
                gate.need(Job::Expand(spot));
                gate.need(Job::Provider(block.provider));
                return self.wait(spot.frame, &block.needs, &turn.names, gate).map(|()| Next::Perform);
            }
            Job::Provider(place) => {
                if let Some(declaration) = self.engine.program.configurations.get(place)?.declaration {
                    let frame = self.only_frame(self.declaration(declaration)?.site, gate)?;
                    self.wait(frame, &self.declaration(declaration)?.needs, &[], gate)?;
                    self.provider_frames.borrow_mut().insert(place, frame);
                }
                return Some(if self.engine.plugins.is_final(place) { Next::Done } else { Next::Perform });
            }
            Job::Imports(_) | Job::Departure(_) | Job::Arrival(_) | Job::Barrier(_) => return None,
        }
        Some(Next::Done)
    }

    fn module(&self, frame: usize, gate: &mut Gate<Job>) -> Option<()> {
        let members = &self.engine.program.sites.get(self.frame(frame)?.site)?.members;
        for &declaration in members.iter().filter(|member| self.selection.includes(**member)) {
            match self.declaration(declaration)? {
                own if own.is_awaited() => gate.need(Job::Value(Spot { frame, declaration })),
                Declaration { task: Task::Provider(_), .. } => {}
                _ => gate.ask(Job::Value(Spot { frame, declaration })),
            }
        }
        gate.pass()
    }

    /// Waits for the needs of a frame, whose keys may use `names`.
    pub fn wait(&self, frame: usize, needs: &[Need], names: &[(Reference, Val)], gate: &mut Gate<Job>) -> Option<()> {
        let parts = needs.iter().filter(|need| need.key.is_some() || need.output.is_some());
        parts.for_each(|need| gate.need(Job::Expand(Spot { frame, declaration: need.declaration })));
        // What has no key comes first, since it includes all that the keys read.
        for has_key in [false, true] {
            for need in needs.iter().filter(|need| need.key.is_some() == has_key) {
                self.jobs(frame, need, names).into_iter().flatten().for_each(|job| gate.need(job));
            }
            gate.pass()?;
        }
        Some(())
    }

    /// The jobs that a need stands for. `None` until the instances are known.
    pub fn jobs(&self, frame: usize, need: &Need, names: &[(Reference, Val)]) -> Option<Vec<Job>> {
        let spot = Spot { frame, declaration: need.declaration };
        if need.key.is_none() && need.output.is_none() {
            return Some(vec![Job::Value(spot)]);
        }
        let expanded = self.expanded(spot)?;
        let place = need.key.and_then(|key| expanded.place(&self.attempt(frame, names, key)?));
        let output = |declaration, place| Job::Value(Spot { frame: expanded.first_frame + place, declaration });
        Some(match (need.output, place) {
            (Some(declaration), Some(place)) => vec![output(declaration, place)],
            (Some(declaration), None) => (0..expanded.turns.each.len()).map(|each| output(declaration, each)).collect(),
            (None, Some(place)) => vec![self.part(spot, &expanded, place)],
            (None, None) => vec![Job::Value(spot)],
        })
    }

    fn part(&self, spot: Spot, expanded: &Expanded, place: usize) -> Job {
        match self.engine.program.block(spot.declaration) {
            Some(_) => Job::Instance(spot, place),
            None => Job::Module(expanded.first_frame + place),
        }
    }

    /// Waits until it is known whether there is this instance, and gives its job if so.
    pub fn seek(&self, address: &InstanceAddress, gate: &mut Gate<Job>) -> Option<Option<Job>> {
        let calls = address.module.iter().map(|call| (Reference::Module(call.label.clone()), &call.key));
        let mut found = Job::Module(ROOT);
        for (name, key) in calls.chain([(Reference::Resource(address.resource.clone()), &address.key)]) {
            let Job::Module(frame) = found else { return Some(None) };
            let Some(spot) = self.spot(frame, &name) else { return Some(None) };
            gate.need(Job::Expand(spot));
            gate.pass()?;
            let expanded = self.expanded(spot)?;
            let Some(place) = expanded.places.get(key) else { return Some(None) };
            found = self.part(spot, &expanded, *place);
        }
        Some(Some(found))
    }

    /// The frame of a site that no call repeats.
    fn only_frame(&self, site: usize, gate: &mut Gate<Job>) -> Option<usize> {
        let module = self.engine.program.sites.get(site)?;
        let Some(((caller, _), declaration)) = module.site.caller.zip(module.call) else { return Some(ROOT) };
        let spot = Spot { frame: self.only_frame(caller, gate)?, declaration };
        gate.need(Job::Expand(spot));
        gate.pass()?;
        Some(self.expanded(spot)?.first_frame)
    }

    pub fn spot(&self, frame: usize, name: &Reference) -> Option<Spot> {
        let declaration = *self.engine.program.sites.get(self.frame(frame)?.site)?.names.get(name)?;
        Some(Spot { frame, declaration })
    }
}

impl Expanded {
    pub fn has(&self, key: &Key) -> bool {
        self.places.contains_key(key)
    }

    /// The place of the instance that `block[key]` gives.
    fn place(&self, key: &Val) -> Option<usize> {
        let like = &self.turns.each.first()?.key;
        self.places.get(&view::key_like(like, key)?).copied()
    }
}

impl Instance<'_> {
    pub fn value(&self) -> Option<Val> {
        self.expanded.values.borrow().get(self.place)?.clone()
    }

    /// Gives the instance the value that expressions see.
    pub fn define(&self, value: Val) {
        if let Some(own) = self.expanded.values.borrow_mut().get_mut(self.place) {
            *own = Some(value);
        }
    }
}
