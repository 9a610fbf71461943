//! What is known of a value before it is evaluated.

use std::rc::Rc;

use super::Value;
use crate::maps::IndexMap;

/// Only [`Type::Any`], [`Type::Null`] and [`Type::Nullable`] admit null.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    Null,
    Bool,
    Number,
    Text,
    /// Text that is the id of a cloud object, and never its name.
    Id,
    /// The text of a software config, where the source has the config's id.
    Config,
    /// With `Any` items, the items may differ from one another.
    List(Rc<Type>),
    Set(Rc<Type>),
    /// A list of fixed length with a type for each place. A slice would make every type, and so every expression,
    /// a word larger.
    Tuple(Rc<Vec<Type>>),
    Map(Rc<Type>),
    Object(Rc<IndexMap<String, Field>>),
    Nullable(Rc<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub ty: Type,
    pub presence: Presence,
}

/// Whether whoever gives an object must give this field. Once given, the object has all its fields.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    Required,
    /// Takes this value, which may be null, when absent or null.
    Optional(Value),
}

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(Rc::new(item))
    }

    pub fn set(item: Self) -> Self {
        Self::Set(Rc::new(item))
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(Rc::new(items.into_iter().collect()))
    }

    pub fn map(item: Self) -> Self {
        Self::Map(Rc::new(item))
    }

    pub fn object(fields: impl IntoIterator<Item = (String, Self)>) -> Self {
        let required = |(name, ty)| (name, Field { ty, presence: Presence::Required });
        Self::Object(Rc::new(fields.into_iter().map(required).collect()))
    }

    pub fn or_null(self) -> Self {
        if self.may_be_null() { self } else { Self::Nullable(Rc::new(self)) }
    }

    pub fn may_be_null(&self) -> bool {
        matches!(self, Self::Any | Self::Null | Self::Nullable(_))
    }

    /// The type of the values other than null.
    pub fn non_null(&self) -> &Self {
        if let Self::Nullable(inner) = self { inner } else { self }
    }

    /// Whether every value is text.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Id | Self::Config)
    }

    /// The type of the items of a list, a set or a tuple, or of a map's or an object's values.
    pub fn item(&self) -> Self {
        match self.non_null() {
            Self::List(item) | Self::Set(item) | Self::Map(item) => Self::clone(item),
            Self::Tuple(items) => Self::join_all(items.iter().cloned()),
            Self::Object(fields) => Self::join_all(fields.values().map(|field| field.ty.clone())),
            _ => Self::Any,
        }
    }

    pub fn field(&self, name: &str) -> Self {
        match self.non_null() {
            Self::Object(fields) => fields.get(name).map_or(Self::Any, |field| field.ty.clone()),
            Self::Map(item) => Self::clone(item),
            _ => Self::Any,
        }
    }

    /// The type as an evaluated value has it: without ids, nullability and optional fields.
    pub fn evaluated(&self) -> Self {
        match self {
            Self::Any | Self::Null => Self::Any,
            Self::Bool | Self::Number => self.clone(),
            Self::Text | Self::Id | Self::Config => Self::Text,
            Self::List(item) => Self::list(item.evaluated()),
            Self::Set(item) => Self::set(item.evaluated()),
            Self::Map(item) => Self::map(item.evaluated()),
            Self::Tuple(items) => Self::tuple(items.iter().map(Self::evaluated)),
            Self::Object(fields) => {
                Self::object(fields.iter().map(|(name, field)| (name.clone(), field.ty.evaluated())))
            }
            Self::Nullable(inner) => inner.evaluated(),
        }
    }

    /// The kind of its values with an article, for messages.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Text | Self::Id | Self::Config => "text",
            Self::List(_) | Self::Tuple(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Object(_) => "an object",
            Self::Nullable(inner) => inner.describe(),
        }
    }

    /// The narrowest type that holds the values of both.
    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Null, ty) | (ty, Self::Null) => ty.clone().or_null(),
            (Self::Nullable(inner), ty) | (ty, Self::Nullable(inner)) => inner.join(ty.non_null()).or_null(),
            (Self::Config, ty) | (ty, Self::Config) if ty.is_text() => Self::Config,
            _ if self.is_text() && other.is_text() => Self::Text,
            (Self::List(left), Self::List(right)) => Self::list(left.join(right)),
            (Self::Set(left), Self::Set(right)) => Self::set(left.join(right)),
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), Self::List(_) | Self::Set(_) | Self::Tuple(_)) => {
                Self::list(self.item().join(&other.item()))
            }
            (Self::Map(left), Self::Map(right)) => Self::map(left.join(right)),
            (Self::Object(left), Self::Object(right))
                if left.len() == right.len() && left.keys().all(|name| right.contains_key(name)) =>
            {
                Self::object(left.iter().map(|(name, field)| (name.clone(), field.ty.join(&other.field(name)))))
            }
            (Self::Map(_) | Self::Object(_), Self::Map(_) | Self::Object(_)) => Self::map(Self::Any),
            _ => Self::Any,
        }
    }

    /// Joins any number of types; none give `Any`.
    pub fn join_all(types: impl IntoIterator<Item = Self>) -> Self {
        types.into_iter().reduce(|joined, ty| joined.join(&ty)).unwrap_or(Self::Any)
    }
}
