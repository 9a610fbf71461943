//! Neutron's objects for which Heat has no id or another one, and what import leaves out of a port.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::{Cloud, Inquiry, at, is_empty, items, pair, text};
use crate::catalog::nova::SERVER;
use crate::catalog::objects::SECURITY_GROUP;
use crate::diagnostics::Code;
use crate::maps::HashSet;
use crate::openstack::Service::Network;
use crate::openstack::{Error, escaped};

type Id = Result<Option<String>, Error>;

const GATEWAY_PORT: &str = "network:router_gateway";
/// A distributed router has such a port in each subnet, beside its interface.
const SNAT_PORT: &str = "network:router_centralized_snat";

fn id_of(object: Option<&Value>) -> Option<String> {
    object.map(|object| text(object, "id").to_owned())
}

pub fn ports_of(inquiry: &Inquiry, device: &str) -> Result<Vec<Value>, Error> {
    // An empty filter would match every port that has no device.
    if device.is_empty() {
        return Ok(Vec::new());
    }
    inquiry.cloud.list(Network, &format!("ports?device_id={}", escaped(device)), "ports")
}

fn argument<'a>(inquiry: &'a Inquiry, name: &str) -> &'a str {
    inquiry.config(name).as_str().unwrap_or_default()
}

/// A port that Heat made for a server is named `<server>-port-<place>`.
fn live_port(inquiry: &Inquiry) -> Result<Value, Error> {
    let owner = &inquiry.wanted.owner;
    if !owner.builds(SERVER) {
        return inquiry.object(Network, "ports", "port");
    }
    let mut ports = ports_of(inquiry, inquiry.physical_id())?;
    let place = argument(inquiry, "name").rsplit('-').next().unwrap_or_default();
    if let Some(named) = ports.iter().find(|port| text(port, "name") == format!("{}-port-{place}", owner.name)) {
        return Ok(named.clone());
    }
    ports.retain(|port| text(port, "network_id") == argument(inquiry, "network_id"));
    Ok(<[Value; 1]>::try_from(ports).map(|[only]| only).unwrap_or_default())
}

pub fn port(inquiry: &Inquiry) -> Id {
    Ok(at(&live_port(inquiry)?, "id").as_str().map(str::to_owned))
}

pub fn is_same_address(one: &str, other: &str) -> bool {
    one == other || one.parse::<IpAddr>().is_ok_and(|one| other.parse() == Ok(one))
}

/// The blocks that the port fulfils, then its other addresses. Neutron adds those of IPv6 by itself.
pub fn fixed_ips(inquiry: &Inquiry) -> Result<Value, Error> {
    let blocks = items(inquiry.planned("fixed_ip"));
    let mut live = items(at(&live_port(inquiry)?, "fixed_ips")).to_vec();
    let fits = |block: &Value, live: &Value| {
        let holds = |key| text(block, key).is_empty() || is_same_address(text(block, key), text(live, key));
        holds("subnet_id") && holds("ip_address")
    };
    let pairs = pair(blocks, &mut live, |block| !text(block, "ip_address").is_empty(), fits);
    let fulfilled = pairs.into_iter().filter_map(|(block, partner)| partner.map(|_| block.clone()));
    let others = live.iter().filter(|other| !blocks.is_empty() && !text(other, "ip_address").contains(':'));
    let block = |other| json!({ "subnet_id": at(other, "subnet_id"), "ip_address": at(other, "ip_address") });
    Ok(fulfilled.chain(others.map(block)).collect())
}

pub fn security_groups(inquiry: &Inquiry) -> Result<Value, Error> {
    let written = inquiry.planned("security_group_ids");
    Ok(if is_empty(written) { written.clone() } else { at(&live_port(inquiry)?, "security_groups").clone() })
}

/// A flag that asks for an empty list holds only if the port's list is empty.
pub fn lacks(inquiry: &Inquiry, flag: &str, list: &str) -> Result<Value, Error> {
    match inquiry.planned(flag) {
        Value::Bool(true) => Ok(is_empty(at(&live_port(inquiry)?, list)).into()),
        other => Ok(other.clone()),
    }
}

pub fn prefix_length(inquiry: &Inquiry) -> Result<Value, Error> {
    if inquiry.config("prefix_length").is_null() {
        return Ok(Value::Null);
    }
    let subnet = inquiry.object(Network, "subnets", "subnet")?;
    Ok(text(&subnet, "cidr").parse::<IpNet>().ok().map(|cidr| cidr.prefix_len()).into())
}

/// The provider knows an interface by its port.
pub fn interface(inquiry: &Inquiry) -> Id {
    let ports = ports_of(inquiry, argument(inquiry, "router_id"))?;
    let is_it = |port: &&Value| match inquiry.config("port_id").as_str() {
        Some(id) => text(port, "id") == id,
        None => {
            ![GATEWAY_PORT, SNAT_PORT].contains(&text(port, "device_owner"))
                && items(at(port, "fixed_ips")).iter().any(|ip| text(ip, "subnet_id") == argument(inquiry, "subnet_id"))
        }
    };
    Ok(id_of(ports.iter().find(is_it)))
}

