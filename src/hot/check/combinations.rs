//! The combinations of properties that Heat's resource types refuse, from their `validate` methods.

use super::findings::either;
use super::node::Node;
use crate::diagnostics::Code;
use crate::eval::python;
use Combination::{Exclusive, Needs, Ordered};
use Test::{Absent, Empty, Filled, Given, Is, IsNot};

/// A question about one property. None holds of a property whose value or presence is not known well enough.
#[derive(Clone, Copy)]
pub enum Test {
    /// Present, even as null.
    Given(&'static str),
    Absent(&'static str),
    /// True in Python's sense.
    Filled(&'static str),
    /// Absent, or false in Python's sense.
    Empty(&'static str),
    Is(&'static str, &'static [&'static str]),
    IsNot(&'static str, &'static [&'static str]),
}

impl Test {
    pub fn property(self) -> &'static str {
        let (Given(name) | Absent(name) | Filled(name) | Empty(name) | Is(name, _) | IsNot(name, _)) = self;
        name
    }

    pub fn holds(self, map: &Node) -> bool {
        let node = map.get(self.property());
        let word = || node.map(Node::value).filter(|value| value.is_known()).map(|value| python::text(&value));
        match self {
            Given(_) => node.is_some_and(Node::is_present),
            Absent(name) => map.lacks(name),
            Filled(_) => node.and_then(Node::is_filled) == Some(true),
            Empty(name) => map.lacks(name) || node.and_then(Node::is_filled) == Some(false),
            Is(_, words) => word().is_some_and(|word| words.contains(&word.as_str())),
            IsNot(_, words) => word().is_some_and(|word| !words.contains(&word.as_str())),
        }
    }
}

pub enum Combination {
    /// No two of these may hold.
    Exclusive(&'static [Test]),
    /// Where all of the first hold, not all of the second may, which say that a property is lacking.
    Needs(&'static [Test], &'static [Test]),
    /// The first number may not be greater than the second, where all of the tests hold.
    Ordered(&'static str, &'static str, &'static [Test]),
}

/// What is wrong with a map, and the tests of the properties that take part.
pub struct Breach {
    pub code: Code,
    pub tests: Vec<Test>,
    pub cause: String,
    pub cure: String,
}

impl Combination {
    pub fn breach(&self, owner: &str, map: &Node) -> Option<Breach> {
        let all_hold = |tests: &[Test]| tests.iter().all(|test| test.holds(map));
        match *self {
            Exclusive(tests) => {
                let mut holding = tests.iter().filter(|test| test.holds(map));
                let pair = [*holding.next()?, *holding.next()?];
                let [first, second] = pair.map(describe);
                Some(Breach {
                    code: Code::ConflictingProperties,
                    tests: pair.to_vec(),
                    cause: format!("{first} cannot go with {second}"),
                    cure: "remove or change one of the two".to_owned(),
                })
            }
            Needs(given, lacking) if all_hold(given) && all_hold(lacking) => {
                let wanted = either(&lacking.iter().map(|test| test.property()).collect::<Vec<_>>());
                let with: String = given.iter().map(|test| format!(" with {}", describe(*test))).collect();
                Some(Breach {
                    code: Code::MissingProperty,
                    tests: given.to_vec(),
                    cause: format!("`{owner}`{with} needs {wanted}"),
                    cure: format!("give {wanted}"),
                })
            }
            Ordered(low, high, tests) if all_hold(tests) && map.get(low)?.integer()? > map.get(high)?.integer()? => {
                Some(Breach {
                    code: Code::ConflictingProperties,
                    tests: vec![Filled(low), Filled(high)],
                    cause: format!("`{low}` is greater than `{high}`"),
                    cure: format!("lower `{low}` or raise `{high}`"),
                })
            }
            Needs(..) | Ordered(..) => None,
        }
    }
}

fn describe(test: Test) -> String {
    match test {
        Is(name, _) | IsNot(name, _) => format!("this `{name}`"),
        other => format!("`{}`", other.property()),
    }
}

/// A type, then the property whose map or maps the rules are about, if they are not about the resource's own.
pub const COMBINATIONS: &[(&str, Option<&str>, &[Combination])] = &[
    ("OS::Nova::Server", None, &[Exclusive(&[Filled("block_device_mapping"), Filled("block_device_mapping_v2")])]),
    (
        "OS::Nova::Server",
        Some("block_device_mapping"),
        &[
            Exclusive(&[Given("volume_id"), Given("snapshot_id")]),
            Needs(&[], &[Absent("volume_id"), Absent("snapshot_id")]),
        ],
    ),
    (
        "OS::Nova::Server",
        Some("block_device_mapping_v2"),
        &[
            Exclusive(&[
                Given("volume_id"),
                Given("snapshot_id"),
                Given("image"),
                Given("swap_size"),
                Filled("ephemeral_size"),
            ]),
            Needs(
                &[],
                &[
                    Absent("volume_id"),
                    Absent("snapshot_id"),
                    Absent("image"),
                    Absent("swap_size"),
                    Empty("ephemeral_size"),
                    Absent("ephemeral_format"),
                ],
            ),
        ],
    ),
    (
        "OS::Nova::Server",
        Some("networks"),
        &[
            Needs(&[], &[Absent("network"), Absent("port"), Absent("subnet"), Empty("allocate_network")]),
            Exclusive(&[Filled("fixed_ip"), Given("port")]),
            Exclusive(&[Filled("allocate_network"), Given("network")]),
            Exclusive(&[Filled("allocate_network"), Given("port")]),
            Exclusive(&[Filled("allocate_network"), Given("subnet")]),
            Needs(&[Given("floating_ip")], &[Absent("port"), Absent("subnet"), Empty("port_extra_properties")]),
        ],
    ),
    ("OS::Neutron::Port", None, &[Exclusive(&[Filled("fixed_ips"), Filled("no_fixed_ips")])]),
    (
        "OS::Neutron::Subnet",
        None,
        &[
            Exclusive(&[Given("subnetpool"), Filled("cidr")]),
            Needs(&[], &[Empty("cidr"), Absent("subnetpool")]),
            Exclusive(&[Filled("prefixlen"), Filled("cidr")]),
            Exclusive(&[Filled("ipv6_ra_mode"), Is("ip_version", &["4"])]),
            Exclusive(&[Filled("ipv6_address_mode"), Is("ip_version", &["4"])]),
        ],
    ),
    (
        "OS::Neutron::SubnetPool",
        None,
        &[
            Ordered("min_prefixlen", "max_prefixlen", &[Filled("max_prefixlen")]),
            Ordered("min_prefixlen", "default_prefixlen", &[Filled("default_prefixlen")]),
            Ordered("default_prefixlen", "max_prefixlen", &[Filled("max_prefixlen")]),
        ],
    ),
    (
        "OS::Neutron::Router",
        None,
        &[
            Exclusive(&[Filled("l3_agent_id"), Filled("l3_agent_ids"), Filled("distributed")]),
            Exclusive(&[Filled("ha"), Filled("distributed")]),
        ],
    ),
    (
        "OS::Neutron::RouterInterface",
        None,
        &[Exclusive(&[Given("subnet"), Given("port")]), Needs(&[], &[Absent("subnet"), Absent("port")])],
    ),
    (
        "OS::Neutron::SecurityGroupRule",
        None,
        &[
            Exclusive(&[Given("remote_group"), Given("remote_ip_prefix")]),
            Ordered("port_range_min", "port_range_max", &[IsNot("protocol", &["icmp", "icmpv6", "ipv6-icmp"])]),
        ],
    ),
    ("OS::Neutron::FloatingIP", None, &[Needs(&[Given("fixed_ip_address")], &[Absent("port_id")])]),
    (
        "OS::Neutron::ProviderNet",
        None,
        &[
            Exclusive(&[Filled("segmentation_id"), Is("network_type", &["local", "flat"])]),
            Exclusive(&[Filled("physical_network"), Is("network_type", &["vxlan", "gre", "geneve", "local"])]),
        ],
    ),
    (
        "OS::Cinder::Volume",
        None,
        &[Needs(&[], &[Absent("size"), Empty("snapshot_id"), Empty("source_volid"), Empty("backup_id")])],
    ),
    (
        "OS::Octavia::Listener",
        None,
        &[Needs(&[Is("protocol", &["TERMINATED_HTTPS"])], &[Absent("default_tls_container_ref")])],
    ),
    ("OS::Octavia::Pool", None, &[Needs(&[], &[Absent("listener"), Absent("loadbalancer")])]),
    (
        "OS::Octavia::Pool",
        Some("session_persistence"),
        &[
            Needs(&[Is("type", &["APP_COOKIE"])], &[Empty("cookie_name")]),
            Exclusive(&[Filled("cookie_name"), Is("type", &["SOURCE_IP"])]),
        ],
    ),
    (
        "OS::Octavia::L7Policy",
        None,
        &[
            Exclusive(&[Given("redirect_pool"), IsNot("action", &["REDIRECT_TO_POOL"])]),
            Exclusive(&[Given("redirect_url"), IsNot("action", &["REDIRECT_TO_URL"])]),
            Needs(&[Is("action", &["REDIRECT_TO_POOL"])], &[Absent("redirect_pool")]),
            Needs(&[Is("action", &["REDIRECT_TO_URL"])], &[Absent("redirect_url")]),
        ],
    ),
    ("OS::Octavia::L7Rule", None, &[Needs(&[Is("type", &["HEADER", "COOKIE"])], &[Absent("key")])]),
    (
        "OS::Designate::Zone",
        None,
        &[
            Needs(&[Is("type", &["PRIMARY"])], &[Empty("email")]),
            Needs(&[Is("type", &["SECONDARY"])], &[Empty("masters")]),
        ],
    ),
    (
        "OS::Heat::AutoScalingGroup",
        None,
        &[
            Ordered("min_size", "max_size", &[]),
            Ordered("min_size", "desired_capacity", &[]),
            Ordered("desired_capacity", "max_size", &[]),
        ],
    ),
    (
        "OS::Heat::ScalingPolicy",
        None,
        &[Exclusive(&[Given("min_adjustment_step"), IsNot("adjustment_type", &["percent_change_in_capacity"])])],
    ),
];
