use super::{Layout, Node, document};
use crate::diagnostics::Span;
use crate::model::{Number, Value};
use crate::yaml::parse_template;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "b c", " ", "  ", "\n", "\n", "\n\n", "\t", "\r\n", "#", " #", ":", ": ", "- ", "-", "?", ",", "[", "]", "{", "}",
    "'", "\"", "\\", "&", "*", "!", "|", ">", "%", "@", "`", "~", "=", "<<", "---", "...", "yes", "No", "null", "0", "1",
    "22", ".", "e+3", "0x", "_", "2020-01-01", ".inf", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\0", "\u{7f}", "ö",
    "😀", "x.yaml",
];
const KEYS: [&str; 8] = ["get_param", "get_file", "type", "if", "Ref", "Fn::Join", "filter", "equals"];
const FLOATS: [f64; 6] = [2.0, 0.1, -1.5, 1e-7, 1e21, 1.5e20];

/// Values made of all that has a meaning in YAML or to Heat.
pub struct Awkward(pub fastrand::Rng);

impl Awkward {
    pub fn text(&mut self) -> String {
        (0..self.0.usize(..6)).map(|_| PIECES[self.0.usize(..PIECES.len())]).collect()
    }

    fn key(&mut self) -> String {
        match self.0.usize(..40) {
            0 => "long ".repeat(300),
            1..12 => KEYS[self.0.usize(..KEYS.len())].to_owned(),
            _ => self.text(),
        }
    }

    pub fn value(&mut self, depth: usize) -> Value {
        match self.0.usize(..if depth == 0 { 8 } else { 14 }) {
            0 => [Value::Null, Value::Bool(true), Value::from(-7)][self.0.usize(..3)].clone(),
            1 => Value::Number(Number::Float(FLOATS[self.0.usize(..FLOATS.len())])),
            2..8 => Value::Text(self.text()),
            8..11 => Value::List((0..self.0.usize(..4)).map(|_| self.value(depth - 1)).collect()),
            _ => Value::Map((0..self.0.usize(..4)).map(|_| (self.key(), self.value(depth - 1))).collect()),
        }
    }

    fn node(&mut self, value: &Value) -> Node {
        let node = match value {
            Value::List(items) => Node::list(items.iter().map(|item| self.node(item))),
            Value::Map(entries) => Node::map(entries.iter().map(|(key, value)| (key, self.node(value)))),
            scalar => scalar.into(),
        };
        let comments: Vec<_> = (6..self.0.usize(..8)).map(|_| self.text()).collect();
        node.laid_out([Layout::Block, Layout::Spaced, Layout::Inline][self.0.usize(..3)]).commented(&comments)
    }
}

#[test]
fn any_value_is_read_back_in_any_layout() {
    let mut awkward = Awkward(fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let value = awkward.value(3);
        let text = document(&[awkward.text()], &[("top".to_owned(), awkward.node(&value))], Layout::Block);
        let tree = parse_template(&text, Span::NONE.file).unwrap_or_else(|error| panic!("{}\n{text}", error.cause));
        assert_eq!(format!("{:?}", tree.root.get("top").unwrap().to_value()), format!("{value:?}"), "{text}");
    }
}

#[test]
fn text_has_the_plainest_spelling_that_is_exact() {
    for (text, written) in [
        ("10.0.0.0/24", "10.0.0.0/24\n"),
        ("OS::Nova::Server", "OS::Nova::Server\n"),
        ("22:22", "'22:22'\n"),
        ("off", "'off'\n"),
        ("1e3", "'1e3'\n"),
        ("", "''\n"),
        ("it's: so", "\"it's: so\"\n"),
        ("a\r\n", "\"a\\r\\n\"\n"),
        ("a\n\nb\n", "|\n  a\n\n  b\n...\n"),
        (" a\nb", "|2-\n   a\n  b\n...\n"),
    ] {
        assert_eq!(document(&[], &[("k".to_owned(), Node::text(text))], Layout::Block), format!("k: {written}"));
    }
}
