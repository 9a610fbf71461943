//! Blocks and arguments before they have a meaning, alike for the native syntax and for JSON.
//!
//! In their expressions every name is a [`Reference::Bound`], and every call a [`ProviderCall`] whose `provider` is the
//! namespace as written. `resolve` gives them their meaning, since `list(string)` in a type is no call and no name.

use crate::diagnostics::{Span, Spanned};
use crate::model::{Comments, Expr, ExprKind, ProviderCall, Reference};

#[derive(Clone, Debug)]
pub enum Item {
    Attribute(Attribute),
    Block(Block),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Spanned<String>,
    pub value: Expr,
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Spanned<String>,
    pub labels: Vec<Spanned<String>>,
    pub items: Vec<Item>,
    pub comments: Comments,
    /// The kind and the labels.
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub items: Vec<Item>,
    /// The comments that belong to no block.
    pub remarks: Vec<Spanned<Comments>>,
}

impl Item {
    pub fn name(&self) -> &Spanned<String> {
        match self {
            Self::Attribute(attribute) => &attribute.name,
            Self::Block(block) => &block.kind,
        }
    }

    pub fn comments_mut(&mut self) -> &mut Comments {
        match self {
            Self::Attribute(attribute) => &mut attribute.comments,
            Self::Block(block) => &mut block.comments,
        }
    }
}

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&Expr> {
        self.items.iter().find_map(|item| match item {
            Item::Attribute(attribute) if attribute.name.value == name => Some(&attribute.value),
            Item::Attribute(_) | Item::Block(_) => None,
        })
    }
}

pub fn as_name(expr: &Expr) -> Option<&str> {
    if let Some(Reference::Bound(name)) = expr.as_reference() { Some(name) } else { None }
}

pub fn as_call(expr: &Expr) -> Option<(&str, &[Expr])> {
    let ExprKind::ProviderCall(call) = &expr.kind else { return None };
    let ProviderCall { provider, function, arguments, spread } = &**call;
    (provider.is_empty() && !spread).then_some((function, arguments))
}

/// From the start of `first` to the end of `last`.
pub fn between(first: Span, last: Span) -> Span {
    Span::new(first.file, first.range().start..last.range().end.max(first.range().end))
}
