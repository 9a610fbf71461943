//! `for` without yaql: written out, or as `repeat` or `filter`.

use super::Raiser;
use super::facts::{self, Kind, arguments, choice, kind};
use crate::model::{
    BinaryOp, Entry, Expr, ExprKind, For, Function as F, HeatFunction as Heat, Reference, Type, UnaryOp,
};

fn bound(name: &str) -> Reference {
    Reference::Bound(name.to_owned())
}

impl Raiser<'_> {
    /// The loop written out, if its rounds are known.
    pub fn unrolled(&mut self, each: &For) -> Option<Expr> {
        let rounds = self.rounds(&each.source).filter(|_| !each.grouped)?;
        let size: usize =
            each.key.iter().chain(&each.filter).chain([&each.value]).map(|part| part.descendants().count()).sum();
        let mut pieces: Vec<Expr> = Vec::new();
        let nothing = if each.key.is_some() { Expr::object::<&str>([]) } else { Expr::list([]) };
        for (index, item) in rounds {
            self.spend(size.saturating_mul(item.descendants().count()).min(size * size + item.descendants().count()))?;
            let filled = |part: &Expr| {
                let part = part.clone().substitute(&bound(&each.item), &item);
                each.index.iter().fold(part, |part, name| part.substitute(&bound(name), &index))
            };
            let test = each.filter.as_ref().map_or(Expr::bool(true), filled);
            let test = self.constant(&test).unwrap_or(test);
            let piece = match &each.key {
                None => Expr::list([filled(&each.value)]),
                Some(key) => ExprKind::Map(vec![Entry { key: filled(key), value: filled(&each.value) }]).into(),
            };
            match (pieces.last_mut().map(|last| &mut last.kind), choice(test, piece, nothing.clone())) {
                (Some(ExprKind::List(items)), Expr { kind: ExprKind::List(more), .. }) => items.extend(more),
                (Some(ExprKind::Map(entries)), Expr { kind: ExprKind::Map(more), .. }) => entries.extend(more),
                (_, piece) if piece == nothing => {}
                (_, piece) => pieces.push(piece),
            }
        }
        let joining = if each.key.is_some() { F::Merge } else { F::Concat };
        Some(if pieces.len() > 1 { Expr::call(joining, pieces) } else { pieces.pop().unwrap_or(nothing) })
    }

    /// The index and the item of each round, in Terraform's order.
    fn rounds(&mut self, source: &Expr) -> Option<Vec<(Expr, Expr)>> {
        let known = self.constant(source).unwrap_or_else(|| source.clone());
        if let Some(items) = known.as_list() {
            let index =
                |position, item: &Expr| if facts::is_set(source) { item.clone() } else { Expr::integer(position) };
            return Some((0..).zip(items).map(|(position, item)| (index(position, item), item.clone())).collect());
        }
        let entry = |entry: &Entry| Some((entry.key.as_text()?.to_owned(), entry.value.clone()));
        let sorted: std::collections::BTreeMap<_, _> = known.as_map()?.iter().map(entry).collect::<Option<_>>()?;
        Some(sorted.into_iter().map(|(key, value)| (Expr::text(key), value)).collect())
    }

    pub fn repeat(&mut self, each: &For) -> Option<Expr> {
        let uses_index = each.index.as_ref().is_some_and(|index| each.value.mentions(&bound(index)));
        if each.key.is_some() || each.filter.is_some() || uses_index {
            return None;
        }
        let item = Expr::bound(&each.item, Type::Text);
        let columns: Vec<(&Expr, Expr, String)> = match arguments(F::SetProduct, &each.source) {
            Some(lists) if !lists.iter().any(facts::is_set) => {
                let column = |(position, list)| {
                    (list, item.clone().index(Expr::integer(position)), format!("{}_{position}", each.item))
                };
                (0..).zip(lists).map(column).collect()
            }
            _ => vec![(&each.source, item, each.item.clone())],
        };
        let is_texts = |list: &Expr| kind(list) == Kind::List && list.ty().item().is_text();
        let holes: Vec<_> = columns.iter().map(|(_, hole, _)| hole).collect();
        if !columns.iter().all(|(list, ..)| is_texts(list)) || !only_inserts(&each.value, &bound(&each.item), &holes) {
            return None;
        }
        let placeholder = |name: &str| format!("<%{name}%>");
        let files: Vec<_> = each
            .value
            .descendants()
            .filter_map(|part| match &part.kind {
                ExprKind::TemplateFile(file) => Some(&file.template),
                _ => None,
            })
            .collect();
        let texts = || files.iter().copied().chain([&each.value]).flat_map(Expr::descendants).filter_map(Expr::as_text);
        if columns.iter().any(|(.., name)| texts().any(|text| text.contains(&placeholder(name)))) {
            return None;
        }
        let template =
            each.value.clone().rewrite(&mut |part| match columns.iter().find(|(_, hole, _)| *hole == part) {
                Some((.., name)) => Expr::text(placeholder(name)).commented(part.comments),
                None => part,
            });
        let for_each = Expr::object(columns.iter().map(|(list, _, name)| (placeholder(name), self.value(list))));
        Some(Expr::heat(Heat::Repeat, [for_each, self.value(&template), Expr::bool(true)]))
    }

    /// `[for item in list : item if item != unwanted]`, or the same with a list of what is unwanted.
    pub fn filter(&mut self, each: &For) -> Option<Expr> {
        let item = Expr::bound(&each.item, Type::Any);
        let unwanted = match &each.filter.as_ref()?.kind {
            ExprKind::Binary(BinaryOp::NotEqual, left, right) if **left == item => Expr::list([Expr::clone(right)]),
            ExprKind::Unary(UnaryOp::Not, test) => match arguments(F::Contains, test)? {
                [list, value] if *value == item => list.clone(),
                _ => return None,
            },
            _ => return None,
        };
        // Python takes true for 1, and compares lists by their items alone.
        let compares_alike = facts::has_text_items(&unwanted) || facts::has_text_items(&each.source);
        let is_plain = each.key.is_none() && each.value == item && kind(&each.source) == Kind::List;
        (is_plain && compares_alike && !self.is_in_loop(&unwanted))
            .then(|| Expr::heat(Heat::Filter, self.values([&unwanted, &each.source])))
    }
}

