//! The providers that a module needs and configures, and its other settings.

use super::{Block, Body, Comments, Expr};
use crate::diagnostics::Span;

/// One `terraform` block.
#[derive(Clone, Debug)]
pub struct Settings {
    pub required_version: Option<String>,
    pub required_providers: Vec<RequiredProvider>,
    /// A `backend` or `cloud` block.
    pub backend: Option<Block>,
    /// Such as `experiments`, `provider_meta` and `encryption`. A bare name in it is a [`super::Reference::Bound`].
    pub other: Body,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct RequiredProvider {
    pub name: String,
    pub source: Option<String>,
    pub version: Option<String>,
    /// The configurations that a caller must pass.
    pub aliases: Vec<ProviderName>,
    pub comments: Comments,
    pub span: Span,
}

/// One configuration of a provider.
#[derive(Clone, Debug)]
pub struct Provider {
    pub name: String,
    pub alias: Option<String>,
    /// OpenTofu's instances of one configuration.
    pub for_each: Option<Expr>,
    pub body: Body,
    pub comments: Comments,
    pub span: Span,
}

/// `openstack`, `openstack.east`, or `openstack.regions[each.key]`.
#[derive(Clone, Debug)]
pub struct ProviderName {
    pub name: String,
    pub alias: Option<String>,
    pub key: Option<Box<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PassedProvider {
    /// As the called module names it.
    pub inner: ProviderName,
    /// As the caller names it.
    pub outer: ProviderName,
}
