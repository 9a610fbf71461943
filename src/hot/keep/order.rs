//! The order in which Heat builds a template's resources, with the dependencies that it adds by itself.

use petgraph::Direction;
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;

use super::choice::innermost;
use super::reads::{self, REFERENCES};
use super::roles;
use crate::hot::template::{Resource, Template};
use crate::maps::IndexSet;
use crate::model::HeatFunction as Heat;

/// An edge leads from a resource to one that it needs.
pub struct Order<'a>(DiGraphMap<&'a str, ()>);

impl<'a> Order<'a> {
    pub fn of(template: &'a Template) -> Self {
        let mut graph = DiGraphMap::new();
        for (name, resource) in &template.resources {
            graph.add_node(name.as_str());
            let awaited = resource.depends_on.iter().map(|name| name.value.as_str());
            let named = reads::names(reads::of_resource(resource), &REFERENCES).into_iter().chain(awaited);
            for needed in named.filter(|needed| template.resources.contains_key(*needed)) {
                graph.add_edge(name.as_str(), needed, ());
            }
        }
        for (user, needed) in implicit(template) {
            // The rules err towards waiting, so one may run against the author's own order.
            if !has_path_connecting(&graph, needed, user, None) {
                graph.add_edge(user, needed, ());
            }
        }
        Self(graph)
    }

    pub fn needs(&self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.neighbors(name)
    }

    /// These, and all that is built before one of them.
    pub fn before(&self, names: impl IntoIterator<Item = &'a str>) -> IndexSet<&'a str> {
        self.reach(names, Direction::Outgoing)
    }

    /// These, and all that is built after one of them.
    pub fn after(&self, names: impl IntoIterator<Item = &'a str>) -> IndexSet<&'a str> {
        self.reach(names, Direction::Incoming)
    }

    fn reach(&self, names: impl IntoIterator<Item = &'a str>, direction: Direction) -> IndexSet<&'a str> {
        let (mut found, mut done) = (IndexSet::from_iter(names), 0);
        while let Some(name) = found.get_index(done).copied() {
            found.extend(self.0.neighbors_directed(name, direction));
            done += 1;
        }
        found
    }
}

/// Each user with what it needs and does not name: a subnet of its network, and the router's way to the outside.
fn implicit(template: &Template) -> Vec<(&str, &str)> {
    let mentions = |exprs| reads::mentions(template, exprs, &[Heat::GetResource, Heat::GetAttr, Heat::GetParam]);
    let of_types = |types: &'static [&'static str]| {
        let is_listed =
            move |resource: &Resource| innermost(resource).builtin_name().is_some_and(|it| types.contains(&it));
        template.resources.iter().filter(move |(_, resource)| is_listed(resource))
    };
    let subnets: Vec<_> = of_types(&["OS::Neutron::Subnet"])
        .map(|(name, subnet)| {
            let network = ["network", "network_id"].map(|property| reads::property(innermost(subnet), property));
            (name.as_str(), mentions(network.into_iter().flatten().collect()))
        })
        .collect();
    let links: Vec<_> = of_types(&["OS::Neutron::RouterInterface", "OS::Neutron::RouterGateway"]).collect();

    let mut found = Vec::new();
    for (name, resource) in template.resources.iter().filter(|(_, resource)| !roles::is_copyable(resource)) {
        let definition = innermost(resource);
        if definition.builtin_name() != Some("OS::Neutron::Subnet") {
            let own = mentions(vec![&resource.definition.properties]);
            let shared = subnets.iter().filter(|(_, network)| !network.is_disjoint(&own));
            found.extend(shared.map(|(subnet, _)| (name.as_str(), *subnet)));
        }
        // A nested template may hold anything.
        if roles::is_floating_ip(definition) || definition.builtin_name().is_none_or(|it| it.contains("ExtraRoute")) {
            found.extend(links.iter().map(|(link, _)| (name.as_str(), link.as_str())));
        }
    }
    found
}
