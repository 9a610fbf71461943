//! Terraform's provider plugins: finding and running them, and the life of one resource instance.
//!
//! Values are not `Send`, so every future here needs a single-threaded runtime. A method that takes a [`Report`] and
//! gives `None` or `false` has put an error into it.

mod builtin;
mod change;
mod config;
mod find;
mod functions;
mod kind;
mod object;
mod plugin;
mod reading;
mod report;
mod rules;
mod running;
mod schema;
#[cfg(test)]
mod tests;
mod value;

pub use change::{Action, Applied, Change, Force, Request};
pub use config::Config;
pub(crate) use find::tls;
pub use find::{Finder, Installation, Installed, Origin, Package, Requirement, Source, Version};
pub use kind::{DataSource, EphemeralType, Kind, ResourceType};
pub use object::{Attributes, Entry, Located, Object, Stored};
pub use reading::Lease;
pub use report::Report;
pub use running::Provider;
pub use value::{Path, Step, json, marks, packed};
