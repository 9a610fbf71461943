//! Volumes and their attachments.

use super::Structure;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;

pub const ATTACHMENT: Structure = Structure { build: build_attachment, ..Structure::NONE };

fn build_attachment(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    if draft.resource.body.get("device").is_some() {
        // Nova may pick another name, and every plan would then attach the volume anew.
        draft.resource.lifecycle.ignore_changes.push("device".to_owned());
    }
}
