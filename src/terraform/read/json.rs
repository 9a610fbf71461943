//! Terraform's JSON syntax, in which only a schema tells a block from an argument.

use super::parser::{Parser, report_repeats};
use super::syntax::{Attribute, Block, Item, Parsed};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, FileId, Span, Spanned};
use crate::maps::HashMap;
use crate::model::{Comments, Entry, Expr, ExprKind, Value};
use crate::yaml::{self, Field, Node, NodeKind};

const COMMENT_KEY: &str = "//";

/// The nested blocks of the OpenStack and cloud-init providers, from their schemas.
const PROVIDER_BLOCKS: &str = include_str!("blocks.txt");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Configuration,
    Values,
}

/// What a string stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strings {
    Templates,
    Literal,
    Expressions,
}

struct Builder<'a> {
    text: &'a str,
    /// The field that each repeated key replaced in the tree.
    replaced: HashMap<Span, &'a Field>,
    diagnostics: &'a mut Diagnostics,
}

pub fn parse(text: &str, file: FileId, content: Content, diagnostics: &mut Diagnostics) -> Option<Parsed> {
    let strict = "correct it: JSON has no comments and no trailing commas";
    let tree = yaml::parse_json(text, file).map_err(|error| diagnostics.push(error.cure(strict))).ok()?;
    let replaced = tree.repeats.iter().map(|repeat| (repeat.later_key, &repeat.earlier)).collect();
    let mut builder = Builder { text, replaced, diagnostics };
    let parent = if content == Content::Values { "values" } else { "" };
    let mut items = Vec::new();
    for object in builder.objects(&tree.root) {
        items.extend(builder.items(object, parent, "").0);
    }
    Some(Parsed { items, remarks: Vec::new() })
}

/// Whether JSON shows which of this type's arguments are blocks.
pub fn has_known_blocks(type_name: &str) -> bool {
    ["openstack_", "cloudinit_", "template_", "random_", "null_", "terraform_"]
        .iter()
        .any(|start| type_name.starts_with(start))
}

/// The number of labels, if `name` is a block inside one of the kind `parent`.
fn labels_of(parent: &str, name: &str, type_name: &str) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data" | "ephemeral") | ("check", "data") => Some(2),
        ("", "variable" | "output" | "module" | "provider" | "check")
        | ("resource" | "removed", "provisioner")
        | ("terraform", "backend" | "provider_meta") => Some(1),
        ("", _)
        | ("variable", "validation")
        | ("output" | "lifecycle", "precondition")
        | ("lifecycle", "postcondition")
        | ("check", "assert")
        | ("resource" | "data" | "ephemeral" | "removed" | "module", "lifecycle")
        | ("resource" | "data" | "ephemeral", "timeouts")
        | ("resource" | "removed" | "provisioner", "connection")
        | ("terraform", "required_providers" | "cloud")
        | ("cloud", "workspaces")
        | ("dynamic", "content") => Some(0),
        ("values" | "locals" | "module" | "variable" | "output", _) => None,
        (_, "dynamic") => Some(1),
        _ => {
            let is_listed = |line: &str| {
                line.split_once(": ")
                    .is_some_and(|(owner, blocks)| owner == type_name && blocks.split(' ').any(|block| block == name))
            };
            PROVIDER_BLOCKS.lines().any(is_listed).then_some(0)
        }
    }
}

fn strings_of(parent: &str, name: &str) -> Strings {
    match (parent, name) {
        ("variable", "type")
        | ("resource" | "data" | "ephemeral" | "module" | "output", "depends_on")
        | ("resource" | "data" | "ephemeral" | "import", "provider")
        | ("lifecycle", "ignore_changes" | "replace_triggered_by")
        | ("provisioner", "when" | "on_failure")
        | ("dynamic", "iterator")
        | ("terraform", "experiments")
        | ("moved" | "removed" | "import", "from" | "to") => Strings::Expressions,
        ("values" | "variable" | "terraform" | "required_providers" | "backend", _) | ("output", "description") => {
            Strings::Literal
        }
        _ => Strings::Templates,
    }
}

