//! From a live stack to Terraform's files and a state that holds its objects.

use std::cell::RefCell;
use std::sync::Arc;

use super::claims::{Claim, Claims};
use super::find::{self, Cloud, Finding, Wanted};
use super::owners::{Owners, Role};
use super::record::{Record, RecordedResource, RecordedStack};
use super::source::Source;
use super::values::{self, Given};
use super::{devices, groups, names};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, StandIn};
use crate::engine::state::State;
use crate::engine::{Engine, Setup, Sought};
use crate::eval::Failure;
use crate::hot;
use crate::hot::template::Bundle;
use crate::lowering::StackName;
use crate::model::Stack;
use crate::openstack::heat;
use crate::output::Configuration;
use crate::pipeline::{self, Loaded, OnRefusal, Options, Report, Request};
use crate::provider::Located;
use crate::terraform::{self, Outside};

/// With these, a server's user data is not what Heat sent.
const NEW_USER_DATA: [StandIn; 3] = [StandIn::DropWaits, StandIn::DeploymentsAsCloudInit, StandIn::ConfigAsText];

/// A live stack that is converted, and whose objects are still to be found.
pub struct Conversion<'a> {
    live: &'a heat::Stack,
    source: Source,
    options: Options,
    stack: Stack,
    pub(super) owners: Owners,
    has_new_user_data: bool,
}

/// It holds secrets. Only a plan tells whether the objects match the files.
pub struct Adopted {
    pub configuration: Configuration,
    pub state: State,
    pub record: Record,
}

/// The conversion is there unless the report blocks. `given` must lack no value.
pub fn convert<'a>(live: &'a heat::Stack, given: &Given, allowed: Vec<StandIn>) -> (Report, Option<Conversion<'a>>) {
    let mut source = Source::of(live, given.environment(live));
    let regrouped = bundle(&source).map(|bundle| groups::bring_up_to_date(&mut source, &bundle, live));
    let stack_name = StackName { default: live.name.clone(), given: None };
    let options = Options { stack_name, allowed, on_refusal: OnRefusal::Nothing };
    let Loaded { mut report, stack } = pipeline::load(&Request::Hot(source.request()), &source, &options);
    report.diagnostics.retain(|found| !is_of_a_new_stack(found));
    report.add(regrouped.into_iter().flatten().chain(given.unused(live)), &[]);
    report.add(Vec::from_iter(report.diagnostics.iter().find_map(builds_anew)), &[]);
    let Some((mut stack, bundle)) = stack.filter(|_| !report.blocks()).zip(bundle(&source)) else {
        return (report, None);
    };
    report.add(devices::leave_to_nova(&mut stack), &[]);
    let owners = Owners::pair(live, &bundle, &stack);
    let has_new_user_data =
        report.diagnostics.iter().filter_map(|found| found.stand_in).any(|used| NEW_USER_DATA.contains(&used));
    (report, Some(Conversion { live, source, options, stack, owners, has_new_user_data }))
}

/// Reading is repeatable, so its spans are those of the pipeline's.
fn bundle(source: &Source) -> Option<Bundle> {
    hot::read::read(&source.request(), source, &mut Default::default(), &mut Diagnostics::default())
}

/// The notes on names and ids that a conversion cannot keep, and that an adoption does.
fn is_of_a_new_stack(found: &Diagnostic) -> bool {
    found.severity == Severity::Note && (found.code == Code::GeneratedName || found.cause == hot::lower::NEW_STACK_ID)
}

fn builds_anew(found: &Diagnostic) -> Option<Diagnostic> {
    let cause = "a load balancer of LBaaS v1 is no object of Octavia, so the provider cannot take it over";
    let error = Diagnostic::error(Code::NotAdopted, found.span, cause);
    (found.stand_in == Some(StandIn::LbaasAsOctavia))
        .then(|| error.cure("update the stack to the OS::Octavia types first"))
}

