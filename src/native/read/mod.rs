//! Reads `graph.json`. It stops at the first damage, since nobody is meant to mend a graph by hand.

mod body;
mod expr;
mod json;
mod module;
mod node;
mod scope;
mod values;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::carried::{Carried, Content};
use super::{DEEPEST, FORMAT, SECRETS_FILE, VERSION, words};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, FileId, Lines, Sources, Span};
use crate::files::Document;
use crate::maps::HashMap;
use crate::model::{EmbeddedFile, Stack, Value};
use json::{Damage, Fields, Json, Read};
use scope::Scope;

const MAKE_AGAIN: &str = "make the graph again from its source, with `convert --to graph`";

/// What the user gave.
#[derive(Clone, Debug)]
pub struct Request {
    pub graph: Document,
    /// What lies at [`secrets_beside`] the graph. It gives only the values that the graph withholds.
    pub secrets: Option<Document>,
    /// JSON objects. Later ones win.
    pub value_files: Vec<Document>,
    /// `-P name=value`, which wins over all else.
    pub parameters: Vec<(String, String)>,
}

struct Reader<'a> {
    carried: Carried,
    sources: &'a Sources,
    files: HashMap<String, FileId>,
    module_keys: Vec<String>,
    embedded: RefCell<HashMap<String, Rc<EmbeddedFile>>>,
    gaps: RefCell<Vec<Span>>,
    /// Such a graph may hold the mistakes of its source, and nothing builds it.
    is_partial: bool,
    scope: RefCell<Option<Scope>>,
}

/// Whether a file is a graph, or the start of one.
pub fn recognise(bytes: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let is_named = |(place, _)| {
        let before = text.get(..place).and_then(|before: &str| before.trim_end().strip_suffix(':'));
        before.is_some_and(|before| before.trim_end().ends_with("\"format\""))
    };
    text.trim_start().starts_with('{') && text.match_indices(&format!("\"{FORMAT}\"")).any(is_named)
}

pub fn secrets_beside(graph: &Path) -> PathBuf {
    graph.with_file_name(SECRETS_FILE)
}

/// The files inside a graph. A damaged one has none, and [`read`] tells why.
pub fn carried(graph: &Document) -> Carried {
    let (text, ..) = encoding_rs::UTF_8.decode(&graph.bytes);
    let fields = Json::parse(&text).ok().and_then(|json| json.fields().ok());
    fields.and_then(|mut fields| files(&mut fields, &graph.path).ok()).unwrap_or_default()
}

pub fn read(request: &Request, sources: &mut Sources, found: &mut Diagnostics) -> Option<Stack> {
    let (file, text) = request.graph.decode(sources);
    let text = text.map_err(|error| found.push(*error)).ok()?;
    let span = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Span::new(file, start..start + part.len())
    };
    let damaged = |span, cause: &str| {
        Diagnostic::error(Code::BadStructure, span, format!("this graph is damaged: {cause}")).cure(MAKE_AGAIN)
    };
    let json = Json::parse(&text).map_err(|error| {
        let start = Lines::of(&text).offset((error.line(), 1)).unwrap_or(text.len());
        found
            .push(Diagnostic { code: Code::Syntax, ..damaged(Span::new(file, start..text.len()), &error.to_string()) });
    });
    let json = json.ok()?;
    if let Some(offset) = crate::yaml::bracket_below(&text, DEEPEST + 1) {
        let cause = format!("this lies more than {DEEPEST} levels deep");
        found.push(Diagnostic { code: Code::Limit, ..damaged(Span::new(file, offset..offset + 1), &cause) });
        return None;
    }
    let read = json.fields().and_then(|mut fields| {
        fields.need("format")?.word(&[(FORMAT, ())])?;
        let version = fields.need("version")?;
        match version.raw.parse::<u32>() {
            Ok(VERSION) => stack(fields, request, sources, found).map(Some),
            Ok(later) if later > VERSION => {
                let cause = format!("this graph is of version {later}, and this stackport reads up to {VERSION}");
                let cure = format!("use a later stackport, or {MAKE_AGAIN}");
                found.push(Diagnostic::error(Code::BadVersion, span(version.raw), cause).cure(cure));
                Ok(None)
            }
            _ => Err(version.damage("this is not a version")),
        }
    });
    read.map_err(|Damage { at, cause }| found.push(damaged(span(at), &cause))).ok()?
}

