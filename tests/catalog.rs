//! Holds the catalog's tables to Heat's schema and to the provider's, and tests the command that lists them.
#![cfg(test)]

#[path = "catalog/command.rs"]
mod command;
#[path = "catalog/heat.rs"]
mod heat;
#[path = "catalog/huawei.rs"]
mod huawei;
#[path = "catalog/provider.rs"]
mod provider;

use stackport::catalog::Mapping;
use stackport::hot::schema::{self, ResourceType};

fn heat_type(mapping: &Mapping) -> &'static ResourceType {
    schema::resource_type(mapping.heat).unwrap_or_else(|| panic!("Heat has no {}", mapping.heat))
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
