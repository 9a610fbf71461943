//! The order of lowering: each declaration after those that it names.

use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};

use super::services;
use crate::hot::template::{Condition, Resource, Template};
use crate::model::{Expr, ExprKind, HeatFunction};

/// The literal first arguments of these functions, wherever they stand in `expr`.
pub fn named_by<'a>(expr: &'a Expr, functions: &'a [HeatFunction]) -> impl Iterator<Item = &'a str> {
    expr.descendants().filter_map(|part| match &part.kind {
        ExprKind::Heat(function, arguments) if functions.contains(function) => arguments.first()?.as_text(),
        _ => None,
    })
}

/// The resource of which `expr` is the `get_resource`.
pub fn resource_named(expr: &Expr) -> Option<&str> {
    let ExprKind::Heat(HeatFunction::GetResource, name) = &expr.kind else { return None };
    name.first()?.as_text()
}

/// The resources that Heat builds before this one because it names them.
pub fn prerequisites(resource: &Resource) -> IndexSet<&str> {
    let exprs = std::iter::once(&resource.definition.properties).chain(&resource.definition.metadata);
    let read = exprs.flat_map(|expr| named_by(expr, &[HeatFunction::GetResource, HeatFunction::GetAttr]));
    read.chain(resource.depends_on.iter().map(|name| name.value.as_str())).collect()
}

pub fn resources(template: &Template) -> Vec<(&String, &Resource)> {
    sorted(&template.resources, |name, resource| {
        let folded = services::folded_into(template, name, resource).into_iter().flat_map(prerequisites);
        prerequisites(resource).into_iter().chain(folded.filter(|other| *other != name)).collect()
    })
}

pub fn conditions(template: &Template) -> Vec<(&String, &Condition)> {
    sorted(&template.conditions, |_, condition| named_by(&condition.value, &[HeatFunction::Condition]).collect())
}

/// A depth-first order, which keeps the author's where it can and ends on a cycle too.
fn sorted<'a, T>(
    declarations: &'a IndexMap<String, T>,
    needs: impl Fn(&'a str, &'a T) -> Vec<&'a str>,
) -> Vec<(&'a String, &'a T)> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = declarations.iter().map(|_| graph.add_node(())).collect();
    for ((name, declaration), node) in declarations.iter().zip(&nodes) {
        for needed in needs(name, declaration).into_iter().filter_map(|needed| declarations.get_index_of(needed)) {
            graph.add_edge(*node, NodeIndex::new(needed), ());
        }
    }
    let mut search = petgraph::visit::DfsPostOrder::empty(&graph);
    let mut order = Vec::new();
    for start in nodes {
        search.move_to(start);
        while let Some(node) = search.next(&graph) {
            order.extend(declarations.get_index(node.index()));
        }
    }
    order
}
