//! Tells what is wrong with text that does not parse. No message quotes it, since it may hold secrets.

use hcl_edit::parser::Error;

use super::parser::Parser;
use crate::diagnostics::{Code, Diagnostic, Span};

pub fn syntax_error(parser: &Parser, error: &Error) -> Diagnostic {
    let offset = (0..=error.location().offset()).rfind(|&offset| parser.text.is_char_boundary(offset)).unwrap_or(0);
    let (before, rest) = parser.text.split_at_checked(offset).unwrap_or_default();
    let found = rest.chars().next();
    let span =
        parser.span(offset..offset + found.filter(|found| !matches!(found, '\r' | '\n')).map_or(0, char::len_utf8));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let line = rest.lines().next().unwrap_or_default();
    let message = error.message().replace('\n', "\\n");
    let failed = |cause: &str, cure: &str| Diagnostic::error(Code::Syntax, span, cause).cure(cure);
    let ends_an_argument = message.starts_with("expected newline");
    let starts_a_line = before.trim().is_empty();
    let starts_an_argument = line.split_once('=').is_some_and(|(name, _)| super::names::is_identifier(name.trim()));
    match found {
        _ if parser.text.trim_end().contains('\r') && !parser.text.contains('\n') => {
            failed("the lines end in a carriage return alone", "save the file with LF line endings")
        }
        _ if message.contains("nesting depth") => too_deep(span, "64 levels of brackets, blocks and templates"),
        _ if message.contains("chained binary") => too_deep(span, "128 operators in a chain"),
        Some('"')
            if starts_a_line
                && line.contains(['=', '{'])
                && !message.contains("object")
                && !message.contains("`]`") =>
        {
            dropped(span, "a name in quotes", "remove the quotes; if these are a map's keys, open it with `= {`")
        }
        Some('.') if message.starts_with("invalid structure") => {
            dropped(span, "a dot in an argument's name", "write a map, as in `name = { key = value }`")
        }
        Some(',') if ends_an_argument || message.starts_with("invalid block body") => {
            dropped(span, "a comma after an argument", "put each argument on a line of its own")
        }
        Some('x' | 'X') if before.ends_with('0') => dropped(span, "a hexadecimal number", "write it in decimal"),
        Some('{') if message.starts_with("invalid object value assignment") => {
            dropped(span, "a block inside a map", "put `=` before the brace")
        }
        Some(_)
            if starts_an_argument && before.contains('=') && !message.contains("`)`") && !message.contains("`]`") =>
        {
            dropped(span, "a second argument on one line", "put each argument on a line of its own")
        }
        Some('\r' | '\n' | '{') if message == "expected `{`" && rest.trim_start().starts_with('{') => {
            dropped(span, "a block's brace on the next line", "move it up, after the labels")
        }
        Some('\\') if line.starts_with("\\\"") && before.contains("${") => {
            failed("a quote inside `${...}` takes no backslash", "remove the backslash")
        }
        _ if message.starts_with("invalid escape") => {
            failed("this is not an escape that HCL has", "write two backslashes for one, as in a regular expression")
        }
        Some('$') if line.starts_with("${") => {
            failed("`${` has a meaning only inside quotes", "write the expression alone, as in `name = var.name`")
        }
        Some('\'') => failed("text cannot stand in single quotes", "use double quotes"),
        Some('\u{2018}'..='\u{201f}') => failed("this is a typographic quote", "use straight double quotes"),
        Some(space) if !space.is_ascii() && (space.is_whitespace() || matches!(space, '\u{200b}' | '\u{feff}')) => {
            failed(
                &format!("this is the invisible character U+{:04X}", u32::from(space)),
                "replace it by a plain space",
            )
        }
        Some('\r') if !rest.starts_with("\r\n") && rest.len() > 1 => {
            failed("this line ends in a carriage return alone", "save the file with LF line endings")
        }
        Some(control) if control.is_control() && !control.is_whitespace() => {
            failed(&format!("this is the control character U+{:04X}", u32::from(control)), "remove it")
        }
        Some('\u{ff01}'..='\u{ff5e}') => failed("this is a full-width character", "use its ASCII form"),
        _ if rest.trim().is_empty() || rest.chars().count() == 1 && message.contains("block body") => failed(
            "the text ends before all that it opens is closed",
            "add the missing brace, bracket, quote or heredoc marker",
        ),
        _ if message.starts_with("invalid expression") => {
            failed("a value must stand here", "write one, on the line of its `=`")
        }
        _ if ends_an_argument && !starts_a_line => {
            failed("the line must end here", "remove the rest, or make it a comment with `#`")
        }
        _ => failed(
            &format!("this is not valid HCL: {message}"),
            "correct it, and look for an unclosed quote or bracket above",
        ),
    }
}

/// Syntax of Terraform 0.11 and before.
pub fn dropped(span: Span, what: &str, cure: &str) -> Diagnostic {
    Diagnostic::error(Code::Syntax, span, format!("{what} is syntax that Terraform 0.12 dropped")).cure(cure)
}

pub fn block_for_argument(name: &str, span: Span) -> Diagnostic {
    dropped(span, &format!("a block for the argument `{name}`"), "put `=` before the brace")
}

pub fn too_deep(span: Span, limit: &str) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, format!("this is nested too deeply: the limit is {limit}"))
        .cure("move parts of it to `locals`")
}
