//! How resources are made, replaced, checked and handed over, as opposed to what they are.

use super::{Block, Body, Check, Comments, Expr, ProviderName, Resource};
use crate::diagnostics::Span;

#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    pub create_before_destroy: bool,
    pub prevent_destroy: bool,
    pub ignore_changes: Vec<Ignored>,
    /// Each has an [`Expr::root_reference`].
    pub replace_triggered_by: Vec<Expr>,
    pub preconditions: Vec<Check>,
    pub postconditions: Vec<Check>,
    pub comments: Comments,
}

/// A part of a resource whose changes are ignored.
#[derive(Clone, Debug, PartialEq)]
pub enum Ignored {
    All,
    /// Attributes and constant indexes on a [`super::Reference::Bound`] that has the argument's name.
    Path(Expr),
}

impl Ignored {
    pub fn argument(name: &str) -> Self {
        Self::Path(super::Reference::Bound(name.to_owned()).into())
    }
}

#[derive(Clone, Debug)]
pub struct Provisioner {
    /// Such as `remote-exec`.
    pub kind: String,
    pub when: Moment,
    pub on_failure: OnFailure,
    pub connection: Option<Block>,
    pub body: Body,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Create,
    Destroy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    Fail,
    Continue,
}

/// An instruction about the state. Its addresses are chains on a reference, and are never evaluated.
#[derive(Clone, Debug)]
pub struct StateChange {
    pub kind: StateChangeKind,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StateChangeKind {
    Moved { from: Expr, to: Expr },
    Import(Import),
    Removed(Removed),
}

#[derive(Clone, Debug)]
pub struct Import {
    pub to: Expr,
    pub for_each: Option<Expr>,
    pub provider: Option<ProviderName>,
    /// `id` or `identity`.
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Removed {
    pub from: Expr,
    /// Terraform and OpenTofu differ where this is not stated.
    pub destroy: Option<bool>,
    pub connection: Option<Block>,
    pub provisioners: Vec<Provisioner>,
}

/// A `check` block, whose assertions only warn.
#[derive(Clone, Debug)]
pub struct CheckGroup {
    pub name: String,
    /// A data source that only these assertions see.
    pub data: Option<Resource>,
    pub assertions: Vec<Check>,
    pub comments: Comments,
    pub span: Span,
}
