//! What the catalog's rows cannot say.

mod containers;
mod databases;
mod firewall;
mod network;
mod other;
mod server;

pub use containers::{manifest, own_comments, workload};
pub use network::is_idle;

use super::fields::{Fields, Properties};
use super::node::Kind;
use super::scope::Scope;
use super::table::Site;
use crate::catalog::huawei::Target;
use crate::model::{Expr, Reference, Resource};

/// Whether one node can build all the instances.
pub fn is_one_node(resource: &Resource, count: &Expr) -> bool {
    let Some(Kind::Mapped(mapping)) = Kind::of(resource) else { return false };
    let tells_apart =
        resource.body.expressions().into_iter().filter(|value| value.mentions(&Reference::CountIndex)).count();
    if mapping.node == "ULB.Member" {
        return tells_apart == 1 && network::addresses(resource, count).is_some();
    }
    tells_apart == 0 && mapping.properties.iter().any(|row| matches!(row.target, Target::Count))
}

/// Rewrites arguments as those that the rows know.
pub fn prepare(scope: &mut Scope, site: &Site, fields: &mut Fields) {
    match site.ty.name {
        "ECS.CloudServer" => server::prepare(scope, site, fields),
        "VPC.Subnet" => network::name_servers(scope, fields),
        "VPC.SecurityGroupRule" => network::ports(scope, fields),
        "ULB.Pool" if fields.peek("listener_id").is_some() => drop(fields.take(scope, "loadbalancer_id")),
        _ => {}
    }
}

/// Converts the rows that are marked as structural.
pub fn structure(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    match site.ty.name {
        "ECS.CloudServer" => server::vpc(scope, properties),
        "ECS.KeyPair" => other::key_pair(scope),
        "VPC.SecurityGroup" => network::default_rules(scope),
        "VPC.FirewallGroup" => firewall::group(scope, site, fields, properties),
        "ULB.LoadBalancer" => {
            let id = network::bound_address(scope, site, &[super::parts::PORT_ADDRESS]);
            properties.set("publicIpId", id);
        }
        "ULB.Member" => network::members(scope, site, fields, properties),
        "RDS.MySQL" | "RDS.PostgreSQL" => databases::standby(scope, site, fields, properties),
        "RDS.MySQL.User" => databases::privileges(scope, site, properties),
        "DCS.Redis" => databases::cache_zones(scope, site, fields, properties),
        "CCE.Cluster" => containers::namespaces(scope, site, properties),
        "CCE.HelmRelease" => containers::chart(scope, site, fields, properties),
        "CCE.ConfigMap" | "CCE.Secret" => containers::place(scope),
        "CCE.Storage.EVS" => containers::disk(scope, site, fields, properties),
        "FGS.SmnEventMap" => other::topic_trigger(scope, site, fields, properties),
        "HSS.Instance" => other::protected_hosts(scope, site, properties),
        _ => {}
    }
}

impl Scope<'_> {
    fn set_said(&self, site: &Site, path: &str, value: Option<Expr>, properties: &mut Properties) {
        let value = value.and_then(|value| self.said(site, path, value, properties));
        properties.set(path, value);
    }
}
