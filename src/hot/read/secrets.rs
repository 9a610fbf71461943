//! Stars out secrets in the sources, so that no message shows them.

use std::collections::HashMap;

use super::environment::{self, Environments};
use super::parameter;
use crate::diagnostics::{FileId, Sources, Span};
use crate::hot::template::Bundle;
use crate::model::Sensitivity;
use crate::yaml::{Node, Tree};

/// An alias inside the value points elsewhere, so every part is concealed.
fn conceal(value: &Node, sources: &mut Sources) {
    for part in value.descendants() {
        sources.conceal(part.span);
    }
}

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

/// A value stays visible only if its parameter is declared and nowhere hidden, since a misspelt name may be a secret's.
pub fn conceal_given(environments: &Environments, bundle: Option<&Bundle>, sources: &mut Sources) {
    let mut is_plain: HashMap<&str, bool> = HashMap::new();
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
    for file in &environments.unreadable {
        conceal_lines(*file, |name| is_plain.contains_key(name) || environment::SECTIONS.contains(&name), sources);
    }
}

/// Leaves only the indentation, and the known names that open a line.
fn conceal_lines(file: FileId, is_known: impl Fn(&str) -> bool, sources: &mut Sources) {
    let text = sources.get(file).map(|source| source.text.clone()).unwrap_or_default();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let named = line.split_once(':').filter(|(name, _)| is_known(name.trim().trim_matches(['"', '\''])));
        let secret = named.map_or(line, |(_, rest)| rest).trim_start();
        let from = start + line.len() - secret.len();
        sources.conceal(Span::new(file, from..from + secret.trim_end().len()));
        start += line.len();
    }
}
