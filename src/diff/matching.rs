//! Pairs the things of two stacks by their content and their links, and by their addresses only to break a tie.
//!
//! What is alike through and through is paired first. Each pair then stands for itself alone, so that a change beyond
//! it does not show on its near side. A poor pairing gives more differences, never fewer.

use std::cmp::Reverse;
use std::hash::Hash;

use super::Side;
use crate::eval::digest;
use crate::maps::{HashMap, HashSet, IndexMap, IndexSet};

const MOST_ROUNDS: usize = 16;
/// A feature that more things have than this proposes no pair, which keeps the work linear.
const RARE: usize = 16;

/// The same for any order of the values.
fn digest_all(values: impl IntoIterator<Item = impl Hash>) -> u64 {
    values.into_iter().map(digest).fold(0, u64::wrapping_add)
}

pub struct Vertex {
    pub side: Side,
    /// Only things of one kind are paired.
    pub kind: u64,
    pub address: u64,
    pub arguments: Vec<Facet>,
}

/// One argument.
pub struct Facet {
    /// Its name and its value, in which a link tells only the kind that it leads to.
    pub content: u64,
    pub links: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// Where the link stands among the arguments.
    pub position: u64,
    pub other: usize,
}

/// The vertices of each side that have one key.
#[derive(Default)]
struct Class {
    a: Vec<usize>,
    b: Vec<usize>,
}

impl Class {
    fn only_pair(&self) -> Option<(usize, usize)> {
        if let ([a], [b]) = (self.a.as_slice(), self.b.as_slice()) { Some((*a, *b)) } else { None }
    }
}

struct Matching<'a> {
    vertices: &'a [Vertex],
    users: HashMap<usize, Vec<Edge>>,
    partners: HashMap<usize, usize>,
}

/// The partner of each vertex that has one. Links lead to earlier vertices.
pub fn pair(vertices: &[Vertex]) -> HashMap<usize, usize> {
    let mut matching = Matching { vertices, users: HashMap::default(), partners: HashMap::default() };
    for user in 0..vertices.len() {
        for Edge { position, other } in matching.links(user) {
            matching.users.entry(other).or_default().push(Edge { position, other: user });
        }
    }
    let contents: Vec<u64> = vertices.iter().map(content).collect();
    for _ in 0..MOST_ROUNDS {
        matching.pair_the_indistinguishable();
        if !matching.pair_by_content(&contents) && !matching.pair_the_nearest() {
            break;
        }
    }
    matching.pair_the_rest(&contents);
    matching.partners
}

fn content(vertex: &Vertex) -> u64 {
    digest((vertex.kind, digest_all(vertex.arguments.iter().map(|facet| facet.content))))
}

