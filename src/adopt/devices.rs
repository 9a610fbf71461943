//! The device that an attachment asks for.

use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Ignored, Item, Stack};

const ATTACHMENT: &str = "openstack_compute_volume_attach_v2";
const DEVICE: &str = "device";

/// A conversion asks for the device and then ignores Nova's answer. Here Nova has answered, so both go.
pub fn leave_to_nova(stack: &mut Stack) -> Vec<Diagnostic> {
    let items = stack.modules.values_mut().chain([&mut stack.root]).flat_map(|module| &mut module.items);
    let leave = |item: &mut Item| {
        let Item::Resource(own) = item else { return None };
        (own.address.type_name == ATTACHMENT).then(|| own.body.remove(DEVICE))??;
        own.lifecycle.ignore_changes.retain(|ignored| *ignored != Ignored::argument(DEVICE));
        let cause = "the volume keeps the device that Nova gave it, and Nova chooses anew if it is attached again";
        Some(Diagnostic::note(Code::Handling, own.span, cause))
    };
    items.filter_map(leave).collect()
}
