//! Collects mistakes, each at the greatest weight with which it was met.

use std::cell::RefCell;

use crate::diagnostics::{Code, Diagnostic, Severity, Span, nearest};
use crate::maps::IndexMap;

/// How much mistakes weigh in one part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weight {
    /// For names and references, which Heat validates at every depth.
    pub structure: Severity,
    /// For values, which Heat validates only in the stack that it is about to create.
    pub values: Severity,
}

impl Weight {
    pub const ROOT: Self = Self { structure: Severity::Error, values: Severity::Error };
    /// For what is switched off, or may be.
    pub const DORMANT: Self = Self { structure: Severity::Warning, values: Severity::Warning };

    /// For a function's arguments, which Heat validates wherever it would ever evaluate the function.
    pub fn arguments(self) -> Severity {
        if self.values == Severity::Warning { Severity::Warning } else { self.structure }
    }

    /// For values that Heat computes only when the stack runs.
    pub fn deferred(self) -> Self {
        Self { values: self.values.min(Severity::Loss), ..self }
    }
}

#[derive(Default)]
pub struct Findings(RefCell<IndexMap<(Code, Span, String), Diagnostic>>);

impl Findings {
    pub fn report(&self, severity: Severity, diagnostic: Diagnostic) {
        let mut found = self.0.borrow_mut();
        let key = (diagnostic.code, diagnostic.span, diagnostic.cause.clone());
        if found.get(&key).is_none_or(|earlier| earlier.severity < severity) {
            found.insert(key, Diagnostic { severity, ..diagnostic });
        }
    }

    pub fn into_diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        let mut found: Vec<_> = self.0.into_inner().into_values().collect();
        // A function fails for its syntax error too, which says more.
        let bad_syntax: Vec<_> = found.iter().filter(|each| each.code == Code::Syntax).map(|each| each.span).collect();
        let has_bad_syntax = |span: Span| {
            bad_syntax.iter().any(|inner| inner.file == span.file && span.range().contains(&inner.range().start))
        };
        found.retain(|each| each.code != Code::FailedFunction || !has_bad_syntax(each.span));
        found.sort_by_key(|diagnostic| diagnostic.span);
        found.into_iter().map(|mut diagnostic| {
            diagnostic.cause += match diagnostic.severity {
                _ if diagnostic.code == Code::Limit => "",
                Severity::Loss => " (Heat finds this only when the stack runs)",
                Severity::Warning => " (Heat may never get here)",
                Severity::Note | Severity::Error => "",
            };
            diagnostic
        })
    }
}

/// Names in code font, as in "`a`, `b` or `c`".
pub fn either<T: AsRef<str>>(names: &[T]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

/// The cure for a name that is none of the `known` ones: the nearest, else all if they are few, else `otherwise`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(name, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if (1..=12).contains(&known.len()) => format!("use {}, or {otherwise}", either(&known)),
        None => otherwise.to_owned(),
    }
}
