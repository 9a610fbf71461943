//! The parts of a load balancer.

use super::Structure;
use crate::catalog::octavia::{self, LOAD_BALANCER};
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::{Draft, null_if_empty};
use crate::model::{Expr, Type};

pub const LISTENER: Structure = Structure { build: build_listener, attribute: listener_attribute };
pub const MONITOR: Structure = Structure { attribute: monitor_attribute, ..Structure::NONE };
pub const POOL: Structure = Structure { build: build_pool, ..Structure::NONE };

/// The provider takes a listener or a load balancer and never both. The listener implies the other.
fn build_pool(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "listener");
    let listener = draft.take(scope, "listener").unwrap_or_else(Expr::null);
    let stands_alone = scope.is_set(&listener).negated().uncommented();
    draft.set("listener_id", scope.resolve_optional(&octavia::LISTENER, Wanted::Id, listener));
    let Some(load_balancer) = draft.take(scope, "loadbalancer") else { return };
    if stands_alone.as_bool() != Some(false) {
        let id = scope
            .guarded(stands_alone.clone(), |scope| scope.resolve_optional(&LOAD_BALANCER, Wanted::Id, load_balancer));
        draft.set("loadbalancer_id", stands_alone.choose(id, Expr::null()));
    }
}

fn build_listener(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    if let Some(limit) = draft.resource.body.get("connection_limit") {
        let cause = "the provider takes a `connection_limit` of 0 for no limit at all";
        let loss = Diagnostic::loss(Code::UnsupportedValue, limit.span, cause).cure("give -1 or a limit above 0");
        let zero = if limit.ty().non_null().is_text() { Expr::text("0") } else { Expr::integer(0) };
        scope.insist(limit.clone().differs(zero), "Must not be 0.", loss);
    }
}

fn listener_attribute(scope: &mut Scope, listener: &Built, query: Query) -> Option<Expr> {
    match query.attribute {
        "loadbalancers" => Some(scope.follow(parents(listener, "loadbalancer_id"), query.path)),
        "default_pool_id" => {
            let id = listener.instance.clone().attribute("default_pool_id");
            if listener.resource.body.get("default_pool_id").is_some_and(|pool| !pool.ty().may_be_null()) {
                return Some(id.typed(Type::Id));
            }
            let cause = "Terraform reads a listener's `default_pool_id` before a pool joins it".to_owned();
            Some(scope.inexact(query.span, cause, null_if_empty(id.typed(Type::Text))))
        }
        _ => None,
    }
}

fn monitor_attribute(scope: &mut Scope, monitor: &Built, query: Query) -> Option<Expr> {
    (query.attribute == "pools").then(|| scope.follow(parents(monitor, "pool_id"), query.path))
}

/// Octavia gives the one object that a part belongs to as a list of maps.
fn parents(part: &Built, argument: &str) -> Expr {
    Expr::list([Expr::object([("id", part.instance.clone().attribute(argument).typed(Type::Id))])])
}
