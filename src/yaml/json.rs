//! JSON into the same tree. Each raw value borrows from the text, which gives its place.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Excerpt, Field, MAX_DEPTH, Map, Node, NodeKind, Repeat, SyntaxError, Tree};
use super::{insert, syntax_error, too_deep};
use crate::diagnostics::Span;
use crate::model::{Comments, Number, Value};

pub fn parse(excerpt: Excerpt<'_>) -> Result<Tree, SyntaxError> {
    let mut builder = Builder { excerpt, repeats: Vec::new() };
    let whole = builder.decode(excerpt.text)?;
    if let Some(offset) = bracket_below(excerpt.text, MAX_DEPTH) {
        return Err(too_deep(excerpt.character_at(offset)));
    }
    let root = builder.node(whole)?;
    Ok(Tree { root, repeats: builder.repeats })
}

/// The place of the first list or object of valid JSON that lies inside this many others. A reader that takes the text
/// apart level by level would pass over all of it once for each.
pub fn bracket_below(json: &str, levels: usize) -> Option<usize> {
    let (mut depth, mut is_quoted, mut bytes) = (0_usize, false, json.bytes().enumerate());
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'[' | b'{' if depth == levels => return Some(offset),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

struct Builder<'a> {
    excerpt: Excerpt<'a>,
    repeats: Vec<Repeat>,
}

impl<'a> Builder<'a> {
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr().saturating_sub(self.excerpt.text.as_ptr().addr())
    }

    fn span(&self, first: &RawValue, last: &RawValue) -> Span {
        self.excerpt.span(self.offset(first.get()), self.offset(last.get()) + last.get().len())
    }

    fn decode<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, SyntaxError> {
        serde_json::from_str(part).map_err(|error| {
            let above: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let near = above + error.column().saturating_sub(1);
            let place = (0..=near).rfind(|&offset| part.is_char_boundary(offset)).unwrap_or(0);
            let message = error.to_string();
            let problem = message.split(" at line ").next().unwrap_or_default();
            syntax_error(
                self.excerpt.character_at(self.offset(part) + place),
                format!("this is not valid JSON: {problem}"),
                "correct it: a template that opens with `{` must be strict JSON, without comments or trailing commas",
            )
        })
    }

    fn node(&mut self, raw: &'a RawValue) -> Result<Node, SyntaxError> {
        let (text, span) = (raw.get(), self.span(raw, raw));
        let kind = match text.chars().next() {
            Some('[') => {
                let items = self.decode::<Vec<&RawValue>>(text)?.into_iter();
                NodeKind::List(items.map(|item| self.node(item)).collect::<Result<_, _>>()?)
            }
            Some('{') => {
                let mut map = Map::default();
                for (key, value) in self.decode::<Pairs<'a>>(text)?.0 {
                    let (name, whole) = (self.decode(key.get())?, self.span(key, value));
                    let value = self.node(value)?;
                    let field = Field { key: self.span(key, key), whole, comments: Comments::new(), value };
                    insert(&mut map, name, field, &mut self.repeats);
                }
                NodeKind::Map(map)
            }
            Some('"') => NodeKind::Scalar(Value::Text(self.decode(text)?)),
            Some('t' | 'f') => NodeKind::Scalar(Value::Bool(self.decode(text)?)),
            Some('n') => NodeKind::Scalar(Value::Null),
            _ => {
                let is_float = text.contains(['.', 'e', 'E']);
                let number = if is_float {
                    text.parse().ok().map(Number::Float)
                } else {
                    text.parse().ok().map(Number::Integer)
                };
                let out_of_range =
                    || syntax_error(span, "this number is out of range", "put it in quotes if it is text");
                NodeKind::Scalar(Value::Number(number.ok_or_else(out_of_range)?))
            }
        };
        Ok(Node::new(kind, span))
    }
}

/// An object's entries, repeated keys included.
struct Pairs<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Pairs<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Pairs<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(pair) = entries.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
