//! Terraform's language, which OpenTofu shares.

pub mod check;
mod names;
mod outside;
mod pack;
pub mod read;
pub mod rfs;
mod write;

pub use crate::output::{Configuration, File, Role};
pub use names::{is_configuration, is_loaded, is_state};
pub use outside::Outside;
pub use pack::{belongings, pack};
pub use write::{gaps, implied_settings, spell, write};