fn stack<'a>(
    mut fields: Fields<'a>,
    request: &Request,
    sources: &mut Sources,
    found: &mut Diagnostics,
) -> Read<'a, Stack> {
    let mut ids = HashMap::default();
    for (name, text) in fields.entries("sources")? {
        ids.insert(name.clone(), sources.add(name, text.texts()?.join("\n")));
    }
    let modules = fields.entries("modules")?;
    let unconverted = fields.list("unconverted", Ok)?;
    let reader = Reader {
        carried: files(&mut fields, &request.graph.path)?,
        sources,
        files: ids,
        module_keys: modules.keys().cloned().collect(),
        embedded: RefCell::default(),
        gaps: RefCell::default(),
        is_partial: !unconverted.is_empty(),
        scope: RefCell::new(Some(Scope::default())),
    };
    let root = fields.need("root")?;
    let mut stack = Stack { root: reader.module(root)?, name_input: fields.text("name_input")?, ..Stack::default() };
    match &stack.root.home {
        Some(home) if home.path != "." => return Err(root.damage("the root's `folder` should be `.`")),
        Some(_) => reader.carried.check_paths().map_err(|path| root.damage(format!("`{path}` is not a plain path")))?,
        None => {}
    }
    for (key, json) in modules {
        let module = reader.module(json)?;
        if !is_clean(&key) || key.contains('/') || key == ".." || module.home.is_some() && stack.root.home.is_none() {
            return Err(json.damage(format!("`{key}` is not fit for a module's folder")));
        }
        stack.modules.insert(key, module);
    }
    // The edges are for other programs. Ours follow the references themselves.
    fields.need("edges")?.each(edge)?;
    let unconverted = unconverted.into_iter().map(|each| reader.unconverted(each)).collect::<Read<Vec<_>>>()?;
    let unexplained =
        reader.gaps.take().into_iter().filter(|_| unconverted.is_empty()).map(|span| partial(span, "gap"));
    let losses: Vec<_> = unexplained.collect();
    let given = fields.entries("given")?.into_iter().map(|(name, json)| given(name, json, &stack));
    let given = given.collect::<Read<_>>()?;
    fields.done(())?;
    found.extend(unconverted.into_iter().chain(losses));
    values::give(&mut stack, given, request, found);
    Ok(stack)
}

fn given<'a>(name: String, json: Json<'a>, stack: &Stack) -> Read<'a, (String, Option<Value>)> {
    if !stack.root.inputs.iter().any(|input| input.name == name) {
        return Err(json.damage(format!("the root has no input `{name}`")));
    }
    let mut fields = json.fields()?;
    let value = if fields.flag("withheld")? { None } else { Some(fields.need("value")?.value()?) };
    fields.done((name, value))
}

fn edge(json: Json<'_>) -> Read<'_, ()> {
    let mut fields = json.fields()?;
    fields.need("from")?.text()?;
    fields.need("to")?.text()?;
    fields.need("need")?.word(words::NEEDS)?;
    fields.done(())
}

fn files<'a>(fields: &mut Fields<'a>, graph: &Path) -> Read<'a, Carried> {
    let content = |(path, json): (String, Json<'a>)| {
        let mut fields = json.fields()?;
        let bytes = match fields.kind(&["lines", "base64"])? {
            ("lines", lines) => lines.texts()?.join("\n").into_bytes(),
            (_, coded) => BASE64_STANDARD.decode(coded.text()?).map_err(|_| coded.damage("this is not Base64"))?,
        };
        let (is_private, is_executable) = (fields.flag("private")?, fields.flag("executable")?);
        fields.done((path, Content { bytes, is_private, is_executable }))
    };
    let files = fields.entries("files")?.into_iter().map(content).collect::<Read<_>>()?;
    Ok(Carried { graph: graph.to_owned(), files, folders: fields.list("folders", Json::text)?, is_unpacked: false })
}

/// Whether a path is relative, and has `..` only at its start. Results are written to such paths.
fn is_clean(path: &str) -> bool {
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['\0', '\n']);
    path.split('/').skip_while(|name| *name == "..").all(is_plain)
}

fn partial(span: Span, code: &str) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedValue, span, format!("the graph is partial: this was not converted ({code})"))
        .cure("convert its source without `--partial` to see why, and mend that")
}

impl Carried {
    fn check_paths(&self) -> Result<(), &str> {
        self.files.keys().chain(&self.folders).find(|path| !is_clean(path)).map_or(Ok(()), |path| Err(path))
    }
}

impl Reader<'_> {
    fn unconverted<'a>(&self, json: Json<'a>) -> Read<'a, Diagnostic> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let code = fields.need("code")?.name()?;
        fields.done(partial(span, &code))
    }

    fn location<'a>(&self, json: Option<Json<'a>>, within: Span) -> Read<'a, Span> {
        let Some(json) = json else { return Ok(Span::NONE) };
        self.span(&json.text()?, within).ok_or_else(|| json.damage("`sources` has no such place"))
    }

    fn span(&self, location: &str, within: Span) -> Option<Span> {
        let (start, end) = location.rsplit_once('-')?;
        let mut parts = start.rsplitn(3, ':');
        let (column, line) = (parts.next()?, parts.next()?);
        let file = parts.next().map_or(Some(within.file), |name| self.files.get(name).copied())?;
        let offset = |(line, column): (&str, &str)| {
            self.sources.get(file)?.lines().offset((line.parse().ok()?, column.parse().ok()?))
        };
        let span = Span::new(file, offset((line, column))?..offset(end.split_once(':').unwrap_or((line, end)))?);
        self.sources.text(span).map(|_| span)
    }
}
