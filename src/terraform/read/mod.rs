//! Reads a root module, the modules that it calls, and the values that it is given.
//!
//! `parser` and `json` give the same `syntax` tree. `overrides` merges those trees, and `module` turns them into the model.

mod comments;
mod embedded;
mod expression;
mod fields;
mod folders;
mod interface;
mod json;
mod mistakes;
mod module;
mod overrides;
mod parser;
mod resolve;
mod resource;
mod settings;
mod syntax;
mod template;
mod template_files;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, Span};
use crate::files::{Document, Files};
use crate::maps::{HashMap, IndexMap};
use crate::model::{EmbeddedFile, Expr, Home, Module, Stack};
pub(super) use embedded::constant_path;
pub use json::has_known_blocks;
pub(super) use mistakes::{block_for_argument, dropped};
use parser::Parser;
use resolve::Resolver;
pub use template_files::render_template_files;

/// What the user gave.
#[derive(Clone, Debug)]
pub struct Request {
    pub root: Root,
    /// The process's environment, of which `TF_VAR_*` counts, with the least weight.
    pub environment: Vec<(String, String)>,
    /// `--var-file`, which wins over the folder's own files of values. Later ones win.
    pub value_files: Vec<Document>,
    /// `-P name=value`, which wins over all else.
    pub parameters: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum Root {
    Folder(PathBuf),
    /// One file, without those beside it.
    File(Document),
}

struct Reader<'a> {
    files: &'a dyn Files,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    /// The root module's folder.
    root: PathBuf,
    manifest: folders::Manifest,
    /// That of the module being read.
    home: Home,
    /// The label and the path of each call that leads to that module.
    callers: Vec<(String, String)>,
    /// The iterators of the dynamic blocks being read.
    bound: Vec<String>,
    modules: IndexMap<String, Module>,
    /// By path. `None` for a module that could not be read.
    keys: HashMap<String, Option<String>>,
    embedded: HashMap<String, Rc<EmbeddedFile>>,
    templates: HashMap<String, Option<Expr>>,
}

/// Gives as much as could be read, so that one run finds every mistake; `None` if a file of the root does not parse.
pub fn read(
    request: &Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Stack> {
    let root = match &request.root {
        Root::Folder(folder) => folder,
        Root::File(document) => document.path.parent().unwrap_or(Path::new("")),
    };
    let root = root.strip_prefix(".").unwrap_or(root).to_owned();
    let mut reader = Reader {
        files,
        sources,
        diagnostics,
        home: Home { folder: root.clone(), path: ".".to_owned(), remarks: Vec::new() },
        root: root.clone(),
        manifest: Default::default(),
        callers: Vec::new(),
        bound: Vec::new(),
        modules: IndexMap::default(),
        keys: HashMap::default(),
        embedded: HashMap::default(),
        templates: HashMap::default(),
    };
    reader.read_manifest();
    let documents = match &request.root {
        Root::Folder(_) => reader.documents(&root, Span::NONE)?,
        Root::File(document) => {
            reader.warn_of_neighbours(&document.path);
            vec![document.clone()]
        }
    };
    let root = reader.module(&documents)?;
    let given = reader.given(request, &root.inputs);
    Some(Stack { root, modules: reader.modules, given, ..Stack::default() })
}

/// Reads an expression that stands at `place`, which may be [`Span::NONE`]. `None` if it does not parse.
pub fn expression(text: &str, place: Span, diagnostics: &mut Diagnostics) -> Option<Expr> {
    let written = Parser::new(text, place, diagnostics).whole_expression()?;
    Some(Resolver { bound: Some(Vec::new()), diagnostics }.resolve(written))
}

/// Reads the text of a template file, in which every name is a [`crate::model::Reference::Bound`].
pub fn template(text: &str, place: Span, diagnostics: &mut Diagnostics) -> Option<Expr> {
    let written = Parser::new(text, place, diagnostics).whole_template()?;
    Some(Resolver { bound: None, diagnostics }.resolve(written))
}

/// Whether a file is Terraform, by its name or else by its content, which need not parse.
pub fn recognise(document: &Document) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(&document.bytes);
    let opens_a_block = |line: &str| {
        let rest = module::BLOCK_KINDS.iter().filter_map(|kind| line.strip_prefix(kind));
        rest.map(str::trim_start)
            .any(|rest| rest.starts_with(['"', '{']) || rest.trim_end().ends_with('{') && !rest.contains(':'))
    };
    let is_json = || {
        let keys = serde_json::from_str::<HashMap<String, serde::de::IgnoredAny>>(&text).unwrap_or_default();
        !keys.is_empty() && keys.keys().all(|key| key == "//" || module::BLOCK_KINDS.contains(&key.as_str()))
    };
    document.path.file_name().is_some_and(|name| names::is_configuration(&name.to_string_lossy().to_lowercase()))
        || text.lines().filter(|line| !line.starts_with(' ')).any(opens_a_block)
        || is_json()
}

impl Reader<'_> {
    fn warn_of_neighbours(&mut self, path: &Path) {
        let names = self.file_names(&self.root).unwrap_or_default();
        let (own, others): (Vec<_>, Vec<_>) =
            names.iter().filter(|name| names::is_loaded(name)).partition(|name| path.ends_with(name));
        if let (Some(own), Some(other)) = (own.first(), others.first()) {
            let cause = format!("only `{own}` is read, though Terraform would also read `{other}` beside it");
            self.diagnostics
                .push(Diagnostic::warning(Code::NoEffect, Span::NONE, cause).cure("name the folder instead"));
        }
    }
}

fn inside_quotes(span: Span) -> Span {
    let range = span.range();
    if range.len() < 2 { span } else { Span::new(span.file, range.start + 1..range.end - 1) }
}
