//! Turns the order round: in Heat a deployment waits for its server, and here the server waits for the deployment.

use super::targets::{self, Target};
use super::{Deployments, is_deployment, refusal};
use crate::diagnostics::{Diagnostic, Span};
use crate::hot::lower::order::{Needs, named_by};
use crate::hot::template::{Bundle, Resource, Template};
use crate::maps::{HashMap, IndexMap, IndexSet};
use crate::model::{Expr, HeatFunction, Value};

#[derive(Debug)]
pub enum Placement {
    On {
        targets: Vec<Target>,
        /// Its place in Heat's order.
        rank: usize,
        /// What it waited for in Heat, and what in turn needs its server.
        overtaken: Vec<String>,
    },
    /// It does nothing when the stack is created.
    Idle,
    Refused(Diagnostic),
}

pub fn place<'a>(bundle: &Bundle, template: &'a Template, needs: &mut Needs<'a>) -> Deployments {
    let in_heat = needs.clone();
    let mut placements = HashMap::default();
    let mut placed = IndexMap::default();
    for (name, resource) in in_heats_order(&in_heat) {
        match find_targets(bundle, template, resource) {
            Ok(targets) => drop(placed.insert(name, (resource, targets))),
            Err(other) => drop(placements.insert(name.to_owned(), *other)),
        }
    }
    placed.keys().for_each(|name| needs.clear(name));

    // First what the text of a step needs, since that cannot be given up.
    placed.retain(|name, (resource, targets)| {
        let servers = targets.iter().filter_map(|target| template.resources.get_key_value(&target.resource));
        let servers: Vec<&str> = servers.map(|(server, _)| server.as_str()).collect();
        if let Some(loss) =
            values_read(template, resource).find_map(|read| unreadable(template, [&in_heat, needs], &servers, read))
        {
            placements.insert((*name).to_owned(), Placement::Refused(loss));
            return false;
        }
        for (read, _) in values_read(template, resource) {
            needs.add(name, read);
        }
        needs.host(name, servers);
        true
    });
    // Then all the order that makes no cycle. Who waited for a deployment waits for its servers, and that comes
    // first, so that it is a deployment which gives way, and says so.
    let mut overtaken: HashMap<&str, Vec<String>> = HashMap::default();
    let others = template.resources.keys().map(String::as_str).filter(|name| !placed.contains_key(name));
    for user in others.chain(placed.keys().copied()) {
        for needed in in_heat.of(user) {
            let own = needs.hosts(user);
            let elsewhere: Vec<_> = needs.hosts(needed).into_iter().filter(|server| !own.contains(server)).collect();
            let awaited = [needed].into_iter().filter(|needed| !own.contains(needed)).chain(elsewhere);
            if awaited.filter(|awaited| !needs.add(user, awaited)).count() > 0 {
                overtaken.entry(user).or_default().push(needed.to_owned());
            }
        }
    }
    for (rank, (name, (_, targets))) in placed.into_iter().enumerate() {
        let overtaken = overtaken.remove(name).unwrap_or_default();
        placements.insert(name.to_owned(), Placement::On { targets, rank, overtaken });
    }
    Deployments { placements, ..Deployments::default() }
}

fn property<'a>(resource: &'a Resource, name: &str) -> Option<&'a Expr> {
    resource.definition.properties.entry(name).map(|entry| &entry.value).filter(|value| !value.is_null())
}

/// A server runs the deployments that are ready by their `name`, or else by that of their config.
fn in_heats_order<'a>(needs: &Needs<'a>) -> Vec<(&'a str, &'a Resource)> {
    let (mut depths, mut found) = (HashMap::default(), Vec::new());
    for (name, resource) in needs.sorted() {
        let depth = needs.of(name).filter_map(|needed| depths.get(needed).copied()).max().unwrap_or(0);
        depths.insert(name.as_str(), depth + usize::from(is_deployment(&resource.definition)));
        if is_deployment(&resource.definition) {
            let own = property(resource, "name").and_then(Expr::as_text);
            let config = property(resource, "config").and_then(targets::reading).map(|(config, _)| config);
            found.push(((depth, own.is_none(), own.or(config), name.as_str()), resource));
        }
    }
    found.sort_by_key(|(key, _)| *key);
    found.into_iter().map(|((.., name), resource)| (name, resource)).collect()
}

fn find_targets(bundle: &Bundle, template: &Template, resource: &Resource) -> Result<Vec<Target>, Box<Placement>> {
    let refused = |span, why, cure| Box::new(Placement::Refused(refusal(span, why, cure)));
    let (one, many) = (property(resource, "server"), property(resource, "servers"));
    let Some(written) = one.or(many) else {
        return Err(refused(resource.definition.type_name.span, "its properties are computed", "write them out"));
    };
    let actions = property(resource, "actions").and_then(Expr::literal);
    let creates = actions.as_ref().and_then(Value::as_list).is_none_or(|actions| actions.contains(&"CREATE".into()));
    if !creates || property(resource, "config").is_none() {
        return Err(Box::new(Placement::Idle));
    }
    let find = if one.is_some() { targets::one } else { targets::many };
    find(bundle, template, written).ok_or_else(|| {
        let why = "this is not plainly a server that this template or a nested one makes";
        refused(written.span, why, "move the deployment into the template of its server")
    })
}

/// The resources that go into its step, each with the property that reads it.
fn values_read<'a>(template: &'a Template, resource: &'a Resource) -> impl Iterator<Item = (&'a str, Span)> {
    let values = ["config", "input_values", "actions"].into_iter().filter_map(|name| property(resource, name));
    let values = values.flat_map(|value| match value.as_map() {
        Some(entries) => entries.iter().map(|entry| &entry.value).collect(),
        None => vec![value],
    });
    values.filter(|value| targets::on_server(template, &resource.definition, value).is_none()).flat_map(|value| {
        let names: IndexSet<_> = named_by(value, &[HeatFunction::GetResource, HeatFunction::GetAttr]).collect();
        names.into_iter().map(|name| (name, value.span))
    })
}

fn unreadable(
    template: &Template,
    orders: [&Needs; 2],
    servers: &[&str],
    (read, span): (&str, Span),
) -> Option<Diagnostic> {
    if is_deployment(&template.resources.get(read)?.definition) {
        let why = format!("it reads an output of `{read}`, which only Heat takes to another server or into other text");
        return Some(refusal(span, &why, "pass the output as a whole input on the same server"));
    }
    let server = servers.iter().find(|server| orders.iter().any(|order| order.reaches(read, server)))?;
    let why = format!("this value is known only once `{server}` exists, whose user data would hold it");
    Some(refusal(span, &why, "let the script find the value, or take an address from a port"))
}
