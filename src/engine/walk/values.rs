//! Evaluates declarations, the bodies of instances, and their conditions.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::{Expanded, Frame, Instance, Job, ROOT, Spot, Walk};
use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::engine::address::{Call, InstanceAddress, ObjectId};
use crate::engine::schedule::Gate;
use crate::eval::Val;
use crate::expand::{Evaluation, Key, MOST_INSTANCES, Task, Turns, too_many};
use crate::model::{Body, Check, GivenValue, Input, Reference, Repetition, Sensitivity, Type};
use crate::provider::{Config, DataSource, Report, ResourceType};

impl<'a> Walk<'a> {
    pub(super) fn define(&self, spot: Spot, gate: &mut Gate<Job>) -> Option<()> {
        let (declaration, frame) = (self.declaration(spot.declaration)?, self.frame(spot.frame)?);
        let span = declaration.span();
        match (declaration.task, &frame.caller) {
            (Task::Resource(_) | Task::Call(..), _) => {
                gate.need(Job::Expand(spot));
                gate.pass()?;
                let expanded = self.expanded(spot)?;
                (0..expanded.turns.each.len()).for_each(|place| gate.need(self.part(spot, &expanded, place)));
                gate.pass()?;
            }
            (Task::Input(_), Some((caller, turn))) => self.wait(*caller, &declaration.needs, &turn.names, gate)?,
            _ => self.wait(spot.frame, &declaration.needs, &[], gate)?,
        }
        let value = match declaration.task {
            Task::Resource(_) | Task::Call(..) => self.gathered(spot)?,
            Task::Input(input) => self.input(spot.frame, input)?,
            Task::Validations(input) => {
                let origin = self.origin(&frame, input);
                return self.evaluate(spot.frame, &[], span, |own| own.validate(input, Severity::Error, origin));
            }
            Task::Local(local) => self.evaluate(spot.frame, &[], span, |own| own.value(&local.value))?,
            Task::Output(output) => {
                let module = self.engine.program.sites.get(frame.site)?.site.module;
                self.evaluate(spot.frame, &[], span, |own| own.output(output, module, spot.frame == ROOT))?
            }
            Task::Assertions(group) => {
                let ((), failures) = self.evaluation(spot.frame, &[], span, |own| own.assertions(group));
                self.warn(failures);
                return Some(());
            }
            Task::Provider(_) | Task::Gap(_) => return None,
        };
        self.values.borrow_mut().insert(spot, value);
        Some(())
    }

    /// Nothing that goes wrong in a `check` stops a run.
    fn warn(&self, failures: Vec<Diagnostic>) {
        let warnings = failures.into_iter().map(|failure| Diagnostic { severity: Severity::Warning, ..failure });
        self.diagnostics.borrow_mut().extend(warnings);
    }

    fn input(&self, place: usize, input: &Input) -> Option<Val> {
        let (frame, program) = (self.frame(place)?, &self.engine.program);
        let passed = match frame.caller.as_ref().zip(program.sites.get(frame.site)?.site.argument(input)) {
            Some(((caller, turn), given)) => {
                Some(self.evaluate(*caller, &turn.names, given.span, |own| own.value(&given.value))?)
            }
            None => self.given(&frame, input).map(|given| Val::from(&given.value)),
        };
        let origin = self.origin(&frame, input);
        let Some(value) = self.evaluate(place, &[], input.span, |own| own.input(input, passed, origin))? else {
            let cause = format!("`{}` has no value, and no default", input.name);
            let error = Diagnostic::error(Code::MissingProperty, input.span, cause);
            return self.fail(error.cure("give one with `-P NAME=VALUE`, or in a file of values"));
        };
        let value = value.sensitive_if(input.sensitivity == Sensitivity::Secret);
        self.engine.secrets.borrow_mut().add_given(&value);
        Some(value)
    }

