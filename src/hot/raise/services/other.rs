//! The types that need only a few lines beside their table.

use super::Draft;
use crate::catalog::{barbican, keystone, manila, trove};
use crate::diagnostics::{Code, Span};
use crate::hot::raise::collections::items;
use crate::hot::raise::fields::{Fields, Properties, flag};
use crate::hot::raise::lookup::{AUTH_SCOPE, Lookup};
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::simplify;
use crate::hot::raise::table::text_values;
use crate::model::{Expr, ExprKind, Function};
use crate::raising::Raising;

/// One argument of each part in a list of parts.
fn column(scope: &mut Scope, draft: &mut Draft, list: &str, argument: &str) -> Option<Expr> {
    let parts = draft.fields.take(list)?;
    Some(scope.each_block(parts, list, |_, fields| fields.take_or_null(argument)))
}

pub fn key_pair(scope: &mut Scope, draft: &mut Draft) {
    // Otherwise the key that Nova makes would be lost.
    let is_needed = scope.reads(draft.resource, "private_key") || draft.fields.peek("public_key").is_none();
    draft.properties.set("save_private_key", is_needed.then(|| Expr::bool(true)));
}

pub fn flavor(scope: &mut Scope, draft: &mut Draft) {
    let projects = column(scope, draft, "access", "tenant_id");
    if projects.is_none() && flag(draft.fields.peek("is_public").cloned()).as_bool() != Some(true) {
        scope.note(Code::Handling, Span::NONE, "Heat opens a private flavor to the stack's own project");
    }
    let is_own = |project: &Expr| Lookup::read_by(project).is_some_and(|(found, _)| found.type_name == AUTH_SCOPE);
    let is_usual = |projects: &Expr| matches!(projects.as_list(), Some([only]) if is_own(only));
    draft.properties.set("tenants", projects.filter(|projects| !is_usual(projects)));
}

pub fn volume(scope: &mut Scope, draft: &mut Draft) {
    draft.copy("size", "size");
    super::server::hints(scope, draft, &["same_host", "different_host", "local_to_instance", "query"]);
}

pub fn volume_type(scope: &mut Scope, draft: &mut Draft) {
    let projects = column(scope, draft, "access", "project_id");
    draft.properties.set("projects", projects);
}

pub fn qos_specs(_: &mut Scope, draft: &mut Draft) {
    let consumer = draft.fields.take("consumer").filter(|consumer| consumer.as_text() != Some("back-end"));
    let specs = draft.fields.take("specs").map_or_else(|| Expr::object::<&str>([]), text_values);
    let all = Expr::call(Function::Merge, [specs, Expr::object(consumer.map(|consumer| ("consumer", consumer)))]);
    draft.properties.set("specs", simplify(all));
}

pub fn qos_association(_: &mut Scope, draft: &mut Draft) {
    draft.copy("qos_id", "qos_specs");
    draft.properties.set("volume_types", Expr::list(draft.fields.take("volume_type_id")));
}

pub fn record_set(_: &mut Scope, draft: &mut Draft) {
    draft.copy("zone_id", "zone");
    draft.copy("name", "name");
}

pub fn pool(_: &mut Scope, draft: &mut Draft) {
    draft.copy("listener_id", "listener");
    draft.copy("loadbalancer_id", "loadbalancer");
}

pub fn image(scope: &mut Scope, draft: &mut Draft) {
    draft.properties.set("extra_properties", draft.fields.take("properties").map(text_values));
    let members = column(scope, draft, "access", "member_id");
    draft.properties.set("members", members);
}

pub fn holder_of_roles(scope: &mut Scope, draft: &mut Draft) {
    if let Some(extra) = draft.fields.take("extra") {
        let mut extra = Fields::new(extra);
        draft.properties.set("email", extra.take("email"));
        extra.finish(scope, "a user");
    }
    let groups = column(scope, draft, "memberships", "group_id");
    draft.properties.set("groups", groups);
    let roles = draft.fields.take("roles").map(|roles| scope.read_blocks(roles, keystone::GRANT, None, "roles"));
    draft.properties.set("roles", roles);
}

pub fn role_assignment(scope: &mut Scope, draft: &mut Draft) {
    draft.copy("user_id", "user");
    draft.copy("group_id", "group");
    let mut grant = Properties::default();
    scope.read_rows(keystone::GRANT, &mut draft.fields, &mut grant);
    draft.properties.set("roles", Expr::list([grant.into()]));
}

pub fn share(scope: &mut Scope, draft: &mut Draft) {
    let rules =
        draft.fields.take("access").map(|rules| scope.read_blocks(rules, manila::ACCESS_RULE, None, "access_rules"));
    draft.properties.set("access_rules", rules);
}

/// Heat finds a subnet's network by itself.
pub fn share_network(_: &mut Scope, draft: &mut Draft) {
    let is_of_subnet = |network: &Expr| matches!(&network.kind, ExprKind::Attribute(_, name) if name == "network_id");
    draft
        .properties
        .set("neutron_network", draft.fields.take("neutron_net_id").filter(|network| !is_of_subnet(network)));
}

pub fn database(scope: &mut Scope, draft: &mut Draft) {
    let mut datastore = draft.fields.block(scope, "datastore");
    scope.read_rows(trove::DATASTORE, &mut datastore, &mut draft.properties);
    datastore.finish(scope, "a database's datastore");
}

pub fn order(scope: &mut Scope, draft: &mut Draft) {
    let mut meta = draft.fields.block(scope, "meta");
    scope.read_rows(barbican::ORDER_META, &mut meta, &mut draft.properties);
    draft.properties.set("mode", meta.take("mode"));
    meta.finish(scope, "an order");
}

pub fn typed_container(scope: &mut Scope, draft: &mut Draft) {
    let Some(secrets) = draft.fields.peek("secret_refs").and_then(items) else { return };
    draft.fields.take("secret_refs");
    for secret in secrets {
        let mut fields = Fields::new(secret.value);
        let property = fields.peek("name").and_then(Expr::as_text).map(|name| format!("{name}_ref"));
        if let Some(property) = property.filter(|property| barbican::CONTAINED.contains(&property.as_str())) {
            fields.take("name");
            draft.properties.set(&property, secret.condition.choose(fields.take_or_null("secret_ref"), Expr::null()));
        }
        fields.finish(scope, "this kind of container");
    }
}

/// A resource that builds nothing: it keeps a value, or only a place in the order.
pub fn value(scope: &mut Scope, draft: &mut Draft) -> &'static str {
    if let Some(triggers) = draft.fields.take("triggers").or_else(|| draft.fields.take("triggers_replace")) {
        scope.waits.extend(triggers.references().cloned());
        scope.note(
            Code::Handling,
            triggers.span,
            "the triggers are left out, since replacing this resource does nothing",
        );
    }
    draft.copy("input", "value");
    if draft.properties.is_empty() { "OS::Heat::None" } else { "OS::Heat::Value" }
}
