//! The parts of a load balancer.

use super::Structure;
use crate::catalog::octavia::LOAD_BALANCER;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::Expr;

pub const POOL: Structure = Structure { build: build_pool, ..Structure::NONE };

/// The provider takes a listener or a load balancer and never both. The listener implies the other.
fn build_pool(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "loadbalancer");
    let Some(load_balancer) = draft.take(scope, "loadbalancer") else { return };
    let listener = draft.resource.body.get("listener_id").cloned().unwrap_or_else(Expr::null);
    let stands_alone = listener.equals(Expr::null());
    if stands_alone.as_bool() != Some(false) {
        let id = scope
            .guarded(stands_alone.clone(), |scope| scope.resolve_optional(&LOAD_BALANCER, Wanted::Id, load_balancer));
        draft.set("loadbalancer_id", stands_alone.choose(id, Expr::null()));
    }
}
