//! The provider that is part of Terraform itself, with one resource type and one data source.

pub mod data;
pub mod remote_state;

use super::Report;
use super::schema::{Member, Schema, Shape, Traits};
use super::value::Path;
use crate::diagnostics::Code;
use crate::model::{Mode, Type};

const NEITHER: Traits =
    Traits { required: false, optional: false, computed: false, sensitive: false, write_only: false };
const REQUIRED: Traits = Traits { required: true, ..NEITHER };
const OPTIONAL: Traits = Traits { optional: true, ..NEITHER };
const COMPUTED: Traits = Traits { computed: true, ..NEITHER };

pub fn type_names(mode: Mode) -> Vec<&'static str> {
    match mode {
        Mode::Managed => vec!["terraform_data"],
        Mode::Data => vec!["terraform_remote_state"],
        Mode::Ephemeral => Vec::new(),
    }
}

pub fn schema(mode: Mode, name: &str) -> Option<Schema> {
    let attributes = match mode {
        _ if !type_names(mode).contains(&name) => return None,
        Mode::Managed => vec![
            ("id", Type::Text, COMPUTED),
            ("input", Type::Any, OPTIONAL),
            ("output", Type::Any, COMPUTED),
            ("triggers_replace", Type::Any, OPTIONAL),
        ],
        Mode::Data | Mode::Ephemeral => vec![
            ("backend", Type::Text, REQUIRED),
            ("config", Type::Any, OPTIONAL),
            ("defaults", Type::Any, OPTIONAL),
            ("outputs", Type::Any, COMPUTED),
            ("workspace", Type::Text, OPTIONAL),
        ],
    };
    let members = attributes.into_iter().map(|(name, ty, traits)| (name.to_owned(), Member::plain(ty, traits)));
    Some(Schema { version: 0, shape: Shape::new(members) })
}

pub fn damaged<T>(report: &mut Report) -> Option<T> {
    let cause = "its attributes in the state do not fit its type";
    report.fail(Code::Provider, &Path::default(), cause, "restore the state from its backup")
}
