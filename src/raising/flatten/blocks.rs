//! Turns nested blocks into lists of maps, which is how properties hold them.

use crate::maps::IndexMap;
use crate::model::{Argument, Block, Body, BodyItem, Entry, Expr, ExprKind, For, Item, Reference};
use crate::raising::collections::{bind, joined};

pub fn to_arguments(item: &mut Item) {
    if let Item::Resource(resource) = item
        && resource.body.0.iter().any(|item| matches!(item, BodyItem::Block(_)))
    {
        resource.body = Body(arguments(std::mem::take(&mut resource.body)).map(BodyItem::Argument).collect());
    }
}

fn arguments(body: Body) -> impl Iterator<Item = Argument> {
    let mut found: IndexMap<String, Argument> = IndexMap::default();
    for item in body.0 {
        match item {
            BodyItem::Argument(argument) => drop(found.insert(argument.name.clone(), argument)),
            BodyItem::Block(block) => {
                let empty = Argument { span: block.span, ..Argument::new(&block.name, Expr::list([])) };
                let argument = found.entry(block.name.clone()).or_insert(empty);
                let before = std::mem::replace(&mut argument.value, Expr::null());
                argument.value = joined([before, list(block)]).at(argument.span);
            }
        }
    }
    found.into_values()
}

fn list(block: Block) -> Expr {
    let entry = |argument: Argument| Entry {
        key: Expr::text(argument.name).at(argument.span).commented(argument.comments),
        value: argument.value,
    };
    let map = Expr::from(ExprKind::Map(arguments(block.body).map(entry).collect())).at(block.span);
    let Some(dynamic) = block.dynamic else { return Expr::list([map.commented(block.comments)]) };
    let name = dynamic.iterator;
    let index = format!("{name}_key");
    let variable = |name: &str| Expr::from(Reference::Bound(name.to_owned()));
    let iterator = Expr::object([("key", variable(&index)), ("value", variable(&name))]);
    let map = bind(map, &[(Reference::Bound(name.clone()), iterator)]).rewrite(&mut Expr::simplified);
    let index = map.mentions(&Reference::Bound(index.clone())).then_some(index);
    Expr::from(For { index, ..For::list(&name, dynamic.for_each, map) }).at(block.span)
}
