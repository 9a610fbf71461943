//! `OS::Nova::Server`. Its networks, disks and addresses have files of their own.

use super::{Draft, server_disks, server_networks};
use crate::diagnostics::Code;
use crate::hot::raise::collections::{Guarded, items, map_of};
use crate::hot::raise::fields::{Fields, Properties};
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::{constant, simplify};
use crate::model::{Entry, Expr, ExprKind, For, Function, Ignored, Resource, Type};
use crate::raising::Raising;

pub fn server(scope: &mut Scope, draft: &mut Draft) {
    draft.copy("flavor_id", "flavor");
    server_disks::read(scope, draft);
    server_networks::read(scope, draft);
    let names = ["group", "different_host", "same_host", "target_cell", "different_cell"];
    hints(scope, draft, &names);
    personality(scope, draft);
    draft.copy("user_data", "user_data");
    // In its default format Heat wraps the user data, also where there is none.
    draft.properties.set("user_data_format", Expr::text("RAW"));
    if draft.resource.lifecycle.ignore_changes.contains(&Ignored::argument("user_data")) {
        draft.properties.set("user_data_update_policy", Expr::text("IGNORE"));
    }
}

/// `scheduler_hints`, of which the provider has arguments for these.
pub fn hints(scope: &mut Scope, draft: &mut Draft, names: &[&str]) {
    let mut block = draft.fields.block(scope, "scheduler_hints");
    let mut hints = Properties::default();
    names.iter().for_each(|name| hints.set(name, block.take(name)));
    let own = (!hints.is_empty()).then(|| Expr::from(hints));
    let all = match (own, block.take("additional_properties")) {
        (Some(own), Some(others)) => Some(simplify(Expr::call(Function::Merge, [own, others]))),
        (own, others) => own.or(others),
    };
    block.finish(scope, "Heat's `scheduler_hints`");
    draft.properties.set("scheduler_hints", all);
}

fn personality(scope: &mut Scope, draft: &mut Draft) {
    let Some(files) = draft.fields.take("personality") else { return };
    let entry = |Guarded { condition, value }: Guarded<Expr>| {
        let mut fields = Fields::new(value);
        let entry =
            Entry { key: fields.take_or_null("file"), value: fields.take("content").unwrap_or_else(|| Expr::text("")) };
        fields.finish(scope, "Heat's `personality`");
        Guarded { condition, value: entry }
    };
    let map = match (items(&files), &files.kind) {
        (Some(files), _) => map_of(files.into_iter().map(entry).collect()),
        (None, ExprKind::For(each)) => {
            let field = |name| each.value.clone().attribute(name);
            For { key: Some(field("file")), value: field("content"), ..For::clone(each) }.into()
        }
        (None, _) => {
            let field = |name| Expr::bound("file", Type::map(Type::Text)).attribute(name);
            For::map("file", files, field("file"), field("content")).into()
        }
    };
    draft.properties.set("personality", map);
}

/// The provider sends what is Base64 already as it is, and Heat encodes whatever it gets.
pub fn decode_user_data(scope: &mut Scope, server: &mut Resource) {
    if let Some(data) = server.body.get("user_data").cloned() {
        server.body.replace("user_data", decoded(scope, data));
    }
}

fn decoded(scope: &mut Scope, data: Expr) -> Expr {
    let plain = match &data.kind {
        ExprKind::Conditional(test, then, otherwise) => {
            Some(Expr::clone(test).choose(decoded(scope, Expr::clone(then)), decoded(scope, Expr::clone(otherwise))))
        }
        ExprKind::Call(Function::Base64Encode, text) => text.first().cloned(),
        ExprKind::Call(Function::Base64Gzip, text) => {
            scope.note(Code::UserData, data.span, "Heat does not compress the user data, which then takes more room");
            text.first().cloned()
        }
        ExprKind::Call(Function::FileBase64, path) => Some(Expr::call(Function::File, path.clone())),
        ExprKind::Text(_) | ExprKind::File(_) => {
            constant(&data.clone().through(Function::Base64Decode)).map(Expr::from)
        }
        _ => {
            let known = scope.inputs.known(&data.clone().through(Function::Base64Decode));
            known.as_text().is_some_and(|text| !text.is_empty()).then(|| data.clone().through(Function::Base64Decode))
        }
    };
    plain.map_or(data.clone(), |plain| plain.at(data.span))
}
