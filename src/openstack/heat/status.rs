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

    /// Whether every resource goes by the stack's template. After a check or a resume, an update before may have failed.
    pub fn is_up_to_date(&self) -> bool {
        matches!(self.0.as_str(), "CREATE_COMPLETE" | "UPDATE_COMPLETE")
    }

    /// Whether its deletion has begun, however that went.
    pub fn is_of_deletion(&self) -> bool {
        self.0.starts_with("DELETE_")
    }

    pub fn is_deleted(&self) -> bool {
        self.0 == "DELETE_COMPLETE"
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
