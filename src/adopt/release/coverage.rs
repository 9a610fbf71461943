//! Whether the adoption covers what Heat owns now.

use std::collections::BTreeSet;

use super::remains::Remains;
use super::{Proposal, Reason, Way, template};
use crate::adopt::Record;
use crate::maps::HashSet;
use crate::openstack::heat::Stack;

pub fn check_name(record: &Record, stack: &str) -> Result<(), Reason> {
    if stack == record.stack_name || stack == record.stack_id {
        return Ok(());
    }
    Err(Reason(format!("the folder holds an adoption of the stack `{}`, not of `{stack}`", record.stack_name)))
}

/// For a stack that no release has worked on yet.
pub fn check_untouched(record: &Record, root: &Stack) -> Result<(), Reason> {
    if root.id != record.stack_id {
        return Err(outdated(&format!("`{}` is now another stack than the adopted {}", root.name, record.stack_id)));
    }
    root.tree().into_iter().try_for_each(|stack| {
        check_resources(record, stack)?;
        let is_same = record.stacks.iter().any(|then| then.id == stack.id && then.updated == stack.updated);
        if is_same { Ok(()) } else { Err(updated(stack)) }
    })
}

/// For the outermost stack during a release, whose own updates change nothing but deletion policies.
pub fn check_only_retained(then: &Stack, now: &Stack) -> Result<(), Reason> {
    let retained = |stack: &Stack| {
        let mut template = stack.template.clone();
        template::retain(&mut template, |_| true);
        template
    };
    let is_same = retained(then) == retained(now)
        && then.parameters == now.parameters
        && then.files.iter().all(|(name, text)| now.files.get(name) == Some(text));
    if is_same || now.status.is_of_deletion() { Ok(()) } else { Err(updated(now)) }
}

/// The stack's own resources are the very ones that were adopted.
pub fn check_resources(record: &Record, stack: &Stack) -> Result<(), Reason> {
    let recorded = record.resources.iter().filter(|resource| resource.stack_id == stack.id);
    let then: BTreeSet<_> = recorded.map(|resource| (&resource.name, &resource.physical_id)).collect();
    let now: BTreeSet<_> = template::held(stack).map(|resource| (&resource.name, &resource.physical_id)).collect();
    let change = match (now.difference(&then).next(), then.difference(&now).next()) {
        (Some((name, _)), _) => format!("`{name}` of the stack `{}` is new or replaced", stack.name),
        (_, Some((name, _))) if !stack.status.is_of_deletion() => {
            format!("`{name}` has left the stack `{}`", stack.name)
        }
        _ => return Ok(()),
    };
    Err(outdated(&format!("the resource {change} since the adoption")))
}

pub fn check_addresses(record: &Record, in_state: &[String]) -> Result<(), Reason> {
    let in_state: HashSet<_> = in_state.iter().collect();
    for resource in &record.resources {
        if let Some(address) = resource.addresses.iter().find(|address| !in_state.contains(address)) {
            return Err(outdated(&format!("the state no longer has {address}, which is Heat's `{}`", resource.name)));
        }
    }
    Ok(())
}

pub fn proposal(record: &Record, remains: &Remains, way: Way) -> Proposal {
    let stacks = remains.stacks();
    let is_stack = |id: &String| record.stacks.iter().any(|stack| stack.id == *id);
    let bare = record.resources.iter().filter(|resource| resource.addresses.is_empty());
    let bare: HashSet<_> = bare.map(|resource| (&resource.stack_id, &resource.name)).collect();
    let resources: Vec<_> = stacks.iter().flat_map(|stack| template::held(stack).map(move |it| (*stack, it))).collect();
    let unmanaged = resources.iter().filter_map(|(stack, resource)| {
        let (id, kind) = (resource.physical_id.as_ref()?, template::kind(stack, resource));
        let is_real = !is_stack(id) && !kind.starts_with("OS::Heat::");
        (is_real && bare.contains(&(&stack.id, &resource.name))).then(|| format!("{} ({kind} {id})", resource.name))
    });
    Proposal { way, stacks: stacks.len(), resources: resources.len(), unmanaged: unmanaged.collect() }
}

pub fn updated(stack: &Stack) -> Reason {
    outdated(&format!("the stack `{}` has been updated since the adoption", stack.name))
}

fn outdated(fact: &str) -> Reason {
    Reason(format!("{fact}; adopt the stack again, into a new folder"))
}
