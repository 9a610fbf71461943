//! Reads each dialect, and judges it as its own tool would.

use std::path::PathBuf;

use super::{Report, Request};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Sources};
use crate::files::Files;
use crate::hot::template::Bundle;
use crate::lowering::StackName;
use crate::model::Stack;
use crate::{hot, native, terraform, tosca};

/// Judges the input as its own tool would. With no target in view, a loss is only a warning.
pub fn check(request: &Request, files: &dyn Files) -> Report {
    let (mut sources, mut diagnostics) = Default::default();
    match request {
        Request::Hot(request) => drop(checked_hot(request, files, &mut sources, &mut diagnostics)),
        Request::Terraform(request) => drop(checked_terraform(request, files, &mut sources, &mut diagnostics)),
        Request::Tosca(request) => check_tosca(request, files, &mut sources, &mut diagnostics),
        Request::Graph(request) => drop(checked_graph(request, files, &mut sources, &mut diagnostics)),
    }
    let soften = |diagnostic: Diagnostic| match diagnostic.severity {
        Severity::Loss => Diagnostic { severity: Severity::Warning, stand_in: None, ..diagnostic },
        Severity::Note | Severity::Warning | Severity::Error => diagnostic,
    };
    Report::new(sources, diagnostics.into_iter().map(soften))
}

/// The folders of the modules that a Terraform root calls.
pub fn called_folders(request: &Request, files: &dyn Files) -> Vec<PathBuf> {
    let Request::Terraform(request) = request else { return Vec::new() };
    let stack = terraform::read::read(request, files, &mut Sources::default(), &mut Diagnostics::default());
    stack
        .into_iter()
        .flat_map(|stack| stack.modules.into_values())
        .filter_map(|module| Some(module.home?.folder))
        .collect()
}

pub(super) fn checked_terraform(
    request: &terraform::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Stack> {
    let stack = terraform::read::read(request, files, sources, diagnostics)?;
    terraform::check::check(&stack, files, diagnostics);
    Some(stack)
}

/// The model has Terraform's meaning, and so its rules.
pub(super) fn checked_graph(
    request: &native::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Stack> {
    let mut stack = native::read::read(request, sources, diagnostics)?;
    if !diagnostics.blocks() {
        check_model(&mut stack, files, diagnostics);
    }
    Some(stack)
}

/// Reports what Terraform would refuse in a stack that stackport has made, such as a port that is no number. The
/// source's own checker lets some values pass that only the cloud would refuse.
pub(super) fn check_result(stack: &mut Stack, files: &dyn Files, report: &mut Report) {
    if report.blocks() {
        return;
    }
    let mut found = Diagnostics::default();
    check_model(stack, files, &mut found);
    report.add(
        found.into_iter().filter(|found| found.severity == Severity::Error).map(|found| found.refused_by("Terraform")),
        &[],
    );
}

/// Terraform's checker knows look-ups only as items, so they stand among those meanwhile.
fn check_model(stack: &mut Stack, files: &dyn Files, diagnostics: &mut Diagnostics) {
    let mut lengths = Vec::new();
    for module in stack.modules.values_mut().chain([&mut stack.root]) {
        lengths.push(module.items.len());
        module.items.reserve_exact(module.lookups.len());
        module.items.append(&mut module.lookups);
    }
    terraform::check::check(stack, files, diagnostics);
    for (module, length) in stack.modules.values_mut().chain([&mut stack.root]).zip(lengths) {
        module.lookups = module.items.split_off(length);
    }
}

pub(super) fn checked_hot(
    request: &hot::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    let bundle = hot::read::read(request, files, sources, diagnostics)?;
    hot::check::check(&bundle, diagnostics);
    Some(bundle)
}

pub(super) fn checked_tosca(
    request: &tosca::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<tosca::template::Bundle> {
    let bundle = tosca::read::read(request, files, sources, diagnostics)?;
    tosca::check::check(&bundle, diagnostics);
    Some(bundle)
}

/// Only lowering knows the inputs that it adds, and so whether a given value is for none.
fn check_tosca(
    request: &tosca::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) {
    let Some(bundle) = checked_tosca(request, files, sources, diagnostics).filter(|_| !diagnostics.has_errors()) else {
        return;
    };
    let mut found = Diagnostics::default();
    tosca::lower::lower(&bundle, &StackName { default: String::new(), given: None }, &mut found);
    let is_of_the_source = |found: &Diagnostic| {
        matches!(found.severity, Severity::Warning | Severity::Error) || found.code == Code::UnreadableFile
    };
    diagnostics.extend(found.into_iter().filter(is_of_the_source));
}
