//! The table that `--map` reads and `--write-map` starts: the new cloud's value for each of the old cloud's.

use super::Cloud;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Sources, nearest};
use crate::files::Document;
use crate::maps::IndexMap;
use crate::model::Value;
use crate::yaml::{self, write};

/// A kind of value that only one cloud knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Foreign {
    Image,
    Flavor,
    Zone,
    VolumeType,
    /// One that exists already. A group of the same name on another cloud has other rules.
    Firewall,
    /// That of any other object that exists already.
    Id,
}

impl Foreign {
    const ALL: [Self; 6] = [Self::Image, Self::Flavor, Self::Zone, Self::VolumeType, Self::Firewall, Self::Id];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Flavor => "flavor",
            Self::Zone => "zone",
            Self::VolumeType => "volume type",
            Self::Firewall => "security group",
            Self::Id => "id",
        }
    }

    pub fn section(self) -> String {
        format!("{}s", self.noun().replace(' ', "_"))
    }
}

/// An entry that is not filled in is `None`.
#[derive(Clone, Debug, Default)]
pub struct Map(IndexMap<(Foreign, String), Option<String>>);

impl Map {
    pub fn read(document: &Document, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Self {
        let (file, text) = document.decode(sources);
        let mut map = Self::default();
        match text.and_then(|text| yaml::parse_yaml(&text, file)) {
            Ok(tree) => {
                diagnostics.extend(tree.repeats.iter().map(yaml::Repeat::warning));
                map.take_in(&tree.root, diagnostics);
            }
            Err(error) => diagnostics.push(*error),
        }
        map
    }

    fn take_in(&mut self, root: &yaml::Node, diagnostics: &mut Diagnostics) {
        let sections = Foreign::ALL.map(Foreign::section);
        for (name, section) in entries(root, diagnostics) {
            let Some(kind) = Foreign::ALL.into_iter().find(|kind| kind.section() == *name) else {
                let cure = match nearest(name, sections.iter().map(String::as_str)) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("use one of {}", sections.join(", ")),
                };
                let cause = format!("a map has no section `{name}`");
                diagnostics.push(Diagnostic::error(Code::UnknownKey, section.key, cause).cure(cure));
                continue;
            };
            for (old, entry) in entries(&section.value, diagnostics) {
                match entry.value.to_value() {
                    Value::Null => drop(self.0.insert((kind, old.clone()), None)),
                    Value::Text(new) => {
                        drop(self.0.insert((kind, old.clone()), Some(new).filter(|new| !new.is_empty())))
                    }
                    other => {
                        let cause = format!("the new {} must be text, and this is {}", kind.noun(), other.describe());
                        diagnostics.push(
                            Diagnostic::error(Code::BadValue, entry.value.span, cause)
                                .cure("write one value, in quotes"),
                        );
                    }
                }
            }
        }
    }

    /// The new value, if there is one. If not, the map gains a blank entry.
    pub(super) fn meet(&mut self, kind: Foreign, old: &str) -> Option<String> {
        self.0.entry((kind, old.to_owned())).or_default().clone()
    }

    pub(super) fn filled(&self, kind: Foreign) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(move |((own, _), _)| *own == kind).filter_map(|((_, old), new)| Some((old, new.as_ref()?)))
    }

    pub fn write(&self, to: Cloud) -> String {
        let section = |kind: Foreign| {
            let own = self.0.iter().filter(|((own, _), _)| *own == kind);
            let entries =
                own.map(|((_, old), new)| (old.clone(), write::Node::text(new.as_deref().unwrap_or_default())));
            (kind.section(), write::Node::map(entries))
        };
        let heading =
            format!("For each of the source's values, the one to use on {}. A blank one stays an input.", to.title());
        write::document(&[heading], &Foreign::ALL.map(section), write::Layout::Block)
    }
}

fn entries<'a>(node: &'a yaml::Node, diagnostics: &mut Diagnostics) -> Vec<(&'a String, &'a yaml::Field)> {
    if node.as_map().is_none() && !node.is_null() {
        let cause = format!("this must be a map, and is {}", node.describe());
        let cure = "write sections such as `images:`, each with lines of `old: new`; `--write-map FILE` starts one";
        diagnostics.push(Diagnostic::error(Code::BadStructure, node.span, cause).cure(cure));
    }
    node.as_map().into_iter().flatten().collect()
}
