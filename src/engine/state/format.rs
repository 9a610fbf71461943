//! Terraform's state file, version 4.

use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{DeserializeOwned, Error};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Dependencies, Keys, Record, State};
use crate::engine::address::{InstanceAddress, ObjectId, Pattern, prefix};
use crate::expand::Key;
use crate::maps::HashMap;
use crate::model::{Address, Mode};
use crate::provider::{Attributes, Stored};

const VERSION: u64 = 4;
/// The release whose format this is. Terraform since 0.15 reads a state whatever this says.
const WRITER: &str = "1.11.0";

type Parsed<T> = serde_json::Result<T>;

/// The message names the key alone, since serde's own would quote a value.
fn optional<T: DeserializeOwned>(keys: &mut Keys, name: &str) -> Parsed<Option<T>> {
    let Some(raw) = keys.shift_remove(name) else { return Ok(None) };
    serde_json::from_str(raw.get()).map_err(|_| malformed(name))
}

fn required<T: DeserializeOwned>(keys: &mut Keys, name: &str) -> Parsed<T> {
    optional(keys, name)?.ok_or_else(|| Error::custom(format!("`{name}` is missing")))
}

fn malformed(name: &str) -> serde_json::Error {
    Error::custom(format!("`{name}` is malformed"))
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_keys(Keys::deserialize(input)?).map_err(Error::custom)
    }
}

impl State {
    fn from_keys(mut keys: Keys) -> Parsed<Self> {
        if keys.contains_key("encrypted_data") {
            return Err(Error::custom("it is encrypted"));
        }
        let version: u64 = required(&mut keys, "version")?;
        if version != VERSION {
            return Err(Error::custom(format!("it has version {version}, and only {VERSION} is read")));
        }
        keys.shift_remove("terraform_version");
        let resources: Vec<Box<RawValue>> = optional(&mut keys, "resources")?.unwrap_or_default();
        let mut state = Self {
            lineage: optional(&mut keys, "lineage")?.unwrap_or_default(),
            serial: optional(&mut keys, "serial")?.unwrap_or_default(),
            outputs: optional(&mut keys, "outputs")?.unwrap_or_default(),
            other: keys,
            ..Self::default()
        };
        let mut known = HashMap::default();
        for resource in resources {
            for (id, record) in objects(&resource, &mut known)? {
                if state.objects.contains_key(&id) {
                    return Err(Error::custom(format!("it has `{id}` twice")));
                }
                state.objects.insert(id, record);
            }
        }
        Ok(state)
    }
}

/// Reads one entry of `resources`. Instances with the same dependencies share them through `known`.
pub fn objects(resource: &RawValue, known: &mut HashMap<Vec<String>, Dependencies>) -> Parsed<Vec<(ObjectId, Record)>> {
    let mut keys: Keys = serde_json::from_str(resource.get()).map_err(|_| malformed("resources"))?;
    let module: Rc<[_]> = match optional::<String>(&mut keys, "module")?.filter(|module| !module.is_empty()) {
        Some(module) => module.parse::<Pattern>().map_err(|_| malformed("module"))?.calls.into(),
        None => Rc::default(),
    };
    let mode = match required::<String>(&mut keys, "mode")?.as_str() {
        "managed" => Mode::Managed,
        "data" => Mode::Data,
        _ => return Err(malformed("mode")),
    };
    let (type_name, label): (String, String) = (required(&mut keys, "type")?, required(&mut keys, "name")?);
    let resource = Address::new(mode, type_name, label);
    let provider: Rc<str> = optional::<String>(&mut keys, "provider")?.unwrap_or_default().into();
    let instances: Vec<Keys> = optional(&mut keys, "instances")?.unwrap_or_default();
    let shared = (!keys.is_empty()).then(|| Rc::new(keys));
    let object = |mut keys: Keys| {
        let key = match optional(&mut keys, "index_key")? {
            None => Key::None,
            Some(serde_json::Value::String(name)) => Key::Name(name),
            Some(other) => Key::Index(serde_json::from_value(other).map_err(|_| malformed("index_key"))?),
        };
        let address = InstanceAddress { module: Rc::clone(&module), resource: resource.clone(), key };
        let id = ObjectId { address, deposed: optional(&mut keys, "deposed")? };
        let dependencies = known.entry(optional(&mut keys, "dependencies")?.unwrap_or_default());
        let dependencies =
            dependencies.or_insert_with_key(|names| names.iter().map(|name| Rc::from(&**name)).collect());
        let record = Record {
            provider: Rc::clone(&provider),
            stored: stored(&mut keys)?,
            is_tainted: match optional::<String>(&mut keys, "status")?.as_deref() {
                None | Some("") => false,
                Some("tainted") => true,
                Some(_) => return Err(malformed("status")),
            },
            dependencies: Rc::clone(dependencies),
            create_before_destroy: optional(&mut keys, "create_before_destroy")?.unwrap_or_default(),
            other: keys.into_iter().collect(),
            shared: shared.clone(),
        };
        Ok((id, record))
    };
    instances.into_iter().map(object).collect()
}

