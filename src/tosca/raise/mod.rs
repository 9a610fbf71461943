//! Turns the model into one blueprint.
//!
//! `modules` writes each called module into the root, which is then flattened. `parts` finds the resources that AOS has
//! as properties of others, `table` reads the catalog's rows backwards, and `values` says each value with AOS's
//! functions.

mod conditions;
mod conversion;
mod fields;
mod inputs;
mod modules;
mod names;
mod node;
mod parts;
mod references;
mod scope;
mod services;
mod table;
mod term;
mod values;

use super::template::{Bundle, Node, Output};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Span};
use crate::maps::{IndexMap, IndexSet};
use crate::model::{self, Module, Sensitivity, Stack};
use crate::raising::Raising;
use crate::raising::inputs::can_be_constrained;
pub use names::take_legal_names;
use scope::Scope;
use values::Want;

const MOST_INPUTS: usize = 60;
const MOST_MAPPINGS: usize = 10;

pub struct Raised {
    pub bundle: Bundle,
    /// The places of the values that stand for something that could not be said.
    pub gaps: Vec<Span>,
}

pub fn raise(mut stack: Stack, diagnostics: &mut Diagnostics) -> Raised {
    let mut module = Module { items: std::mem::take(&mut stack.root.items), ..stack.root.clone() };
    let mut fixed = IndexMap::default();
    let (scope, bundle) = loop {
        let known = fixed.len();
        let mut scope = Scope::new(&stack, &module, fixed);
        let bundle = scope.bundle(scope.inputs.spend(&mut module));
        // No constraint can hold an input to a list or a map, so such a value takes the input's place everywhere.
        if scope.inputs.fixed.values().skip(known).all(|(value, _)| can_be_constrained(value)) {
            break (scope, bundle);
        }
        fixed = scope.inputs.fixed;
    };
    drop(scope.resources);
    if scope.gaps.is_empty() {
        let mut findings = Diagnostics::default();
        super::check::check(&bundle, &mut findings);
        diagnostics.extend(findings.into_iter().map(|found| match found.severity {
            Severity::Error | Severity::Loss => found.refused_by("AOS"),
            Severity::Note | Severity::Warning => found,
        }));
    }
    diagnostics.extend(scope.inputs.losses::<Scope>());
    diagnostics.extend(scope.diagnostics);
    Raised { bundle, gaps: scope.gaps }
}

/// Adds a node that lists these findings, and whose type keeps AOS from creating the stack.
pub fn mark_partial<'a>(bundle: &mut Bundle, blocking: impl Iterator<Item = &'a Diagnostic>) {
    let mut marker = Node::unconverted(Span::NONE);
    marker.comments = ["This blueprint is partial. Remove this node once these are dealt with:".to_owned()].into();
    marker.comments.extend(blocking.map(|found| format!("- {}", found.cause)).collect::<IndexSet<_>>());
    let mut names = names::Names::for_nodes();
    names.claim_all(bundle.root.nodes.keys().map(String::as_str));
    bundle.root.nodes.insert(names.claim(term::UNCONVERTED), marker);
}

impl Scope<'_> {
    fn bundle(&mut self, mut module: Module) -> Bundle {
        let idle = self.flatten(&mut module);
        self.find_nodes(module.items);
        self.template.nodes.reserve_exact(self.nodes.len());
        for reference in self.nodes.keys().cloned().collect::<Vec<_>>() {
            self.node(&reference);
        }
        self.outputs(&module.outputs);
        let given = self.declare_inputs(&idle);
        let mut root = std::mem::take(&mut self.template);
        root.comments = module.comments;
        let limits = [("inputs", root.inputs.len(), MOST_INPUTS), ("mappings", root.mappings.len(), MOST_MAPPINGS)];
        for (what, count, most) in limits.into_iter().filter(|(_, count, most)| count > most) {
            let loss =
                Diagnostic::loss(Code::Limit, Span::NONE, format!("this needs {count} {what}, and AOS takes {most}"));
            self.diagnostics.push(loss.cure("write some of their values in place, or split the stack"));
        }
        Bundle { root, nested: IndexMap::default(), given }
    }

    fn outputs(&mut self, outputs: &[model::Output]) {
        let names = names::Names::for_interface().claim_all(outputs.iter().map(|output| output.name.as_str()));
        for (output, name) in outputs.iter().zip(names) {
            self.enter(output.span);
            self.is_in_output = true;
            self.report_name("output", &output.name, &name);
            if output.sensitivity == Sensitivity::Secret {
                self.note(Code::Handling, output.span, "AOS shows this output to all who may read the stack");
            }
            let value = self.express(&output.value, Want::ANY);
            let (description, comments) = inputs::described(output.description.as_deref(), &output.comments);
            self.template.outputs.insert(name, Output { description, value, comments, span: output.span });
        }
    }
}
