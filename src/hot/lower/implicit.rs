//! The dependencies that Heat adds by itself, and that no reference shows.

use std::collections::BTreeSet;

use petgraph::algo::{DfsSpace, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION, PORT_FORWARDING, ROUTER_INTERFACE, ROUTER_ROUTE};
use crate::catalog::nova::SERVER;
use crate::catalog::objects::{NETWORK, PORT, ROUTER, SUBNET};
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{BodyItem, Expr, ExprKind, Item, Mode, Module, Reference, Repetition, Resource};

/// What an expression that gives an object comes down to. Two that share an origin may give the same object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Origin {
    Named(Reference),
    Literal(String),
}

type Origins = HashSet<Origin>;

struct Survey<'a> {
    by_reference: HashMap<Reference, &'a Item>,
    lookups: HashSet<Reference>,
    /// The places of the subnets, by each origin of their networks.
    subnets: HashMap<Origin, Vec<usize>>,
    has_repeated_subnet: bool,
    /// What the calls of modules are given.
    passed_on: HashSet<&'a Reference>,
    interfaces: Vec<(usize, &'a Resource)>,
    modules: &'a IndexMap<String, Module>,
}

pub fn add_dependencies(items: &mut [Item], lookups: &[Item], modules: &IndexMap<String, Module>) {
    let survey = Survey::new(items, lookups, modules);
    let wanted: Vec<(usize, usize)> = items
        .iter()
        .enumerate()
        .flat_map(|(user, item)| survey.awaited(item).into_iter().map(move |awaited| (user, awaited)))
        .collect();
    let sole_subnets: HashMap<usize, usize> =
        items.iter().enumerate().filter_map(|(user, item)| Some((user, survey.sole_subnet(item)?))).collect();
    if wanted.is_empty() {
        return;
    }
    let mut graph = graph_of(items, lookups);
    let tangled = in_cycles(&graph, &wanted);
    let mut space = DfsSpace::new(&graph);
    for (user, awaited) in wanted {
        // The rules err towards waiting, so one may run against the author's own order.
        if tangled.contains(&user)
            && has_path_connecting(&graph, NodeIndex::new(awaited), NodeIndex::new(user), Some(&mut space))
        {
            continue;
        }
        graph.add_edge(NodeIndex::new(user), NodeIndex::new(awaited), ());
        let reference = items.get(awaited).and_then(Item::reference);
        if let (Some(Item::Resource(port)), Some(subnet)) = (items.get_mut(user), &reference)
            && sole_subnets.get(&user) == Some(&awaited)
        {
            name_subnet(port, subnet);
        }
        if let Some(depends_on) = items.get_mut(user).and_then(Item::depends_on_mut) {
            depends_on.extend(reference.map(Expr::from));
        }
    }
}

/// The places that would lie on a cycle if every wanted dependency were added.
fn in_cycles(graph: &DiGraph<(), ()>, wanted: &[(usize, usize)]) -> HashSet<usize> {
    let mut whole = graph.clone();
    whole.extend_with_edges(wanted.iter().map(|(user, awaited)| (NodeIndex::new(*user), NodeIndex::new(*awaited))));
    let knots = kosaraju_scc(&whole).into_iter().filter(|knot| knot.len() > 1);
    knots.flatten().map(NodeIndex::index).collect()
}

/// Older providers need the subnet beside a fixed address.
fn name_subnet(port: &mut Resource, subnet: &Reference) {
    for item in &mut port.body.0 {
        if let BodyItem::Block(block) = item
            && block.name == "fixed_ip"
            && block.body.get("subnet_id").is_none()
        {
            block.body.set("subnet_id", Expr::from(subnet.clone()).attribute("id"));
            block.body.0.rotate_right(1);
        }
    }
}

fn graph_of(items: &[Item], lookups: &[Item]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let all: Vec<(&Item, NodeIndex)> = items.iter().chain(lookups).map(|item| (item, graph.add_node(()))).collect();
    let nodes: HashMap<Reference, NodeIndex> =
        all.iter().filter_map(|(item, node)| Some((item.reference()?, *node))).collect();
    for (item, node) in all {
        let read = item.expressions().into_iter().flat_map(Expr::references);
        for needed in read.chain(item.depends_on()).filter_map(|reference| nodes.get(reference)) {
            graph.add_edge(node, *needed, ());
        }
    }
    graph
}

