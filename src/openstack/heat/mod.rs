//! What Heat knows of a live stack.

mod read;
mod status;
mod write;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::maps::IndexMap;

pub(crate) use read::{Summary, export, has_snapshots, read_as_it_is, summaries};
pub use read::{attributes, read};
pub use status::Status;
pub(crate) use write::{abandon, delete, update};

/// What Heat shows for the value of a hidden parameter.
pub const MASK: &str = "******";

/// A stack with all that is nested in it. It has no `Debug`, as it may hold secrets.
#[derive(Clone, Deserialize, Serialize)]
pub struct Stack {
    pub id: String,
    pub name: String,
    pub status: Status,
    /// The id of the stack that it is nested in.
    pub parent: Option<String>,
    /// When it was last updated, to the second.
    pub updated: Option<String>,
    /// As Heat stores it, in which `get_file` and a nested template's type are keys of `files`.
    pub template: Value,
    pub environment: Value,
    pub files: IndexMap<String, String>,
    /// Each as Python's `str` prints it. Those such as `OS::stack_id` are among them.
    pub parameters: IndexMap<String, String>,
    /// Read for the outermost stack only, since Heat asks the other services for each.
    pub outputs: IndexMap<String, Value>,
    /// Without those whose condition is false.
    pub resources: Vec<Resource>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Resource {
    pub name: String,
    /// Its type as the template has it, which the environment may map to another.
    pub kind: String,
    pub physical_id: Option<String>,
    pub status: Status,
    pub nested: Option<Stack>,
}

impl Stack {
    /// This stack and all inside it, each before those that are nested in it.
    pub fn tree(&self) -> Vec<&Self> {
        let nested = self.resources.iter().filter_map(|resource| resource.nested.as_ref());
        [self].into_iter().chain(nested.flat_map(Self::tree)).collect()
    }

    fn path(&self) -> String {
        path(&self.name, &self.id)
    }
}

/// A stack's name and id make its address. With one alone, Heat redirects.
fn path(name: &str, id: &str) -> String {
    format!("stacks/{}/{}", super::escaped(name), super::escaped(id))
}
