//! What particular types demand beyond their schema.

use super::combinations::Test::{Empty, Filled, Given};
use super::combinations::{Breach, COMBINATIONS, Combination};
use super::findings::Weight;
use super::formats;
use super::node::{Content, Node};
use super::stack::Stack;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::schema;

impl Stack<'_> {
    pub fn check_type_rules(&self, ty: &str, properties: &Node, weight: Weight) {
        for (_, inner, combinations) in COMBINATIONS.iter().filter(|(name, ..)| *name == ty) {
            let Some(node) = inner.map_or(Some(properties), |inner| properties.get(inner)) else { continue };
            for map in node.items().iter().chain([node]) {
                for combination in *combinations {
                    self.check_combination(combination, inner.unwrap_or(ty), map, weight);
                }
            }
        }
        let mistakes = match ty {
            "OS::Nova::Server" => vec![boot_source(properties), groups_with_port(properties), lone_network(properties)],
            "OS::Neutron::Net" => vec![value_specs(ty, properties)],
            "OS::Neutron::Subnet" => vec![gateway(properties), ipv6_modes(properties)],
            "OS::Neutron::SecurityGroup" => vec![reserved_name(properties)],
            "OS::Heat::RandomString" => vec![minimums(properties)],
            "OS::Heat::SoftwareDeployment" | "OS::Heat::StructuredDeployment" => vec![self.deaf_server(properties)],
            "OS::Cinder::Volume" if Empty("backup_id").holds(properties) => {
                let sources = Combination::Exclusive(&[Filled("image"), Filled("snapshot_id"), Filled("source_volid")]);
                return self.check_combination(&sources, ty, properties, weight);
            }
            _ => return,
        };
        for (node, diagnostic) in mistakes.into_iter().flatten() {
            self.report(node.severity(weight), diagnostic);
        }
    }

    fn check_combination(&self, combination: &Combination, owner: &str, map: &Node, weight: Weight) {
        let Some(Breach { code, tests, cause, cure }) = combination.breach(owner, map) else { return };
        let values = tests.iter().filter(|test| !matches!(test, Given(_))).filter_map(|test| map.get(test.property()));
        let severity = values.map(|node| node.severity(weight)).min().unwrap_or(map.severity(weight));
        let nodes = tests.iter().filter_map(|test| map.get(test.property()));
        // A default has no place.
        let mut spans = nodes.map(|node| node.key_span).filter(|span| *span != Span::NONE);
        let diagnostic = Diagnostic::error(code, spans.next().unwrap_or(map.key_span), cause).cure(cure);
        self.report(severity, spans.fold(diagnostic, |diagnostic, span| diagnostic.related(span, "the other one")));
    }

    fn deaf_server<'n>(&self, deployment: &'n Node) -> Mistake<'n> {
        let server = deployment.get("server")?;
        let Content::Id(name) = &server.content else { return None };
        self.built.get(name.as_str())?.user_data_format.as_ref().filter(|format| *format != "SOFTWARE_CONFIG")?;
        let cause = format!("the server `{name}` does not listen for deployments");
        mistake(Code::BadValue, server, &cause, "give that server `user_data_format: SOFTWARE_CONFIG`")
    }
}

type Mistake<'a> = Option<(&'a Node, Diagnostic)>;

fn mistake<'a>(code: Code, node: &'a Node, cause: &str, cure: &str) -> Mistake<'a> {
    Some((node, Diagnostic::error(code, node.key_span, cause).cure(cure)))
}

/// The maps in a list property, if it is known which there are and which keys each has.
fn maps<'a>(properties: &'a Node, name: &str) -> Option<&'a [Node]> {
    let is_settled =
        |item: &Node| matches!(&item.content, Content::Map(entries) if entries.values().all(Node::is_present));
    match properties.get(name).map(|list| &list.content) {
        Some(Content::List(items)) if items.iter().all(is_settled) => Some(items),
        _ => properties.lacks(name).then_some(&[]),
    }
}

