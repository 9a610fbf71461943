//! Finds the files of a module, and the modules that it calls.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::json::{self, Content};
use super::syntax::Parsed;
use super::{Parser, Reader};
use crate::diagnostics::{Code, Diagnostic, FileId, Span};
use crate::files::{self, Document, FileError};
use crate::model::{Home, ModuleCall, ModuleSource};
use crate::terraform::names;

const MANIFEST: &str = ".terraform/modules/modules.json";

/// Reading recurses into each call.
const DEEPEST_CALL: usize = 32;

/// What `init` has installed.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    /// The labels of the calls that lead to it, with dots between them.
    key: String,
    source: String,
    version: Option<String>,
    dir: String,
}

impl Installed {
    /// `init` records an address in full, as with its registry's host, so only the words can be compared.
    fn is_from(&self, address: &str, version: Option<&str>) -> bool {
        let words =
            |text: &str| text.split(|each: char| !each.is_alphanumeric()).map(str::to_lowercase).collect::<Vec<_>>();
        let recorded = words(&self.source);
        let exact = version.map(|version| version.trim_start_matches(['=', 'v', ' ']).trim_end());
        let exact = exact.filter(|version| version.split('.').map(|part| part.parse::<u64>().is_ok()).eq([true; 3]));
        words(address).iter().all(|word| word.is_empty() || recorded.contains(word))
            && exact.is_none_or(|exact| self.version.as_deref() == Some(exact))
    }
}

