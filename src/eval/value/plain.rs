//! Between evaluated values and the model's plain data.

use super::{Data, Num, Op, Val};
use crate::model::{Type, Value};

/// Lists become tuples and maps objects. Each unknown is one that equals no other.
impl From<&Value> for Val {
    fn from(value: &Value) -> Self {
        Self::from_plain(value, &mut Vec::new(), &|_| Self::anonymous(&Type::Any))
    }
}

impl From<Value> for Val {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl Val {
    /// Each unknown part of the plain value becomes the part of `whole` that is at its place.
    pub(in crate::eval) fn from_plain_within(value: &Value, whole: &Self) -> Self {
        let index = |base, key: &Self| Self::term(Op::Index, [base, key.clone()], Type::Any);
        Self::from_plain(value, &mut Vec::new(), &|path| path.iter().fold(whole.clone(), index))
    }

    fn from_plain(value: &Value, path: &mut Vec<Self>, unknown: &dyn Fn(&[Self]) -> Self) -> Self {
        let mut part = |key, value| {
            path.push(key);
            let part = Self::from_plain(value, path, unknown);
            path.pop();
            part
        };
        match value {
            Value::Null => Self::null(),
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => Num::from(*number).into(),
            Value::Text(text) => Self::verbatim(text),
            Value::List(items) => Self::tuple(items.iter().enumerate().map(|(index, item)| part(index.into(), item))),
            Value::Map(entries) => {
                Self::object(entries.iter().map(|(key, value)| (key.clone(), part(Self::verbatim(key), value))))
            }
            Value::Unknown => unknown(path),
        }
    }

    /// The value without types, marks and terms. What plain data cannot hold exactly is unknown: a number of more than
    /// 38 digits, and a set with an unknown item.
    pub fn to_plain(&self) -> Value {
        match &self.data {
            Data::Null(_) => Value::Null,
            Data::Bool(value) => Value::Bool(*value),
            Data::Number(number) => number.to_plain().map_or(Value::Unknown, Value::Number),
            Data::Text(text) => Value::Text(text.to_string()),
            Data::Sequence(items) if self.is_set() && !self.is_known() && items.len() > 1 => Value::Unknown,
            Data::Sequence(items) => Value::List(items.iter().map(Self::to_plain).collect()),
            Data::Mapping(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (key.clone(), value.to_plain())).collect())
            }
            Data::Unknown(_) => Value::Unknown,
        }
    }
}
