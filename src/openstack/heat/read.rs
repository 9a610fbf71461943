use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Resource, Stack, Status, path};
use crate::maps::IndexMap;
use crate::openstack::Service::Orchestration;
use crate::openstack::{Client, Error, escaped};

/// Keeps an address within what servers take.
const IDS_IN_A_QUERY: usize = 50;
/// Heat's own limit is 5 unless it is raised.
const DEEPEST: usize = 32;

/// A stack's row in a list.
#[derive(Clone, Deserialize)]
pub struct Summary {
    pub id: String,
    #[serde(rename = "stack_name")]
    pub name: String,
    #[serde(rename = "stack_status")]
    pub status: Status,
    #[serde(rename = "stack_status_reason")]
    pub reason: Option<String>,
    pub parent: Option<String>,
    #[serde(rename = "updated_time")]
    pub updated: Option<String>,
    /// Told only to an administrator, whose list has the stacks of every project.
    project: Option<String>,
}

#[derive(Deserialize)]
struct Shown {
    stack: Details,
}

#[derive(Deserialize)]
struct Details {
    #[serde(flatten)]
    summary: Summary,
    parameters: IndexMap<String, String>,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    output_key: String,
    #[serde(default)]
    output_value: Value,
}

#[derive(Deserialize)]
struct Listed {
    resource_name: String,
    resource_type: String,
    resource_status: Status,
    physical_resource_id: Option<String>,
    links: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    rel: String,
    href: String,
}

/// An outermost stack of the project as it stood at one moment, with all of it built and Heat at rest.
pub fn read(cloud: &Client, name_or_id: &str) -> Result<Stack, Error> {
    let found = find(cloud, name_or_id)?;
    if let Some(parent) = found.parent {
        return Err(Error::NestedStack { name: found.name, parent });
    }
    settled(&found.status, || format!("the stack `{}`", found.name))?;
    let stack = read_as_it_is(cloud, &found, &[])?;
    stack.check_settled()?;
    Ok(stack)
}

/// A resource's attributes, but for `show`. Heat gives a key pair's private key only when that is named.
pub fn attributes(cloud: &Client, stack: &Stack, resource: &str) -> Result<Map<String, Value>, Error> {
    #[derive(Deserialize)]
    struct Shown {
        resource: Details,
    }
    #[derive(Deserialize)]
    struct Details {
        attributes: Map<String, Value>,
    }
    let path = format!("{}/resources/{}?with_attr=private_key", stack.path(), escaped(resource));
    Ok(cloud.read::<Shown>(Orchestration, &path)?.resource.attributes)
}

