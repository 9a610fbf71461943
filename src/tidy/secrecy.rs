//! Which parts of a value Terraform marks as sensitive. Where that is in doubt, more is taken to be secret.

use std::collections::BTreeMap;

use crate::maps::HashMap;
use crate::model::{Expr, ExprKind, For, Function, Reference};

/// Past this many nodes, all the parts of a value count as secret. It keeps shapes finite round a cycle.
const LARGEST_SHAPE: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Secrecy {
    #[default]
    Plain,
    /// A collection whose length and keys are plain, with a secret somewhere inside.
    Partial {
        named: BTreeMap<String, Secrecy>,
        others: Box<Secrecy>,
    },
    Whole,
}

impl Secrecy {
    fn partial(mut named: BTreeMap<String, Self>, others: Self) -> Self {
        named.retain(|_, part| *part != others);
        if named.is_empty() && others == Self::Plain {
            return Self::Plain;
        }
        let shape = Self::Partial { named, others: Box::new(others) };
        if shape.size() > LARGEST_SHAPE { Self::collection(Self::Whole) } else { shape }
    }

    pub fn collection(item: Self) -> Self {
        Self::partial(BTreeMap::new(), item)
    }

    /// A name may come more than once.
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let mut named = BTreeMap::<_, Self>::new();
        for (name, field) in fields.into_iter().filter(|(_, field)| field.has_secret()) {
            let known = named.entry(name.to_owned()).or_default();
            *known = known.join(&field);
        }
        Self::partial(named, Self::Plain)
    }

    pub fn has_secret(&self) -> bool {
        *self != Self::Plain
    }

    pub fn field(&self, name: &str) -> Self {
        match self {
            Self::Partial { named, others } => named.get(name).unwrap_or(others).clone(),
            Self::Plain | Self::Whole => self.clone(),
        }
    }

    pub fn item(&self) -> Self {
        match self {
            Self::Partial { named, others } => named.values().fold(Self::clone(others), |all, part| all.join(part)),
            Self::Plain | Self::Whole => self.clone(),
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Whole, _) | (_, Self::Whole) => Self::Whole,
            (Self::Plain, only) | (only, Self::Plain) => only.clone(),
            (Self::Partial { named: left, others }, Self::Partial { named: right, others: rest }) => {
                let both = |name: &String| (name.clone(), self.field(name).join(&other.field(name)));
                Self::partial(left.keys().chain(right.keys()).map(both).collect(), others.join(rest))
            }
        }
    }

    /// That of a value which is computed from this one.
    fn derived(&self) -> Self {
        if self.has_secret() { Self::Whole } else { Self::Plain }
    }

    /// That of the length or the keys.
    fn outer(&self) -> Self {
        if *self == Self::Whole { Self::Whole } else { Self::Plain }
    }

    /// That of what is left when all nested lists are opened.
    fn leaves(&self) -> Self {
        match self {
            Self::Partial { named, others } => Self::partial(named.clone(), Self::clone(others)).join(&others.leaves()),
            Self::Plain | Self::Whole => self.clone(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Partial { named, others } => 1 + others.size() + named.values().map(Self::size).sum::<usize>(),
            Self::Plain | Self::Whole => 1,
        }
    }
}

/// What is known of the names that an expression can refer to.
#[derive(Clone)]
pub struct Scope<'a> {
    module: &'a HashMap<Reference, Secrecy>,
    bound: Vec<(Reference, Secrecy)>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a HashMap<Reference, Secrecy>) -> Self {
        Self { module, bound: Vec::new() }
    }

    pub fn with(&self, name: Reference, secrecy: Secrecy) -> Self {
        let mut inner = self.clone();
        inner.bound.push((name, secrecy));
        inner
    }

    pub fn of(&self, expr: &Expr) -> Secrecy {
        match &expr.kind {
            ExprKind::Reference(name) => {
                let bound = self.bound.iter().rfind(|(bound, _)| bound == name).map(|(_, secrecy)| secrecy);
                bound.or_else(|| self.module.get(name)).cloned().unwrap_or_default()
            }
            ExprKind::List(items) => Secrecy::collection(self.of_all(items)),
            ExprKind::Map(entries) if entries.iter().all(|entry| entry.key.as_text().is_some()) => {
                Secrecy::object(entries.iter().filter_map(|entry| Some((entry.key.as_text()?, self.of(&entry.value)))))
            }
            ExprKind::Map(entries) => Secrecy::collection(self.of_all(entries.iter().map(|entry| &entry.value)))
                .join(&self.of_all(entries.iter().map(|entry| &entry.key)).derived()),
            ExprKind::Attribute(base, name) => self.of(base).field(name),
            ExprKind::Index(base, key) => match key.as_text() {
                Some(name) => self.of(base).field(name),
                None => self.of(base).item().join(&self.of(key).derived()),
            },
            ExprKind::Splat(base, each) => {
                let base = self.of(base);
                Secrecy::collection(self.with(Reference::SplatItem, base.item()).of(each)).join(&base.outer())
            }
            ExprKind::Conditional(test, then, otherwise) => {
                self.of(test).derived().join(&self.of(then)).join(&self.of(otherwise))
            }
            ExprKind::For(each) => self.of_comprehension(each),
            ExprKind::Call(function, arguments) => self.of_call(*function, arguments),
            ExprKind::SpreadCall(Function::Merge | Function::Concat, arguments) => match arguments.split_last() {
                Some((spread, leading)) => self.of_all(leading).join(&self.of(spread).item()),
                None => Secrecy::Plain,
            },
            _ => self.of_all(expr.parts()).derived(),
        }
    }

    fn of_all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Secrecy {
        exprs.into_iter().fold(Secrecy::Plain, |all, expr| all.join(&self.of(expr)))
    }

    fn of_comprehension(&self, each: &For) -> Secrecy {
        let source = self.of(&each.source);
        let mut inner = self.with(Reference::Bound(each.item.clone()), source.item());
        inner.bound.extend(each.index.clone().map(|index| (Reference::Bound(index), source.outer())));
        let value = inner.of(&each.value);
        let value = if each.grouped { Secrecy::collection(value) } else { value };
        let shape = inner.of_all(each.key.iter().chain(&each.filter)).derived();
        Secrecy::collection(value).join(&shape).join(&source.outer())
    }

    /// A few functions keep the marks where they are. Every other marks all of its result.
    fn of_call(&self, function: Function, arguments: &[Expr]) -> Secrecy {
        let all = self.of_all(arguments);
        match function {
            Function::Sensitive => Secrecy::Whole,
            Function::NonSensitive if all == Secrecy::Whole => Secrecy::Plain,
            Function::NonSensitive | Function::Merge | Function::Concat | Function::Try => all,
            Function::Length | Function::Keys => all.outer(),
            Function::Values => Secrecy::collection(all.item()).join(&all.outer()),
            Function::Flatten => {
                let leaves = all.item().leaves();
                leaves.outer().join(&Secrecy::collection(leaves))
            }
            _ => all.derived(),
        }
    }
}
