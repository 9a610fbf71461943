//! The order of lowering: each declaration after those that it names.

use petgraph::graph::{DiGraph, NodeIndex};

use super::services;
use crate::hot::template::{Condition, Resource, Template};
use crate::maps::{HashMap, HashSet, IndexMap, IndexSet};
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

/// What each resource of a template waits for. That starts as Heat's order, and stand-ins change it.
#[derive(Clone, Debug)]
pub struct Needs<'a> {
    template: &'a Template,
    needs: HashMap<&'a str, IndexSet<&'a str>>,
    /// The resources into which a resource has gone, as a deployment goes into its servers.
    hosts: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Needs<'a> {
    pub fn in_heat(template: &'a Template) -> Self {
        let needs = template.resources.iter().map(|(name, resource)| (name.as_str(), prerequisites(resource)));
        Self { template, needs: needs.collect(), hosts: HashMap::default() }
    }

    pub fn of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.needs.get(name).into_iter().flatten().copied()
    }

    pub fn hosts(&self, name: &str) -> Vec<&'a str> {
        self.hosts.get(name).cloned().unwrap_or_default()
    }

    /// Its own needs, and those of the resources that become its arguments.
    fn lowered_before(&self, name: &str) -> Vec<&'a str> {
        let resource = self.template.resources.get(name);
        let folded = resource.into_iter().flat_map(|resource| services::folded_into(self.template, name, resource));
        self.of(name).chain(folded.flat_map(prerequisites).filter(|other| *other != name)).collect()
    }

    /// Whether `user` is `needed` or comes after it.
    pub fn reaches(&self, user: &str, needed: &str) -> bool {
        let (mut pending, mut seen) = (vec![user], HashSet::default());
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(self.lowered_before(next));
            }
        }
        seen.contains(needed)
    }

    /// Adds a need unless it would make a cycle, and tells whether it holds now.
    pub fn add(&mut self, user: &'a str, needed: &'a str) -> bool {
        let holds = self.of(user).any(|known| known == needed) || !self.reaches(needed, user);
        self.needs.entry(user).or_default().extend(holds.then_some(needed));
        holds
    }

    pub fn clear(&mut self, name: &str) {
        self.needs.remove(name);
    }

    pub fn host(&mut self, name: &'a str, hosts: Vec<&'a str>) {
        hosts.iter().for_each(|host| self.needs.entry(host).or_default().extend([name]));
        self.hosts.insert(name, hosts);
    }

    pub fn sorted(&self) -> Vec<(&'a String, &'a Resource)> {
        sorted(&self.template.resources, |name, _| self.lowered_before(name))
    }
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
