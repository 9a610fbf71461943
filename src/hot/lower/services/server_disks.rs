//! A server's block devices, and what they leave of its image.

use crate::catalog::objects::IMAGE;
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::frame::Loop;
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::properties::Properties;
use crate::hot::lower::scope::Scope;
use crate::model::{Block, Body, BodyItem, Dynamic, Expr, ExprKind, Function};

const BLOCK: &str = "block_device";

pub struct Disks {
    pub blocks: Vec<BodyItem>,
    pub image: Option<Image>,
}

pub struct Image {
    pub value: Expr,
    /// False where a volume is the root disk. The image is then a mere label, which the provider cannot keep.
    pub is_used: Expr,
}

/// One device as a block, with the name that Heat asks Nova for.
struct Device {
    block: Block,
    name: Option<String>,
}

type Fill = fn(&mut Scope, &mut Properties, &Expr) -> Body;

pub fn lower(scope: &mut Scope, properties: &mut Properties, image: Option<Expr>) -> Disks {
    let mut devices = Vec::new();
    for (property, fill) in [("block_device_mapping", first_form as Fill), ("block_device_mapping_v2", second_form)] {
        let Some(given) = properties.take_given(scope, property) else { continue };
        for segment in scope.segments(&given) {
            let mut name = None;
            let block = scope.block(BLOCK, &segment, given.fields(), |scope, fields| {
                let device = fields.take(scope, "device_name").unwrap_or_else(Expr::null);
                if !device.is_null() {
                    let cause =
                        "the provider cannot name a device: Nova names them in order, and `vda` is the root disk";
                    scope.report(Diagnostic::note(Code::Handling, device.span, cause));
                }
                name = device.as_text().map(|name| name.trim_start_matches("/dev/").to_owned());
                fill(scope, fields, &device)
            });
            if let BodyItem::Block(block) = block {
                devices.push(Device { block, name });
            }
        }
    }
    if devices.iter().all(|device| device.name.is_some()) {
        devices.sort_by_key(|device| device.name.clone().map(|name| (name.len(), name)));
    }

    let is_used = devices.iter().map(|device| is_root(&device.block)).fold(Expr::bool(false), Expr::or).negated();
    let mut blocks: Vec<_> = devices.into_iter().map(|device| BodyItem::Block(device.block)).collect();
    let image = image.and_then(|value| {
        if is_used.as_bool() == Some(false) {
            let cause =
                "a volume is the root disk, so `image` is left out: the provider would replace the server on every run";
            scope.report(Diagnostic::note(Code::Handling, value.span, cause));
            return None;
        }
        if !blocks.is_empty() {
            blocks.insert(0, root_from_image(scope, value.clone(), &is_used));
        }
        Some(Image { value, is_used })
    });
    Disks { blocks, image }
}

/// Whether the block gives the server its root disk.
fn is_root(block: &Block) -> Expr {
    let boots = block.body.get("boot_index").map_or(Expr::bool(false), |index| index.clone().equals(Expr::integer(0)));
    let Some(Dynamic { iterator, for_each }) = block.dynamic.as_deref().filter(|_| boots.as_bool() != Some(false))
    else {
        return boots;
    };
    let each = Loop::dynamic(iterator, for_each.clone());
    match &for_each.kind {
        ExprKind::Conditional(condition, once, _) if once.as_list().is_some() && !each.varies(&boots) => {
            Expr::clone(condition).and(boots)
        }
        _ => Expr::from(each.collect(boots, Expr::bool(true))).through(Function::AnyTrue),
    }
}

