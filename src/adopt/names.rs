//! Keeps the names that Heat made up. They go into one variable, which mirrors the tree of modules:
//!
//! ```hcl
//! name = try(var.heat_names.web[count.index], "${var.stack_name}-web-${count.index}")
//! ```
//!
//! So a new member, or a second copy of the stack, is named as a conversion would name it.

use std::collections::BTreeMap;

use super::owners::{Owner, Owners, Role, Step};
use crate::diagnostics::Span;
use crate::expand::Key;
use crate::hot::lower::STACK_NAME_DESCRIPTION;
use crate::lowering::names::Names;
use crate::maps::{IndexMap, IndexSet};
use crate::model::{
    Argument, Expr, ExprKind, Function, Input, Item, Mode, Module, Reference, Repetition, Stack, Type, Value,
};

const VARIABLE: &str = "heat_names";
const DESCRIPTION: &str = "The names that Heat gave, by resource. What has none here is named after the stack";
const STACK_NAME: &str = "OS::stack_name";
const TAIL_LENGTH: usize = 12;

/// One live name.
#[derive(Clone, Debug)]
pub struct Name {
    /// The calls that lead to the named block, then that block. A nested stack is named at its call.
    way: Vec<Step>,
    is_stack: bool,
    text: String,
}

/// What is to change in one block or call. Each is there with whether the block is a group.
#[derive(Default)]
struct Edits {
    own_name: Option<bool>,
    stack_name: Option<bool>,
    inner_names: Option<bool>,
}

/// The names of the nested stacks whose modules read theirs.
pub fn of_stacks(owners: &Owners, stack: &Stack) -> Vec<Name> {
    let is_read = |call: &Step| {
        module_at(stack, call.module.as_ref()).into_iter().flat_map(|module| &module.items).any(|item| {
            matches!(item, Item::Call(own) if own.label == call.label && stack.called(own).and_then(stack_input).is_some())
        })
    };
    let nested = owners.all.iter().filter(|owner| owner.role == Role::Stack && owner.way.last().is_some_and(is_read));
    nested.map(|owner| Name { way: owner.way.clone(), is_stack: true, text: owner.stack_name.clone() }).collect()
}

/// The object's live name, if Heat chose it. Any other name that differs is for the plan to show.
pub fn of_object(owner: &Owner, label: &str, live: &str, converted: &str) -> Option<Name> {
    let is_hidden_port = |name: &str| name.strip_prefix(&format!("{}-port-", owner.name)).is_some();
    let is_left_nameless = live.is_empty() && converted.ends_with(&format!("-{}", owner.name));
    let is_heats = is_generated(live, owner) || is_hidden_port(live) || is_left_nameless;
    let own = Step { module: owner.module.clone(), label: label.to_owned(), member: owner.member.clone() };
    let way = owner.way.iter().cloned().chain([own]).collect();
    (live != converted && is_heats).then(|| Name { way, is_stack: false, text: live.to_owned() })
}

/// Heat writes `<stack>-<resource>-<tail>`, and cuts a long name to its first two letters, a dash and its end.
fn is_generated(name: &str, owner: &Owner) -> bool {
    let Some((_, tail)) = name.rsplit_once('-') else { return false };
    let whole = format!("{}-{}-{tail}", owner.stack_name, owner.name);
    let is_cut = |(start, end): (&str, &str)| {
        whole.starts_with(start) && end.strip_prefix('-').is_some_and(|end| whole.ends_with(end))
    };
    let is_random = tail.len() == TAIL_LENGTH && tail.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9'));
    is_random && (name == whole || name.split_at_checked(2).is_some_and(is_cut))
}

pub fn keep(stack: &mut Stack, names: &[Name]) {
    let mut taken = Names::for_inputs();
    let inputs = stack.modules.values().chain([&stack.root]).flat_map(|module| &module.inputs);
    for name in inputs.map(|input| &input.name).collect::<IndexSet<_>>() {
        taken.claim(name);
    }
    let variable = taken.claim(VARIABLE);
    let stack_inputs: IndexMap<_, _> =
        stack.modules.iter().filter_map(|(key, module)| Some((key.clone(), stack_input(module)?))).collect();

    for (key, edits) in edits(names) {
        let Some(module) = (match &key {
            Some(key) => stack.modules.get_mut(key),
            None => Some(&mut stack.root),
        }) else {
            continue;
        };
        let own_input = stack_input(module).map(Reference::Input);
        module.items.iter_mut().for_each(|item| edit(item, &edits, &variable, own_input.as_ref(), &stack_inputs));
        let (description, default) = (Some(DESCRIPTION.to_owned()), Some(Value::Map(IndexMap::default())));
        module.inputs.push(Input { description, default, ..Input::new(&variable, Type::Any, Span::NONE) });
    }
    stack.give(&variable, Value::Map(tree(names)));
}

