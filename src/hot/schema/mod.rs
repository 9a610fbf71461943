//! Heat's resource types, with their properties and attributes.

use indexmap::IndexMap;

use super::template::Rule;
use crate::model::Value;

#[derive(Debug)]
pub struct ResourceType {
    pub name: &'static str,
    pub properties: Properties,
    pub attributes: Vec<&'static str>,
    pub openness: Openness,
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

/// The type of this name, or of the name that Heat's default environment maps it to.
pub fn resource_type(_name: &str) -> Option<&'static ResourceType> {
    todo!()
}

pub fn resource_types() -> impl Iterator<Item = &'static ResourceType> {
    std::iter::empty()
}
