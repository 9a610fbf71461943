//! The one model that every reader produces and every writer consumes. It belongs to no dialect.

mod address;
mod body;
mod build;
mod contents;
mod expr;
mod function;
mod heat_function;
mod infer;
mod lifecycle;
mod module;
mod number;
mod outline;
mod provider;
mod signature;
mod types;
mod value;
pub mod wait;
mod walk;

pub use address::{Address, AddressParts, Mode};
pub use body::{Argument, Block, Body, BodyItem, Dynamic};
pub use expr::{
    BinaryOp, Comments, EmbeddedFile, Entry, Expr, ExprKind, Folder, For, ProviderCall, Reference, TemplateFile,
    UnaryOp,
};
pub use function::Function;
pub use heat_function::HeatFunction;
pub use lifecycle::{
    CheckGroup, Ignored, Import, Lifecycle, Moment, OnFailure, Provisioner, Removed, StateChange, StateChangeKind,
};
pub use module::{
    Check, Gap, GivenValue, Home, Input, Item, Local, Module, ModuleCall, ModuleSource, Output, Repetition, Resource,
    Sensitivity, Stack,
};
pub use number::{Decimal, Number};
pub use outline::{Need, Outline, Party, Tie};
pub use provider::{PassedProvider, Provider, ProviderName, RequiredProvider, Settings};
pub use signature::{Signature, Slot};
pub use types::{Field, Presence, Type};
pub use value::Value;
