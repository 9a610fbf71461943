//! Terraform's rules for the values round a change. They call no provider.

mod checks;
mod ignoring;
mod proposal;

pub use checks::{broken_promise, invalid_plan, with_blocks_mended};
pub use ignoring::Ignoring;
pub use proposal::proposed;
