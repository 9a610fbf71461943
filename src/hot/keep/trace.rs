//! Follows values to where they come from, through nested templates.

use super::choice::{innermost, nested_by};
use super::reads::{self, REFERENCES, Read};
use super::roles;
use crate::hot::template::{Bundle, Definition, Parameter, Resource, Template, TemplateId};
use crate::maps::{HashMap, HashSet, IndexSet};
use crate::model::{Expr, HeatFunction as Heat, Sensitivity};

enum Origin<'a> {
    Parameter(&'a Parameter),
    Resource(&'a Definition, Read<'a>),
}

/// Whether the value holds the id of a config, which only Heat can follow, or a way to signal a wait, which Terraform
/// would get only after the wait.
pub fn serves_only_in_heat(bundle: &Bundle, template: &Template, expr: &Expr) -> bool {
    comes_from(bundle, template, expr, |origin| match origin {
        Origin::Parameter(_) => false,
        Origin::Resource(definition, read) => {
            roles::is_handle(definition) || roles::is_config(definition) && read.attribute() != Some("config")
        }
    })
}

pub fn sensitivity(bundle: &Bundle, template: &Template, expr: &Expr) -> Sensitivity {
    let is_secret = comes_from(bundle, template, expr, |origin| match origin {
        Origin::Parameter(parameter) => parameter.sensitivity == Sensitivity::Secret,
        Origin::Resource(definition, read) => roles::gives_secret(definition, read.attribute()),
    });
    if is_secret { Sensitivity::Secret } else { Sensitivity::Plain }
}

/// It errs towards yes: a template's parameter counts as all that is passed to it on the way.
fn comes_from<'a>(bundle: &'a Bundle, template: &'a Template, expr: &'a Expr, test: impl Fn(Origin) -> bool) -> bool {
    let mut pending = vec![(template, expr, Vec::<(&Template, &Definition)>::new())];
    let mut seen = HashSet::default();
    while let Some((template, expr, callers)) = pending.pop() {
        if !seen.insert((std::ptr::from_ref(expr), callers.last().map(|(_, call)| std::ptr::from_ref(*call)))) {
            continue;
        }
        for name in reads::names([expr], &[Heat::GetParam]) {
            if template.parameters.get(name).is_some_and(|parameter| test(Origin::Parameter(parameter))) {
                return true;
            }
            if let Some(((caller, call), above)) = callers.split_last() {
                pending.extend(reads::property(call, name).map(|passed| (*caller, passed, above.to_vec())));
            }
        }
        for read in reads::reads([expr], &REFERENCES) {
            let Some(resource) = read.name.and_then(|name| template.resources.get(name)) else { continue };
            let definition = innermost(resource);
            if test(Origin::Resource(definition, read)) {
                return true;
            }
            if let Some(id) = nested_by(resource) {
                let callers = [callers.as_slice(), &[(template, definition)]].concat();
                let outputs = outputs_read(&bundle[id], read);
                pending.extend(outputs.into_iter().map(|output| (&bundle[id], output, callers.clone())));
            } else {
                pending.extend(echoed(definition, read).map(|properties| (template, properties, callers.clone())));
            }
        }
    }
    false
}

/// The properties that what is read may repeat.
fn echoed<'a>(definition: &'a Definition, read: Read) -> Option<&'a Expr> {
    match read.attribute() {
        _ if roles::is_config(definition) => Some(&definition.properties),
        None if read.function == Heat::GetResource => None,
        None | Some("show" | "attributes" | "outputs" | "outputs_list") => Some(&definition.properties),
        Some(attribute) => reads::property(definition, attribute),
    }
}

fn outputs_read<'a>(nested: &'a Template, read: Read) -> Vec<&'a Expr> {
    let name = match read.attribute() {
        Some("refs" | "refs_map") => Some("OS::stack_id"),
        None if read.function == Heat::GetResource => Some("OS::stack_id"),
        attribute => attribute.filter(|name| nested.outputs.contains_key(*name)),
    };
    let outputs = nested.outputs.iter().filter(|(own, _)| name.is_none_or(|name| name == *own));
    outputs.map(|(_, output)| &output.value).collect()
}

/// What each nested template holds, at any depth.
#[derive(Default)]
pub struct Contents<'a> {
    /// The parameters that must name a resource of Heat's own.
    tying: HashMap<TemplateId, IndexSet<&'a str>>,
    waiting: HashSet<TemplateId>,
}

impl<'a> Contents<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        let mut contents = Self::default();
        // A template is stored after those that it nests.
        for (id, template) in bundle.nested_with_ids() {
            let ties = template.resources.values().flat_map(|resource| contents.ties(resource)).collect();
            contents.tying.insert(id, reads::names(reads::with_copies(template, ties), &[Heat::GetParam]));
            if template.resources.values().any(|resource| contents.waits(resource)) {
                contents.waiting.insert(id);
            }
        }
        contents
    }

    /// The values that must name a resource of Heat's own.
    pub fn ties(&self, resource: &'a Resource) -> Vec<&'a Expr> {
        let definition = innermost(resource);
        let passed = nested_by(resource).and_then(|id| self.tying.get(&id)).into_iter().flatten();
        let names = roles::tying_properties(definition).iter().chain(passed);
        names.filter_map(|name| reads::property(definition, name)).collect()
    }

    pub fn waits(&self, resource: &Resource) -> bool {
        roles::waits(innermost(resource)) || nested_by(resource).is_some_and(|id| self.waiting.contains(&id))
    }
}
