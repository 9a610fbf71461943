//! The `resource_registry`, which maps the names of types to other names and to templates.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::loader::{Loader, Location};
use super::shape;
use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::files::FileError;
use crate::hot::schema::{self, ResourceType};
use crate::yaml::{Field, Map};

/// How many mappings one name may try before the registry counts as circular.
const MAX_STEPS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Registry {
    /// Heat tries names and wildcards in the order of their spelling, so `OS::*` comes before `OS::Nova::Server`.
    types: Level,
    resources: Level,
}

type Level = BTreeMap<String, Rc<Spanned<Target>>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Target {
    Type(String),
    File(Location),
    /// The entries for one resource, or for those that a pattern matches.
    Resource(Level),
}

pub enum Resolution {
    Builtin(&'static ResourceType),
    /// The name is itself a file.
    OwnFile,
    /// `rest` lacks the entry that was used, so that a template can wrap the type that it replaces.
    File {
        location: Location,
        span: Span,
        rest: Registry,
    },
    /// Holds the last name of the chain, if the registry has one.
    Unknown(Option<Spanned<String>>),
    Circular(Span),
}

pub fn is_template_name(name: &str) -> bool {
    name.ends_with(".yaml") || name.ends_with(".template")
}

pub fn looks_like_file(name: &str) -> bool {
    !name.contains("::") && name.contains(['.', '/'])
}

impl Registry {
    /// Adds an environment's section. As in Heat, its `resources` replaces that of earlier environments.
    pub fn add(&mut self, section: &Map, folder: &Location, loader: &mut Loader<'_>) {
        let mut level = read_level(section, folder, loader);
        if let Some(entry) = level.remove("resources")
            && let Target::Resource(resources) = &entry.value
        {
            let dropped = self.resources.values().filter(|earlier| has_mapping(earlier));
            loader.diagnostics.extend(dropped.map(|earlier| {
                Diagnostic::warning(
                    Code::NoEffect,
                    earlier.span,
                    "a later environment's `resources` replaces this entry",
                )
                .cure("keep all of the registry's `resources` in one environment")
            }));
            self.resources = resources.clone();
        }
        self.types.extend(level);
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.types.keys().map(String::as_str)
    }

    pub fn resolve(&self, type_name: &str, resource: &str) -> Resolution {
        if is_template_name(type_name) { Resolution::OwnFile } else { self.follow(type_name, resource, &mut 0) }
    }

    fn follow(&self, type_name: &str, resource: &str, steps: &mut usize) -> Resolution {
        let own = self.resources.get(resource).and_then(|entry| level_of(entry)?.get_key_value(type_name));
        let general = self.types.iter().filter(|(name, entry)| match (name.strip_suffix('*'), &entry.value) {
            (Some(prefix), Target::Type(target)) => type_name.starts_with(prefix) && type_name != target,
            _ => *name == type_name,
        });
        let mut dead_end = None;
        for (name, entry) in own.into_iter().chain(general) {
            let target = match &entry.value {
                Target::Resource(_) => continue,
                Target::Type(target) => target,
                Target::File(location) => {
                    let mut rest = self.clone();
                    rest.types.retain(|_, other| !Rc::ptr_eq(other, entry));
                    return Resolution::File { location: location.clone(), span: entry.span, rest };
                }
            };
            *steps += 1;
            if *steps > MAX_STEPS {
                return Resolution::Circular(entry.span);
            }
            let tail = name.strip_suffix('*').and_then(|prefix| type_name.strip_prefix(prefix));
            let next =
                target.strip_suffix('*').zip(tail).map_or_else(|| target.clone(), |(head, tail)| [head, tail].concat());
            match self.follow(&next, resource, steps) {
                Resolution::Unknown(last) => dead_end = dead_end.or(last).or(Some(Spanned::new(next, entry.span))),
                found => return found,
            }
        }
        schema::resource_type(type_name).map_or(Resolution::Unknown(dead_end), Resolution::Builtin)
    }

    /// The registry of the stack that this resource nests.
    pub fn below(&self, resource: &str) -> Self {
        let matches = |pattern: &str| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(resource));
        let matching = self.resources.iter().filter(|(pattern, _)| matches(pattern)).map(|(_, entry)| entry);
        let levels = matching.chain(self.resources.get(resource)).filter_map(|entry| level_of(entry));
        Self { types: self.types.clone(), resources: levels.flat_map(Level::clone).collect() }
    }

    /// In a group's registry, an entry that maps types for some members only.
    pub fn mapping_for_some_members(&self) -> Option<Span> {
        let names_members =
            |name: &str| name != "*" && name.chars().all(|c| c.is_ascii_digit() || "*?[]!-".contains(c));
        self.resources
            .iter()
            .find(|(name, entry)| names_members(name) && has_mapping(entry))
            .map(|(_, entry)| entry.span)
    }
}

fn level_of(entry: &Spanned<Target>) -> Option<&Level> {
    if let Target::Resource(level) = &entry.value { Some(level) } else { None }
}

fn has_mapping(entry: &Spanned<Target>) -> bool {
    level_of(entry).is_none_or(|level| level.values().any(|inner| has_mapping(inner)))
}

fn read_level(map: &Map, folder: &Location, loader: &mut Loader<'_>) -> Level {
    let base = map.get("base_url").and_then(|base| shape::text(base, "`base_url`", loader.diagnostics));
    let folder = base.map_or_else(|| folder.clone(), |base| folder.join(base));
    let mut level = Level::new();
    for (name, field) in map.iter().filter(|(name, field)| *name != "base_url" && !field.value.is_null()) {
        let entry = if name == "hooks" || name == "restricted_actions" {
            let cause = format!("`{name}` steers how Heat updates a stack, and is left out");
            let cure = "review each plan before you apply it, and use `-target` to apply in steps";
            loader.diagnostics.push(Diagnostic::note(Code::Lifecycle, field.key, cause).cure(cure));
            None
        } else if let Some(inner) = field.value.as_map() {
            Some(Spanned::new(Target::Resource(read_level(inner, &folder, loader)), field.key))
        } else {
            read_target(name, field, &folder, loader).map(|target| Spanned::new(target, field.value.span))
        };
        level.extend(entry.map(|entry| (name.clone(), Rc::new(entry))));
    }
    level
}

fn read_target(name: &str, field: &Field, folder: &Location, loader: &mut Loader<'_>) -> Option<Target> {
    let target = shape::text(field, "an entry of the registry", loader.diagnostics)?;
    if !is_template_name(target) {
        return Some(Target::Type(target.to_owned()));
    }
    if name.ends_with('*') {
        let warning = Diagnostic::warning(Code::NoEffect, field.key, "Heat ignores a wildcard that maps to a template");
        loader.diagnostics.push(warning.cure("map each type by its full name"));
    }
    // Heat's client reads every file of the registry, used or not.
    let location = folder.join(target);
    if let Location::Path(path) = &location
        && let Err(missing @ FileError::NotFound) = loader.files.read(path)
    {
        loader.diagnostics.push(crate::files::unreadable(path, &missing, field.value.span));
    }
    Some(Target::File(location))
}
