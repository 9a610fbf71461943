//! Keystone's memberships and role assignments, each of which is a resource in the provider. Like Heat's, they add to
//! what a user or a group already has.

use super::{Structure, identity, parts};
use crate::catalog::Object;
use crate::catalog::keystone::{GRANT, GROUP, MEMBERSHIP, ROLE_ASSIGNMENT};
use crate::catalog::objects::USER;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, Function, Resource};

pub const DOMAIN: Structure = Structure { build: build_domain, ..Structure::NONE };
pub const USER_WITH_ROLES: Structure = Structure { build: build_user, ..Structure::NONE };
pub const GROUP_WITH_ROLES: Structure = Structure { build: build_group, ..Structure::NONE };
pub const USER_ROLES: Structure =
    Structure { build: |scope, draft| build_assignment(scope, draft, &USER), ..Structure::NONE };
pub const GROUP_ROLES: Structure =
    Structure { build: |scope, draft| build_assignment(scope, draft, &GROUP), ..Structure::NONE };

fn build_domain(scope: &mut Scope, _: &mut Draft) {
    let cause = "Keystone deletes only a disabled domain, so apply `enabled = false` before you destroy this one";
    scope.report(Diagnostic::note(Code::Lifecycle, Span::NONE, cause));
}

fn build_user(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    if let Some(email) = draft.take(scope, "email") {
        draft.set("extra", Expr::object([("email", email)]));
    }
    let user = ("user_id", draft.id());
    if let Some(groups) = draft.properties.take_given(scope, "groups") {
        let group_id = |scope: &mut Scope, group| identity::id(scope, &GROUP, group);
        draft.companions = parts::for_texts(scope, MEMBERSHIP, &groups, &user, "group_id", group_id);
    }
    let grants = grants(scope, draft, &user);
    draft.companions.extend(grants);
}

fn build_group(scope: &mut Scope, draft: &mut Draft) {
    draft.companions = grants(scope, draft, &("group_id", draft.id()));
}

fn build_assignment(scope: &mut Scope, draft: &mut Draft, holder: &'static Object) {
    let given = draft.take(scope, holder.noun).unwrap_or_else(Expr::gap);
    let id = identity::id(scope, holder, given);
    let grants = grants(scope, draft, &(&format!("{}_id", holder.noun), id));
    // It has no id, so Heat gives its name, which in a group is the member's index.
    let name = scope.frame.instances.key().map_or(Expr::text(&scope.frame.name), |key| key.through(Function::ToString));
    parts::dissolve(scope, draft, grants, name);
}

fn grants(scope: &mut Scope, draft: &mut Draft, holder: &parts::Owner) -> Vec<Resource> {
    let Some(roles) = draft.properties.take_given(scope, "roles") else { return Vec::new() };
    parts::for_maps(scope, ROLE_ASSIGNMENT, &roles, holder, GRANT, &["role_id", "project_id", "domain_id"])
}
