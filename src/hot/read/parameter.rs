//! Parameters and their groups.

use super::latent::Latent;
use super::sections::Reader;
use super::{constraint, parameter_value, shape, version};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Spanned};
use crate::hot::template::Version::{Icehouse, Queens};
use crate::hot::template::{Parameter, ParameterGroup, ParameterType, Rule, Version};
use crate::model::{Comments, Sensitivity, Value};
use crate::yaml::{Field, Map, Node};

const KEYS: [(&str, Version); 9] = [
    ("type", Icehouse),
    ("label", Icehouse),
    ("description", Icehouse),
    ("default", Icehouse),
    ("hidden", Icehouse),
    ("constraints", Icehouse),
    ("immutable", Icehouse),
    ("schema", Icehouse),
    ("tags", Queens),
];

pub const TYPES: [(&str, ParameterType); 5] = [
    ("string", ParameterType::String),
    ("number", ParameterType::Number),
    ("boolean", ParameterType::Boolean),
    ("json", ParameterType::Json),
    ("comma_delimited_list", ParameterType::CommaDelimitedList),
];

pub fn type_name(kind: ParameterType) -> &'static str {
    TYPES.iter().find(|(_, known)| *known == kind).map_or("", |(name, _)| name)
}

pub fn is_hidden(definition: &Node) -> bool {
    definition.get("hidden").is_some_and(shape::is_truthy)
}

impl Reader<'_, '_> {
    /// A broken parameter is still declared, so that its uses raise no further errors.
    pub fn parameter(&mut self, name: &str, field: &Field, comments: Comments) -> Parameter {
        let diagnostics = &mut *self.loader.diagnostics;
        let owner = format!("parameter `{name}`");
        let written = shape::map(field, &owner, diagnostics);
        let kind = written.and_then(|map| shape::required(map, "type", &owner, field.key, diagnostics));
        let kind = kind.and_then(|kind| parameter_type(kind, diagnostics));
        let empty = Map::default();
        let map = written.unwrap_or(&empty);
        version::only_keys(map, "a parameter", &KEYS, self.version, diagnostics);
        if let Some(tags) = map.get("tags") {
            shape::list(tags, "`tags`", diagnostics);
        }
        let mut parameter = Parameter {
            span: field.key,
            kind: kind.unwrap_or(ParameterType::String),
            label: shape::prose(map, "label"),
            description: shape::prose(map, "description"),
            default: None,
            environment_default: None,
            sensitivity: if is_hidden(&field.value) { Sensitivity::Secret } else { Sensitivity::Plain },
            immutable: map.get("immutable").filter(|flag| shape::is_truthy(&flag.value)).map(|flag| flag.whole),
            constraints: Vec::new(),
            comments: [comments, field.value.inner_comments()].concat().into(),
        };
        if let Some((kind, constraints)) = kind.zip(map.get("constraints").filter(|list| !list.value.is_null())) {
            let items = shape::list(constraints, "`constraints`", diagnostics).unwrap_or_default().iter();
            parameter.constraints =
                items.filter_map(|item| constraint::read(item, kind, self.version, diagnostics)).collect();
        }
        if let Some(default) = field.value.get("default").filter(|default| !default.is_null()) {
            parameter.default = self.default(name, &parameter, default);
        }
        parameter
    }

    fn default(&mut self, name: &str, parameter: &Parameter, default: &Node) -> Option<Spanned<Value>> {
        let refusal =
            |reason| Diagnostic::error(Code::BadValue, default.span, format!("the default of `{name}` {reason}"));
        let value = default.to_value();
        // Heat measures and matches a default before it turns it into text.
        let needs_text = |rule: &Rule| matches!(rule, Rule::Length { .. } | Rule::AllowedPattern(_));
        if parameter.kind == ParameterType::String
            && matches!(value, Value::Number(_) | Value::Bool(_))
            && parameter.constraints.iter().any(|constraint| needs_text(&constraint.rule))
        {
            self.report(refusal("is not text, so Heat cannot check its constraints").cure("put it in quotes"));
        }
        match parameter_value::convert(parameter.kind, value) {
            Ok(value) => return Some(Spanned::new(value, default.span)),
            Err(reason) => {
                let error = refusal(reason).cure(parameter_value::cure(parameter.kind));
                if parameter.kind == ParameterType::CommaDelimitedList {
                    self.report(error);
                } else {
                    self.latent.push(Latent::Default { parameter: name.to_owned(), error });
                }
            }
        }
        None
    }
}

fn parameter_type(field: &Field, diagnostics: &mut Diagnostics) -> Option<ParameterType> {
    let written = shape::text(field, "a parameter's `type`", diagnostics)?;
    let found = TYPES.iter().find(|(name, _)| *name == written);
    if found.is_none() {
        let error =
            Diagnostic::error(Code::BadValue, field.value.span, format!("`{written}` is not a type of parameter"));
        diagnostics.push(error.cure(shape::suggestion(written, &TYPES.map(|(name, _)| name))));
    }
    found.map(|(_, kind)| *kind)
}

pub fn groups(section: &Field, diagnostics: &mut Diagnostics) -> Vec<ParameterGroup> {
    let mut groups = Vec::new();
    for group in shape::list(section, "`parameter_groups`", diagnostics).unwrap_or_default() {
        let Some((map, members)) = group.as_map().and_then(|map| Some((map, map.get("parameters")?))) else {
            let error = Diagnostic::error(Code::BadStructure, group.span, "this group has no `parameters`");
            diagnostics.push(error.cure("write a map with a `label` and a list of `parameters`"));
            continue;
        };
        groups.push(ParameterGroup {
            label: shape::prose(map, "label"),
            description: shape::prose(map, "description"),
            parameters: names(
                shape::list(members, "a group's `parameters`", diagnostics).unwrap_or_default(),
                diagnostics,
            ),
        });
    }
    groups
}

pub fn names(items: &[Node], diagnostics: &mut Diagnostics) -> Vec<Spanned<String>> {
    let mut names = Vec::new();
    for item in items {
        match item.as_text() {
            Some(name) => names.push(Spanned::new(name.to_owned(), item.span)),
            None => diagnostics.push(shape::mismatch("this item", "a plain name", item.describe(), item.span)),
        }
    }
    names
}
