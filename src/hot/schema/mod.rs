//! Heat's resource types, with their properties and attributes.
//!
//! The tables in `types/` hold the facts of Heat 27.0.1's resource schemas, one file for each service. The `table`
//! module explains their form.

mod table;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use super::template::Rule;
use crate::maps::IndexMap;
use crate::model::Value;

#[derive(Debug)]
pub struct ResourceType {
    pub name: &'static str,
    pub properties: Properties,
    pub attributes: Vec<&'static str>,
    pub openness: Openness,
    /// What the resource's `update_policy` may hold. Heat ignores the policy of a type that has none.
    pub update_policy: Properties,
}

/// What a type accepts beyond the names that it lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Openness {
    Closed,
    AnyAttribute,
    /// `OS::Heat::None`, and the retired types that Heat treats alike.
    Anything,
}

pub type Properties = IndexMap<&'static str, Property>;

#[derive(Debug)]
pub struct Property {
    pub shape: Shape,
    pub required: bool,
    /// Heat knows some properties of the AWS types only to refuse them.
    pub implemented: bool,
    pub default: Option<Value>,
    pub rules: Vec<Rule>,
    /// The property beside it, of which this one is an old spelling.
    pub replaced_by: Option<&'static str>,
}

#[derive(Debug)]
pub enum Shape {
    Any,
    Text,
    Integer,
    Number,
    Bool,
    List(Option<Box<Property>>),
    Map(Option<Properties>),
}

macro_rules! tables {
    ($($service:literal),* $(,)?) => {
        [$(include_str!(concat!("types/", $service, ".txt"))),*]
    };
}

const TABLES: &[&str] = &tables![
    "aodh",
    "aws",
    "barbican",
    "blazar",
    "cinder",
    "designate",
    "glance",
    "heat",
    "ironic",
    "keystone",
    "magnum",
    "manila",
    "mistral",
    "neutron",
    "nova",
    "octavia",
    "retired",
    "swift",
    "trove",
    "zaqar",
    "zun"
];

/// The names that Heat's default environment maps to others. It also maps all of `OS::Quantum` to `OS::Neutron`.
const ALIASES: [(&str, &str); 6] = [
    ("OS::Metering::Alarm", "OS::Aodh::Alarm"),
    ("OS::Ceilometer::Alarm", "OS::Aodh::Alarm"),
    ("OS::Ceilometer::CombinationAlarm", "OS::Aodh::CombinationAlarm"),
    ("OS::Ceilometer::GnocchiAggregationByMetricsAlarm", "OS::Aodh::GnocchiAggregationByMetricsAlarm"),
    ("OS::Ceilometer::GnocchiAggregationByResourcesAlarm", "OS::Aodh::GnocchiAggregationByResourcesAlarm"),
    ("OS::Ceilometer::GnocchiResourcesAlarm", "OS::Aodh::GnocchiResourcesAlarm"),
];

/// A type's lines, parsed on first use, since a template names only a few types.
struct Entry {
    text: &'static str,
    parsed: OnceLock<Option<ResourceType>>,
}

impl Entry {
    fn resource_type(&self) -> Option<&ResourceType> {
        self.parsed.get_or_init(|| table::parse(self.text)).as_ref()
    }
}

static ENTRIES: LazyLock<IndexMap<&'static str, Entry>> = LazyLock::new(|| {
    let entries = TABLES.iter().flat_map(|text| table::entries(text));
    entries.map(|(name, text)| (name, Entry { text, parsed: OnceLock::new() })).collect()
});

/// The type of this name, or of the name that Heat's default environment maps it to.
pub fn resource_type(name: &str) -> Option<&'static ResourceType> {
    let entry = match name.strip_prefix("OS::Quantum") {
        Some(rest) => ENTRIES.get(format!("OS::Neutron{rest}").as_str()),
        None => ENTRIES.get(ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, target)| target)),
    };
    entry?.resource_type()
}

pub fn resource_types() -> impl Iterator<Item = &'static ResourceType> {
    ENTRIES.values().filter_map(Entry::resource_type)
}

/// What a retired type took and gave while Heat still built it. The facts are those of the Liberty release.
pub fn former_type(name: &str) -> Option<&'static ResourceType> {
    static FORMER: LazyLock<Vec<ResourceType>> = LazyLock::new(|| {
        table::entries(include_str!("types/former.txt")).filter_map(|(_, text)| table::parse(text)).collect()
    });
    FORMER.iter().find(|ty| ty.name == name)
}
