//! Environments and files of values, before they meet the template.

use super::loader::{Loader, Location};
use super::registry::Registry;
use super::{Request, shape};
use crate::diagnostics::{Code, Diagnostic, FileId};
use crate::files::Document;
use crate::yaml::{self, Map, Node, SyntaxError, Tree};

pub(super) const SECTIONS: [&str; 6] = [
    "parameters",
    "parameter_defaults",
    "resource_registry",
    "parameter_merge_strategies",
    "encrypted_param_names",
    "event_sinks",
];

#[derive(Default)]
pub struct Environments {
    pub each: Vec<Environment>,
    pub value_files: Vec<Map>,
    pub registry: Registry,
    /// Files that hold values, none of which could be told apart.
    pub unreadable: Vec<FileId>,
    /// Values that Heat does not use, and that may be secrets all the same.
    pub strays: Vec<Node>,
}

#[derive(Default)]
pub struct Environment {
    pub parameters: Map,
    pub parameter_defaults: Map,
    pub merge_strategies: Map,
}

impl Environments {
    pub fn read(request: &Request, loader: &mut Loader<'_>) -> Self {
        let mut all = Self::default();
        for document in &request.environments {
            if let Some(sections) = all.open(document, "an environment", yaml::parse_yaml, loader) {
                all.add(sections, &Location::folder_of(&document.path), loader);
            }
        }
        let json_or_yaml = |text: &str, file| yaml::parse_json(text, file).or_else(|_| yaml::parse_yaml(text, file));
        for document in &request.value_files {
            let values = all.open(document, "a file of values", json_or_yaml, loader);
            all.value_files.extend(values);
        }
        all
    }

    fn open(
        &mut self,
        document: &Document,
        what: &str,
        parser: fn(&str, FileId) -> Result<Tree, SyntaxError>,
        loader: &mut Loader<'_>,
    ) -> Option<Map> {
        let (file, tree) = yaml::load(document, parser, loader.sources, loader.diagnostics);
        if let Some(Tree { root, repeats }) = tree {
            self.strays.extend(repeats.into_iter().map(|repeat| repeat.earlier.value));
            match root.as_map() {
                Some(map) => return Some(map.clone()),
                None if root.is_null() => return None,
                None => loader.diagnostics.push(shape::mismatch(
                    what,
                    "a map of `name: value` lines",
                    root.describe(),
                    root.span,
                )),
            }
        }
        self.unreadable.push(file);
        None
    }

    fn add(&mut self, sections: Map, folder: &Location, loader: &mut Loader<'_>) {
        shape::only_keys(&sections, "an environment", &SECTIONS, loader.diagnostics);
        let mut environment = Environment::default();
        for (name, field) in sections {
            let is_map_section = SECTIONS.iter().take(4).any(|section| *section == name);
            let map = is_map_section.then(|| shape::map(&field, &format!("`{name}`"), loader.diagnostics)).flatten();
            match (name.as_str(), map) {
                ("parameters", Some(map)) => environment.parameters = map.clone(),
                ("parameter_defaults", Some(map)) => environment.parameter_defaults = map.clone(),
                ("parameter_merge_strategies", Some(map)) => environment.merge_strategies = map.clone(),
                ("resource_registry", Some(map)) => self.registry.add(map, folder, loader),
                ("event_sinks", _) if shape::is_truthy(&field.value) => loader.diagnostics.push(
                    Diagnostic::note(
                        Code::Handling,
                        field.key,
                        "`event_sinks` forwards Heat's events, and is left out",
                    )
                    .cure("follow progress in the output of `apply`"),
                ),
                _ => self.strays.push(field.value),
            }
        }
        self.each.push(environment);
    }
}
