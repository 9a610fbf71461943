//! What follows from the needs of all declarations together.

use std::collections::BTreeSet;
use std::rc::Rc;

use petgraph::algo::toposort;
use petgraph::graph::NodeIndex;
use petgraph::visit::{Dfs, Walker};

use super::{Declaration, Need, Program};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::engine::state::Dependencies;
use crate::maps::HashSet;

/// A state names all ancestors of each resource, which for a long chain would grow with the square of its length.
const MOST_ANCESTORS: usize = 200;

/// The resources above a node.
#[derive(Clone, Default)]
struct Ancestors {
    /// Those with no other resource on the way.
    nearest: Rc<BTreeSet<usize>>,
    /// `None` if there are too many.
    all: Option<Rc<BTreeSet<usize>>>,
}

impl Program<'_> {
    /// The declarations that these need, directly or not. A start is among them only if another start needs it.
    pub fn ancestors(&self, starts: impl IntoIterator<Item = usize>) -> HashSet<usize> {
        let mut search = Dfs::empty(&self.graph);
        search.stack.extend(starts.into_iter().flat_map(|start| self.graph.neighbors(NodeIndex::new(start))));
        search.iter(&self.graph).map(NodeIndex::index).filter(|node| *node < self.declarations.len()).collect()
    }

    pub(super) fn trace(&mut self, diagnostics: &mut Diagnostics) {
        let mut edges = Vec::new();
        for (place, declaration) in self.declarations.iter().enumerate() {
            edges.extend(self.needed(declaration).into_iter().map(|needed| (place, needed)));
            if declaration.is_awaited() {
                edges.push((self.declarations.len() + declaration.site, self.as_a_whole(place)));
            }
        }
        let calls = self.sites.iter().enumerate().filter_map(|(site, module)| Some((site, module.call?)));
        edges.extend(calls.map(|(site, call)| (self.declarations.len() + site, call)));
        for _ in 0..self.declarations.len() + self.sites.len() {
            self.graph.add_node(());
        }
        self.graph.extend_with_edges(edges.into_iter().map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
        match toposort(&self.graph, None) {
            Ok(order) => self.find_dependencies(order.into_iter().rev()),
            Err(cycle) => diagnostics.push(self.cycle(cycle.node_id().index())),
        }

        let flagged = self.blocks().filter(|(_, block)| block.resource.lifecycle.create_before_destroy);
        let flagged: Vec<_> = flagged.map(|(place, _)| place).collect();
        for place in self.ancestors(flagged.iter().copied()).into_iter().chain(flagged) {
            if let Some(block) = self.declarations.get_mut(place).and_then(|own| own.block.as_mut()) {
                block.create_before_destroy = true;
            }
        }
    }

    fn as_a_whole(&self, place: usize) -> usize {
        let called = self.declarations.get(place).and_then(Declaration::call);
        called.map_or(place, |(_, site)| self.declarations.len() + site)
    }

    fn needed(&self, declaration: &Declaration) -> Vec<usize> {
        let node = |need: &Need| need.output.unwrap_or_else(|| self.as_a_whole(need.declaration));
        let mut needed: Vec<_> = declaration.needs.iter().map(node).collect();
        needed.extend(self.sites.get(declaration.site).and_then(|module| module.call));
        if let Some(block) = &declaration.block {
            needed.extend(block.needs.iter().chain(&block.import_needs).map(node));
            needed.extend(self.configurations.get(block.provider).and_then(|provider| provider.declaration));
        }
        needed
    }

    fn find_dependencies(&mut self, order: impl Iterator<Item = NodeIndex>) {
        let mut found = vec![Ancestors::default(); self.graph.node_count()];
        for node in order {
            let (mut nearest, mut all) = (BTreeSet::new(), Some(BTreeSet::new()));
            for needed in self.graph.neighbors(node).map(NodeIndex::index).collect::<BTreeSet<_>>() {
                let Some(above) = found.get(needed) else { continue };
                match self.block(needed) {
                    Some(_) => nearest.extend([needed]),
                    None => nearest.extend(above.nearest.iter()),
                }
                all = all.zip(above.all.as_ref()).map(|(mut all, above)| {
                    all.extend(above.iter().chain(self.block(needed).map(|_| &needed)));
                    all
                });
            }
            let all = all.filter(|all| all.len() <= MOST_ANCESTORS);
            let dependencies = self.names(all.as_ref().unwrap_or(&nearest));
            if let Some(block) = self.declarations.get_mut(node.index()).and_then(|own| own.block.as_mut()) {
                block.dependencies = dependencies;
                self.is_abridged |= all.is_none();
            }
            if let Some(own) = found.get_mut(node.index()) {
                *own = Ancestors { nearest: Rc::new(nearest), all: all.map(Rc::new) };
            }
        }
    }

    fn names(&self, blocks: &BTreeSet<usize>) -> Dependencies {
        let names = blocks.iter().filter_map(|place| Some(Rc::clone(&self.block(*place)?.name)));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Cycles of plain references have been reported with each link before this.
    fn cycle(&self, node: usize) -> Diagnostic {
        let call = node.checked_sub(self.declarations.len()).and_then(|site| self.sites.get(site)?.call);
        let span = self.declarations.get(call.unwrap_or(node)).map_or(Span::NONE, Declaration::span);
        Diagnostic::error(Code::Cycle, span, "this needs itself, through a whole module, a validation or an import")
            .cure("name single outputs, as in `module.NAME.OUTPUT`, or remove one of the references")
    }
}
