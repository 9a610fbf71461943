//! Software deployments, as parts of their servers' user data that cloud-init runs at first boot.
//!
//! `targets` finds the servers, and `placement` puts each deployment before them in the order of lowering. `content`
//! then makes a step of it, and the server takes its steps through `bundle`.

mod bundle;
mod content;
mod placement;
mod size;
mod targets;

pub use bundle::{steps_for_module, user_data};
use placement::Placement;
pub use placement::place;
use targets::{Member, Target};

use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::inputs::Supplied;
use crate::hot::lower::resource::{Lost, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::schema::ResourceType;
use crate::hot::template::Definition;
use crate::maps::HashMap;
use crate::model::{Expr, Function, Type};

const KEEP: &str = "or convert with `--keep-in-heat`";

/// What the deployments of one template leave for its servers.
#[derive(Debug, Default)]
pub struct Deployments {
    placements: HashMap<String, Placement>,
    steps: Vec<Step>,
    /// The local with the start of every server's script.
    runner: Option<Expr>,
}

/// One deployment on one resource.
#[derive(Clone, Debug)]
struct Step {
    resource: String,
    /// The output with the server's id, if the resource is a nested template.
    output: Option<String>,
    /// Its place in Heat's order.
    rank: usize,
    condition: Expr,
    content: Content,
    member: Member,
}

#[derive(Clone, Debug)]
enum Content {
    /// A shell command, to which further inputs may be appended.
    Command(Expr),
    CloudConfig(Expr),
}

impl Deployments {
    /// The outputs of a nested template that name servers with deployments.
    pub fn outputs_of(&self, resource: &str) -> impl Iterator<Item = String> {
        self.steps.iter().filter(move |step| step.resource == resource).filter_map(|step| step.output.clone())
    }
}

pub fn is_type(name: &str) -> bool {
    ["OS::Heat::SoftwareDeployment", "OS::Heat::StructuredDeployment"].iter().any(|start| name.starts_with(start))
}

pub fn is_deployment(definition: &Definition) -> bool {
    definition.builtin_name().is_some_and(is_type)
}

fn refusal(span: Span, why: &str, cure: &str) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedType, span, format!("this deployment cannot become user data: {why}"))
        .cure(format!("{cure}, {KEEP}"))
}

pub fn lower(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let span = definition.type_name.span;
    let name = scope.frame.name.clone();
    let loss = |fate: &str| {
        let cause = format!("only Heat delivers deployments, so `{name}` would {fate}");
        Diagnostic::loss(Code::UnsupportedType, span, cause)
            .cure(format!("move the config into the server's `user_data`, {KEEP}"))
    };
    let outcome = match scope.deployments.placements.remove(&name) {
        None if scope.frame.instances.key().is_some() => {
            Err(refusal(span, "it is the member of a group", "use an OS::Heat::SoftwareDeploymentGroup"))
        }
        None => Ok(as_user_data(definition, &[])),
        Some(Placement::Refused(loss)) => Err(loss),
        Some(Placement::Idle) => Ok("never run: it does nothing at CREATE".to_owned()),
        Some(Placement::On { targets, rank, overtaken }) => {
            add_steps(scope, ty, definition, &targets, rank).map(|()| as_user_data(definition, &overtaken))
        }
    };
    match outcome {
        Ok(fate) if scope.offer(loss(&fate), StandIn::DeploymentsAsCloudInit) => {
            let cause = format!("without Heat, nothing gets the outputs of `{name}`");
            let loss = Diagnostic::loss(Code::UnsupportedAttribute, Span::NONE, cause)
                .cure(format!("pass the value another way, {KEEP}"));
            Subject::Lost(Lost { loss, nearest: Expr::null() })
        }
        Ok(_) => Subject::Missing,
        Err(loss) => {
            scope.report(loss);
            Subject::Missing
        }
    }
}

/// What becomes of a deployment, with what it gives up beyond the stand-in's usual losses.
fn as_user_data(definition: &Definition, overtaken: &[String]) -> String {
    let mut fate = "become user data".to_owned();
    if !overtaken.is_empty() {
        fate.push_str(&format!(", and not wait for `{}`", overtaken.join("`, `")));
    }
    let actions = definition.properties.entry("actions").into_iter().flat_map(|entry| entry.value.descendants());
    let is_later = |action: &&str| ["DELETE", "SUSPEND", "RESUME"].contains(action);
    let later: Vec<&str> = actions.filter_map(Expr::as_text).filter(is_later).collect();
    if !later.is_empty() {
        fate.push_str(&format!(", and not run at {}", later.join(" or ")));
    }
    fate
}

fn add_steps(
    scope: &mut Scope,
    ty: &'static ResourceType,
    definition: &Definition,
    targets: &[Target],
    rank: usize,
) -> Result<(), Diagnostic> {
    let mut properties = scope.properties_of(ty, definition);
    let creates = match properties.take(scope, "actions").filter(|actions| actions.literal().is_none()) {
        Some(actions) => Expr::call(Function::Contains, [actions, Expr::text("CREATE")]),
        None => Expr::bool(true),
    };
    let keep = |scope: &mut Scope, value: Expr| super::value::keep(scope, value.uncommented());
    let content = match content::of(scope, ty, definition, &mut properties)? {
        Content::Command(command) => Content::Command(keep(scope, command)),
        Content::CloudConfig(_) if targets.iter().any(|target| target.output.is_some()) => {
            let why = "it is a cloud-config for a server of a nested template";
            return Err(refusal(definition.type_name.span, why, "move it into that template"));
        }
        document @ Content::CloudConfig(_) => document,
    };
    let condition = scope.frame.instances.condition().and(creates);
    targets.iter().for_each(|target| add_step(scope, target, rank, condition.clone(), content.clone()));
    Ok(())
}

fn add_step(scope: &mut Scope, target: &Target, rank: usize, condition: Expr, content: Content) {
    let Target { resource, output, guards, member } = target.clone();
    let condition = guards.iter().fold(condition, |all, guard| all.and(scope.expression(guard)));
    scope.deployments.steps.push(Step { resource, output, rank, condition, content, member });
}

/// Takes the commands that callers pass for the server behind an output. Heat runs them once this stack is complete.
pub fn inherit(scope: &mut Scope, output: &str) {
    let commands = scope.inputs.supply(Supplied::Deployments(output.to_owned())).typed(Type::Text);
    for target in targets::behind_output(scope.bundle, scope.template, output).unwrap_or_default() {
        add_step(scope, &target, usize::MAX, Expr::bool(true), Content::Command(commands.clone()));
    }
}
