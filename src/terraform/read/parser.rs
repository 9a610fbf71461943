//! Runs `hcl-edit` over native syntax, and keeps to Terraform where the two differ.
//!
//! `hcl-edit` stops at a repeated name and at a CRLF after `for`, and runs past the end of an empty heredoc. So it is
//! given a copy in which those are patched, byte for byte. Names, numbers and text are then taken from the original.

use std::ops::Range;

use hcl_edit::parser::Error;
use hcl_edit::structure::{Body, Structure};
use hcl_edit::{Decorate, Span as Located};

use super::comments;
use super::syntax::{Attribute, Block, Item, Parsed, between};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned};
use crate::maps::HashMap;
use crate::model::{Comments, Expr};

/// Each repeated name costs another pass over the file.
const MOST_REPEATS: usize = 100;

pub struct Parser<'a> {
    pub text: &'a str,
    /// Where the text stands. If it is longer there, because of escapes, every place in the text is all of this.
    place: Span,
    pub diagnostics: &'a mut Diagnostics,
    /// The comments met inside expressions, until an item or an argument takes them.
    pub stray: Comments,
    pub depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, place: Span, diagnostics: &'a mut Diagnostics) -> Self {
        Self { text, place, diagnostics, stray: Comments::new(), depth: 0 }
    }

    pub fn whole_body(mut self) -> Option<Parsed> {
        let body = self.parse(hcl_edit::parser::parse_body)?;
        let mut parsed = Parsed::default();
        for structure in &body {
            let (detached, attached) = comments::split_at_blank_line(comments::prefix(structure.decor()));
            let item = self.item(structure, attached);
            parsed.remarks.push(Spanned::new(comments::of(detached), item.name().span));
            parsed.items.push(item);
        }
        let end = self.span(self.text.len()..self.text.len());
        parsed.remarks.push(Spanned::new(comments::of(comments::suffix(body.decor())), end));
        parsed.remarks.retain(|remark| !remark.value.is_empty());
        report_repeats(&parsed.items, self.diagnostics);
        Some(parsed)
    }

    pub fn whole_expression(mut self) -> Option<Expr> {
        let trimmed = self.text.trim();
        let start = self.text.len() - self.text.trim_start().len();
        (self.place, self.text) = (self.span(start..start + trimmed.len()), trimmed);
        let expression = self.parse(hcl_edit::parser::parse_expr)?;
        Some(self.expression(&expression))
    }

    pub fn whole_template(mut self) -> Option<Expr> {
        let template = self.parse(hcl_edit::parser::parse_template)?;
        Some(self.template(&template, super::template::Form::File, self.place))
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let place = self.place.range();
        if place.len() != self.text.len() {
            return self.place;
        }
        Span::new(self.place.file, place.start + range.start..place.start + range.end)
    }

    pub fn span_of(&self, node: &impl Located) -> Span {
        node.span().map_or(Span::NONE, |range| self.span(range))
    }

    /// The node as the original has it.
    pub fn source(&self, node: &impl Located) -> &'a str {
        node.span().and_then(|range| self.text.get(range)).unwrap_or_default()
    }

    fn parse<T>(&mut self, parser: fn(&str) -> Result<T, Error>) -> Option<T> {
        let mut copy = without_empty_heredocs(self.text).replace("for\r\n", "for \n");
        let mut repeats = 0..MOST_REPEATS;
        loop {
            let error = match parser(&copy) {
                Ok(parsed) => return Some(parsed),
                Err(error) => error,
            };
            let is_repeat = error.message().contains("found redefined");
            if !is_repeat || repeats.next().is_none() || rename(&mut copy, error.location().offset()).is_none() {
                self.diagnostics.push(super::mistakes::syntax_error(self, &error));
                return None;
            }
        }
    }

    fn item(&mut self, structure: &Structure, above: &str) -> Item {
        let mut comments = comments::of(above);
        comments.extend(comments::of(comments::suffix(structure.decor())));
        match structure {
            Structure::Attribute(attribute) => {
                let value = self.expression(&attribute.value);
                comments.append(&mut self.stray);
                let name = Spanned::new(self.source(&attribute.key).to_owned(), self.span_of(&attribute.key));
                Item::Attribute(Attribute { name, value, comments })
            }
            Structure::Block(block) => {
                let kind = Spanned::new(block.ident.as_str().to_owned(), self.span_of(&block.ident));
                let labels: Vec<_> = block
                    .labels
                    .iter()
                    .map(|label| Spanned::new(label.as_str().to_owned(), self.span_of(label)))
                    .collect();
                let span = labels.last().map_or(kind.span, |last| between(kind.span, last.span));
                comments.extend(comments::round(block.body.decor()));
                Item::Block(Block { kind, labels, items: self.items(&block.body), comments, span })
            }
        }
    }

    fn items(&mut self, body: &Body) -> Vec<Item> {
        let items: Vec<_> = body.iter().map(|each| self.item(each, comments::prefix(each.decor()))).collect();
        report_repeats(&items, self.diagnostics);
        items
    }
}

pub fn report_repeats(items: &[Item], diagnostics: &mut Diagnostics) {
    let mut seen = HashMap::default();
    for name in items.iter().filter(|item| matches!(item, Item::Attribute(_))).map(Item::name) {
        if let Some(earlier) = seen.insert(&name.value, name.span) {
            let error = Diagnostic::error(Code::DuplicateKey, name.span, format!("`{}` is set twice", name.value));
            diagnostics.push(error.related(earlier, "it is first set here").cure("remove one of them"));
        }
    }
}

/// Changes one letter or digit of the name at `offset`.
fn rename(text: &mut String, offset: usize) -> Option<()> {
    let name = text.get(offset..)?.split(['=', ':', '\\', '\n']).next()?;
    let (place, old) = name.char_indices().find(|(_, character)| character.is_ascii_alphanumeric())?;
    let new = match old {
        'z' => 'A',
        'Z' => 'a',
        '9' => '0',
        _ => char::from_u32(u32::from(old) + 1)?,
    };
    text.replace_range(offset + place..=offset + place, &new.to_string());
    Some(())
}

/// Has `""` and spaces in the place of each.
fn without_empty_heredocs(text: &str) -> String {
    let mut copy = text.to_owned();
    for (start, _) in text.match_indices("<<") {
        let mut lines = text.get(start..).unwrap_or_default().split_inclusive('\n');
        let (Some(opening), Some(next)) = (lines.next(), lines.next()) else { break };
        let name = opening.trim_start_matches(['<', '-']).trim_end();
        let follows_an_operator =
            text.get(..start).is_some_and(|before| before.trim_end().ends_with(['=', '(', ',', '[', ':', '?']));
        if next.trim() == name && super::names::is_identifier(name) && follows_an_operator {
            let length = opening.len() + next.trim_end().len();
            copy.replace_range(start..start + length, &format!("\"\"{}", " ".repeat(length - 2)));
        }
    }
    copy
}
