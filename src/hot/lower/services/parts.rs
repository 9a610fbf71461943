//! What the services whose lists become resources have in common.

use crate::catalog::Property;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::companions::{Keys, words_for};
use crate::hot::lower::properties::Given;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::lowering::names::legal;
use crate::model::{Body, Expr, Resource};

/// The argument by which each resource for a list refers to what it belongs to.
pub type Owner<'a> = (&'a str, Expr);

/// A resource for each map of a list, with the fields that `rows` convert. The `telling` arguments label them.
pub fn for_maps(
    scope: &mut Scope,
    type_name: &str,
    given: &Given,
    owner: &Owner,
    rows: &[Property],
    telling: &[&str],
) -> Vec<Resource> {
    let label = scope.frame.label.clone();
    let mut parts = Vec::new();
    for segment in scope.segments(given) {
        parts.push(scope.companion_of_map(type_name, &label, &segment, given.fields(), |scope, fields| {
            let mut body = owned_by(owner);
            scope.write_rows(rows, fields, &mut body);
            body
        }));
    }
    tell_apart(scope, parts, given, telling)
}

/// A resource for each text of a list, which `convert` makes the value of `argument`.
pub fn for_texts(
    scope: &mut Scope,
    type_name: &str,
    given: &Given,
    owner: &Owner,
    argument: &str,
    convert: fn(&mut Scope, Expr) -> Expr,
) -> Vec<Resource> {
    let label = scope.frame.label.clone();
    let mut parts = Vec::new();
    for segment in scope.segments(given) {
        parts.push(scope.companion(type_name, &label, &segment, Keys::Content, |scope, item| {
            let mut body = owned_by(owner);
            let text = scope.operand(item);
            body.set(argument, convert(scope, text));
            body
        }));
    }
    tell_apart(scope, parts, given, &[argument])
}

fn owned_by((argument, id): &Owner) -> Body {
    let mut body = Body::default();
    body.set(argument, id.clone());
    body
}

/// Labels by content and not by position, so that adding an item replaces no other.
fn tell_apart(scope: &mut Scope, mut parts: Vec<Resource>, given: &Given, telling: &[&str]) -> Vec<Resource> {
    if parts.len() > 1 {
        for part in &mut parts {
            let words: Vec<String> = telling.iter().filter_map(|name| words_for(part.body.get(name)?)).collect();
            let words = if words.is_empty() { given.name.clone() } else { words.join("_") };
            part.address =
                part.address.with_label(scope.names.claim(&legal(&format!("{}_{words}", scope.frame.label))));
        }
    }
    parts
}

/// Puts `parts` in the place of a Heat resource that is nothing but its list. `id` is what `get_resource` gives.
pub fn dissolve(scope: &Scope, draft: &mut Draft, parts: Vec<Resource>, id: Expr) {
    let mut parts = parts.into_iter();
    // With an empty list, something must still pass the dependencies on.
    draft.resource = parts.next().unwrap_or_else(|| scope.new_resource("terraform_data", &scope.frame.label));
    draft.companions = parts.collect();
    draft.instance = Expr::object([("id", id)]);
    if draft.resource.address.label != scope.frame.label
        && let Some(source) = scope.template.resources.get(&scope.frame.name)
    {
        draft.resource.comments.splice(0..0, source.comments.iter().cloned());
    }
}

/// Tells that a secret which Heat passed on, or never saw, is now stored.
pub fn note_secret(scope: &mut Scope, what: &str, span: Span) {
    let cause = format!("{what} of `{}` is kept in Terraform's state file, which must be guarded", scope.frame.name);
    scope.report(Diagnostic::note(Code::SecretInState, span, cause));
}
