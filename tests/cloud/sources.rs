//! Random firewalls, and how each cloud's provider spells them.

use ipnet::IpNet;

pub const RANGES: [&str; 5] = ["0.0.0.0/0", "10.0.0.0/8", "10.1.2.0/24", "::/0", "2001:db8::/32"];
const PORTS: [(u16, u16); 4] = [(22, 22), (80, 80), (80, 443), (1, 1024)];
pub const GROUPS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cloud {
    OpenStack,
    Huawei,
    Tencent,
    DigitalOcean,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remote {
    Range(IpNet),
    Group(usize),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub is_ingress: bool,
    pub is_v6: bool,
    pub protocol: Option<String>,
    /// None for all.
    pub ports: Vec<(u16, u16)>,
    pub remote: Option<Remote>,
    pub allows: bool,
    pub priority: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub keeps_defaults: bool,
    pub rules: Vec<Rule>,
}

/// One server, and the groups that it may have.
#[derive(Clone, Debug)]
pub struct Firewall {
    pub cloud: Cloud,
    pub groups: Vec<Group>,
    pub attached: Vec<usize>,
}

pub struct Random(pub fastrand::Rng);

impl Random {
    fn rule(&mut self, cloud: Cloud) -> Rule {
        let is_ocean = cloud == Cloud::DigitalOcean;
        let protocol = ["tcp", "udp", "icmp", "all"][self.0.usize(..if is_ocean { 3 } else { 4 })];
        let is_rich = matches!(cloud, Cloud::Huawei | Cloud::Tencent);
        let ranges = if ["tcp", "udp"].contains(&protocol) { self.0.usize(..if is_rich { 3 } else { 2 }) } else { 0 };
        let remote = match self.0.usize(..5) {
            0 if !is_ocean => Some(Remote::Group(self.0.usize(..GROUPS))),
            1 if matches!(cloud, Cloud::OpenStack | Cloud::Huawei) => None,
            _ => Some(Remote::Range(RANGES[self.0.usize(..if protocol == "icmp" { 3 } else { 5 })].parse().unwrap())),
        };
        Rule {
            is_ingress: self.0.usize(..3) > 0,
            is_v6: matches!(remote, Some(Remote::Range(IpNet::V6(_)))),
            protocol: (protocol != "all").then(|| protocol.to_owned()),
            ports: (0..ranges).map(|_| PORTS[self.0.usize(..PORTS.len())]).collect(),
            remote,
            allows: !is_rich || self.0.usize(..8) > 0,
            priority: 1 + self.0.usize(..3),
        }
    }

    pub fn firewall(&mut self, cloud: Cloud) -> Firewall {
        let has_defaults = matches!(cloud, Cloud::OpenStack | Cloud::Huawei);
        let mut group = |_| Group {
            keeps_defaults: has_defaults && self.0.usize(..2) == 0,
            rules: (0..self.0.usize(..4)).map(|_| self.rule(cloud)).collect(),
        };
        let groups = (0..GROUPS).map(&mut group).collect();
        Firewall { cloud, groups, attached: [&[][..], &[0], &[1], &[0, 1], &[1, 0]][self.0.usize(..5)].to_vec() }
    }
}

impl Rule {
    fn port_list(&self) -> String {
        let each =
            |&(first, last): &(u16, u16)| if first == last { first.to_string() } else { format!("{first}-{last}") };
        self.ports.iter().map(each).collect::<Vec<_>>().join(",")
    }

    fn direction(&self) -> &'static str {
        if self.is_ingress { "ingress" } else { "egress" }
    }

    /// The arguments that OpenStack and Huawei share.
    fn neutron(&self, group_type: &str, group: usize) -> String {
        let mut text = format!(
            "security_group_id = {group_type}.g{group}.id\ndirection = \"{}\"\nethertype = \"IPv{}\"\n",
            self.direction(),
            if self.is_v6 { 6 } else { 4 }
        );
        text.extend(self.protocol.iter().map(|protocol| format!("protocol = \"{protocol}\"\n")));
        text += &match self.ports[..] {
            [] => String::new(),
            [(first, last)] => format!("port_range_min = {first}\nport_range_max = {last}\n"),
            _ => format!("ports = \"{}\"\n", self.port_list()),
        };
        text.extend(self.remote.map(|remote| match remote {
            Remote::Range(range) => format!("remote_ip_prefix = \"{range}\"\n"),
            Remote::Group(other) => format!("remote_group_id = {group_type}.g{other}.id\n"),
        }));
        text
    }

    fn tencent(&self) -> String {
        let remote = match self.remote.unwrap() {
            Remote::Range(range) => format!("{}cidr_block = \"{range}\"", if self.is_v6 { "ipv6_" } else { "" }),
            Remote::Group(other) => format!("source_security_id = tencentcloud_security_group.g{other}.id"),
        };
        format!(
            "{} {{\naction = \"{}\"\nprotocol = \"{}\"\nport = \"{}\"\n{remote}\n}}\n",
            self.direction(),
            if self.allows { "ACCEPT" } else { "DROP" },
            self.protocol.as_deref().unwrap_or("all").to_uppercase(),
            if self.ports.is_empty() { "ALL".to_owned() } else { self.port_list() },
        )
    }

    fn ocean(&self) -> String {
        let (block, side) = if self.is_ingress { ("inbound", "source") } else { ("outbound", "destination") };
        let Some(Remote::Range(range)) = self.remote else { unreachable!() };
        format!(
            "{block}_rule {{\nprotocol = \"{}\"\nport_range = \"{}\"\n{side}_addresses = [\"{range}\"]\n}}\n",
            self.protocol.as_ref().unwrap(),
            if self.ports.is_empty() { "all".to_owned() } else { self.port_list() },
        )
    }
}

