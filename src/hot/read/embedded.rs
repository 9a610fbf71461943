//! `get_file`: the text that Heat's client sends for a file.

use std::rc::Rc;

use base64::Engine;

use super::nested::Use;
use super::recognise::{CLOUDFORMATION_KEYS, VERSION_KEY};
use super::registry;
use super::sections::Reader;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::python;
use crate::model::{EmbeddedFile, Expr, ExprKind, Value};
use crate::yaml::{self, Node, NodeKind};

/// Python's `base64.encodebytes` writes this many bytes to a line.
const BYTES_PER_LINE: usize = 57;

impl Reader<'_, '_> {
    /// The client reads every file whatever the conditions say, so a missing one is always an error.
    pub fn embed(&mut self, name: &str, span: Span) -> Expr {
        let location = self.folder.join(name);
        let Some((_, file)) = self.loader.fetch(&location, span) else { return Expr::gap() };
        self.uses.push(Use::File(file.identity));
        let mut warn = |cause: &str, cure| {
            self.report(Diagnostic::warning(Code::Unicode, span, format!("`{name}` {cause}")).cure(cure));
        };
        let content = match String::from_utf8(file.bytes) {
            Err(binary) => {
                warn("is not UTF-8, so Heat gets it as base64 text", "if the file is text, save it as UTF-8");
                let encode = |line| base64::engine::general_purpose::STANDARD.encode(line) + "\n";
                binary.as_bytes().chunks(BYTES_PER_LINE).map(encode).collect()
            }
            Ok(text) => match as_template(&text) {
                Some(template) => self.rewritten(name, &template, span),
                None => {
                    if text.starts_with('\u{feff}') {
                        warn("opens with a byte-order mark, which Heat passes on", "save it without the mark");
                    } else if text.starts_with("#!") && text.contains("\r\n") {
                        warn("is a script with CRLF line ends, which Heat passes on", "save it with LF line ends");
                    } else if text.starts_with("#!") && text.contains('\r') && !text.contains('\n') {
                        warn("is a script with CR line ends, which Heat passes on", "save it with LF line ends");
                    }
                    text
                }
            },
        };
        ExprKind::File(Rc::new(EmbeddedFile { path: name.to_owned(), content })).into()
    }

    /// The client sends a template as JSON, with the files that it names turned into URLs on the user's own machine.
    fn rewritten(&mut self, name: &str, template: &Node, span: Span) -> String {
        let names_file = |node: &Node| {
            node.get("get_file").and_then(Node::as_text).is_some()
                || node.get("type").and_then(Node::as_text).is_some_and(registry::is_template_name)
        };
        if template.descendants().any(names_file) {
            let cause =
                format!("`{name}` is a template that names other files, which only Heat's client can send with it");
            let loss = Diagnostic::loss(Code::UnsupportedValue, span, cause);
            self.report(loss.cure("use it as a resource's `type`, or write the other files into it"));
        }
        json_in_written_order(template)
    }
}

fn as_template(text: &str) -> Option<Node> {
    let mut keys = CLOUDFORMATION_KEYS.into_iter().chain([VERSION_KEY]).filter(|key| text.contains(key)).peekable();
    keys.peek()?;
    let root = yaml::parse_template(text, Span::NONE.file).ok()?.root;
    keys.any(|key| root.get(key).is_some()).then_some(root)
}

fn json_in_written_order(node: &Node) -> String {
    match &node.kind {
        NodeKind::Scalar(value) => python::json(value),
        NodeKind::List(items) => {
            format!("[{}]", items.iter().map(json_in_written_order).collect::<Vec<_>>().join(", "))
        }
        NodeKind::Map(map) => {
            let entry = |(key, field): (&String, &yaml::Field)| {
                format!("{}: {}", python::json(&Value::Text(key.clone())), json_in_written_order(&field.value))
            };
            format!("{{{}}}", map.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}
