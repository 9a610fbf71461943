//! Works out as much of an expression as its tree settles, so that a resource is met only where an attribute of it is
//! read. Only Terraform has a value for a whole resource, or for a list of them.

use super::collections::{Guarded, each, entries, items, joined, list_of, map_of, size, turn};
use super::guards::{assuming, cannot_fail, guard_of, strict_parts};
use crate::eval::{self, NoScope};
use crate::model::{BinaryOp, Entry, Expr, ExprKind, For, Function, Reference, Type, Value};

/// The most nodes that one loop may be written out to.
const MOST_UNROLLED: usize = 50_000;

#[derive(Clone, Copy, Default)]
pub struct Simplifier<'a> {
    /// What `count.index` stays below.
    pub count: Option<&'a Expr>,
    /// Inside `try` or `can`, a failure is an answer. Elsewhere the source has seen to it that none happens.
    is_tried: bool,
}

pub fn simplify(expr: Expr) -> Expr {
    Simplifier::default().run(expr)
}

/// The value of an expression that reads nothing.
pub fn constant(expr: &Expr) -> Option<Value> {
    let is_outside = |part: &Expr| match &part.kind {
        ExprKind::Reference(reference) => !matches!(reference, Reference::Bound(_) | Reference::SplatItem),
        ExprKind::Heat(..) | ExprKind::ProviderCall(_) | ExprKind::Gap => true,
        _ => false,
    };
    if expr.descendants().any(is_outside) || !expr.is_closed() {
        return None;
    }
    eval::evaluate(expr, &NoScope).ok().filter(Value::is_known)
}

/// The number that a `count` or a `range` has, however it is converted.
pub fn amount(count: &Expr) -> &Expr {
    match &count.kind {
        ExprKind::Call(Function::ToNumber, inner) => inner.first().map_or(count, amount),
        _ => count,
    }
}

/// `n`, if this is `[for index in range(n) : ...]`.
pub fn counted(each: &For) -> Option<&Expr> {
    let ExprKind::Call(Function::Range, arguments) = &each.source.kind else { return None };
    let [count] = arguments.as_slice() else { return None };
    (each.key.is_none() && each.filter.is_none()).then_some(count)
}

pub(super) fn failure() -> Expr {
    Expr::list([]).index(Expr::integer(0))
}

pub(super) fn is_object(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Reference(Reference::Resource(_) | Reference::Module(_)) | ExprKind::ProviderCall(_))
}

/// Whether the value is, or holds, a whole resource, module or look-up.
fn holds_objects(expr: &Expr) -> bool {
    use Function as F;
    match &expr.kind {
        ExprKind::Index(base, _) => holds_objects(base),
        ExprKind::For(each) => holds_objects(&each.value),
        ExprKind::Conditional(_, then, otherwise) => holds_objects(then) || holds_objects(otherwise),
        ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Call(F::Concat | F::Merge | F::Element | F::Try, _) => {
            expr.parts().into_iter().any(holds_objects)
        }
        _ => is_object(expr),
    }
}

fn is_written_out(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Conditional(_, then, otherwise) => is_written_out(then) || is_written_out(otherwise),
        ExprKind::List(_) | ExprKind::Map(_) => true,
        ExprKind::For(each) => counted(each).is_some() || holds_objects(expr),
        _ => holds_objects(expr) || *expr == failure(),
    }
}

/// A splat's chain, started from `item`.
fn rebased(chain: &Expr, item: &Expr) -> Expr {
    match &chain.kind {
        ExprKind::Attribute(base, name) => ExprKind::Attribute(Box::new(rebased(base, item)), name.clone()).into(),
        ExprKind::Index(base, key) => ExprKind::Index(Box::new(rebased(base, item)), key.clone()).into(),
        ExprKind::Splat(base, rest) => ExprKind::Splat(Box::new(rebased(base, item)), rest.clone()).into(),
        _ => item.clone(),
    }
    .at(chain.span)
}

impl<'a> Simplifier<'a> {
    pub fn below(count: Option<&'a Expr>) -> Self {
        Self { count, is_tried: false }
    }

