//! `if`, whose form with two arguments removes the item or the entry that it stands in.

use super::choice::choose;
use super::lists::concat;
use super::maps::{empty_map, merge, written_entries};
use crate::maps::HashSet;
use crate::model::{Entry, Expr, ExprKind, Function, HeatFunction};

/// A value that is there only while a condition holds.
pub(super) struct Optional {
    pub condition: Expr,
    pub value: Expr,
}

impl From<Expr> for Optional {
    fn from(expr: Expr) -> Self {
        if let ExprKind::Heat(HeatFunction::If, arguments) = &expr.kind
            && let [condition, value] = arguments.as_slice()
        {
            return Self { condition: condition.clone(), value: value.clone().commented(expr.comments.clone()) };
        }
        Self { condition: Expr::bool(true), value: expr }
    }
}

impl Optional {
    pub fn is_certain(&self) -> bool {
        self.condition.as_bool() == Some(true)
    }

    pub fn or(self, absent: Expr) -> Expr {
        choose(self.condition, self.value, absent)
    }
}

pub(super) fn lower_if(arguments: Vec<Expr>) -> Expr {
    let mut arguments = arguments.into_iter();
    let (Some(test), Some(then)) = (arguments.next(), arguments.next().map(Optional::from)) else {
        return Expr::gap();
    };
    if test.has_gap() {
        return Expr::gap();
    }
    let (condition, value) = match arguments.next().map(Optional::from) {
        None => (test.and(then.condition), then.value),
        Some(otherwise) => {
            let condition = match (then.is_certain(), otherwise.is_certain()) {
                (true, _) => test.clone().or(otherwise.condition),
                (_, true) => test.clone().negated().or(then.condition),
                _ => test.clone().choose(then.condition, otherwise.condition),
            };
            (condition, choose(test, then.value, otherwise.value))
        }
    };
    if condition.as_bool() == Some(true) {
        value
    } else {
        ExprKind::Heat(HeatFunction::If, vec![condition, value]).into()
    }
}

pub(super) fn null_if_absent(expr: Expr) -> Expr {
    Optional::from(expr).or(Expr::null())
}

fn is_optional(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Heat(HeatFunction::If, _))
}

pub(super) fn settle(collection: Expr) -> Expr {
    if !collection.parts().into_iter().any(is_optional) {
        return collection;
    }
    let settled = match collection.kind {
        ExprKind::List(items) => concat(items.into_iter().map(|item| {
            let Optional { condition, value } = item.into();
            condition.choose(Expr::list([value]), Expr::list([]))
        })),
        ExprKind::Map(entries) => merge(entries.into_iter().map(|Entry { key, value }| {
            let Optional { condition, value } = value.into();
            condition.choose(ExprKind::Map(vec![Entry { key, value }]).into(), empty_map())
        })),
        _ => return collection,
    };
    settled.at(collection.span).commented(collection.comments)
}

/// The items of a list that is written in place, also after [`settle`].
pub(super) fn items(list: &Expr) -> Option<Vec<Optional>> {
    match &list.kind {
        ExprKind::List(items) => Some(items.iter().cloned().map(Optional::from).collect()),
        ExprKind::Conditional(test, then, otherwise) if otherwise.as_list().is_some_and(<[Expr]>::is_empty) => {
            let guarded = |item: Optional| Optional { condition: Expr::clone(test).and(item.condition), ..item };
            Some(items(then)?.into_iter().map(guarded).collect())
        }
        ExprKind::Call(Function::Concat, lists) => {
            Some(lists.iter().map(items).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        }
        _ => None,
    }
}

/// The entries of a map that is written in place with literal keys, each once, also after [`settle`].
pub(super) fn entries(map: &Expr) -> Option<Vec<(String, Optional)>> {
    match &map.kind {
        ExprKind::Conditional(test, then, otherwise) if *otherwise.as_ref() == empty_map() => {
            let guarded = |(key, value)| (key, Optional { condition: Expr::clone(test), value });
            Some(written_entries(then)?.into_iter().map(guarded).collect())
        }
        ExprKind::Call(Function::Merge, maps) => {
            let all: Vec<_> = maps.iter().map(entries).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
            (all.iter().map(|(key, _)| key).collect::<HashSet<_>>().len() == all.len()).then_some(all)
        }
        _ => Some(written_entries(map)?.into_iter().map(|(key, value)| (key, value.into())).collect()),
    }
}
