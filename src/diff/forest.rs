//! Values in the form in which they are compared. Equal ones are stored once, and a part before what holds it.

use super::Side;
use super::matching::Edge;
use crate::eval::digest;
use crate::maps::{HashSet, IndexSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Null,
    Text(String),
    /// A number or a boolean, where it differs from its text.
    Literal(String),
    List,
    Set,
    /// Its keys, sorted.
    Map(Vec<String>),
    /// One of the things that are compared.
    Link(usize),
    /// Its one part, which must not be shown.
    Secret,
    /// An unknown that has no parts, such as `var.image`.
    Name(String),
    /// An unknown of which nothing can be said, so that it equals none of the other side.
    Opaque(Side, u64),
    Attribute(String),
    Index,
    Template,
    /// A function, an operator or a look-up.
    Operation(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub head: Head,
    pub parts: Vec<Id>,
}

#[derive(Default)]
pub struct Forest {
    nodes: IndexSet<Node>,
    with_secret: HashSet<Id>,
    with_link: HashSet<Id>,
    with_opaque: HashSet<Id>,
}

/// What each value of a forest is equal to, under one reading of its links.
pub struct Classes(Vec<Id>);

impl Classes {
    pub fn of(&self, id: Id) -> Option<Id> {
        self.0.get(id.0).copied()
    }
}

impl Forest {
    pub fn add(&mut self, head: Head, parts: Vec<Id>) -> Id {
        let has_secret = head == Head::Secret || parts.iter().any(|part| self.has_secret(*part));
        let has_link = matches!(head, Head::Link(_)) || parts.iter().any(|part| self.with_link.contains(part));
        let has_opaque = matches!(head, Head::Opaque(..)) || parts.iter().any(|part| self.has_opaque(*part));
        let id = Id(self.nodes.insert_full(Node { head, parts }).0);
        self.with_secret.extend(has_secret.then_some(id));
        self.with_link.extend(has_link.then_some(id));
        self.with_opaque.extend(has_opaque.then_some(id));
        id
    }

    pub fn leaf(&mut self, head: Head) -> Id {
        self.add(head, Vec::new())
    }

    pub fn map(&mut self, mut entries: Vec<(String, Id)>) -> Id {
        entries.sort();
        let (keys, parts) = entries.into_iter().unzip();
        self.add(Head::Map(keys), parts)
    }

    pub fn node(&self, id: Id) -> &Node {
        static NULL: Node = Node { head: Head::Null, parts: Vec::new() };
        self.nodes.get_index(id.0).unwrap_or(&NULL)
    }

    /// What a map holds under a key.
    pub fn entry(&self, map: Id, key: &str) -> Option<Id> {
        let Node { head: Head::Map(keys), parts } = self.node(map) else { return None };
        parts.get(keys.iter().position(|own| own == key)?).copied()
    }

    pub fn has_secret(&self, id: Id) -> bool {
        self.with_secret.contains(&id)
    }

    pub fn has_opaque(&self, id: Id) -> bool {
        self.with_opaque.contains(&id)
    }

    /// Two links are equal if `target` gives the same for both. Secrecy and the order of a set do not count.
    pub fn classes(&self, target: impl Fn(usize) -> usize) -> Classes {
        let (mut distinct, mut classes) = (IndexSet::default(), Classes(Vec::new()));
        for Node { head, parts } in &self.nodes {
            let mut parts: Vec<Id> = parts.iter().filter_map(|part| classes.of(*part)).collect();
            if *head == Head::Set {
                parts.sort_unstable();
            }
            classes.0.push(match (head, parts.as_slice()) {
                (Head::Secret, [inner]) => *inner,
                (Head::Link(thing), _) => Id(distinct.insert_full((None, vec![Id(target(*thing))])).0),
                _ => Id(distinct.insert_full((Some(head), parts)).0),
            });
        }
        classes
    }

    /// The links in a value. An item of a set has its class in `shapes` for a position.
    pub fn links(&self, root: Id, position: u64, shapes: &Classes) -> Vec<Edge> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![(root, position)]);
        while let Some((id, position)) = pending.pop() {
            let Node { head, parts } = self.node(id);
            if let Head::Link(other) = head {
                found.push(Edge { position, other: *other });
            } else if self.with_link.contains(&id) && seen.insert(id) {
                pending.extend(parts.iter().enumerate().map(|(place, part)| match head {
                    Head::Secret => (*part, position),
                    Head::Set => (*part, digest((position, shapes.of(*part)))),
                    Head::Map(keys) => (*part, digest((position, keys.get(place)))),
                    _ => (*part, digest((position, place))),
                }));
            }
        }
        found
    }
}