    pub fn run(self, expr: Expr) -> Expr {
        let is_tried = self.is_tried || matches!(expr.kind, ExprKind::Call(Function::Try | Function::Can, _));
        let expr = expr.map_parts(|part| Self { is_tried, ..self }.run(part)).simplified();
        match self.step(&expr) {
            Some(simpler) => Expr { span: expr.span.or(simpler.span), comments: expr.comments, ..simpler },
            None => expr,
        }
    }

    fn step(self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprKind::Attribute(base, name) => self.select(base, &Expr::text(name)),
            ExprKind::Index(base, key) => self.select(base, key),
            ExprKind::Splat(base, chain) if is_object(base) => Some(Expr::list([self.run(rebased(chain, base))])),
            ExprKind::Splat(base, chain) if items(base).is_some() || holds_objects(base) || is_loop(base) => {
                Some(each(Expr::clone(base), &mut |item| self.run(rebased(chain, &item))))
            }
            ExprKind::Conditional(test, then, otherwise) if is_idle(test, then, otherwise).is_some() => {
                is_idle(test, then, otherwise).cloned()
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let known = |branch: &Expr, holds| assuming(branch.clone(), test, holds);
                Some(self.branch(test, known(then, true), known(otherwise, false)))
            }
            ExprKind::Binary(BinaryOp::Equal, left, right) if right.is_null() && is_object(left) => {
                Some(Expr::bool(false))
            }
            ExprKind::Binary(BinaryOp::NotEqual, left, right) if right.is_null() && is_object(left) => {
                Some(Expr::bool(true))
            }
            ExprKind::Binary(op, left, right) if is_choice(left, right) && compares(*op) => {
                let ExprKind::Conditional(test, then, otherwise) = &left.kind else { return None };
                let compare = |side: &Expr| self.run(side.clone().binary(*op, Expr::clone(right)));
                Some(Expr::clone(test).choose(compare(then), compare(otherwise)))
            }
            ExprKind::For(each) => {
                self.unrolled(each).or_else(|| self.fused(each)).or_else(|| folded(expr)).or_else(|| tidied(each))
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments).or_else(|| folded(expr)),
            ExprKind::SpreadCall(function, arguments) => {
                let (last, first) = arguments.split_last()?;
                Some(self.run(Expr::call(*function, first.iter().chain(last.as_list()?).cloned())))
            }
            ExprKind::Binary(..) | ExprKind::Unary(..) => folded(expr),
            _ => None,
        }
    }

    fn branch(self, test: &Expr, then: Expr, otherwise: Expr) -> Expr {
        match (then == failure(), otherwise == failure()) {
            (false, true) if !self.is_tried => then,
            (true, false) if !self.is_tried => otherwise,
            _ => test.clone().choose(then, otherwise),
        }
    }

    fn selected(self, base: &Expr, key: &Expr) -> Expr {
        self.select(base, key).unwrap_or_else(|| match key.as_text() {
            Some(name) => base.clone().attribute(name),
            None => base.clone().index(key.clone()),
        })
    }

    fn select(self, base: &Expr, key: &Expr) -> Option<Expr> {
        let name = Expr::template([key.clone()]);
        let name = key.literal().and(name.as_text());
        match &base.kind {
            _ if base.is_null() || *base == failure() => Some(failure()),
            ExprKind::Conditional(test, then, otherwise) if is_written_out(base) => {
                Some(self.branch(test, self.selected(then, key), self.selected(otherwise, key)))
            }
            ExprKind::List(items) => Some(items.get(name?.parse::<usize>().ok()?).cloned().unwrap_or_else(failure)),
            ExprKind::Map(_) | ExprKind::Call(Function::Merge, _) if name.is_some() => {
                let found = entries(base)?.into_iter().find(|entry| entry.value.key.as_text() == name);
                Some(found.map_or_else(failure, |entry| self.branch(&entry.condition, entry.value.value, failure())))
            }
            ExprKind::For(each) => self.select_turn(each, key),
            // The choice among resources becomes one among their attributes.
            ExprKind::Index(all, which) if !is_object(all) && holds_objects(all) && name.is_some() => {
                Some(self.with_values(all, key)?.index(Expr::clone(which)))
            }
            ExprKind::Call(Function::Element, arguments) if holds_objects(base) && name.is_some() => {
                let [all, which] = arguments.as_slice() else { return None };
                Some(Expr::call(Function::Element, [self.with_values(all, key)?, which.clone()]))
            }
            _ => None,
        }
    }

    fn with_values(self, all: &Expr, key: &Expr) -> Option<Expr> {
        if items(all).is_some() || matches!(all.kind, ExprKind::Call(Function::Concat, _)) {
            return Some(each(all.clone(), &mut |item| self.selected(&item, key)));
        }
        let mut entries = entries(all)?;
        entries.iter_mut().for_each(|entry| entry.value.value = self.selected(&entry.value.value, key));
        Some(map_of(entries))
    }

    /// The one turn of a loop that has this key.
    fn select_turn(self, each: &For, key: &Expr) -> Option<Expr> {
        if let Some(count) = counted(each) {
            let exists = simplify(key.clone().binary(BinaryOp::Less, count.clone()));
            return Some(self.branch(&exists, self.run(turn(each, &each.value, key, key)), failure()));
        }
        let keeps_keys = each.key.as_ref()?.as_reference() == Some(&Reference::Bound(each.index.clone()?));
        if !keeps_keys || each.grouped || !holds_objects(&each.value) {
            return None;
        }
        let (item, exists) = match (&each.source.kind, each.source.ty().non_null()) {
            (ExprKind::Call(Function::ToSet, _), _) | (_, Type::Set(_)) => {
                (key.clone(), Expr::call(Function::Contains, [each.source.clone(), key.clone()]))
            }
            _ => {
                let item = item_of(&each.source, key);
                (item.clone(), item.through(Function::Can))
            }
        };
        let filter = each.filter.as_ref().map_or(Expr::bool(true), |filter| turn(each, filter, key, &item));
        Some(self.branch(&exists.and(filter), self.run(turn(each, &each.value, key, &item)), failure()))
    }

    fn unrolled(self, each: &For) -> Option<Expr> {
        let turns = match items(&each.source) {
            Some(items) if each.index.is_none() || items.iter().all(Guarded::is_certain) || items.len() == 1 => {
                let entry = |(place, item): (usize, Guarded<Expr>)| Guarded {
                    condition: item.condition,
                    value: Entry { key: Expr::integer(place as i128), value: item.value },
                };
                items.into_iter().enumerate().map(entry).collect()
            }
            Some(_) => return None,
            None if each.key.is_some() && !each.grouped => entries(&each.source)?,
            None => sorted(&each.source)?,
        };
        if each.grouped || turns.len().saturating_mul(size(&each.clone().into())) > MOST_UNROLLED {
            return None;
        }
        let mut made = Vec::new();
        for Guarded { condition, value: Entry { key, value } } in turns {
            let comments = [key.comments.as_slice(), &value.comments].concat();
            let (key, value) = (key.uncommented(), value.uncommented());
            let part = |part: &Expr| self.run(turn(each, part, &key, &value));
            let condition = condition.and(each.filter.as_ref().map_or(Expr::bool(true), part));
            if condition.as_bool() != Some(false) {
                made.push((condition, each.key.as_ref().map(part), part(&each.value), comments));
            }
        }
        if each.key.is_none() {
            let item = |(condition, _, value, comments): (Expr, _, Expr, _)| Guarded {
                condition,
                value: value.commented(comments),
            };
            return Some(list_of(made.into_iter().map(item).collect()));
        }
        let entry = |(condition, key, value, comments): (Expr, Option<Expr>, Expr, _)| {
            let key = Expr::template([key?]).commented(comments);
            Some(Guarded { condition, value: Entry { key, value } })
        };
        Some(map_of(made.into_iter().map(entry).collect::<Option<_>>()?))
    }

    /// One loop for a loop over resources that a loop lists.
    fn fused(self, outer: &For) -> Option<Expr> {
        let ExprKind::For(inner) = &outer.source.kind else { return None };
        let fresh = |name: &str| format!("{}_{name}", outer.item);
        let (index, item) = (Expr::from(Reference::Bound(fresh("key"))), Expr::from(Reference::Bound(fresh("item"))));
        let item = item.typed(inner.source.ty().item());
        let key = match &inner.key {
            _ if inner.grouped || !holds_objects(&inner.value) => return None,
            Some(key) => turn(inner, key, &index, &item),
            None if counted(inner).is_some() => item.clone(),
            None if outer.index.is_none() => Expr::null(),
            None => return None,
        };
        let value = turn(inner, &inner.value, &index, &item);
        let part = |part: &Expr| self.run(turn(outer, part, &key, &value));
        let filters = inner.filter.iter().map(|filter| turn(inner, filter, &index, &item));
        let filter = filters.chain(outer.filter.iter().map(part)).reduce(Expr::and);
        let mut fused = For {
            index: None,
            item: fresh("item"),
            source: inner.source.clone(),
            key: outer.key.as_ref().map(part),
            value: part(&outer.value),
            grouped: outer.grouped,
            filter,
        };
        fused.index = Expr::from(fused.clone()).mentions(&Reference::Bound(fresh("key"))).then(|| fresh("key"));
        Some(fused.into())
    }

    fn call(self, function: Function, arguments: &[Expr]) -> Option<Expr> {
        use Function as F;
        match (function, arguments) {
            (F::Sensitive | F::NonSensitive, [value]) => Some(value.clone()),
            (F::ToList, [list]) if items(list).is_some() && holds_objects(list) => Some(list.clone()),
            (F::Length, [all]) => length(all),
            (F::One, [list]) => {
                let items = items(list).filter(|items| items.len() < 2)?;
                Some(items.into_iter().fold(Expr::null(), |none, item| item.condition.choose(item.value, none)))
            }
            (F::Element, [list, index]) => self.element(list, index),
            (F::Lookup, [map, key]) => self.select(map, key),
            (F::Lookup, [map, key, default]) if key.literal().is_some() && entries(map).is_some() => {
                let found = entries(map)?.into_iter().find(|entry| entry.value.key == Expr::template([key.clone()]));
                Some(found.map_or(default.clone(), |entry| entry.condition.choose(entry.value.value, default.clone())))
            }
            (F::Keys | F::Values, [map]) if !matches!(map.kind, ExprKind::For(_)) || holds_objects(map) => {
                let part = if function == F::Keys { "key" } else { "value" };
                let each = For::list("value", map.clone(), Reference::Bound(part.to_owned()).into()).indexed("key");
                self.unrolled(&each).or_else(|| self.fused(&each))
            }
            (F::Concat, _) => Some(joined(arguments.iter().cloned())),
            (F::Merge, _) => entries(&Expr::call(function, arguments.iter().cloned())).map(map_of),
            (F::Flatten, [list]) => flattened(list),
            (F::Coalesce, [first, rest @ ..]) if first.is_null() && !rest.is_empty() => Some(if let [only] = rest {
                only.clone()
            } else {
                self.run(Expr::call(function, rest.iter().cloned()))
            }),
            (F::Coalesce, [first, rest @ ..]) if !rest.is_empty() => {
                let ExprKind::Conditional(test, then, otherwise) = &first.kind else { return None };
                let side = |side: &Expr| self.run(Expr::call(function, [side].into_iter().chain(rest).cloned()));
                let is_id = |side: &Expr| matches!(&side.kind, ExprKind::Attribute(base, name) if name == "id" && holds_objects(base));
                (otherwise.is_null() && is_id(then))
                    .then(|| Expr::clone(test).choose(Expr::clone(then), side(otherwise)))
            }
            (F::Try, [only]) => Some(self.run(only.clone())),
            (F::Try, [first, rest @ ..]) => self.attempt(first, rest),
            (F::Can, [tried]) if *tried == failure() => Some(Expr::bool(false)),
            (F::Can, [tried]) if cannot_fail(tried) => Some(Expr::bool(true)),
            (F::Can, [tried]) => {
                let (test, holds) = guard_of(tried)?;
                let rest = self.run(assuming(tried.clone(), &test, holds).through(F::Can));
                Some(if holds { test } else { test.negated() }.and(rest))
            }
            _ => None,
        }
    }

    fn element(self, list: &Expr, index: &Expr) -> Option<Expr> {
        if let ExprKind::For(each) = &list.kind {
            let count = counted(each)?;
            let is_below = index.as_integer() == Some(0)
                || (index.as_reference() == Some(&Reference::CountIndex)
                    && self.count.map(amount) == Some(amount(count)));
            let index = if is_below { index.clone() } else { index.clone().binary(BinaryOp::Remainder, count.clone()) };
            return self.select_turn(each, &index);
        }
        let (items, index) = (items(list)?, usize::try_from(index.as_integer()?).ok()?);
        // `element(concat(r[*].id, [""]), 0)` was the way to read a resource that may not exist.
        if index == 0 {
            let first = |otherwise, item: Guarded<Expr>| self.branch(&item.condition, item.value, otherwise);
            return Some(items.into_iter().rev().fold(failure(), first));
        }
        let item = items.get(index.checked_rem(items.len())?).filter(|_| items.iter().all(Guarded::is_certain))?;
        Some(item.value.clone())
    }

    fn attempt(self, first: &Expr, rest: &[Expr]) -> Option<Expr> {
        let tried =
            |first: Option<Expr>| self.run(Expr::call(Function::Try, first.into_iter().chain(rest.iter().cloned())));
        if strict_parts(first).any(|part| *part == failure()) {
            return Some(tried(None));
        }
        if let Some((test, holds)) = guard_of(first) {
            let rest = tried(Some(assuming(first.clone(), &test, holds)));
            return Some(if holds { test.choose(rest, tried(None)) } else { test.choose(tried(None), rest) });
        }
        cannot_fail(first).then(|| first.clone())
    }
}

