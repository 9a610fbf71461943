//! Each target's way from the model to files.

use super::{Options, Report, Request};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::files::{Document, Files};
use crate::hot::template::Version;
use crate::model::Stack;
use crate::output::Configuration;
use crate::{hot, native, terraform, tosca};

/// The files for a stack that `load` gave.
pub fn to_terraform(mut stack: Stack, files: &dyn Files, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    let beside = terraform::pack(&mut stack, files, &report.sources, &mut found);
    report.add(found, &options.allowed);
    report.refuse_gaps(terraform::gaps(&stack), "Terraform");
    let written = terraform::write(&stack, &report.sources, &report.diagnostics);
    Configuration { files: written.files.into_iter().chain(beside.files).collect(), copies: beside.copies }
}

pub(super) fn to_rfs(mut stack: Stack, files: &dyn Files, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::rfs::fit(&mut stack, files, &mut found);
    report.add(std::mem::take(&mut found), &options.allowed);
    let mut configuration = to_terraform(stack, files, report, options);
    terraform::rfs::trim(&mut configuration, &mut found);
    report.add(found, &options.allowed);
    configuration
}

pub(super) fn to_tosca(mut stack: Stack, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::read::render_template_files(&mut stack, &mut report.sources, &mut found);
    let earlier_gaps = terraform::gaps(&stack);
    let tosca::raise::Raised { mut bundle, gaps } = tosca::raise::raise(stack, &mut found);
    report.add(found, &options.allowed);
    report.refuse_gaps(earlier_gaps.into_iter().chain(gaps), "AOS");
    if report.blocks() {
        tosca::raise::mark_partial(&mut bundle, report.diagnostics.iter().filter(|found| found.blocks()));
    }
    tosca::write::write(&bundle)
}

/// The graph, and after it the file of its secrets if any is given. `map` is that of a change of cloud.
pub fn to_graph(
    stack: &Stack,
    request: &Request,
    map: Option<&Document>,
    files: &dyn Files,
    report: &mut Report,
) -> Configuration {
    let mut found = Diagnostics::default();
    let belongings = terraform::belongings(stack, files, &mut found);
    report.refuse_gaps(terraform::gaps(stack), "Terraform");
    let values = request.values().into_iter().chain(map).collect();
    let is_graph = matches!(request, Request::Graph(_));
    let origin = native::write::Origin { files, sources: &report.sources, values, belongings, is_graph };
    let written = native::write::write(stack, &origin, &report.diagnostics, &mut found);
    report.add(found, &[]);
    written
}

pub(super) fn to_hot(
    mut stack: Stack,
    version: Option<Version>,
    report: &mut Report,
    options: &Options,
) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::read::render_template_files(&mut stack, &mut report.sources, &mut found);
    let mut bundle = hot::raise::raise(stack, &mut found);
    report.add(found, &options.allowed);
    // The writer reports a gap only if nothing explains it.
    let blocking = report.diagnostics.iter().filter(|found| found.blocks());
    let mut found: Diagnostics = blocking.map(|found| Diagnostic { stand_in: None, ..found.clone() }).collect();
    let known = found.iter().count();
    let whole = hot::write::write(&bundle, version, &mut found);
    report.add(found.into_iter().skip(known), &options.allowed);
    if !report.blocks() {
        return whole;
    }
    hot::raise::mark_partial(&mut bundle, report.diagnostics.iter().filter(|found| found.blocks()));
    hot::write::write(&bundle, version, &mut Diagnostics::default())
}
