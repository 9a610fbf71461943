//! Quoted text, heredocs and template files, with their directives and strip markers.
//!
//! Terraform strips and dedents line by line, before it sees how directives nest. So a template is first laid out flat.

use hcl_edit::template::{Directive, Element, Strip, Template};

use super::parser::Parser;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{Expr, ExprKind, For, Function};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Quoted,
    Heredoc,
    IndentedHeredoc,
    File,
}

enum Token {
    /// A literal's lines.
    Literal(Vec<String>),
    /// `${...}` or `%{...}`.
    Marker(Strip),
}

impl Parser<'_> {
    pub fn template(&mut self, template: &Template, form: Form, span: Span) -> Expr {
        // `"${x}"` is `x`, whatever its type.
        if let (1, Some(Element::Interpolation(only))) = (template.len(), template.get(0)) {
            return self.expression(&only.expr);
        }
        let mut tokens = Vec::new();
        self.lay_flat(template, form, &mut tokens);
        strip(&mut tokens);
        if form == Form::IndentedHeredoc {
            dedent(&mut tokens);
        }
        let literal = |token| if let Token::Literal(lines) = token { Some(lines.concat()) } else { None };
        self.joined(template, &mut tokens.into_iter().filter_map(literal), span)
    }

    fn lay_flat(&mut self, template: &Template, form: Form, tokens: &mut Vec<Token>) {
        for element in template {
            match element {
                Element::Literal(literal) => {
                    let text = self.unescape(self.source(literal), form, self.span_of(literal));
                    let lines = || text.split_inclusive('\n').map(String::from).collect();
                    tokens.push(Token::Literal(if form == Form::Quoted { vec![text] } else { lines() }));
                }
                Element::Interpolation(hole) => tokens.push(Token::Marker(hole.strip)),
                Element::Directive(directive) => {
                    let (branches, end) = match &**directive {
                        Directive::If(choice) => {
                            let otherwise = choice.else_expr.as_ref().map(|branch| (branch.strip, &branch.template));
                            (
                                [Some((choice.if_expr.strip, &choice.if_expr.template)), otherwise],
                                choice.endif_expr.strip,
                            )
                        }
                        Directive::For(each) => {
                            ([Some((each.for_expr.strip, &each.for_expr.template)), None], each.endfor_expr.strip)
                        }
                    };
                    for (strip, inner) in branches.into_iter().flatten() {
                        tokens.push(Token::Marker(strip));
                        self.lay_flat(inner, form, tokens);
                    }
                    tokens.push(Token::Marker(end));
                }
            }
        }
    }

    fn joined(&mut self, template: &Template, literals: &mut dyn Iterator<Item = String>, span: Span) -> Expr {
        let mut parts: Vec<Expr> = Vec::new();
        let mut has_hole = false;
        for element in template {
            let place = self.span_of(element);
            let part = match element {
                Element::Literal(_) => Expr::text(literals.next().unwrap_or_default()).at(place),
                Element::Interpolation(hole) => self.expression(&hole.expr),
                Element::Directive(directive) => self.directive(directive, literals, place),
            };
            has_hole |= matches!(element, Element::Interpolation(_)) && part.as_text().is_none();
            match (parts.last_mut().map(|last| &mut last.kind), part.as_text()) {
                (_, Some("")) => {}
                (Some(ExprKind::Text(last)), Some(text)) => last.push_str(text),
                _ => parts.push(part),
            }
        }
        let whole = match parts.len() {
            0 | 1 if !has_hole => parts.pop().unwrap_or_else(|| Expr::text("")),
            _ => ExprKind::Template(parts).into(),
        };
        whole.at(span)
    }

    fn directive(&mut self, directive: &Directive, literals: &mut dyn Iterator<Item = String>, span: Span) -> Expr {
        let expr: Expr = match directive {
            Directive::If(choice) => {
                let test = self.expression(&choice.if_expr.cond_expr);
                let then = self.joined(&choice.if_expr.template, literals, span);
                let otherwise = choice.else_expr.as_ref().map(|branch| self.joined(&branch.template, literals, span));
                let otherwise = otherwise.unwrap_or_else(|| Expr::text("").at(span));
                ExprKind::Conditional(Box::new(test), Box::new(then), Box::new(otherwise)).into()
            }
            Directive::For(each) => {
                let each = &each.for_expr;
                let source = self.expression(&each.collection_expr);
                let pieces = For {
                    index: each.key_var.as_ref().map(|name| name.as_str().to_owned()),
                    ..For::list(each.value_var.as_str(), source, self.joined(&each.template, literals, span))
                };
                Expr::call(Function::Join, [Expr::text("").at(span), Expr::from(pieces).at(span)])
            }
        };
        expr.at(span)
    }

    pub fn unescape(&mut self, source: &str, form: Form, span: Span) -> String {
        if matches!(form, Form::Heredoc | Form::IndentedHeredoc) && source.contains("\r\n") {
            self.diagnostics.push(carriage_returns(self.span(0..0)));
        }
        let source = source.replace("$${", "${").replace("%%{", "%{");
        if form != Form::Quoted {
            return source;
        }
        let failed = |cause, cure| Diagnostic::error(Code::Syntax, span, cause).cure(cure);
        if source.contains('\n') {
            let cure = "close the quote, or write the line break as `\\n`, or use a heredoc";
            self.diagnostics.push(failed("text in quotes cannot take several lines", cure));
        }
        without_backslashes(&source).unwrap_or_else(|| {
            self.diagnostics
                .push(failed("this text has a backslash that starts no escape", "write `\\\\` for a backslash"));
            source
        })
    }
}