/// Whether the variable stands only where `repeat` can put it: as text, in what no function looks at.
fn only_inserts(expr: &Expr, variable: &Reference, holes: &[&Expr]) -> bool {
    let inside = |part: &Expr| only_inserts(part, variable, holes);
    match &expr.kind {
        _ if holes.contains(&expr) || !expr.mentions(variable) => true,
        ExprKind::Template(_) | ExprKind::List(_) | ExprKind::Map(_) => expr.parts().into_iter().all(inside),
        ExprKind::Conditional(test, then, otherwise) => !test.mentions(variable) && inside(then) && inside(otherwise),
        ExprKind::TemplateFile(file) => file.variables.iter().all(|(name, value)| {
            let used = Expr::bound(name, Type::Any);
            !value.mentions(variable) || inside(value) && only_inserts(&file.template, &bound(name), &[&used])
        }),
        ExprKind::For(inner) => {
            let steers = |part: &Expr| part.mentions(variable);
            !steers(&inner.source) && !inner.key.iter().chain(&inner.filter).any(steers) && inside(&inner.value)
        }
        _ => false,
    }
}

/// A loop that makes an object of each item and keeps every position or key, as reading an input with optional
/// attributes does.
pub fn as_completion(expr: &Expr) -> Option<&For> {
    facts::as_loop(expr).filter(|each| {
        let keeps_places = match (&each.key, &each.index) {
            (Some(key), Some(index)) => key.as_reference() == Some(&bound(index)) && kind(&each.source) == Kind::Map,
            (key, _) => key.is_none() && kind(&each.source) == Kind::List && !facts::is_set(&each.source),
        };
        let reads_index = each.index.iter().any(|index| each.value.mentions(&bound(index)));
        keeps_places && !reads_index && !each.grouped && each.filter.is_none() && each.value.as_map().is_some()
    })
}

/// One item of such a loop, without the others.
pub fn one_round(all: &Expr, key: &Expr) -> Option<Expr> {
    let each = as_completion(all)?;
    let item = each.source.clone().index(key.clone());
    Some(with_item(&each.value, &each.item, &item))
}

/// A loop over such a loop as one, which reads only the attributes that it needs.
pub fn fused(each: &For) -> Option<Expr> {
    let inner = as_completion(&each.source)?;
    let object = with_item(&inner.value, &inner.item, &Expr::bound(&each.item, inner.source.ty().item()));
    let filled = |part: &Expr| part.clone().substitute(&bound(&each.item), &object);
    let (key, value, filter) = (each.key.as_ref().map(filled), filled(&each.value), each.filter.as_ref().map(filled));
    Some(For { source: inner.source.clone(), key, value, filter, ..each.clone() }.into())
}

/// Unlike `substitute`, it keeps the type that each use of the variable declares.
fn with_item(value: &Expr, variable: &str, item: &Expr) -> Expr {
    let is_variable = |part: &Expr| part.as_reference() == Some(&bound(variable));
    value.clone().rewrite(&mut |part| if is_variable(&part) { item.clone().typed(part.ty()) } else { part })
}
