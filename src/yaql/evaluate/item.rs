//! yaql's values. They are Python's, whose kinds of collection differ in ways that an expression can see.

use std::cell::RefCell;
use std::rc::Rc;

use crate::maps::IndexMap;
use crate::model::{Number, Value};
use crate::yaql::{Outcome, failed, unsupported};

/// Heat's default for `limit_iterators`.
pub const MAX_ITEMS: usize = 200;
/// Heat's default for `memory_quota`, in bytes.
const MEMORY_QUOTA: usize = 10_000;
const MAX_DEPTH: usize = 128;

/// Items in turn. A failure counts only if something reads that far.
pub type Stream = Vec<Outcome<Item>>;

#[derive(Clone, Debug)]
pub enum Item {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(Rc<str>),
    List(Kind, Rc<[Item]>),
    Map(Kind, Rc<IndexMap<String, Item>>),
    /// An iterator, which is always true, has no index and can be read once.
    Lazy(Rc<RefCell<Option<Stream>>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A tuple or a frozen map, as all data and literals are.
    Frozen,
    /// A Python list or dict. Such a list never equals a tuple.
    Mutable,
    /// The keys or entries of a map.
    Set,
    /// The values of a map, or sorted items.
    View,
}

fn too_many<T>() -> Outcome<T> {
    failed(format!("a collection has more than {MAX_ITEMS} items, which is Heat's default limit"))
}

pub fn check_quota(bytes: usize) -> Outcome<()> {
    if bytes > MEMORY_QUOTA { unsupported("a value near or over Heat's memory quota for yaql") } else { Ok(()) }
}

impl Item {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Integer(count as i128)
    }

    /// Integers stay where a float holds them exactly, so that mixed arithmetic is Python's and nothing overflows.
    pub fn number(number: Number) -> Outcome<Self> {
        match number {
            Number::Integer(integer) if integer.unsigned_abs() <= 1 << 53 => Ok(Self::Integer(integer)),
            Number::Float(float) if float.is_finite() => Ok(Self::Float(float)),
            _ => unsupported("a number of this size"),
        }
    }

    pub fn list(kind: Kind, items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(kind, items.into_iter().collect())
    }

    pub fn map(kind: Kind, entries: impl IntoIterator<Item = Outcome<(Self, Self)>>) -> Outcome<Self> {
        let entries = entries.into_iter().map(|entry| match entry? {
            (Self::Text(key), value) => Ok((key.to_string(), value)),
            _ => unsupported("a key that is not text"),
        });
        Ok(Self::Map(kind, Rc::new(entries.collect::<Outcome<_>>()?)))
    }

    pub fn lazy(items: impl IntoIterator<Item = Outcome<Self>>) -> Self {
        let mut stream = Stream::new();
        for item in items {
            stream.push(if stream.len() < 10 * MAX_ITEMS {
                item
            } else {
                unsupported(format!("a sequence of over {} items", 10 * MAX_ITEMS))
            });
            if stream.last().is_some_and(Result::is_err) {
                break;
            }
        }
        Self::Lazy(Rc::new(RefCell::new(Some(stream))))
    }

