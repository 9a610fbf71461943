//! What an adoption took over, kept beside its state for the release.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Record {
    pub stack_id: String,
    pub stack_name: String,
    /// The stack itself, and each that is nested in it.
    pub stacks: Vec<RecordedStack>,
    /// Every resource of those stacks.
    pub resources: Vec<RecordedResource>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RecordedStack {
    pub id: String,
    /// When Heat had last updated it.
    pub updated: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RecordedResource {
    /// Of the stack that holds it.
    pub stack_id: String,
    pub name: String,
    pub physical_id: Option<String>,
    /// The instances in the state that stand for it. There is none for what has no object, as a nested stack.
    pub addresses: Vec<String>,
}

impl Record {
    pub const FILE_NAME: &str = "adoption.json";
}
