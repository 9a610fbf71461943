//! Key pairs, whose private key Heat keeps only on request.

use super::Structure;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::hot::schema;
use crate::model::{Expr, Type, Value};

pub const KEY_PAIR: Structure = Structure { build, attribute };

const SAVE: &str = "save_private_key";

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    if let Some(kind) = draft.take(scope, "type") {
        let kind = scope.unless_empty(kind.clone()).or_else(Expr::text("ssh")).at(kind.span);
        let loss =
            Diagnostic::loss(Code::UnsupportedValue, kind.span, "the provider makes no key pair but of type `ssh`")
                .cure("create the key pair by hand, and pass its name as a parameter");
        scope.insist(kind.equals(Expr::text("ssh")), "Must be ssh.", loss);
    }
    // It changes the `private_key` attribute alone.
    draft.properties.take_given(scope, SAVE);

    let public_key = draft.resource.body.get("public_key");
    if public_key.is_none_or(|key| scope.known_values(key).contains(&Value::Null)) {
        let cause = format!("the private key that Nova makes for `{}` is kept in Terraform's state", scope.frame.name);
        let note = Diagnostic::note(Code::SecretInState, Span::NONE, cause);
        scope.report(note.cure("protect the state, or give `public_key`"));
    }
}

fn attribute(scope: &mut Scope, key_pair: &Built, query: Query) -> Option<Expr> {
    if query.attribute != "private_key" {
        return None;
    }
    let written = &scope.template.resources.get(query.resource)?.definition;
    let ty = schema::resource_type(key_pair.mapping.heat)?;
    let is_saved = scope.properties_of(ty, written.member.as_deref().unwrap_or(written)).take(scope, SAVE);
    let is_saved = is_saved.unwrap_or_else(Expr::null).or_else(Expr::bool(false)).uncommented();
    let private_key = key_pair.instance.clone().attribute("private_key").typed(Type::Text);
    Some(is_saved.choose(private_key, Expr::text("")))
}