/// The value, if the choice only puts a literal in the place of the same literal.
fn is_idle<'a>(test: &Expr, then: &'a Expr, otherwise: &'a Expr) -> Option<&'a Expr> {
    let (value, literal) = match &test.kind {
        ExprKind::Binary(BinaryOp::Equal, ..) => (otherwise, then),
        ExprKind::Binary(BinaryOp::NotEqual, ..) => (then, otherwise),
        _ => return None,
    };
    (literal.as_text().is_some() && test.parts() == [value, literal]).then_some(value)
}

/// The loop with its item typed, and read directly where the body picks it by the index.
fn tidied(each: &For) -> Option<Expr> {
    let own = Reference::Bound(each.item.clone());
    let item = Expr::from(own.clone()).typed(each.source.ty().item());
    let picked = each.index.as_ref().map(|index| each.source.clone().index(Expr::bound(index, Type::Any)));
    let is_shadowed = |part: &Expr| matches!(&part.kind, ExprKind::For(inner) if inner.item == each.item || (inner.index.is_some() && inner.index == each.index));
    let tidy = |body: &Expr| {
        body.clone().rewrite(&mut |part| {
            let is_untyped = part.as_reference() == Some(&own) && part.ty() == Type::Any;
            if is_untyped || Some(&part) == picked.as_ref() { item.clone().at(part.span) } else { part }
        })
    };
    let mut tidied = For {
        key: each.key.as_ref().map(tidy),
        value: tidy(&each.value),
        filter: each.filter.as_ref().map(tidy),
        ..each.clone()
    };
    let whole = Expr::from(tidied.clone());
    tidied.index = tidied.index.filter(|index| whole.mentions(&Reference::Bound(index.clone())));
    (!whole.descendants().skip(1).any(is_shadowed)).then(|| tidied.into())
}

