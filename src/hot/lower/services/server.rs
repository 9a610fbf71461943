//! `OS::Nova::Server`. Its networks, disks, user data and addresses have files of their own.

use super::{Structure, server_addresses, server_disks, server_networks, user_data};
use crate::catalog::objects::{FLAVOR, IMAGE, SECURITY_GROUP};
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::functions::{self, Context};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Block, Body, BodyItem, Comments, Dynamic, Entry, Expr, ExprKind, Type, Value};

pub const SERVER: Structure = Structure { build, attribute: server_addresses::attribute };

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "image");
    let image = draft.take(scope, "image").filter(|image| image.as_text() != Some(""));
    let disks = server_disks::lower(scope, &mut draft.properties, image);
    if let Some(image) = disks.image {
        write_image(scope, draft, image);
    }
    write_flavor(scope, draft);
    draft.write_until(scope, "security_groups");

    let groups =
        draft.take(scope, "security_groups").filter(|groups| groups.as_list().is_none_or(|groups| !groups.is_empty()));
    let networks = server_networks::lower(scope, draft, groups.as_ref());
    if let Some(groups) = groups.filter(|_| networks.nova_makes_ports) {
        // The provider reads the names back, so ids would show in every plan.
        draft.set("security_groups", scope.resolve_list(&SECURITY_GROUP, Wanted::Name, groups));
    }
    draft.write_until(scope, "networks");
    draft.resource.body.0.extend(networks.blocks.into_iter().chain(disks.blocks));
    write_hints(scope, draft);
    write_personality(scope, draft);
    user_data::write(scope, draft);
}

fn write_image(scope: &mut Scope, draft: &mut Draft, image: server_disks::Image) {
    let server_disks::Image { value, is_used } = image;
    let comments = value.comments.clone();
    let value = scope.built_here(&IMAGE, &value).map_or(value, |built| built.attribute("id").typed(Type::Id));
    let is_id = scope.is_id(&IMAGE, &value);
    let only_if = |condition: Expr| is_used.clone().and(condition).choose(value.clone(), Expr::null()).uncommented();
    let (id, name) = (only_if(is_id.clone()), only_if(is_id.negated()));
    let (on_id, on_name) = if id.is_null() { (Comments::new(), comments) } else { (comments, Comments::new()) };
    draft.set("image_id", id.commented(on_id));
    draft.set("image_name", name.commented(on_name));
}

/// A flavor's id need not be a UUID, so no test is sure. The known values tell which of the two is meant.
fn write_flavor(scope: &mut Scope, draft: &mut Draft) {
    let Some(flavor) = draft.take(scope, "flavor") else { return };
    let flavor = scope.built_here(&FLAVOR, &flavor).map_or(flavor, |built| built.attribute("id").typed(Type::Id));
    let known: Vec<Value> = scope.known_values(&flavor).into_iter().filter(Value::is_known).collect();
    let ids = known.iter().filter(|known| FLAVOR.ids.matches(&crate::eval::python::text(known))).count();
    let (argument, kind) = match ids {
        _ if flavor.ty() == Type::Id => return draft.set("flavor_id", flavor),
        0 => ("flavor_name", "a name, and not an id"),
        _ if ids == known.len() => ("flavor_id", "an id, as its known value is, and not a name"),
        _ => {
            let is_id = scope.is_id(&FLAVOR, &flavor);
            draft.set("flavor_id", is_id.clone().choose(flavor.clone(), Expr::null()));
            return draft.set("flavor_name", is_id.choose(Expr::null(), flavor));
        }
    };
    if flavor.literal().is_none() {
        scope.report(Diagnostic::note(Code::NameOrId, flavor.span, format!("the flavor must be {kind}")));
    }
    draft.set(argument, flavor);
}

fn write_hints(scope: &mut Scope, draft: &mut Draft) {
    let Some(hints) =
        draft.take(scope, "scheduler_hints").filter(|hints| hints.as_map().is_none_or(|hints| !hints.is_empty()))
    else {
        return;
    };
    let mut body = Body::default();
    let mut others = Vec::new();
    for Entry { key, value } in hints.as_map().unwrap_or_default().iter().cloned() {
        match (key.as_text(), value.ty().non_null()) {
            (Some(name @ ("group" | "target_cell")), _)
            | (Some(name @ ("different_host" | "same_host" | "different_cell")), Type::List(_)) => {
                body.set(name, value.commented(key.comments.clone()));
            }
            (_, Type::List(_) | Type::Map(_) | Type::Object(_)) => {
                scope.lose(
                    Code::UnsupportedValue,
                    key.span,
                    "the provider sends this hint only as text",
                    "give it as text",
                );
            }
            _ => others.push(Entry { key, value }),
        }
    }
    match hints.as_map() {
        None => body.set("additional_properties", hints),
        Some(_) if !others.is_empty() => body.set("additional_properties", ExprKind::Map(others).into()),
        Some(_) => {}
    }
    draft.resource.body.add_block("scheduler_hints", body);
}

fn write_personality(scope: &mut Scope, draft: &mut Draft) {
    let Some(files) = draft.take(scope, "personality") else { return };
    let files = scope.text_values(files, functions::python_text);
    let block = |file: Expr, content: Expr, dynamic| {
        let mut body = Body::default();
        body.set("file", file);
        body.set("content", content);
        BodyItem::Block(Block { dynamic, ..Block::new("personality", body) })
    };
    match files.as_map() {
        Some(entries) => draft
            .resource
            .body
            .0
            .extend(entries.iter().map(|entry| block(entry.key.clone(), entry.value.clone(), None))),
        None => {
            let iterator = scope.variable("personality");
            let field = |name| Expr::bound(&iterator, Type::Any).attribute(name);
            draft.resource.body.0.push(block(
                field("key"),
                field("value"),
                Some(Box::new(Dynamic { iterator: iterator.clone(), for_each: files })),
            ));
        }
    }
}
