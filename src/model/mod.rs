//! The one model that every reader produces and every writer consumes. It belongs to no dialect.

mod build;
mod contents;
mod expr;
mod function;
mod heat_function;
mod infer;
mod module;
mod number;
mod signature;
mod types;
mod value;
mod walk;

pub use expr::{BinaryOp, Comments, EmbeddedFile, Entry, Expr, ExprKind, For, Reference, TemplateFile, UnaryOp};
pub use function::Function;
pub use heat_function::HeatFunction;
pub use module::{
    Address, Argument, Block, Body, BodyItem, Check, Dynamic, Gap, GivenValue, Input, Item, Lifecycle, Local, Mode,
    Module, ModuleCall, Output, Repetition, Resource, Sensitivity, Stack,
};
pub use number::{Decimal, Number};
pub use signature::{Signature, Slot};
pub use types::{Field, Presence, Type};
pub use value::Value;
