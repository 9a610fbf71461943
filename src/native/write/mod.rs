//! Writes a stack as `graph.json`.

mod expr;
mod json;
mod module;
mod places;

use std::cell::RefCell;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::carried::Content;
use super::words::{self, word};
use super::{DEEPEST, FORMAT, MOST_BYTES, SECRETS_FILE, VERSION};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, Span};
use crate::files::{Belongings, Document, Files};
use crate::graph::Graph;
use crate::model::{EmbeddedFile, GivenValue, Input, Sensitivity, Stack};
use crate::output::{Configuration, File, Role};
use json::Json;
use places::Places;

const GRAPH_FILE: &str = "graph.json";

/// What a stack was read from.
pub struct Origin<'a> {
    pub files: &'a dyn Files,
    pub sources: &'a Sources,
    /// The environments and other files of values that the user named.
    pub values: Vec<&'a Document>,
    pub belongings: Belongings,
    /// Then its sources have their names already.
    pub is_graph: bool,
}

struct Writer<'a> {
    places: Places<'a>,
    files: RefCell<BTreeMap<String, Content>>,
}

/// Each of `known` that blocks is kept in the graph, and blocks whoever reads it.
pub fn write(stack: &Stack, origin: &Origin, known: &[Diagnostic], found: &mut Diagnostics) -> Configuration {
    let secrets: Vec<_> = stack.given.iter().filter(|given| is_secret(given, stack)).collect();
    let writer = Writer { places: Places::of(origin), files: RefCell::new(belongings(stack, origin)) };
    let given = |given: &GivenValue| {
        if is_secret(given, stack) { Json::of("withheld", true) } else { Json::of("value", &given.value) }
    };
    let graph = Json::of("format", FORMAT)
        .with("version", Json::Scalar(VERSION.to_string()))
        .maybe("name_input", stack.name_input.as_ref())
        .filled("given", Json::object(stack.given.iter().map(|each| (&each.input, given(each)))))
        .with("root", writer.module(&stack.root))
        .filled("modules", Json::object(stack.modules.iter().map(|(key, module)| (key, writer.module(module)))))
        .with("edges", writer.edges(stack, found));
    if graph.depth() > DEEPEST {
        let cause = format!("the graph would nest more than {DEEPEST} levels deep");
        found.push(Diagnostic::loss(Code::Limit, Span::NONE, cause).cure("move inner parts of expressions to locals"));
    }
    let mut files = writer.files.take();
    if !secrets.is_empty() {
        files.retain(|path, content| {
            let holds_values = path.contains(".tfvars") || origin.values.iter().any(|it| it.bytes == content.bytes);
            found.extend(holds_values.then(|| reads_values(path)));
            !holds_values
        });
    }
    let blocking = known.iter().chain(found.iter()).filter(|each| each.blocks());
    let graph = graph
        .filled("unconverted", blocking.map(|each| writer.unconverted(each)).collect::<Json>())
        .filled("files", Json::object(files.iter().map(|(path, content)| (path, file(content)))))
        .filled("folders", origin.belongings.folders.iter().map(Json::from).collect::<Json>())
        .filled("sources", writer.places.sources());

    let content = graph.print();
    if content.len() > MOST_BYTES {
        let cause = format!("the graph would be larger than {} MiB", MOST_BYTES >> 20);
        found.push(Diagnostic::loss(Code::Limit, Span::NONE, cause).cure("keep large files out of the stack"));
    }
    let private = Role::Values(Sensitivity::Secret);
    let role = if files.values().any(|content| content.is_private) { private } else { Role::Root };
    let mut files = vec![File { path: GRAPH_FILE.to_owned(), content, role }];
    if !secrets.is_empty() {
        let values = Json::object(secrets.iter().map(|given| (&given.input, (&given.value).into())));
        files.push(File { path: SECRETS_FILE.to_owned(), content: values.print(), role: private });
    }
    Configuration { files, copies: Vec::new() }
}

fn is_secret(given: &GivenValue, stack: &Stack) -> bool {
    let input = stack.root.inputs.iter().find(|input| input.name == given.input);
    input.is_none_or(Input::is_secret)
}

fn reads_values(path: &str) -> Diagnostic {
    let cause = format!("the stack names `{path}`, a file of values that may hold the given secrets");
    Diagnostic::loss(Code::UnsupportedValue, Span::NONE, cause)
        .cure("name it by an absolute path, so that it stays out")
}

fn belongings(stack: &Stack, origin: &Origin) -> BTreeMap<String, Content> {
    let content = |path: &String| {
        let place = stack.root.home.as_ref()?.folder.join(path);
        let (bytes, mode) = (origin.files.read(&place).ok()?.bytes, origin.files.mode(&place));
        Some((path.clone(), Content { bytes, is_private: mode & 0o044 == 0, is_executable: mode & 0o100 != 0 }))
    };
    origin.belongings.files.iter().filter_map(content).collect()
}

fn file(content: &Content) -> Json {
    let json = Json::Object(Vec::new()).flag("private", content.is_private).flag("executable", content.is_executable);
    match std::str::from_utf8(&content.bytes) {
        Ok(text) => json.with("lines", Json::lines(text.split('\n'))),
        Err(_) => json.with("base64", &BASE64_STANDARD.encode(&content.bytes)),
    }
}

/// `wanted`, or else `wanted#2` and so on.
fn free_key(wanted: &str, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number: usize| format!("{wanted}#{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|key| is_free(key)).unwrap_or_default()
}

impl Writer<'_> {
    /// Gives the file's key. Two templates may name different files by one path.
    fn embed(&self, file: &EmbeddedFile) -> String {
        let mut files = self.files.borrow_mut();
        let bytes = file.content.as_bytes();
        let key = free_key(&file.path, |key| files.get(key).is_none_or(|other| other.bytes == bytes));
        let content = || Content { bytes: bytes.to_vec(), is_private: false, is_executable: false };
        files.entry(key.clone()).or_insert_with(content);
        key
    }

    fn edges(&self, stack: &Stack, found: &mut Diagnostics) -> Json {
        let Ok(graph) = Graph::of(stack).map_err(|too_large| found.push(*too_large)) else {
            return Json::List(Vec::new());
        };
        let edges = graph.edges.iter().filter_map(|edge| {
            Some(
                Json::of("from", &graph.node(edge.user)?.address)
                    .with("to", &graph.node(edge.needed)?.address)
                    .with("need", word(words::NEEDS, &edge.need)),
            )
        });
        Json::Lines(edges.collect())
    }

    /// The cause stays out, since it may name a path of this machine.
    fn unconverted(&self, diagnostic: &Diagnostic) -> Json {
        Json::of("code", diagnostic.code.name()).maybe("at", self.places.location(diagnostic.span, Span::NONE))
    }
}
