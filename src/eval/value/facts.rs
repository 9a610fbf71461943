//! What a value knows of all its parts, so that asking costs nothing, and the identity of values.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::{Data, Entries, Val};
use crate::eval::limits::ITEM_SIZE;

#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// Roughly the bytes of the value if nothing in it were shared, without the terms of its unknowns.
    pub size: usize,
    /// The same with those terms.
    pub weight: usize,
    pub depth: u32,
    /// How deeply symbolic `for`s nest in it.
    pub binders: u32,
    pub has_unknown: bool,
    pub has_sensitive: bool,
    pub has_variable: bool,
}

impl Facts {
    fn of_size(size: usize) -> Self {
        Self { size, weight: size, ..Self::default() }
    }

    pub(super) fn of_parts<'a>(parts: impl IntoIterator<Item = &'a Val>) -> Self {
        parts.into_iter().map(Val::facts).fold(Self::of_size(ITEM_SIZE), Self::with)
    }

    pub(super) fn of_entries(entries: &Entries) -> Self {
        Self::of_parts(entries.values()).with(Self::of_size(entries.keys().map(String::len).sum()))
    }

    pub(super) fn with(self, part: Self) -> Self {
        Self {
            size: self.size.saturating_add(part.size),
            weight: self.weight.saturating_add(part.weight),
            depth: self.depth.max(part.depth + 1),
            binders: self.binders.max(part.binders),
            has_unknown: self.has_unknown || part.has_unknown,
            has_sensitive: self.has_sensitive || part.has_sensitive,
            has_variable: self.has_variable || part.has_variable,
        }
    }
}

impl Val {
    pub(in crate::eval) fn facts(&self) -> Facts {
        let facts = match &self.data {
            Data::Null(_) | Data::Bool(_) | Data::Number(_) => Facts::of_size(ITEM_SIZE),
            Data::Text(text) => Facts::of_size(ITEM_SIZE + text.len()),
            Data::Sequence(items) => items.facts,
            Data::Mapping(entries) => entries.facts,
            Data::Unknown(term) => term.facts,
        };
        Facts { has_sensitive: facts.has_sensitive || self.sensitive, ..facts }
    }
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Hash for Val {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.data).hash(state);
        match &self.data {
            Data::Null(_) => {}
            Data::Bool(value) => value.hash(state),
            Data::Number(number) => number.hash(state),
            Data::Text(text) => text.hash(state),
            Data::Sequence(items) => items.hash.get_or_init(|| digest(&items.parts)).hash(state),
            Data::Mapping(entries) => {
                entries.hash.get_or_init(|| entries.iter().map(digest).fold(0, u64::wrapping_add)).hash(state);
            }
            Data::Unknown(term) => term.digest().hash(state),
        }
    }
}

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Null(_), Data::Null(_)) => true,
            (Data::Bool(left), Data::Bool(right)) => left == right,
            (Data::Number(left), Data::Number(right)) => left == right,
            (Data::Text(left), Data::Text(right)) => left == right,
            (Data::Sequence(left), Data::Sequence(right)) => Rc::ptr_eq(left, right) || left.parts == right.parts,
            (Data::Mapping(left), Data::Mapping(right)) => Rc::ptr_eq(left, right) || left.parts == right.parts,
            (Data::Unknown(left), Data::Unknown(right)) => {
                Rc::ptr_eq(left, right) || (left.op() == right.op() && left.operands() == right.operands())
            }
            _ => false,
        }
    }
}

impl Eq for Val {}
