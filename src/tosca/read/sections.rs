//! The sections of a blueprint.

use super::input;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned};
use crate::eval::python;
use crate::maps::IndexMap;
use crate::model::Comments;
use crate::tosca::template::{Node, Output, Requirement, Template, Term, VERSION_KEY, VERSIONS, unprefixed};
use crate::yaml::{Field, Map, shape};

const SECTIONS: [&str; 9] = [
    VERSION_KEY,
    "description",
    "metadata",
    "inputs",
    "mappings",
    "conditions",
    "node_templates",
    "policies",
    "outputs",
];

pub fn read(root: &Term, diagnostics: &mut Diagnostics) -> Option<Template> {
    let sections = version(root).map_err(|error| diagnostics.push(*error)).ok()?;
    shape::only_keys(sections, "a blueprint", &SECTIONS, diagnostics);
    let first = sections.first().map(|(_, field)| field)?;
    shape::required(sections, "node_templates", "this blueprint", first.key, diagnostics);
    let mut section = |name| map_under(sections, name, diagnostics);
    let [inputs, mappings, conditions, nodes, policies, outputs] =
        ["inputs", "mappings", "conditions", "node_templates", "policies", "outputs"].map(&mut section);
    let heads = sections.iter().filter(|(name, field)| field.key == first.key || *name == "description");
    Some(Template {
        comments: heads.flat_map(|(_, field)| field.comments.clone()).collect(),
        description: prose(sections, "description"),
        inputs: each(inputs, input::read, diagnostics),
        mappings: mappings.cloned().unwrap_or_default(),
        conditions: conditions.cloned().unwrap_or_default(),
        nodes: each(nodes, node, diagnostics),
        policies: each(policies, policy, diagnostics),
        outputs: each(outputs, output, diagnostics),
    })
}

/// The sections, if they are of AOS's dialect.
fn version(root: &Term) -> Result<&Map, Box<Diagnostic>> {
    let opening = format!("an AOS blueprint has the line `{VERSION_KEY}: {}`", VERSIONS[0]);
    let Some((sections, field)) = root.as_map().and_then(|map| Some((map, map.get(VERSION_KEY)?))) else {
        let start = root.span.range().start;
        let first = root.as_map().and_then(Map::first);
        let span = first.map_or(Span::new(root.span.file, start..start), |(_, field)| field.key);
        let cause =
            if root.is_null() { "this file is empty".into() } else { format!("this file has no `{VERSION_KEY}`") };
        return Err(Diagnostic::error(Code::UnknownDialect, span, cause).cure(opening).into());
    };
    let (written, span) = (field.value.as_text().unwrap_or_default(), shape::place(field));
    if VERSIONS.contains(&written) {
        return Ok(sections);
    }
    let error = if written.starts_with("tosca_") || sections.contains_key("topology_template") {
        Diagnostic::error(Code::UnknownDialect, span, "this is OASIS TOSCA, another dialect than that of Huawei's AOS")
            .cure("translate it to HOT with OpenStack's heat-translator, and convert that")
    } else {
        Diagnostic::error(Code::BadVersion, span, "stackport does not read this version of TOSCA").cure(opening)
    };
    Err(error.into())
}

/// The map under a key, which may be absent or empty.
pub fn entries(owner: &Map, key: &str, diagnostics: &mut Diagnostics) -> Map {
    map_under(owner, key, diagnostics).cloned().unwrap_or_default()
}

fn map_under<'a>(owner: &'a Map, key: &str, diagnostics: &mut Diagnostics) -> Option<&'a Map> {
    shape::map(owner.get(key).filter(|field| !field.value.is_null())?, &format!("`{key}`"), diagnostics)
}

fn items<'a>(owner: &'a Map, key: &str, diagnostics: &mut Diagnostics) -> &'a [Term] {
    let field = owner.get(key).filter(|field| !field.value.is_null());
    field.and_then(|field| shape::list(field, &format!("`{key}`"), diagnostics)).unwrap_or_default()
}

fn each<T>(
    section: Option<&Map>,
    read: fn(&str, &Field, &mut Diagnostics) -> Option<T>,
    diagnostics: &mut Diagnostics,
) -> IndexMap<String, T> {
    section
        .into_iter()
        .flatten()
        .filter_map(|(name, field)| Some((name.clone(), read(name, field, diagnostics)?)))
        .collect()
}

