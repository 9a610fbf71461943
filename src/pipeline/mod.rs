//! The stages in their order: read, check, lower, tidy, and for each target its own way to files.

mod moving;

use std::path::PathBuf;

pub use moving::Move;

use crate::cloud::{self, Cloud};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Sources, Span, StandIn};
use crate::expand::Expansion;
use crate::files::{Document, Files};
use crate::hot::lower::StackName;
use crate::hot::template::{Bundle, Version};
use crate::model::{Stack, wait};
use crate::terraform::Configuration;
use crate::{hot, native, terraform, tidy, tosca};
use moving::{change_cloud, load_to_move};

/// What the user gave, in one of the dialects.
#[derive(Clone, Debug)]
pub enum Request {
    Hot(hot::read::Request),
    Terraform(terraform::read::Request),
    Tosca(tosca::read::Request),
    Graph(native::read::Request),
}

impl Request {
    fn parameters_mut(&mut self) -> &mut Vec<(String, String)> {
        match self {
            Self::Hot(request) => &mut request.parameters,
            Self::Terraform(request) => &mut request.parameters,
            Self::Tosca(request) => &mut request.parameters,
            Self::Graph(request) => &mut request.parameters,
        }
    }

    /// The files of values that the user named.
    fn values(&self) -> Vec<&Document> {
        match self {
            Self::Hot(request) => request.environments.iter().chain(&request.value_files).collect(),
            Self::Terraform(request) => request.value_files.iter().collect(),
            Self::Tosca(request) => request.value_files.iter().collect(),
            Self::Graph(request) => request.value_files.iter().collect(),
        }
    }
}

/// What a conversion writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Terraform,
    /// In this version, or else in the oldest that suffices.
    Hot(Option<Version>),
    Tosca,
    /// Terraform within the limits of Huawei's Resource Formation Service.
    Rfs,
    Graph,
}

impl Target {
    /// Whether it can hold a stack of Heat's.
    pub fn can_keep_in_heat(self) -> bool {
        matches!(self, Self::Terraform | Self::Graph)
    }

    /// The only cloud whose resources it can name.
    pub fn cloud(self) -> Option<Cloud> {
        match self {
            Self::Terraform | Self::Rfs | Self::Graph => None,
            Self::Tosca => Some(Cloud::Huawei),
            Self::Hot(_) => Some(Cloud::OpenStack),
        }
    }
}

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
    /// All that converts, with a marker that keeps the target's tool from deploying it.
    Partial,
    /// All that converts, with the causes of a HOT template's losses left in a stack of Heat's. Else nothing.
    KeepInHeat,
}

/// What one run found, with the text that its spans point into.
#[derive(Debug)]
pub struct Report {
    pub sources: Sources,
    /// By file and place, the blocking ones last.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Loaded {
    pub report: Report,
    /// `None` if the input has errors, unless a partial result is wanted. Losses leave gaps and stand-ins in it.
    pub stack: Option<Stack>,
}

#[derive(Debug)]
pub struct Conversion {
    pub report: Report,
    pub configuration: Option<Configuration>,
    /// The text of the given map, with a blank entry for each value that it lacks.
    pub map: Option<String>,
}

impl Report {
    pub fn new(sources: Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_key(|diagnostic| (diagnostic.blocks(), diagnostic.span));
        Self { sources, diagnostics }
    }

    /// Takes in what a later stage found.
    pub fn add(&mut self, found: impl IntoIterator<Item = Diagnostic>, allowed: &[StandIn]) {
        let found = found.into_iter().map(|found| settle(found, allowed));
        let all: Diagnostics = std::mem::take(&mut self.diagnostics).into_iter().chain(found).collect();
        *self = Self::new(std::mem::take(&mut self.sources), all);
    }

    pub fn blocks(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::blocks)
    }
}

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

/// Reads and checks any dialect, and gives it as the model. What was written in Terraform is not tidied.
pub fn load(request: &Request, files: &dyn Files, options: &Options) -> Loaded {
    match options.on_refusal {
        OnRefusal::Partial | OnRefusal::KeepInHeat => load_source(request, files, options),
        OnRefusal::Nothing => load_with(hot::lower::lower, request, files, options),
    }
}

/// As `load`, with wait conditions that wait, unless they are to be dropped or left to Heat.
fn load_for_engine(request: &Request, files: &dyn Files, options: &Options) -> Loaded {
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
        if !report.blocks() {
            report.add(
                terraform::gaps(stack).into_iter().map(|span| unexplained_gap(span, "Terraform")),
                &options.allowed,
            );
        }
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

/// The instances that a stack would build. What fails on the way goes into the report.
pub fn expand<'a>(stack: &'a Stack, files: &dyn Files, report: &mut Report) -> Expansion<'a> {
    let mut found = Diagnostics::default();
    let expansion = crate::expand::expand(stack, &terraform::Outside::of(stack, files), &mut found);
    report.add(found, &[]);
    expansion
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

