//! Holds a provider's answers to the protocol. Each check gives the way to the first part at fault.

use crate::eval::Val;
use crate::provider::schema::{Member, Nested, Nesting, Shape};
use crate::provider::value::{Path, Step, attribute, parts};

/// A plan must keep each configured value, or its prior one, and may fill in only what is computed.
pub fn invalid_plan(shape: &Shape, prior: &Val, config: &Val, planned: &Val) -> Option<Path> {
    if config.as_entries().is_none() || planned.as_entries().is_none() {
        return (!is_alike(config, planned)).then(Path::default);
    }
    each_member(shape, |name, member| {
        let [prior, config, planned] = [prior, config, planned].map(|object| attribute(object, name, &member.ty));
        let is_block = member.as_block().is_some();
        let is_allowed = is_alike(&config, &planned)
            || (!is_block && !prior.is_null() && !config.is_null() && prior == planned)
            || member.is_read_only()
            || (member.traits.computed && config.is_null())
            || (member.traits.write_only && planned.is_null());
        match member.nested() {
            _ if is_allowed => None,
            Some(nested) => invalid_objects(nested, &prior, &config, &planned),
            None => Some(Path::default()),
        }
    })
}

fn invalid_objects(nested: &Nested, prior: &Val, config: &Val, planned: &Val) -> Option<Path> {
    if nested.nesting.is_single() {
        return invalid_plan(&nested.shape, prior, config, planned);
    }
    if !has_parts(config) || !has_parts(planned) {
        return Some(Path::default());
    }
    // What is computed changes the identity of a set's items, so they cannot be paired.
    if nested.nesting == Nesting::Set {
        return None;
    }
    each_pair(config, planned, |step, config, planned| {
        invalid_plan(&nested.shape, step.of(prior).unwrap_or(&nested.shape.null()), config, planned)
    })
}

/// A later plan and the result must keep every value that was known in the plan.
pub fn broken_promise(shape: &Shape, planned: &Val, actual: &Val) -> Option<Path> {
    if planned.as_entries().is_none() || actual.as_entries().is_none() {
        return broken_value(planned, actual);
    }
    each_member(shape, |name, member| {
        let [planned, actual] = [planned, actual].map(|object| attribute(object, name, &member.ty));
        match member.as_block() {
            None => broken_value(&planned, &actual),
            Some(nested) if nested.nesting.is_single() => broken_promise(&nested.shape, &planned, &actual),
            Some(_) if !has_parts(&planned) || !has_parts(&actual) => None,
            Some(nested) => broken_parts(&planned, &actual, |one, other| broken_promise(&nested.shape, one, other)),
        }
    })
}

fn broken_value(planned: &Val, actual: &Val) -> Option<Path> {
    match planned.is_unknown() || planned == actual {
        true => None,
        false if has_parts(planned) && has_parts(actual) => broken_parts(planned, actual, broken_value),
        false => Some(Path::default()),
    }
}

fn broken_parts(planned: &Val, actual: &Val, broken: impl Fn(&Val, &Val) -> Option<Path>) -> Option<Path> {
    match (planned.as_items(), actual.as_items()) {
        _ if planned == actual => None,
        // Items that were unknown may turn out equal, so a set may shrink.
        (Some(before), Some(after)) if planned.is_set() => (before.len() < after.len()
            || !correspond(before, after, |one, other| broken(one, other).is_none()))
        .then(Path::default),
        _ => each_pair(planned, actual, |_, one, other| broken(one, other)),
    }
}

/// Equal, where any unknown equals any other.
fn is_alike(left: &Val, right: &Val) -> bool {
    match (left.as_items(), right.as_items()) {
        _ if left.is_known() || right.is_known() => left == right,
        _ if left.is_unknown() || right.is_unknown() => left.is_unknown() && right.is_unknown(),
        (Some(ours), Some(theirs)) if left.is_set() => correspond(ours, theirs, is_alike),
        _ => each_pair(left, right, |_, one, other| (!is_alike(one, other)).then(Path::default)).is_none(),
    }
}

/// Whether each item on either side has a partner on the other.
fn correspond(left: &[Val], right: &[Val], fits: impl Fn(&Val, &Val) -> bool) -> bool {
    left.iter().all(|one| right.iter().any(|other| fits(one, other)))
        && right.iter().all(|other| left.iter().any(|one| fits(one, other)))
}

fn has_parts(value: &Val) -> bool {
    value.as_items().is_some() || value.as_entries().is_some()
}

fn each_member(shape: &Shape, fault: impl Fn(&str, &Member) -> Option<Path>) -> Option<Path> {
    shape.members.iter().find_map(|(name, member)| Some(fault(name, member)?.within(Step::Attribute(name.clone()))))
}

/// Two collections must have the same keys.
fn each_pair(left: &Val, right: &Val, fault: impl Fn(&Step, &Val, &Val) -> Option<Path>) -> Option<Path> {
    let (left, right) = (parts(left), parts(right));
    if left.len() != right.len() {
        return Some(Path::default());
    }
    left.into_iter().zip(right).find_map(|((step, one), (other_step, other))| match step.matches(&other_step) {
        true => Some(fault(&step, one, other)?.within(step)),
        false => Some(Path::default()),
    })
}

/// The legacy SDK gives null where an object has no blocks of a kind.
pub fn with_blocks_mended(shape: &Shape, object: &Val) -> Val {
    if shape.members.values().all(|member| member.as_block().is_none()) {
        return object.clone();
    }
    shape.changed(object, |member, part| match member.as_block() {
        Some(_) if part.is_null() => member.absent(),
        Some(nested) => nested.each(part, |_, inner| with_blocks_mended(&nested.shape, inner)),
        None => part.clone(),
    })
}
