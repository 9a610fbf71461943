//! The `terraform` block. Every module needs its own, or Terraform looks for `hashicorp/openstack`.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::braces;
use super::text::quote;
use crate::catalog;
use crate::diagnostics::Span;
use crate::model::{Body, Comments, Item, Module, RequiredProvider, Settings};

/// The first release with `strcontains`.
const TERRAFORM_VERSION: &str = ">= 1.5";

/// Each provider's name, which starts the names of its types, then its source, its oldest release that will do unless
/// a type needs a newer one, and the first that will not.
const PROVIDERS: [(&str, &str, &str, &str); 5] = [
    ("openstack", "terraform-provider-openstack/openstack", "1.31", "4.0"),
    ("huaweicloud", "huaweicloud/huaweicloud", "1.70", "2.0"),
    ("kubernetes", "hashicorp/kubernetes", "2.23", "4.0"),
    ("cloudinit", "hashicorp/cloudinit", "2.3", "3.0"),
    ("random", "hashicorp/random", "3.5", "4.0"),
];

/// The name, the source and the versions of each provider that a lowered module needs.
fn needed(module: &Module) -> Vec<(&'static str, &'static str, String)> {
    let addresses = module.items.iter().chain(&module.lookups).filter_map(|item| match item {
        Item::Resource(resource) => Some(&resource.address),
        _ => None,
    });
    let mut providers = Vec::new();
    for (name, source, oldest, too_new) in PROVIDERS {
        let own = addresses.clone().filter(|address| address.type_name.split('_').next() == Some(name));
        let needed = own.map(|address| catalog::least_release(address.mode, &address.type_name).unwrap_or(oldest));
        let Some(least) = needed.max() else { continue };
        providers.push((name, source, format!(">= {least}, < {too_new}")));
    }
    providers
}

/// What [`block`] writes, as the model has it.
pub fn implied_settings(module: &Module) -> Settings {
    let required = |(name, source, version): (&str, &str, String)| RequiredProvider {
        name: name.to_owned(),
        source: Some(source.to_owned()),
        version: Some(version),
        aliases: Vec::new(),
        comments: Comments::new(),
        span: Span::NONE,
    };
    Settings {
        required_version: Some(TERRAFORM_VERSION.to_owned()),
        required_providers: needed(module).into_iter().map(required).collect(),
        backend: None,
        other: Body::default(),
        comments: Comments::new(),
        span: Span::NONE,
    }
}

pub fn block(module: &Module) -> Doc {
    let mut providers = Lines::default();
    for (name, source, versions) in needed(module) {
        let entries = vec![seq!["source", Doc::Equals, quote(source)], seq!["version", Doc::Equals, quote(&versions)]];
        providers.argument(name, braces(entries).broken());
    }
    let mut lines = Lines::default();
    lines.argument("required_version", quote(TERRAFORM_VERSION));
    if !providers.is_empty() {
        lines.block(providers.into_block("required_providers", &[]));
    }
    lines.into_block("terraform", &[])
}