/// Reads and checks the input, moves it to another cloud if `change` or the target says so, and gives the target's files.
/// It never fails: all that is wrong is in the report.
pub fn convert(request: &Request, files: &dyn Files, target: Target, change: &Move, options: &Options) -> Conversion {
    let change = Move { to: target.cloud().or(change.to), ..change.clone() };
    let load = if target == Target::Graph { load_for_engine } else { load };
    let (Loaded { mut report, mut stack }, values) = load_to_move(load, request, files, &change, options);
    if target != Target::Graph {
        report.add(stack.iter().flat_map(wait::all).map(|resource| unserved_wait(resource.span)), &[]);
    }
    if target.cloud().is_none() && change.to.is_some() {
        report.add(stack.iter().flat_map(cloud::strangers), &options.allowed);
    }
    let map = stack.as_mut().and_then(|stack| change_cloud(stack, &change, values, &mut report, options));
    let written = stack.map(|stack| match target {
        Target::Terraform => to_terraform(stack, files, &mut report, options),
        Target::Rfs => to_rfs(stack, files, &mut report, options),
        Target::Tosca => to_tosca(stack, &mut report, options),
        Target::Hot(version) => to_hot(stack, version, &mut report, options),
        Target::Graph => to_graph(&stack, request, change.map.as_ref(), files, &mut report),
    });
    let configuration = written.filter(|_| options.on_refusal == OnRefusal::Partial || !report.blocks());
    Conversion { report, configuration, map }
}

/// The files for a stack that `load` gave.
pub fn to_terraform(mut stack: Stack, files: &dyn Files, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    let beside = terraform::pack(&mut stack, files, &report.sources, &mut found);
    report.add(found, &options.allowed);
    if !report.blocks() {
        report
            .add(terraform::gaps(&stack).into_iter().map(|span| unexplained_gap(span, "Terraform")), &options.allowed);
    }
    let written = terraform::write(&stack, &report.sources, &report.diagnostics);
    Configuration { files: [written.files, beside.files].concat(), copies: beside.copies }
}

fn to_rfs(mut stack: Stack, files: &dyn Files, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::rfs::fit(&mut stack, files, &mut found);
    report.add(std::mem::take(&mut found), &options.allowed);
    let mut configuration = to_terraform(stack, files, report, options);
    terraform::rfs::trim(&mut configuration, &mut found);
    report.add(found, &options.allowed);
    configuration
}

fn to_tosca(mut stack: Stack, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::read::render_template_files(&mut stack, &mut report.sources, &mut found);
    let tosca::raise::Raised { mut bundle, gaps } = tosca::raise::raise(&stack, &mut found);
    report.add(found, &options.allowed);
    if !report.blocks() {
        let gaps = terraform::gaps(&stack).into_iter().chain(gaps);
        report.add(gaps.map(|span| unexplained_gap(span, "AOS")), &options.allowed);
    }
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
    if !report.blocks() {
        found.extend(terraform::gaps(stack).into_iter().map(|span| unexplained_gap(span, "Terraform")));
    }
    let values = request.values().into_iter().chain(map).collect();
    let is_graph = matches!(request, Request::Graph(_));
    let origin = native::write::Origin { files, sources: &report.sources, values, belongings, is_graph };
    let written = native::write::write(stack, &origin, &report.diagnostics, &mut found);
    report.add(found, &[]);
    written
}

fn to_hot(mut stack: Stack, version: Option<Version>, report: &mut Report, options: &Options) -> Configuration {
    let mut found = Diagnostics::default();
    terraform::read::render_template_files(&mut stack, &mut report.sources, &mut found);
    let mut bundle = hot::raise::raise(&stack, &mut found);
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

fn checked_terraform(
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
fn checked_graph(
    request: &native::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Stack> {
    let stack = native::read::read(request, sources, diagnostics)?;
    if !diagnostics.blocks() {
        let mut plain = stack.clone();
        plain.modules.values_mut().chain([&mut plain.root]).for_each(|module| module.items.append(&mut module.lookups));
        terraform::check::check(&plain, files, diagnostics);
    }
    Some(stack)
}

fn checked_hot(
    request: &hot::read::Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    let bundle = hot::read::read(request, files, sources, diagnostics)?;
    hot::check::check(&bundle, diagnostics);
    Some(bundle)
}

fn checked_tosca(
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

fn unserved_wait(span: Span) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedType, span, "this is part of a wait, which only stackport's engine serves")
        .cure("convert the template that the graph was made from")
}

/// Whichever stage left it, a result with a gap is never a success.
fn unexplained_gap(span: Span, target: &str) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedValue, span, format!("this has no counterpart in {target}"))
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