fn carriage_returns(file_start: Span) -> Diagnostic {
    let cause = "this file has CRLF line endings, and Terraform keeps the carriage returns in its heredocs";
    Diagnostic::warning(Code::Syntax, file_start, cause)
        .cure("save it with LF line endings, unless the text needs them")
}

fn without_backslashes(mut source: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((before, escape)) = source.split_once('\\') {
        let (letter, rest) = escape.split_at_checked(1)?;
        let (digits, rest) = rest.split_at_checked(match letter {
            "u" => 4,
            "U" => 8,
            _ => 0,
        })?;
        text.push_str(before);
        text.push(match letter {
            "n" => '\n',
            "r" => '\r',
            "t" => '\t',
            "\"" => '"',
            "\\" => '\\',
            _ => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
        });
        source = rest;
    }
    Some(text + source)
}

/// A strip marker reaches no further than the line beside it.
fn strip(tokens: &mut [Token]) {
    for place in 1..tokens.len() {
        match tokens.get_mut(place - 1..=place) {
            Some([Token::Marker(strip), Token::Literal(lines)]) if strip.strip_end() => {
                lines.iter_mut().take(1).for_each(|line| *line = line.trim_start().to_owned());
            }
            Some([Token::Literal(lines), Token::Marker(strip)]) if strip.strip_start() => {
                lines.iter_mut().rev().take(1).for_each(|line| line.truncate(line.trim_end().len()));
            }
            _ => {}
        }
    }
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn dedent(tokens: &mut [Token]) {
    let mut indented = Vec::new();
    let mut starts_a_line = true;
    for token in tokens {
        match token {
            Token::Marker(_) if starts_a_line => return,
            Token::Marker(_) => {}
            Token::Literal(lines) => {
                for line in lines {
                    let is_whole = line.ends_with('\n');
                    if std::mem::replace(&mut starts_a_line, is_whole) && !(is_whole && line.trim().is_empty()) {
                        indented.push(line);
                    }
                }
            }
        }
    }
    let margin = indented.iter().map(|line| line.chars().take_while(|each| each.is_whitespace()).count()).min();
    for line in indented {
        *line = line.chars().skip(margin.unwrap_or(0)).collect();
    }
}
