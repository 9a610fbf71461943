//! YAML 1.1 and JSON, read as Heat reads them, into a tree that keeps places and comments.

mod build;
mod comments;
mod events;
mod json;
mod scalar;
pub mod secrets;
pub mod shape;
#[cfg(test)]
mod tests;
pub mod write;

use crate::diagnostics::{Code, Diagnostic, Diagnostics, FileId, Sources, Span};
use crate::files::Document;
use crate::maps::IndexMap;
use crate::model::{Comments, Value};
pub(crate) use events::{Event, EventKind, Style};
pub(crate) use json::bracket_below;

/// Every later stage recurses over the tree, so its depth is bounded here.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// Where the value is written, which for an alias is at its anchor.
    pub span: Span,
    /// Those on a list's item.
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Scalar(Value),
    List(Vec<Node>),
    Map(Map),
}

/// Keys are text, because a template travels to Heat as JSON.
pub type Map = IndexMap<String, Field>;

#[derive(Clone, Debug)]
pub struct Field {
    pub key: Span,
    /// The key and all below it.
    pub whole: Span,
    pub comments: Comments,
    pub value: Node,
}

#[derive(Debug)]
pub struct Tree {
    pub root: Node,
    pub repeats: Vec<Repeat>,
}

/// A key that one map has twice. The later value stands at the earlier position.
#[derive(Debug)]
pub struct Repeat {
    pub earlier: Field,
    pub later_key: Span,
}

/// It quotes nothing from the text, which may hold secrets.
pub type SyntaxError = Box<Diagnostic>;

/// Reads a template as Heat's client does: without the white space round it, and as JSON if it opens with a brace.
pub fn parse_template(text: &str, file: FileId) -> Result<Tree, SyntaxError> {
    let excerpt = Excerpt { text: text.trim(), start: text.len() - text.trim_start().len(), file };
    if excerpt.text.starts_with('{') { json::parse(excerpt) } else { build::parse(excerpt) }
}

pub fn parse_yaml(text: &str, file: FileId) -> Result<Tree, SyntaxError> {
    build::parse(Excerpt { text, start: 0, file })
}

pub fn parse_json(text: &str, file: FileId) -> Result<Tree, SyntaxError> {
    json::parse(Excerpt { text, start: 0, file })
}

/// The events of text that is no file, for a reader with other rules than Heat's.
pub(crate) fn events(text: &str) -> Result<Vec<Event>, SyntaxError> {
    events::events(Excerpt { text, start: 0, file: Span::NONE.file })
}

/// Adds the document to the sources, and reports what is wrong with its syntax.
pub fn load(
    document: &Document,
    parser: fn(&str, FileId) -> Result<Tree, SyntaxError>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> (FileId, Option<Tree>) {
    let (file, text) = document.decode(sources);
    let outcome = text.and_then(|text| parser(&text, file));
    match &outcome {
        Ok(tree) => diagnostics.extend(tree.repeats.iter().map(Repeat::warning)),
        Err(error) => diagnostics.push(Diagnostic::clone(error)),
    }
    (file, outcome.ok())
}

/// The part of a file that is parsed.
#[derive(Clone, Copy)]
struct Excerpt<'a> {
    text: &'a str,
    start: usize,
    file: FileId,
}

impl Excerpt<'_> {
    fn span(self, start: usize, end: usize) -> Span {
        let place = |offset: usize| self.start + offset.min(self.text.len());
        Span::new(self.file, place(start)..place(end.max(start)))
    }

    fn character_at(self, offset: usize) -> Span {
        let character = self.text.get(offset..).and_then(|rest| rest.chars().next());
        self.span(offset, offset + character.filter(|found| !matches!(found, '\r' | '\n')).map_or(0, char::len_utf8))
    }
}

fn syntax_error(span: Span, cause: impl Into<String>, cure: &str) -> SyntaxError {
    Box::new(Diagnostic::error(Code::Syntax, span, cause).cure(cure))
}

fn too_deep(span: Span) -> SyntaxError {
    let cause = format!("lists and maps are nested more than {MAX_DEPTH} levels deep");
    Box::new(Diagnostic::error(Code::Limit, span, cause).cure("flatten the data, or move it to a file for `get_file`"))
}

fn insert(map: &mut Map, name: String, field: Field, repeats: &mut Vec<Repeat>) {
    let later_key = field.key;
    repeats.extend(map.insert(name, field).map(|earlier| Repeat { earlier, later_key }));
}

impl Node {
    fn new(kind: NodeKind, span: Span) -> Self {
        Self { kind, span, comments: Comments::new() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Scalar(Value::Null))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let NodeKind::Scalar(value) = &self.kind { value.as_text() } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let NodeKind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let NodeKind::Map(map) = &self.kind { Some(map) } else { None }
    }

    /// The value under this key, if this is a map.
    pub fn get(&self, key: &str) -> Option<&Self> {
        Some(&self.as_map()?.get(key)?.value)
    }

    /// This node and all inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match &next.kind {
                NodeKind::Scalar(_) => {}
                NodeKind::List(items) => pending.extend(items.iter().rev()),
                NodeKind::Map(map) => pending.extend(map.values().rev().map(|field| &field.value)),
            }
            Some(next)
        })
    }

    /// Every comment inside this node.
    pub fn inner_comments(&self) -> Comments {
        let with = |own: &Comments, inner: &Self| [own.clone(), inner.inner_comments()].concat();
        match &self.kind {
            NodeKind::Scalar(_) => Comments::new(),
            NodeKind::List(items) => items.iter().flat_map(|item| with(&item.comments, item)).collect(),
            NodeKind::Map(map) => map.values().flat_map(|field| with(&field.comments, &field.value)).collect(),
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            NodeKind::Scalar(value) => value.clone(),
            NodeKind::List(items) => Value::List(items.iter().map(Self::to_value).collect()),
            NodeKind::Map(map) => {
                Value::Map(map.iter().map(|(name, field)| (name.clone(), field.value.to_value())).collect())
            }
        }
    }

    /// The kind of value with its article, for messages.
    pub fn describe(&self) -> &'static str {
        match &self.kind {
            NodeKind::Scalar(value) => value.describe(),
            NodeKind::List(_) => "a list",
            NodeKind::Map(_) => "a map",
        }
    }
}

impl Repeat {
    pub fn warning(&self) -> Diagnostic {
        Diagnostic::warning(
            Code::DuplicateKey,
            self.later_key,
            "this key is given twice, and only the last value counts",
        )
        .related(self.earlier.key, "this one is ignored")
        .cure("remove or rename one of them")
    }
}

/// Whether a line starts with this key, which is then one of the top level. It spares a large file one parse.
pub fn plainly_has(text: &str, key: &str) -> bool {
    text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(": ")))
}
