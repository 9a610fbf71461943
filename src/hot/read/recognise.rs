//! Tells a HOT template from the files that lie beside it.

use super::environment;
use crate::diagnostics::Span;
use crate::yaml::{self, Node};

pub const VERSION_KEY: &str = "heat_template_version";
pub const CLOUDFORMATION_KEYS: [&str; 2] = ["AWSTemplateFormatVersion", "HeatTemplateFormatVersion"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A HOT template, or a file with a syntax error that mentions `heat_template_version`.
    Template,
    Environment,
    CloudFormation,
    Tosca,
    Other,
}

pub fn recognise(bytes: &[u8]) -> Content {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if yaml::plainly_has(&text, VERSION_KEY) {
        return Content::Template;
    }
    match yaml::parse_template(&text, Span::NONE.file) {
        Ok(tree) => content_of(&tree.root),
        Err(_) if text.contains(VERSION_KEY) => Content::Template,
        Err(_) => Content::Other,
    }
}

pub(super) fn content_of(root: &Node) -> Content {
    let Some(map) = root.as_map().filter(|map| !map.is_empty()) else { return Content::Other };
    if map.contains_key(VERSION_KEY) {
        Content::Template
    } else if CLOUDFORMATION_KEYS.iter().any(|key| map.contains_key(*key)) {
        Content::CloudFormation
    } else if map.contains_key("tosca_definitions_version") {
        Content::Tosca
    } else if map.keys().all(|key| environment::SECTIONS.contains(&key.as_str())) {
        Content::Environment
    } else {
        Content::Other
    }
}
