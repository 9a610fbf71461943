//! Volume types and their quality of service.

use super::{Structure, identity, parts};
use crate::catalog::cinder;
use crate::catalog::objects::PROJECT;
use crate::hot::lower::functions::{self, Context};
use crate::hot::lower::name_or_id::Wanted;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, ExprKind, For, Function, Type};

pub const VOLUME_TYPE: Structure = Structure { build: build_type, ..Structure::NONE };
pub const QOS_SPECS: Structure = Structure { build: build_specs, ..Structure::NONE };
pub const QOS_ASSOCIATION: Structure = Structure { build: build_association, ..Structure::NONE };

fn build_type(scope: &mut Scope, draft: &mut Draft) {
    if let Some(projects) = draft.properties.take_given(scope, "projects") {
        let owner = ("volume_type_id", draft.id());
        let project = |scope: &mut Scope, project| identity::id(scope, &PROJECT, project);
        draft.companions =
            parts::for_texts(scope, cinder::VOLUME_TYPE_ACCESS, &projects, &owner, "project_id", project);
    }
}

/// Cinder takes `consumer` out of the specs, and the provider reads it back apart from them, also if it is the default.
fn build_specs(scope: &mut Scope, draft: &mut Draft) {
    const CONSUMER: &str = "consumer";
    draft.write_rest(scope);
    let specs = draft.take(scope, "specs").unwrap_or_else(Expr::gap);
    let specs = scope.text_values(specs, functions::python_text);
    let default = Expr::text("back-end");
    let (consumer, others) = match specs.as_map() {
        Some(entries) => {
            let others = entries.iter().filter(|entry| entry.key.as_text() != Some(CONSUMER)).cloned().collect();
            (specs.entry(CONSUMER).map_or(default, |entry| entry.value.clone()), Expr::from(ExprKind::Map(others)))
        }
        None => {
            let specs = scope.share(&format!("{}_specs", scope.frame.label), specs.clone());
            let (name, spec) = (scope.variable("name"), scope.variable("spec"));
            let key = Expr::bound(&name, Type::Text);
            let others = For::map(&spec, specs.clone(), key.clone(), Expr::bound(&spec, Type::Text)).indexed(&name);
            let consumer = Expr::call(Function::Lookup, [specs, Expr::text(CONSUMER), default]);
            (consumer, others.only_if(key.differs(Expr::text(CONSUMER))).into())
        }
    };
    draft.set(CONSUMER, consumer);
    draft.set("specs", others.commented(specs.comments));
}

fn build_association(scope: &mut Scope, draft: &mut Draft) {
    let specs = draft.take(scope, "qos_specs").unwrap_or_else(Expr::gap);
    let owner = ("qos_id", scope.resolve(&cinder::QOS_SPECS, Wanted::Id, specs));
    let id = |scope: &mut Scope, volume_type| scope.resolve(&cinder::VOLUME_TYPE, Wanted::Id, volume_type);
    let types = draft.properties.take_given(scope, "volume_types");
    let links =
        types.map(|types| parts::for_texts(scope, cinder::QOS_ASSOCIATION, &types, &owner, "volume_type_id", id));
    // Heat's id for it is that of a row in its own database.
    parts::dissolve(scope, draft, links.unwrap_or_default(), Expr::null());
}
