//! The stages in their order: read, check, lower, tidy, and for each target its own way to files.

mod checking;
mod loading;
mod moving;
mod report;
mod writing;

pub use checking::{called_folders, check};
pub use loading::{Loaded, load, load_runnable, load_source, load_values};
pub use moving::Move;
pub use report::Report;
pub use writing::{to_graph, to_terraform};

use crate::cloud::{self, Cloud};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, StandIn};
use crate::expand::Expansion;
use crate::files::{Document, Files};
use crate::hot::template::Version;
use crate::lowering::StackName;
use crate::model::{Stack, wait};
use crate::output::Configuration;
use crate::{hot, native, terraform, tosca};
use checking::check_result;
use loading::load_for_engine;
use moving::{change_cloud, load_to_move};
use writing::{to_hot, to_rfs, to_tosca};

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

#[derive(Debug)]
pub struct Conversion {
    pub report: Report,
    pub configuration: Option<Configuration>,
    /// The text of the given map, with a blank entry for each value that it lacks.
    pub map: Option<String>,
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
    let is_made = matches!(request, Request::Hot(_) | Request::Tosca(_)) || change.to.is_some();
    if let Some(stack) = stack.as_mut().filter(|_| is_made && target.cloud().is_none()) {
        check_result(stack, files, &mut report);
    }
    let written = stack.map(|stack| match target {
        Target::Terraform => to_terraform(stack, files, &mut report, options),
        Target::Rfs => to_rfs(stack, files, &mut report, options),
        Target::Tosca => to_tosca(stack, &mut report, options),
        Target::Hot(version) => to_hot(stack, version, &mut report, options),
        Target::Graph => to_graph(&stack, request, change.map.as_ref(), files, &mut report),
    });
    if !target.can_keep_in_heat() {
        for cure in report.diagnostics.iter_mut().filter_map(|found| found.cure.as_mut()) {
            *cure = cure.replace("`--keep-in-heat`", "`--to terraform --keep-in-heat`");
        }
    }
    let configuration = written.filter(|_| options.on_refusal == OnRefusal::Partial || !report.blocks());
    Conversion { report, configuration, map }
}

/// The instances that a stack would build. What fails on the way goes into the report.
pub fn expand<'a>(stack: &'a Stack, files: &dyn Files, report: &mut Report) -> Expansion<'a> {
    let mut found = Diagnostics::default();
    let expansion = crate::expand::expand(stack, &terraform::Outside::of(stack, files), &mut found);
    report.add(found, &[]);
    expansion
}

fn unserved_wait(span: Span) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedType, span, "this is part of a wait, which only stackport's engine serves")
        .cure("convert the template that the graph was made from")
}
