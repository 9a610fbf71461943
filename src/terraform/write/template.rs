//! Text with holes, and the directives that the reader turned into expressions.

use super::doc::{Doc, seq};
use super::expr::{Origin, Printer, is_filled_map};
use super::text::Text;
use crate::model::{Expr, ExprKind, For, Function};

enum Directive<'a> {
    If(&'a Expr, &'a Expr, &'a Expr),
    For(&'a For),
}

impl Printer<'_> {
    pub fn text(&mut self, expr: &Expr) -> Text {
        let mut text = Text::default();
        self.push_parts(&mut text, expr);
        text
    }

    /// Whether it is text of several lines that a condition or a loop makes.
    pub fn is_directive(&self, expr: &Expr) -> bool {
        let has_lines = || expr.descendants().any(|part| part.as_text().is_some_and(|text| text.contains('\n')));
        self.origin == Origin::Terraform && directive(expr).is_some() && has_lines()
    }

    fn push_parts(&mut self, text: &mut Text, expr: &Expr) {
        for part in template_parts(expr) {
            match (part.as_text(), directive(part).filter(|_| self.is_directive(part))) {
                (Some(literal), _) => text.push_literal(literal),
                (_, Some(directive)) => self.push_directive(text, &directive),
                // Data, such as that under `yamlencode`, keeps its lines.
                _ if part.descendants().any(is_filled_map) => text.push_hole(self.value(part)),
                _ => text.push_hole(self.enclosed(part).flat()),
            }
        }
    }

    fn push_directive(&mut self, text: &mut Text, directive: &Directive) {
        match directive {
            Directive::If(test, then, otherwise) => {
                text.push_directive(self.after_keyword("if", test));
                self.push_branch(text, then);
                if otherwise.as_text() != Some("") {
                    text.push_directive("else".into());
                    self.push_branch(text, otherwise);
                }
                text.push_directive("endif".into());
            }
            Directive::For(each) => {
                text.push_directive(self.loop_head(each));
                self.push_branch(text, &each.value);
                text.push_directive("endfor".into());
            }
        }
    }

    fn push_branch(&mut self, text: &mut Text, branch: &Expr) {
        match directive(branch) {
            Some(inner) => self.push_directive(text, &inner),
            None => self.push_parts(text, branch),
        }
    }

    pub fn loop_head(&mut self, each: &For) -> Doc {
        let variables = each.index.iter().chain([&each.item]).map(String::as_str).collect::<Vec<_>>().join(", ");
        seq!["for ", variables, self.after_keyword(" in", &each.source)]
    }
}

fn directive(expr: &Expr) -> Option<Directive<'_>> {
    let is_branch =
        |expr: &Expr| matches!(expr.kind, ExprKind::Text(_) | ExprKind::Template(_)) || directive(expr).is_some();
    match &expr.kind {
        ExprKind::Conditional(test, then, otherwise) if is_branch(then) && is_branch(otherwise) => {
            Some(Directive::If(test, then, otherwise))
        }
        ExprKind::Call(Function::Join, arguments) => match arguments.as_slice() {
            [separator, Expr { kind: ExprKind::For(each), .. }] if separator.as_text() == Some("") => {
                (each.key.is_none() && each.filter.is_none() && is_branch(&each.value)).then_some(Directive::For(each))
            }
            _ => None,
        },
        _ => None,
    }
}

pub fn template_parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Template(parts) => parts.iter().flat_map(template_parts).collect(),
        _ if expr.as_text() == Some("") => Vec::new(),
        _ => vec![expr],
    }
}
