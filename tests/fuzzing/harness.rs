//! Puts any bytes through a reader and all that follows it, and panics if a promise is broken.
//!
//! Zero bytes part an input into the main file, a file of values, and the content of every file that it names.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use stackport::diagnostics::{Severity, StandIn};
use stackport::eval::json::decode;
use stackport::files::{Document, File, FileError, Files, Listed};
use stackport::graph::Graph;
use stackport::lowering::StackName;
use stackport::model::{Expr, Reference, Type, Value};
use stackport::output::{Configuration, Role};
use stackport::pipeline::{self, Loaded, Move, OnRefusal, Options, Report, Request, Target};
use stackport::terraform::read::Root;
use stackport::{hot, native, terraform, tosca, yaql};

#[derive(Clone, Copy, Debug)]
pub enum Job {
    Evaluate,
    Convert(Target, OnRefusal),
}

pub const JOBS: [Job; 10] = [
    Job::Evaluate,
    Job::Convert(Target::Terraform, OnRefusal::Nothing),
    Job::Convert(Target::Terraform, OnRefusal::Partial),
    Job::Convert(Target::Terraform, OnRefusal::KeepInHeat),
    Job::Convert(Target::Hot(None), OnRefusal::Nothing),
    Job::Convert(Target::Hot(None), OnRefusal::Partial),
    Job::Convert(Target::Tosca, OnRefusal::Nothing),
    Job::Convert(Target::Tosca, OnRefusal::Partial),
    Job::Convert(Target::Graph, OnRefusal::Nothing),
    Job::Convert(Target::Rfs, OnRefusal::Nothing),
];

#[derive(Clone, Copy, Debug)]
pub enum Reader {
    Hot,
    Terraform,
    Tosca,
    Graph,
    Yaql,
}

impl Reader {
    pub fn exercise(self, input: &[u8], job: Job) {
        let mut parts = input.splitn(3, |byte| *byte == 0);
        let (main, values, named) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
        let values = |name| Vec::from_iter(values.filter(|bytes| !bytes.is_empty()).map(|bytes| document(name, bytes)));
        let request = match self {
            Self::Hot => hot_request(document("template.yaml", main), values("env.yaml")),
            Self::Terraform => {
                let name = if main.starts_with(b"{") { "main.tf.json" } else { "main.tf" };
                terraform_request(Root::File(document(name, main)), values("given.tfvars"))
            }
            Self::Tosca => tosca_request(document("blueprint.yaml", main), values("inputs.json")),
            Self::Graph => graph_request(document("graph.json", main), values("given.json")),
            Self::Yaql => return query(&String::from_utf8_lossy(main)),
        };
        let files = files_of(&request, Named(named));
        match job {
            Job::Evaluate => evaluate(&request, &*files),
            Job::Convert(target, on_refusal) => convert(&request, &*files, target, on_refusal),
        }
    }
}

/// A graph has its own.
fn files_of<'a>(request: &Request, usual: impl Files + 'a) -> Box<dyn Files + 'a> {
    match request {
        Request::Graph(request) => Box::new(native::read::carried(&request.graph)),
        _ => Box::new(usual),
    }
}

fn stack_name() -> StackName {
    StackName { default: "stack".into(), given: None }
}

fn convert(request: &Request, files: &dyn Files, target: Target, on_refusal: OnRefusal) {
    let allowed = if on_refusal == OnRefusal::KeepInHeat { Vec::new() } else { StandIn::ALL.to_vec() };
    let options = Options { stack_name: stack_name(), allowed, on_refusal };
    let conversion = pipeline::convert(request, files, target, &Move::default(), &options);
    assert_points_into_sources(&conversion.report);
    assert!(conversion.configuration.is_some() || conversion.report.blocks(), "a refusal has no reason");
    if let Some(configuration) = conversion.configuration.filter(|_| !conversion.report.blocks()) {
        assert_is_valid(&configuration, target);
    }
}

fn evaluate(request: &Request, files: &dyn Files) {
    let Loaded { mut report, stack } = pipeline::load_values(request, files, stack_name());
    if let Some(stack) = stack.filter(|_| !report.blocks()) {
        drop(Graph::of(&stack));
        pipeline::expand(&stack, files, &mut report);
    }
    assert_points_into_sources(&report);
}

