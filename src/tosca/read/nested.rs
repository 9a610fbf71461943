//! Finds the text of nested stacks. AOS names each by the id of an uploaded template, so the user saves it as
//! `<id>.yaml` or `<id>.json` beside the blueprint.

use super::{Reader, Request};
use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::files::{Document, FileError, Files, unreadable};
use crate::maps::{IndexMap, IndexSet};
use crate::tosca::template::{Call, Given, Input, NESTED_STACK, Node, Template};

const MAX_DEPTH: usize = 10;

struct Library<'a, 'r> {
    request: &'a Request,
    files: &'a dyn Files,
    reader: &'a mut Reader<'r>,
    finished: IndexMap<String, Template>,
    /// The ids of the templates that are being read, outermost first.
    open: IndexSet<String>,
    tried: IndexSet<String>,
}

pub fn read(
    root: &mut Template,
    given: &IndexMap<String, Given>,
    request: &Request,
    files: &dyn Files,
    reader: &mut Reader,
) -> IndexMap<String, Template> {
    let (finished, open, tried) = Default::default();
    let mut library = Library { request, files, reader, finished, open, tried };
    library.children_of(root, given);
    library.finished
}

impl Library<'_, '_> {
    fn children_of(&mut self, template: &mut Template, given: &IndexMap<String, Given>) {
        for node in template.nodes.values_mut().filter(|node| node.type_name.value == NESTED_STACK) {
            let Some(Spanned { value: id, span }) = template_id(node, &template.inputs, given) else { continue };
            if self.open.contains(&id) {
                let error = Diagnostic::error(Code::Cycle, span, format!("the template `{id}` nests itself"));
                self.reader.diagnostics.push(error.cure("remove one of the nodes that lead back to it"));
            } else if self.open.len() >= MAX_DEPTH {
                let error = Diagnostic::error(Code::Limit, span, format!("stacks nest more than {MAX_DEPTH} deep"));
                self.reader.diagnostics.push(error.cure("move the nodes of the inner stacks up"));
            } else if self.tried.insert(id.clone())
                && let Some(mut child) = self.find(&id, span).and_then(|document| self.reader.template(&document))
            {
                self.open.insert(id.clone());
                self.children_of(&mut child, &IndexMap::default());
                self.open.pop();
                self.finished.insert(id.clone(), child);
            }
            node.child = self.finished.contains_key(&id).then_some(id);
        }
    }

    fn find(&mut self, id: &str, span: Span) -> Option<Document> {
        let mut paths =
            ["yaml", "json"].iter().map(|end| self.request.blueprint.path.with_file_name(format!("{id}.{end}")));
        if let Some(members) = &self.request.archive {
            return paths.find_map(|path| members.iter().find(|member| member.path == path).cloned());
        }
        paths.find_map(|path| match self.files.read(&path) {
            Ok(file) => Some(Document { path, bytes: file.bytes }),
            Err(FileError::NotFound) => None,
            Err(error) => {
                self.reader.diagnostics.push(unreadable(&path, &error, span));
                None
            }
        })
    }
}

/// An id that is known before the stack runs, and is a plain name.
fn template_id(
    node: &Node,
    inputs: &IndexMap<String, Input>,
    given: &IndexMap<String, Given>,
) -> Option<Spanned<String>> {
    let term = &node.properties.get("templateId")?.value;
    let id = match Call::of(term).and_then(|call| call.input()) {
        Some(name) => {
            given.get(name).map(|given| &given.value).or(inputs.get(name)?.default.as_ref())?.value.as_text()?
        }
        None => term.as_text()?,
    };
    let is_plain = id.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
    (is_plain && !id.is_empty()).then(|| Spanned::new(id.to_owned(), term.span))
}