impl Reader<'_> {
    pub fn read_manifest(&mut self) {
        let Ok(file) = self.files.read(&self.root.join(MANIFEST)) else { return };
        self.manifest = serde_json::from_slice(&file.bytes).unwrap_or_else(|error| {
            let cause = format!("`{MANIFEST}` cannot be read: {error}");
            self.diagnostics
                .push(Diagnostic::warning(Code::UnreadableFile, Span::NONE, cause).cure("run `tofu init` again"));
            Manifest::default()
        });
    }

    /// The names of the files in a folder.
    pub fn file_names(&self, folder: &Path) -> Result<Vec<String>, FileError> {
        Ok(self.files.list(folder)?.into_iter().filter(|entry| !entry.is_folder).map(|entry| entry.name).collect())
    }

    pub fn document(&mut self, path: PathBuf, span: Span) -> Option<Document> {
        let file =
            self.files.read(&path).map_err(|error| self.diagnostics.push(files::unreadable(&path, &error, span)));
        Some(Document { bytes: file.ok()?.bytes, path })
    }

    /// The files that make the module in `folder`, which is named at `span`.
    pub fn documents(&mut self, folder: &Path, span: Span) -> Option<Vec<Document>> {
        let shown = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let all = match self.file_names(folder) {
            Ok(names) => names,
            Err(FileError::NotFound) => {
                let cure = "correct the path, which is relative to the module that names it; letter case counts";
                self.error(Code::UnreadableFile, span, format!("there is no folder `{}`", shown.display()), cure);
                return None;
            }
            Err(error) => {
                self.diagnostics.push(files::unreadable(shown, &error, span));
                return None;
            }
        };
        for name in
            all.iter().filter(|name| !names::is_configuration(name) && names::is_configuration(&name.to_lowercase()))
        {
            self.diagnostics.push(miscased(&folder.join(name), span));
        }
        let chosen = names::configuration_files(&all);
        if chosen.is_empty() {
            let cause = format!("`{}` has no `.tf` or `.tf.json` file", shown.display());
            self.error(Code::UnknownDialect, span, cause, "name a folder that has one, or name a template's own file");
            return None;
        }
        let documents: Vec<_> = chosen.into_iter().map(|name| self.document(folder.join(name), span)).collect();
        documents.into_iter().collect()
    }

    pub fn configuration(&mut self, document: &Document) -> Option<Parsed> {
        let (file, parsed) = self.parse(document, Content::Configuration);
        if parsed.is_none() && self.sources.get(file).is_some_and(|file| file.text.contains("sensitive")) {
            self.conceal_lines(file, |line| line.find("default").map(|start| start + "default".len()));
        }
        parsed
    }

    pub fn parse(&mut self, document: &Document, content: Content) -> (FileId, Option<Parsed>) {
        let (file, text) = document.decode(self.sources);
        let parsed = text.map_err(|error| self.diagnostics.push(*error)).ok().and_then(|text| {
            if document.path.extension().is_some_and(|ending| ending == "json") || text.trim_start().starts_with('{') {
                json::parse(&text, file, content, self.diagnostics)
            } else {
                Parser::new(&text, Span::new(file, 0..text.len()), self.diagnostics).whole_body()
            }
        });
        (file, parsed)
    }

    /// Stars out each line from where `start` says, in a file that has no tree to tell where its secrets are.
    pub fn conceal_lines(&mut self, file: FileId, start: fn(&str) -> Option<usize>) {
        let text = self.sources.get(file).map(|file| file.text.clone()).unwrap_or_default();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let end = offset + line.trim_end().len();
            self.sources.conceal(Span::new(file, start(line).map_or(end, |start| offset + start).min(end)..end));
            offset += line.len();
        }
    }

    /// Reads the module that `call` names, if no other call has, and gives its key.
    pub fn called(&mut self, call: &ModuleCall, source: &str, span: Span) -> Option<String> {
        let path = match &call.source {
            ModuleSource::Local => format!("{}/{}", self.home.path, source.replace('\\', "/")),
            ModuleSource::Remote { address, version } => {
                self.installed(&call.label, address, version.as_deref(), span)?
            }
        };
        let path = names::clean(&path);
        if path == "." || self.callers.iter().any(|(_, caller)| *caller == path) {
            self.error(Code::Cycle, span, "this module calls itself, directly or through others", "correct `source`");
            return None;
        }
        if let Some(known) = self.keys.get(&path) {
            return known.clone();
        }
        if self.callers.len() == DEEPEST_CALL {
            let cause = format!("modules are nested more than {DEEPEST_CALL} levels deep");
            self.error(Code::Limit, span, cause, "call this one from further out");
            return None;
        }
        let home = Home { folder: names::below(&self.root, &path), path: path.clone(), remarks: Vec::new() };
        let documents = self.documents(&home.folder, span)?;
        let caller = std::mem::replace(&mut self.home, home);
        self.callers.push((call.label.clone(), path.clone()));
        let module = self.module(&documents);
        self.callers.pop();
        self.home = caller;
        let key = module.map(|module| {
            let key = self.free_key(path.rsplit('/').next().filter(|name| names::is_bare(name)).unwrap_or(&call.label));
            self.modules.insert(key.clone(), module);
            key
        });
        self.keys.insert(path, key.clone());
        key
    }

    fn free_key(&self, wanted: &str) -> String {
        let is_free = |key: &String| !self.modules.keys().any(|taken| taken.eq_ignore_ascii_case(key));
        let numbered = (2..).map(|number: usize| format!("{wanted}-{number}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn installed(&mut self, label: &str, address: &str, version: Option<&str>, span: Span) -> Option<String> {
        let key = self.callers.iter().map(|(label, _)| label.as_str()).chain([label]).collect::<Vec<_>>().join(".");
        let found = self.manifest.modules.iter().find(|module| module.key == key && module.is_from(address, version));
        let folder = found.map(|module| module.dir.replace('\\', "/"));
        let folder = folder.filter(|folder| self.files.list(&self.root.join(folder)) != Err(FileError::NotFound));
        if folder.is_none() {
            let is_folder = self.files.list(&self.home.folder.join(address)).is_ok();
            let cure = if is_folder {
                "start the path with `./` if it is a local folder"
            } else {
                "run `tofu init` in the root module's folder"
            };
            let cause = format!("the module `{label}` is not installed, so what it holds is unknown");
            self.diagnostics.push(Diagnostic::warning(Code::NotInstalled, span, cause).cure(cure));
        }
        folder
    }
}

pub fn miscased(path: &Path, span: Span) -> Diagnostic {
    let cause = format!("Terraform does not read `{}`, because of its letter case", path.display());
    Diagnostic::warning(Code::NoEffect, span, cause).cure("write its ending in lower case")
}
