//! Settles what `count` and `for_each` become: a condition, a group, or a resource for each instance.

use super::{Flattening, change_all};
use crate::diagnostics::Code;
use crate::maps::HashSet;
use crate::model::{Comments, Entry, Expr, ExprKind, For, Function, Item, Module, Reference, Repetition, Type, Value};
use crate::raising::collections::{Guarded, bind, entries, list_of, map_of};
use crate::raising::simplify::{constant, simplify};
use crate::raising::unused;

/// Heat's default limit on the resources of one stack.
const MOST_INSTANCES: usize = 1000;

pub struct Labels {
    taken: HashSet<Reference>,
    /// What the module's expressions read.
    read: HashSet<Reference>,
}

impl Labels {
    pub fn new(module: &Module, read: HashSet<Reference>) -> Self {
        Self { taken: module.items.iter().filter_map(Item::reference).collect(), read }
    }

    fn relabel(&mut self, item: &mut Item, key: &str) -> Expr {
        let key = key.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
        let reference = match item {
            Item::Resource(resource) => {
                let named = |label: &str| Reference::Resource(resource.address.with_label(label));
                let label =
                    unused(&format!("{}_{key}", resource.address.label), |label| self.taken.contains(&named(label)));
                resource.address = resource.address.with_label(label);
                Reference::Resource(resource.address.clone())
            }
            Item::Call(call) => {
                let is_taken = |label: &str| self.taken.contains(&Reference::Module(label.to_owned()));
                call.label = unused(&format!("{}_{key}", call.label), is_taken);
                Reference::Module(call.label.clone())
            }
            Item::Local(_) | Item::Gap(_) => return Expr::gap(),
        };
        self.taken.insert(reference.clone());
        reference.into()
    }
}

/// All instances, of which `one` is the one in hand.
pub fn repeated(repetition: &Repetition, one: Expr) -> Expr {
    let variable = |name: &str| Expr::from(Reference::Bound(name.to_owned()));
    match repetition {
        Repetition::Once => one,
        Repetition::Enabled(condition) => condition.clone().choose(one, Expr::null()),
        Repetition::Count(count) => match switch(count) {
            Some(condition) => {
                condition.choose(Expr::list([bind(one, &[(Reference::CountIndex, Expr::integer(0))])]), Expr::list([]))
            }
            None => {
                let one = bind(one, &[(Reference::CountIndex, variable("index").typed(Type::Number))]);
                For::list("index", count.clone().through(Function::Range), one).into()
            }
        },
        Repetition::ForEach(source) => {
            let one = bind(one, &[(Reference::EachKey, variable("key")), (Reference::EachValue, variable("value"))]);
            For::map("value", source.clone(), variable("key"), one).indexed("key").into()
        }
    }
}

/// The condition, if the count is one where that holds and none elsewhere.
fn switch(count: &Expr) -> Option<Expr> {
    let ExprKind::Conditional(test, then, otherwise) = &count.kind else { return None };
    let side = |side: &Expr| match side.as_integer() {
        Some(number @ (0 | 1)) => Some(Expr::bool(number == 1)),
        _ => switch(side),
    };
    Some(Expr::clone(test).and(side(then)?).or(Expr::clone(test).negated().and(side(otherwise)?)))
}

/// What a reference to the item stands for, and the items that take its place.
pub fn plan<F: Flattening>(scope: &mut F, mut item: Item, labels: &mut Labels) -> (Expr, Vec<Item>) {
    let own = item.reference().map_or_else(Expr::gap, Expr::from);
    match item.repetition().clone() {
        Repetition::Once => (own, vec![item]),
        Repetition::Enabled(condition) => {
            let condition = switched(scope, &mut item, condition);
            (condition.clone().choose(own, Expr::null()), built_if(&condition, item))
        }
        Repetition::Count(count) => {
            if let Some(condition) = switch(&count) {
                let condition = switched(scope, &mut item, condition);
                change_all(&mut item, |expr| simplify(bind(expr, &[(Reference::CountIndex, Expr::integer(0))])));
                return (condition.clone().choose(Expr::list([own]), Expr::list([])), built_if(&condition, item));
            }
            let number =
                constant(&count.clone().through(Function::ToNumber)).and_then(|count| Expr::from(count).as_integer());
            let Some(number) = scope.written_out(&item, &count, number) else {
                // As a loop even where the count is constant, so that all members are read at once.
                let count = count.through(Function::ToNumber).typed(Type::Number);
                let member = own.index(Expr::bound("index", Type::Number));
                return (For::list("index", count.through(Function::Range), member).into(), vec![item]);
            };
            if number > MOST_INSTANCES as i128 {
                return (too_many(scope, &count), Vec::new());
            }
            let instance = |index| {
                let mut instance = instance(&item, &[(Reference::CountIndex, Expr::integer(index))], index == 0);
                let reference =
                    if number == 1 { own.clone() } else { labels.relabel(&mut instance, &index.to_string()) };
                (Guarded::always(reference), instance)
            };
            let (references, instances): (Vec<_>, Vec<_>) = (0..number).map(instance).unzip();
            (list_of(references), instances)
        }
        Repetition::ForEach(source) => {
            let is_read = own.as_reference().is_some_and(|own| labels.read.contains(own));
            if keys(&source).is_none() && F::keeps_loop(&item) && !is_read {
                return (own, vec![item]);
            }
            unroll(scope, &item, &source, labels)
        }
    }
}

