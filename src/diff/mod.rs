//! Compares what two stacks would build, whatever their spelling, labels, order and modules.
//!
//! `things` and `values` bring both to one form, `matching` pairs the things of one with those of the other, and `changes` tells
//! where two of a pair differ.

mod changes;
mod forest;
mod matching;
mod show;
mod text;
mod things;
mod values;

use serde::Serialize;

use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Scope;
use crate::eval::digest;
use crate::expand::Expansion;
use crate::maps::{HashMap, HashSet, IndexMap, IndexSet};
use crate::model::{Input, Stack};
use changes::Comparer;
use forest::Forest;
use matching::{Facet, Vertex};
use things::{Argument, Collector, Thing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    A,
    B,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Resource,
    /// A call of a module that is not installed.
    Module,
    Provider,
    Output,
}

/// One of the two stacks.
#[derive(Clone, Copy)]
pub struct Built<'a> {
    pub stack: &'a Stack,
    pub expansion: &'a Expansion<'a>,
    /// Whether a loss may have left resources or arguments out of the stack.
    pub is_partial: bool,
    /// Gives the files that arguments name.
    pub outside: &'a dyn Scope,
}

#[derive(Debug)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// Warnings, for each side, of what lies outside the comparison.
    pub unseen: [Vec<Diagnostic>; 2],
}

/// A thing that one side lacks, or that the two build differently.
#[derive(Debug)]
pub struct Difference {
    pub kind: Kind,
    pub a: Option<Named>,
    pub b: Option<Named>,
    /// Empty if one side lacks the thing.
    pub changes: Vec<Change>,
    pub is_certain: bool,
}

#[derive(Debug)]
pub struct Named {
    pub address: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Change {
    /// Such as `network[1].port`.
    pub path: String,
    pub detail: Detail,
    /// False where a side's value cannot be told, so that the two may yet be equal.
    pub is_certain: bool,
    /// Where each side has the argument, or else the thing.
    pub spans: [Span; 2],
}

/// It holds no secret.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// Each in Terraform's syntax, or `None` where it is not set.
    Values { a: Option<String>, b: Option<String> },
    /// The lines that only one of two texts has.
    Lines(Vec<Line>),
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub side: Side,
    pub number: usize,
    /// With its line ending.
    pub text: String,
}

/// The providers that an expansion gives a default configuration. The others take theirs from the environment.
fn configured_providers<'a>(expansion: &Expansion<'a>) -> IndexMap<&'a str, Span> {
    let configured = expansion.providers.iter().filter(|each| each.is_default && !each.settings.is_empty());
    configured.map(|each| (each.provider.name.as_str(), each.provider.span)).collect()
}

fn unmatched_provider(name: &str, span: Span) -> Diagnostic {
    let cause = format!("the settings of the provider `{name}` are not compared, since the other side has none");
    Diagnostic::warning(Code::NotCompared, span, cause).cure("make sure that both reach the same account and region")
}

fn open_inputs(stack: &Stack) -> impl Iterator<Item = &Input> {
    let given: HashSet<_> = stack.given.iter().map(|given| &given.input).collect();
    stack.root.inputs.iter().filter(move |input| input.default.is_none() && !given.contains(&input.name))
}

/// Inputs without a value that count as one unknown, though their types could make two values of it.
fn retyped_inputs<'a>(own: &'a Stack, other: &'a Stack) -> impl Iterator<Item = Diagnostic> + 'a {
    let others: HashMap<_, _> = open_inputs(other).map(|input| (&input.name, &input.ty)).collect();
    // Lowering refines types in ways that change no value.
    let are_written = own.root.home.is_some() && other.root.home.is_some();
    let differs = move |input: &&Input| {
        let other = others.get(&input.name);
        other.is_some_and(|ty| if are_written { **ty != input.ty } else { ty.evaluated() != input.ty.evaluated() })
    };
    open_inputs(own).filter(differs).map(|input| {
        let cause = format!("`{}` has no value and another type on the other side, which is not compared", input.name);
        Diagnostic::warning(Code::NotCompared, input.span, cause).cure("give it a value with `-P`")
    })
}

