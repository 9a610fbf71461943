//! No firewall comes out wider than it went in, whatever is allowed. Each side is judged by its own cloud's rules.

use std::fs;
use std::net::IpAddr;
use std::path::Path;

use serde_json::Value;

use crate::sources::{Cloud, Firewall, GROUPS, Group, Random, Remote, Rule};
use crate::{run, said};

const CASES: u64 = 40;

#[derive(Clone, Copy, Debug)]
struct Packet {
    is_ingress: bool,
    protocol: &'static str,
    port: u16,
    address: IpAddr,
    /// The group of the server at the other end.
    group: Option<usize>,
}

fn packets() -> Vec<Packet> {
    let mut all = Vec::new();
    for address in ["10.1.2.3", "10.9.9.9", "198.51.100.7", "2001:db8::1", "fd00::1"].map(|text| text.parse().unwrap())
    {
        for protocol in ["tcp", "udp", "icmp", "gre"] {
            for port in [21, 22, 23, 79, 80, 81, 443, 444, 1024, 1025] {
                for group in [None, Some(0), Some(1)] {
                    all.extend([true, false].map(|is_ingress| Packet { is_ingress, protocol, port, address, group }));
                }
            }
        }
    }
    all
}

fn matches(rule: &Rule, packet: Packet) -> bool {
    (rule.is_ingress, rule.is_v6) == (packet.is_ingress, packet.address.is_ipv6())
        && rule.protocol.as_ref().is_none_or(|protocol| protocol == packet.protocol)
        && (rule.ports.is_empty() || rule.ports.iter().any(|(first, last)| (*first..=*last).contains(&packet.port)))
        && rule.remote.is_none_or(|remote| match remote {
            Remote::Range(range) => range.contains(&packet.address),
            Remote::Group(group) => packet.group == Some(group),
        })
}

fn passes(firewall: &Firewall, packet: Packet) -> bool {
    if firewall.attached.is_empty() && firewall.cloud == Cloud::DigitalOcean {
        return true;
    }
    let groups = || firewall.attached.iter().map(|place| (*place, &firewall.groups[*place]));
    let mut matching = groups().flat_map(|(_, group)| &group.rules).filter(|rule| matches(rule, packet));
    let decisive = match firewall.cloud {
        Cloud::Huawei => matching.min_by_key(|rule| (rule.priority, rule.allows)),
        Cloud::OpenStack | Cloud::Tencent | Cloud::DigitalOcean => matching.next(),
    };
    let by_default = |(place, group): (usize, &Group)| {
        group.keeps_defaults && (!packet.is_ingress || firewall.cloud == Cloud::Huawei && packet.group == Some(place))
    };
    decisive.map_or_else(|| groups().any(by_default), |rule| rule.allows)
}

/// The firewall of a result. A group that the user is asked for is left out, as the source's default group is.
fn read_result(folder: &Path, input: &str, cloud: Cloud) -> Firewall {
    let output = run(folder, &format!("eval {input} --format json"));
    assert!(output.status.success(), "{}", said(&output));
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    let of_type = |ending: &str| -> Vec<(&String, &Value)> {
        let is_wanted = |address: &str, each: &Value| {
            !address.starts_with("data.") && each["type"].as_str().unwrap().trim_end_matches("_v2").ends_with(ending)
        };
        let all = document["resources"].as_object().unwrap().iter().filter(|(address, each)| is_wanted(address, each));
        all.map(|(address, each)| (address, &each["arguments"])).collect()
    };
    let built = of_type("_secgroup");
    let place_of = |arguments: &Value| arguments["name"].as_str().unwrap()[1..].parse().unwrap_or(GROUPS);
    let find = |id: &Value| {
        built.iter().find(|(address, _)| id["$unknown"] == format!("{address}.id")).map(|(_, each)| place_of(each))
    };

    let mut groups = vec![Group::default(); GROUPS + 1];
    for (_, group) in &built {
        groups[place_of(group)].keeps_defaults = group["delete_default_rules"] != true;
    }
    for (_, rule) in of_type("_secgroup_rule") {
        let port = |name: &str| rule[name].as_u64().map(|port| port as u16);
        let range = rule["remote_ip_prefix"].as_str().map(|range| Remote::Range(range.parse().unwrap()));
        groups[find(&rule["security_group_id"]).unwrap()].rules.push(Rule {
            is_ingress: rule["direction"] == "ingress",
            is_v6: rule["ethertype"] == "IPv6",
            protocol: rule["protocol"].as_str().map(str::to_owned),
            ports: port("port_range_min").zip(port("port_range_max")).into_iter().collect(),
            remote: range.or(find(&rule["remote_group_id"]).map(Remote::Group)),
            allows: true,
            priority: 1,
        });
    }
    let holder = of_type(if cloud == Cloud::Huawei { "_compute_instance" } else { "_port" })[0].1;
    let ids = holder["security_group_ids"].as_array().unwrap();
    assert!(!ids.is_empty() && ids.iter().all(|id| id["$unknown"].is_string()), "{holder} may get a default group");
    Firewall { cloud, groups, attached: ids.iter().filter_map(find).collect() }
}

fn never_widens(from: Cloud, targets: &[(&str, &str, Cloud)]) {
    let (packets, mut converted) = (packets(), 0);
    for seed in 0..CASES {
        let source = Random(fastrand::Rng::with_seed(seed)).firewall(from);
        let (flags, input, cloud) = targets[seed as usize % targets.len()];
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("main.tf"), source.terraform()).unwrap();
        let output = run(folder.path(), &format!("convert . {flags} --allow all -o out"));
        let context = format!("seed {seed}, {flags}:\n{}\n{}", source.terraform(), said(&output));
        if !output.status.success() {
            assert!(said(&output).contains("loss: "), "{context}");
            continue;
        }
        converted += 1;
        let result = read_result(folder.path(), input, cloud);
        for packet in &packets {
            let (before, after) = (passes(&source, *packet), passes(&result, *packet));
            assert!(before || !after, "{packet:?} now passes; {context}");
            // A droplet has no IPv6 address unless it asks for one.
            assert!(
                after || !before || from == Cloud::DigitalOcean && packet.address.is_ipv6(),
                "{packet:?} is now stopped; {context}"
            );
        }
    }
    assert!(converted * 3 >= CASES, "only {converted} convert");
}

const HUAWEI: (&str, &str, Cloud) = ("--to terraform --cloud huawei", "out", Cloud::Huawei);
const OPENSTACK: (&str, &str, Cloud) = ("--to terraform --cloud openstack", "out", Cloud::OpenStack);
const HOT: (&str, &str, Cloud) = ("--to hot", "out/template.yaml", Cloud::OpenStack);

#[test]
fn from_openstack() {
    never_widens(Cloud::OpenStack, &[HUAWEI]);
}

#[test]
fn from_huawei() {
    never_widens(Cloud::Huawei, &[OPENSTACK, HOT]);
}

#[test]
fn from_tencent() {
    never_widens(Cloud::Tencent, &[HUAWEI, OPENSTACK, HOT]);
}

#[test]
fn from_digitalocean() {
    never_widens(Cloud::DigitalOcean, &[HUAWEI, OPENSTACK, HOT]);
}
