//! The servers that a deployment names, as far as its written form tells them.

use super::is_deployment;
use crate::hot::lower::group::GROUP;
use crate::hot::template::{Bundle, Definition, Kind, Template};
use crate::model::{Expr, ExprKind, HeatFunction};

#[derive(Clone, Debug)]
pub struct Target {
    /// A server, a nested template, or a group of either.
    pub resource: String,
    /// The nested template's output that has the server's id.
    pub output: Option<String>,
    /// The written conditions under which it is meant.
    pub guards: Vec<Expr>,
    pub member: Member,
}

/// What a group of deployments calls the one for this target.
#[derive(Clone, Debug)]
pub enum Member {
    NoGroup,
    Named(String),
    /// As the member of the servers' group.
    LikeServer,
}

/// For `server`.
pub fn one(bundle: &Bundle, template: &Template, id: &Expr) -> Option<Vec<Target>> {
    choices(id, &|id| {
        let (name, path) = reading(id)?;
        let resource = template.resources.get(name).filter(|resource| resource.external_id.is_none())?;
        Some(vec![target(bundle, name, &resource.definition, &path, Member::NoGroup)?])
    })
}

/// For `servers`.
pub fn many(bundle: &Bundle, template: &Template, ids: &Expr) -> Option<Vec<Target>> {
    choices(ids, &|ids| {
        if let Some(entries) = ids.as_map() {
            let mut all = Vec::new();
            for entry in entries {
                let member = Member::Named(entry.key.as_text()?.to_owned());
                let targets = one(bundle, template, &entry.value)?;
                all.extend(targets.into_iter().map(|target| Target { member: member.clone(), ..target }));
            }
            return Some(all);
        }
        let (name, path) = reading(ids)?;
        let group = Some(&template.resources.get(name)?.definition).filter(|it| it.builtin_name() == Some(GROUP))?;
        let path = match path.as_slice() {
            ["refs_map"] | ["attributes", "refs"] => &[][..],
            ["attributes", path @ ..] if !path.is_empty() => path,
            _ => return None,
        };
        Some(vec![target(bundle, name, group.member.as_deref()?, path, Member::LikeServer)?])
    })
}

pub fn behind_output(bundle: &Bundle, template: &Template, output: &str) -> Option<Vec<Target>> {
    one(bundle, template, &template.outputs.get(output)?.value)
}

fn target(bundle: &Bundle, name: &str, definition: &Definition, path: &[&str], member: Member) -> Option<Target> {
    let output = match (definition.kind, path) {
        (Kind::Builtin(ty), []) if ty.name == "OS::Nova::Server" => None,
        (Kind::Nested(nested), [] | [_]) => {
            let output = path.first().copied().unwrap_or("OS::stack_id");
            behind_output(bundle, &bundle[nested], output)?;
            Some(output.to_owned())
        }
        _ => return None,
    };
    Some(Target { resource: name.to_owned(), output, guards: Vec::new(), member })
}

/// An input that no user data can hold, and that the server finds by itself.
#[derive(Clone, Copy, Debug)]
pub enum OnServer<'a> {
    OwnId,
    /// Of another deployment on the same server.
    Output {
        deployment: &'a str,
        name: &'a str,
    },
}

/// What one of a deployment's `input_values` is, if it is wholly such an input.
pub fn on_server<'a>(template: &Template, deployment: &Definition, value: &'a Expr) -> Option<OnServer<'a>> {
    let server = &deployment.properties.entry("server")?.value;
    if value == server {
        return Some(OnServer::OwnId);
    }
    let (read, path) = reading(value)?;
    let other = Some(&template.resources.get(read)?.definition).filter(|other| is_deployment(other))?;
    let [name] = path[..] else { return None };
    (other.properties.entry("server")?.value == *server).then_some(OnServer::Output { deployment: read, name })
}

/// The resource and the path of a `get_resource` or a `get_attr`.
pub fn reading(expr: &Expr) -> Option<(&str, Vec<&str>)> {
    let ExprKind::Heat(HeatFunction::GetResource | HeatFunction::GetAttr, arguments) = &expr.kind else { return None };
    let (name, path) = arguments.split_first()?;
    Some((name.as_text()?, path.iter().map(Expr::as_text).collect::<Option<_>>()?))
}

/// The targets in each branch of any `if`.
fn choices(expr: &Expr, plain: &dyn Fn(&Expr) -> Option<Vec<Target>>) -> Option<Vec<Target>> {
    let ExprKind::Heat(HeatFunction::If, arguments) = &expr.kind else { return plain(expr) };
    let (condition, branches) = arguments.split_first()?;
    let opposite = ExprKind::Heat(HeatFunction::Not, vec![condition.clone()]).into();
    let mut all = Vec::new();
    for (guard, branch) in [condition.clone(), opposite].into_iter().zip(branches) {
        for mut target in choices(branch, plain)? {
            target.guards.insert(0, guard.clone());
            all.push(target);
        }
    }
    Some(all)
}
