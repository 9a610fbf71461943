//! Stars out secrets in the sources, so that no message shows them.

use std::collections::HashMap;
use std::ops::Range;

use super::environment::{self, Environments};
use super::parameter;
use crate::diagnostics::{FileId, Sources, Span};
use crate::hot::template::Bundle;
use crate::model::Sensitivity;
use crate::yaml::{Node, Tree};

/// An alias inside the value points elsewhere, so every part is concealed.
fn conceal(value: &Node, sources: &mut Sources) {
    for part in value.descendants() {
        // YAML cuts an unquoted secret short at ` #`, and takes the rest for a comment.
        let Range { start, end } = part.span.range();
        let after = sources.get(part.span.file).and_then(|file| file.text.get(end..)).unwrap_or_default();
        let has_comment = after.trim_start_matches([' ', '\t']).starts_with('#');
        let comment = after.lines().next().filter(|_| has_comment).unwrap_or_default();
        sources.conceal(Span::new(part.span.file, start..end + comment.len()));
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

/// A secret with a sign such as `*` or `@` in front is a likely cause of the syntax error.
pub fn conceal_unparsed_defaults(template: FileId, sources: &mut Sources) {
    if sources.get(template).is_some_and(|file| file.text.contains("hidden")) {
        conceal_line_ends(template, |line| Some(line.split_once("default")?.1.split_once(':')?.1), sources);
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

/// For a file that has no tree. `secret_end` gives the end of a line that may be a secret.
fn conceal_line_ends(file: FileId, secret_end: impl Fn(&str) -> Option<&str>, sources: &mut Sources) {
    let text = sources.get(file).map(|source| source.text.clone()).unwrap_or_default();
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        if let Some(secret) = secret_end(line).map(str::trim_start) {
            let start = line_end - secret.len();
            sources.conceal(Span::new(file, start..start + secret.trim_end().len()));
        }
    }
}
