//! What has been built, and the files that keep it.

mod format;
mod journal;
mod lock;
mod store;

pub use journal::Step;
pub use store::{Basis, Store, StoreError, beside, read, write_private};

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::address::ObjectId;
use crate::eval::Val;
use crate::maps::IndexMap;
use crate::provider::{Stored, json};

/// The members of a JSON object, unparsed. Those that we do not know are written back as they were.
type Keys = IndexMap<String, Box<RawValue>>;

/// The addresses of resource blocks, sorted.
pub type Dependencies = Rc<[Rc<str>]>;

#[derive(Clone, Default)]
pub struct State {
    /// Empty until the state is first written.
    lineage: String,
    serial: u64,
    pub outputs: BTreeMap<String, Output>,
    pub objects: BTreeMap<ObjectId, Record>,
    other: Keys,
}

#[derive(Clone)]
pub struct Record {
    /// The address of the provider's configuration.
    pub provider: Rc<str>,
    pub stored: Stored,
    pub is_tainted: bool,
    pub dependencies: Dependencies,
    pub create_before_destroy: bool,
    other: Keys,
    /// The keys of its resource that we do not know.
    shared: Option<Rc<Keys>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Output {
    pub value: Box<RawValue>,
    #[serde(rename = "type")]
    ty: serde_json::Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
}

impl Record {
    pub fn new(provider: Rc<str>, stored: Stored, dependencies: Dependencies) -> Self {
        let (is_tainted, create_before_destroy, other, shared) = Default::default();
        Self { provider, stored, is_tainted, dependencies, create_before_destroy, other, shared }
    }

    /// The same object, as this provider now gives it.
    pub fn updated(&self, provider: &Rc<str>, stored: Stored) -> Self {
        let mut record = Self { provider: Rc::clone(provider), stored, ..self.clone() };
        record.other.shift_remove("provider");
        record
    }
}

impl Output {
    pub fn of(value: &Val) -> Self {
        let ty = value.ty();
        Self { value: json::encode(value, &ty), ty: json::encode_type(&ty), sensitive: value.has_sensitive() }
    }

    pub fn decoded(&self) -> Option<Val> {
        Some(json::decode(&self.value, &json::decode_type(&self.ty)?)?.sensitive_if(self.sensitive))
    }
}