impl<'a> Builder<'a> {
    /// An object, or each of a list of them.
    fn objects(&mut self, node: &'a Node) -> Vec<&'a Node> {
        let (objects, others): (Vec<_>, Vec<_>) =
            node.as_list().unwrap_or(std::slice::from_ref(node)).iter().partition(|node| node.as_map().is_some());
        for other in others.into_iter().filter(|other| !other.is_null()) {
            let cause = format!("an object must stand here, not {}", other.describe());
            let cure = "nest one object for each label of the block, and one for its content";
            self.diagnostics.push(Diagnostic::error(Code::BadStructure, other.span, cause).cure(cure));
        }
        objects
    }

    /// In the order of the text, with those whose keys are repeated.
    fn fields(&self, object: &'a Node) -> Vec<(Spanned<String>, &'a Node)> {
        let mut fields = Vec::new();
        for (name, last) in object.as_map().into_iter().flatten() {
            let all = std::iter::successors(Some(last), |field| self.replaced.get(&field.key).copied());
            fields.extend(all.map(|field| (Spanned::new(name.clone(), field.key), &field.value)));
        }
        fields.sort_by_key(|(name, _)| name.span);
        fields
    }

    fn items(&mut self, object: &'a Node, parent: &str, type_name: &str) -> (Vec<Item>, Comments) {
        let (mut items, mut comments) = (Vec::new(), Comments::new());
        for (name, node) in self.fields(object) {
            if name.value == COMMENT_KEY {
                comments.extend(node.as_text().into_iter().flat_map(str::lines).map(String::from));
            } else if let Some(labels) = labels_of(parent, &name.value, type_name) {
                self.blocks(&name, Vec::new(), labels, node, type_name, &mut items);
            } else {
                let value = self.value(node, strings_of(parent, &name.value));
                items.push(Item::Attribute(Attribute { name, value, comments: Comments::new() }));
            }
        }
        report_repeats(&items, self.diagnostics);
        (items, comments)
    }

    fn blocks(
        &mut self,
        kind: &Spanned<String>,
        labels: Vec<Spanned<String>>,
        wanted: usize,
        node: &'a Node,
        type_name: &str,
        found: &mut Vec<Item>,
    ) {
        for object in self.objects(node) {
            if labels.len() < wanted {
                for (label, inner) in self.fields(object).into_iter().filter(|(label, _)| label.value != COMMENT_KEY) {
                    self.blocks(kind, [labels.clone(), vec![label]].concat(), wanted, inner, type_name, found);
                }
            } else {
                let type_name = if let [first, _] = labels.as_slice() { &first.value } else { type_name };
                let (items, comments) = self.items(object, &kind.value, type_name);
                let span = labels.last().unwrap_or(kind).span;
                found.push(Item::Block(Block { kind: kind.clone(), labels: labels.clone(), items, comments, span }));
            }
        }
    }

    fn value(&mut self, node: &'a Node, strings: Strings) -> Expr {
        let expr = match &node.kind {
            NodeKind::Scalar(Value::Text(text)) => return self.string(text, node.span, strings),
            NodeKind::Scalar(Value::Number(_)) => {
                let number = super::expression::number(self.text.get(node.span.range()).unwrap_or_default(), node.span);
                number.map_err(|error| self.diagnostics.push(*error)).unwrap_or_else(|()| Expr::gap())
            }
            NodeKind::Scalar(value) => value.clone().into(),
            NodeKind::List(items) => Expr::list(items.iter().map(|item| self.value(item, strings))),
            NodeKind::Map(_) => {
                let fields = self.fields(node).into_iter();
                let entry = |(key, value): (Spanned<String>, _)| Entry {
                    key: self.string(&key.value, key.span, strings),
                    value: self.value(value, strings),
                };
                ExprKind::Map(fields.map(entry).collect()).into()
            }
        };
        expr.at(node.span)
    }

    fn string(&mut self, text: &str, span: Span, strings: Strings) -> Expr {
        let parser = Parser::new(text, super::inside_quotes(span), self.diagnostics);
        let parsed = match strings {
            Strings::Expressions => parser.whole_expression(),
            Strings::Templates if text.contains('{') => parser.whole_template(),
            Strings::Templates | Strings::Literal => Some(Expr::text(text).at(span)),
        };
        parsed.unwrap_or_else(|| Expr::gap().at(span))
    }
}
