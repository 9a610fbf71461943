//! Narrows two values that differ down to the parts that do.

use std::collections::BTreeMap;

use similar::{Algorithm, ChangeTag, TextDiff, capture_diff_slices};

use super::forest::{Classes, Forest, Head, Id, Node};
use super::show::{Printer, SECRET};
use super::{Detail, Line, Side};
use crate::maps::{HashMap, HashSet};

const DEEPEST: usize = 32;
/// For one argument. Values that share their parts can differ in countless places for one reason.
const MOST_CHANGES: usize = 100;

pub struct Comparer<'a> {
    pub forest: &'a Forest,
    pub classes: Classes,
    pub addresses: Vec<&'a str>,
    pub partners: &'a HashMap<usize, usize>,
}

/// Each path, with what differs there and whether that is certain.
type Found = Vec<(String, Detail, bool)>;

impl Comparer<'_> {
    /// Each path below `path` whose values differ. `None` is a value that is not there.
    pub fn changes(&self, path: &str, a: Option<Id>, b: Option<Id>) -> Found {
        let mut found = Vec::new();
        self.compare(path, [a, b], DEEPEST, &mut found);
        found
    }

    fn class(&self, id: Option<Id>) -> Option<Id> {
        self.classes.of(id?)
    }

    fn compare(&self, path: &str, [a, b]: [Option<Id>; 2], depth: usize, found: &mut Found) {
        if self.class(a) == self.class(b) || found.len() >= MOST_CHANGES {
            return;
        }
        let parts = a.zip(b).filter(|_| depth > 0).and_then(|(a, b)| self.parts(path, a, b));
        match parts {
            Some(parts) => parts.into_iter().for_each(|(path, pair)| self.compare(&path, pair, depth - 1, found)),
            None => {
                let is_certain = !a.into_iter().chain(b).any(|id| self.forest.has_opaque(id));
                found.push((path.to_owned(), self.detail(a, b), is_certain));
            }
        }
    }

    /// The parts that correspond, if the values are of one build.
    fn parts(&self, path: &str, a: Id, b: Id) -> Option<Vec<(String, [Option<Id>; 2])>> {
        let (a, b) = (self.forest.node(a), self.forest.node(b));
        let in_step = || a.parts.iter().zip(&b.parts).map(|(a, b)| (path.to_owned(), [Some(*a), Some(*b)])).collect();
        match (&a.head, &b.head) {
            (Head::Map(keys_a), Head::Map(keys_b)) => {
                let mut pairs = BTreeMap::<&String, [Option<Id>; 2]>::new();
                keys_a.iter().zip(&a.parts).for_each(|(key, part)| pairs.entry(key).or_default()[0] = Some(*part));
                keys_b.iter().zip(&b.parts).for_each(|(key, part)| pairs.entry(key).or_default()[1] = Some(*part));
                Some(pairs.into_iter().map(|(key, pair)| (format!("{path}.{key}"), pair)).collect())
            }
            (Head::List, Head::List) => Some(self.items(path, &a.parts, &b.parts)),
            (Head::Set, Head::Set) => Some(self.members(path, &a.parts, &b.parts)),
            _ if a.head == b.head && self.is_wrapper(a) && self.is_wrapper(b) => Some(in_step()),
            _ => None,
        }
    }

    /// Whether it only stands round data, as a look-up or an encoding does.
    fn is_wrapper(&self, node: &Node) -> bool {
        let [part] = node.parts.as_slice() else { return false };
        match (&node.head, &self.forest.node(*part).head) {
            (Head::Operation(_), inner) => matches!(inner, Head::Map(_) | Head::List | Head::Template | Head::Text(_)),
            (Head::Attribute(name), Head::Operation(_)) => name == "rendered",
            _ => false,
        }
    }

    fn items(&self, path: &str, a: &[Id], b: &[Id]) -> Vec<(String, [Option<Id>; 2])> {
        let classes = |items: &[Id]| items.iter().map(|item| self.classes.of(*item)).collect::<Vec<_>>();
        let mut pairs = Vec::new();
        for run in capture_diff_slices(Algorithm::Myers, &classes(a), &classes(b)) {
            let (old, new) = (run.old_range(), run.new_range());
            for step in 0..old.len().max(new.len()) {
                let (old, new) = (old.clone().nth(step), new.clone().nth(step));
                let pair = [old.and_then(|old| a.get(old).copied()), new.and_then(|new| b.get(new).copied())];
                pairs.push((format!("{path}[{}]", old.or(new).unwrap_or_default()), pair));
            }
        }
        pairs
    }

    fn members(&self, path: &str, a: &[Id], b: &[Id]) -> Vec<(String, [Option<Id>; 2])> {
        let without = |own: &[Id], others: &[Id]| {
            let others: HashSet<_> = others.iter().map(|item| self.classes.of(*item)).collect();
            own.iter().copied().filter(|item| !others.contains(&self.classes.of(*item))).collect::<Vec<_>>()
        };
        let (only_a, only_b) = (without(a, b), without(b, a));
        let pair = |place| (format!("{path}[]"), [only_a.get(place).copied(), only_b.get(place).copied()]);
        (0..only_a.len().max(only_b.len())).map(pair).collect()
    }

    fn detail(&self, a: Option<Id>, b: Option<Id>) -> Detail {
        // What one side calls a secret may be all but the same on the other.
        if a.into_iter().chain(b).any(|id| self.forest.has_secret(id)) {
            return Detail::Values { a: a.map(|_| SECRET.to_owned()), b: b.map(|_| SECRET.to_owned()) };
        }
        let own = |thing: usize| self.addresses.get(thing).copied().unwrap_or_default();
        let shared = |thing: usize| own(self.partners.get(&thing).map_or(thing, |partner| thing.min(*partner)));
        let raw = |id: Option<Id>| Printer::new(self.forest, &shared).raw_text(id?);
        if let (Some(a), Some(b)) = (raw(a), raw(b))
            && a != b
            && (a.contains('\n') || b.contains('\n'))
        {
            return Detail::Lines(lines(&a, &b));
        }
        let [text_a, text_b] = [a, b].map(|id| Some(Printer::new(self.forest, &own).expression(id?)));
        match text_a == text_b {
            true => Detail::Values { a: text_a, b: text_b.map(|text| format!("{text} (not the same one)")) },
            false => Detail::Values { a: text_a, b: text_b },
        }
    }
}

fn lines(a: &str, b: &str) -> Vec<Line> {
    let line = |change: similar::Change<&str>| {
        let (side, place) = match change.tag() {
            ChangeTag::Equal => return None,
            ChangeTag::Delete => (Side::A, change.old_index()?),
            ChangeTag::Insert => (Side::B, change.new_index()?),
        };
        Some(Line { side, number: place + 1, text: change.value().to_owned() })
    };
    TextDiff::from_lines(a, b).iter_all_changes().filter_map(line).collect()
}
