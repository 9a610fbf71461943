//! Reads a template, its environments and every file that they name.

mod arguments;
mod constraint;
mod embedded;
mod environment;
mod expression;
pub(super) mod functions;
mod latent;
mod loader;
mod nested;
pub(super) mod parameter;
mod parameter_value;
pub(super) mod recognise;
mod registry;
mod resource;
mod secrets;
mod sections;
mod shape;
#[cfg(test)]
mod tests;
mod values;
pub mod version;

pub use parameter_value::convert;
pub use recognise::{Content, recognise};

use self::environment::Environments;
use self::loader::Loader;
use self::nested::Library;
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
    pub audience: Audience,
}

/// Whom the given values are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    #[default]
    ThisTemplate,
    /// Several templates, so a value that this one does not take is only a note.
    Many,
}

/// Gives as much as could be read, so that one run finds every mistake; `None` if the root is no template at all.
pub fn read(
    request: &Request,
    files: &dyn Files,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Bundle> {
    let mut loader = Loader { files, sources, diagnostics };
    let tree = loader.template(&request.template)?;
    let environments = Environments::read(request, &mut loader);
    let mut library = Library::new(&request.template.path, files);
    let draft = sections::read(&tree, &request.template.path, &environments.registry, &mut library, &mut loader);
    let bundle = draft.map(|draft| {
        let (nested, remaps_types) = (library.into_templates(), environments.registry != Default::default());
        let mut bundle = Bundle { root: draft.template, nested, given: Default::default(), remaps_types };
        values::apply(&environments, request, &mut bundle, loader.diagnostics);
        latent::settle(draft.latent, &bundle.root, Some(&bundle.given), loader.diagnostics);
        bundle
    });
    secrets::conceal_given(&environments, bundle.as_ref(), loader.sources);
    bundle
}
