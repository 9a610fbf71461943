//! For `#[serde(with = "packed")]`: any value, with its type and its unknown and sensitive parts.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Path, marks, msgpack};
use crate::eval::Val;
use crate::model::Type;

#[derive(Serialize, Deserialize)]
struct Packed {
    msgpack: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sensitive: Vec<Path>,
}

pub fn serialize<S: Serializer>(value: &Val, serializer: S) -> Result<S::Ok, S::Error> {
    let msgpack = BASE64_STANDARD.encode(msgpack::encode(value, &Type::Any));
    Packed { msgpack, sensitive: marks::paths(value) }.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Val, D::Error> {
    let packed = Packed::deserialize(deserializer)?;
    let value = BASE64_STANDARD.decode(packed.msgpack).ok().and_then(|bytes| msgpack::decode(&bytes, &Type::Any).ok());
    value.map(|value| marks::applied(&value, &packed.sensitive)).ok_or_else(|| Error::custom("a value is damaged"))
}