fn module_at<'a>(stack: &'a Stack, key: Option<&String>) -> Option<&'a Module> {
    key.map_or(Some(&stack.root), |key| stack.modules.get(key))
}

fn stack_input(module: &Module) -> Option<String> {
    let is_it = |input: &&Input| input.description.as_deref() == Some(STACK_NAME_DESCRIPTION);
    module.inputs.iter().find(is_it).map(|input| input.name.clone())
}

/// By module and label.
fn edits(names: &[Name]) -> IndexMap<Option<String>, IndexMap<String, Edits>> {
    let mut all: IndexMap<_, IndexMap<_, Edits>> = IndexMap::default();
    for name in names {
        for (place, step) in name.way.iter().enumerate() {
            let edits = all.entry(step.module.clone()).or_default().entry(step.label.clone()).or_default();
            let wanted = match (place + 1 == name.way.len(), name.is_stack) {
                (false, _) => &mut edits.inner_names,
                (true, true) => &mut edits.stack_name,
                (true, false) => &mut edits.own_name,
            };
            *wanted = Some(step.member.is_some());
        }
    }
    all
}

fn edit(
    item: &mut Item,
    edits: &IndexMap<String, Edits>,
    variable: &str,
    own_input: Option<&Reference>,
    stack_inputs: &IndexMap<String, String>,
) {
    let entry = |label: &str, is_group: bool, repetition: &Repetition| {
        let entry = Expr::from(Reference::Input(variable.to_owned())).attribute(label);
        match repetition {
            _ if !is_group => entry,
            Repetition::ForEach(_) => entry.index(Reference::EachKey.into()),
            _ => entry.index(Reference::CountIndex.into()),
        }
    };
    let or = |entry: Expr, fallback: Expr| Expr::call(Function::Try, [entry, fallback]);
    match item {
        Item::Resource(resource) if resource.address.mode == Mode::Managed => {
            let label = &resource.address.label;
            let Some(is_group) = edits.get(label).and_then(|edits| edits.own_name) else { return };
            let Some(name) = resource.body.get("name").cloned() else { return };
            let entry = entry(label, is_group, &resource.repetition);
            // Where a parameter may give the name, it must still win.
            let is_made_up = |part: &Expr| matches!(&part.kind, ExprKind::Template(parts) if parts.first().and_then(Expr::as_reference).is_some_and(|first| Some(first) == own_input));
            // An AWS::EC2::Volume has its name for a description.
            let is_description = resource.body.get("description") == Some(&name);
            let has_made_up = name.descendants().any(is_made_up);
            let name = match has_made_up {
                true => name.rewrite(&mut |part| if is_made_up(&part) { or(entry.clone(), part) } else { part }),
                false => or(entry, name),
            };
            if is_description && has_made_up {
                resource.body.replace("description", name.clone());
            }
            resource.body.replace("name", name);
        }
        Item::Call(call) => {
            let Some(edits) = edits.get(&call.label) else { return };
            let input = call.module.as_ref().and_then(|key| stack_inputs.get(key));
            let argument = call.arguments.iter_mut().find(|argument| Some(&argument.name) == input);
            if let Some((is_group, argument)) = edits.stack_name.zip(argument) {
                let name = entry(&call.label, is_group, &call.repetition).index(Expr::text(STACK_NAME));
                argument.value = or(name, argument.value.clone());
            }
            if let Some(is_group) = edits.inner_names {
                let inner = or(entry(&call.label, is_group, &call.repetition), Expr::object::<&str>([]));
                call.arguments.push(Argument::new(variable, inner));
            }
        }
        _ => {}
    }
}

fn tree(names: &[Name]) -> IndexMap<String, Value> {
    fn insert(entries: &mut IndexMap<String, Value>, keys: &[String], text: &str) {
        match keys {
            [] => {}
            [last] => drop(entries.insert(last.clone(), text.into())),
            [first, rest @ ..] => {
                if let Value::Map(inner) = entries.entry(first.clone()).or_insert(Value::Map(IndexMap::default())) {
                    insert(inner, rest, text);
                }
            }
        }
    }
    let keys = |step: &Step| {
        let member = step.member.iter().map(|key| match key {
            Key::Index(index) => index.to_string(),
            Key::Name(name) => name.clone(),
            other => other.to_string(),
        });
        [step.label.clone()].into_iter().chain(member).collect::<Vec<_>>()
    };
    let path =
        |name: &Name| name.way.iter().flat_map(keys).chain(name.is_stack.then(|| STACK_NAME.to_owned())).collect();
    let sorted: BTreeMap<Vec<String>, _> = names.iter().map(|name| (path(name), &name.text)).collect();
    let mut top = IndexMap::default();
    sorted.iter().for_each(|(path, text)| insert(&mut top, path, text));
    top
}
