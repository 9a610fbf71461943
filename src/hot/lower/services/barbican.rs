//! Barbican's secrets, containers and orders.

use super::Structure;
use crate::catalog::barbican::{CONTAINED, ORDER_META};
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Block, Body, BodyItem, Dynamic, Expr, For, Function, Type, Value};

pub const SECRET: Structure = Structure { attribute: secret_attribute, ..Structure::NONE };
pub const GENERIC_CONTAINER: Structure = Structure { attribute: container_attribute, ..Structure::NONE };
pub const TYPED_CONTAINER: Structure = Structure { build: build_container, attribute: container_attribute };
pub const ORDER: Structure = Structure { build: build_order, ..Structure::NONE };

/// Heat takes any ISO 8601 time, in UTC unless it says otherwise. The provider reads a time back in one form, and
/// replaces the object if that is not the form it was given.
pub fn timestamp(scope: &mut Scope, time: Expr) -> Expr {
    let is_set = scope.is_set(&time);
    let pattern = Expr::text("^[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}Z?$");
    let fits = Expr::call(Function::Regex, [pattern, time.clone()]).through(Function::Can);
    let loss =
        Diagnostic::loss(Code::UnsupportedValue, time.span, "the provider cannot keep a time in any form but one")
            .cure("write it as 2040-01-31T12:00:00Z");
    scope.insist(is_set.clone().negated().or(fits), "Must be a time such as 2040-01-31T12:00:00Z.", loss);
    let bare = match time.as_text() {
        Some(text) => Expr::text(text.trim_end_matches('Z')),
        None => Expr::call(Function::TrimSuffix, [time, Expr::text("Z")]).typed(Type::Text),
    };
    is_set.choose(Expr::template([bare, Expr::text("Z")]), Expr::null())
}

fn secret_attribute(scope: &mut Scope, secret: &Built, query: Query) -> Option<Expr> {
    if query.attribute != "decrypted_payload" {
        return None;
    }
    let payload = scope.follow(secret.instance.clone().attribute("payload").typed(Type::Text), query.path);
    let is_text = secret.resource.body.get("payload_content_type")?.clone().equals(Expr::text("text/plain"));
    let cause = "the provider gives a binary payload in Base64, where Heat gives its bytes";
    if scope.known_values(&is_text).contains(&Value::Bool(false)) {
        return Some(scope.inexact(query.span, cause.to_owned(), payload));
    }
    scope.insist(is_text, "Must be text/plain.", Diagnostic::loss(Code::UnsupportedAttribute, query.span, cause));
    Some(payload)
}

fn build_container(scope: &mut Scope, draft: &mut Draft) {
    const BLOCK: &str = "secret_refs";
    draft.write_rest(scope);
    for property in CONTAINED {
        let Some(mut secret) = draft.properties.take_rare(scope, property) else { continue };
        let condition = scope.is_set(&secret);
        if condition.as_bool() == Some(false) {
            continue;
        }
        let comments = std::mem::take(&mut secret.comments);
        let mut body = Body::default();
        body.set("name", Expr::text(property.trim_end_matches("_ref")));
        body.set("secret_ref", secret);
        let once = condition.clone().choose(Expr::list([Expr::integer(1)]), Expr::list([]));
        let dynamic =
            condition.as_bool().is_none().then(|| Box::new(Dynamic { iterator: BLOCK.to_owned(), for_each: once }));
        draft.resource.body.0.push(BodyItem::Block(Block { dynamic, comments, ..Block::new(BLOCK, body) }));
    }
}

fn container_attribute(scope: &mut Scope, container: &Built, query: Query) -> Option<Expr> {
    if query.attribute != "secret_refs" {
        return None;
    }
    let field = |name| Expr::bound("secret", Type::Any).attribute(name).typed(Type::Text);
    let secrets = container.instance.clone().attribute("secret_refs");
    let by_name = Expr::from(For::map("secret", secrets, field("name"), field("secret_ref")));
    Some(scope.follow(by_name.typed(Type::map(Type::Text)), query.path))
}

fn build_order(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let mut meta = Body::default();
    scope.write_rows(ORDER_META, &mut draft.properties, &mut meta);
    if let Some(mode) = draft.take(scope, "mode") {
        // Heat's client sends no mode for a key pair.
        let kind = draft.resource.body.get("type").cloned().unwrap_or_else(Expr::gap);
        meta.set("mode", kind.equals(Expr::text("key")).choose(mode, Expr::null()));
    }
    draft.resource.body.add_block("meta", meta);
}
