//! Writes YAML that a person would have written, and that YAML 1.1 reads back exactly.

mod scalar;
#[cfg(test)]
pub mod tests;

use self::scalar::Place;
use crate::model::{Comments, Value};

const WIDTH: usize = 100;
const INDENT: usize = 2;
/// A parser looks this far ahead for the colon of a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub layout: Layout,
    /// They stand above the key or the dash that leads to this node.
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar(Value),
    /// Written as it is, such as a date that is better known without quotes.
    Bare(&'static str),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    /// A [`section`].
    Printed(Page),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A line for each member.
    Block,
    /// The same, with a blank line between members.
    Spaced,
    /// On one line, if it fits and all inside it may stand on one line too.
    Inline,
}

impl Node {
    pub fn text(text: &str) -> Self {
        Kind::Scalar(text.into()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Kind::List(items.into_iter().collect()).into()
    }

    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Kind::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    pub fn laid_out(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Puts comments before those that it has.
    pub fn commented(mut self, comments: &[String]) -> Self {
        self.comments.splice(..0, comments.iter().cloned());
        self
    }

    fn one_line(&self, place: Place) -> Option<String> {
        let inner = |node: &Self| node.comments.is_empty().then(|| node.one_line(Place::Flow))?;
        match &self.kind {
            Kind::Scalar(Value::Text(text)) if scalar::suits_block(text) => None,
            Kind::Scalar(value) => Some(scalar::spelled(value, place)),
            Kind::Bare(text) => Some((*text).to_owned()),
            Kind::List(items) if items.is_empty() || self.layout == Layout::Inline => {
                Some(format!("[{}]", items.iter().map(inner).collect::<Option<Vec<_>>>()?.join(", ")))
            }
            Kind::Map(entries) if entries.is_empty() || self.layout == Layout::Inline => {
                let entry = |(key, value): &(String, Self)| {
                    Some(format!("{}: {}", scalar::text(key, Place::Flow), inner(value)?))
                };
                Some(format!("{{{}}}", entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", ")))
            }
            Kind::List(_) | Kind::Map(_) | Kind::Printed(_) => None,
        }
    }

    fn has_members(&self) -> bool {
        match &self.kind {
            Kind::Scalar(_) | Kind::Bare(_) => false,
            Kind::List(items) => !items.is_empty(),
            Kind::Map(entries) => !entries.is_empty(),
            Kind::Printed(_) => true,
        }
    }
}

/// A list of scalars stands on one line.
impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        let is_flat = matches!(&kind, Kind::List(items) if !items.iter().any(Self::has_members));
        Self { kind, layout: if is_flat { Layout::Inline } else { Layout::Block }, comments: Comments::new() }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::List(items) => Self::list(items.iter().map(Self::from)),
            Value::Map(entries) => Self::map(entries.iter().map(|(key, value)| (key, value.into()))),
            scalar => Kind::Scalar(scalar.clone()).into(),
        }
    }
}

/// The text of a file whose top is a map. It means the same without the white space at its end.
pub fn document(comments: &[String], entries: &[(String, Node)], layout: Layout) -> String {
    let mut page = Page::default();
    page.comments(comments, 0);
    page.blank_line();
    page.entries(entries, layout, 0);
    if page.ends_in_block {
        page.text += "...\n";
    }
    page.text
}

/// The value of a key at the top of a file, with a blank line between its entries; `None` if it has none. Each is printed
/// as it comes, since the tree of a large template would not fit the processor's cache.
pub fn section<'a>(entries: impl IntoIterator<Item = (&'a String, Node)>) -> Option<Node> {
    let mut page = Page::default();
    for (key, value) in entries {
        page.blank_line();
        page.entries(&[(key.clone(), value)], Layout::Block, INDENT);
    }
    (!page.text.is_empty()).then(|| Kind::Printed(page).into())
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    text: String,
    /// Whether the last thing written is a block of text, whose line ends belong to its value.
    ends_in_block: bool,
}

impl Page {
    fn column(&self) -> usize {
        self.text.rsplit('\n').next().map_or(0, |line| line.chars().count())
    }

    /// After a dash the line has begun already.
    fn indent(&mut self, column: usize) {
        self.text.extend(std::iter::repeat_n(' ', column.saturating_sub(self.column())));
    }

    /// A block of text that ends in a blank line would take one more for its own.
    fn blank_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn comments(&mut self, comments: &[String], column: usize) {
        for line in comments.iter().flat_map(|comment| comment.split(scalar::is_break)) {
            self.indent(column);
            self.text += format!("# {}", line.replace(|letter| !scalar::is_printable(letter), " ")).trim_end();
            self.text.push('\n');
        }
    }

    fn entries(&mut self, entries: &[(String, Node)], layout: Layout, column: usize) {
        for (position, (key, value)) in entries.iter().enumerate() {
            if position > 0 && layout == Layout::Spaced {
                self.blank_line();
            }
            self.comments(&value.comments, column);
            self.indent(column);
            let key = scalar::text(key, Place::Block);
            if key.len() > LONGEST_SIMPLE_KEY {
                self.text += &format!("? {key}\n");
                self.indent(column);
            } else {
                self.text += &key;
            }
            self.text.push(':');
            if !self.finish_line(value, column) {
                self.text.push('\n');
                self.members(value, column + INDENT);
            }
        }
    }

    fn members(&mut self, node: &Node, column: usize) {
        match &node.kind {
            Kind::Map(entries) => self.entries(entries, node.layout, column),
            Kind::List(items) => items.iter().for_each(|item| self.item(item, column)),
            Kind::Printed(page) => {
                self.text += &page.text;
                self.ends_in_block = page.ends_in_block;
            }
            Kind::Scalar(_) | Kind::Bare(_) => {}
        }
    }

    fn item(&mut self, item: &Node, column: usize) {
        self.comments(&item.comments, column);
        self.indent(column);
        self.text.push('-');
        if !self.finish_line(item, column) {
            self.members(item, column + INDENT);
        }
    }

    /// Writes a value that starts on the line of its key or dash, which stands at `column`.
    fn finish_line(&mut self, node: &Node, column: usize) -> bool {
        let fits = |line: &String| !node.has_members() || self.column() + line.chars().count() < WIDTH;
        let written = match (node.one_line(Place::Block).filter(fits), &node.kind) {
            (Some(line), _) => (line + "\n", false),
            (None, Kind::Scalar(Value::Text(text))) => (scalar::block(text, column), true),
            (None, _) => return false,
        };
        self.text.push(' ');
        self.text += &written.0;
        self.ends_in_block = written.1;
        true
    }
}

/// The entries that have a value.
pub fn present<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Node>)>) -> Vec<(String, Node)> {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
