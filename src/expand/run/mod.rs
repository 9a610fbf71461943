//! Does each task of the order, for every instance of its module.

mod inputs;
mod resources;

use std::cell::OnceCell;

use super::frame::{Called, Frame};
use super::order::{Order, Task};
use super::repetition::{MOST_INSTANCES, too_many};
use super::{Configuration, Evaluation, Expansion, Instance, Setting, Subject, Turn, Turns};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Span};
use crate::eval::{Allowance, Scope, Val};
use crate::maps::HashMap;
use crate::model::{Body, BodyItem, Gap, GivenValue, ModuleCall, Output, Provider, Reference, Repetition, Stack, Type};

pub struct Run<'a, 'b> {
    stack: &'a Stack,
    order: &'b Order<'a>,
    outside: &'b dyn Scope,
    given: HashMap<&'a str, &'a GivenValue>,
    /// The root's first.
    frames: Vec<Frame<'a>>,
    frames_by_site: HashMap<usize, Vec<usize>>,
    /// How many instances of resources and modules there are.
    made: usize,
    allowance: Allowance,
    expansion: Expansion<'a>,
    failures: Diagnostics,
}

/// Where an expression is evaluated.
#[derive(Clone, Copy)]
struct Place {
    frame: usize,
    /// How many loops of unknown length are round it, beside those of the frame.
    loops: usize,
    span: Span,
}