/// A gap equals nothing if it is a value, and is passed over if it is a resource: the caller must tell of those.
pub fn compare(a: Built, b: Built) -> Comparison {
    let (mut forest, mut things) = (Forest::default(), Vec::new());
    let unseen = [(Side::A, a, b), (Side::B, b, a)].map(|(side, own, other)| {
        let others = configured_providers(other.expansion);
        let (shared, alone): (Vec<_>, Vec<_>) =
            configured_providers(own.expansion).into_iter().partition(|(name, _)| others.contains_key(name));
        let shared: HashSet<_> = shared.into_iter().map(|(name, _)| name).collect();
        let mut unseen = Collector::new(side, own, &mut forest, &mut things).collect(&shared);
        unseen.extend(alone.into_iter().map(|(name, span)| unmatched_provider(name, span)));
        unseen.extend(retyped_inputs(own.stack, other.stack).filter(|_| side == Side::B));
        unseen
    });
    let partners = matching::pair(&vertices(&things, &forest));
    let comparer = Comparer {
        forest: &forest,
        classes: forest.classes(|thing| partners.get(&thing).map_or(thing, |partner| thing.min(*partner))),
        addresses: things.iter().map(|thing| thing.address.as_str()).collect(),
        partners: &partners,
    };
    let partial = [a.is_partial, b.is_partial];
    let named = |thing: &Thing| Some(Named { address: thing.address.clone(), span: thing.span });
    let difference = |(place, thing): (usize, &Thing)| {
        let (a, b, changes) = match (thing.side, partners.get(&place).and_then(|partner| things.get(*partner))) {
            (Side::A, None) => (named(thing), None, Vec::new()),
            (Side::B, None) => (None, named(thing), Vec::new()),
            (Side::A, Some(other)) => (
                named(thing),
                named(other),
                Some(changes(thing, other, &comparer, partial)).filter(|all| !all.is_empty())?,
            ),
            (Side::B, Some(_)) => return None,
        };
        let is_certain = match changes.as_slice() {
            [] => !may_be_left_out([a.is_none(), b.is_none()], partial),
            _ => changes.iter().any(|change| change.is_certain),
        };
        Some(Difference { kind: thing.kind, a, b, changes, is_certain })
    };
    let mut differences: Vec<_> = things.iter().enumerate().filter_map(difference).collect();
    differences.sort_by_key(|each| {
        (each.kind == Kind::Output, each.a.is_none(), each.a.as_ref().or(each.b.as_ref()).map(|named| named.span))
    });
    Comparison { differences, unseen }
}

fn vertices(things: &[Thing], forest: &Forest) -> Vec<Vertex> {
    let mut kinds = IndexSet::default();
    let kind_of: HashMap<usize, usize> =
        things.iter().map(|thing| kinds.insert_full((thing.kind, &thing.type_name)).0).enumerate().collect();
    let shapes = forest.classes(|thing| kind_of.get(&thing).copied().unwrap_or_default());
    let facet = |argument: &Argument| Facet {
        content: digest((&argument.name, shapes.of(argument.value))),
        links: forest.links(argument.value, digest(&argument.name), &shapes),
    };
    let vertex = |thing: &Thing| Vertex {
        side: thing.side,
        kind: digest((thing.kind, &thing.type_name)),
        address: digest(&thing.address),
        arguments: thing.arguments.iter().map(facet).collect(),
    };
    things.iter().map(vertex).collect()
}

fn may_be_left_out(lacking: [bool; 2], partial: [bool; 2]) -> bool {
    lacking.into_iter().zip(partial).any(|(lacks, is_partial)| lacks && is_partial)
}

fn changes(a: &Thing, b: &Thing, comparer: &Comparer, partial: [bool; 2]) -> Vec<Change> {
    let mut pairs = IndexMap::<&str, [Option<&Argument>; 2]>::default();
    a.arguments.iter().for_each(|argument| pairs.entry(&argument.name).or_default()[0] = Some(argument));
    b.arguments.iter().for_each(|argument| pairs.entry(&argument.name).or_default()[1] = Some(argument));
    let mut changes = Vec::new();
    for (name, [of_a, of_b]) in pairs {
        let spans = [(of_a, a), (of_b, b)].map(|(own, thing)| own.map_or(thing.span, |own| own.span.or(thing.span)));
        let found = comparer.changes(name, of_a.map(|own| own.value), of_b.map(|own| own.value));
        let is_doubtful = may_be_left_out([of_a.is_none(), of_b.is_none()], partial);
        for (path, detail, is_certain) in found {
            changes.push(Change { path, detail, is_certain: is_certain && !is_doubtful, spans });
        }
    }
    changes
}
