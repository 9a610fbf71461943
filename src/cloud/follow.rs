//! Makes references follow the resources that took the place of those that they named.

use super::draft::Work;
use super::exports::Exports;
use super::view::{self, whole};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::maps::{HashMap, IndexSet};
use crate::model::{Address, Expr, ExprKind, For, Function, Item, Module, Reference, Repetition, Resource, Type};

/// Exports lead to other exports only a few times, unless the source has a cycle.
const MAX_DEPTH: usize = 16;
const ITEM: &str = "instance";
const KEY: &str = "instance_key";

/// What became of a resource.
pub struct Successor {
    pub noun: String,
    pub repetition: Repetition,
    pub main: Option<Address>,
    /// What those who waited for it now wait for.
    pub awaited: Vec<Address>,
    pub exports: Exports,
}

/// `None` for a resource whose loss is reported.
type Successors = HashMap<Address, Option<Successor>>;

struct Follower<'a, 'w> {
    successors: &'a Successors,
    work: &'a mut Work<'w>,
    /// The declaration at hand.
    span: Span,
    stand_in: Option<StandIn>,
    depth: usize,
}

pub fn all(module: &mut Module, successors: &Successors, work: &mut Work) {
    if successors.is_empty() {
        return;
    }
    let mut follower = Follower { successors, work, span: Span::NONE, stand_in: Some(StandIn::LooseOutputs), depth: 0 };
    for output in &mut module.outputs {
        follower.span = output.span;
        let was_whole = !output.value.has_gap();
        follower.change(&mut output.value);
        if was_whole && output.value.has_gap() {
            output.value = loosened(output.value.clone());
        }
        output.depends_on = follower.waits(&output.depends_on, None);
    }
    follower.stand_in = None;
    for item in module.items.iter_mut().chain(&mut module.lookups) {
        let own = item.reference();
        if let Some(waits) = item.depends_on_mut() {
            *waits = follower.waits(waits, own.as_ref());
        }
        follower.span = item.span();
        follower.item(item);
    }
    follower.span = Span::NONE;
    let followed = std::mem::take(&mut module.items);
    module.expressions_mut().for_each(|expr| follower.change(expr));
    module.items = followed;
}

/// Null takes the place of each item or entry that has a lost part.
fn loosened(value: Expr) -> Expr {
    match value.kind {
        _ if !value.has_gap() => value,
        ExprKind::List(_) | ExprKind::Map(_) => value.map_parts(loosened),
        _ => Expr::null().at(value.span),
    }
}

/// Puts `new` wherever `old` stands.
fn swap(expr: &mut Expr, old: &Expr, new: &Expr) {
    if expr == old {
        *expr = new.clone().at(expr.span);
    } else {
        expr.parts_mut().into_iter().for_each(|part| swap(part, old, new));
    }
}

/// Builds a chain of attributes and indexes again, so that it picks from what is written in place.
fn picked(expr: Expr) -> Expr {
    match &expr.kind {
        ExprKind::Attribute(..) | ExprKind::Index(..) => expr.simplified(),
        ExprKind::Splat(list, each) => match list.as_list() {
            Some(items) => {
                Expr::list(items.iter().map(|item| Expr::clone(each).substitute(&Reference::SplatItem, item)))
            }
            None => expr,
        },
        _ => expr,
    }
}

