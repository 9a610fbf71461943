//! Values as providers and state files hold them.

mod decoding;
pub mod json;
pub mod marks;
pub mod msgpack;
pub mod packed;
mod path;

pub use path::{Path, Step};

use crate::eval::Val;
use crate::model::Type;

/// Whether both are known and equal, also in their types. Terraform tells a list from a tuple.
pub fn is_same(left: &Val, right: &Val) -> bool {
    left.is_known() && left == right && (left.is_null() || left.ty() == right.ty())
}

/// An attribute of an object. That of null is null, and that of an unknown is unknown.
pub fn attribute(object: &Val, name: &str, ty: &Type) -> Val {
    match object.as_entries().and_then(|entries| entries.get(name)) {
        Some(value) => value.clone(),
        None if object.is_unknown() => Val::anonymous(ty),
        None => Val::null_of(ty),
    }
}

/// The items or entries of a collection, each with the step that leads to it.
pub fn parts(value: &Val) -> Vec<(Step, &Val)> {
    if let Some(items) = value.as_items() {
        return items.iter().enumerate().map(|(place, item)| (Step::Index(place), item)).collect();
    }
    let step = if matches!(value.ty(), Type::Map(_)) { Step::Key } else { Step::Attribute };
    value.sorted_entries().into_iter().map(|(key, part)| (step(key.clone()), part)).collect()
}

/// A collection of the same kind and with the same mark, with each part changed. Anything else stays as it is.
pub fn with_parts(value: &Val, mut change: impl FnMut(&Step, &Val) -> Val) -> Val {
    let changed = parts(value).into_iter().map(|(step, part)| (change(&step, part), step));
    let rebuilt = if value.as_items().is_some() {
        sequence(&value.ty(), changed.map(|(part, _)| part).collect())
    } else if value.as_entries().is_some() {
        mapping(&value.ty(), changed.filter_map(|(part, step)| Some((step.name()?.to_owned(), part))).collect())
    } else {
        return value.clone();
    };
    rebuilt.sensitive_if(value.is_sensitive())
}

/// A list or a set if `ty` is one, and a tuple otherwise.
pub fn sequence(ty: &Type, items: Vec<Val>) -> Val {
    match ty {
        Type::List(item) => Val::list(item_type(item, items.iter()), items),
        Type::Set(item) => Val::set(item_type(item, items.iter()), items),
        _ => Val::tuple(items),
    }
}

/// A map if `ty` is one, and an object otherwise.
pub fn mapping(ty: &Type, entries: Vec<(String, Val)>) -> Val {
    match ty {
        Type::Map(item) => Val::map(item_type(item, entries.iter().map(|(_, value)| value)), entries),
        _ => Val::object(entries),
    }
}

/// A schema may leave the type of items open, which the items then settle.
fn item_type<'a>(declared: &Type, mut items: impl Iterator<Item = &'a Val>) -> Type {
    items.find(|item| !item.is_null() && !item.is_unknown()).map_or_else(|| declared.clone(), Val::ty)
}

pub fn unknowns_as_null(value: &Val) -> Val {
    match value {
        _ if value.is_known() => value.clone(),
        _ if value.is_unknown() => Val::null_of(&value.ty()).sensitive_if(value.is_sensitive()),
        _ => with_parts(value, |_, part| unknowns_as_null(part)),
    }
}

/// The way to the first unknown part.
pub fn first_unknown(value: &Val) -> Path {
    let inner = parts(value).into_iter().find(|(_, part)| !part.is_known());
    inner.map(|(step, part)| first_unknown(part).within(step)).unwrap_or_default()
}

/// The type of the item at this place in a sequence of type `ty`.
fn type_at(ty: &Type, place: usize) -> Option<&Type> {
    match ty {
        Type::List(item) | Type::Set(item) => Some(item),
        Type::Tuple(items) => items.get(place),
        _ => None,
    }
}

/// The type of the entry with this key in a mapping of type `ty`.
fn type_under<'a>(ty: &'a Type, key: &str) -> Option<&'a Type> {
    match ty {
        Type::Map(item) => Some(item),
        Type::Object(fields) => fields.get(key).map(|field| &field.ty),
        _ => None,
    }
}

/// The type that must travel with a value, because the schema leaves it open.
fn own_type(value: &Val, declared: &Type) -> Option<Type> {
    (*declared == Type::Any).then(|| value.ty()).filter(|own| *own != Type::Any)
}
