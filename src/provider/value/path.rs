//! The way to a part of a value.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::eval::Val;

/// It is serialized as in a state file's `sensitive_attributes`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Of an object.
    Attribute(String),
    /// Of a map.
    Key(String),
    Index(usize),
}

impl Step {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Attribute(name) | Self::Key(name) => Some(name),
            Self::Index(_) => None,
        }
    }

    /// Whether both lead to the same part, whichever of a map and an object holds it.
    pub(in crate::provider) fn matches(&self, other: &Self) -> bool {
        self == other || self.name().is_some_and(|name| other.name() == Some(name))
    }

    /// The part of a value that this step leads to. Nothing leads into a set.
    pub(in crate::provider) fn of<'a>(&self, value: &'a Val) -> Option<&'a Val> {
        match self {
            Self::Attribute(name) | Self::Key(name) => value.as_entries()?.get(name),
            Self::Index(place) => value.as_items().filter(|_| !value.is_set())?.get(*place),
        }
    }

    fn from_json(step: &serde_json::Value) -> Option<Self> {
        let value = step.get("value")?;
        match (step.get("type")?.as_str()?, value.get("value")) {
            ("get_attr", _) => Some(Self::Attribute(value.as_str()?.to_owned())),
            ("index", Some(serde_json::Value::String(key))) => Some(Self::Key(key.clone())),
            ("index", Some(place)) => Some(Self::Index(place.as_u64()?.try_into().ok()?)),
            _ => None,
        }
    }
}

impl Path {
    pub fn attribute(name: &str) -> Self {
        Self(vec![Step::Attribute(name.to_owned())])
    }

    /// The part that the path leads to. It is unknown or sensitive if anything round it is.
    pub fn of(&self, value: &Val) -> Option<Val> {
        self.0.iter().try_fold(value.clone(), |outer, step| match outer.is_unknown() {
            true => Some(outer),
            false => Some(step.of(&outer)?.clone().sensitive_if(outer.is_sensitive())),
        })
    }

    /// The same path from one level further out.
    pub(in crate::provider) fn within(mut self, step: Step) -> Self {
        self.0.insert(0, step);
        self
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, step)| match step {
            Step::Attribute(name) => write!(out, "{}{name}", if place == 0 { "" } else { "." }),
            Step::Key(key) => write!(out, "[{}]", Val::verbatim(key)),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|step| match step {
            Step::Attribute(name) => json!({"type": "get_attr", "value": name}),
            Step::Key(key) => json!({"type": "index", "value": {"value": key, "type": "string"}}),
            Step::Index(index) => json!({"type": "index", "value": {"value": index, "type": "number"}}),
        }))
    }
}

impl<'de> Deserialize<'de> for Path {
    /// Ends before a step into a set, whose key is a whole item, so that the path leads to the set.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let steps = Vec::<serde_json::Value>::deserialize(deserializer)?;
        Ok(Self(steps.iter().map_while(Step::from_json).collect()))
    }
}
