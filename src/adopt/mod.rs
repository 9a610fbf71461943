//! Takes a live stack over from Heat.
//!
//! `source`, `values` and `groups` rebuild the input that the pipeline converts. `owners` pairs the result's blocks
//! with Heat's resources, `find` locates each instance's object for the engine, `claims` sees that none is left over,
//! and `names` writes down what Heat has named. All that only reads the cloud. `release` then has Heat let go.

mod claims;
mod conversion;
mod devices;
mod find;
mod groups;
mod names;
mod owners;
mod record;
pub mod release;
mod source;
#[cfg(test)]
mod tests;
mod values;

pub use conversion::{Adopted, Conversion, convert};
pub use find::{Api, Cloud};
pub use record::{Record, RecordedResource, RecordedStack};
pub use values::Given;
