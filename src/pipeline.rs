//! The stages in their order: read, check, lower, tidy, write.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Sources, Span, StandIn};
use crate::files::Files;
use crate::hot::lower::StackName;
use crate::hot::read::Request;
use crate::hot::template::Bundle;
use crate::terraform::Configuration;
use crate::{hot, terraform, tidy};

#[derive(Clone, Debug)]
pub struct Options {
    pub stack_name: StackName,
    /// The losses to accept.
    pub allowed: Vec<StandIn>,
    pub on_refusal: OnRefusal,
}

/// What a conversion gives when an error or a loss blocks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnRefusal {
    Nothing,
    /// All that converts, with a marker that keeps Terraform from planning it.
    Partial,
}

/// What one run found, with the text that its spans point into.
#[derive(Debug)]
pub struct Report {
    pub sources: Sources,
    /// By file and place, the blocking ones last.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Conversion {
    pub report: Report,
    pub configuration: Option<Configuration>,
}

impl Report {
    pub fn new(sources: Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_key(|diagnostic| (diagnostic.blocks(), diagnostic.span));
        Self { sources, diagnostics }
    }

    pub fn blocks(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::blocks)
    }
}

/// Judges a template as Heat would. With no target in view, a loss is only a warning.
pub fn check(request: &Request, files: &dyn Files) -> Report {
    let (mut sources, mut diagnostics) = Default::default();
    read_and_check(request, files, &mut sources, &mut diagnostics);
    let soften = |diagnostic: Diagnostic| match diagnostic.severity {
        Severity::Loss => Diagnostic { severity: Severity::Warning, stand_in: None, ..diagnostic },
        Severity::Note | Severity::Warning | Severity::Error => diagnostic,
    };
    Report::new(sources, diagnostics.into_iter().map(soften))
}

pub fn convert(request: &Request, files: &dyn Files, options: &Options) -> Conversion {
    let (mut sources, mut diagnostics) = Default::default();
    let partial = options.on_refusal == OnRefusal::Partial;
    let bundle = read_and_check(request, files, &mut sources, &mut diagnostics);
    let stack = bundle.filter(|_| partial || !diagnostics.has_errors()).map(|bundle| {
        let mut stack = hot::lower::lower(&bundle, &options.stack_name, &mut diagnostics);
        tidy::tidy(&mut stack, &mut diagnostics);
        stack
    });

    let mut diagnostics: Diagnostics = diagnostics.into_iter().map(|found| settle(found, &options.allowed)).collect();
    if let Some(stack) = stack.as_ref().filter(|_| !diagnostics.blocks()) {
        diagnostics.extend(terraform::gaps(stack).into_iter().map(unexplained_gap));
    }
    let report = Report::new(sources, diagnostics);
    let configuration = stack
        .filter(|_| partial || !report.blocks())
        .map(|stack| terraform::write(&stack, &report.sources, &report.diagnostics));
    Conversion { report, configuration }
}

fn read_and_check(
    request: &Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    let bundle = hot::read::read(request, files, sources, diagnostics)?;
    hot::check::check(&bundle, diagnostics);
    Some(bundle)
}

/// Makes a note of a loss whose stand-in is allowed, and offers the stand-in of any other.
fn settle(diagnostic: Diagnostic, allowed: &[StandIn]) -> Diagnostic {
    let (Severity::Loss, Some(stand_in)) = (diagnostic.severity, diagnostic.stand_in) else { return diagnostic };
    let offer = format!("`--allow {}` {}", stand_in.name(), stand_in.effect());
    if allowed.contains(&stand_in) {
        let cause = format!("{}; {offer}", diagnostic.cause);
        return Diagnostic { severity: Severity::Note, cause, cure: None, ..diagnostic };
    }
    let cure = diagnostic.cure.as_ref().map_or_else(|| offer.clone(), |cure| format!("{cure}; or {offer}"));
    diagnostic.cure(cure)
}

/// Whichever stage left it, a result with a gap is never a success.
fn unexplained_gap(span: Span) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedValue, span, "this has no counterpart in Terraform")
        .cure("convert with `--partial`, and write this part by hand")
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
