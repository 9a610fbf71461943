//! The nested templates, each stored once for each way in which it resolves.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::latent;
use super::loader::{Loader, Location};
use super::recognise::{self, Content};
use super::registry::Registry;
use super::sections::{self, Draft};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::files::{Document, Files};
use crate::hot::template::{Kind, Template, TemplateId};
use crate::maps::{HashMap, IndexMap};
use crate::yaml::Tree;

/// Heat stops at 5 levels unless its operator allows more.
const MAX_NESTING: usize = 10;
/// A registry can make one file resolve in very many ways.
const MAX_READINGS: usize = 2000;

/// What a name in a template led to. Two readings of a file with the same uses are the same template.
#[derive(PartialEq, Eq, Hash)]
pub enum Use {
    Builtin(&'static str),
    Nested(TemplateId),
    File(PathBuf),
    Unresolved,
}

impl Use {
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Builtin(builtin) => Self::Builtin(builtin.name),
            Kind::Nested(id) => Self::Nested(id),
            Kind::Unresolved => Self::Unresolved,
        }
    }
}

/// A template that is being read.
struct Link {
    identity: PathBuf,
    path: PathBuf,
    named_at: Span,
}

/// What came of a nested template. The resource that uses it decides how much its mistakes weigh.
#[derive(Clone)]
pub struct Reading {
    pub id: Option<TemplateId>,
    pub diagnostics: Diagnostics,
}

pub struct Library {
    templates: IndexMap<(PathBuf, Vec<Use>), Template>,
    trees: HashMap<PathBuf, Option<Rc<Tree>>>,
    /// By path, registry and depth.
    readings: HashMap<(Location, Registry, usize), Reading>,
    chain: Vec<Link>,
}

impl Library {
    pub fn new(root: &Path, files: &dyn Files) -> Self {
        let identity = files.read(root).map_or_else(|_| root.to_owned(), |file| file.identity);
        let chain = vec![Link { identity, path: root.to_owned(), named_at: Span::NONE }];
        Self { templates: IndexMap::default(), trees: HashMap::default(), readings: HashMap::default(), chain }
    }

    pub fn into_templates(self) -> Vec<Template> {
        self.templates.into_values().collect()
    }

    pub fn load(
        &mut self,
        location: &Location,
        named_at: Span,
        registry: Registry,
        loader: &mut Loader<'_>,
    ) -> Reading {
        let key = (location.clone(), registry, self.chain.len());
        if let Some(known) = self.readings.get(&key) {
            return known.clone();
        }
        let mut diagnostics = Diagnostics::default();
        let mut own_loader = Loader { files: loader.files, sources: loader.sources, diagnostics: &mut diagnostics };
        let id = self.read(location, named_at, &key.1, &mut own_loader);
        let reading = Reading { id, diagnostics };
        if id.is_some() {
            self.readings.insert(key, reading.clone());
        }
        reading
    }

    fn read(
        &mut self,
        location: &Location,
        named_at: Span,
        registry: &Registry,
        loader: &mut Loader<'_>,
    ) -> Option<TemplateId> {
        let (path, file) = loader.fetch(location, named_at)?;
        let link = Link { identity: file.identity.clone(), path: path.to_owned(), named_at };
        if let Some(error) = self.recursion(&link).or_else(|| self.excess(named_at)) {
            loader.diagnostics.push(error);
            return None;
        }
        let parse = || loader.template(&Document { path: path.to_owned(), bytes: file.bytes }).map(Rc::new);
        let tree = self.trees.entry(file.identity.clone()).or_insert_with(parse).clone()?;
        if recognise::content_of(&tree.root) == Content::CloudFormation {
            let cause = format!("`{}` is a CloudFormation template, which stackport does not read", path.display());
            loader.diagnostics.push(Diagnostic::loss(Code::UnsupportedType, named_at, cause).cure("rewrite it in HOT"));
            return None;
        }
        self.chain.push(link);
        let draft = sections::read(&tree, path, registry, self, loader);
        self.chain.pop();
        let Draft { template, latent, uses } = draft?;
        latent::settle(latent, &template, None, loader.diagnostics);
        let entry = self.templates.entry((file.identity, uses));
        let id = TemplateId(entry.index());
        entry.or_insert(template);
        Some(id)
    }

    fn recursion(&self, next: &Link) -> Option<Diagnostic> {
        let circle = self.chain.get(self.chain.iter().position(|link| link.identity == next.identity)?..)?;
        let paths: Vec<_> = circle.iter().chain([next]).map(|link| link.path.display().to_string()).collect();
        let error = Diagnostic::error(
            Code::Cycle,
            next.named_at,
            format!("a template includes itself: {}", paths.join(" -> ")),
        )
        .cure("remove one of these resources, or repeat the template with an OS::Heat::ResourceGroup");
        let add = |error: Diagnostic, link: &Link| {
            error.related(link.named_at, format!("includes `{}`", link.path.display()))
        };
        Some(circle.iter().skip(1).fold(error, add))
    }

    fn excess(&self, named_at: Span) -> Option<Diagnostic> {
        let cause = if self.chain.len() > MAX_NESTING {
            format!("templates are nested more than {MAX_NESTING} levels deep")
        } else if self.readings.len() >= MAX_READINGS {
            format!("the stack has more than {MAX_READINGS} nested templates")
        } else {
            return None;
        };
        Some(Diagnostic::error(Code::Limit, named_at, cause).cure("merge some templates, or split the stack"))
    }
}