impl<'a> Survey<'a> {
    fn new(items: &'a [Item], lookups: &'a [Item], modules: &'a IndexMap<String, Module>) -> Self {
        let of_type = |type_name: &'static str| {
            items.iter().enumerate().filter_map(move |(place, item)| match item {
                Item::Resource(resource) if resource.address.type_name == type_name => Some((place, resource)),
                _ => None,
            })
        };
        let calls = items.iter().filter(|item| matches!(item, Item::Call(_)));
        let mut survey = Self {
            by_reference: items.iter().chain(lookups).filter_map(|item| Some((item.reference()?, item))).collect(),
            lookups: lookups.iter().filter_map(Item::reference).collect(),
            subnets: HashMap::default(),
            has_repeated_subnet: of_type(SUBNET.resource)
                .any(|(_, subnet)| subnet.address.mode == Mode::Managed && subnet.repetition != Repetition::Once),
            passed_on: calls.flat_map(Item::expressions).flat_map(Expr::references).collect(),
            interfaces: of_type(ROUTER_INTERFACE).collect(),
            modules,
        };
        for (place, subnet) in of_type(SUBNET.resource) {
            for origin in survey.origins(subnet.body.get("network_id")) {
                survey.subnets.entry(origin).or_default().push(place);
            }
        }
        survey
    }

    /// The places of the items that `item` must wait for.
    fn awaited(&self, item: &Item) -> Vec<usize> {
        let resource = match item {
            Item::Resource(resource) => resource,
            // Heat adds nothing here, and gets away with it because a nested stack is slow to start.
            Item::Call(call) => {
                let mut awaited = self.subnets_of(&self.origins(call.arguments.iter().map(|argument| &argument.value)));
                if call.module.as_ref().is_some_and(|module| self.binds_floating_ip(module, &mut HashSet::default())) {
                    awaited.extend(self.interfaces.iter().map(|(place, _)| place));
                }
                return awaited;
            }
            Item::Local(_) | Item::Gap(_) => return Vec::new(),
        };
        let argument = |name| self.origins(resource.body.get(name));
        match resource.address.type_name.as_str() {
            SERVER => {
                let nics = resource.body.blocks("network").flat_map(|nic| {
                    let source = nic.dynamic.iter().map(|dynamic| &dynamic.for_each);
                    source.chain(nic.body.get("uuid")).chain(nic.body.get("name"))
                });
                self.subnets_of(&self.origins(nics))
            }
            name if name == PORT.resource => self.subnets_of(&argument("network_id")),
            name if name == ROUTER.resource => self.subnets_of(&argument("external_network_id")),
            FLOATING_IP => {
                let mut awaited = self.subnets_of(&argument("pool"));
                awaited.extend(self.interfaces_for(resource));
                awaited
            }
            FLOATING_IP_ASSOCIATION | PORT_FORWARDING => self.interfaces_for(resource),
            ROUTER_ROUTE => {
                let router = argument("router_id");
                let is_on_router = |(_, interface): &&(usize, &Resource)| {
                    !self.origins(interface.body.get("router_id")).is_disjoint(&router)
                };
                self.interfaces.iter().filter(is_on_router).map(|(place, _)| *place).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The place of the only subnet that a port's network has, if this module builds both and passes neither on.
    fn sole_subnet(&self, item: &Item) -> Option<usize> {
        let Item::Resource(port) = item else { return None };
        port.body.blocks("fixed_ip").find(|block| block.body.get("subnet_id").is_none())?;
        let network = self.built_network(port)?;
        let [subnet] = self.subnets_of(&Origins::from_iter([Origin::Named(network.clone())]))[..] else { return None };
        let may_have_more = self.has_repeated_subnet || self.passed_on.contains(&network);
        (port.address.type_name == PORT.resource && !may_have_more).then_some(subnet)
    }

    fn subnets_of(&self, network: &Origins) -> Vec<usize> {
        let places: BTreeSet<_> = network.iter().filter_map(|origin| self.subnets.get(origin)).flatten().collect();
        places.into_iter().copied().collect()
    }

    /// The router interfaces that may be what connects a floating IP's port to the outside.
    fn interfaces_for(&self, floating_ip: &Resource) -> Vec<usize> {
        let Some(port) = floating_ip.body.get("port_id").or(floating_ip.body.get("internal_port_id")) else {
            return Vec::new();
        };
        let network = self.network_of(port);
        let may_connect = |(_, interface): &&(usize, &Resource)| {
            let own =
                interface.body.get("subnet_id").or(interface.body.get("port_id")).and_then(|end| self.network_of(end));
            own.zip(network.as_ref()).is_none_or(|(own, network)| own == *network)
        };
        self.interfaces.iter().filter(may_connect).map(|(place, _)| *place).collect()
    }

    /// The network of a port or a subnet, if this module builds both.
    fn network_of(&self, id: &Expr) -> Option<Reference> {
        let Item::Resource(resource) = self.by_reference.get(id.references().next()?)? else { return None };
        self.built_network(resource)
    }

    fn built_network(&self, resource: &Resource) -> Option<Reference> {
        let network = resource.body.get("network_id")?.references().next()?;
        let is_built = matches!(network, Reference::Resource(address) if address.type_name == NETWORK.resource);
        (is_built && !self.lookups.contains(network)).then(|| network.clone())
    }

    fn binds_floating_ip(&self, module: &'a str, seen: &mut HashSet<&'a str>) -> bool {
        let binds = |item: &'a Item| match item {
            Item::Resource(resource) => {
                matches!(resource.address.type_name.as_str(), FLOATING_IP | FLOATING_IP_ASSOCIATION)
                    && resource.body.get("port_id").is_some()
            }
            Item::Call(call) => {
                call.module.as_ref().is_some_and(|module| seen.insert(module) && self.binds_floating_ip(module, seen))
            }
            Item::Local(_) | Item::Gap(_) => false,
        };
        self.modules.get(module).is_some_and(|module| module.items.iter().any(binds))
    }

    fn origins<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Origins {
        let mut found = Origins::default();
        let mut pending: Vec<&Expr> = exprs.into_iter().collect();
        let mut followed = HashSet::default();
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Text(text) if !text.is_empty() => drop(found.insert(Origin::Literal(text.clone()))),
                // A condition picks among objects, and gives none.
                ExprKind::Conditional(_, then, otherwise) => pending.extend([&**then, &**otherwise]),
                ExprKind::Reference(reference) => match self.by_reference.get(reference) {
                    Some(item) if matches!(item, Item::Local(_)) || self.lookups.contains(reference) => {
                        pending.extend(item.expressions().into_iter().filter(|_| !followed.contains(reference)));
                        followed.insert(reference);
                    }
                    _ if matches!(reference, Reference::Input(_) | Reference::Resource(_) | Reference::Module(_)) => {
                        found.insert(Origin::Named(reference.clone()));
                    }
                    _ => {}
                },
                _ => pending.extend(expr.parts()),
            }
        }
        found
    }
}