/// Beside any other block, the provider boots from an image only if a block says so.
fn root_from_image(scope: &mut Scope, image: Expr, is_used: &Expr) -> BodyItem {
    let id = scope.guarded(is_used.clone(), |scope| scope.resolve(&IMAGE, Wanted::Id, image.uncommented()));
    let mut body = Body::default();
    body.set("source_type", Expr::text("image"));
    body.set("destination_type", Expr::text("local"));
    body.set("uuid", id);
    body.set("boot_index", Expr::integer(0));
    body.set("delete_on_termination", Expr::bool(true));
    let for_each = is_used.clone().choose(Expr::list([Expr::integer(1)]), Expr::list([]));
    let dynamic = is_used.as_bool().is_none().then(|| Box::new(Dynamic { iterator: BLOCK.to_owned(), for_each }));
    BodyItem::Block(Block { dynamic, ..Block::new(BLOCK, body) })
}

/// The sources that a device has, each with the condition that it is set. Heat takes the first.
fn sources(
    scope: &mut Scope,
    fields: &mut Properties,
    kinds: &[(&str, &'static str)],
) -> Vec<(Expr, &'static str, Expr)> {
    let mut found = Vec::new();
    for (field, kind) in kinds {
        let Some(value) = fields.take(scope, field) else { continue };
        let is_set = scope.is_set(&value);
        let id = match *kind {
            "image" => {
                let ty = value.ty().non_null().clone();
                scope.guarded(is_set.clone(), |scope| scope.resolve(&IMAGE, Wanted::Id, value.typed(ty)))
            }
            _ => value,
        };
        found.push((is_set, *kind, id));
    }
    found
}

/// Writes where the device comes from, and gives the condition that it is a volume.
fn write_source(sources: &[(Expr, &str, Expr)], body: &mut Body) -> Expr {
    let first = |pick: &dyn Fn(&str, &Expr) -> Expr, otherwise| {
        sources
            .iter()
            .rev()
            .fold(otherwise, |otherwise, (is_set, kind, id)| is_set.clone().choose(pick(kind, id), otherwise))
    };
    let is_volume = sources.iter().fold(Expr::bool(false), |any, (is_set, ..)| any.or(is_set.clone()));
    body.set("source_type", first(&|kind, _| Expr::text(kind), Expr::text("blank")));
    body.set("destination_type", is_volume.clone().choose(Expr::text("volume"), Expr::text("local")));
    body.set("uuid", first(&|_, id| id.clone(), Expr::null()));
    is_volume
}

fn first_form(scope: &mut Scope, fields: &mut Properties, device: &Expr) -> Body {
    let mut body = Body::default();
    write_source(&sources(scope, fields, &[("snapshot_id", "snapshot"), ("volume_id", "volume")]), &mut body);
    body.set("volume_size", fields.take(scope, "volume_size").unwrap_or_else(Expr::null));
    let is_root = device.clone().equals(Expr::text("vda")).or(device.clone().equals(Expr::text("/dev/vda")));
    body.set("boot_index", is_root.choose(Expr::integer(0), Expr::integer(-1)).uncommented());
    body.set("delete_on_termination", fields.take(scope, "delete_on_termination").unwrap_or_else(Expr::null));
    body
}

fn second_form(scope: &mut Scope, fields: &mut Properties, _: &Expr) -> Body {
    let mut body = Body::default();
    let sources = sources(scope, fields, &[("volume_id", "volume"), ("snapshot_id", "snapshot"), ("image", "image")]);
    let is_volume = write_source(&sources, &mut body);
    let mut take = |name| fields.take(scope, name).unwrap_or_else(Expr::null);
    let (swap, ephemeral) = (take("swap_size"), take("ephemeral_size"));
    body.set("guest_format", swap.clone().differs(Expr::null()).choose(Expr::text("swap"), take("ephemeral_format")));
    body.set("volume_size", take("volume_size").or_else(swap.or_else(ephemeral)));
    body.set("volume_type", take("volume_type"));
    body.set("device_type", take("device_type"));
    body.set("disk_bus", take("disk_bus"));
    body.set("boot_index", take("boot_index").or_else(is_volume.clone().choose(Expr::integer(0), Expr::integer(-1))));
    body.set(
        "delete_on_termination",
        take("delete_on_termination").or_else(is_volume.choose(Expr::null(), Expr::bool(true))),
    );
    body
}
