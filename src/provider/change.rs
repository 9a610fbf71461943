//! Plans and applies the change of one instance.

use std::rc::{Rc, Weak};

use serde::{Deserialize, Serialize};

use super::rules::{self, Ignoring};
use super::running::Running;
use super::value::{self, Path, is_same, marks, packed};
use super::{Config, Object, Report, ResourceType, builtin};
use crate::diagnostics::Code;
use crate::eval::Val;
use crate::model::Ignored;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    None,
    Create,
    Update,
    Replace,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub config: &'a Config,
    pub prior: Option<&'a Object>,
    pub ignore_changes: &'a [Ignored],
}

/// Why an object is replaced, whatever the provider says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    Replace,
    /// The object may be half built, so the provider is not shown it.
    Tainted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub action: Action,
    /// Null for a creation.
    #[serde(with = "packed")]
    pub before: Val,
    #[serde(with = "packed")]
    pub after: Val,
    /// What cannot change in place.
    pub replace_paths: Vec<Path>,
    #[serde(skip)]
    basis: Option<Basis>,
}

/// What a plan was made from. While that stays the same, the plan need not be made again.
#[derive(Clone, Debug)]
struct Basis {
    provider: Weak<Running>,
    config: Val,
    private: Vec<u8>,
}

#[derive(Debug)]
pub struct Applied {
    /// What exists now, which must be stored also after a failure.
    pub object: Option<Object>,
    pub succeeded: bool,
}

/// What a provider is asked to plan or to apply.
#[derive(Clone, Copy)]
pub(super) struct Transition<'a> {
    pub prior: &'a Val,
    /// The proposed or the planned object.
    pub wanted: &'a Val,
    pub config: &'a Val,
    pub private: &'a [u8],
}

/// A provider's answer to a request for a plan.
pub(super) struct Plan {
    pub object: Object,
    pub replace_paths: Vec<Path>,
    /// The legacy SDK cannot keep the protocol's rules, and is not held to them.
    pub is_legacy: bool,
}

/// A provider's answer to a request to apply.
pub(super) struct Outcome {
    pub object: Object,
    pub succeeded: bool,
    pub is_legacy: bool,
}

impl ResourceType {
    pub async fn plan(&self, request: Request<'_>, force: Force, report: &mut Report) -> Option<Change> {
        let Request { config, prior, ignore_changes } = request;
        self.validate(config, report).await.then_some(())?;
        let ignoring = Ignoring::of(ignore_changes, &self.schema.shape, report)?;
        let nothing = Object::from(self.schema.shape.null());
        let before = prior.unwrap_or(&nothing);
        report.hide(&before.value);

        let start = if force == Force::Tainted { &nothing } else { before };
        let Plan { mut object, replace_paths, .. } = self.plan_from(start, &config.value, &ignoring, report).await?;
        let replace_paths = self.changed_among(replace_paths, &start.value, &object.value);
        let action = match prior {
            None => Action::Create,
            Some(_) if force != Force::No || !replace_paths.is_empty() => Action::Replace,
            Some(prior) if is_same_with_marks(&prior.value, &object.value) => Action::None,
            Some(_) => Action::Update,
        };
        if action == Action::Replace && force != Force::Tainted {
            // The first answer still has what was computed for the old object.
            let start = Object { private: object.private, ..nothing.clone() };
            object = self.plan_from(&start, &config.value, &ignoring, report).await?.object;
        }
        let basis =
            Basis { provider: Rc::downgrade(&self.provider.0), config: config.value.clone(), private: object.private };
        let basis = (action != Action::None && config.value.is_known()).then_some(basis);
        Some(Change { action, before: before.value.clone(), after: object.value, replace_paths, basis })
    }

    /// Gives what to pass to [`Self::destroy`].
    pub async fn plan_destroy(&self, prior: &Object, report: &mut Report) -> Option<Object> {
        let Some(plugin) = self.plugin().filter(|plugin| plugin.plans_destroy()) else { return Some(prior.clone()) };
        self.provider.hide_secrets(report);
        report.hide(&prior.value);
        let planned = plugin.plan(&self.schema, removal(prior, &self.schema.shape.null()), report).await?.object;
        if !planned.value.is_null() {
            return report.blame(&Path::default(), "plans to keep an object that is to be destroyed");
        }
        Some(Object { private: planned.private, ..prior.clone() })
    }

    /// The configuration must be known by now. Of a replacement, this only builds the new object.
    pub async fn apply(&self, change: &Change, request: Request<'_>, report: &mut Report) -> Applied {
        let prior = request.prior.filter(|_| matches!(change.action, Action::None | Action::Update));
        if change.action == Action::None {
            return Applied { object: prior.cloned(), succeeded: true };
        }
        self.provider.hide_secrets(report);
        report.about(request.config);
        let Some(planned) = self.final_plan(change, Request { prior, ..request }, report).await else {
            return Applied { object: prior.cloned(), succeeded: false };
        };
        // If anything changes, it is what is sensitive, which is no business of the provider's.
        if let Some(prior) = prior.filter(|prior| is_same(&prior.value, &planned.value)) {
            return Applied { object: Some(Object { value: planned.value, ..prior.clone() }), succeeded: true };
        }
        let null = self.schema.shape.null();
        let transition = Transition {
            prior: prior.map_or(&null, |prior| &prior.value),
            wanted: &planned.value,
            config: &request.config.value,
            private: &planned.private,
        };
        self.carry_out(transition, prior, report).await
    }

