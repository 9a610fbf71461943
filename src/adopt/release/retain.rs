//! Sets `deletion_policy: Retain` on every resource, by updates that may do nothing else.
//!
//! A stack's update writes the templates of those in it anew, without the policy, so the outermost goes first and
//! each nested one is then updated by its own id. Heat's preview is no guide to what an update does, as it sees a
//! replacement wherever `get_resource` stands. So each update is first rehearsed with the template as it is, under
//! `restricted_actions` by which Heat fails rather than touch a resource.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};

use super::remains::{self, Remains};
use super::{AT_ONCE, Operator, Reason, hazards, template};
use crate::adopt::Record;
use crate::openstack::Client;
use crate::openstack::heat::{self, Resource, Stack, Summary};

/// Whether the resources are retained or can safely be.
pub fn check(remains: &Remains) -> Result<(), Reason> {
    match (remains.stacks().into_iter().try_for_each(check_retained), remains.root()) {
        (Err(_), Some(root)) => hazards::check_update(root),
        // An update would build the nested stacks that are gone once more.
        (Err(Reason(fact)), None) => Err(Reason(format!(
            "{fact}, and no stack can be updated now that some are removed; only `--by abandon` can finish"
        ))),
        (Ok(()), _) => Ok(()),
    }
}

/// Whether deleting this stack leaves each of its own resources. Until an update is complete, a resource may still
/// go by the template before it.
pub fn check_retained(stack: &Stack) -> Result<(), Reason> {
    let is_complete = stack.status.is_up_to_date();
    let at_risk = template::held(stack).find(|it| !(is_complete && template::is_retained(stack, it)));
    at_risk.map_or(Ok(()), |resource| {
        let (name, status) = (&stack.name, &stack.status);
        Err(Reason(format!("`{}` is not surely retained in the stack `{name}`, which is {status}", resource.name)))
    })
}

pub fn retain_all(
    cloud: &Client,
    record: &Record,
    original: &Stack,
    mut remains: Remains,
    operator: &mut dyn Operator,
) -> Result<Remains, Reason> {
    for depth in 0..remains.levels().len() {
        let level = remains.levels().into_iter().nth(depth).unwrap_or_default();
        let pending: Vec<_> = level.into_iter().filter(|stack| check_retained(stack).is_err()).collect();
        if pending.is_empty() {
            continue;
        }
        check(&remains)?;
        for batch in pending.chunks(AT_ONCE) {
            batch.iter().for_each(|stack| operator.tell(&format!("Retaining the resources of `{}`.", stack.name)));
            update(cloud, batch)?;
        }
        remains = Remains::read(cloud, record, original)?;
    }
    Ok(remains)
}

fn update(cloud: &Client, stacks: &[&Stack]) -> Result<(), Reason> {
    let mut courses: Vec<_> = stacks.iter().map(|stack| (*stack, stack.template.clone(), waves(stack))).collect();
    while !courses.is_empty() {
        for (stack, template, waves) in &mut courses {
            let wave = waves.pop_front().unwrap_or_default();
            template::retain(template, |name| wave.contains(&name));
            heat::update(cloud, stack, template, &json!({"resource_registry": {"resources": guards(stack, &wave)}}))?;
        }
        let ended = remains::wait_until_at_rest(cloud, stacks)?;
        if let Some(stack) = ended.iter().find(|stack| !stack.status.is_up_to_date()) {
            return Err(failure(stack));
        }
        courses.retain(|(_, _, waves)| !waves.is_empty());
    }
    Ok(())
}

/// The resources that each update retains: none in the rehearsal, and then each after those whose attributes it reads.
/// Heat keeps a resource's attributes until it updates that resource, so only then does a stale one show.
fn waves(stack: &Stack) -> VecDeque<Vec<&str>> {
    let mut waves = VecDeque::from([Vec::new()]);
    let mut pending: Vec<_> = template::held(stack).filter(|it| !template::is_retained(stack, it)).collect();
    while !pending.is_empty() {
        let must_wait = |reader: &&Resource| {
            let sources = template::attribute_sources(stack, reader);
            let is_read = |it: &&Resource| sources.iter().any(|source| source.is_none_or(|name| name == it.name));
            pending.iter().filter(|other| other.name != reader.name).any(is_read)
        };
        let (mut later, mut now): (Vec<_>, Vec<_>) = pending.iter().copied().partition(must_wait);
        // Computed names can make each seem to read another.
        if now.is_empty() {
            now.extend(later.pop());
        }
        waves.push_back(now.into_iter().map(|resource| resource.name.as_str()).collect());
        pending = later;
    }
    waves
}

/// Heat takes a new policy for an update, and always updates a resource that is a stack. All else is held still.
fn guards(stack: &Stack, wave: &[&str]) -> Map<String, Value> {
    let guard = |resource: &Resource| {
        let may_update = resource.nested.is_some() || wave.contains(&resource.name.as_str());
        let forbidden = if may_update { json!(["replace"]) } else { json!(["update", "replace"]) };
        let mut guard = resource.nested.as_ref().map(|nested| guards(nested, &[])).unwrap_or_default();
        guard.insert("restricted_actions".to_owned(), forbidden);
        (glob::Pattern::escape(&resource.name), Value::Object(guard))
    };
    stack.resources.iter().map(guard).collect()
}

/// Heat's reason is quoted only if a guard caused it, since another may hold a secret.
fn failure(stack: &Summary) -> Reason {
    let Summary { name, id, status, .. } = stack;
    let guard = stack.reason.as_deref().filter(|reason| reason.contains(" is restricted for resource"));
    let cause = match guard.and_then(|reason| reason.get(reason.find("resources.")?..)) {
        Some(guard) => format!("an update of `{name}` would change a resource, so Heat refused it ({guard})"),
        None => format!("an update of `{name}` failed; `openstack stack failures list {id}` tells why"),
    };
    Reason(format!(
        "{cause}. The stack is {status}, and no stack was deleted. Either have the cloud's operator set \
         `enable_stack_abandon`, or bring the stack up to date with its whole template and environment, which also \
         lifts the release's `restricted_actions`, and adopt it again"
    ))
}
