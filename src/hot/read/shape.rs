//! The shapes of nodes, with those that Heat takes loosely.

use crate::eval::python;
pub use crate::yaml::shape::*;
use crate::yaml::{Map, Node, NodeKind};

/// Whether Python takes the value for true.
pub fn is_truthy(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Scalar(value) => python::is_truthy(value),
        NodeKind::List(items) => !items.is_empty(),
        NodeKind::Map(entries) => !entries.is_empty(),
    }
}

/// A description or a label, for which Heat takes any value.
pub fn prose(map: &Map, key: &str) -> Option<String> {
    map.get(key).filter(|field| !field.value.is_null()).map(|field| python::text(&field.value.to_value()))
}
