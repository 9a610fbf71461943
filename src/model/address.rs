//! What names a resource in its module.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use foldhash::SharedSeed;
use foldhash::fast::SeedableRandomState;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Managed,
    /// A data source: it reads and builds nothing.
    Data,
    /// Opened for one run, and kept out of plans and state.
    Ephemeral,
}

/// Users' state files hold addresses, so nothing changes one after lowering.
///
/// Every pass over a module copies, hashes and compares each address, so it is shared and has its hash at hand.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    hash: u64,
    parts: Arc<AddressParts>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressParts {
    pub mode: Mode,
    pub type_name: String,
    pub label: String,
}

impl Address {
    pub fn new(mode: Mode, type_name: impl Into<String>, label: impl Into<String>) -> Self {
        let parts = AddressParts { mode, type_name: type_name.into(), label: label.into() };
        let hash = SeedableRandomState::with_seed(0, SharedSeed::global_random()).hash_one(&parts);
        Self { hash, parts: Arc::new(parts) }
    }

    pub fn with_label(&self, label: impl Into<String>) -> Self {
        Self::new(self.mode, &self.type_name, label)
    }

    pub fn with_mode(&self, mode: Mode) -> Self {
        Self::new(mode, &self.type_name, &self.label)
    }
}

impl Deref for Address {
    type Target = AddressParts;

    fn deref(&self) -> &AddressParts {
        &self.parts
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        self.parts.cmp(&other.parts)
    }
}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
        };
        write!(formatter, "{prefix}{}.{}", self.type_name, self.label)
    }
}

/// Without the hash, which differs from run to run.
impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