fn query(expression: &str) {
    let data = r#"{"n": 5, "half": 2.5, "text": "a/b", "names": ["b", "a"], "net": {"name": "lan", "dns": [1, null]}}"#;
    let data = decode(data).unwrap();
    let evaluated = yaql::evaluate(expression, &data);
    let input = |(name, value): (&String, &Value)| {
        let ty = match value {
            Value::Number(_) => Type::Number,
            Value::Text(_) => Type::Text,
            Value::List(_) => Type::list(Type::Text),
            _ => Type::Any,
        };
        (name.clone(), Expr::from(Reference::Input(name.clone())).typed(ty))
    };
    let translated =
        yaql::translate(expression, &Expr::object(data.as_map().unwrap().iter().map(input)), &mut str::to_owned);
    if yaql::validate(expression).is_err() {
        assert!(evaluated.is_err() && translated.is_err(), "an expression that is not valid has a meaning");
    }
}

fn assert_points_into_sources(report: &Report) {
    for found in &report.diagnostics {
        let is_placed = report.sources.get(found.span.file).is_some();
        assert!(!is_placed || report.sources.text(found.span).is_some(), "a span is off its file: {found:?}");
    }
}

/// What was written as a success passes `check`.
fn assert_is_valid(configuration: &Configuration, target: Target) {
    let root = configuration.files.iter().find(|file| file.role == Role::Root);
    let root = root.map(|file| document(&file.path, file.content.as_bytes()));
    let request = match (target, root) {
        (_, None) => return,
        (Target::Terraform | Target::Rfs, _) => terraform_request(Root::Folder(".".into()), Vec::new()),
        (Target::Hot(_), Some(root)) => hot_request(root, Vec::new()),
        (Target::Tosca, Some(root)) => tosca_request(root, Vec::new()),
        (Target::Graph, Some(root)) => graph_request(root, Vec::new()),
    };
    let report = pipeline::check(&request, &*files_of(&request, Written::of(configuration)));
    if let Some(error) = report.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        panic!("the result for {target:?} is not valid: {} at {:?}", error.cause, report.sources.text(error.span));
    }
}

fn document(path: &str, bytes: &[u8]) -> Document {
    Document { path: path.into(), bytes: bytes.to_vec() }
}

fn hot_request(template: Document, environments: Vec<Document>) -> Request {
    let (value_files, parameters, audience) = Default::default();
    Request::Hot(hot::read::Request { template, environments, value_files, parameters, audience })
}

fn terraform_request(root: Root, value_files: Vec<Document>) -> Request {
    Request::Terraform(terraform::read::Request { root, environment: Vec::new(), value_files, parameters: Vec::new() })
}

fn tosca_request(blueprint: Document, value_files: Vec<Document>) -> Request {
    Request::Tosca(tosca::read::Request { blueprint, archive: None, value_files, parameters: Vec::new() })
}

fn graph_request(graph: Document, value_files: Vec<Document>) -> Request {
    Request::Graph(native::read::Request { graph, secrets: None, value_files, parameters: Vec::new() })
}

/// Every name with an ending is a file of this content, and every other at the top is a folder with one `main.tf`.
struct Named<'a>(Option<&'a [u8]>);

impl Files for Named<'_> {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        Ok(File {
            identity: clean(path),
            bytes: self.0.filter(|_| path.extension().is_some()).ok_or(FileError::NotFound)?.to_vec(),
        })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let is_module = self.0.is_some() && folder.extension().is_none() && clean(folder).components().count() == 1;
        is_module.then(|| vec![Listed { name: "main.tf".into(), is_folder: false }]).ok_or(FileError::NotFound)
    }
}

struct Written(HashMap<PathBuf, Vec<u8>>);

impl Written {
    fn of(configuration: &Configuration) -> Self {
        let files = configuration.files.iter().map(|file| (file.path.clone().into(), file.content.clone().into()));
        let copies = configuration.copies.iter().map(|copy| (copy.path.clone().into(), copy.bytes.clone()));
        Self(files.chain(copies).collect())
    }
}

impl Files for Written {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let identity = clean(path);
        Ok(File { bytes: self.0.get(&identity).ok_or(FileError::NotFound)?.clone(), identity })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let folder = clean(folder);
        let listed = |path: &PathBuf| {
            let mut names = path.strip_prefix(&folder).ok()?.iter();
            Some(Listed { name: names.next()?.to_str()?.to_owned(), is_folder: names.next().is_some() })
        };
        let mut found: Vec<_> = self.0.keys().filter_map(listed).collect();
        found.sort();
        found.dedup();
        if found.is_empty() { Err(FileError::NotFound) } else { Ok(found) }
    }
}

fn clean(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.pop() => {}
            other => clean.push(other),
        }
    }
    clean
}