fn built_if(condition: &Expr, item: Item) -> Vec<Item> {
    if condition.as_bool() == Some(false) { Vec::new() } else { vec![item] }
}

/// Puts the item under the condition, which is settled now unless the dialect can say it.
fn switched<F: Flattening>(scope: &mut F, item: &mut Item, condition: Expr) -> Expr {
    let can_wait = condition.as_bool().is_some() || scope.can_switch(item, &condition);
    let condition = if can_wait { condition } else { scope.holds(&condition).map_or(condition, Expr::bool) };
    item.set_repetition(if condition.as_bool().is_some() {
        Repetition::Once
    } else {
        Repetition::Enabled(condition.clone())
    });
    condition
}

fn instance(item: &Item, values: &[(Reference, Expr)], keeps_comments: bool) -> Item {
    let mut instance = item.clone();
    instance.set_repetition(Repetition::Once);
    change_all(&mut instance, |expr| simplify(bind(expr, values)));
    if let Some(comments) = comments(&mut instance).filter(|_| !keeps_comments) {
        comments.clear();
    }
    instance
}

pub fn comments(item: &mut Item) -> Option<&mut Comments> {
    match item {
        Item::Resource(resource) => Some(&mut resource.comments),
        Item::Call(call) => Some(&mut call.comments),
        Item::Local(_) | Item::Gap(_) => None,
    }
}

/// A `for_each` takes a list only if that is a set.
fn keys(source: &Expr) -> Option<Vec<Guarded<Entry>>> {
    entries(source).or_else(|| entries(&source.clone().through(Function::ToSet)))
}

/// The collection with its keys settled, and its values left as they are where they can be.
fn with_fixed_keys<F: Flattening>(scope: &mut F, source: &Expr) -> Option<Expr> {
    let mut names = Vec::new();
    // The values may read resources, so only what the keys need is fixed.
    let listed = For::list("value", keys_only(source), Reference::Bound("key".to_owned()).into()).indexed("key");
    for key in scope.settle(&listed.into())?.as_list()? {
        names.push(Expr::template([Expr::from(key.clone())]).as_text()?.to_owned());
    }
    if let Value::List(_) = scope.inputs().known(source) {
        let Value::List(items) = scope.settle(source)? else { return None };
        return Some(Expr::from(Value::List(items)).through(Function::ToSet));
    }
    let fixed = source.clone().rewrite(&mut |part| match part.as_reference() {
        Some(Reference::Input(name)) => {
            scope.inputs().fixed.get(name).map_or(part.clone(), |(value, _)| value.clone().into())
        }
        _ => part,
    });
    let fixed = simplify(fixed);
    Some(Expr::object(names.into_iter().map(|name| (name.clone(), simplify(fixed.clone().attribute(&name))))))
}

fn keys_only(source: &Expr) -> Expr {
    match &source.kind {
        ExprKind::For(each) if each.key.is_some() => For { value: Expr::null(), ..For::clone(each) }.into(),
        ExprKind::Map(all) => {
            ExprKind::Map(all.iter().map(|entry| Entry { key: entry.key.clone(), value: Expr::null() }).collect())
                .into()
        }
        ExprKind::Conditional(test, then, otherwise) => Expr::clone(test).choose(keys_only(then), keys_only(otherwise)),
        ExprKind::Call(Function::Merge, maps) => Expr::call(Function::Merge, maps.iter().map(keys_only)),
        _ => source.clone(),
    }
}

pub fn unroll<F: Flattening>(scope: &mut F, item: &Item, source: &Expr, labels: &mut Labels) -> (Expr, Vec<Item>) {
    let Some(found) = keys(source).or_else(|| keys(&with_fixed_keys(scope, source)?)) else {
        if !source.has_gap() {
            let cause = format!("{} needs the keys of this `for_each` now, and they are not known", F::TOOL);
            scope.lose(Code::UnsupportedValue, source.span, cause, "give values to the variables that it reads");
        }
        return (Expr::gap(), Vec::new());
    };
    if found.len() > MOST_INSTANCES {
        return (too_many(scope, source), Vec::new());
    }
    let (mut references, mut instances) = (Vec::new(), Vec::new());
    for Guarded { condition, value: Entry { key, value } } in found {
        let plain = key.clone().uncommented();
        let values = [(Reference::EachKey, plain.clone()), (Reference::EachValue, value.uncommented())];
        let mut instance = instance(item, &values, instances.is_empty());
        comments(&mut instance).into_iter().for_each(|comments| comments.extend(key.comments.iter().cloned()));
        let reference = labels.relabel(&mut instance, key.as_text().unwrap_or_default());
        let condition = switched(scope, &mut instance, condition);
        instances.extend(built_if(&condition, instance));
        references.push(Guarded { condition, value: Entry { key: plain, value: reference } });
    }
    (map_of(references), instances)
}

fn too_many(scope: &mut impl Flattening, source: &Expr) -> Expr {
    let cause = format!("this has more than the {MOST_INSTANCES} instances that a stack may have");
    scope.lose(Code::Limit, source.span, cause, "split it among several stacks")
}