fn stored(keys: &mut Keys) -> Parsed<Stored> {
    let private: String = optional(keys, "private")?.unwrap_or_default();
    Ok(Stored {
        schema_version: optional(keys, "schema_version")?.unwrap_or_default(),
        attributes: match keys.shift_remove("attributes") {
            Some(json) => Attributes::Json(json),
            None => Attributes::Flat(required(keys, "attributes_flat")?),
        },
        sensitive_attributes: optional(keys, "sensitive_attributes")?.unwrap_or_default(),
        private: BASE64_STANDARD.decode(private).map_err(|_| malformed("private"))?,
    })
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let objects: Vec<_> = self.objects.iter().collect();
        let resources = objects.chunk_by(|(one, _), (next, _)| {
            (&one.address.module, &one.address.resource) == (&next.address.module, &next.address.resource)
        });
        let mut out = out.serialize_map(None)?;
        out.serialize_entry("version", &VERSION)?;
        out.serialize_entry("terraform_version", WRITER)?;
        out.serialize_entry("serial", &self.serial)?;
        out.serialize_entry("lineage", &self.lineage)?;
        out.serialize_entry("outputs", &self.outputs)?;
        out.serialize_entry("resources", &resources.map(Resource).collect::<Vec<_>>())?;
        self.other.iter().try_for_each(|(name, value)| out.serialize_entry(name, value))?;
        out.end()
    }
}

/// Objects of one resource.
pub struct Resource<'a>(pub &'a [(&'a ObjectId, &'a Record)]);

impl Serialize for Resource<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut out = out.serialize_map(None)?;
        if let Some((ObjectId { address, .. }, _)) = self.0.first() {
            if !address.module.is_empty() {
                out.serialize_entry("module", prefix(&address.module).trim_end_matches('.'))?;
            }
            out.serialize_entry("mode", if address.is_managed() { "managed" } else { "data" })?;
            out.serialize_entry("type", &address.resource.type_name)?;
            out.serialize_entry("name", &address.resource.label)?;
        }
        let records = || self.0.iter().map(|(_, record)| record);
        // OpenTofu names the provider at each instance if the configuration has `for_each`.
        if let Some(record) = records().find(|record| !record.provider.is_empty()) {
            out.serialize_entry("provider", &*record.provider)?;
        }
        let shared = records().find_map(|record| record.shared.as_deref());
        shared.into_iter().flatten().try_for_each(|(name, value)| out.serialize_entry(name, value))?;
        out.serialize_entry("instances", &self.0.iter().map(|(id, record)| Instance(id, record)).collect::<Vec<_>>())?;
        out.end()
    }
}

struct Instance<'a>(&'a ObjectId, &'a Record);

impl Serialize for Instance<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(id, record) = self;
        let mut out = out.serialize_map(None)?;
        match &id.address.key {
            Key::Index(index) => out.serialize_entry("index_key", index)?,
            Key::Name(name) => out.serialize_entry("index_key", name)?,
            Key::None | Key::Secret(_) | Key::Unknown => {}
        }
        if record.is_tainted {
            out.serialize_entry("status", "tainted")?;
        }
        if let Some(key) = &id.deposed {
            out.serialize_entry("deposed", key)?;
        }
        out.serialize_entry("schema_version", &record.stored.schema_version)?;
        match &record.stored.attributes {
            Attributes::Json(json) => out.serialize_entry("attributes", json)?,
            Attributes::Flat(flat) => out.serialize_entry("attributes_flat", flat)?,
        }
        out.serialize_entry("sensitive_attributes", &record.stored.sensitive_attributes)?;
        if !record.stored.private.is_empty() {
            out.serialize_entry("private", &BASE64_STANDARD.encode(&record.stored.private))?;
        }
        if !record.dependencies.is_empty() {
            out.serialize_entry("dependencies", &record.dependencies.iter().map(|name| &**name).collect::<Vec<_>>())?;
        }
        if record.create_before_destroy {
            out.serialize_entry("create_before_destroy", &true)?;
        }
        record.other.iter().try_for_each(|(name, value)| out.serialize_entry(name, value))?;
        out.end()
    }
}
