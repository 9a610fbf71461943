//! What a run has found, and what `--allow` makes of it.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Sources, Span, StandIn};

/// What one run found, with the text that its spans point into.
#[derive(Debug)]
pub struct Report {
    pub sources: Sources,
    /// By file and place, the blocking ones last.
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn new(sources: Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_key(|diagnostic| (diagnostic.blocks(), diagnostic.span));
        Self { sources, diagnostics }
    }

    /// Takes in what a later stage found.
    pub fn add(&mut self, found: impl IntoIterator<Item = Diagnostic>, allowed: &[StandIn]) {
        let mut found = found.into_iter().map(|found| settle(found, allowed)).peekable();
        if found.peek().is_none() {
            return;
        }
        let all: Diagnostics = std::mem::take(&mut self.diagnostics).into_iter().chain(found).collect();
        *self = Self::new(std::mem::take(&mut self.sources), all);
    }

    /// Whichever stage left it, a result with a gap is never a success.
    pub(super) fn refuse_gaps(&mut self, gaps: impl IntoIterator<Item = Span>, target: &str) {
        let unexplained = |span| {
            Diagnostic::loss(Code::UnsupportedValue, span, format!("this has no counterpart in {target}"))
                .cure("convert with `--partial`, and write this part by hand")
        };
        if !self.blocks() {
            self.add(gaps.into_iter().map(unexplained), &[]);
        }
    }

    pub fn blocks(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::blocks)
    }
}

/// Makes a note of a loss whose stand-in is allowed, and offers the stand-in of any other.
pub(super) fn settle(diagnostic: Diagnostic, allowed: &[StandIn]) -> Diagnostic {
    let (Severity::Loss, Some(stand_in)) = (diagnostic.severity, diagnostic.stand_in) else { return diagnostic };
    let offer = format!("`--allow {}` {}", stand_in.name(), stand_in.effect());
    if allowed.contains(&stand_in) {
        let cause = format!("{}; {offer}", diagnostic.cause);
        return Diagnostic { severity: Severity::Note, cause, cure: None, ..diagnostic };
    }
    let cure = diagnostic.cure.as_ref().map_or_else(|| offer.clone(), |cure| format!("{cure}; or {offer}"));
    diagnostic.cure(cure)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loss() -> Diagnostic {
        Diagnostic::loss(Code::Lifecycle, Span::NONE, "`Retain` is lost").stand_in(StandIn::PreventDestroy)
    }

    #[test]
    fn an_allowed_loss_is_a_note_that_tells_what_the_stand_in_did() {
        let settled = settle(loss().cure("remove it"), &[StandIn::PreventDestroy]);
        assert_eq!((settled.severity, settled.cure), (Severity::Note, None));
        assert_eq!(
            settled.cause,
            "`Retain` is lost; `--allow prevent-destroy` makes Terraform refuse to destroy the resource"
        );
    }

    #[test]
    fn another_loss_blocks_and_offers_its_stand_in() {
        let settled = settle(loss().cure("remove it"), &[StandIn::LooseOutputs]);
        assert!(settled.blocks());
        assert_eq!(
            settled.cure.unwrap(),
            "remove it; or `--allow prevent-destroy` makes Terraform refuse to destroy the resource"
        );
    }

    #[test]
    fn no_stand_in_excuses_an_error() {
        assert!(settle(Diagnostic { severity: Severity::Error, ..loss() }, &StandIn::ALL).blocks());
    }
}