impl<'a> Follower<'a, '_> {
    fn change(&mut self, expr: &mut Expr) {
        let is_old =
            |read: &Reference| matches!(read, Reference::Resource(address) if self.successors.contains_key(address));
        if expr.references().any(is_old) {
            *expr = self.follow(std::mem::replace(expr, Expr::null()));
        }
    }

    /// What became of the resource that `expr` is the whole of.
    fn successor(&self, expr: &Expr) -> Option<&'a Successor> {
        expr.as_reference().and(self.successors.get(view::address_in(expr)?)?.as_ref())
    }

    fn item(&mut self, item: &mut Item) {
        let repetition = match item {
            Item::Resource(resource) => Some(&mut resource.repetition),
            Item::Call(call) => Some(&mut call.repetition),
            Item::Local(_) | Item::Gap(_) => None,
        };
        // With `for_each` over a resource, `each.value` is one of its instances.
        if let Some(Repetition::ForEach(all)) = repetition
            && let Some(main) = self.successor(all).and_then(|successor| successor.main.as_ref())
        {
            let instance = std::mem::replace(all, whole(main)).index(Reference::EachKey.into());
            item.expressions_mut().into_iter().for_each(|expr| swap(expr, &Reference::EachValue.into(), &instance));
        }
        if let Item::Resource(resource) = item {
            self.lifecycle(resource);
        }
        item.expressions_mut().into_iter().for_each(|expr| self.change(expr));
    }

    fn lifecycle(&mut self, resource: &mut Resource) {
        for trigger in &mut resource.lifecycle.replace_triggered_by {
            let all = if let ExprKind::Index(all, _) = &mut trigger.kind { all } else { trigger };
            if let Some(main) = self.successor(all).and_then(|successor| successor.main.as_ref()) {
                *all = whole(main);
            }
        }
        let (own, new) = (Expr::from(Reference::SelfValue), view::instance(resource));
        if !resource.expressions().iter().any(|expr| expr.mentions(&Reference::SelfValue)) {
            return;
        }
        let is_own =
            |each: &Option<Successor>| each.as_ref().is_some_and(|each| each.main.as_ref() == Some(&resource.address));
        let Some((old, _)) = self.successors.iter().find(|(_, each)| is_own(each)) else { return };
        let old = view::instance(&Resource { address: old.clone(), ..resource.clone() });
        for expr in resource.expressions_mut().into_iter().filter(|expr| expr.mentions(&Reference::SelfValue)) {
            swap(expr, &own, &old);
            self.change(expr);
            swap(expr, &new, &own);
        }
    }

    fn waits(&self, waits: &[Expr], own: Option<&Reference>) -> Vec<Expr> {
        let mut kept = Vec::new();
        let mut pending: Vec<_> = waits.iter().rev().cloned().collect();
        let mut seen = IndexSet::default();
        while let Some(wait) = pending.pop() {
            match view::address_in(&wait).and_then(|address| self.successors.get_key_value(address)) {
                Some((address, Some(successor))) if seen.insert(address) => {
                    pending.extend(successor.awaited.iter().rev().map(|address| whole(address).at(wait.span)));
                }
                Some(_) => {}
                None if wait.root_reference() == own || kept.contains(&wait) => {}
                None => kept.push(wait),
            }
        }
        kept
    }

    fn follow(&mut self, expr: Expr) -> Expr {
        let Some(address) = view::address_in(&expr).filter(|address| self.successors.contains_key(*address)) else {
            return self.around(expr);
        };
        let Some(Some(successor)) = self.successors.get(address) else { return Expr::gap().at(expr.span) };
        let (span, comments, declared) = (expr.span.or(self.span), expr.comments.clone(), expr.declared.clone());
        let name = first_attribute(&expr).map(str::to_owned);
        let Some(value) = self.chain(expr, successor).filter(|value| !value.has_gap() && self.depth < MAX_DEPTH) else {
            return self.lose(successor, name, span);
        };
        self.depth += 1;
        let outer = std::mem::replace(&mut self.span, span);
        let value = self.follow(value);
        self.span = outer;
        self.depth -= 1;
        let declared = declared.filter(|_| value.literal().is_none()).or(value.declared.clone());
        Expr { span, comments, declared, ..value }
    }

    fn lose(&mut self, successor: &Successor, name: Option<String>, span: Span) -> Expr {
        let (noun, cloud) = (&successor.noun, self.work.to.title());
        let (cause, cure) = match name {
            Some(name) => (format!("the `{name}` of this {noun} has no counterpart on {cloud}"), "do without it"),
            None => (
                format!("the whole of this {noun} has other attributes on {cloud}"),
                "name the attributes that are needed",
            ),
        };
        let loss = Diagnostic::loss(Code::UnsupportedAttribute, span, cause).cure(cure);
        self.work.diagnostics.push(Diagnostic { stand_in: self.stand_in, ..loss });
        Expr::gap().at(span)
    }

    /// A chain that starts at the old resource, with the export in place of its first attribute.
    fn chain(&mut self, mut expr: Expr, successor: &Successor) -> Option<Expr> {
        let is_whole = |expr: &Expr| expr.as_reference().is_some();
        match &mut expr.kind {
            ExprKind::Attribute(base, name) if is_whole(base) => export(successor, name, &Expr::integer(0)),
            ExprKind::Attribute(base, name) if matches!(&base.kind, ExprKind::Index(all, _) if is_whole(all)) => {
                export(successor, name, base.parts().last()?)
            }
            ExprKind::Splat(base, each) if is_whole(base) => {
                let key = Expr::bound(KEY, Type::Number);
                let one = self.chain(
                    Expr::clone(each).substitute(&Reference::SplatItem, &Expr::clone(base).index(key.clone())),
                    successor,
                )?;
                Some(match &successor.repetition {
                    Repetition::Count(count) => for_each_index(one, &key, count),
                    Repetition::Once => Expr::list([one]),
                    Repetition::ForEach(_) | Repetition::Enabled(_) => return None,
                })
            }
            ExprKind::Attribute(base, _) | ExprKind::Index(base, _) | ExprKind::Splat(base, _) => {
                **base = self.chain(Expr::clone(base), successor)?;
                Some(picked(expr))
            }
            _ => None,
        }
    }

    /// Follows the references inside `expr`, where it is known what some functions and loops read of a whole resource.
    fn around(&mut self, mut expr: Expr) -> Expr {
        let span = expr.span;
        match &mut expr.kind {
            ExprKind::Call(Function::Length | Function::Keys, arguments) => {
                for all in arguments {
                    if let Some(main) = self.successor(all).and_then(|successor| successor.main.as_ref()) {
                        *all = whole(main);
                    }
                }
            }
            ExprKind::Attribute(base, name) => {
                if let ExprKind::Call(Function::Element | Function::One, arguments) = &mut base.kind
                    && let Some(all) = arguments.first_mut().filter(|all| self.successor(all).is_some())
                {
                    *all = all.clone().splat(name);
                    return self.follow(Expr::clone(base).at(span));
                }
            }
            ExprKind::Splat(base, each) => {
                if let Some(all) = values_of(base).filter(|all| self.successor(all).is_some()) {
                    let value = Expr::clone(each).substitute(&Reference::SplatItem, &Expr::bound(ITEM, Type::Any));
                    return self.follow(Expr::from(For::list(ITEM, all.clone(), value)).at(span));
                }
            }
            ExprKind::For(each) => {
                let all = values_of(&each.source).filter(|_| each.index.is_none()).unwrap_or(&each.source).clone();
                if let Some(main) = self.successor(&all).and_then(|successor| successor.main.as_ref()) {
                    self.over_instances(each, all, main);
                    return expr;
                }
            }
            _ => {}
        }
        expr.map_parts(|part| self.follow(part))
    }

    fn over_instances(&mut self, each: &mut For, all: Expr, main: &Address) {
        let index = each.index.clone().unwrap_or_else(|| format!("{}_key", each.item));
        let (key, item) = (Expr::bound(&index, Type::Any), Expr::bound(&each.item, Type::Any));
        let (old, new) = (all.index(key.clone()), whole(main).index(key));
        each.source = whole(main);
        for part in [&mut each.value].into_iter().chain(&mut each.key).chain(&mut each.filter) {
            swap(part, &item, &old);
            self.change(part);
            swap(part, &new, &item);
            if part.mentions(&Reference::Bound(index.clone())) {
                each.index = Some(index.clone());
            }
        }
    }
}

