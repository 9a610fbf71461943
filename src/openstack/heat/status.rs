use std::fmt;

use serde::{Deserialize, Serialize};

/// The last action on a stack or a resource and how it went, as `UPDATE_COMPLETE`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Status(String);

impl Status {
    pub fn is_in_progress(&self) -> bool {
        self.0.ends_with("_IN_PROGRESS")
    }

    pub fn is_failed(&self) -> bool {
        self.0.ends_with("_FAILED")
    }

    /// Whether it is built and running, and Heat is done with it.
    pub fn is_settled(&self) -> bool {
        self.0.strip_suffix("_COMPLETE").is_some_and(|action| !matches!(action, "INIT" | "DELETE" | "SUSPEND"))
    }

    pub(in crate::openstack) fn cure(&self) -> &'static str {
        match self.0.as_str() {
            _ if self.is_in_progress() => "wait until Heat has finished",
            _ if self.is_failed() => "see `openstack stack failures list`, and repair the stack by an update first",
            "SUSPEND_COMPLETE" => "resume the stack first",
            _ => "update the stack first, so that all of it is built",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
