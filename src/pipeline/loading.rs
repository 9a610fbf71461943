//! Brings any dialect into the model.

use super::checking::{checked_graph, checked_hot, checked_terraform, checked_tosca};
use super::moving::{change_cloud, load_to_move};
use super::report::settle;
use super::{Move, OnRefusal, Options, Report, Request};
use crate::diagnostics::{Diagnostic, Diagnostics, Severity, StandIn};
use crate::files::Files;
use crate::hot::template::Bundle;
use crate::lowering::StackName;
use crate::model::Stack;
use crate::{cloud, hot, terraform, tidy, tosca};

#[derive(Debug)]
pub struct Loaded {
    pub report: Report,
    /// `None` if the input has errors, unless a partial result is wanted. Losses leave gaps and stand-ins in it.
    pub stack: Option<Stack>,
}

/// Reads and checks any dialect, and gives it as the model. What was written in Terraform is not tidied.
pub fn load(request: &Request, files: &dyn Files, options: &Options) -> Loaded {
    match options.on_refusal {
        OnRefusal::Partial | OnRefusal::KeepInHeat => load_source(request, files, options),
        OnRefusal::Nothing => load_with(hot::lower::lower, request, files, options),
    }
}

/// As `load`, with wait conditions that wait, unless they are to be dropped or left to Heat.
pub(super) fn load_for_engine(request: &Request, files: &dyn Files, options: &Options) -> Loaded {
    let taken: &[StandIn] = match options.on_refusal {
        OnRefusal::KeepInHeat => return load(request, files, options),
        _ if options.allowed.contains(&StandIn::DropWaits) => return load(request, files, options),
        OnRefusal::Partial => &options.allowed,
        OnRefusal::Nothing => &StandIn::ALL,
    };
    load_with(|bundle, name, found| hot::lower::lower_to_run(taken, bundle, name, found), request, files, options)
}

/// As `load`, with a gap for each resource whose stand-in is not allowed, so that none passes for the source.
pub fn load_source(request: &Request, files: &dyn Files, options: &Options) -> Loaded {
    load_with(
        |bundle, name, found| hot::lower::lower_allowing(&options.allowed, bundle, name, found),
        request,
        files,
        options,
    )
}

/// As `load`, for those who want the source's own values. What cannot be converted is unknown, and only a warning.
pub fn load_values(request: &Request, files: &dyn Files, stack_name: StackName) -> Loaded {
    let options = Options { stack_name, allowed: Vec::new(), on_refusal: OnRefusal::Nothing };
    let Loaded { report, mut stack } = load_with(hot::lower::lower_exactly, request, files, &options);
    stack.iter_mut().for_each(|stack| give_name(stack, &options.stack_name));
    let tool = if matches!(request, Request::Tosca(_)) { "AOS" } else { "Heat" };
    let weigh = |found: Diagnostic| match found.severity {
        Severity::Note => None,
        Severity::Loss => {
            let cause = format!("this is not evaluated as {tool} would: {}", found.cause);
            Some(Diagnostic { severity: Severity::Warning, cause, cure: None, stand_in: None, ..found })
        }
        Severity::Warning | Severity::Error => Some(found),
    };
    Loaded { report: Report::new(report.sources, report.diagnostics.into_iter().filter_map(weigh)), stack }
}

/// As `load`, for the engine: on the wanted cloud, and with each module naming its providers. A loss leaves no stack.
pub fn load_runnable(request: &Request, files: &dyn Files, change: &Move, options: &Options) -> Loaded {
    let (Loaded { mut report, mut stack }, values) = load_to_move(load_for_engine, request, files, change, options);
    if let Some(stack) = &mut stack {
        give_name(stack, &options.stack_name);
        if change.to.is_some() {
            report.add(cloud::strangers(stack), &options.allowed);
        }
        change_cloud(stack, change, values, &mut report, options);
        report.refuse_gaps(terraform::gaps(stack), "Terraform");
        for module in [&mut stack.root].into_iter().chain(stack.modules.values_mut()) {
            if module.home.is_none() && module.settings.is_empty() {
                module.settings.push(terraform::implied_settings(module));
            }
        }
    }
    Loaded { stack: stack.filter(|_| !report.blocks()), report }
}

fn give_name(stack: &mut Stack, name: &StackName) {
    if let Some((name, input)) = name.given.as_deref().zip(stack.naming_input().map(str::to_owned)) {
        stack.give(&input, name.into());
    }
}

fn load_with(
    lower: impl Fn(&Bundle, &StackName, &mut Diagnostics) -> Stack,
    request: &Request,
    files: &dyn Files,
    options: &Options,
) -> Loaded {
    let (mut sources, mut diagnostics) = Default::default();
    let goes_on = |diagnostics: &Diagnostics| options.on_refusal == OnRefusal::Partial || !diagnostics.has_errors();
    let stack = match request {
        Request::Hot(request) => {
            let bundle = checked_hot(request, files, &mut sources, &mut diagnostics);
            let lower = |bundle: &Bundle, diagnostics: &mut Diagnostics| {
                let mut stack = lower(bundle, &options.stack_name, diagnostics);
                tidy::tidy(&mut stack, diagnostics);
                stack
            };
            bundle.filter(|_| goes_on(&diagnostics)).map(|bundle| match options.on_refusal {
                OnRefusal::KeepInHeat => hot::keep::lower(&bundle, &options.allowed, &mut diagnostics, lower),
                OnRefusal::Nothing | OnRefusal::Partial => lower(&bundle, &mut diagnostics),
            })
        }
        Request::Terraform(request) => {
            checked_terraform(request, files, &mut sources, &mut diagnostics).filter(|_| goes_on(&diagnostics))
        }
        Request::Graph(request) => {
            let mut stack = checked_graph(request, files, &mut sources, &mut diagnostics);
            stack.iter_mut().filter(|it| it.name_input.is_some()).for_each(|it| give_name(it, &options.stack_name));
            stack.filter(|_| goes_on(&diagnostics))
        }
        Request::Tosca(request) => {
            let bundle = checked_tosca(request, files, &mut sources, &mut diagnostics);
            bundle.filter(|_| goes_on(&diagnostics)).map(|bundle| {
                let mut stack = tosca::lower::lower(&bundle, &options.stack_name, &mut diagnostics);
                tidy::tidy(&mut stack, &mut diagnostics);
                stack
            })
        }
    };
    let diagnostics: Diagnostics = diagnostics.into_iter().map(|found| settle(found, &options.allowed)).collect();
    Loaded { report: Report::new(sources, diagnostics), stack }
}
