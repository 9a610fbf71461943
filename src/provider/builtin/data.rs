//! `terraform_data`, which keeps a value.

use crate::diagnostics::Code;
use crate::eval::Val;
use crate::model::Type;
use crate::model::wait::{Role, field};
use crate::provider::change::{Outcome, Plan, Transition};
use crate::provider::schema::Shape;
use crate::provider::value::{Path, Step, attribute, is_same, marks};
use crate::provider::{Report, Stored};

fn part(object: &Val, name: &str) -> Val {
    attribute(object, name, &Type::Any)
}

pub fn plan(shape: &Shape, Transition { prior, wanted, .. }: Transition) -> Plan {
    let has_changed = |name| !is_same(&part(prior, name), &part(wanted, name));
    let (is_new, input) = (prior.is_null() || has_changed("triggers_replace"), part(wanted, "input"));
    let value = shape.object(|name, _| match name {
        "id" if is_new => Val::anonymous(&Type::Text),
        "output" if is_new && input.is_null() => input.clone(),
        "output" if is_new || has_changed("input") => Val::anonymous(&input.ty()),
        _ => part(wanted, name),
    });
    Plan { object: value.into(), replace_paths: vec![Path::attribute("triggers_replace")], is_legacy: false }
}

pub fn apply(shape: &Shape, planned: &Val, report: &mut Report) -> Option<Outcome> {
    let planned = planned.revealed();
    let id = match part(&planned, "id") {
        id if id.is_unknown() => Val::text(new_id(report)?),
        id => id,
    };
    let value = shape.object(|name, _| match part(&planned, name) {
        _ if name == "id" => id.clone(),
        output if name == "output" && output.is_unknown() => part(&planned, "input"),
        other => other,
    });
    Some(Outcome { object: if planned.is_null() { planned } else { value }.into(), succeeded: true, is_legacy: false })
}

/// The token that the engine gives a wait condition's handle is a secret, which no configuration says.
pub fn with_token_marked(object: Val) -> Val {
    let path = |side: &str, name: &str| Path([side, name].map(|step| Step::Attribute(step.to_owned())).into());
    let role = path("input", field::ROLE).of(&object);
    match role.as_ref().and_then(Val::as_text).and_then(Role::named) {
        Some(Role::Handle) => marks::applied(&object, &[path("output", field::TOKEN)]),
        Some(Role::Condition) | None => object,
    }
}

/// Random digits, grouped like a UUID.
fn new_id(report: &mut Report) -> Option<String> {
    let mut bytes = [0; 16];
    if let Err(error) = getrandom::fill(&mut bytes) {
        return report.fail(Code::Provider, &Path::default(), &format!("there is no randomness: {error}"), "try again");
    }
    let mut id = hex::encode(bytes);
    for place in [20, 16, 12, 8] {
        id.insert(place, '-');
    }
    Some(id)
}

pub fn imported(shape: &Shape, id: &str) -> Val {
    shape.object(|name, member| if name == "id" { Val::text(id) } else { member.absent() })
}

pub fn moved_from(shape: &Shape, type_name: &str, stored: &Stored, report: &mut Report) -> Option<Val> {
    if type_name != "null_resource" {
        let cause = format!("only a `null_resource` can become a `terraform_data`, and this is a `{type_name}`");
        return report.fail(Code::Provider, &Path::default(), &cause, "remove the `moved` block");
    }
    let ty = Type::object([("id".to_owned(), Type::Text), ("triggers".to_owned(), Type::map(Type::Text))]);
    let old = stored.attributes.decode(&ty).or_else(|| super::damaged(report))?;
    let triggers = part(&old, "triggers").as_entries().cloned().map(Val::object);
    Some(shape.object(|name, member| match (name, &triggers) {
        ("id", _) => part(&old, "id"),
        ("triggers_replace", Some(triggers)) => triggers.clone(),
        _ => member.absent(),
    }))
}
