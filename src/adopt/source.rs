//! A live stack's templates and files, as the reader of HOT takes them.
//!
//! Heat's client names each file by a URL on its user's machine. Here they get short names in one folder.

use std::path::Path;

use crate::diagnostics::Span;
use crate::files::{Document, File, FileError, Files};
use crate::hot::read::Request;
use crate::maps::IndexMap;
use crate::model::Value;
use crate::openstack::heat;
use crate::output::Places;
use crate::yaml::write::{Layout, Node, document};
use crate::{eval, yaml};

const ENVIRONMENT: &str = "environment.yaml";

pub struct Source {
    root: String,
    /// The templates and the environment, by their new names.
    trees: IndexMap<String, Value>,
    texts: IndexMap<String, String>,
}

struct Gathering<'a> {
    live: &'a IndexMap<String, String>,
    places: Places,
    source: Source,
}

/// Heat's JSON as our values.
pub fn value_of(json: &serde_json::Value) -> Value {
    eval::json::decode(&json.to_string()).unwrap_or(Value::Null)
}

impl Source {
    /// `environment` takes the place of the stack's own, which lacks the hidden values.
    pub fn of(stack: &heat::Stack, mut environment: IndexMap<String, Value>) -> Self {
        let mut places = Places::around([ENVIRONMENT.to_owned()]);
        let root = places.place(plain_name(&format!("{}.yaml", stack.name)), "").to_owned();
        let source = Self { root: root.clone(), trees: IndexMap::default(), texts: IndexMap::default() };
        let mut gathering = Gathering { live: &stack.files, places, source };
        let mut template = value_of(&stack.template);
        gathering.rename_files(&mut template);
        environment.get_mut("resource_registry").into_iter().for_each(|registry| gathering.rename_targets(registry));
        gathering.source.trees.extend([(root, template), (ENVIRONMENT.to_owned(), Value::Map(environment))]);
        gathering.source
    }

    pub fn request(&self) -> Request {
        let document = |name: &str| Document { path: name.into(), bytes: self.text(name).unwrap_or_default().into() };
        let (template, environments) = (document(&self.root), vec![document(ENVIRONMENT)]);
        let (value_files, parameters, audience) = Default::default();
        Request { template, environments, value_files, parameters, audience }
    }

    /// The properties of a resource, unless a function gives them all.
    pub fn properties_mut(&mut self, template: &Path, resource: &str) -> Option<&mut IndexMap<String, Value>> {
        fn entries(value: &mut Value) -> Option<&mut IndexMap<String, Value>> {
            if let Value::Map(entries) = value { Some(entries) } else { None }
        }
        let top = entries(self.trees.get_mut(template.to_str()?)?)?;
        let found = ["resources", resource, "properties"].iter().try_fold(top, |map, key| entries(map.get_mut(*key)?));
        found.filter(|properties| properties.len() > 1 || properties.contains_key("resource_def"))
    }

    fn text(&self, name: &str) -> Option<String> {
        let Some(tree) = self.trees.get(name) else { return self.texts.get(name).cloned() };
        let entries: Vec<_> = tree.as_map()?.iter().map(|(key, value)| (key.clone(), Node::from(value))).collect();
        Some(document(&[], &entries, Layout::Spaced))
    }
}

impl Files for Source {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let text = path.to_str().and_then(|name| self.text(name)).ok_or(FileError::NotFound)?;
        Ok(File { identity: path.to_owned(), bytes: text.into() })
    }
}

impl Gathering<'_> {
    fn rename_files(&mut self, value: &mut Value) {
        match value {
            Value::List(items) => items.iter_mut().for_each(|item| self.rename_files(item)),
            Value::Map(entries) => {
                for (key, value) in entries {
                    match (key.as_str(), value) {
                        ("get_file", Value::Text(name)) => self.rename_text(name),
                        ("type", Value::Text(name)) => self.rename_template(name),
                        (_, other) => self.rename_files(other),
                    }
                }
            }
            _ => {}
        }
    }

    fn rename_targets(&mut self, registry: &mut Value) {
        match registry {
            Value::Text(name) => self.rename_template(name),
            Value::Map(entries) => {
                // The client has applied it already.
                entries.shift_remove("base_url");
                entries.values_mut().for_each(|entry| self.rename_targets(entry));
            }
            _ => {}
        }
    }

    fn rename_text(&mut self, name: &mut String) {
        let Some(text) = self.live.get(name) else { return };
        *name = self.places.place(format!("files/{}", plain_name(name)), text).to_owned();
        self.source.texts.insert(name.clone(), text.clone());
    }

    fn rename_template(&mut self, name: &mut String) {
        let Some(text) = self.live.get(name) else { return };
        *name = self.places.place(plain_name(name), text).to_owned();
        // As text it stands for itself while it is walked, and for good if the reader is to report its mistakes.
        if self.source.texts.insert(name.clone(), text.clone()).is_none()
            && let Ok(tree) = yaml::parse_template(text, Span::NONE.file)
            && tree.root.as_map().is_some()
        {
            let mut template = tree.root.to_value();
            self.rename_files(&mut template);
            self.source.trees.insert(name.clone(), template);
        }
    }
}

/// The last name in a URL or a path, fit for any file system.
fn plain_name(key: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
    let last = decoded.rsplit(['/', '\\']).next().unwrap_or_default().trim_start_matches('.');
    let name = last.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_");
    if name.is_empty() { "file".to_owned() } else { name }
}
