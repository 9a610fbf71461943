//! Reads a value under the guidance of its type, from either format.

use super::{Path, Step, mapping, sequence, type_at, type_under};
use crate::eval::{self, Num, Val};
use crate::model::Type;

/// More than the evaluator admits, and less than would overflow the stack.
const DEEPEST: usize = 300;

/// The outermost level of an encoded value.
pub enum Layer<T> {
    Null,
    Unknown,
    Scalar(Val),
    Items(Vec<T>),
    Entries(Vec<(String, T)>),
}

pub trait Encoded: Sized {
    fn open(self) -> Option<Layer<Self>>;

    /// The type and the content of a value whose type the schema leaves open.
    fn typed(layer: Layer<Self>) -> Option<(Type, Self)>;
}

pub fn number<T>(digits: &str) -> Option<Layer<T>> {
    Num::parse(digits).map(|number| Layer::Scalar(number.into()))
}

/// An attribute that is missing is null, and one that the type lacks is dropped. The error is the part that does not
/// fit.
pub fn decode<T: Encoded>(encoded: T, ty: &Type) -> Result<Val, Path> {
    decode_at(encoded, ty, 0)
}

fn decode_at<T: Encoded>(encoded: T, ty: &Type, depth: usize) -> Result<Val, Path> {
    let layer = encoded.open().filter(|_| depth < DEEPEST).ok_or_else(Path::default)?;
    match (layer, ty) {
        (Layer::Null, _) => Ok(Val::null_of(ty)),
        (Layer::Unknown, _) => Ok(Val::anonymous(ty)),
        (layer, Type::Any) => {
            let (ty, content) = T::typed(layer).ok_or_else(Path::default)?;
            decode_at(content, &ty, depth + 1)
        }
        (Layer::Scalar(value), _) => eval::convert(&value, ty).map_err(|_| Path::default()),
        (Layer::Items(items), Type::Tuple(places)) if items.len() != places.len() => Err(Path::default()),
        (Layer::Items(items), Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
            let item = |(place, item)| {
                let ty = type_at(ty, place).ok_or_else(Path::default)?;
                decode_at(item, ty, depth + 1).map_err(|path| path.within(Step::Index(place)))
            };
            Ok(sequence(ty, items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?))
        }
        (Layer::Entries(entries), Type::Map(_) | Type::Object(_)) => {
            let mut decoded = eval::Entries::default();
            for (key, entry) in entries {
                let Some(entry_type) = type_under(ty, &key) else { continue };
                match decode_at(entry, entry_type, depth + 1) {
                    Ok(value) => decoded.insert(key, value),
                    Err(path) if matches!(ty, Type::Object(_)) => return Err(path.within(Step::Attribute(key))),
                    // A map's key may be a secret.
                    Err(_) => return Err(Path::default()),
                };
            }
            if let Type::Object(fields) = ty {
                for (name, field) in fields.iter() {
                    if !decoded.contains_key(name) {
                        decoded.insert(name.clone(), Val::null_of(&field.ty));
                    }
                }
            }
            decoded.sort_unstable_keys();
            Ok(mapping(ty, decoded.into_iter().collect()))
        }
        (Layer::Items(_) | Layer::Entries(_), _) => Err(Path::default()),
    }
}