/// All that abandoning the stack would give back, with hidden values. `None` where the cloud does not allow that.
pub fn export(cloud: &Client, stack: &Stack) -> Result<Option<Value>, Error> {
    match cloud.get(Orchestration, &format!("{}/export", stack.path())) {
        Err(Error::Refused { status: 400 | 403, .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn has_snapshots(cloud: &Client, stack: &Stack) -> Result<bool, Error> {
    Ok(!cloud.list(Orchestration, &format!("{}/snapshots", stack.path()), "snapshots")?.is_empty())
}

fn find(cloud: &Client, name_or_id: &str) -> Result<Summary, Error> {
    let mut found = summaries(cloud, &[name_or_id])?;
    if found.is_empty() {
        found = listed(cloud, &format!("name={}", escaped(name_or_id)))?;
        // Heat's database may not tell letter case apart.
        found.retain(|stack| stack.name == name_or_id);
    }
    let name = name_or_id.to_owned();
    if found.len() > 1 {
        return Err(Error::AmbiguousStack { name, ids: found.into_iter().map(|stack| stack.id).collect() });
    }
    found.pop().ok_or_else(|| Error::NoStack { name, project: cloud.project_name().to_owned() })
}

/// Those of these stacks that exist, nested or not.
pub fn summaries(cloud: &Client, ids: &[&str]) -> Result<Vec<Summary>, Error> {
    let mut found = Vec::new();
    for ids in ids.chunks(IDS_IN_A_QUERY) {
        let query: Vec<_> = ids.iter().map(|id| format!("id={}", escaped(id))).collect();
        found.extend(listed(cloud, &query.join("&"))?.into_iter().filter(|stack| ids.contains(&stack.id.as_str())));
    }
    Ok(found)
}

fn listed(cloud: &Client, query: &str) -> Result<Vec<Summary>, Error> {
    let path = format!("stacks?show_nested=true&show_hidden=true&{query}");
    let mut stacks: Vec<Summary> = cloud.read_all(Orchestration, &path, "stacks")?;
    stacks.retain(|stack| stack.project.as_ref().is_none_or(|project| project == cloud.project_id()));
    Ok(stacks)
}

/// A stack as it stood at one moment, whatever its status. Heat still links to nested stacks that are `gone`.
pub fn read_as_it_is(cloud: &Client, found: &Summary, gone: &[&str]) -> Result<Stack, Error> {
    let stack = read_tree(cloud, &path(&found.name, &found.id), gone, 0)?;
    let tree = stack.tree();
    let now = summaries(cloud, &Vec::from_iter(tree.iter().map(|stack| stack.id.as_str())))?;
    let is_same = |then: &&Stack| {
        now.iter().any(|now| (&now.id, &now.status, &now.updated) == (&then.id, &then.status, &then.updated))
    };
    if tree.iter().all(is_same) { Ok(stack) } else { Err(Error::ChangedMeanwhile { name: stack.name }) }
}

fn read_tree(cloud: &Client, path: &str, gone: &[&str], depth: usize) -> Result<Stack, Error> {
    let Shown { stack: Details { summary, parameters, outputs } } =
        cloud.read(Orchestration, &format!("{path}?resolve_outputs={}", depth == 0))?;
    let mut resources = Vec::new();
    for listed in cloud.read_all::<Listed>(Orchestration, &format!("{path}/resources"), "resources")? {
        let is_gone = listed.physical_resource_id.as_deref().is_some_and(|id| gone.contains(&id));
        let nested = match listed.links.iter().find(|link| link.rel == "nested" && !is_gone) {
            Some(link) => Some(read_tree(cloud, nested_path(link, path, depth)?, gone, depth + 1)?),
            None => None,
        };
        resources.push(Resource {
            name: listed.resource_name,
            kind: listed.resource_type,
            physical_id: listed.physical_resource_id.filter(|id| !id.is_empty()),
            status: listed.resource_status,
            nested,
        });
    }
    resources.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Stack {
        id: summary.id,
        name: summary.name,
        status: summary.status,
        parent: summary.parent,
        updated: summary.updated,
        template: cloud.get(Orchestration, &format!("{path}/template"))?,
        environment: cloud.get(Orchestration, &format!("{path}/environment"))?,
        files: cloud.read(Orchestration, &format!("{path}/files"))?,
        parameters,
        outputs: outputs.into_iter().map(|output| (output.output_key, output.output_value)).collect(),
        resources,
    })
}

/// The end of the link: `stacks/NAME/ID`.
fn nested_path<'a>(link: &'a Link, parent: &str, depth: usize) -> Result<&'a str, Error> {
    let path = link.href.rmatch_indices('/').nth(2).and_then(|(slash, _)| link.href.get(slash + 1..));
    path.filter(|path| path.starts_with("stacks/") && depth < DEEPEST).ok_or_else(|| Error::Unanswered {
        service: Orchestration,
        request: format!("GET {parent}/resources"),
        reason: format!("a link to a nested stack is broken, or leads more than {DEEPEST} levels deep"),
    })
}

impl Stack {
    /// Fails unless every stack and resource in it is built and at rest.
    pub fn check_settled(&self) -> Result<(), Error> {
        self.tree().into_iter().try_for_each(|stack| {
            settled(&stack.status, || format!("the stack `{}`", stack.name))?;
            stack.resources.iter().try_for_each(|resource| {
                settled(&resource.status, || format!("the resource `{}` of the stack `{}`", resource.name, stack.name))
            })
        })
    }
}

fn settled(status: &Status, subject: impl FnOnce() -> String) -> Result<(), Error> {
    if status.is_settled() { Ok(()) } else { Err(Error::Unsettled { subject: subject(), status: status.clone() }) }
}