    pub async fn destroy(&self, prior: &Object, report: &mut Report) -> Applied {
        self.provider.hide_secrets(report);
        self.carry_out(removal(prior, &self.schema.shape.null()), Some(prior), report).await
    }

    /// One checked plan call. The planned object has its marks.
    async fn plan_from(&self, prior: &Object, config: &Val, ignoring: &Ignoring, report: &mut Report) -> Option<Plan> {
        let shape = &self.schema.shape;
        let marked_config = ignoring.config(shape, &prior.value, config);
        let (before, config) = (prior.value.revealed(), marked_config.revealed());
        let wanted = rules::proposed(shape, &before, &config);
        let transition = Transition { prior: &before, wanted: &wanted, config: &config, private: &prior.private };
        let mut plan = match self.plugin() {
            Some(plugin) => plugin.plan(&self.schema, transition, report).await?,
            None => builtin::data::plan(shape, transition),
        };
        if plan.is_legacy && plan.object.value.as_entries().is_some() {
            // It puts defaults and normal forms in the place of what is ignored.
            plan.object.value = ignoring.planned(&before, &plan.object.value);
        } else if let Some(path) = rules::invalid_plan(shape, &before, &config, &plan.object.value) {
            return report.blame(&path, "plans something other than what is configured");
        }
        plan.object.value = self.marked_like(&plan.object.value, &marked_config);
        Some(plan)
    }

    /// Providers also name paths that stay the same.
    fn changed_among(&self, mut paths: Vec<Path>, prior: &Val, planned: &Val) -> Vec<Path> {
        paths.retain(|path| {
            let [before, after] = [prior, planned].map(|value| path.of(value).unwrap_or_else(Val::null));
            let is_write_only = || self.schema.shape.member_at(path).is_some_and(|member| member.traits.write_only);
            !prior.is_null() && (!is_same(&before, &after) || is_write_only())
        });
        paths.sort();
        paths.dedup();
        paths
    }

    /// The plan for the known configuration, which must do what `change` showed.
    async fn final_plan(&self, change: &Change, request: Request<'_>, report: &mut Report) -> Option<Object> {
        self.require_known(request.config, report)?;
        if let Some(basis) = &change.basis
            && basis.provider.as_ptr() == Rc::as_ptr(&self.provider.0)
            && is_same_with_marks(&basis.config, &request.config.value)
            && request.prior.is_none_or(|prior| is_same(&prior.value, &change.before))
        {
            return Some(Object { value: change.after.clone(), private: basis.private.clone() });
        }
        let fresh = self.plan(request, Force::No, report).await?;
        report.hide(&change.after);
        let (path, cause) = match rules::broken_promise(&self.schema.shape, &change.after, &fresh.after) {
            _ if fresh.action == Action::Replace => {
                (Path::default(), "it would now be replaced, not updated".to_owned())
            }
            Some(path) => {
                let argument = Path(path.0.iter().take(1).cloned().collect());
                (path, format!("`{argument}` is no longer what the plan showed"))
            }
            None => {
                let private = fresh.basis.map(|basis| basis.private).unwrap_or_default();
                return Some(Object { value: fresh.after, private });
            }
        };
        let cure = "plan again; if a file that it reads changes during the apply, read it with a data source";
        report.fail(Code::ProviderFault, &path, &cause, cure)
    }

    async fn carry_out(&self, transition: Transition<'_>, prior: Option<&Object>, report: &mut Report) -> Applied {
        let Transition { wanted, .. } = transition;
        report.hide(transition.prior);
        report.hide(wanted);
        let outcome = match self.plugin() {
            Some(plugin) => plugin.apply(&self.schema, transition, report).await,
            None => builtin::data::apply(&self.schema.shape, wanted, report),
        };
        let Some(Outcome { object, succeeded, is_legacy }) = outcome else {
            return Applied { object: prior.cloned(), succeeded: false };
        };
        let verdict = match (wanted.is_null(), object.value.is_null()) {
            _ if !succeeded => None,
            (true, true) => Some(()),
            (true, false) => report.blame(&Path::default(), "kept an object that it was to destroy"),
            (false, true) => report.blame(&Path::default(), "reports success, but gives no object"),
            (false, false) => self.settled(object.value.clone(), report).and_then(|value| {
                let broken = if is_legacy { None } else { rules::broken_promise(&self.schema.shape, wanted, &value) };
                broken.map_or(Some(()), |path| report.blame(&path, "built something other than it planned"))
            }),
        };
        let succeeded = verdict.is_some();
        let value = value::unknowns_as_null(&object.value);
        if value.is_null() {
            return Applied { object: prior.filter(|_| !succeeded).cloned(), succeeded };
        }
        // After a failure, the object may still hold the old secrets.
        let mut paths = marks::paths(wanted);
        if !succeeded {
            paths.extend(marks::paths(transition.prior));
        }
        Applied { object: Some(Object { value: self.marked(&value, &paths), ..object }), succeeded }
    }
}

fn removal<'a>(prior: &'a Object, null: &'a Val) -> Transition<'a> {
    Transition { prior: &prior.value, wanted: null, config: null, private: &prior.private }
}

fn is_same_with_marks(left: &Val, right: &Val) -> bool {
    is_same(left, right) && marks::paths(left) == marks::paths(right)
}
