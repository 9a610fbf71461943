//! Finds the mistakes in a bundle that Heat would refuse or stumble over.
//!
//! How much a mistake weighs depends on when Heat meets it. What its validation refuses is an error. What passes
//! validation and then fails for certain is a loss. What it never looks at with the known values is a warning.

mod attributes;
mod combinations;
mod conditions;
mod constraints;
mod findings;
mod formats;
mod nested;
mod node;
mod parameters;
mod properties;
mod references;
mod resources;
mod stack;
#[cfg(test)]
mod tests;
mod type_rules;

use super::template::Bundle;
use crate::diagnostics::Diagnostics;
use crate::maps::IndexMap;
use crate::model::Value;
use findings::Weight;
use stack::{Run, Stack};

/// Gives the outputs, as far as Heat's functions settle them.
pub fn check(bundle: &Bundle, diagnostics: &mut Diagnostics) -> IndexMap<String, Value> {
    let run = Run::new(bundle);
    let given = parameters::given(bundle, &run.findings);
    let outputs = Stack::check(&run, &bundle.root, given, Weight::ROOT);
    diagnostics.extend(run.findings.into_diagnostics());
    outputs
}