/// A route of a router or of a subnet.
pub fn route(inquiry: &Inquiry, holder: &str, list: &str) -> Id {
    let [id, destination, hop] =
        [&format!("{holder}_id"), "destination_cidr", "next_hop"].map(|name| argument(inquiry, name));
    if id.is_empty() {
        return Ok(None);
    }
    let live = inquiry.cloud.get(Network, &format!("{holder}s/{}", escaped(id)), holder)?;
    let is_it = |route: &Value| (text(route, "destination"), text(route, "nexthop")) == (destination, hop);
    Ok(items(at(&live, list)).iter().any(is_it).then(|| format!("{id}-route-{destination}-{hop}")))
}

/// The provider knows an association by its floating IP.
pub fn floating_ip(inquiry: &Inquiry) -> Id {
    let Some(address) = inquiry.config("floating_ip").as_str() else { return Ok(None) };
    let path = format!("floatingips?floating_ip_address={}", escaped(address));
    let found = inquiry.cloud.list(Network, &path, "floatingips")?;
    let bound = found.iter().find(|own| text(own, "port_id") == argument(inquiry, "port_id"));
    Ok(id_of(bound.or(found.first())))
}

fn rules_of(cloud: &Cloud, group: &str) -> Result<Vec<Value>, Error> {
    let group = cloud.get(Network, &format!("security-groups/{}", escaped(group)), "security_group")?;
    Ok(items(at(&group, "security_group_rules")).to_vec())
}

/// What a rule lets through, with the spellings that Neutron takes for the same made alike.
#[derive(PartialEq)]
struct Traffic {
    direction: String,
    ethertype: String,
    protocol: String,
    ports: [u64; 2],
    prefix: Option<IpNet>,
    group: String,
}

impl Traffic {
    fn of(rule: &Value) -> Self {
        let word = |key| text(rule, key).to_lowercase();
        let protocol = match (word("protocol").as_str(), word("ethertype").as_str()) {
            ("icmp" | "1", "ipv6") | ("icmpv6" | "58", _) => "ipv6-icmp".to_owned(),
            ("1", _) => "icmp".to_owned(),
            ("6", _) => "tcp".to_owned(),
            ("17", _) => "udp".to_owned(),
            (other, _) => other.to_owned(),
        };
        let ports = ["port_range_min", "port_range_max"].map(|key| at(rule, key).as_u64().unwrap_or_default());
        let prefix = word("remote_ip_prefix");
        let prefix = prefix.parse::<IpNet>().ok().or_else(|| prefix.parse::<IpAddr>().ok().map(IpNet::from));
        Self {
            direction: word("direction"),
            ethertype: word("ethertype"),
            protocol,
            ports: if ports == [1, 65535] { [0, 0] } else { ports },
            prefix: prefix.filter(|prefix| prefix.prefix_len() > 0),
            group: word("remote_group_id") + &word("remote_address_group_id"),
        }
    }

    /// Neutron gives each new group one such rule for each ethertype.
    fn is_default(&self) -> bool {
        let is_open = self.protocol.is_empty() && self.prefix.is_none() && self.group.is_empty();
        self.direction == "egress" && is_open
    }
}

/// Heat keeps no id for an inline rule.
pub fn rule(inquiry: &Inquiry) -> Id {
    let owner = &inquiry.wanted.owner;
    if !owner.builds(SECURITY_GROUP.resource) {
        return Ok(owner.physical_id.clone());
    }
    let wanted = Value::from(inquiry.wanted.config.clone());
    let mut alike = rules_of(inquiry.cloud, inquiry.physical_id())?;
    alike.retain(|rule| Traffic::of(rule) == Traffic::of(&wanted));
    let is_exact =
        |rule: &&Value| ["remote_ip_prefix", "protocol"].iter().all(|key| text(rule, key) == text(&wanted, key));
    Ok(id_of(alike.iter().find(is_exact).or(alike.first())))
}

/// The provider reads this only when it builds the group. A cloud may have other default rules, so it is no difference.
pub fn default_rules(inquiry: &Inquiry) -> Result<Value, Error> {
    let written = inquiry.planned("delete_default_rules");
    let rules = rules_of(inquiry.cloud, inquiry.physical_id())?;
    if *written != Value::Bool(true) && !rules.iter().any(|rule| Traffic::of(rule).is_default()) {
        let what = "the live group lacks the rules that allow all egress, and a replacement of it may have them";
        inquiry.warn(Code::Unmanaged, what, "set `delete_default_rules` if you ever replace it");
    }
    Ok(written.clone())
}

/// Each rule of a group that has none of the `managed` ids, in words.
pub fn unmanaged_rules(
    cloud: &Cloud,
    group: &str,
    keeps_defaults: bool,
    managed: &HashSet<&str>,
) -> Result<Vec<String>, Error> {
    let mut rules = rules_of(cloud, group)?;
    rules.retain(|rule| !(managed.contains(text(rule, "id")) || keeps_defaults && Traffic::of(rule).is_default()));
    let describe = |rule: &Value| {
        let keys = ["direction", "protocol", "port_range_min", "port_range_max", "remote_ip_prefix", "remote_group_id"];
        let values = keys.iter().map(|key| at(rule, key)).filter(|value| !value.is_null());
        let words: Vec<_> =
            values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
        format!("{} ({})", text(rule, "id"), words.join(" "))
    };
    Ok(rules.iter().map(describe).collect())
}