fn values_of(expr: &Expr) -> Option<&Expr> {
    if let ExprKind::Call(Function::Values, arguments) = &expr.kind { arguments.first() } else { None }
}

fn first_attribute(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Attribute(base, name) => first_attribute(base).or(Some(name)),
        ExprKind::Index(base, _) => first_attribute(base),
        ExprKind::Splat(base, each) => first_attribute(base).or(each.splat_attribute()),
        _ => None,
    }
}

/// An attribute of the instance with this key.
fn export(successor: &Successor, name: &str, key: &Expr) -> Option<Expr> {
    let mut value = successor.exports.get(name)?;
    if let Repetition::ForEach(all) = &successor.repetition {
        let is_set = matches!(all.kind, ExprKind::Call(Function::ToSet, _)) || matches!(all.ty(), Type::Set(_));
        let own = Expr::from(Reference::EachKey);
        swap(&mut value, &Reference::EachValue.into(), &if is_set { own } else { all.clone().index(own) });
    }
    if let Some(own) = view::own_key(&successor.repetition) {
        swap(&mut value, &own.into(), key);
    }
    Some(value)
}

/// The list of `one` for each index, as a splat if it is a path from one resource.
fn for_each_index(one: Expr, key: &Expr, count: &Expr) -> Expr {
    if let Some(all) = view::address_in(&one).map(whole) {
        let mut each = one.clone();
        swap(&mut each, &all.clone().index(key.clone()), &Reference::SplatItem.into());
        if each.references().all(|read| *read == Reference::SplatItem) {
            return ExprKind::Splat(Box::new(all), Box::new(each)).into();
        }
    }
    For::list(KEY, count.clone().through(Function::Range), one).into()
}