impl Place {
    fn within(self, turns: &Turns) -> Self {
        Self { loops: self.loops + usize::from(turns.unknown.is_some()), ..self }
    }
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(stack: &'a Stack, order: &'b Order<'a>, outside: &'b dyn Scope) -> Self {
        Self {
            stack,
            order,
            outside,
            given: stack.given.iter().map(|given| (given.input.as_str(), given)).collect(),
            frames: vec![Frame::new(&stack.root, None, String::new(), Vec::new())],
            frames_by_site: HashMap::from_iter([(0, vec![0])]),
            made: 0,
            allowance: Allowance::default(),
            expansion: Expansion::default(),
            failures: Diagnostics::default(),
        }
    }

    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Expansion<'a> {
        for (site, task) in &self.order.steps {
            for frame in self.frames_by_site.get(site).cloned().unwrap_or_default() {
                if self.made > MOST_INSTANCES {
                    break;
                }
                self.perform(*site, frame, *task);
            }
        }
        let values = self.frames.first().into_iter().flat_map(|root| root.outputs.values().cloned());
        self.expansion.outputs = self.stack.root.outputs.iter().zip(values).collect();
        diagnostics.extend(self.failures);
        self.expansion
    }

    fn perform(&mut self, site: usize, frame: usize, task: Task<'a>) {
        let at = |span| Place { frame, loops: 0, span };
        match task {
            Task::Input(input) => self.input(site, at(input.span), input),
            Task::Validations(input) => self.validate(site, at(input.span), input),
            Task::Local(local) => {
                let value = self.evaluate(at(local.span), |evaluation| evaluation.value(&local.value));
                self.define(frame, Reference::Local(local.name.clone()), value);
            }
            Task::Provider(provider) => self.provider(at(provider.span), provider),
            Task::Resource(resource) => self.resource(site, at(resource.span), resource),
            Task::Call(call, Some(callee)) => self.call(at(call.span), call, callee),
            Task::Call(call, None) => self.absent_call(at(call.span), call),
            Task::Gap(gap) => self.gap(frame, gap),
            Task::Output(output) => self.output(site, at(output.span), output),
            Task::Assertions(group) => self.evaluate(at(group.span), |evaluation| evaluation.assertions(group)),
        }
    }

    fn evaluate<T>(&mut self, place: Place, work: impl FnOnce(&mut Evaluation) -> T) -> T {
        let frame = self.frames.get(place.frame);
        let names = |reference: &Reference| frame?.lookup(reference, &self.frames);
        let mut evaluation = Evaluation::new(&names, self.outside, place.span);
        let loops = place.loops + frame.map_or(0, |frame| frame.loops.len());
        (evaluation.loops, evaluation.allowance) = (loops, Some(&self.allowance));
        let result = work(&mut evaluation);
        let weigh = |failure: Diagnostic| {
            if loops == 0 || failure.severity != Severity::Error || failure.code == Code::Limit {
                return failure;
            }
            let cause = format!("{} (if there is an instance of this at all)", failure.cause);
            Diagnostic { severity: Severity::Warning, cause, ..failure }
        };
        self.failures.extend(evaluation.failures.into_iter().map(weigh));
        result
    }

    fn define(&mut self, frame: usize, name: Reference, value: Val) {
        if let Some(frame) = self.frames.get_mut(frame) {
            frame.values.insert(name, value);
        }
    }

    fn turns(&mut self, place: Place, repetition: &Repetition) -> Turns {
        let turns = self.evaluate(place, |evaluation| evaluation.turns(repetition));
        self.made += turns.each.len();
        if self.made > MOST_INSTANCES {
            self.failures.push(too_many(place.span));
            return Turns::abandoned();
        }
        turns
    }

    /// The address of an instance, and the loops round it.
    fn locate(&self, frame: usize, name: &str, turns: &Turns, turn: &Turn) -> (String, Vec<Setting>) {
        let (prefix, loops) = self.frames.get(frame).map_or(("", &[][..]), |frame| (&frame.prefix, &frame.loops));
        (format!("{prefix}{name}{}", turn.key), loops.iter().chain(&turns.unknown).cloned().collect())
    }

    fn add_instance(&mut self, (address, loops): (String, Vec<Setting>), subject: Subject<'a>, settings: Vec<Setting>) {
        let span = match subject {
            Subject::Resource(resource) => resource.span,
            Subject::Module(call) => call.span,
            Subject::Gap(gap) => gap.span,
        };
        let (provisioners, provider) = Default::default();
        self.expansion.instances.push(Instance { address, subject, loops, settings, provisioners, provider, span });
    }

    fn call(&mut self, place: Place, call: &'a ModuleCall, callee: usize) {
        let Some(site) = self.order.sites.get(callee) else { return };
        let (turns, first) = (self.turns(place, &call.repetition), self.frames.len());
        for turn in &turns.each {
            let (address, loops) = self.locate(place.frame, &format!("module.{}", call.label), &turns, turn);
            self.frames.push(Frame::new(site.module, Some((place.frame, turn.clone())), address + ".", loops));
        }
        let frames = first..self.frames.len();
        self.frames_by_site.entry(callee).or_default().extend(frames.clone());
        if let Some(frame) = self.frames.get_mut(place.frame) {
            frame.calls.insert(&call.label, Called { turns, frames, value: OnceCell::new() });
        }
    }

    fn absent_call(&mut self, place: Place, call: &'a ModuleCall) {
        let body = Body(call.arguments.iter().cloned().map(BodyItem::Argument).collect());
        let (turns, mut values) = (self.turns(place, &call.repetition), Vec::new());
        for turn in &turns.each {
            let settings = |evaluation: &mut Evaluation| evaluation.with(&turn.names, |inner| inner.settings(&body));
            let settings = self.evaluate(place.within(&turns), settings);
            let location = self.locate(place.frame, &format!("module.{}", call.label), &turns, turn);
            values.push(Val::root(&location.0, &Type::Any).open([]));
            self.add_instance(location, Subject::Module(call), settings);
        }
        self.define(place.frame, Reference::Module(call.label.clone()), turns.gather(values));
    }

    fn gap(&mut self, frame: usize, gap: &'a Gap) {
        let turns = self.turns(Place { frame, loops: 0, span: gap.span }, &Repetition::Once);
        for turn in &turns.each {
            self.add_instance(self.locate(frame, &gap.name, &turns, turn), Subject::Gap(gap), Vec::new());
        }
    }

    fn provider(&mut self, place: Place, provider: &'a Provider) {
        let turns = self.turns(place, &provider.for_each.clone().map_or(Repetition::Once, Repetition::ForEach));
        let mut configured = Vec::new();
        for turn in &turns.each {
            let settings =
                |evaluation: &mut Evaluation| evaluation.with(&turn.names, |inner| inner.settings(&provider.body));
            let settings = self.evaluate(place.within(&turns), settings);
            configured.push((turn.key.clone(), self.expansion.providers.len()));
            let is_default = place.frame == 0 && provider.alias.is_none();
            self.expansion.providers.push(Configuration { provider, is_default, settings });
        }
        if let Some(frame) = self.frames.get_mut(place.frame) {
            frame.providers.insert((&provider.name, provider.alias.as_deref()), configured);
        }
    }

    fn output(&mut self, site: usize, place: Place, output: &Output) {
        let Some(module) = self.order.sites.get(site).map(|site| site.module) else { return };
        let value = self.evaluate(place, |evaluation| evaluation.output(output, module, site == 0));
        let Some(frame) = self.frames.get_mut(place.frame) else { return };
        frame.outputs.insert(output.name.clone(), value);
        if let Some((caller, _)) = frame.caller
            && let Some((_, call)) = self.order.sites.get(site).and_then(|site| site.caller)
            && let Some(called) = self.frames.get_mut(caller).and_then(|frame| frame.calls.get_mut(call.label.as_str()))
        {
            called.value.take();
        }
    }
}
