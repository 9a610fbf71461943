//! Builds the tree from events: aliases, merge keys and repeated keys.

use std::iter::Enumerate;

use super::events::{Event, EventKind, Style, events};
use super::scalar::{self, TAG_PREFIX};
use super::{Excerpt, Field, MAX_DEPTH, Map, Node, NodeKind, Repeat, SyntaxError, Tree};
use super::{comments, insert, syntax_error, too_deep};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::maps::HashMap;
use crate::model::{Comments, Number, Value};

/// Roughly the bytes of memory that anchors and aliases may copy.
const MAX_COPIED: usize = 32 << 20;

pub fn parse(excerpt: Excerpt<'_>) -> Result<Tree, SyntaxError> {
    let events = events(excerpt)?;
    let mut builder = Builder {
        excerpt,
        comments: comments::attach(excerpt.text, &events),
        events: events.into_iter().enumerate(),
        anchors: HashMap::default(),
        repeats: Vec::new(),
        copied: 0,
        reached: 0,
    };
    let root = match builder.next() {
        Some((event, _)) => builder.node(event, 0)?,
        None => Node::new(NodeKind::Scalar(Value::Null), excerpt.span(0, 0)),
    };
    Ok(Tree { root, repeats: builder.repeats })
}

struct Builder<'a> {
    excerpt: Excerpt<'a>,
    events: Enumerate<std::vec::IntoIter<Event>>,
    comments: HashMap<usize, Comments>,
    anchors: HashMap<String, (Node, Size)>,
    repeats: Vec<Repeat>,
    copied: usize,
    /// The end of the last thing written. The parser ends a block only where the next one starts.
    reached: usize,
}

#[derive(Clone, Copy)]
struct Size {
    bytes: usize,
    height: usize,
}

impl Size {
    fn of(node: &Node) -> Self {
        let own = Self { bytes: size_of::<Field>() + node.as_text().map_or(0, str::len), height: 0 };
        let add = |sum: Self, inner: &Node, text: usize| {
            let inner = Self::of(inner);
            Self { bytes: sum.bytes + inner.bytes + text, height: sum.height.max(inner.height + 1) }
        };
        let length = |comments: &Comments| comments.iter().map(|line| size_of::<String>() + line.len()).sum::<usize>();
        match &node.kind {
            NodeKind::Scalar(_) => own,
            NodeKind::List(items) => items.iter().fold(own, |sum, item| add(sum, item, length(&item.comments))),
            NodeKind::Map(map) => {
                map.iter().fold(own, |sum, (name, field)| add(sum, &field.value, name.len() + length(&field.comments)))
            }
        }
    }
}

