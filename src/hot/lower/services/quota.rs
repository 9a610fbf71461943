//! The quotas of Nova and Cinder.

use super::Structure;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;

pub const QUOTA: Structure = Structure { build, ..Structure::NONE };

fn build(scope: &mut Scope, _: &mut Draft) {
    let cause = "destroying the result leaves this quota as it is, where Heat puts the defaults back";
    scope.report(Diagnostic::note(Code::Lifecycle, Span::NONE, cause));
}
