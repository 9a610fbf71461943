//! Values that are given to all the Heat templates under a folder. One is a mistake only if none of them takes it.

use stackport::diagnostics::{Code, Diagnostic, Severity};
use stackport::hot::read::Audience;
use stackport::pipeline::{Report, Request};

use crate::cli::input::Opened;

pub fn are_shared(opened: &Opened) -> bool {
    matches!(&opened.request, Request::Hot(request) if request.audience == Audience::Many)
}

fn is_passed_over(found: &Diagnostic) -> bool {
    found.code == Code::UnknownParameter && found.severity == Severity::Note
}

pub fn refuse_unused(reports: Vec<&mut Report>) {
    let passed_over = |report: &&mut Report| -> Vec<String> {
        report.diagnostics.iter().filter(|found| is_passed_over(found)).map(|found| found.cause.clone()).collect()
    };
    let unused = reports.iter().map(passed_over).reduce(|mut by_all, own| {
        by_all.retain(|cause| own.contains(cause));
        by_all
    });
    let unused = unused.unwrap_or_default();
    for report in reports {
        let notes = report.diagnostics.extract_if(.., |found| is_passed_over(found));
        let mistakes: Vec<_> = notes.filter(|found| unused.contains(&found.cause)).collect();
        report.add(mistakes.into_iter().map(|found| Diagnostic { severity: Severity::Error, ..found }), &[]);
    }
}