fn resource(type_name: &str, label: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"{label}\" {{\n{body}\n}}\n")
}

impl Firewall {
    pub fn terraform(&self) -> String {
        let (group_type, server_type, server) = match self.cloud {
            Cloud::OpenStack => (
                "openstack_networking_secgroup_v2",
                "openstack_compute_instance_v2",
                "name = \"s\"\nimage_name = \"i\"\nflavor_name = \"f\"\nnetwork { uuid = \"n\" }\nsecurity_groups",
            ),
            Cloud::Huawei => (
                "huaweicloud_networking_secgroup",
                "huaweicloud_compute_instance",
                "name = \"s\"\nimage_id = \"i\"\nflavor_id = \"f\"\nnetwork { uuid = \"n\" }\nsecurity_group_ids",
            ),
            Cloud::Tencent => (
                "tencentcloud_security_group",
                "tencentcloud_instance",
                "image_id = \"i\"\ninstance_type = \"f\"\nsubnet_id = \"n\"\norderly_security_groups",
            ),
            Cloud::DigitalOcean => {
                ("digitalocean_firewall", "digitalocean_droplet", "name = \"s\"\nimage = \"i\"\nsize = \"f\"")
            }
        };
        let attribute = if self.cloud == Cloud::OpenStack { "name" } else { "id" };
        let listed: Vec<_> = self.attached.iter().map(|group| format!("{group_type}.g{group}.{attribute}")).collect();
        let list =
            if self.cloud == Cloud::DigitalOcean { String::new() } else { format!(" = [{}]", listed.join(", ")) };
        let groups = self.groups.iter().enumerate().map(|(place, group)| self.group(group_type, place, group));
        resource(server_type, "s", &format!("{server}{list}")) + &groups.collect::<String>()
    }

    fn group(&self, type_name: &str, place: usize, group: &Group) -> String {
        let (label, rules) = (format!("g{place}"), group.rules.iter());
        let own = |rest: &str| resource(type_name, &label, &format!("name = \"{label}\"\n{rest}"));
        match self.cloud {
            Cloud::OpenStack | Cloud::Huawei => {
                let rule = |(number, rule): (usize, &Rule)| {
                    let mut body = rule.neutron(type_name, place);
                    if self.cloud == Cloud::Huawei {
                        let action = if rule.allows { "allow" } else { "deny" };
                        body += &format!("action = \"{action}\"\npriority = {}", rule.priority);
                    }
                    resource(&type_name.replace("secgroup", "secgroup_rule"), &format!("{label}_{number}"), &body)
                };
                own(if group.keeps_defaults { "" } else { "delete_default_rules = true" })
                    + &rules.enumerate().map(rule).collect::<String>()
            }
            Cloud::Tencent => {
                let body = format!("security_group_id = {type_name}.{label}.id\n")
                    + &rules.map(Rule::tencent).collect::<String>();
                own("") + &resource("tencentcloud_security_group_rule_set", &label, &body)
            }
            Cloud::DigitalOcean => {
                let ids = if self.attached.contains(&place) { "digitalocean_droplet.s.id" } else { "" };
                own(&(format!("droplet_ids = [{ids}]\n") + &rules.map(Rule::ocean).collect::<String>()))
            }
        }
    }
}
