//! What stackport has to say about its input, as data. Only the command line draws it.

mod code;
pub mod cycles;
mod lines;
mod source;
mod stand_in;

pub use code::Code;
pub use lines::{Lines, Position};
pub use source::{FileId, SourceFile, Sources, Span, Spanned};
pub use stand_in::StandIn;

use crate::maps::IndexSet;

/// How much a diagnostic weighs, lightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The same infrastructure is built, with a difference in handling.
    Note,
    /// The dialect's own tool accepts this, but it is probably a mistake.
    Warning,
    /// The target would build something else.
    Loss,
    /// The input is wrong.
    Error,
}

/// One finding: where it is, why it matters and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub span: Span,
    /// What is wrong, in one line that starts in lower case and has no full stop.
    pub cause: String,
    /// What to do, in the same style.
    pub cure: Option<String>,
    /// Other places that take part, such as each link of a cycle.
    pub related: Vec<Spanned<String>>,
    /// The name under which `--allow` accepts this loss.
    pub stand_in: Option<StandIn>,
}

impl Diagnostic {
    fn new(severity: Severity, code: Code, span: Span, cause: String) -> Self {
        Self { severity, code, span, cause, cure: None, related: Vec::new(), stand_in: None }
    }

    pub fn error(code: Code, span: Span, cause: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, cause.into())
    }

    pub fn loss(code: Code, span: Span, cause: impl Into<String>) -> Self {
        Self::new(Severity::Loss, code, span, cause.into())
    }

    pub fn warning(code: Code, span: Span, cause: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, cause.into())
    }

    pub fn note(code: Code, span: Span, cause: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, span, cause.into())
    }

    pub fn cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push(Spanned::new(label.into(), span));
        self
    }

    pub fn stand_in(self, stand_in: StandIn) -> Self {
        Self { stand_in: Some(stand_in), ..self }
    }

    /// The loss that it is, when the checker of a target's tool finds this in a result.
    pub fn refused_by(self, tool: &str) -> Self {
        let cause = format!("{tool} would refuse the result: {}", self.cause);
        Self { severity: Severity::Loss, cause, stand_in: None, ..self }
    }

    /// Whether this stops a result from being written.
    pub fn blocks(&self) -> bool {
        self.severity >= Severity::Loss
    }
}

/// The findings of one run, each once, in the order they were made.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(IndexSet<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.insert(diagnostic);
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.0.iter()
    }

    pub fn has_errors(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    pub fn blocks(&self) -> bool {
        self.iter().any(Diagnostic::blocks)
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = indexmap::set::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    let most_edits = (length / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= most_edits)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(edits, _)| *edits <= most_edits)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}