fn is_loop(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::For(each) if each.key.is_none())
}

fn compares(op: BinaryOp) -> bool {
    use BinaryOp as B;
    matches!(op, B::Equal | B::NotEqual | B::Less | B::LessOrEqual | B::Greater | B::GreaterOrEqual)
}

/// Whether a literal is compared with a choice that has a literal in it.
fn is_choice(left: &Expr, right: &Expr) -> bool {
    matches!(&left.kind, ExprKind::Conditional(_, then, otherwise) if then.literal().or(otherwise.literal()).is_some())
        && right.literal().is_some()
}

/// `source[key]`, where the source may only have re-keyed another by its own indexes.
fn item_of(source: &Expr, key: &Expr) -> Expr {
    match &source.kind {
        ExprKind::For(each)
            if !each.grouped
                && each.key.as_ref().and_then(Expr::as_reference)
                    == each.index.clone().map(Reference::Bound).as_ref()
                && each.key.is_some() =>
        {
            turn(each, &each.value, key, &item_of(&each.source, key))
        }
        ExprKind::Call(Function::ToSet, _) => key.clone(),
        _ if matches!(source.ty().non_null(), Type::Set(_)) => key.clone(),
        _ => source.clone().index(key.clone()),
    }
}

/// A map's entries in the order in which Terraform goes through them.
fn sorted(map: &Expr) -> Option<Vec<Guarded<Entry>>> {
    let mut entries = entries(map)?;
    entries.sort_by(|left, right| match (left.value.value.as_integer(), right.value.value.as_integer()) {
        (Some(left), Some(right)) if matches!(map.kind, ExprKind::Call(Function::ToSet, _)) => left.cmp(&right),
        _ => left.value.key.as_text().cmp(&right.value.key.as_text()),
    });
    Some(entries)
}

