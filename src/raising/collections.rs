//! Lists and maps whose items are written out, each under a condition, whatever expression spells them.

use crate::maps::IndexMap;
use crate::model::{Entry, Expr, ExprKind, For, Function, Reference, Type};

/// An item of a list, or an entry of a map, that is there where `condition` holds.
#[derive(Clone, Debug)]
pub struct Guarded<T> {
    pub condition: Expr,
    pub value: T,
}

impl<T> Guarded<T> {
    pub fn always(value: T) -> Self {
        Self { condition: Expr::bool(true), value }
    }

    pub fn is_certain(&self) -> bool {
        self.condition.as_bool() == Some(true)
    }

    fn only_if(self, condition: &Expr) -> Self {
        Self { condition: condition.clone().and(self.condition), ..self }
    }
}

fn both<T>(test: &Expr, then: Vec<Guarded<T>>, otherwise: Vec<Guarded<T>>) -> Vec<Guarded<T>> {
    let negated = test.clone().negated();
    let then = then.into_iter().map(|each| each.only_if(test));
    then.chain(otherwise.into_iter().map(|each| each.only_if(&negated))).collect()
}

pub fn items(list: &Expr) -> Option<Vec<Guarded<Expr>>> {
    match &list.kind {
        ExprKind::List(items) => Some(items.iter().cloned().map(Guarded::always).collect()),
        ExprKind::Conditional(test, then, otherwise) => Some(both(test, items(then)?, items(otherwise)?)),
        ExprKind::Call(Function::Concat, lists) => Some(lists.iter().map(items).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

/// In the author's order, with distinct literal keys. A set is a map of each item to itself.
pub fn entries(map: &Expr) -> Option<Vec<Guarded<Entry>>> {
    let mut found = match &map.kind {
        ExprKind::Map(entries) => entries.iter().cloned().map(Guarded::always).collect(),
        ExprKind::Conditional(test, then, otherwise) => both(test, entries(then)?, entries(otherwise)?),
        ExprKind::Call(Function::Merge, maps) => maps.iter().map(entries).collect::<Option<Vec<_>>>()?.concat(),
        ExprKind::Call(Function::ToSet, list) => {
            let entry = |Guarded { condition, value }: Guarded<Expr>| Guarded {
                condition,
                value: Entry { key: value.clone(), value },
            };
            items(list.first()?)?.into_iter().map(entry).collect()
        }
        _ => return None,
    };
    let mut distinct = IndexMap::default();
    for mut entry in found.drain(..) {
        let key = Expr::template([entry.value.key.clone()]).as_text()?.to_owned();
        entry.value.key.kind = ExprKind::Text(key.clone());
        let is_certain = entry.is_certain();
        if distinct.insert(key, entry).is_some() && !is_certain {
            return None;
        }
    }
    Some(distinct.into_values().collect())
}

/// Runs of items that share a condition, joined by `join`.
fn rebuild<T>(all: Vec<Guarded<T>>, make: fn(Vec<T>) -> ExprKind, join: Function) -> Expr {
    let mut runs: Vec<Guarded<Vec<T>>> = Vec::new();
    for Guarded { condition, value } in all.into_iter().filter(|each| each.condition.as_bool() != Some(false)) {
        match runs.last_mut().filter(|run| run.condition == condition) {
            Some(run) => run.value.push(value),
            None => runs.push(Guarded { condition, value: vec![value] }),
        }
    }
    let empty = || Expr::from(make(Vec::new()));
    let mut parts: Vec<Expr> =
        runs.into_iter().map(|run| run.condition.choose(make(run.value).into(), empty())).collect();
    if parts.len() > 1 { Expr::call(join, parts) } else { parts.pop().unwrap_or_else(empty) }
}

pub fn list_of(items: Vec<Guarded<Expr>>) -> Expr {
    rebuild(items, ExprKind::List, Function::Concat)
}

pub fn map_of(entries: Vec<Guarded<Entry>>) -> Expr {
    rebuild(entries, ExprKind::Map, Function::Merge)
}

/// The lists one after another.
pub fn joined(lists: impl IntoIterator<Item = Expr>) -> Expr {
    let mut parts: Vec<Expr> = Vec::new();
    for list in lists.into_iter().flat_map(|list| match list.kind {
        ExprKind::Call(Function::Concat, inner) => inner,
        _ => vec![list],
    }) {
        match (parts.last_mut().map(|last| &mut last.kind), list.as_list()) {
            (_, Some([])) => {}
            (Some(ExprKind::List(last)), Some(more)) => last.extend_from_slice(more),
            _ => parts.push(list),
        }
    }
    if parts.len() > 1 { Expr::call(Function::Concat, parts) } else { parts.pop().unwrap_or_else(|| Expr::list([])) }
}

/// The list with each item changed. An item for which `change` gives null is left out.
pub fn each(list: Expr, change: &mut dyn FnMut(Expr) -> Expr) -> Expr {
    match list.kind {
        ExprKind::Null | ExprKind::Gap => list,
        ExprKind::List(items) => {
            let changed = items.into_iter().map(|item| {
                let comments = item.comments.clone();
                change(item).commented(comments)
            });
            Expr::list(changed.filter(|item| !item.is_null())).at(list.span)
        }
        ExprKind::Conditional(test, then, otherwise) => test.choose(each(*then, change), each(*otherwise, change)),
        ExprKind::Call(Function::Concat, lists) => joined(lists.into_iter().map(|list| each(list, change))),
        ExprKind::For(each) if each.key.is_none() => {
            let value = change(each.value);
            let is_same = value.as_reference() == Some(&Reference::Bound(each.item.clone())) && each.filter.is_none();
            if is_same && matches!(each.source.ty(), Type::List(_)) {
                return each.source;
            }
            if value.is_null() { Expr::list([]) } else { Expr::from(For { value, ..*each }).at(list.span) }
        }
        _ => {
            let value = change(Expr::bound("item", list.ty().item()));
            if value.as_reference() == Some(&Reference::Bound("item".to_owned())) {
                return list;
            }
            For::list("item", list, value).into()
        }
    }
}

/// The item of a list that has one at most, or null.
pub fn single(list: Expr) -> Expr {
    match items(&list).filter(|items| items.len() < 2) {
        Some(mut items) => items.pop().map_or_else(Expr::null, |item| item.condition.choose(item.value, Expr::null())),
        None => list.through(Function::One),
    }
}

/// The condition that `test` holds for an item of the list.
pub fn any(list: &Expr, test: &mut dyn FnMut(&Expr) -> Expr) -> Expr {
    if let Some(items) = items(list) {
        return items.into_iter().map(|item| item.condition.and(test(&item.value))).fold(Expr::bool(false), Expr::or);
    }
    match &list.kind {
        ExprKind::Null => Expr::bool(false),
        ExprKind::Call(Function::Concat, lists) => {
            lists.iter().map(|list| any(list, test)).fold(Expr::bool(false), Expr::or)
        }
        ExprKind::For(each) if test(&each.value).as_bool() == Some(false) => Expr::bool(false),
        _ => each(list.clone(), &mut |item| test(&item).typed(Type::Bool)).through(Function::AnyTrue),
    }
}

/// Puts values in the place of free variables, all at once. A `for` inside that would capture a name is renamed.
pub fn bind(expr: Expr, values: &[(Reference, Expr)]) -> Expr {
    if let Some((_, value)) = values.iter().find(|(name, _)| expr.as_reference() == Some(name)) {
        let comments = if expr.comments.is_empty() { value.comments.clone() } else { expr.comments };
        return value.clone().commented(comments).at(expr.span.or(value.span));
    }
    let ExprKind::For(each) = expr.kind else { return expr.map_parts(|part| bind(part, values)) };
    let mut each = *each;
    let scope = Expr::from(each.clone());
    let mut inner = values.to_vec();
    for name in each.index.iter_mut().chain([&mut each.item]) {
        let own = Reference::Bound(name.clone());
        inner.retain(|(other, _)| *other != own);
        let is_taken = |name: &str| values.iter().any(|(_, value)| value.mentions(&Reference::Bound(name.to_owned())));
        if is_taken(name) {
            let free = (2..).map(|number| format!("{name}_{number}"));
            let mut free = free.filter(|other| !is_taken(other) && !scope.mentions(&Reference::Bound(other.clone())));
            *name = free.next().unwrap_or_default();
            inner.push((own, Reference::Bound(name.clone()).into()));
        }
    }
    let rebuilt = For {
        source: bind(each.source, values),
        key: each.key.map(|key| bind(key, &inner)),
        value: bind(each.value, &inner),
        filter: each.filter.map(|filter| bind(filter, &inner)),
        ..each
    };
    Expr { kind: ExprKind::For(Box::new(rebuilt)), ..expr }
}

/// A part of a `for`'s body in the turn that has this key and this item.
pub fn turn(each: &For, part: &Expr, key: &Expr, item: &Expr) -> Expr {
    let index = each.index.iter().map(|index| (Reference::Bound(index.clone()), key.clone()));
    let values: Vec<_> = index.chain([(Reference::Bound(each.item.clone()), item.clone())]).collect();
    bind(part.clone(), &values)
}

/// A template file's text, with its variables in their places.
pub fn filled(file: &crate::model::TemplateFile) -> Expr {
    let named = |(name, value): &(String, Expr)| (Reference::Bound(name.clone()), value.clone());
    bind(file.template.clone(), &Vec::from_iter(file.variables.iter().map(named)))
}

/// How many nodes the tree has.
pub fn size(expr: &Expr) -> usize {
    expr.descendants().count()
}
