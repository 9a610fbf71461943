//! The inside of a block, and where its blank lines go.

use super::doc::{Doc, LINE_WIDTH, seq};
use super::text::quote;

#[derive(Default)]
pub struct Lines {
    parts: Vec<Doc>,
    wants_blank_line: bool,
}

impl Lines {
    /// Puts a blank line here, if anything stands both before and after it.
    pub fn separate(&mut self) {
        self.wants_blank_line = true;
    }

    pub fn argument(&mut self, name: &str, value: Doc) {
        self.commented_argument(&[], name, value);
    }

    pub fn optional(&mut self, name: &str, value: Option<Doc>) {
        value.into_iter().for_each(|value| self.argument(name, value));
    }

    pub fn flag(&mut self, name: &str, is_set: bool) {
        self.optional(name, is_set.then(|| "true".into()));
    }

    pub fn commented_argument(&mut self, comments: &[String], name: &str, value: Doc) {
        let stands_apart = value.has_heredoc();
        self.wants_blank_line |= stands_apart || !comments.is_empty();
        self.push(seq![Doc::comments(comments), name.to_owned(), Doc::Equals, value]);
        self.wants_blank_line = stands_apart;
    }

    /// An argument that has blank lines round it if it takes several lines.
    pub fn definition(&mut self, comments: &[String], name: &str, value: Doc) {
        let is_tall = value.width().is_none_or(|width| "  ".len() + name.len() + " = ".len() + width > LINE_WIDTH);
        self.wants_blank_line |= is_tall;
        self.commented_argument(comments, name, value);
        self.wants_blank_line |= is_tall;
    }

    pub fn block(&mut self, block: Doc) {
        self.separate();
        self.push(block);
        self.separate();
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn into_doc(self) -> Doc {
        Doc::Sequence(self.parts).broken()
    }

    pub fn into_block(self, keyword: &str, labels: &[&str]) -> Doc {
        let head = Doc::join(
            [keyword.to_owned().into()].into_iter().chain(labels.iter().map(|label| quote(label))),
            &" ".into(),
        );
        if self.is_empty() {
            return seq![head, " {}"];
        }
        seq![head, " ", Doc::Open("{"), Doc::Line(""), self.into_doc(), Doc::Line(""), Doc::Close("}")].broken()
    }

    fn push(&mut self, part: Doc) {
        if !self.is_empty() {
            self.parts.push(if self.wants_blank_line { Doc::BlankLine } else { Doc::Line("") });
        }
        self.parts.push(part);
    }
}
