//! What a function takes and gives.

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub required: &'static [Slot],
    pub optional: &'static [Slot],
    /// The parameter that may follow any number of times.
    pub rest: Option<Slot>,
    pub result: Slot,
}

/// The type to which an argument is converted, or that of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The function itself looks at the argument's type, or the result's type depends on the arguments.
    Any,
    Bool,
    Number,
    Text,
    Bools,
    Numbers,
    Texts,
    /// A list whose items have any one type.
    List,
    /// A set whose items have any one type.
    Set,
    TextSet,
    TextsByKey,
}

impl Signature {
    /// The most arguments that the function takes, if there is a limit.
    pub fn most(&self) -> Option<usize> {
        self.rest.is_none().then_some(self.required.len() + self.optional.len())
    }

    pub fn takes(&self, count: usize) -> bool {
        count >= self.required.len() && self.most().is_none_or(|most| count <= most)
    }

    /// The parameter that the argument at this position fills, counted from 0.
    pub fn parameter(&self, position: usize) -> Option<Slot> {
        self.required.iter().chain(self.optional).nth(position).copied().or(self.rest)
    }
}

impl Slot {
    pub fn ty(self) -> Type {
        match self {
            Self::Any => Type::Any,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::Text => Type::Text,
            Self::Bools => Type::list(Type::Bool),
            Self::Numbers => Type::list(Type::Number),
            Self::Texts => Type::list(Type::Text),
            Self::List => Type::list(Type::Any),
            Self::Set => Type::set(Type::Any),
            Self::TextSet => Type::set(Type::Text),
            Self::TextsByKey => Type::map(Type::list(Type::Text)),
        }
    }
}
