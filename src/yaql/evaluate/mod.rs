//! Gives an expression its value, as yaql does in Heat.

mod item;
mod library;
mod operators;

use std::cmp::Ordering;

use self::item::{Item, Kind, check_quota};
use super::syntax::{CURRENT, Node};
use super::{Error, Outcome, unsupported};
use crate::model::Value;

/// How many parts of values one evaluation may handle.
const BUDGET: usize = 2_000_000;

pub fn run(node: &Node, data: &Value) -> Outcome<Value> {
    let root = Item::map(Kind::Frozen, [Ok((Item::text("data"), Item::from_value(data)?))])?;
    Evaluator { variables: vec![(CURRENT.to_owned(), root)], budget: BUDGET }.value(node)?.to_value()
}

struct Evaluator {
    /// Innermost last.
    variables: Vec<(String, Item)>,
    budget: usize,
}

impl Evaluator {
    fn value(&mut self, node: &Node) -> Outcome<Item> {
        let item = self.unchecked_value(node)?;
        check_quota(item.bytes())?;
        item.charge(&mut self.budget, 0)?;
        Ok(item)
    }

    fn values(&mut self, nodes: &[Node]) -> Outcome<Vec<Item>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn unchecked_value(&mut self, node: &Node) -> Outcome<Item> {
        match node {
            Node::Literal(value) => Item::from_value(value),
            Node::Variable(name) => {
                Ok(self.variables.iter().rfind(|(bound, _)| bound == name).map_or(Item::Null, |(_, item)| item.clone()))
            }
            Node::List(nodes) => {
                let items = self.values(nodes)?;
                check_quota(items.iter().map(Item::bytes).sum())?;
                Ok(Item::list(Kind::Frozen, items))
            }
            Node::Map(entries) => {
                Item::map(Kind::Frozen, entries.iter().map(|(key, value)| Ok((self.value(key)?, self.value(value)?))))
            }
            Node::Field(base, name) => operators::field(&self.value(base)?, name),
            Node::Index(base, key) => self.binary(base, key, operators::index),
            Node::Function(name, arguments) if name == "coalesce" => {
                let mut values = arguments.iter().map(|argument| self.value(argument));
                values.find(|value| !matches!(value, Ok(Item::Null))).unwrap_or(Ok(Item::Null))
            }
            Node::Function(name, arguments) => self.call(name, arguments, |values| library::function(name, values)),
            Node::Method(receiver, name, arguments) => {
                self.value(receiver).and_then(|receiver| self.method(&receiver, name, arguments))
            }
            Node::Not(operand) => Ok(Item::Bool(!self.value(operand)?.is_true()?)),
            Node::And(left, right) | Node::Or(left, right) => {
                let left = self.value(left)?;
                if left.is_true()? == matches!(node, Node::Or(..)) { Ok(left) } else { self.value(right) }
            }
            Node::Equal(left, right) => self.binary(left, right, operators::equal).map(Item::Bool),
            Node::In(wanted, collection) => self.binary(wanted, collection, operators::within).map(Item::Bool),
            Node::Order(order, left, right) => {
                self.binary(left, right, operators::compare).map(|ordering| Item::Bool(order.holds(ordering)))
            }
            Node::Arithmetic(operator, left, right) => {
                self.binary(left, right, |left, right| operators::arithmetic(*operator, left, right))
            }
            Node::Negate(operand) => operators::negate(&self.value(operand)?),
            Node::Let(variables, body) => {
                let bound = variables.iter().map(|(name, value)| Ok((name.clone(), self.value(value)?)));
                let bound = bound.collect::<Outcome<_>>()?;
                self.with(bound, body)
            }
            Node::Switch(cases) => {
                let chosen = operators::position(cases.iter().map(|(test, _)| self.value(test)?.is_true()))?;
                chosen.and_then(|chosen| cases.get(chosen)).map_or(Ok(Item::Null), |(_, value)| self.value(value))
            }
            Node::Unsupported(form) => unsupported(form),
        }
    }

    fn binary<T>(&mut self, left: &Node, right: &Node, apply: impl Fn(&Item, &Item) -> Outcome<T>) -> Outcome<T> {
        apply(&self.value(left)?, &self.value(right)?)
    }

