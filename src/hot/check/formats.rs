//! Forms of text: Python's patterns, and the custom constraints that need no cloud.

use std::net::IpAddr;
use std::time::{SystemTime, UNIX_EPOCH};

use fancy_regex::Regex;
use ipnet::IpNet;

use crate::eval::json;

/// The custom constraints that Heat 27 registers.
const CUSTOM_CONSTRAINTS: &str = "
    cron_expression dns_domain dns_name expiration ip_addr ip_or_cidr iso_8601 json_string mac_addr net_cidr
    rel_dns_name test_constr timezone
    barbican.container barbican.secret blazar.reservation designate.zone glance.image ironic.node ironic.portgroup
    cinder.backup cinder.qos_specs cinder.snapshot cinder.volume cinder.vtype
    keystone.domain keystone.group keystone.project keystone.region keystone.role keystone.service keystone.user
    magnum.cluster_template manila.share_network manila.share_snapshot manila.share_type mistral.workflow
    neutron.address_scope neutron.flow_classifier neutron.lbaas.listener neutron.lbaas.loadbalancer neutron.lbaas.pool
    neutron.lbaas.provider neutron.network neutron.port neutron.port_pair neutron.port_pair_group neutron.qos_policy
    neutron.router neutron.security_group neutron.segment neutron.subnet neutron.subnetpool neutron.taas.tap_flow
    neutron.taas.tap_service nova.flavor nova.host nova.keypair nova.network nova.server
    octavia.availabilityzone octavia.availabilityzoneprofile octavia.flavor octavia.flavorprofile octavia.l7policy
    octavia.listener octavia.loadbalancer octavia.pool trove.flavor zaqar.queue";

pub fn custom_constraints() -> impl Iterator<Item = &'static str> {
    CUSTOM_CONSTRAINTS.split_whitespace()
}

/// What a custom constraint asks for and an example of it, if the text certainly is not that.
pub fn wanted(constraint: &str, text: &str) -> Option<(&'static str, &'static str)> {
    let (is_valid, kind, example) = match constraint {
        "ip_addr" => (is_address(text), "an IP address", "192.0.2.7"),
        "net_cidr" => (is_range(text), "an address range", "192.0.2.0/24"),
        "ip_or_cidr" => (is_address(text) || is_range(text), "an IP address or range", "192.0.2.0/24"),
        "mac_addr" => (is_mac(text), "a MAC address", "fa:16:3e:00:00:01"),
        _ if text.is_empty() => return None,
        "dns_name" => (is_dns_name(text), "a DNS name", "web-1.example.org"),
        "rel_dns_name" => (is_dns_name(text) && !text.ends_with('.'), "a relative DNS name", "web-1"),
        "dns_domain" => (is_dns_name(text) && text.ends_with('.'), "a domain with a final dot", "example.org."),
        "json_string" => (json::decode(text).is_some(), "JSON", r#"{"key": "value"}"#),
        "expiration" => (may_be_future(text), "a time in the future", "2099-12-31T23:59:59"),
        _ => return None,
    };
    (!is_valid).then_some((kind, example))
}

pub fn is_address(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
}

fn is_range(text: &str) -> bool {
    text.parse().is_ok_and(|range| matches!(range, IpNet::V6(_)) || range.to_string() == text)
}

/// Six groups of two digits, three of four, two of six or one of twelve, where leading zeros may be missing.
fn is_mac(text: &str) -> bool {
    let groups: Vec<_> = text.split([':', '-', '.']).collect();
    let digits = match groups.len() {
        6 => 1..=2,
        3 => 1..=4,
        2 => 5..=6,
        1 => 11..=12,
        _ => return false,
    };
    groups.iter().all(|group| digits.contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn is_dns_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let name = text.strip_suffix('.').unwrap_or(text);
    name.len() <= 255 && name.split('.').all(is_label)
}

/// Looks at the year alone, which spares it calendars and time zones.
fn may_be_future(text: &str) -> bool {
    const DAY: u64 = 86_400;
    const YEAR: u64 = 31_556_952;
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let year = text.trim().get(..4).and_then(|digits| digits.parse::<u64>().ok());
    year.is_some_and(|year| year >= 1970 + seconds.saturating_sub(2 * DAY) / YEAR)
}

/// Whether Python's first match at the start covers the whole text, if that can be told.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    let regex = Regex::new(&format!(r"\A(?:{})", rust_syntax(pattern, text.is_ascii())?)).ok()?;
    Some(regex.find(text).ok()?.is_some_and(|found| found.end() == text.len()))
}

/// Escapes what is plain to Python and syntax to Rust. Unicode classes compile slowly, and ASCII text needs none.
fn rust_syntax(pattern: &str, is_for_ascii: bool) -> Option<String> {
    let mut result = String::new();
    // Where the content of the open class starts in the result.
    let mut class = None;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character, class) {
            ('\\', _) => match characters.next()? {
                'Z' => result.push_str(r"\z"),
                'w' if is_for_ascii => result.push_str("[0-9A-Za-z_]"),
                'd' if is_for_ascii => result.push_str("[0-9]"),
                plain @ ('<' | '>') => result.push(plain),
                other => result.extend(['\\', other]),
            },
            ('[', None) => {
                result.push('[');
                class = Some(result.len() + usize::from(characters.as_str().starts_with('^')));
            }
            (']', Some(start)) if result.len() > start => {
                result.push(']');
                class = None;
            }
            ('[' | ']' | '&' | '~', Some(_)) => result.extend(['\\', character]),
            ('-', Some(_)) if characters.as_str().starts_with('-') => return None,
            _ => result.push(character),
        }
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_python() {
        for (pattern, text, expected) in [
            ("[a-z]+", "web_01", false),
            ("a|ab", "ab", false),
            (r"(?!x)[\w.]+\Z", "a.b", true),
            (r"\w+", "naïve", true),
            (r"[]&&[]+\<", "[&]<", true),
            ("[^]]{,2}", "ab", true),
        ] {
            assert_eq!(matches(pattern, text), Some(expected), "{pattern}");
        }
    }

    #[test]
    fn custom_constraints_tell_good_from_bad() {
        for (constraint, bad) in [
            ("ip_addr", "10.0.0.01"),
            ("net_cidr", "10.0.0.0"),
            ("ip_or_cidr", "10.0.0.0/33"),
            ("mac_addr", "fa:16:3e:00:00"),
            ("dns_name", "-web"),
            ("rel_dns_name", "web."),
            ("dns_domain", "example.org"),
            ("json_string", "{"),
            ("expiration", "1969-12-28T19:14:44"),
        ] {
            let (_, example) = wanted(constraint, bad).unwrap();
            assert_eq!(wanted(constraint, example), None, "{constraint}");
        }
    }
}
