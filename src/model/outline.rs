//! What is kept of a resource that has no counterpart, so that it still has its place among the others.

use super::{Item, Reference, Repetition};
use crate::diagnostics::Span;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// As the source spells it, like the type.
    pub name: String,
    pub type_name: String,
    pub repetition: Repetition,
    pub needs: Vec<Tie>,
    /// Other gaps are not among them: each has its own `needs`.
    pub needed_by: Vec<Tie>,
}

/// A reference of the source that no expression of the model holds.
#[derive(Clone, Debug)]
pub struct Tie {
    pub party: Party,
    pub need: Need,
    pub span: Span,
}

/// A declaration of the same module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    Named(Reference),
    Output(String),
    Gap(String),
}

/// What one declaration wants of another, the weaker first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Order,
    Value,
}

impl Party {
    pub fn of(item: &Item) -> Option<Self> {
        match item {
            Item::Gap(gap) => Some(Self::Gap(gap.name.clone())),
            _ => item.reference().map(Self::Named),
        }
    }
}