pub fn prose(owner: &Map, key: &str) -> Option<String> {
    let value = &owner.get(key).filter(|field| !field.value.is_null())?.value;
    Some(python::text(&value.to_value()).trim().to_owned()).filter(|text| !text.is_empty())
}

/// The comments on a declaration, but for those under the key whose value carries its own.
pub fn comments(field: &Field, carrier: &str) -> Comments {
    let inner = field.value.as_map().into_iter().flatten().flat_map(|(key, field)| {
        let below = if key == carrier { Comments::new() } else { field.value.inner_comments() };
        [field.comments.clone(), below].concat()
    });
    field.comments.iter().cloned().chain(inner).collect()
}

fn node(name: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Node> {
    let keys = ["type", "properties", "requirements", "condition", "metadata", "description"];
    let (mut node, map) = element(&format!("the node `{name}`"), field, &keys, diagnostics)?;
    for item in items(map, "requirements", diagnostics) {
        let Some(named) = item.as_map() else {
            diagnostics.push(shape::mismatch("a requirement", "a map", item.describe(), item.span));
            continue;
        };
        node.requirements.extend(named.iter().filter_map(|(key, field)| requirement(key, field, diagnostics)));
    }
    Some(node)
}

fn policy(name: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Node> {
    let owner = format!("the policy `{name}`");
    let keys = ["type", "properties", "targets", "condition", "metadata", "description"];
    let (mut policy, map) = element(&owner, field, &keys, diagnostics)?;
    shape::required(map, "targets", &owner, field.key, diagnostics);
    for target in items(map, "targets", diagnostics) {
        match target.as_text() {
            Some(node) => policy
                .requirements
                .push(Requirement { key: "dependency".to_owned(), node: Spanned::new(node.to_owned(), target.span) }),
            None => diagnostics.push(shape::mismatch("a target", "a node's name", target.describe(), target.span)),
        }
    }
    Some(policy)
}

fn element<'a>(owner: &str, field: &'a Field, keys: &[&str], diagnostics: &mut Diagnostics) -> Option<(Node, &'a Map)> {
    let map = shape::map(field, owner, diagnostics)?;
    shape::only_keys(map, owner, keys, diagnostics);
    let written = name(shape::required(map, "type", owner, field.key, diagnostics)?, "a type", diagnostics)?;
    let Some(type_name) = unprefixed(&written.value) else {
        let error = Diagnostic::error(Code::UnknownType, written.span, format!("AOS has no type `{}`", written.value));
        diagnostics.push(error.cure("write a type that starts with `HuaweiCloud.`; `stackport types` lists them"));
        return None;
    };
    let described = prose(map, "description").unwrap_or_default();
    let node = Node {
        type_name: Spanned::new(type_name.to_owned(), written.span),
        properties: entries(map, "properties", diagnostics),
        requirements: Vec::new(),
        condition: map.get("condition").and_then(|field| name(field, "a condition's name", diagnostics)),
        child: None,
        comments: comments(field, "properties").into_iter().chain(described.lines().map(String::from)).collect(),
        span: field.key,
        whole: field.whole,
    };
    Some((node, map))
}

fn name(field: &Field, what: &str, diagnostics: &mut Diagnostics) -> Option<Spanned<String>> {
    shape::text(field, what, diagnostics).map(|text| Spanned::new(text.to_owned(), field.value.span))
}

fn requirement(key: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Requirement> {
    let target = match field.value.as_map() {
        Some(map) => {
            shape::only_keys(map, "a requirement", &["node", "relationship"], diagnostics);
            shape::required(map, "node", "this requirement", field.key, diagnostics)?
        }
        None => field,
    };
    Some(Requirement { key: key.to_owned(), node: name(target, "a node's name", diagnostics)? })
}

fn output(name: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Output> {
    let owner = format!("the output `{name}`");
    let map = shape::map(field, &owner, diagnostics)?;
    shape::only_keys(map, &owner, &["description", "value"], diagnostics);
    let value = shape::required(map, "value", &owner, field.key, diagnostics)?.value.clone();
    Some(Output { description: prose(map, "description"), value, comments: comments(field, "value"), span: field.key })
}
