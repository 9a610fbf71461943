//! The native graph: the whole model, with its files and its sources, as one JSON document.
//!
//! This is a stored format. `docs/graph.schema.json` describes it, and `tests/graphs` holds a file of each version,
//! which every later release must open. So each of its words is spelt out here, and none is derived from a Rust name.

mod carried;
pub mod read;
mod words;
pub mod write;

pub use carried::Carried;

const FORMAT: &str = "stackport-graph";
const VERSION: u32 = 1;

pub const MOST_BYTES: usize = 128 << 20;

/// Beside the graph, for the secrets that it must not hold.
const SECRETS_FILE: &str = "inputs.json";

/// How deep expressions, types, values and blocks may nest together. Reading them recurses.
const DEEPEST: usize = 300;
