//! Values and types as a state file holds them. Numbers keep every digit.

use std::collections::BTreeMap;

use serde::ser::{SerializeMap, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::decoding::{self, Encoded, Layer};
use super::{own_type, type_at, type_under};
use crate::eval::{Data, Val};
use crate::model::Type;

/// The value must have this type. Unknown parts are written as null.
pub fn encode(value: &Val, ty: &Type) -> Box<RawValue> {
    // Only a key that is not text could make this fail.
    to_raw_value(&Typed(value, ty)).unwrap_or_default()
}

pub fn decode(json: &RawValue, ty: &Type) -> Option<Val> {
    decoding::decode(json, ty).ok()
}

pub fn encode_type(ty: &Type) -> Value {
    match ty {
        Type::Any | Type::Null => json!("dynamic"),
        Type::Bool => json!("bool"),
        Type::Number => json!("number"),
        Type::Text | Type::Id | Type::Config => json!("string"),
        Type::List(item) => json!(["list", encode_type(item)]),
        Type::Set(item) => json!(["set", encode_type(item)]),
        Type::Map(item) => json!(["map", encode_type(item)]),
        Type::Tuple(items) => json!(["tuple", items.iter().map(encode_type).collect::<Vec<_>>()]),
        Type::Object(fields) => {
            let fields: BTreeMap<_, _> = fields.iter().map(|(name, field)| (name, encode_type(&field.ty))).collect();
            json!(["object", fields])
        }
        Type::Nullable(inner) => encode_type(inner),
    }
}

pub fn decode_type(json: &Value) -> Option<Type> {
    let inner = || decode_type(json.get(1)?);
    Some(match json.as_str().or_else(|| json.get(0)?.as_str())? {
        "dynamic" => Type::Any,
        "bool" => Type::Bool,
        "number" => Type::Number,
        "string" => Type::Text,
        "list" => Type::list(inner()?),
        "set" => Type::set(inner()?),
        "map" => Type::map(inner()?),
        "tuple" => Type::tuple(json.get(1)?.as_array()?.iter().map(decode_type).collect::<Option<Vec<_>>>()?),
        "object" => {
            let fields = json.get(1)?.as_object()?.iter().map(|(name, ty)| Some((name.clone(), decode_type(ty)?)));
            Type::object(fields.collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}

pub(in crate::provider) fn parse_type(text: &[u8]) -> Option<Type> {
    decode_type(&serde_json::from_slice(text).ok()?)
}

struct Typed<'a>(&'a Val, &'a Type);

impl serde::Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, ty) = *self;
        if let Some(own) = own_type(value, ty) {
            let mut wrapper = out.serialize_map(Some(2))?;
            wrapper.serialize_entry("value", &Typed(value, &own))?;
            wrapper.serialize_entry("type", &encode_type(&own))?;
            return wrapper.end();
        }
        match value.data() {
            Data::Null(_) | Data::Unknown(_) => out.serialize_unit(),
            Data::Bool(flag) => out.serialize_bool(*flag),
            Data::Text(text) => out.serialize_str(text),
            Data::Number(number) => match RawValue::from_string(number.to_string()) {
                Ok(digits) => digits.serialize(out),
                // An infinity, which reads back from text.
                Err(_) => out.collect_str(number),
            },
            Data::Sequence(items) => {
                let item = |(place, item)| Typed(item, type_at(ty, place).unwrap_or(&Type::Any));
                out.collect_seq(items.iter().enumerate().map(item))
            }
            Data::Mapping(_) => {
                let entries = value.sorted_entries().into_iter();
                out.collect_map(
                    entries.map(|(key, part)| (key, Typed(part, type_under(ty, key).unwrap_or(&Type::Any)))),
                )
            }
        }
    }
}

impl Encoded for &RawValue {
    fn open(self) -> Option<Layer<Self>> {
        let text = self.get();
        Some(match text.chars().next()? {
            'n' => Layer::Null,
            't' | 'f' => Layer::Scalar((text == "true").into()),
            '"' => Layer::Scalar(Val::text(serde_json::from_str::<String>(text).ok()?)),
            '[' => Layer::Items(serde_json::from_str(text).ok()?),
            '{' => Layer::Entries(serde_json::from_str::<BTreeMap<_, _>>(text).ok()?.into_iter().collect()),
            _ => decoding::number(text)?,
        })
    }

    fn typed(layer: Layer<Self>) -> Option<(Type, Self)> {
        let Layer::Entries(entries) = layer else { return None };
        let entry = |name: &str| entries.iter().find(|(key, _)| key == name).map(|(_, entry)| *entry);
        Some((parse_type(entry("type")?.get().as_bytes())?, entry("value")?))
    }
}
