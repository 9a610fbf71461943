//! In JSON, only the provider's schema tells an object from a nested block, and the native syntax spells them apart. So
//! where we have no schema, such arguments stay in JSON, in an override file.

use serde_json::{Map, Value as Json, json};

use super::place;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, Span};
use crate::model::{Argument, Body, BodyItem, Expr, ExprKind, Home, Item, Module};
use crate::output::{File, Role};
use crate::terraform::{names, read, write};

const FILE_NAME: &str = "objects_override.tf.json";

pub fn set_aside(module: &mut Module, home: &Home, sources: &Sources, diagnostics: &mut Diagnostics) -> Option<File> {
    let mut finder = Finder { sources, diagnostics, first: None };
    let mut blocks = Map::new();
    let mut add = |kind: &str, block: Json| {
        blocks.entry(kind).or_insert(json!([])).as_array_mut().into_iter().for_each(|list| list.push(block.clone()));
    };
    for provider in
        module.providers.iter_mut().filter(|provider| !read::has_known_blocks(&format!("{}_", provider.name)))
    {
        if let Some(mut arguments) = finder.take(&mut provider.body) {
            arguments.extend(provider.alias.iter().map(|alias| ("alias".to_owned(), json!(alias))));
            add("provider", json!({ &provider.name: arguments }));
        }
    }
    for item in &mut module.items {
        if let Item::Resource(resource) = item
            && !read::has_known_blocks(&resource.address.type_name)
            && let Some(arguments) = finder.take(&mut resource.body)
        {
            let address = &resource.address;
            add(names::keyword(address.mode), json!({ &address.type_name: { &address.label: arguments } }));
        }
    }
    let cause = format!(
        "only the provider can tell whether this is a block or a map, so the like of it stays JSON, in `{FILE_NAME}`"
    );
    finder.diagnostics.push(Diagnostic::note(Code::Handling, finder.first?, cause));
    let path = names::clean(&format!("{}/{FILE_NAME}", place(&home.path)));
    Some(File { path, content: format!("{:#}\n", Json::Object(blocks)), role: Role::Embedded })
}

struct Finder<'a> {
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    first: Option<Span>,
}

impl Finder<'_> {
    fn is_unclear(&self, argument: &Argument) -> bool {
        let is_json = self.sources.get(argument.span.file).is_some_and(|file| file.text.trim_start().starts_with('{'));
        let objects = argument.value.as_list().unwrap_or(std::slice::from_ref(&argument.value));
        is_json && objects.iter().all(|object| object.as_map().is_some())
    }

    fn take(&mut self, body: &mut Body) -> Option<Map<String, Json>> {
        let mut taken = Map::new();
        for item in std::mem::take(&mut body.0) {
            match item {
                BodyItem::Argument(argument) if self.is_unclear(&argument) => {
                    self.first.get_or_insert(argument.span);
                    taken.insert(argument.name, spelt(&argument.value));
                }
                other => {
                    self.report_nested(&other);
                    body.0.push(other);
                }
            }
        }
        (!taken.is_empty()).then_some(taken)
    }

    /// An override cannot reach into a dynamic block.
    fn report_nested(&mut self, item: &BodyItem) {
        match item {
            BodyItem::Block(block) => block.body.0.iter().for_each(|inner| self.report_nested(inner)),
            BodyItem::Argument(argument) if self.is_unclear(argument) => {
                let cause = "only the provider can tell whether this is a block or a map";
                let loss = Diagnostic::loss(Code::UnsupportedValue, argument.span, cause);
                self.diagnostics.push(loss.cure("write this resource in a `.tf` file"));
            }
            BodyItem::Argument(_) => {}
        }
    }
}

fn spelt(expr: &Expr) -> Json {
    match &expr.kind {
        ExprKind::Null => Json::Null,
        ExprKind::Bool(value) => json!(value),
        ExprKind::List(items) => items.iter().map(spelt).collect(),
        ExprKind::Map(entries) => entries.iter().map(|entry| (template(&entry.key), spelt(&entry.value))).collect(),
        _ => expr
            .as_integer()
            .and_then(|integer| i64::try_from(integer).ok())
            .map_or_else(|| json!(template(expr)), Json::from),
    }
}

fn template(expr: &Expr) -> String {
    expr.as_text().map_or_else(|| format!("${{{}}}", write::spell(expr)), write::escape_markers)
}