impl Builder<'_> {
    /// The event that opens the next node, or `None` at the end of a list or a map.
    fn next(&mut self) -> Option<(Event, Comments)> {
        let (index, event) = self.events.next()?;
        let written = self.excerpt.text.get(event.start..event.end).unwrap_or_default().trim_end();
        if !written.is_empty() || matches!(event.kind, EventKind::Scalar(..)) {
            self.reached = event.start + written.len();
        }
        (!matches!(event.kind, EventKind::End)).then(|| (event, self.comments.remove(&index).unwrap_or_default()))
    }

    fn span_from(&self, start: usize) -> Span {
        self.excerpt.span(start, self.reached)
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, SyntaxError> {
        let opening = self.span_from(event.start);
        let has_tag_other_than =
            |name| event.tag.as_ref().is_some_and(|tag| tag.strip_prefix(TAG_PREFIX) != Some(name));
        let kind = match &event.kind {
            EventKind::Alias(anchor) => return self.alias(anchor, opening, depth),
            EventKind::Scalar(text, style) => NodeKind::Scalar(
                scalar::resolve(text, *style, event.tag.as_deref())
                    .map_err(|cause| syntax_error(opening, cause, "put it in quotes if it is text"))?,
            ),
            EventKind::ListStart if !has_tag_other_than("seq") => NodeKind::List(self.list(depth + 1)?),
            EventKind::MapStart if !has_tag_other_than("map") => NodeKind::Map(self.map(depth + 1)?),
            _ => return Err(syntax_error(opening, "this YAML tag has no meaning in a template", "remove the tag")),
        };
        let node = Node::new(kind, self.span_from(event.start));
        if let Some(anchor) = event.anchor {
            let size = Size::of(&node);
            self.count_copy(size, opening)?;
            if let Some((first, _)) = self.anchors.insert(anchor, (node.clone(), size)) {
                let error = syntax_error(opening, "an anchor of this name exists already", "rename one of them");
                return Err(Box::new(error.related(first.span, "the first is here")));
            }
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: &str, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let Some((node, size)) = self.anchors.get(anchor).cloned() else {
            let cure = "define the anchor with `&` above, or put the value in quotes if it is text";
            return Err(syntax_error(span, "this alias names no anchor that ends before it", cure));
        };
        if depth + size.height > MAX_DEPTH {
            return Err(too_deep(span));
        }
        self.count_copy(size, span)?;
        Ok(node)
    }

    fn count_copy(&mut self, size: Size, span: Span) -> Result<(), SyntaxError> {
        self.copied += size.bytes;
        if self.copied <= MAX_COPIED {
            return Ok(());
        }
        let cause = format!("aliases expand to more than {} MiB", MAX_COPIED >> 20);
        Err(Box::new(Diagnostic::error(Code::Limit, span, cause).cure("use fewer aliases inside other anchors")))
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let mut items = Vec::new();
        while let Some((event, comments)) = self.next() {
            items.push(Node { comments, ..self.node(event, depth)? });
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn map(&mut self, depth: usize) -> Result<Map, SyntaxError> {
        let mut merged = Map::default();
        let mut own = Map::default();
        while let Some((event, comments)) = self.next() {
            let (start, key) = (event.start, self.span_from(event.start));
            let name = match &event.kind {
                EventKind::Scalar(text, Style::Plain) if text == "<<" => None,
                EventKind::Scalar(text, Style::Plain) if text == "=" => Some(text.clone()),
                _ => Some(key_text(self.node(event, depth)?)?),
            };
            let Some((event, _)) = self.next() else { break };
            let value = self.node(event, depth)?;
            match name {
                Some(name) => {
                    let field = Field { key, whole: self.span_from(start), comments, value };
                    insert(&mut own, name, field, &mut self.repeats);
                }
                None => merged = merge_sources(value)?,
            }
        }
        if merged.is_empty() {
            // Most maps have an entry or two, and room for more would double the tree.
            own.shrink_to_fit();
            return Ok(own);
        }
        merged.extend(own);
        Ok(merged)
    }
}

/// The entries that `<<` brings in. Of several maps, the first wins.
fn merge_sources(value: Node) -> Result<Map, SyntaxError> {
    let sources = if let NodeKind::List(items) = value.kind { items } else { vec![value] };
    let mut merged = Map::default();
    for source in sources.into_iter().rev() {
        let NodeKind::Map(map) = source.kind else {
            return Err(syntax_error(source.span, "`<<` can merge only maps", "give it a map or a list of maps"));
        };
        merged.extend(map);
    }
    Ok(merged)
}

/// A key as Python's JSON writer spells it.
fn key_text(key: Node) -> Result<String, SyntaxError> {
    Ok(match key.kind {
        NodeKind::Scalar(Value::Text(text)) => text,
        NodeKind::Scalar(Value::Null) => "null".to_owned(),
        NodeKind::Scalar(Value::Bool(value)) => value.to_string(),
        NodeKind::Scalar(Value::Number(Number::Integer(integer))) => integer.to_string(),
        NodeKind::Scalar(Value::Number(Number::Float(float))) => format!("{float:?}"),
        _ => {
            let cure = "put it in quotes if it is text; fill in any `{{ }}` placeholders first";
            return Err(syntax_error(key.span, "a list or a map cannot be a key", cure));
        }
    })
}
