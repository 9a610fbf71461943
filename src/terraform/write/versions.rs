//! The `terraform` block. Every module needs its own, or Terraform looks for `hashicorp/openstack`.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::braces;
use super::text::quote;
use crate::catalog;
use crate::model::{Item, Module};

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

pub fn block(module: &Module) -> Doc {
    let addresses = module.items.iter().chain(&module.lookups).filter_map(|item| match item {
        Item::Resource(resource) => Some(&resource.address),
        _ => None,
    });
    let mut providers = Lines::default();
    for (name, source, oldest, too_new) in PROVIDERS {
        let own = addresses.clone().filter(|address| address.type_name.split('_').next() == Some(name));
        let needed = own.map(|address| catalog::least_release(address.mode, &address.type_name).unwrap_or(oldest));
        let Some(least) = needed.max() else { continue };
        let versions = quote(&format!(">= {least}, < {too_new}"));
        let entries = vec![seq!["source", Doc::Equals, quote(source)], seq!["version", Doc::Equals, versions]];
        providers.argument(name, braces(entries).broken());
    }
    let mut lines = Lines::default();
    lines.argument("required_version", quote(TERRAFORM_VERSION));
    if !providers.is_empty() {
        lines.block(providers.into_block("required_providers", &[]));
    }
    lines.into_block("terraform", &[])
}
