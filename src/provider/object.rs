//! An object that exists: how it comes from the state, from the cloud, or from another type.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::value::{Path, json, packed};
use super::{Config, Report, ResourceType, Source, builtin, rules};
use crate::diagnostics::Code;
use crate::eval::Val;
use crate::model::Type;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object {
    /// Has the schema's marks, and those of the configuration that made it.
    #[serde(with = "packed")]
    pub value: Val,
    /// Means something to the provider alone.
    pub private: Vec<u8>,
}

/// An object as a state file holds it, perhaps from an older provider.
#[derive(Clone, Debug)]
pub struct Stored {
    pub schema_version: i64,
    pub attributes: Attributes,
    pub sensitive_attributes: Vec<Path>,
    pub private: Vec<u8>,
}

#[derive(Clone, Debug)]
pub enum Attributes {
    Json(Box<RawValue>),
    /// `attributes_flat`, from before Terraform 0.12.
    Flat(BTreeMap<String, String>),
}

/// An object that exists, and that no state holds yet. It has no `Debug`, as it may hold secrets.
pub struct Located {
    pub id: String,
    pub entry: Entry,
    /// What the provider cannot learn by itself. Its read may still correct these.
    pub attributes: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Import,
    /// For a type with no import, whose read needs only the id and the attributes.
    Read,
}

impl Attributes {
    pub(super) fn decode(&self, ty: &Type) -> Option<Val> {
        match self {
            Self::Json(text) => json::decode(text, ty).filter(|value| !value.is_null()),
            Self::Flat(_) => None,
        }
    }
}

impl From<Val> for Object {
    fn from(value: Val) -> Self {
        Self { value, private: Vec::new() }
    }
}

impl ResourceType {
    pub async fn upgrade(&self, stored: &Stored, report: &mut Report) -> Option<Object> {
        let (version, newest) = (stored.schema_version, self.schema.version);
        if version > newest {
            let cause = format!("a newer provider than {} has written its state", self.provider.0.package);
            return report.fail(Code::Provider, &Path::default(), &cause, "use that version again, or a later one");
        }
        let current = stored.attributes.decode(self.ty()).filter(|_| version == newest);
        self.provider.hide_secrets(report);
        current.iter().for_each(|value| report.hide(&self.marked(value, &stored.sensitive_attributes)));
        let value = match self.plugin() {
            Some(plugin) => {
                // A provider may drop an attribute without a new version, and then refuses the state that has it.
                let trimmed = current.map(|value| Attributes::Json(json::encode(&value, self.ty())));
                plugin.upgrade(&self.schema, version, trimmed.as_ref().unwrap_or(&stored.attributes), report).await?
            }
            None => current.or_else(|| builtin::damaged(report))?,
        };
        self.restored(Object { value, private: stored.private.clone() }, stored, report)
    }

    /// Takes the place of [`Self::upgrade`] for an object that was stored as another type.
    pub async fn moved_from(
        &self,
        provider: &Source,
        type_name: &str,
        stored: &Stored,
        report: &mut Report,
    ) -> Option<Object> {
        self.provider.hide_secrets(report);
        let object = match self.plugin() {
            Some(plugin) => plugin.move_state(&self.schema, (provider, type_name), stored, report).await?,
            None => builtin::data::moved_from(&self.schema.shape, type_name, stored, report)?.into(),
        };
        self.restored(object, stored, report)
    }

    /// The inner `None` means that the object is gone.
    pub async fn refresh(&self, prior: &Object, report: &mut Report) -> Option<Option<Object>> {
        let Some(plugin) = self.plugin() else { return Some(Some(prior.clone())) };
        self.provider.hide_secrets(report);
        report.hide(&prior.value);
        let Object { value, private } = plugin.read(&self.schema, prior, report).await?;
        let value = self.settled(rules::with_blocks_mended(&self.schema.shape, &value), report)?;
        Some((!value.is_null()).then(|| Object { value: self.marked_like(&value, &prior.value), private }))
    }

    pub async fn import(&self, id: &str, report: &mut Report) -> Option<Object> {
        let found = match self.stub(id, report).await? {
            Some(stub) => self.refresh(&stub, report).await?,
            None => None,
        };
        let cure = "correct the id, or remove the `import` block to build the object";
        found.or_else(|| report.fail(Code::Provider, &Path::default(), "no object has the id to import", cure))
    }

    /// As [`Self::import`], for an object that `config` is to manage. The inner `None` means that it is gone.
    pub async fn take_over(&self, located: &Located, config: &Config, report: &mut Report) -> Option<Option<Object>> {
        let stub = match located.entry {
            Entry::Import => self.stub(&located.id, report).await?,
            Entry::Read => Some(builtin::data::imported(&self.schema.shape, &located.id).into()),
        };
        let Some(stub) = stub else { return Some(None) };
        let mut attributes = self.attributes(&stub.value);
        attributes.extend(located.attributes.clone());
        let Some(value) = to_raw_value(&attributes).ok().and_then(|text| json::decode(&text, self.ty())) else {
            return report.blame(&Path::default(), "has other types for these attributes than were expected");
        };
        let value = rules::with_blocks_mended(&self.schema.shape, &value);
        let found = self.refresh(&Object { value: self.marked_like(&value, &config.value), ..stub }, report).await?;
        Some(found.map(|found| Object { value: self.marked_like(&found.value, &config.value), ..found }))
    }

    /// An object as a state would hold it: with its secrets, and with null for what is unknown.
    pub fn attributes(&self, value: &Val) -> Map<String, Value> {
        serde_json::from_str(json::encode(value, self.ty()).get()).unwrap_or_default()
    }

    /// The provider gives only what it needs to find the rest.
    async fn stub(&self, id: &str, report: &mut Report) -> Option<Option<Object>> {
        let Some(plugin) = self.plugin() else {
            return Some(Some(builtin::data::imported(&self.schema.shape, id).into()));
        };
        self.provider.hide_secrets(report);
        let mut stubs = plugin.import(&self.schema, id, report).await?;
        if stubs.len() > 1 {
            let cause = format!("the id to import stands for {} objects", stubs.len());
            return report.fail(Code::Provider, &Path::default(), &cause, "import each by its own id");
        }
        Some(stubs.pop())
    }

    fn restored(&self, Object { value, private }: Object, stored: &Stored, report: &mut Report) -> Option<Object> {
        if value.is_null() {
            return report.blame(&Path::default(), "made nothing of the stored object");
        }
        let value = self.settled(rules::with_blocks_mended(&self.schema.shape, &value), report)?;
        Some(Object { value: self.marked(&value, &stored.sensitive_attributes), private })
    }
}
