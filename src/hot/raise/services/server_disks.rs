//! A server's block devices, and what they leave of its image.

use super::Draft;
use crate::diagnostics::Code;
use crate::hot::raise::collections::{any, items};
use crate::hot::raise::fields::{Fields, Properties, flag};
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::simplify;
use crate::model::Expr;
use crate::raising::Raising;

const PROPERTY: &str = "block_device_mapping_v2";

pub fn read(scope: &mut Scope, draft: &mut Draft) {
    let mut image = draft.fields.take("image_id");
    let Some(devices) = draft.fields.take("block_device") else { return draft.properties.set("image", image) };
    // Beside any block, the provider boots from an image only if a block says so.
    let is_used = any(&devices, &mut is_root_from_image).or(any(&devices, &mut |_| Expr::bool(true)).negated());
    if let Some(root) =
        items(&devices).into_iter().flatten().find(|device| is_root_from_image(&device.value).as_bool() == Some(true))
    {
        image = image.or_else(|| Some(root.condition.choose(root.value.attribute("uuid"), Expr::null())));
    }
    draft.properties.set("image", image.filter(|_| is_used.as_bool() != Some(false)));
    let devices = scope.each_block(devices, PROPERTY, device);
    draft.properties.set(PROPERTY, Some(devices).filter(|devices| devices.as_list() != Some(&[])));
}

fn is(value: &Expr, word: &str) -> Expr {
    simplify(value.clone().equals(Expr::text(word)))
}

fn is_root_from_image(device: &Expr) -> Expr {
    let mut fields = Fields::new(device.clone());
    is(&fields.take_or_null("source_type"), "image")
        .and(is(&fields.take_or_null("destination_type"), "volume").negated())
}

fn device(scope: &mut Scope, fields: &mut Fields) -> Expr {
    let (source, destination) = (fields.take_or_null("source_type"), fields.take_or_null("destination_type"));
    let (id, size) = (fields.take_or_null("uuid"), fields.take_or_null("volume_size"));
    let (boot_index, is_deleted) = (fields.take("boot_index"), flag(fields.take("delete_on_termination")));
    let (is_blank, is_volume) = (is(&source, "blank"), is(&destination, "volume"));
    if is(&source, "image").and(is_volume.clone().negated()).as_bool() == Some(true) {
        return Expr::null();
    }
    if is_blank.clone().and(is_volume).as_bool() == Some(true) {
        let cause = "Heat cannot make an empty volume along with a server";
        return scope.lose(Code::UnsupportedValue, fields.span, cause, "declare the volume, and give its id here");
    }

    let mut device = Properties::default();
    let only_if = |condition: Expr, value: &Expr| simplify(condition.choose(value.clone(), Expr::null()));
    for (kind, property) in [("volume", "volume_id"), ("snapshot", "snapshot_id"), ("image", "image")] {
        device.set(property, only_if(is(&source, kind), &id));
    }
    let format = fields.take_or_null("guest_format");
    let (is_swap, is_ephemeral) = (is(&format, "swap"), is(&format, "swap").negated().and(is_blank.clone()));
    device.set("swap_size", only_if(is_swap.and(is_blank.clone()), &size));
    device.set("ephemeral_size", only_if(is_ephemeral.clone(), &size));
    device.set("ephemeral_format", only_if(is_ephemeral, &format));
    device.set("volume_size", only_if(is_blank.clone().negated(), &size));
    for name in ["volume_type", "device_type", "disk_bus"] {
        device.set(name, fields.take(name));
    }
    device.set("boot_index", boot_index.unwrap_or_else(Expr::null).or_else(Expr::integer(0)));
    device.set("delete_on_termination", Some(is_deleted).filter(|is_deleted| *is_deleted != is_blank));
    device.into()
}
