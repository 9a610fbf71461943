//! What the catalog's rows cannot say.

mod containers;
mod databases;
mod firewall;
mod load_balancer;
mod other;

pub use containers::{CCI_COMMENT, Cluster, MANIFEST_PROPERTIES, manifest};
pub use firewall::is_folded;

use super::element::Draft;
use super::scope::Scope;

/// Converts the rows that are marked as structural.
pub fn structure<'a>(scope: &mut Scope<'a>, draft: &mut Draft<'a>) {
    match draft.site.ty.name {
        "VPC.EIP" => other::public_address(scope, draft),
        "VPC.SecurityGroupRule" | "VPC.FirewallRule" => firewall::keep_narrow(&mut draft.resource.body),
        "VPC.FirewallGroup" => firewall::group(scope, draft),
        "ULB.LoadBalancer" => load_balancer::public_address(scope, draft),
        "ULB.Member" => load_balancer::members(scope, draft),
        "ECS.CloudServer" => other::server(scope, draft),
        "RDS.MySQL" | "RDS.PostgreSQL" => databases::standby(scope, draft),
        "RDS.MySQL.User" => databases::privileges(scope, draft),
        "DCS.Redis" => databases::cache_zones(scope, draft),
        "CCE.Cluster" => containers::namespaces(scope, draft),
        "CCE.HelmRelease" => containers::chart(scope, draft),
        "CCE.ConfigMap" | "CCE.Secret" => containers::place(scope, draft),
        "CCE.Storage.EVS" => containers::disk(scope, draft),
        "FGS.SmnEventMap" => other::topic_trigger(scope, draft),
        "HSS.Instance" => other::protected_hosts(scope, draft),
        _ => {}
    }
}
