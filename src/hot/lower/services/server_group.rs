//! Server groups.

use super::Structure;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, Value};

pub const SERVER_GROUP: Structure = Structure { build, ..Structure::NONE };

/// Heat sends the first policy alone, and the provider refuses a list of more.
fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let Some(policies) = draft.resource.body.get("policies").cloned() else { return };
    if scope.known_values(&policies).iter().filter_map(Value::as_list).any(|known| known.len() > 1) {
        draft.resource.body.replace("policies", Expr::list([policies.index(Expr::integer(0))]));
    }
}
