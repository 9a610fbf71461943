//! Turns what a provider says about one instance into located diagnostics, without its secrets.

use std::cmp::Reverse;
use std::rc::Rc;

use super::Config;
use super::value::{Path, marks};
use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::eval::Val;

const CONCEALED: &str = "(sensitive)";
/// A shorter secret is concealed only as a word of its own, since it occurs in other words by chance.
const SHORTEST_INSIDE_WORDS: usize = 4;

pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    subject: String,
    span: Span,
    places: Rc<[(Path, Span)]>,
    /// The values with sensitive parts that the provider has seen.
    hidden: Vec<Val>,
}

impl Report {
    /// `subject` is the address of an instance or a provider. `span` serves where no argument is at fault.
    pub fn new(subject: impl Into<String>, span: Span) -> Self {
        Self { diagnostics: Vec::new(), subject: subject.into(), span, places: Rc::default(), hidden: Vec::new() }
    }

    pub(super) fn about(&mut self, config: &Config) {
        self.places = Rc::clone(&config.places);
        self.hide(&config.value);
    }

    pub(super) fn hide(&mut self, value: &Val) {
        if value.has_sensitive() {
            self.hidden.push(value.clone());
        }
    }

    /// Always gives `None`, for the caller to return.
    pub(super) fn fail<T>(&mut self, code: Code, path: &Path, cause: &str, cure: &str) -> Option<T> {
        let cause = format!("{}: {}", self.subject, self.concealed(cause));
        self.diagnostics.push(Diagnostic::error(code, self.place(path), cause).cure(cure));
        None
    }

    /// An answer that breaks the protocol's rules. `fault` follows "the provider".
    pub(super) fn blame<T>(&mut self, path: &Path, fault: &str) -> Option<T> {
        let place = if path.0.is_empty() { String::new() } else { format!(", at `{}`", self.shown(path)) };
        let cure = "this is a fault in the provider: try another version, and tell its authors";
        self.fail(Code::ProviderFault, path, &format!("the provider {fault}{place}"), cure)
    }

    /// The provider's own words. A warning does not name the instance, so that it shows once for all of a block's.
    pub(super) fn relay(&mut self, severity: Severity, path: &Path, words: &str) {
        let (span, words) = (self.place(path), self.concealed(words));
        let argument = if path.0.is_empty() { String::new() } else { format!("`{}`: ", self.shown(path)) };
        self.diagnostics.push(match severity {
            Severity::Error => Diagnostic::error(Code::Provider, span, format!("{}: {argument}{words}", self.subject)),
            _ => Diagnostic::warning(Code::Provider, span, format!("{argument}{words}")),
        });
    }

    /// Up to the first sensitive part, whose keys are secrets too.
    fn shown(&self, path: &Path) -> Path {
        let mut shown = Path::default();
        for step in &path.0 {
            shown.0.push(step.clone());
            if self.hidden.iter().any(|value| shown.of(value).is_some_and(|part| part.is_sensitive())) {
                break;
            }
        }
        shown
    }

    /// That of the innermost argument or block on the path.
    fn place(&self, path: &Path) -> Span {
        let leads_there =
            |way: &Path| way.0.len() <= path.0.len() && way.0.iter().zip(&path.0).all(|(a, b)| a.matches(b));
        let found = self.places.iter().filter(|(way, span)| *span != Span::NONE && leads_there(way));
        found.min_by_key(|(way, _)| Reverse(way.0.len())).map_or(self.span, |(_, span)| *span)
    }

    /// On one line, with no secret in it, plain or quoted.
    pub(super) fn concealed(&self, words: &str) -> String {
        let forms = |secret: String| {
            let quoted = serde_json::Value::from(secret.as_str()).to_string();
            [one_line(quoted.get(1..quoted.len() - 1).unwrap_or_default()), one_line(&secret)]
        };
        let mut secrets: Vec<_> = self.hidden.iter().flat_map(marks::secrets).flat_map(forms).collect();
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| Reverse(secret.len()));

        let words = one_line(words);
        let (mut shown, mut rest) = (String::new(), words.as_str());
        while let Some(letter) = rest.chars().next() {
            let after = |secret: &String| {
                let after = rest.strip_prefix(secret.as_str())?;
                let is_word = !shown.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
                (is_word || secret.len() >= SHORTEST_INSIDE_WORDS).then_some(after)
            };
            if let Some(after) = secrets.iter().find_map(after) {
                shown.push_str(CONCEALED);
                rest = after;
            } else {
                shown.push(letter);
                rest = rest.get(letter.len_utf8()..).unwrap_or_default();
            }
        }
        shown
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_cut_out_of_what_a_provider_says() {
        let mut report = Report::new("a.b", Span::NONE);
        let secrets = ["hunter2", "a", "two\nlines \"quoted\""].map(Val::text);
        report.hide(&Val::tuple([Val::tuple(secrets).sensitive_if(true), Val::text("public")]));
        let said = "public login xhunter2x, a name,\n\"two\\nlines \\\"quoted\\\"\" or two\nlines \"quoted\"\u{1b}";
        let shown = r#"public login x(sensitive)x, (sensitive) name, "(sensitive)" or (sensitive)"#;
        assert_eq!(report.concealed(said), shown);
    }
}
