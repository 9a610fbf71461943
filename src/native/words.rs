//! The words that a graph has for the model's closed sets. One table serves writing and reading.

use crate::model::{BinaryOp, Expr, Folder, Mode, Moment, Need, OnFailure, Reference, Repetition, Type, UnaryOp};

pub type Words<T> = &'static [(&'static str, T)];

pub fn word<T: PartialEq>(words: &[(&'static str, T)], meaning: &T) -> &'static str {
    words.iter().find(|(_, each)| each == meaning).map_or("", |(word, _)| word)
}

pub const MODES: Words<Mode> = &[("resource", Mode::Managed), ("data", Mode::Data), ("ephemeral", Mode::Ephemeral)];

pub const MOMENTS: Words<Moment> = &[("create", Moment::Create), ("destroy", Moment::Destroy)];

pub const ON_FAILURE: Words<OnFailure> = &[("fail", OnFailure::Fail), ("continue", OnFailure::Continue)];

pub const NEEDS: Words<Need> = &[("value", Need::Value), ("order", Need::Order)];

pub const REPETITIONS: Words<fn(Expr) -> Repetition> =
    &[("count", Repetition::Count), ("for_each", Repetition::ForEach), ("enabled", Repetition::Enabled)];

pub const UNARY: Words<UnaryOp> = &[("!", UnaryOp::Not), ("-", UnaryOp::Negate)];

pub const BINARY: Words<BinaryOp> = &[
    ("||", BinaryOp::Or),
    ("&&", BinaryOp::And),
    ("==", BinaryOp::Equal),
    ("!=", BinaryOp::NotEqual),
    ("<", BinaryOp::Less),
    ("<=", BinaryOp::LessOrEqual),
    (">", BinaryOp::Greater),
    (">=", BinaryOp::GreaterOrEqual),
    ("+", BinaryOp::Add),
    ("-", BinaryOp::Subtract),
    ("*", BinaryOp::Multiply),
    ("/", BinaryOp::Divide),
    ("%", BinaryOp::Remainder),
];

/// The references that name no declaration.
pub const CONTEXT: Words<Reference> = &[
    ("count.index", Reference::CountIndex),
    ("each.key", Reference::EachKey),
    ("each.value", Reference::EachValue),
    ("splat.item", Reference::SplatItem),
    ("path.module", Reference::Path(Folder::Module)),
    ("path.root", Reference::Path(Folder::Root)),
    ("path.cwd", Reference::Path(Folder::Working)),
    ("workspace", Reference::Workspace),
    ("self", Reference::SelfValue),
];

pub const PLAIN_TYPES: Words<Type> = &[
    ("any", Type::Any),
    ("null", Type::Null),
    ("bool", Type::Bool),
    ("number", Type::Number),
    ("text", Type::Text),
    ("id", Type::Id),
    ("config", Type::Config),
];