impl<'a> Matching<'a> {
    fn facets(&self, vertex: usize) -> &'a [Facet] {
        self.vertices.get(vertex).map(|vertex| vertex.arguments.as_slice()).unwrap_or_default()
    }

    fn links(&self, vertex: usize) -> impl Iterator<Item = Edge> + use<'a> {
        self.facets(vertex).iter().flat_map(|facet| facet.links.iter().copied())
    }

    fn users(&self, vertex: usize) -> impl Iterator<Item = Edge> {
        self.users.get(&vertex).into_iter().flatten().copied()
    }

    fn neighbours(&self, vertex: usize) -> impl Iterator<Item = Edge> {
        self.links(vertex).chain(self.users(vertex).map(|user| Edge { position: !user.position, ..user }))
    }

    fn is_free(&self, vertex: usize) -> bool {
        !self.partners.contains_key(&vertex)
    }

    fn free(&self) -> Vec<usize> {
        (0..self.vertices.len()).filter(|vertex| self.is_free(*vertex)).collect()
    }

    fn kind(&self, vertex: usize) -> Option<u64> {
        self.vertices.get(vertex).map(|vertex| vertex.kind)
    }

    fn address(&self, vertex: usize) -> Option<u64> {
        self.vertices.get(vertex).map(|vertex| vertex.address)
    }

    /// The same for both vertices of a pair.
    fn anchor(&self, vertex: usize) -> Option<usize> {
        self.partners.get(&vertex).map(|partner| vertex.min(*partner))
    }

    fn anchors(&self, edges: impl Iterator<Item = Edge>) -> u64 {
        digest_all(edges.map(|edge| (edge.position, self.anchor(edge.other))))
    }

    fn join(&mut self, a: usize, b: usize) -> bool {
        let are_free = self.is_free(a) && self.is_free(b);
        if are_free {
            self.partners.extend([(a, b), (b, a)]);
        }
        are_free
    }

    fn classes<K: Hash + Eq>(&self, keyed: impl IntoIterator<Item = (K, usize)>) -> Vec<Class> {
        let mut classes: IndexMap<K, Class> = IndexMap::default();
        for (key, vertex) in keyed.into_iter().filter(|(_, vertex)| self.is_free(*vertex)) {
            let class = classes.entry(key).or_default();
            let is_a = self.vertices.get(vertex).is_some_and(|vertex| vertex.side == Side::A);
            if is_a { class.a.push(vertex) } else { class.b.push(vertex) }
        }
        classes.into_values().filter(|class| !class.a.is_empty() && !class.b.is_empty()).collect()
    }

    /// Colour refinement: two vertices keep one colour while nothing that they reach, either way, tells them apart.
    fn colours(&self) -> Vec<u64> {
        let first = |(place, vertex)| self.anchor(place).map_or_else(|| content(vertex), digest);
        let mut colours: Vec<u64> = self.vertices.iter().enumerate().map(first).collect();
        let (free, mut count) = (self.free(), 0);
        let refine = |colours: &mut Vec<u64>, vertex: usize, edges: &mut dyn Iterator<Item = Edge>| {
            let around = digest_all(edges.map(|edge| (edge.position, colours.get(edge.other))));
            colours.get_mut(vertex).into_iter().for_each(|colour| *colour = digest((*colour, around)));
        };
        for _ in 0..MOST_ROUNDS {
            free.iter().for_each(|vertex| refine(&mut colours, *vertex, &mut self.links(*vertex)));
            free.iter().rev().for_each(|vertex| refine(&mut colours, *vertex, &mut self.users(*vertex)));
            let distinct = colours.iter().collect::<HashSet<_>>().len();
            if std::mem::replace(&mut count, distinct) == distinct {
                break;
            }
        }
        colours
    }

    fn pair_the_indistinguishable(&mut self) {
        let colours = self.colours();
        let mut open = self.classes(self.free().into_iter().map(|vertex| (colours.get(vertex), vertex)));
        open.sort_by_key(|class| class.only_pair().is_some());
        while let Some(mut class) = open.pop() {
            if let Some((a, b)) = self.choose(&mut class) {
                open.push(class);
                open.extend(self.spread(a, b, &colours));
            }
        }
    }

    /// Takes from a class two vertices that agree on the pairs made so far.
    fn choose(&self, class: &mut Class) -> Option<(usize, usize)> {
        let a = std::iter::from_fn(|| class.a.pop()).find(|a| self.is_free(*a))?;
        while class.b.pop_if(|b| !self.is_free(*b)).is_some() {}
        let wanted = self.anchors(self.neighbours(a));
        let agrees = |b: &usize| self.is_free(*b) && self.anchors(self.neighbours(*b)) == wanted;
        let namesake = class.b.iter().rev().take(RARE).find(|b| self.address(**b) == self.address(a) && agrees(b));
        Some((a, *namesake.or_else(|| class.b.iter().rfind(|b| agrees(b)))?))
    }

    fn spread(&mut self, a: usize, b: usize, keys: &[u64]) -> Vec<Class> {
        if self.join(a, b) { self.follow(vec![(a, b)], keys) } else { Vec::new() }
    }

    /// Makes the pairs that new ones force among neighbours with equal keys. Gives the choices that stay open.
    fn follow(&mut self, mut joined: Vec<(usize, usize)>, keys: &[u64]) -> Vec<Class> {
        let mut open = Vec::new();
        while let Some((a, b)) = joined.pop() {
            let edges = self.neighbours(a).chain(self.neighbours(b));
            for class in self.classes(edges.map(|edge| ((edge.position, keys.get(edge.other)), edge.other))) {
                match class.only_pair() {
                    Some((a, b)) => joined.extend(self.join(a, b).then_some((a, b))),
                    None => open.push(class),
                }
            }
        }
        open
    }

    fn argument_features(&self, vertex: usize) -> impl Iterator<Item = u64> {
        let kind = self.kind(vertex);
        let feature = move |facet: &Facet| digest((kind, facet.content, self.anchors(facet.links.iter().copied())));
        self.facets(vertex).iter().map(feature).chain([digest(kind)])
    }

    /// Pairs those whose arguments are equal, and like those of no other. Tells whether there were any.
    fn pair_by_content(&mut self, contents: &[u64]) -> bool {
        let keyed = self.free().into_iter().map(|vertex| (digest_all(self.argument_features(vertex)), vertex));
        let pairs: Vec<_> = self.classes(keyed).iter().filter_map(Class::only_pair).collect();
        // All of these come before any that a neighbour suggests.
        let joined: Vec<_> = pairs.into_iter().filter(|(a, b)| self.join(*a, *b)).collect();
        let are_any = !joined.is_empty();
        self.follow(joined, contents);
        are_any
    }

    /// Pairs that have a rare feature in common, with the number of all that they share, the nearest first.
    fn candidates(&self) -> Vec<(usize, usize, usize)> {
        let features_of = |vertex: usize| {
            let used = |user: Edge| Some(digest((self.kind(vertex), user.position, self.anchor(user.other)?)));
            (vertex, self.argument_features(vertex).chain(self.users(vertex).filter_map(used)).collect())
        };
        let features: IndexMap<usize, IndexSet<u64>> = self.free().into_iter().map(features_of).collect();
        let keyed = features.iter().flat_map(|(vertex, features)| features.iter().map(|feature| (*feature, *vertex)));
        let mut pairs = IndexSet::default();
        for class in self.classes(keyed).iter().filter(|class| class.a.len().max(class.b.len()) <= RARE) {
            pairs.extend(class.a.iter().flat_map(|a| class.b.iter().map(|b| (*a, *b))));
        }
        let scored = |(a, b)| Some((a, b, features.get(&a)?.intersection(features.get(&b)?).count()));
        let mut candidates: Vec<_> = pairs.into_iter().filter_map(scored).collect();
        candidates.sort_by_key(|(a, b, score)| Reverse((*score, self.address(*a) == self.address(*b))));
        candidates
    }

    /// Pairs those that are nearer to each other than to any other. Tells whether there were any.
    fn pair_the_nearest(&mut self) -> bool {
        let (mut pairs, mut seen) = (Vec::new(), HashSet::default());
        for level in self.candidates().chunk_by(|one, next| one.2 == next.2) {
            let mut times: HashMap<usize, usize> = HashMap::default();
            level.iter().flat_map(|(a, b, _)| [*a, *b]).for_each(|vertex| *times.entry(vertex).or_default() += 1);
            let is_clear = |vertex: &usize| times.get(vertex) == Some(&1) && !seen.contains(vertex);
            pairs.extend(level.iter().filter(|(a, b, _)| is_clear(a) && is_clear(b)).map(|(a, b, _)| (*a, *b)));
            seen.extend(times.into_keys());
        }
        pairs.into_iter().filter(|(a, b)| self.join(*a, *b)).count() > 0
    }

    fn pair_the_rest(&mut self, contents: &[u64]) {
        for (a, b, _) in self.candidates() {
            self.spread(a, b, contents);
        }
        let keys: [fn(&Vertex) -> u64; 4] = [
            |vertex| digest((content(vertex), vertex.address)),
            content,
            |vertex| digest((vertex.kind, vertex.address)),
            |vertex| vertex.kind,
        ];
        for key in keys {
            for Class { a, mut b } in self.classes(self.vertices.iter().map(key).zip(0..)) {
                for a in a.into_iter().rev() {
                    while b.pop_if(|b| !self.is_free(*b)).is_some() {}
                    if let Some(b) = b.last() {
                        self.spread(a, *b, contents);
                    }
                }
            }
        }
    }
}
