//! Values as they cross the wire.

use rmpv::Value;

use super::decoding::{self, Encoded, Layer};
use super::{Path, json, own_type, type_at, type_under};
use crate::eval::{Data, Num, Val};
use crate::model::Type;

/// The value must have this type. Marks are left out.
pub fn encode(value: &Val, ty: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to memory does not fail.
    let _ = rmpv::encode::write_value(&mut bytes, &tree(value, ty));
    bytes
}

/// The error is the part that does not fit the type.
pub fn decode(mut bytes: &[u8], ty: &Type) -> Result<Val, Path> {
    decoding::decode(rmpv::decode::read_value(&mut bytes).map_err(|_| Path::default())?, ty)
}

fn tree(value: &Val, ty: &Type) -> Value {
    if let Some(own) = own_type(value, ty) {
        return Value::Array(vec![Value::Binary(json::encode_type(&own).to_string().into_bytes()), tree(value, &own)]);
    }
    match value.data() {
        Data::Null(_) => Value::Nil,
        Data::Unknown(_) => Value::Ext(0, vec![0]),
        Data::Bool(flag) => Value::Boolean(*flag),
        Data::Number(number) => match number.to_i64() {
            Some(whole) => whole.into(),
            // A float would round a decimal fraction.
            None if number.is_finite() => number.to_string().into(),
            None => number.to_f64().into(),
        },
        Data::Text(text) => Value::from(&**text),
        Data::Sequence(items) => {
            let item = |(place, item)| tree(item, type_at(ty, place).unwrap_or(&Type::Any));
            Value::Array(items.iter().enumerate().map(item).collect())
        }
        Data::Mapping(entries) => {
            let entry = |(key, part): (&String, &Val)| {
                (key.as_str().into(), tree(part, type_under(ty, key).unwrap_or(&Type::Any)))
            };
            Value::Map(entries.iter().map(entry).collect())
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_slice().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

impl Encoded for Value {
    fn open(self) -> Option<Layer<Self>> {
        Some(match self {
            Self::Nil => Layer::Null,
            // The payload refines the unknown, and it is safe to ignore.
            Self::Ext(..) => Layer::Unknown,
            Self::Boolean(flag) => Layer::Scalar(flag.into()),
            Self::Integer(whole) => Layer::Scalar(Num::parse(&whole.to_string())?.into()),
            Self::F32(float) => decoding::number(&f64::from(float).to_string())?,
            Self::F64(float) => decoding::number(&float.to_string())?,
            Self::String(_) | Self::Binary(_) => Layer::Scalar(Val::text(text(&self)?)),
            Self::Array(items) => Layer::Items(items),
            Self::Map(entries) => Layer::Entries(
                entries.into_iter().map(|(key, entry)| Some((text(&key)?, entry))).collect::<Option<_>>()?,
            ),
        })
    }

    fn typed(layer: Layer<Self>) -> Option<(Type, Self)> {
        let Layer::Items(items) = layer else { return None };
        let [ty, content] = items.try_into().ok()?;
        Some((json::parse_type(ty.as_slice()?)?, content))
    }
}