    /// A function that stackport does not know may take lambdas, which fail when they are evaluated as plain values.
    fn call(&mut self, name: &str, arguments: &[Node], apply: impl Fn(&[Item]) -> Outcome<Item>) -> Outcome<Item> {
        match self.values(arguments) {
            Ok(values) => apply(&values),
            Err(Error::Failed(cause)) => unsupported(format!("`{name}` with an argument in which {cause}")),
            Err(other) => Err(other),
        }
    }

    fn with(&mut self, variables: Vec<(String, Item)>, body: &Node) -> Outcome<Item> {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let result = self.value(body);
        self.variables.truncate(outer);
        result
    }

    fn apply(&mut self, lambda: &Node, argument: Item) -> Outcome<Item> {
        self.with(vec![(CURRENT.to_owned(), argument)], lambda)
    }

    fn method(&mut self, receiver: &Item, name: &str, arguments: &[Node]) -> Outcome<Item> {
        let stream = || receiver.stream().map(Vec::into_iter);
        match (name, arguments) {
            ("select" | "map", [lambda]) => Ok(Item::lazy(stream()?.map(|item| self.apply(lambda, item?)))),
            ("selectMany", [lambda]) => Ok(Item::lazy(
                stream()?.flat_map(|item| library::items_or_itself(item.and_then(|item| self.apply(lambda, item)))),
            )),
            ("where" | "filter", [lambda]) => {
                Ok(library::filter(receiver.stream()?, |item| self.apply(lambda, item.clone())?.is_true()))
            }
            ("distinct", [lambda]) => Ok(library::distinct(receiver.stream()?, |item| self.apply(lambda, item))),
            ("any", []) => Ok(Item::Bool(stream()?.next().transpose()?.is_some())),
            ("all", []) => operators::all(stream()?.map(|item| item?.is_true())).map(Item::Bool),
            ("any", [lambda]) => {
                let found = operators::position(stream()?.map(|item| self.apply(lambda, item?)?.is_true()))?;
                Ok(Item::Bool(found.is_some()))
            }
            ("all", [lambda]) => {
                operators::all(stream()?.map(|item| self.apply(lambda, item?)?.is_true())).map(Item::Bool)
            }
            ("toDict", [key, value @ ..]) if value.len() < 2 => {
                let entry = |item: Outcome<Item>| {
                    let item = item?;
                    let key = self.apply(key, item.clone())?;
                    Ok((key, if let [value] = value { self.apply(value, item)? } else { item }))
                };
                Item::map(Kind::Mutable, stream()?.map(entry))
            }
            ("aggregate" | "reduce", [lambda, seed @ ..]) if seed.len() < 2 => {
                let seed = self.values(seed)?.pop();
                library::reduce(receiver.stream()?, seed, |total, item| {
                    self.with(vec![(CURRENT.to_owned(), total), ("2".to_owned(), item)], lambda)
                })
            }
            ("orderBy", [key]) => self.sorted(receiver, key, |ordering| ordering),
            ("orderByDescending", [key]) => self.sorted(receiver, key, Ordering::reverse),
            _ => self.call(name, arguments, |values| library::method(name, receiver, values)),
        }
    }

    fn sorted(&mut self, list: &Item, key: &Node, direction: fn(Ordering) -> Ordering) -> Outcome<Item> {
        let keyed = list.stream()?.into_iter().map(|item| Ok((self.apply(key, item.clone()?)?, item?)));
        // yaql sorts only when the result is read, so a failure here may never happen there.
        let Ok(mut keyed) = keyed.collect::<Outcome<Vec<_>>>() else { return unsupported("`orderBy` with this key") };
        let keys: Vec<_> = keyed.iter().map(|(key, _)| key).filter(|key| !matches!(key, Item::Null)).collect();
        if keys.iter().zip(keys.iter().skip(1)).any(|(left, right)| operators::compare(left, right).is_err()) {
            return unsupported("`orderBy` with keys that cannot be compared");
        }
        keyed.sort_by(|(left, _), (right, _)| operators::compare(left, right).map_or(Ordering::Equal, direction));
        Ok(Item::list(Kind::View, keyed.into_iter().map(|(_, item)| item)))
    }
}
