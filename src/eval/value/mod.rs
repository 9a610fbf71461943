//! Evaluated values: Terraform's types, with unknown and sensitive parts.

mod display;
mod facts;
mod number;
mod plain;
mod term;
mod wide;

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::rc::Rc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::maps::IndexMap;
use crate::model::Type;
pub(super) use facts::Facts;
pub use facts::digest;
pub use number::Num;
pub use term::{Op, Term};

pub type Entries = IndexMap<String, Val>;

/// A value, which is cheap to clone. `==` and hashing compare content: they ignore sensitivity and the types of items,
/// take a list for a tuple and a map for an object, and hold an unknown equal to the same unknown alone.
#[derive(Clone)]
pub struct Val {
    data: Data,
    sensitive: bool,
}

#[derive(Clone)]
pub enum Data {
    Null(Type),
    Bool(bool),
    Number(Num),
    Text(Rc<str>),
    /// A list, a set or a tuple.
    Sequence(Rc<Collection<Vec<Val>>>),
    /// A map or an object. It keeps the order of its keys, which matters to Heat alone.
    Mapping(Rc<Collection<Entries>>),
    Unknown(Rc<Term>),
}

pub struct Collection<T> {
    parts: T,
    /// Worked out on demand for a tuple or an object.
    ty: OnceCell<Type>,
    facts: Facts,
    hash: OnceCell<u64>,
}

impl<T> std::ops::Deref for Collection<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.parts
    }
}

impl Val {
    pub fn null() -> Self {
        Self::null_of(&Type::Any)
    }

    pub fn null_of(ty: &Type) -> Self {
        Data::Null(ty.evaluated()).into()
    }

    /// Text in normal form C, to which Terraform brings all text.
    pub fn text(text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        if text.is_ascii() || is_nfc(text) {
            Self::verbatim(text)
        } else {
            Self::verbatim(&text.nfc().collect::<String>())
        }
    }

    pub fn verbatim(text: &str) -> Self {
        Data::Text(text.into()).into()
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(None, items.into_iter().collect())
    }

    /// The items must have this type. [`convert`](super::convert()) makes a list of any others.
    pub fn list(item: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(Some(Type::list(item)), items.into_iter().collect())
    }

    /// The items must have this type. A set with a sensitive part is sensitive as a whole.
    pub fn set(item: Type, items: impl IntoIterator<Item = Self>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        let sensitive = items.iter().any(Self::has_sensitive);
        let (mut known, unknown): (Vec<_>, Vec<_>) = items.iter().map(Self::revealed).partition(Self::is_known);
        match item {
            Type::Bool | Type::Number | Type::Text => known.sort_by(scalar_order),
            _ => known.sort_by_cached_key(|item| (item.is_null(), item.set_key())),
        }
        known.dedup();
        known.extend(unknown);
        Self::sequence(Some(Type::set(item)), known).sensitive_if(sensitive)
    }

    pub fn object(entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::mapping(None, entries.into_iter().collect())
    }

    /// The values must have this type.
    pub fn map(item: Type, entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::mapping(Some(Type::map(item)), entries.into_iter().collect())
    }

    fn sequence(ty: Option<Type>, parts: Vec<Self>) -> Self {
        let facts = Facts::of_parts(&parts);
        Data::Sequence(Rc::new(Collection::new(parts, ty, facts))).into()
    }

    fn mapping(ty: Option<Type>, parts: Entries) -> Self {
        let facts = Facts::of_entries(&parts);
        Data::Mapping(Rc::new(Collection::new(parts, ty, facts))).into()
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    /// Never one of the model's refinements, such as [`Type::Id`] or [`Type::Nullable`].
    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::Text(_) => Type::Text,
            Data::Sequence(items) => items.ty.get_or_init(|| Type::tuple(items.iter().map(Self::ty))).clone(),
            Data::Mapping(entries) => {
                let fields = entries.iter().map(|(name, value)| (name.clone(), value.ty()));
                entries.ty.get_or_init(|| Type::object(fields)).clone()
            }
            Data::Unknown(term) => term.ty.clone(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(&self.data, Data::Sequence(items) if matches!(items.ty.get(), Some(Type::Set(_))))
    }

    /// Whether no part of the value is unknown.
    pub fn is_known(&self) -> bool {
        !self.facts().has_unknown
    }

    /// Whether the value itself is unknown, and not just a part of it.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    /// Whether the value as a whole is sensitive. Whoever takes a part out of such a value must mark the part.
    pub fn is_sensitive(&self) -> bool {
        self.sensitive
    }

    /// Whether the value or any part of it is sensitive.
    pub fn has_sensitive(&self) -> bool {
        self.facts().has_sensitive
    }

    pub fn sensitive_if(self, sensitive: bool) -> Self {
        Self { sensitive: self.sensitive || sensitive, ..self }
    }

    /// Without the mark on the value as a whole. Its parts keep theirs.
    pub fn unmarked(&self) -> Self {
        self.data.clone().into()
    }

    /// Without any mark.
    pub fn revealed(&self) -> Self {
        if self.has_sensitive() { self.map_parts(Self::revealed).unmarked() } else { self.clone() }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Num> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// The items of a list, a set or a tuple. A set with unknown items may turn out to have fewer.
    pub fn as_items(&self) -> Option<&[Self]> {
        if let Data::Sequence(items) = &self.data { Some(items) } else { None }
    }

    pub fn as_entries(&self) -> Option<&Entries> {
        if let Data::Mapping(entries) = &self.data { Some(entries) } else { None }
    }

    /// The entries of a map or an object in Terraform's order, which is that of their keys.
    pub fn sorted_entries(&self) -> Vec<(&String, &Self)> {
        let mut entries: Vec<_> = self.as_entries().into_iter().flatten().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        entries
    }

    pub fn as_term(&self) -> Option<&Term> {
        if let Data::Unknown(term) = &self.data { Some(term) } else { None }
    }

    /// The same collection with each item or entry changed to another of the same type.
    fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        let changed = match &self.data {
            Data::Sequence(items) => Self::sequence(items.ty.get().cloned(), items.iter().map(change).collect()),
            Data::Mapping(entries) => {
                let parts = entries.iter().map(|(key, value)| (key.clone(), change(value)));
                Self::mapping(entries.ty.get().cloned(), parts.collect())
            }
            _ => return self.clone(),
        };
        changed.sensitive_if(self.sensitive)
    }
}

/// Null comes last.
fn scalar_order(left: &Val, right: &Val) -> Ordering {
    match (&left.data, &right.data) {
        (Data::Bool(left), Data::Bool(right)) => left.cmp(right),
        (Data::Number(left), Data::Number(right)) => left.compare(right),
        (Data::Text(left), Data::Text(right)) => left.cmp(right),
        _ => left.is_null().cmp(&right.is_null()),
    }
}

impl<T> Collection<T> {
    fn new(parts: T, ty: Option<Type>, facts: Facts) -> Self {
        Self { parts, ty: ty.map_or_else(OnceCell::new, OnceCell::from), facts, hash: OnceCell::new() }
    }
}

impl From<Data> for Val {
    fn from(data: Data) -> Self {
        Self { data, sensitive: false }
    }
}

impl From<bool> for Val {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<Num> for Val {
    fn from(number: Num) -> Self {
        Data::Number(number).into()
    }
}

impl From<usize> for Val {
    fn from(count: usize) -> Self {
        Num::count(i64::try_from(count).unwrap_or(i64::MAX)).into()
    }
}
