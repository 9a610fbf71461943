//! An image's free-form properties and its members.

use super::{Structure, parts};
use crate::catalog::glance::{DESCRIPTIVE, IMAGE_ACCESS};
use crate::hot::lower::functions;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, ExprKind, Function};

pub const IMAGE: Structure = Structure { build, ..Structure::NONE };

fn build(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let named: Vec<_> = DESCRIPTIVE.into_iter().filter_map(|name| Some((name, draft.take(scope, name)?))).collect();
    let named = (!named.is_empty()).then(|| Expr::object(named));
    let extra = draft.take(scope, "extra_properties").map(|extra| scope.text_values(extra, functions::python_text));
    // Heat sets the extra properties last, so they win.
    let properties = match (named, extra) {
        (Some(named), Some(extra)) => match (named.as_map(), extra.as_map()) {
            (Some(first), Some(last)) => {
                let kept = first.iter().filter(|entry| last.iter().all(|other| other.key != entry.key));
                ExprKind::Map(kept.chain(last).cloned().collect()).into()
            }
            _ => Expr::call(Function::Merge, [named, extra]),
        },
        (named, extra) => named.or(extra).unwrap_or_else(Expr::null),
    };
    draft.set("properties", properties);
    if let Some(members) = draft.properties.take_given(scope, "members") {
        let image = ("image_id", draft.id());
        draft.companions = parts::for_texts(scope, IMAGE_ACCESS, &members, &image, "member_id", |_, member| member);
    }
}
