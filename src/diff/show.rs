//! Values as text, much as Terraform would write them.

use super::forest::{Forest, Head, Id, Node};

pub const SECRET: &str = "(secret)";
const CUT: &str = "...";
/// A value that uses its parts many times can be far longer as text.
const LONGEST: usize = 1 << 20;
const DEEPEST: usize = 40;

pub struct Printer<'a> {
    forest: &'a Forest,
    name_of: &'a dyn Fn(usize) -> &'a str,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(forest: &'a Forest, name_of: &'a dyn Fn(usize) -> &'a str) -> Self {
        Self { forest, name_of, text: String::new() }
    }

    pub fn expression(mut self, id: Id) -> String {
        self.value(id, DEEPEST);
        self.text
    }

    /// Text without quotes and escapes, and with `${...}` for what is unknown. `None` for any other value.
    pub fn raw_text(mut self, id: Id) -> Option<String> {
        let Node { head, parts } = self.forest.node(id);
        match head {
            Head::Text(text) => return Some(text.replace("${", "$${")),
            Head::Template => self.template(parts, DEEPEST, |text| text.to_owned()),
            _ => return None,
        }
        Some(self.text)
    }

    fn value(&mut self, id: Id, depth: usize) {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.text.len() < LONGEST) else { return self.put(CUT) };
        let Node { head, parts } = self.forest.node(id);
        match head {
            Head::Null => self.put("null"),
            Head::Text(_) => self.quoted(&[id], depth),
            Head::Template => self.quoted(parts, depth),
            Head::Literal(text) | Head::Name(text) => self.put(text),
            Head::Opaque(..) => self.put("(unknown)"),
            Head::Secret => self.put(SECRET),
            Head::Link(thing) => self.put((self.name_of)(*thing)),
            Head::List | Head::Set => self.series(["[", ", ", "]"], parts, depth),
            Head::Attribute(name) => self.series(["", "", &format!(".{name}")], parts, depth),
            Head::Index => self.series(["", "[", "]"], parts, depth),
            Head::Operation(name) => self.series([&format!("{name}("), ", ", ")"], parts, depth),
            Head::Map(keys) => {
                self.put("{");
                for (place, (key, part)) in keys.iter().zip(parts).enumerate() {
                    self.put(&format!("{}{key} = ", if place == 0 { "" } else { ", " }));
                    self.value(*part, depth);
                }
                self.put("}");
            }
        }
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn series(&mut self, [open, between, close]: [&str; 3], parts: &[Id], depth: usize) {
        self.put(open);
        for (place, part) in parts.iter().enumerate() {
            self.put(if place == 0 { "" } else { between });
            self.value(*part, depth);
        }
        self.put(close);
    }

    fn quoted(&mut self, parts: &[Id], depth: usize) {
        self.put("\"");
        self.template(parts, depth, |text| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
        self.put("\"");
    }

    fn template(&mut self, parts: &[Id], depth: usize, escape: fn(&str) -> String) {
        for part in parts {
            match &self.forest.node(*part).head {
                Head::Text(text) => self.put(&escape(&text.replace("${", "$${"))),
                _ => self.series(["${", "", "}"], &[*part], depth),
            }
        }
    }
}