    fn given(&self, frame: &Frame, input: &Input) -> Option<&'a GivenValue> {
        let given = &self.engine.program.stack.given;
        given.iter().rfind(|given| frame.caller.is_none() && given.input == input.name)
    }

    fn origin(&self, frame: &Frame, input: &Input) -> Span {
        let site = self.engine.program.sites.get(frame.site).map(|module| &module.site);
        site.map_or(input.span, |site| site.origin(input, self.given(frame, input)))
    }

    pub(super) fn expand(&self, spot: Spot, gate: &mut Gate<Job>) -> Option<()> {
        let declaration = self.declaration(spot.declaration)?;
        self.wait(spot.frame, &declaration.needs, &[], gate)?;
        let repetition = match declaration.task {
            Task::Resource(resource) => &resource.repetition,
            _ => &declaration.call()?.0.repetition,
        };
        let turns = self.turns(spot.frame, repetition, declaration.span())?;
        let (first_frame, path) = (self.frames.borrow().len(), Rc::clone(&self.frame(spot.frame)?.path));
        if let Some((call, site)) = declaration.call() {
            if first_frame + turns.each.len() > MOST_INSTANCES {
                return self.fail(too_many(call.span));
            }
            self.frames.borrow_mut().extend(turns.each.iter().map(|turn| {
                let own = Call { label: call.label.clone(), key: turn.key.clone() };
                let path = path.iter().cloned().chain([own]).collect();
                Rc::new(Frame { site, path, caller: Some((spot.frame, turn.clone())) })
            }));
        }
        let places = turns.each.iter().map(|turn| turn.key.clone()).zip(0..).collect();
        let values = RefCell::new(vec![None; turns.each.len()]);
        let expanded = Expanded { turns, places, first_frame, values, hoisted: OnceCell::new() };
        self.expanded.borrow_mut().insert(spot, Rc::new(expanded));
        Some(())
    }

    /// Every key is known, and may be shown.
    pub fn turns(&self, frame: usize, repetition: &Repetition, span: Span) -> Option<Turns> {
        let turns = self.evaluate(frame, &[], span, |own| own.turns(repetition))?;
        let span = repetition.expressions().map_or(span, |expr| expr.span.or(span));
        if let Some(setting) = &turns.unknown {
            let cause = format!("`{}` depends on a value that is known only once something is built", setting.name);
            let cure = "compute it from inputs alone, or first apply what it needs, with `--target`";
            return self.fail(Diagnostic::error(Code::BadValue, span, cause).cure(cure));
        }
        if turns.each.iter().any(|turn| matches!(turn.key, Key::Secret(_))) {
            let error =
                Diagnostic::error(Code::BadValue, span, "the keys of `for_each` are secret, and would be shown");
            return self.fail(error.cure("use other keys, or pass them through `nonsensitive`"));
        }
        Some(turns)
    }

    /// Starts and configures a provider.
    pub async fn provider(&self, place: usize) -> Option<()> {
        let (engine, configuration) = (self.engine, self.engine.program.configurations.get(place)?);
        let (mut body, span) = match configuration.declaration.and_then(|own| self.declaration(own)).map(|own| own.task)
        {
            Some(Task::Provider(block)) => (block.body.clone(), block.span),
            _ => (Body::default(), Span::NONE),
        };
        body.remove("version");
        let frame = self.provider_frames.borrow().get(&place).copied().unwrap_or(ROOT);
        let subject = format!("provider.{}", configuration.source.name());
        let start = async |report: &mut Report| {
            let provider = engine.plugins.start(&configuration.source, &engine.setup.folder, report).await?;
            let config = self.evaluate(frame, &[], span, |own| provider.config(&body, own))?;
            provider.configure(&config, report).await.then_some(())?;
            engine.plugins.set_configured(place, provider, config.value.is_known());
            Some(())
        };
        self.reporting(subject, span, start).await
    }

    /// Takes in what the providers say during some work.
    pub async fn reporting<T>(&self, subject: String, span: Span, work: impl AsyncFnOnce(&mut Report) -> T) -> T {
        let mut report = Report::new(subject, span);
        let result = work(&mut report).await;
        let secrets = self.engine.secrets.borrow();
        self.diagnostics.borrow_mut().extend(report.diagnostics.into_iter().map(|said| secrets.scrubbed(said)));
        result
    }

    /// The same for work on one object.
    pub async fn about<T>(&self, id: &ObjectId, work: impl AsyncFnOnce(&mut Report) -> T) -> T {
        self.reporting(id.to_string(), self.engine.program.span_of(&id.address), work).await
    }

    /// The address of a configuration, as a state has it.
    pub fn provider_address(&self, configuration: usize) -> Option<&'a Rc<str>> {
        Some(&self.engine.program.configurations.get(configuration)?.address)
    }

    pub fn resource_type(&self, provider: usize, of: &InstanceAddress, report: &mut Report) -> Option<ResourceType> {
        self.engine.plugins.configured(provider)?.resource(&of.resource.type_name, report)
    }

    /// A data source with its arguments.
    pub fn query(&self, instance: &Instance, report: &mut Report) -> Option<(DataSource, Config)> {
        let provider = self.engine.plugins.configured(instance.block.provider)?;
        let source = provider.data_source(&instance.address.resource.type_name, report)?;
        let config = self.config(instance, report, |body, evaluation| source.config(body, evaluation))?;
        Some((source, config))
    }

    /// Reads a data source that is not kept in the state, unless that must wait. That of a `check` can only warn.
    pub async fn glance(&self, instance: &Instance<'_>, must_wait: bool, report: &mut Report) -> Option<()> {
        instance.define(Val::anonymous(&Type::Any));
        let read = async {
            let (source, config) = self.query(instance, report)?;
            if must_wait || !config.value.is_known() {
                return Some(());
            }
            let object = source.read(&config, report).await?;
            self.conclude(instance, object.value, report)
        };
        let read = read.await;
        if !instance.block.is_checked {
            return read;
        }
        report.diagnostics.iter_mut().for_each(|failure| failure.severity = Severity::Warning);
        Some(())
    }

    /// Evaluates with the names that an instance sees. What goes wrong joins the report.
    pub fn within<T>(
        &self,
        instance: &Instance,
        report: &mut Report,
        work: impl FnOnce(&mut Evaluation) -> T,
    ) -> Option<T> {
        let span = instance.block.resource.span;
        let (result, failures) = self.evaluation(instance.spot.frame, &instance.turn.names, span, work);
        let is_sound = !failures.iter().any(Diagnostic::blocks);
        report.diagnostics.extend(failures);
        is_sound.then_some(result)
    }

    pub fn preconditions(&self, instance: &Instance, report: &mut Report) -> Option<()> {
        self.conditions(instance, "precondition", &instance.block.resource.lifecycle.preconditions, &[], report)
    }

    /// Gives the instance its value, and holds that to the postconditions.
    pub fn conclude(&self, instance: &Instance, value: Val, report: &mut Report) -> Option<()> {
        instance.define(value.clone());
        self.engine.secrets.borrow_mut().add(&value);
        let checks = &instance.block.resource.lifecycle.postconditions;
        self.conditions(instance, "postcondition", checks, &[(Reference::SelfValue, value)], report)
    }

    fn conditions(
        &self,
        instance: &Instance,
        kind: &str,
        checks: &[Check],
        names: &[(Reference, Val)],
        report: &mut Report,
    ) -> Option<()> {
        self.within(instance, report, |evaluation| {
            for check in checks {
                let subject = format!("a {kind} of `{}` fails", instance.address);
                evaluation.with(names, |own| own.check(check, Severity::Error, &subject, Span::NONE));
            }
        })
    }

    /// The instance's arguments, once its preconditions hold. `decode` knows the schema.
    pub fn config(
        &self,
        instance: &Instance,
        report: &mut Report,
        decode: impl FnOnce(&Body, &mut Evaluation) -> Config,
    ) -> Option<Config> {
        self.preconditions(instance, report)?;
        let body = &instance.block.resource.body;
        self.within(instance, report, |evaluation| {
            if instance.expanded.turns.each.len() == 1 {
                return decode(body, evaluation);
            }
            let (body, shared) = instance.expanded.hoisted.get_or_init(|| evaluation.hoisted(body));
            evaluation.with(shared, |own| decode(body, own))
        })
    }
}
