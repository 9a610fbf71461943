//! Writes into the templates what Heat has done to their groups since: scaled them, or removed members.

use std::collections::BTreeSet;
use std::path::Path;

use super::source::Source;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::python;
use crate::hot::template::{Bundle, Definition, Kind, Template};
use crate::maps::IndexMap;
use crate::model::Value;
use crate::openstack::heat;

pub const RESOURCE_GROUP: &str = "OS::Heat::ResourceGroup";
const REMOVALS: &str = "removal_policies";
/// Each with the property for its size, and the one that applies without that.
const SCALING_GROUPS: [(&str, &str, &str); 2] = [
    ("OS::Heat::AutoScalingGroup", "desired_capacity", "min_size"),
    ("AWS::AutoScaling::AutoScalingGroup", "DesiredCapacity", "MinSize"),
];
/// Heat counts up from 0, so a higher name is none of its making.
const HIGHEST_INDEX: usize = 100_000;

/// One live group of those that a template's resource has become.
struct Live<'a> {
    holder: &'a heat::Stack,
    members: &'a [heat::Resource],
}

/// By template, resource and type.
type Groups<'a> = IndexMap<(&'a Path, &'a str, &'static str), Vec<Live<'a>>>;

/// Gives a note for each change. Where the calls of one template disagree it stays, and the plan shows that.
pub fn bring_up_to_date(source: &mut Source, bundle: &Bundle, stack: &heat::Stack) -> Vec<Diagnostic> {
    let mut groups = Groups::default();
    gather(bundle, &bundle.root, stack, &mut groups);
    let update = |((template, name, kind), live): ((&Path, &str, &str), Vec<Live>)| {
        let properties = source.properties_mut(template, name)?;
        let change = match SCALING_GROUPS.iter().find(|(scaling, ..)| *scaling == kind) {
            Some((_, size, least)) => resize(properties, size, least, &live)?,
            None if kind == RESOURCE_GROUP => remove_members(properties, &live)?,
            None => return None,
        };
        Some(Diagnostic::note(Code::Handling, Span::NONE, format!("the group `{name}` {change}")))
    };
    groups.into_iter().filter_map(update).collect()
}

fn gather<'a>(bundle: &'a Bundle, template: &'a Template, stack: &'a heat::Stack, groups: &mut Groups<'a>) {
    let enter = |definition: &Definition, live: &'a heat::Resource, groups: &mut Groups<'a>| {
        if let (Kind::Nested(id), Some(nested)) = (definition.kind, &live.nested) {
            gather(bundle, &bundle[id], nested, groups);
        }
    };
    for live in &stack.resources {
        let (Some(own), Some(nested)) = (template.resources.get(&live.name), &live.nested) else { continue };
        enter(&own.definition, live, groups);
        let Some(kind) = own.definition.builtin_name() else { continue };
        let group = Live { holder: stack, members: &nested.resources };
        groups.entry((&template.path, &live.name, kind)).or_default().push(group);
        if let Some(member) = &own.definition.member {
            nested.resources.iter().for_each(|live| enter(member, live, groups));
        }
    }
}

fn resize(properties: &mut IndexMap<String, Value>, size: &str, least: &str, live: &[Live]) -> Option<String> {
    let written = properties.get(size).filter(|written| **written != Value::Null).or_else(|| properties.get(least))?;
    let is_current = |group: &Live| numbers_in(written, group.holder) == [group.members.len()].into();
    let count = agreed(live, |group| group.members.len()).filter(|_| !live.iter().all(is_current))?;
    properties.insert(size.to_owned(), Value::from(count as i128));
    Some(format!("keeps its live size, {count}, in place of the template's"))
}

fn remove_members(properties: &mut IndexMap<String, Value>, live: &[Live]) -> Option<String> {
    let gaps = |group: &Live| -> BTreeSet<usize> {
        let present: BTreeSet<usize> = group.members.iter().filter_map(|member| member.name.parse().ok()).collect();
        let end = present.last().map_or(0, |last| HIGHEST_INDEX.min(*last));
        (0..end).filter(|index| !present.contains(index)).collect()
    };
    let written = properties.get(REMOVALS).unwrap_or(&Value::Null);
    let is_current = |group: &Live| numbers_in(written, group.holder).is_superset(&gaps(group));
    let removed = agreed(live, gaps).filter(|_| !live.iter().all(is_current))?;
    let names: Vec<String> = removed.iter().map(usize::to_string).collect();
    let list = Value::List(names.iter().map(|name| name.as_str().into()).collect());
    properties.insert(
        REMOVALS.to_owned(),
        Value::List(vec![Value::Map(IndexMap::from_iter([("resource_list".to_owned(), list)]))]),
    );
    Some(format!("skips the members that Heat has removed ({}), in place of its `{REMOVALS}`", names.join(", ")))
}

fn agreed<T: PartialEq>(live: &[Live], fact: impl Fn(&Live) -> T) -> Option<T> {
    let mut facts = live.iter().map(fact);
    facts.next().filter(|first| facts.all(|other| other == *first))
}

/// The whole numbers that a value names, in place or through parameters. An id is no number.
fn numbers_in(value: &Value, stack: &heat::Stack) -> BTreeSet<usize> {
    let text = match (value, value.as_map().and_then(|call| call.get("get_param")?.as_text())) {
        (_, Some(parameter)) => stack.parameters.get(parameter).cloned().unwrap_or_default(),
        (Value::List(items), _) => return items.iter().flat_map(|item| numbers_in(item, stack)).collect(),
        (Value::Map(entries), _) => return entries.values().flat_map(|item| numbers_in(item, stack)).collect(),
        (scalar, _) => python::text(scalar),
    };
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '-').filter_map(|word| word.parse().ok()).collect()
}
