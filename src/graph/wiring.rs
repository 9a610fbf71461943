//! Who names whom, among all the declarations of a stack. A module is here once for each call of it.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};

use super::mentions::{Mention, mentions};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::maps::{HashMap, HashSet};
use crate::model::{
    Check, Expr, Gap, Input, Item, Local, Module, ModuleCall, Need, Output, Party, Provider, Provisioner, Reference,
    Resource, Stack, Tie,
};

/// Modules that each call the next twice make a stack that doubles with every file.
const MOST_DECLARATIONS: usize = 500_000;
const MOST_NESTING: usize = 100;

#[derive(Clone, Copy, Debug)]
pub enum Declaration<'a> {
    Input(&'a Input),
    Local(&'a Local),
    Output(&'a Output),
    Resource(&'a Resource),
    Gap(&'a Gap),
    /// What a call settles before anything in its module starts: its repetition and `depends_on`.
    Opening(&'a ModuleCall, NodeIndex),
    /// The arguments of a module that is not at hand. Nothing tells which of its outputs they reach.
    Arguments(&'a ModuleCall, NodeIndex),
    Provider(&'a Provider),
    /// A call with all that is in its module.
    Call(&'a ModuleCall),
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex<'a> {
    pub declaration: Declaration<'a>,
    /// The [`Declaration::Call`] whose module holds it.
    pub parent: Option<NodeIndex>,
}

/// Leads from a declaration to one that it needs.
#[derive(Clone, Copy, Debug)]
pub enum Wire<'a> {
    Written {
        need: Need,
        span: Span,
        index: Option<&'a Expr>,
    },
    /// From a module's content to its opening, or from a call to the content. It has the call's span.
    Containment(Span),
}

pub struct Wiring<'a> {
    pub graph: DiGraph<Vertex<'a>, Wire<'a>>,
}

/// The declarations of one module under one call.
struct Scope<'a> {
    module: &'a Module,
    names: HashMap<Party, NodeIndex>,
    items: Vec<(NodeIndex, &'a Item)>,
    /// The places of the called modules' scopes, by their calls.
    called: HashMap<NodeIndex, usize>,
    openings: HashMap<NodeIndex, NodeIndex>,
    providers: Providers<'a>,
}

/// The configurations that a module can use, by name and alias.
type Providers<'a> = HashMap<(&'a str, Option<&'a str>), NodeIndex>;

/// A module that has no scope yet.
struct Pending<'a> {
    module: &'a Module,
    /// The call, its opening and its span.
    caller: Option<(NodeIndex, NodeIndex, Span)>,
    depth: usize,
    providers: Providers<'a>,
}

impl<'a> Wiring<'a> {
    /// A name that nothing declares gets no wire.
    pub fn of(stack: &'a Stack) -> Result<Self, Box<Diagnostic>> {
        let mut wiring = Self { graph: DiGraph::new() };
        let mut scopes = Vec::new();
        let root = Pending { module: &stack.root, caller: None, depth: 0, providers: Providers::default() };
        let mut pending = VecDeque::from([root]);
        while let Some(next) = pending.pop_front() {
            let depth = next.depth + 1;
            let mut scope = wiring.declare(next);
            for (vertex, item) in &scope.items {
                let Item::Call(call) = item else { continue };
                if wiring.graph.node_count() > MOST_DECLARATIONS || depth > MOST_NESTING {
                    return Err(Box::new(too_large(call.span)));
                }
                if let Some(module) = stack.called(call) {
                    let caller = scope.openings.get(vertex).map(|opening| (*vertex, *opening, call.span));
                    pending.push_back(Pending { module, caller, depth, providers: passed(call, &scope.providers) });
                    scope.called.insert(*vertex, scopes.len() + pending.len());
                }
            }
            scopes.push(scope);
        }
        for scope in &scopes {
            Joiner { wiring: &mut wiring, scopes: &scopes, scope }.join();
        }
        Ok(wiring)
    }

    fn declare(&mut self, Pending { module, caller, mut providers, .. }: Pending<'a>) -> Scope<'a> {
        let add = |graph: &mut DiGraph<_, _>, declaration| {
            let vertex = graph.add_node(Vertex { declaration, parent: caller.map(|(call, ..)| call) });
            if let Some((call, opening, span)) = caller {
                graph.add_edge(vertex, opening, Wire::Containment(span));
                graph.add_edge(call, vertex, Wire::Containment(span));
            }
            vertex
        };
        let graph = &mut self.graph;
        let (mut names, mut items, mut openings) = (HashMap::default(), Vec::new(), HashMap::default());
        for input in &module.inputs {
            names.insert(Party::Named(Reference::Input(input.name.clone())), add(graph, Declaration::Input(input)));
        }
        for item in module.items.iter().chain(&module.lookups) {
            let vertex = match item {
                Item::Local(local) => add(graph, Declaration::Local(local)),
                Item::Resource(resource) => add(graph, Declaration::Resource(resource)),
                Item::Gap(gap) => add(graph, Declaration::Gap(gap)),
                Item::Call(call) => {
                    let whole = add(graph, Declaration::Call(call));
                    let opening = add(graph, Declaration::Opening(call, whole));
                    graph.add_edge(whole, opening, Wire::Containment(call.span));
                    openings.insert(whole, opening);
                    whole
                }
            };
            names.extend(Party::of(item).map(|name| (name, vertex)));
            items.push((vertex, item));
        }
        for output in &module.outputs {
            names.insert(Party::Output(output.name.clone()), add(graph, Declaration::Output(output)));
        }
        for provider in &module.providers {
            let key = (provider.name.as_str(), provider.alias.as_deref());
            // An empty block in a called module stands for the caller's configuration.
            if !provider.body.0.is_empty() || !providers.contains_key(&key) {
                providers.insert(key, add(graph, Declaration::Provider(provider)));
            }
        }
        Scope { module, names, items, called: HashMap::default(), openings, providers }
    }

    pub fn vertex(&self, index: NodeIndex) -> Option<Vertex<'a>> {
        self.graph.node_weight(index).copied()
    }

    /// As Terraform writes it: `module.web.var.size`.
    pub fn address(&self, index: NodeIndex) -> String {
        let path = std::iter::successors(self.vertex(index), |vertex| self.vertex(vertex.parent?));
        let mut steps: Vec<_> = path.map(|vertex| vertex.declaration.address()).collect();
        steps.reverse();
        steps.join(".")
    }
}

impl Declaration<'_> {
    fn address(self) -> String {
        match self {
            Self::Input(input) => format!("var.{}", input.name),
            Self::Local(local) => format!("local.{}", local.name),
            Self::Output(output) => format!("output.{}", output.name),
            Self::Resource(resource) => resource.address.to_string(),
            Self::Gap(gap) => format!("{}.{}", gap.outline.type_name, gap.outline.name),
            Self::Opening(call, _) => format!("module.{} (start)", call.label),
            Self::Arguments(call, _) => format!("module.{} (arguments)", call.label),
            Self::Call(call) => format!("module.{}", call.label),
            Self::Provider(Provider { name, alias: None, .. }) => format!("provider.{name}"),
            Self::Provider(Provider { name, alias: Some(alias), .. }) => format!("provider.{name}.{alias}"),
        }
    }
}

fn passed<'a>(call: &'a ModuleCall, own: &Providers<'a>) -> Providers<'a> {
    let mut providers = own.clone();
    providers.retain(|(_, alias), _| alias.is_none());
    for each in &call.providers {
        let inner = (each.inner.name.as_str(), each.inner.alias.as_deref());
        providers.remove(&inner);
        providers.extend(own.get(&(&each.outer.name, each.outer.alias.as_deref())).map(|vertex| (inner, *vertex)));
    }
    providers
}

fn too_large(span: Span) -> Diagnostic {
    let cause = format!("the modules hold over {MOST_DECLARATIONS} declarations, or are over {MOST_NESTING} deep");
    Diagnostic::error(Code::Limit, span, cause).cure("split the stack, or repeat a module with `count` or `for_each`")
}

/// Adds the wires that are written in one scope.
struct Joiner<'a, 'w> {
    wiring: &'w mut Wiring<'a>,
    scopes: &'w [Scope<'a>],
    scope: &'w Scope<'a>,
}

impl<'a> Joiner<'a, '_> {
    fn join(&mut self) {
        let scope = self.scope;
        for &(vertex, item) in &scope.items {
            match item {
                Item::Local(local) => self.read(vertex, [&local.value], local.span),
                Item::Resource(resource) => self.resource(vertex, resource),
                Item::Call(call) => self.call(vertex, call),
                Item::Gap(gap) => self.gap(vertex, gap),
            }
        }
        for output in &scope.module.outputs {
            let Some(&vertex) = scope.names.get(&Party::Output(output.name.clone())) else { continue };
            self.read(vertex, [&output.value], output.span);
            self.read(vertex, output.preconditions.iter().flat_map(Check::expressions), output.span);
            self.wait(vertex, &output.depends_on, output.span);
        }
        for provider in &scope.module.providers {
            let Some(&vertex) = scope.providers.get(&(&provider.name, provider.alias.as_deref())) else { continue };
            self.read(vertex, provider.for_each.iter().chain(provider.body.expressions()), provider.span);
        }
    }

    fn resource(&mut self, vertex: NodeIndex, resource: &'a Resource) {
        // These run once the instance exists, so they may name their own resource.
        let connection = resource.connection.iter().flat_map(|block| block.body.expressions());
        let late: HashSet<*const Expr> = connection
            .chain(resource.provisioners.iter().flat_map(Provisioner::expressions))
            .chain(resource.lifecycle.postconditions.iter().flat_map(Check::expressions))
            .map(std::ptr::from_ref)
            .collect();
        for expr in resource.expressions() {
            let is_late = late.contains(&std::ptr::from_ref(expr));
            for mention in mentions(expr) {
                if !is_late || self.named(mention.reference) != Some(vertex) {
                    self.wire(vertex, mention, Need::Value, resource.span);
                }
            }
        }
        self.wait(vertex, &resource.depends_on, resource.span);
        if let Some(&provider) = self.scope.providers.get(&resource.provider_name()) {
            let wire = Wire::Written { need: Need::Order, span: resource.span, index: None };
            self.wiring.graph.add_edge(vertex, provider, wire);
        }
    }

    fn call(&mut self, whole: NodeIndex, call: &'a ModuleCall) {
        let opening = self.start_of(whole);
        self.read(opening, call.repetition.expressions(), call.span);
        self.wait(opening, &call.depends_on, call.span);
        let parent = self.wiring.vertex(whole).and_then(|vertex| vertex.parent);
        let unplaced = self.wiring.graph.add_node(Vertex { declaration: Declaration::Arguments(call, whole), parent });
        for argument in &call.arguments {
            let input = self.inside(whole, &Party::Named(Reference::Input(argument.name.clone())));
            self.read(input.unwrap_or(unplaced), [&argument.value], call.span);
        }
    }

    fn gap(&mut self, vertex: NodeIndex, gap: &'a Gap) {
        self.read(vertex, gap.outline.repetition.expressions(), gap.span);
        let wire = |tie: &Tie| Wire::Written { need: tie.need, span: tie.span, index: None };
        for tie in &gap.outline.needs {
            if let Some(&needed) = self.scope.names.get(&tie.party) {
                self.wiring.graph.add_edge(vertex, needed, wire(tie));
            }
        }
        for tie in &gap.outline.needed_by {
            if let Some(user) = self.scope.names.get(&tie.party).map(|user| self.start_of(*user)) {
                self.wiring.graph.add_edge(user, vertex, wire(tie));
            }
        }
    }

    fn start_of(&self, vertex: NodeIndex) -> NodeIndex {
        self.scope.openings.get(&vertex).copied().unwrap_or(vertex)
    }

    fn inside(&self, call: NodeIndex, name: &Party) -> Option<NodeIndex> {
        self.scopes.get(*self.scope.called.get(&call)?)?.names.get(name).copied()
    }

    fn named(&self, reference: &Reference) -> Option<NodeIndex> {
        self.scope.names.get(&Party::Named(reference.clone())).copied()
    }

    fn read(&mut self, user: NodeIndex, exprs: impl IntoIterator<Item = &'a Expr>, around: Span) {
        exprs.into_iter().flat_map(mentions).for_each(|mention| self.wire(user, mention, Need::Value, around));
    }

    fn wait(&mut self, user: NodeIndex, awaited: &'a [Expr], around: Span) {
        awaited.iter().flat_map(mentions).for_each(|mention| self.wire(user, mention, Need::Order, around));
    }

    fn wire(&mut self, user: NodeIndex, mention: Mention<'a>, need: Need, around: Span) {
        let Some(named) = self.named(mention.reference) else { return };
        let output = mention.attribute.and_then(|name| self.inside(named, &Party::Output(name.to_owned())));
        let index = mention.index.filter(|_| mention.reference.is_built());
        let wire = Wire::Written { need, span: mention.span.or(around), index };
        self.wiring.graph.add_edge(user, output.unwrap_or(named), wire);
    }
}
