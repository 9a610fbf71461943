//! Turns the model into HOT templates.
//!
//! Each module goes through passes from model to model, which leave only what Heat has a form for: `flatten` writes
//! out locals, look-ups and loops, `parts` moves rules and the like into their owners, `name_or_id` drops the look-ups
//! that Heat makes by itself, and `members` gives the members of a group a template. `template` then reads the
//! catalog's tables backwards, and `functions` says each value in HOT.

mod attributes;
mod calls;
mod configs;
mod emptied;
mod fields;
mod flatten;
pub mod functions;
mod handling;
mod inputs;
mod lookup;
mod members;
mod name_or_id;
mod names;
mod order;
mod parts;
mod properties;
mod references;
mod scope;
mod services;
mod table;
mod template;
mod told;
mod workstation;

use super::template::Bundle;
use crate::diagnostics::{Diagnostic, Diagnostics, Span, Spanned};
use crate::maps::{IndexMap, IndexSet};
use crate::model::Stack;
use crate::raising::{collections, simplify};
use calls::Library;

pub fn raise(mut stack: Stack, diagnostics: &mut Diagnostics) -> Bundle {
    let (arguments, module) = (inputs::Arguments::given(&stack), std::mem::take(&mut stack.root));
    let mut library = Library::new(&stack);
    let (root, interface) = template::raise(&mut library, module, &arguments, &template::Stage::Whole);
    let given = stack.given.iter().filter_map(|given| {
        let value = functions::parameter_value(interface.parameters.get(&given.input)?, &given.value)?;
        Some((given.input.clone(), Spanned::new(value, given.span)))
    });
    let bundle =
        Bundle { root, nested: library.templates, given: given.collect::<IndexMap<_, _>>(), remaps_types: false };

    // Heat's schemas are narrower than the provider's in many places, and the checker knows them all.
    if !library.diagnostics.iter().any(|found| found.blocks() && found.stand_in.is_none()) {
        let mut findings = Diagnostics::default();
        super::check::check(&bundle, &mut findings);
        diagnostics.extend(findings.into_iter().filter(Diagnostic::blocks).map(|found| found.refused_by("Heat")));
    }
    diagnostics.extend(library.diagnostics);
    bundle
}

/// Adds a resource that lists these findings, and that keeps Heat from creating the stack.
pub fn mark_partial<'a>(bundle: &mut Bundle, blocking: impl Iterator<Item = &'a Diagnostic>) {
    let mut marker = template::resource(template::unconverted(Span::NONE), Span::NONE);
    marker.comments = ["This template is partial. Remove this resource once these are dealt with:".to_owned()].into();
    marker.comments.extend(blocking.map(|found| format!("- {}", found.cause)).collect::<IndexSet<_>>());
    let name = scope::unused("unconverted", |name| bundle.root.resources.contains_key(name));
    bundle.root.resources.insert(name, marker);
}
