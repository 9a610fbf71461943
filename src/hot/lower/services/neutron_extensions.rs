//! RBAC policies, quotas, port forwardings, route sets and IKE policies.

use super::{Structure, parts};
use crate::catalog::Object;
use crate::catalog::neutron::{FLOATING_IP, ROUTER_ROUTE};
use crate::catalog::neutron_extensions::{ROUTE, SHAREABLE};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, Type};

pub const RBAC_POLICY: Structure = Structure { build: build_rbac_policy, ..Structure::NONE };
pub const PORT_FORWARD: Structure = Structure { build: build_port_forward, ..Structure::NONE };
pub const ROUTE_SET: Structure = Structure { build: build_route_set, ..Structure::NONE };
pub const IKE_POLICY: Structure = Structure { build: build_ike_policy, ..Structure::NONE };

fn build_rbac_policy(scope: &mut Scope, draft: &mut Draft) {
    const OF_ANY_TYPE: Object = Object::new("shared object", "").without_data_source();
    draft.write_until(scope, "object_id");
    let kind = draft.resource.body.get("object_type").and_then(Expr::as_text);
    let object = SHAREABLE.iter().find(|(name, _)| Some(*name) == kind).map_or(&OF_ANY_TYPE, |(_, object)| object);
    let given = draft.take(scope, "object_id").unwrap_or_else(Expr::gap);
    draft.set("object_id", scope.resolve(object, Wanted::Id, given));
}

/// A floating IP's name is its address.
fn build_port_forward(scope: &mut Scope, draft: &mut Draft) {
    let given = draft.take(scope, "floating_ip").unwrap_or_else(Expr::gap);
    let is_id = scope.is_id(&Object::new("floating IP", FLOATING_IP), &given);
    if is_id.as_bool() == Some(true) {
        return draft.set("floatingip_id", given);
    }
    let label = scope.lookup_label(&given);
    let arguments = vec![("address", given.clone())];
    let found = scope.guarded(is_id.clone().negated(), |scope| scope.lookup(FLOATING_IP, &label, arguments));
    draft.set("floatingip_id", is_id.choose(given, found.attribute("id").typed(Type::Id)));
}

fn build_route_set(scope: &mut Scope, draft: &mut Draft) {
    let router = ("router_id", draft.take(scope, "router").unwrap_or_else(Expr::gap));
    let routes = draft.properties.take_given(scope, "routes");
    let routes =
        routes.map(|routes| parts::for_maps(scope, ROUTER_ROUTE, &routes, &router, ROUTE, &["destination_cidr"]));
    parts::dissolve(scope, draft, routes.unwrap_or_default(), router.1);
}

fn build_ike_policy(scope: &mut Scope, draft: &mut Draft) {
    if !draft.properties.has(scope, "auth_algorithm") {
        let cause =
            "with no `auth_algorithm` the result asks for sha1, where Heat takes sha256 if the cloud has dropped sha1";
        scope.report(Diagnostic::note(Code::Handling, Span::NONE, cause));
    }
}
