//! The `terraform` block. Every module needs its own, or Terraform looks for `hashicorp/openstack`.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::braces;
use super::text::quote;
use crate::model::{Item, Module};

/// The first release with `strcontains`.
const TERRAFORM_VERSION: &str = ">= 1.5";

/// Each provider's name, which starts the names of its types, then its source and its versions.
const PROVIDERS: [(&str, &str, &str); 3] = [
    ("openstack", "terraform-provider-openstack/openstack", ">= 1.31, < 4.0"),
    ("cloudinit", "hashicorp/cloudinit", "~> 2.3"),
    ("random", "hashicorp/random", "~> 3.5"),
];

pub fn block(module: &Module) -> Doc {
    let is_used = |provider: &str| {
        module.items.iter().chain(&module.lookups).any(
            |item| matches!(item, Item::Resource(resource) if resource.address.type_name.split('_').next() == Some(provider)),
        )
    };
    let mut providers = Lines::default();
    for (name, source, version) in PROVIDERS.into_iter().filter(|(name, ..)| is_used(name)) {
        let entries = vec![seq!["source", Doc::Equals, quote(source)], seq!["version", Doc::Equals, quote(version)]];
        providers.argument(name, braces(entries).broken());
    }
    let mut lines = Lines::default();
    lines.argument("required_version", quote(TERRAFORM_VERSION));
    if !providers.is_empty() {
        lines.block(providers.into_block("required_providers", &[]));
    }
    lines.into_block("terraform", &[])
}
