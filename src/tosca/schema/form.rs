//! What a property or an input takes.

use crate::eval::python;
use crate::model::{Number, Type, Value};
use crate::tosca::template::{Call, Function, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub kind: Kind,
    pub is_list: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Any,
    Text,
    /// Text that is a password.
    Secret,
    Integer,
    Float,
    Boolean,
    /// A map with any keys.
    Map,
    /// A map of passwords.
    Secrets,
    /// A map with the properties of the data type of this name.
    Data(&'static str),
}

impl Kind {
    pub const fn one(self) -> Form {
        Form { kind: self, is_list: false }
    }

    pub const fn list(self) -> Form {
        Form { kind: self, is_list: true }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Text | Self::Secret | Self::Integer | Self::Float | Self::Boolean)
    }
}

impl Form {
    /// The form that a value has by itself.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Kind::Boolean.one(),
            Value::Number(Number::Integer(_)) => Kind::Integer.one(),
            Value::Number(_) => Kind::Float.one(),
            Value::List(items) if items.iter().all(|item| item.as_text().is_some()) => Kind::Text.list(),
            Value::List(_) => Kind::Any.list(),
            Value::Map(_) => Kind::Map.one(),
            Value::Text(_) | Value::Null | Value::Unknown => Kind::Text.one(),
        }
    }

    /// The value in this form, if it can be read so. Text and other scalars convert to each other.
    pub fn convert(self, value: &Value) -> Option<Value> {
        match (self.kind, value) {
            (_, Value::Null) => Some(Value::Null),
            (kind, Value::List(items)) if self.is_list => {
                items.iter().map(|item| kind.one().convert(item)).collect::<Option<_>>().map(Value::List)
            }
            _ if self.is_list => None,
            (Kind::Any, _)
            | (Kind::Map | Kind::Secrets | Kind::Data(_), Value::Map(_))
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Float, Value::Number(_)) => Some(value.clone()),
            (Kind::Text | Kind::Secret, Value::Bool(flag)) => Some(Value::Text(flag.to_string())),
            (Kind::Text | Kind::Secret, Value::Text(_) | Value::Number(_)) => Some(Value::Text(python::text(value))),
            (Kind::Boolean, Value::Text(text)) => text.to_lowercase().parse().ok().map(Value::Bool),
            (Kind::Integer, Value::Number(number)) => number.as_integer().map(Value::from),
            (Kind::Integer | Kind::Float, Value::Text(text)) => {
                self.convert(&Value::Number(Number::parse(text.trim())?))
            }
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        let item = match self.kind {
            Kind::Text | Kind::Secret => Type::Text,
            Kind::Integer | Kind::Float => Type::Number,
            Kind::Boolean => Type::Bool,
            Kind::Any | Kind::Map | Kind::Secrets | Kind::Data(_) => return Type::Any,
        };
        if self.is_list { Type::list(item) } else { item }
    }

    /// With an article, for messages.
    pub fn describe(self) -> &'static str {
        match self.kind {
            _ if self.is_list => "a list",
            Kind::Any => "a value",
            Kind::Text | Kind::Secret => "text",
            Kind::Integer => "a whole number",
            Kind::Float => "a number",
            Kind::Boolean => "true or false",
            Kind::Map | Kind::Secrets | Kind::Data(_) => "a map",
        }
    }

    /// What a term of this form comes down to: the items of its list and the branches of its `cond_if`.
    pub fn leaves(self, term: &Term) -> Vec<(&Term, Self)> {
        let (parts, form): (Vec<_>, _) = match (Call::of(term), term.as_list(), term.as_map()) {
            (Some(call), ..) if call.function == Function::If => (call.arguments.iter().skip(1).collect(), self),
            (None, Some(items), _) if self.is_list => (items.iter().collect(), self.kind.one()),
            (None, _, Some(map)) if self.kind == Kind::Secrets => {
                (map.values().map(|field| &field.value).collect(), Kind::Secret.one())
            }
            _ => return vec![(term, self)],
        };
        parts.into_iter().flat_map(|part| form.leaves(part)).collect()
    }
}
