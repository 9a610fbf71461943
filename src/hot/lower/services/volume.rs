//! Volumes and their attachments.

use super::Structure;
use crate::catalog::cinder;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::attributes::Query;
use crate::hot::lower::functions;
use crate::hot::lower::name_or_id::owner;
use crate::hot::lower::resource::Built;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Body, Entry, Expr, ExprKind, Function, Ignored, Mode, Reference, Type};

pub const VOLUME: Structure = Structure { build, attribute };
pub const ATTACHMENT: Structure = Structure { build: build_attachment, ..Structure::NONE };

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "size");
    let size = draft.take(scope, "size");
    let is_sized = size.is_some();
    draft.set("size", size.unwrap_or_else(Expr::null));
    draft.write_rest(scope);
    if !is_sized {
        let size = source_size(scope, &draft.resource.body);
        draft.set("size", size);
    }
    check_restore(scope, &draft.resource.body);
    pin_image(scope, draft);
    write_hints(scope, draft);
    if let Some(read_only) = draft.take(scope, "read_only") {
        let loss =
            Diagnostic::loss(Code::UnsupportedProperty, read_only.span, "the provider cannot make a volume read-only")
                .cure("set the flag by hand after the first run")
                .stand_in(StandIn::DropProperties);
        if read_only.as_bool() == Some(false) {
            let cause = "`read_only` is left out: the volume is writable, and its metadata lacks `readonly: False`";
            scope.report(Diagnostic::note(Code::Handling, read_only.span, cause));
        }
        scope.insist(read_only.or_else(Expr::bool(false)).negated(), "Must be false.", loss);
    }
}

/// Cinder takes the size from what the volume is made of. Terraform can read that only of a volume that it builds.
fn source_size(scope: &mut Scope, volume: &Body) -> Expr {
    if let Some(ExprKind::Attribute(source, _)) = volume.get("source_vol_id").map(|id| &id.kind)
        && owner(source).is_some_and(|address| address.type_name == cinder::VOLUME)
    {
        return Expr::clone(source).attribute("size").typed(Type::Number);
    }
    let cause = "the provider needs `size`, which Cinder takes from the volume's source";
    scope.lose(Code::MissingProperty, Span::NONE, cause, "give the size of the snapshot, volume or backup as `size`")
}

/// Heat restores a backup with no other setting than the name and the description.
fn check_restore(scope: &mut Scope, volume: &Body) {
    let Some(backup) = volume.get("backup_id") else { return };
    for argument in ["volume_type", "availability_zone", "metadata"] {
        let Some(value) = volume.get(argument) else { continue };
        let cause = format!("Heat ignores `{argument}` when it restores a backup, and the provider does not");
        let loss = Diagnostic::loss(Code::UnsupportedValue, value.span, cause).cure(format!("remove `{argument}`"));
        let holds = backup.clone().equals(Expr::null()).or(value.clone().equals(Expr::null()));
        scope.insist(holds, &format!("A volume from a backup must have no {argument}."), loss);
    }
    let cause = "Heat restores a backup at its own size, and the result at `size`";
    scope.report(Diagnostic::note(Code::Handling, backup.span, cause));
}

/// Heat looks an image up once. A newer image of the same name must not replace the volume, and its data with it.
fn pin_image(scope: &mut Scope, draft: &mut Draft) {
    let is_lookup = |read: &Reference| matches!(read, Reference::Resource(address) if address.mode == Mode::Data);
    let Some(image) = draft.resource.body.get("image_id").filter(|image| image.references().any(is_lookup)) else {
        return;
    };
    let cause = "the volume keeps its first image, so that a newer one of the same name does not erase it";
    scope.report(
        Diagnostic::note(Code::Lifecycle, image.span, cause).cure("to change the image, apply with `-replace`"),
    );
    draft.resource.lifecycle.ignore_changes.push(Ignored::argument("image_id"));
}

fn write_hints(scope: &mut Scope, draft: &mut Draft) {
    let Some(hints) = draft.take(scope, "scheduler_hints") else { return };
    let not_text = |span| {
        Diagnostic::loss(Code::UnsupportedValue, span, "the provider sends a hint of this kind only as text")
            .cure("write the hints out, with lists for `same_host` and `different_host` alone")
    };
    let mut block = Body::default();
    if let Some(entries) = hints.as_map() {
        let mut others = Vec::new();
        for Entry { key, value } in entries.iter().cloned() {
            match (key.as_text(), value.ty().non_null()) {
                (Some(name @ ("same_host" | "different_host")), Type::List(_)) => block.set(name, value),
                (_, Type::List(_) | Type::Map(_) | Type::Object(_)) => scope.report(not_text(key.span)),
                (Some(name @ ("local_to_instance" | "query")), _) => block.set(name, value),
                _ => others.push(Entry { key, value }),
            }
        }
        if !others.is_empty() {
            block.set("additional_properties", scope.text_values(ExprKind::Map(others).into(), functions::python_text));
        }
    } else {
        let hints = hints.or_else(Expr::object::<&str>([]));
        let as_text = hints.clone().through(Function::Values).each("hint", |hint| hint.through(Function::ToString));
        scope.insist(as_text.through(Function::Can), "Must hold no lists or maps.", not_text(hints.span));
        block.set("additional_properties", hints);
    }
    if !block.0.is_empty() {
        draft.resource.body.add_block("scheduler_hints", block);
    }
}

fn attribute(_: &mut Scope, volume: &Built, query: Query) -> Option<Expr> {
    let argument = match query.attribute {
        "snapshot_id" => "snapshot_id",
        "source_volid" => "source_vol_id",
        _ => return None,
    };
    // Heat makes text of these, also of Python's `None`.
    let id = volume.instance.clone().attribute(argument).typed(Type::Text);
    Some(Expr::call(Function::Coalesce, [id, Expr::text("None")]).typed(Type::Text))
}

fn build_attachment(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    if draft.resource.body.get("device").is_some() {
        // Nova may pick another name, and every plan would then attach the volume anew.
        draft.resource.lifecycle.ignore_changes.push(Ignored::argument("device"));
    }
}
