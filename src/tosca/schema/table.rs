//! Reads `types.txt`.
//!
//! A line `node`, `policy` or `data` starts a type. `open` says that it may have more properties than are listed, and
//! `open-attributes` the same of attributes. An indented line is a property with its form and its rules, or `@` and
//! the attributes. `example` marks a property that only an example shows, and `assumed` one that no source shows.

use super::{Evidence, Extent, Form, Kind, Property, Role, Type};

pub fn parse(text: &'static str) -> Vec<Type> {
    let mut types: Vec<Type> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let words: Vec<_> = line.split_whitespace().collect();
        match (line.starts_with(' '), words.as_slice(), types.last_mut()) {
            (false, [role, name, flags @ ..], _) => types.push(heading(role, name, flags)),
            (true, ["@", attributes @ ..], Some(ty)) => ty.attributes.extend(attributes),
            (true, [name, form, rules @ ..], Some(ty)) => ty.properties.push(property(name, form, rules)),
            _ => {}
        }
    }
    types
}

fn heading(role: &str, name: &'static str, flags: &[&str]) -> Type {
    let extent = |flag| if flags.contains(&flag) { Extent::Open } else { Extent::Complete };
    let role = match role {
        "node" => Role::Node,
        "policy" => Role::Policy,
        _ => Role::Data,
    };
    let (property_extent, attribute_extent) = (extent("open"), extent("open-attributes"));
    Type { name, role, properties: Vec::new(), property_extent, attributes: Vec::new(), attribute_extent }
}

fn property(name: &'static str, form: &'static str, rules: &[&'static str]) -> Property {
    let rule = |key| rules.iter().find_map(|rule| rule.strip_prefix(key));
    let listed = |key| rule(key).into_iter().flat_map(|values| values.split('|')).collect();
    let kind = match form.trim_end_matches("[]") {
        "any" => Kind::Any,
        "text" => Kind::Text,
        "secret" => Kind::Secret,
        "integer" => Kind::Integer,
        "float" => Kind::Float,
        "boolean" => Kind::Boolean,
        "map" => Kind::Map,
        "secrets" => Kind::Secrets,
        data => Kind::Data(data),
    };
    let marks = [("assumed", Evidence::Assumed), ("example", Evidence::Example)];
    Property {
        name,
        form: Form { kind, is_list: form.ends_with("[]") },
        is_required: rules.contains(&"required"),
        evidence: marks.iter().find(|(mark, _)| rules.contains(mark)).map_or(Evidence::Reference, |(_, found)| *found),
        allowed: listed("one-of="),
        min: rule("min=").and_then(|bound| bound.parse().ok()),
        max: rule("max=").and_then(|bound| bound.parse().ok()),
        conflicts: listed("not-with="),
    }
}