impl Conversion<'_> {
    /// The stack as the engine takes it. Nested stacks have their names already, since other values may hold those.
    pub fn runnable(&self) -> Stack {
        let mut stack = self.stack.clone();
        names::keep(&mut stack, &names::of_stacks(&self.owners, &self.stack));
        for module in [&mut stack.root].into_iter().chain(stack.modules.values_mut()) {
            module.settings.push(terraform::implied_settings(module));
        }
        stack
    }

    /// Only reads the cloud, on a single-threaded runtime. If the report then blocks, a result serves only to show
    /// the other differences.
    pub async fn take_over(self, cloud: Cloud, setup: Setup, report: &mut Report) -> Option<Adopted> {
        let (runnable, cloud, mut found) = (self.runnable(), Arc::new(cloud), Diagnostics::default());
        let (outside, claims, warnings) =
            (Outside::of(&runnable, &self.source), RefCell::default(), RefCell::default());
        let mut state = None;
        if let Some(engine) = Engine::new(&runnable, &State::default(), &outside, setup, &mut found) {
            state =
                engine.adopt(async |sought| self.locate(sought, &cloud, &claims, &warnings).await, &mut found).await;
            engine.close().await;
        }
        report.add(found.into_iter().chain(warnings.into_inner()), &[]);
        let (state, claims) = (state?, claims.into_inner());
        let configuration = self.written(&claims.names(&self.owners, &state), report);
        let is_whole = !report.blocks();
        report.add([claims.audit(&self.owners), claims.foreign_rules(&self.owners, &cloud)].concat(), &[]);
        report.add(values::differing_outputs(self.live, &state), &self.options.allowed);
        is_whole.then(|| Adopted { configuration, state, record: self.record(&claims) })
    }

    pub(super) fn written(&self, objects: &[names::Name], report: &mut Report) -> Configuration {
        let mut stack = self.stack.clone();
        names::keep(&mut stack, &[&names::of_stacks(&self.owners, &self.stack), objects].concat());
        pipeline::to_terraform(stack, &self.source, report, &self.options)
    }

    async fn locate(
        &self,
        Sought { address, span, config, planned, secret }: Sought,
        cloud: &Arc<Cloud>,
        claims: &RefCell<Claims>,
        warnings: &RefCell<Vec<Diagnostic>>,
    ) -> Result<Option<Located>, Failure> {
        let Some((place, owner)) = self.owners.of(&address) else { return Ok(None) };
        let name = config.get("name").and_then(|name| name.as_str()).map(str::to_owned);
        let keeps_default_rules = config.get("delete_default_rules").is_none_or(|deletes| *deletes != true);
        let type_name = address.resource.type_name.clone();
        let (owner, has_new_user_data) = (owner.clone(), self.has_new_user_data);
        let wanted =
            Wanted { type_name, address: address.to_string(), owner, config, planned, secret, has_new_user_data };
        let cloud = Arc::clone(cloud);
        let search =
            tokio::task::spawn_blocking(move || find::find(&cloud, &wanted).map_err(|error| error.to_string()));
        let located = match search.await.unwrap_or_else(|failure| Err(failure.to_string())) {
            Ok(Finding::Found(located, found)) => {
                warnings.borrow_mut().extend(found);
                Some(located)
            }
            Ok(Finding::Missing) => None,
            Ok(Finding::Unsupported) => {
                let cause = format!("stackport cannot find the live object of a `{}`", address.resource.type_name);
                let cure = "update the stack to do without it, and add it in Terraform afterwards";
                return Err(Diagnostic::error(Code::NotAdopted, span, cause).cure(cure).into());
            }
            Err(error) => return Err(Diagnostic::error(Code::NotRun, span, format!("`{address}`: {error}")).into()),
        };
        let id = located.as_ref().map(|located| located.id.clone());
        claims.borrow_mut().0.insert(address, Claim { owner: place, id, name, keeps_default_rules });
        Ok(located)
    }

    fn record(&self, claims: &Claims) -> Record {
        let mut addresses = claims.addresses();
        let owners = self.owners.all.iter().enumerate().filter(|(_, owner)| owner.role != Role::Stack);
        let resources = owners.map(|(place, owner)| RecordedResource {
            stack_id: owner.stack_id.clone(),
            name: owner.name.clone(),
            physical_id: owner.physical_id.clone(),
            addresses: addresses.remove(&place).unwrap_or_default(),
        });
        let recorded = |stack: &heat::Stack| RecordedStack { id: stack.id.clone(), updated: stack.updated.clone() };
        let stacks = self.live.tree().into_iter().map(recorded).collect();
        Record {
            stack_id: self.live.id.clone(),
            stack_name: self.live.name.clone(),
            stacks,
            resources: resources.collect(),
        }
    }
}
