//! The type of a variable that states none. A parameter needs one.

use crate::model::{Body, BodyItem, Expr, ExprKind, Input, Item, Module, Reference, Repetition, Slot, Type};

/// Functions by which of their arguments are lists or maps.
const ALL_COLLECTIONS: [&str; 4] = ["concat", "merge", "setproduct", "zipmap"];
const FIRST_A_COLLECTION: [&str; 13] = [
    "contains", "distinct", "element", "flatten", "index", "keys", "length", "lookup", "slice", "tolist", "tomap",
    "toset", "values",
];

/// `given` is the type of the value that it gets, if that is known.
pub fn parameter_type(input: &Input, given: Option<&Type>, module: &Module) -> Type {
    let ty = given.cloned().or_else(|| input.default.clone().map(|default| Expr::from(default).ty()));
    match ty.as_ref().map(Type::non_null) {
        Some(ty @ (Type::Bool | Type::Number)) => ty.clone(),
        Some(ty) if ty.is_text() => Type::Text,
        // On the command line such a variable takes text.
        None if !input.states_type && !is_collection(&Reference::Input(input.name.clone()), module) => Type::Text,
        _ => Type::Any,
    }
}

/// Whether the module treats the value as a list or a map anywhere, also through a local.
fn is_collection(value: &Reference, module: &Module) -> bool {
    let copies = module.items.iter().filter_map(|item| match item {
        Item::Local(local) if local.value.as_reference() == Some(value) => item.reference(),
        _ => None,
    });
    let names: Vec<Reference> = copies.chain([value.clone()]).collect();
    let is_it = |expr: &Expr| expr.as_reference().is_some_and(|read| names.contains(read));
    let is_repeated_by = |item: &Item| matches!(item.repetition(), Repetition::ForEach(all) if is_it(all));
    let is_argument = |item: &Item| matches!(item, Item::Resource(resource) if takes_many(&resource.body, &is_it));
    module.items.iter().any(|item| is_repeated_by(item) || is_argument(item))
        || module.expressions().flat_map(Expr::descendants).any(|part| looks_inside(part, &is_it))
}

fn looks_inside(expr: &Expr, is_it: &dyn Fn(&Expr) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Attribute(base, _) | ExprKind::Index(base, _) | ExprKind::Splat(base, _) => is_it(base),
        ExprKind::For(each) => is_it(&each.source),
        ExprKind::SpreadCall(_, given) => given.last().is_some_and(is_it),
        ExprKind::Call(function, given) => given.iter().enumerate().any(|(place, argument)| {
            let takes_texts = matches!(function.signature().parameter(place), Some(Slot::Texts));
            let name = function.name();
            is_it(argument)
                && (takes_texts || ALL_COLLECTIONS.contains(&name) || place == 0 && FIRST_A_COLLECTION.contains(&name))
        }),
        _ => false,
    }
}

/// The provider's arguments for lists and maps have plural names.
fn takes_many(body: &Body, is_it: &dyn Fn(&Expr) -> bool) -> bool {
    body.0.iter().any(|item| match item {
        BodyItem::Argument(argument) => {
            let is_plural = argument.name.ends_with('s') && !argument.name.ends_with("ss");
            (is_plural || argument.name == "metadata") && is_it(&argument.value)
        }
        BodyItem::Block(block) => {
            block.dynamic.iter().any(|dynamic| is_it(&dynamic.for_each)) || takes_many(&block.body, is_it)
        }
    })
}