fn length(all: &Expr) -> Option<Expr> {
    match &all.kind {
        ExprKind::List(items) => Some(Expr::integer(items.len() as i128)),
        ExprKind::Map(_) => Some(Expr::integer(entries(all)?.len() as i128)),
        ExprKind::Conditional(test, then, otherwise) => {
            Some(Expr::clone(test).choose(length(then)?, length(otherwise)?))
        }
        ExprKind::For(each) => counted(each).cloned(),
        _ if holds_objects(all) => {
            let conditions = items(all).map(|items| items.into_iter().map(|item| item.condition).collect::<Vec<_>>());
            let conditions =
                conditions.or_else(|| Some(entries(all)?.into_iter().map(|entry| entry.condition).collect()))?;
            let ones = conditions.into_iter().map(|condition| condition.choose(Expr::integer(1), Expr::integer(0)));
            ones.reduce(|sum, one| sum.binary(BinaryOp::Add, one))
        }
        _ => None,
    }
}

/// `flatten` of a list that shows which of its items are lists.
fn flattened(list: &Expr) -> Option<Expr> {
    let part = |item: Guarded<Expr>| {
        let inner = match item.value.ty().non_null() {
            _ if items(&item.value).is_some() => flattened(&item.value)?,
            Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_) if !is_object(&item.value) => return None,
            _ => Expr::list([item.value]),
        };
        Some(item.condition.choose(inner, Expr::list([])))
    };
    Some(joined(items(list)?.into_iter().map(part).collect::<Option<Vec<_>>>()?))
}

/// The literal that a constant comes to. A set stays one, and what a server's user data is made with stays in view.
fn folded(expr: &Expr) -> Option<Expr> {
    let is_kept = |part: &Expr| {
        use Function as F;
        matches!(
            part.kind,
            ExprKind::File(_) | ExprKind::TemplateFile(_) | ExprKind::Call(F::YamlEncode | F::Base64Encode, _)
        )
    };
    if expr.descendants().any(is_kept) || matches!(expr.kind, ExprKind::Call(Function::ToSet, _)) {
        return None;
    }
    let literal = Expr::from(constant(expr)?);
    let is_set = matches!(expr.ty().non_null(), Type::Set(_)) && literal.as_list().is_some();
    Some(if is_set { literal.through(Function::ToSet) } else { literal })
}
