//! What stays in Heat so far, and why. It only grows, so the rounds end.

use crate::diagnostics::Spanned;
use crate::hot::template::{Bundle, Definition, Kind, Resource, Template, TemplateId};
use crate::maps::{HashMap, IndexMap, IndexSet};

/// A nested template, or `None` for the root.
pub type Place = Option<TemplateId>;

/// Reads on from "stays in Heat:", with the place of the loss if it is one.
pub type Reason = Spanned<String>;

/// A resource or an output of a template.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Resource(String),
    Output(String),
}

/// What stays of one template.
pub type Part = IndexMap<Member, Reason>;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub parts: HashMap<Place, Part>,
    /// The templates that cannot be cut in two, so that each resource which nests one stays.
    pub whole: HashMap<TemplateId, Reason>,
}

impl Member {
    pub fn resource(name: &str) -> Self {
        Self::Resource(name.to_owned())
    }
}

impl Choice {
    pub fn keeps(&self, place: Place, member: &Member) -> bool {
        self.parts.get(&place).is_some_and(|part| part.contains_key(member))
    }

    /// The first reason counts.
    pub fn keep(&mut self, place: Place, member: Member, reason: Reason) {
        self.parts.entry(place).or_default().entry(member).or_insert(reason);
    }

    pub fn size(&self) -> usize {
        self.whole.len() + self.parts.values().map(|part| 1 + part.len()).sum::<usize>()
    }

    /// The templates that still become modules, the root first.
    pub fn converted<'a>(&self, bundle: &'a Bundle) -> Vec<(Place, &'a Template)> {
        let mut places = IndexSet::from_iter([None]);
        let mut found = Vec::new();
        while let Some(place) = places.get_index(found.len()).copied() {
            let template = place.map_or(&bundle.root, |id| &bundle[id]);
            let converted = template.resources.iter().filter(|(name, _)| !self.keeps(place, &Member::resource(name)));
            places.extend(converted.filter_map(|(_, resource)| nested_by(resource)).map(Some));
            found.push((place, template));
        }
        found
    }
}

/// Its own definition, or that of its members if it is a group.
pub fn innermost(resource: &Resource) -> &Definition {
    resource.definitions().last().unwrap_or(&resource.definition)
}

pub fn nested_by(resource: &Resource) -> Option<TemplateId> {
    if let Kind::Nested(id) = innermost(resource).kind { Some(id) } else { None }
}
