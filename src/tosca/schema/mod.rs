//! What is known of AOS's node, policy and data types. Huawei's reference is not complete, and each type says how far
//! it is known.

mod form;
mod table;

use std::sync::LazyLock;

pub use form::{Form, Kind};

use super::template::{Call, Node};
use crate::diagnostics::Span;
use crate::yaml::Map;

static TYPES: LazyLock<Vec<Type>> = LazyLock::new(|| table::parse(include_str!("types.txt")));

#[derive(Debug)]
pub struct Type {
    /// Without a prefix.
    pub name: &'static str,
    pub role: Role,
    pub properties: Vec<Property>,
    pub property_extent: Extent,
    pub attributes: Vec<&'static str>,
    pub attribute_extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Node,
    Policy,
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// What is not listed does not exist.
    Complete,
    Open,
}

#[derive(Debug)]
pub struct Property {
    pub name: &'static str,
    pub form: Form,
    /// Required, and without a default.
    pub is_required: bool,
    pub evidence: Evidence,
    /// The documented values as text, or none if any will do.
    pub allowed: Vec<&'static str>,
    pub min: Option<i128>,
    pub max: Option<i128>,
    pub conflicts: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Reference,
    Example,
    /// The type must have such a property, and this is the name that AOS's habits would give it.
    Assumed,
}

/// A map of properties in a template, with its type.
pub struct Structure<'a> {
    pub ty: &'static Type,
    pub fields: &'a Map,
    pub span: Span,
}

/// The node and policy types.
pub fn element_types() -> impl Iterator<Item = &'static Type> {
    TYPES.iter().filter(|ty| ty.role != Role::Data)
}

pub fn element_type(name: &str) -> Option<&'static Type> {
    // Huawei's pages spell this one in both ways.
    let name = if name == "APM.PinPoint" { "APM.Pinpoint" } else { name };
    element_types().find(|ty| ty.name == name)
}

/// A node's properties, and each map of a data type inside them.
pub fn structures(node: &Node) -> Vec<Structure<'_>> {
    let mut found = Vec::new();
    let own = element_type(&node.type_name.value).map(|ty| Structure { ty, fields: &node.properties, span: node.span });
    let mut pending = Vec::from_iter(own);
    while let Some(structure) = pending.pop() {
        for (name, field) in structure.fields {
            let Some(property) = structure.ty.property(name) else { continue };
            let leaves = property.form.leaves(&field.value).into_iter().filter(|(leaf, _)| Call::of(leaf).is_none());
            pending.extend(leaves.filter_map(|(leaf, _)| {
                Some(Structure { ty: property.data_type()?, fields: leaf.as_map()?, span: field.key })
            }));
        }
        found.push(structure);
    }
    found
}

impl Type {
    /// The property at a path such as `rootVolume.size`.
    pub fn property(&self, path: &str) -> Option<&Property> {
        let named = |name| self.properties.iter().find(|property| property.name == name);
        match path.split_once('.') {
            Some((first, rest)) => named(first)?.data_type()?.property(rest),
            None => named(path),
        }
    }
}

impl Property {
    pub fn data_type(&self) -> Option<&'static Type> {
        let Kind::Data(name) = self.form.kind else { return None };
        TYPES.iter().find(|ty| ty.role == Role::Data && ty.name == name)
    }
}
