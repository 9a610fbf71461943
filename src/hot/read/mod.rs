//! Reads a template, its environments and every file that they name.

use super::template::Bundle;
use crate::diagnostics::{Diagnostics, Sources};
use crate::files::{Document, Files};

/// What the user gave.
#[derive(Clone, Debug)]
pub struct Request {
    pub template: Document,
    /// Later ones win.
    pub environments: Vec<Document>,
    /// Files of `name: value` pairs in YAML or JSON, which win over the environments.
    pub value_files: Vec<Document>,
    /// `-P name=value`, which wins over all else.
    pub parameters: Vec<(String, String)>,
}

/// Gives as much as could be read, so that one run finds every mistake; `None` if the root is no template at all.
pub fn read(
    _request: &Request,
    _files: &dyn Files,
    _sources: &mut Sources,
    _diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    todo!()
}