    pub fn from_value(value: &Value) -> Outcome<Self> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Number(number) => Self::number(*number)?,
            Value::Text(text) => Self::text(text),
            Value::List(items) => Self::List(Kind::Frozen, items.iter().map(Self::from_value).collect::<Outcome<_>>()?),
            Value::Map(entries) => Self::map(
                Kind::Frozen,
                entries.iter().map(|(key, value)| Ok((Self::text(key), Self::from_value(value)?))),
            )?,
            Value::Unknown => return unsupported("data that is not known yet"),
        })
    }

    pub fn to_value(&self) -> Outcome<Value> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Integer(integer) => Value::from(*integer),
            Self::Float(float) => Value::Number(Number::Float(*float)),
            Self::Text(text) => Value::from(&**text),
            Self::List(Kind::Set, _) => return unsupported("a set as the result; add `.toList()`"),
            Self::List(..) | Self::Lazy(_) => {
                Value::List(self.stream()?.into_iter().map(|item| item?.to_value()).collect::<Outcome<_>>()?)
            }
            Self::Map(_, entries) if entries.len() > MAX_ITEMS => return too_many(),
            Self::Map(_, entries) => Value::Map(
                entries.iter().map(|(key, value)| Ok((key.clone(), value.to_value()?))).collect::<Outcome<_>>()?,
            ),
        })
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Text(_) => "text",
            Self::List(Kind::Frozen | Kind::Mutable, _) => "a list",
            Self::List(..) | Self::Lazy(_) => "a sequence that is not a list",
            Self::Map(..) => "a map",
        }
    }

    pub fn as_number(&self) -> Option<Number> {
        match self {
            Self::Integer(integer) => Some(Number::Integer(*integer)),
            Self::Float(float) => Some(Number::Float(*float)),
            _ => None,
        }
    }

    pub fn as_sequence(&self) -> Option<&[Self]> {
        if let Self::List(Kind::Frozen | Kind::Mutable, items) = self { Some(items) } else { None }
    }

    pub fn is_iterable(&self) -> bool {
        matches!(self, Self::List(..) | Self::Lazy(_))
    }

    /// Reads a collection as the few functions do that ignore Heat's limit.
    pub fn unlimited_stream(&self) -> Outcome<Stream> {
        match self {
            Self::List(_, items) => Ok(items.iter().cloned().map(Ok).collect()),
            Self::Lazy(stream) => stream.take().map_or_else(|| unsupported("a query's result that is read twice"), Ok),
            _ => failed(format!("a list is needed, but the value is {}", self.describe())),
        }
    }

    pub fn stream(&self) -> Outcome<Stream> {
        let mut stream = self.unlimited_stream()?;
        if stream.len() > MAX_ITEMS {
            if !matches!(self, Self::Lazy(_)) {
                return too_many();
            }
            stream.truncate(MAX_ITEMS);
            stream.push(too_many());
        }
        Ok(stream)
    }

    pub fn items(&self) -> Outcome<Vec<Self>> {
        self.stream()?.into_iter().collect()
    }

    pub fn is_true(&self) -> Outcome<bool> {
        Ok(match self {
            Self::Null => false,
            Self::Bool(value) => *value,
            Self::Integer(integer) => *integer != 0,
            Self::Float(float) => *float != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(Kind::View, items) if items.is_empty() => return unsupported("the truth of an empty view"),
            Self::List(_, items) => !items.is_empty(),
            Self::Map(_, entries) => !entries.is_empty(),
            Self::Lazy(_) => true,
        })
    }

    /// Whether Python can use the value as a key, and compares it by content.
    pub fn is_hashable(&self) -> bool {
        match self {
            Self::List(kind, items) => *kind == Kind::Frozen && items.iter().all(Self::is_hashable),
            Self::Map(kind, entries) => *kind == Kind::Frozen && entries.values().all(Self::is_hashable),
            Self::Lazy(_) => false,
            _ => true,
        }
    }

    /// At least what Python's `getsizeof` gives, which leaves out the items themselves.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) if text.is_ascii() => 49 + text.len(),
            Self::Text(text) => 80 + 4 * text.chars().count(),
            Self::List(_, items) => 120 + 9 * items.len(),
            Self::Map(Kind::Mutable, entries) => 240 + 48 * entries.len(),
            Self::Map(..) | Self::Lazy(_) => 64,
            _ => 32,
        }
    }

    /// Takes one from `budget` for each part of the value.
    pub fn charge(&self, budget: &mut usize, depth: usize) -> Outcome<()> {
        match budget.checked_sub(1) {
            Some(left) if depth < MAX_DEPTH => *budget = left,
            _ => return unsupported(format!("a computation of over {} steps or {MAX_DEPTH} levels", super::BUDGET)),
        }
        let charge = |part: &Self| part.charge(budget, depth + 1);
        match self {
            Self::List(_, items) => items.iter().try_for_each(charge),
            Self::Map(_, entries) => entries.values().try_for_each(charge),
            Self::Lazy(stream) => stream.borrow().iter().flatten().flatten().try_for_each(charge),
            _ => Ok(()),
        }
    }
}
