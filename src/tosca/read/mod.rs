//! Reads a blueprint, the values for its inputs, and the templates that it nests.

mod input;
mod nested;
mod secrets;
mod sections;
mod typing;
mod values;

use super::template::{Bundle, Template, VERSION_KEY};
use crate::diagnostics::{Diagnostics, Sources, Span};
use crate::files::{Document, Files};
use crate::yaml;

/// What the user gave.
#[derive(Clone, Debug)]
pub struct Request {
    pub blueprint: Document,
    /// The other files of the blueprint's archive. Without one, nested templates lie beside the blueprint.
    pub archive: Option<Vec<Document>>,
    /// Files of `name: value` pairs in JSON or YAML. Later ones win.
    pub value_files: Vec<Document>,
    /// `-P name=value`, which wins over all else.
    pub parameters: Vec<(String, String)>,
}

struct Reader<'a> {
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
}

/// Whether this is TOSCA of any dialect, or a file with a syntax error that seems to be.
pub fn recognise(bytes: &[u8]) -> bool {
    const KEYS: [&str; 2] = [VERSION_KEY, "node_templates"];
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if yaml::plainly_has(&text, VERSION_KEY) {
        return true;
    }
    KEYS.iter().any(|key| text.contains(key))
        && match yaml::parse_template(&text, Span::NONE.file) {
            Ok(tree) => KEYS.iter().any(|key| tree.root.get(key).is_some()),
            Err(_) => text.lines().any(|line| line.trim_start_matches([' ', '{', '"']).starts_with(VERSION_KEY)),
        }
}

/// Gives as much as could be read, so that one run finds every mistake; `None` if the root is no blueprint at all.
pub fn read(
    request: &Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    let mut reader = Reader { sources, diagnostics };
    let mut root = reader.template(&request.blueprint)?;
    let given = reader.given(request, &root);
    let nested = nested::read(&mut root, &given, request, files, &mut reader);
    Some(Bundle { root, nested, given })
}

impl Reader<'_> {
    fn template(&mut self, document: &Document) -> Option<Template> {
        let (file, tree) = yaml::load(document, yaml::parse_template, self.sources, self.diagnostics);
        let Some(mut template) = tree.as_ref().and_then(|tree| sections::read(&tree.root, self.diagnostics)) else {
            secrets::conceal_unread(file, self.sources);
            return None;
        };
        typing::settle(&mut template, self.diagnostics);
        secrets::conceal_written(&tree?, &template, self.sources);
        Some(template)
    }
}
