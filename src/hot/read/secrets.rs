//! Finds the secrets in templates and environments, so that no message shows them.

use super::environment::{self, Environments};
use super::parameter;
use crate::diagnostics::{FileId, Sources, Span};
use crate::hot::template::Bundle;
use crate::maps::HashMap;
use crate::model::Sensitivity;
use crate::yaml::secrets::{conceal, conceal_line_ends};
use crate::yaml::{Node, Tree};

pub fn conceal_defaults(template: &Tree, sources: &mut Sources) {
    let replaced = template.repeats.iter().map(|repeat| &repeat.earlier.value);
    let everything = [&template.root].into_iter().chain(replaced).flat_map(Node::descendants);
    for definition in everything.filter(|node| node.get("default").is_some() && parameter::is_hidden(node)) {
        let is_inside = |span: Span| definition.span.range().contains(&span.range().start);
        let repeated = template.repeats.iter().filter(|repeat| is_inside(repeat.earlier.key));
        for value in definition.get("default").into_iter().chain(repeated.map(|repeat| &repeat.earlier.value)) {
            conceal(value, sources);
        }
    }
}

/// A secret with a sign such as `*` or `@` in front is a likely cause of the syntax error.
pub fn conceal_unparsed_defaults(template: FileId, sources: &mut Sources) {
    if sources.get(template).is_some_and(|file| file.text.contains("hidden")) {
        conceal_line_ends(template, |line| Some(line.split_once("default")?.1.split_once(':')?.1), sources);
    }
}

/// A value stays visible only if its parameter is declared and nowhere hidden, since a misspelt name may be a secret's.
pub fn conceal_given(environments: &Environments, bundle: Option<&Bundle>, sources: &mut Sources) {
    let mut is_plain: HashMap<&str, bool> = HashMap::default();
    let templates = bundle.into_iter().flat_map(|bundle| bundle.nested.iter().chain([&bundle.root]));
    for (name, parameter) in templates.flat_map(|template| &template.parameters) {
        *is_plain.entry(name).or_insert(true) &= parameter.sensitivity == Sensitivity::Plain;
    }
    let sections = environments.each.iter().flat_map(|each| [&each.parameters, &each.parameter_defaults]);
    let given = sections.chain(&environments.value_files).flatten();
    let secret = given.filter(|(name, _)| is_plain.get(name.as_str()) != Some(&true)).map(|(_, field)| &field.value);
    for value in secret.chain(&environments.strays) {
        conceal(value, sources);
    }
    let is_known = |name: &str| is_plain.contains_key(name) || environment::SECTIONS.contains(&name);
    for file in &environments.unreadable {
        conceal_line_ends(
            *file,
            |line| {
                let named = line.split_once(':').filter(|(name, _)| is_known(name.trim().trim_matches(['"', '\''])));
                Some(named.map_or(line, |(_, rest)| rest))
            },
            sources,
        );
    }
}
