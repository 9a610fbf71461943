//! Database instances.

use super::Structure;
use crate::catalog::trove::DATASTORE;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::Body;

pub const INSTANCE: Structure = Structure { build, ..Structure::NONE };

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "datastore_type");
    let mut datastore = Body::default();
    scope.write_rows(DATASTORE, &mut draft.properties, &mut datastore);
    draft.resource.body.add_block("datastore", datastore);
    let cause = format!(
        "a change to the flavor, size, databases or users of `{}` replaces it and loses its data, where Heat updated it",
        scope.frame.name
    );
    scope.report(Diagnostic::note(Code::Lifecycle, Span::NONE, cause));
}
