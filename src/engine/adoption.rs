//! Builds a state from objects that exist already. It only reads, and a plan then tells whether they match the stack.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::Engine;
use super::address::InstanceAddress;
use super::events::now;
use super::plan::Selection;
use super::schedule::{Gate, Jobs, Next, Schedule};
use super::state::{Output, Record, State};
use super::walk::{Instance, Job, Phase, ROOT, Spot, Walk};
use crate::diagnostics::{Diagnostics, Span};
use crate::eval::Failure;
use crate::provider::{Force, Located, Report, Request};

/// An instance whose object is to be found. All that it refers to has been found before. It holds secrets.
pub struct Sought {
    pub address: InstanceAddress,
    pub span: Span,
    /// Every argument of the type, as the stack gives it.
    pub config: Map<String, Value>,
    /// The same with the provider's defaults, and in the form in which it stores them.
    pub planned: Map<String, Value>,
    /// The arguments that hold a secret.
    pub secret: Vec<String>,
}

struct Adopter<'a, L> {
    walk: Walk<'a>,
    locate: L,
    state: RefCell<State>,
}

impl Engine<'_> {
    /// An instance for which `locate` has no object stays out of the state. `None` comes with an error.
    pub async fn adopt(
        &self,
        locate: impl AsyncFn(Sought) -> Result<Option<Located>, Failure>,
        diagnostics: &mut Diagnostics,
    ) -> Option<State> {
        let walk = Walk::new(self, Selection::default(), Phase::Plan, now());
        let adopter = Adopter { walk, locate, state: RefCell::default() };
        let is_complete = adopter.walk.start_functions().await.is_some()
            && Schedule::default().run([Job::Module(ROOT)], &adopter, self.setup.parallelism.get()).await;
        for (name, &declaration) in self.program.sites.first().into_iter().flat_map(|root| &root.outputs) {
            let value = adopter.walk.value(Spot { frame: ROOT, declaration });
            if let Some(value) = value.filter(|value| value.is_known() && !value.is_null()) {
                adopter.state.borrow_mut().outputs.insert((*name).to_owned(), Output::of(&value));
            }
        }
        adopter.walk.conclude_walk(is_complete, diagnostics).then(|| adopter.state.into_inner())
    }
}

impl<L: AsyncFn(Sought) -> Result<Option<Located>, Failure>> Adopter<'_, L> {
    async fn instance(&self, instance: &Instance<'_>, report: &mut Report) -> Option<()> {
        let Instance { block, address, .. } = instance;
        if !address.is_managed() {
            return self.walk.glance(instance, false, report).await;
        }
        let kind = self.walk.resource_type(block.provider, address, report)?;
        let config = self.walk.config(instance, report, |body, evaluation| kind.config(body, evaluation))?;
        let fresh = kind.plan(Request { config: &config, prior: None, ignore_changes: &[] }, Force::No, report).await?;
        let arguments = config.value.sorted_entries().into_iter();
        let sought = Sought {
            address: address.clone(),
            span: block.resource.span,
            config: kind.attributes(&config.value),
            planned: kind.attributes(&fresh.after),
            secret: arguments.filter(|(_, value)| value.has_sensitive()).map(|(name, _)| name.clone()).collect(),
        };
        let object = match (self.locate)(sought).await.map_err(|failure| report.diagnostics.push(*failure)).ok()? {
            Some(located) => kind.take_over(&located, &config, report).await?,
            None => None,
        };
        let Some(object) = object else { return self.walk.conclude(instance, fresh.after, report) };
        let provider = Rc::clone(self.walk.provider_address(block.provider)?);
        let mut record = Record::new(provider, kind.store(&object), Rc::clone(&block.dependencies));
        record.create_before_destroy = block.create_before_destroy;
        self.state.borrow_mut().objects.insert(address.current(), record);
        self.walk.conclude(instance, object.value, report)
    }
}

impl<L: AsyncFn(Sought) -> Result<Option<Located>, Failure>> Jobs<Job> for Adopter<'_, L> {
    fn advance(&self, job: Job, gate: &mut Gate<Job>) -> Option<Next> {
        self.walk.advance(job, gate)
    }

    async fn perform(&self, job: Job) -> Option<()> {
        match job {
            Job::Provider(place) => self.walk.provider(place).await,
            Job::Instance(spot, place) => {
                let instance = self.walk.instance(spot, place)?;
                let work = async |report: &mut Report| self.instance(&instance, report).await;
                self.walk.about(&instance.address.current(), work).await
            }
            _ => None,
        }
    }

    fn is_stopping(&self) -> bool {
        self.walk.engine.is_stopping.get()
    }
}
