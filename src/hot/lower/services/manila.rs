//! Shares with their access rules, and share networks.

use super::{Structure, parts};
use crate::catalog::manila::{ACCESS_RULE, SHARE_ACCESS};
use crate::catalog::objects::{NETWORK, SUBNET};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, Function, Resource, Type};

pub const SHARE: Structure = Structure { build: build_share, attribute: share_attribute };
pub const SHARE_NETWORK: Structure = Structure { build: build_network, attribute: network_attribute };

fn build_share(scope: &mut Scope, draft: &mut Draft) {
    let Some(rules) = draft.properties.take_given(scope, "access_rules") else { return };
    let share = ("share_id", draft.id());
    draft.companions = parts::for_maps(scope, SHARE_ACCESS, &rules, &share, ACCESS_RULE, &["access_to"]);
    let may_have_key =
        |rule: &Resource| rule.body.get("access_type").and_then(Expr::as_text).is_none_or(|kind| kind == "cephx");
    if draft.companions.iter().any(may_have_key) {
        parts::note_secret(scope, "any CephX access key", rules.span);
    }
}

fn share_attribute(scope: &mut Scope, share: &Built, query: Query) -> Option<Expr> {
    let read = share.instance.clone().attribute(query.attribute);
    let value = match query.attribute {
        "export_locations" => read.splat("path").typed(Type::list(Type::Text)),
        // Heat makes text even of a missing value.
        "share_server_id" => Expr::call(Function::Coalesce, [read, Expr::text("None")]).typed(Type::Text),
        _ => return None,
    };
    Some(scope.follow(value, query.path))
}

fn build_network(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "neutron_network");
    let given = draft.take(scope, "neutron_network").unwrap_or_else(Expr::null);
    let mut network = scope.resolve_optional(&NETWORK, Wanted::Id, given);
    if network.is_null() || network.ty().may_be_null() {
        let subnet = draft.resource.body.get("neutron_subnet_id").cloned().unwrap_or_else(Expr::gap);
        network = network.or_else(scope.find(&SUBNET, subnet).attribute("network_id").typed(Type::Id));
    }
    draft.set("neutron_net_id", network);
}

/// Manila leaves these numbers null until a share server uses the network, and the provider then has 0.
fn network_attribute(_: &mut Scope, network: &Built, query: Query) -> Option<Expr> {
    ["ip_version", "segmentation_id"].contains(&query.attribute).then(|| {
        let number = network.instance.clone().attribute(query.attribute).typed(Type::Number);
        number.clone().differs(Expr::integer(0)).choose(number, Expr::null())
    })
}