fn boot_source(server: &Node) -> Mistake<'_> {
    let mut sources: Vec<_> = server.get("image").into_iter().collect();
    for device in maps(server, "block_device_mapping_v2")? {
        let has_content = ["volume_id", "snapshot_id", "image"].into_iter().any(|name| Given(name).holds(device));
        if has_content && device.get("boot_index").map_or(Some(0), Node::integer)? == 0 {
            sources.push(device);
        }
    }
    let may_be_root = |device: &Node| device.get("device_name").and_then(Node::text).is_none_or(|name| name == "vda");
    match sources.as_slice() {
        [] if !maps(server, "block_device_mapping")?.iter().any(may_be_root) => {
            let cure = "give `image`, or a volume in `block_device_mapping_v2`";
            mistake(Code::MissingProperty, server, "this server has nothing to boot from", cure)
        }
        [first, second, ..] if first.is_present() => {
            let cure = "give the other devices `boot_index: -1`, or remove the server's `image`";
            mistake(Code::ConflictingProperties, second, "this server has more than one source to boot from", cure)
        }
        _ => None,
    }
}

fn groups_with_port(server: &Node) -> Mistake<'_> {
    let groups = server.get("security_groups").filter(|groups| groups.is_filled() == Some(true))?;
    server.get("networks")?.items().iter().find(|network| Given("port").holds(network))?;
    let cause = "`security_groups` cannot go with a `port` in `networks`";
    mistake(Code::ConflictingProperties, groups, cause, "set the security groups on the port")
}

fn lone_network(server: &Node) -> Mistake<'_> {
    let networks = maps(server, "networks").filter(|networks| networks.len() > 1)?;
    let automatic = networks.iter().find(|network| Filled("allocate_network").holds(network))?;
    let cause = "`allocate_network` cannot go with other networks";
    mistake(Code::ConflictingProperties, automatic, cause, "make it the only item of `networks`")
}

fn value_specs<'a>(ty: &str, network: &'a Node) -> Mistake<'a> {
    let specs = network.get("value_specs")?;
    let mut names = schema::resource_type(ty)?.properties.keys();
    let (name, spec) = names.find_map(|name| Some((name, specs.get(name).filter(|spec| spec.is_present())?)))?;
    mistake(Code::BadValue, spec, &format!("`value_specs` cannot hold `{name}`"), "make it a property of the network")
}

fn gateway(subnet: &Node) -> Mistake<'_> {
    let gateway = subnet.get("gateway_ip")?;
    gateway.text().filter(|text| !matches!(*text, "" | "~" | "auto") && !formats::is_address(text))?;
    mistake(Code::BadValue, gateway, "`gateway_ip` is not an IP address", "give an address, or null for no gateway")
}

fn ipv6_modes(subnet: &Node) -> Mistake<'_> {
    let (advertised, addressing) = (subnet.get("ipv6_ra_mode")?, subnet.get("ipv6_address_mode")?);
    (advertised.text()? != addressing.text()?).then_some(())?;
    let cause = "`ipv6_ra_mode` differs from `ipv6_address_mode`";
    mistake(Code::ConflictingProperties, advertised, cause, "give both the same value")
}

fn reserved_name(group: &Node) -> Mistake<'_> {
    let name = group.get("name").filter(|name| name.text() == Some("default"))?;
    mistake(
        Code::BadValue,
        name,
        "Neutron keeps this name for a project's default security group",
        "choose another name",
    )
}

fn minimums(random: &Node) -> Mistake<'_> {
    let sets = maps(random, "character_classes")?.iter().chain(maps(random, "character_sequences")?);
    let needed = sets.filter_map(|set| set.get("min")?.integer()).fold(0, i128::saturating_add);
    (needed > random.get("length")?.integer()?).then_some(())?;
    let cause = "the minimum counts of characters add up to more than `length`";
    mistake(Code::ConflictingProperties, random, cause, "raise `length` or lower the minimums")
}
