//! Takes a live stack over from Heat.

mod record;
pub mod release;

pub use record::{Record, RecordedResource, RecordedStack};
