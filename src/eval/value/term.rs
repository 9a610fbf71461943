//! Unknown values. Each is a term that says how it will be computed, and that term is its identity.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::facts::{Facts, digest};
use super::{Data, Entries, Val};
use crate::eval::limits::{DEEPEST_TERM, HEAVIEST_TERM, ITEM_SIZE};
use crate::maps::HashSet;
use crate::model::{BinaryOp, Function, HeatFunction, Type, UnaryOp};

#[derive(Clone)]
pub struct Term {
    op: Op,
    operands: Rc<[Val]>,
    pub(super) ty: Type,
    /// Those of an open object. They are no part of its identity.
    attributes: Option<Rc<Entries>>,
    pub(super) facts: Facts,
    hash: OnceCell<u64>,
}

/// What a term does with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// What a scope does not know, such as an input or a resource instance, under a name of the scope's choice.
    Root(Rc<str>),
    /// Has no structure to look into: a gap, or the digest of a term that grew too large.
    Opaque(u64),
    /// A branch that fails if it is ever taken.
    Failure,
    /// The key or the item of the enclosing [`Op::For`] with this number.
    Variable {
        binder: u64,
        is_key: bool,
    },
    /// The collection and the key. An attribute is an index whose key is text.
    Index,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Call(Function),
    /// The last operand is a list of further arguments.
    SpreadCall(Function),
    /// By its full name, followed by `...` if the last operand is a list of further arguments.
    ProviderCall(Rc<str>),
    Heat(HeatFunction),
    /// The condition, which is no negation, and the two branches.
    Conditional,
    /// Two or more parts. None is a template or empty, and no two known ones are neighbours.
    Template,
    /// Keys and values in turn.
    Object,
    /// The source, the filter, the value and, if it makes an object, the key. A splat is a `for` too.
    /// `binder` is one more than that of any `for` in the operands after the source.
    For {
        binder: u64,
        grouped: bool,
    },
    /// A list, a set or a tuple as it is, null as no items, and anything else as one item.
    SplatSource,
}

impl Term {
    pub fn op(&self) -> &Op {
        &self.op
    }

    pub fn operands(&self) -> &[Val] {
        &self.operands
    }

    /// What is known of an open object.
    pub fn attributes(&self) -> Option<&Entries> {
        self.attributes.as_deref()
    }

    pub(super) fn digest(&self) -> u64 {
        *self.hash.get_or_init(|| digest((&self.op, &self.operands)))
    }
}

/// A number that no other call gives, and that is above that of any finished `for`.
fn fresh() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 32);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Val {
    /// The unknown of this name. Two of one name are the same unknown.
    pub fn root(name: &str, ty: &Type) -> Self {
        Self::term(Op::Root(name.into()), [], ty.evaluated())
    }

    /// An unknown that equals no other.
    pub fn anonymous(ty: &Type) -> Self {
        Self::term(Op::Opaque(fresh()), [], ty.evaluated())
    }

    /// This unknown as an open object: these attributes are known, and every other is an unknown that stems from it.
    pub fn open(&self, attributes: impl IntoIterator<Item = (String, Self)>) -> Self {
        let Some(term) = self.as_term() else { return self.clone() };
        let attributes: Entries = attributes.into_iter().collect();
        let inner = Facts::of_entries(&attributes);
        // Counting their size would make a long chain of instances look huge, though they share it all.
        let facts = term.facts.with(Facts { size: 0, ..inner });
        self.with_term(Term { attributes: Some(Rc::new(attributes)), facts, ..term.clone() })
    }

    /// Without what is known of an open object. A term that kept it would hold every instance that this one reads.
    pub(in crate::eval) fn shut(&self) -> Self {
        let Some(term) = self.as_term().filter(|term| term.attributes.is_some()) else { return self.clone() };
        Self::term(term.op.clone(), term.operands.iter().cloned(), term.ty.clone()).sensitive_if(self.sensitive)
    }

    /// The unknown result of an operation. It is sensitive if any part of an operand is.
    pub(in crate::eval) fn derived(op: Op, operands: impl IntoIterator<Item = Self>, ty: Type) -> Self {
        let operands: Vec<_> = operands.into_iter().collect();
        let sensitive = operands.iter().any(Self::has_sensitive);
        Self::term(op, operands, ty).sensitive_if(sensitive)
    }

    pub(in crate::eval) fn term(op: Op, operands: impl IntoIterator<Item = Self>, ty: Type) -> Self {
        let operands: Rc<[Self]> = operands.into_iter().collect();
        let mut facts =
            Facts { size: ITEM_SIZE, has_unknown: true, has_sensitive: false, ..Facts::of_parts(&*operands) };
        match op {
            Op::Variable { .. } => facts.has_variable = true,
            Op::For { binder, .. } => facts.binders = facts.binders.max(u32::try_from(binder).unwrap_or(u32::MAX)),
            _ => {}
        }
        let term = Term { op, operands, ty, attributes: None, facts, hash: OnceCell::new() };
        if facts.weight > HEAVIEST_TERM || facts.depth > DEEPEST_TERM {
            return Self::term(Op::Opaque(term.digest()), [], term.ty);
        }
        Data::Unknown(Rc::new(term)).into()
    }

    fn with_term(&self, term: Term) -> Self {
        Self { data: Data::Unknown(Rc::new(term)), sensitive: self.sensitive }
    }

    /// The same unknown, of which more is known now.
    pub(in crate::eval) fn retyped(&self, ty: Type) -> Self {
        match self.as_term() {
            Some(term) if term.ty != ty => self.with_term(Term { ty, ..term.clone() }),
            _ => self.clone(),
        }
    }

    /// A `for` over an unknown source. `body` gets its key and its item, and gives the filter, the value and any key.
    pub(in crate::eval) fn comprehension<E>(
        source: Self,
        [key_type, item_type]: [Type; 2],
        grouped: bool,
        body: impl FnOnce(Self, Self) -> Result<Vec<Self>, E>,
    ) -> Result<Self, E> {
        let open = fresh();
        let variable = |is_key, ty| Self::term(Op::Variable { binder: open, is_key }, [], ty);
        let is_set = matches!(source.ty(), Type::Set(_));
        let body = body(variable(!is_set, key_type), variable(false, item_type))?;
        let binder = u64::from(Facts::of_parts(&body).binders) + 1;
        let mut close = |op: &Op| match *op {
            Op::Variable { binder: found, is_key } if found == open => Op::Variable { binder, is_key },
            _ => op.clone(),
        };
        let body = body.iter().map(|part| part.rewrite(|facts| facts.has_variable, &mut close));
        let sensitive = source.sensitive;
        let operands = std::iter::once(source).chain(body);
        Ok(Self::term(Op::For { binder, grouped }, operands, Type::Any).sensitive_if(sensitive))
    }

    /// Every term in the value and in other terms, outermost first. One that is shared comes once.
    pub fn terms(&self) -> Vec<&Term> {
        let (mut terms, mut pending, mut seen) = (Vec::new(), vec![self], HashSet::default());
        while let Some(value) = pending.pop() {
            match &value.data {
                _ if value.is_known() => {}
                Data::Sequence(items) => pending.extend(items.iter().rev()),
                Data::Mapping(entries) => pending.extend(entries.values().rev()),
                Data::Unknown(term) if seen.insert(Rc::as_ptr(term)) => {
                    terms.push(&**term);
                    pending.extend(term.operands.iter().rev());
                }
                _ => {}
            }
        }
        terms
    }

    /// The names of the roots that the value depends on. A name may come more than once.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.terms().into_iter().filter_map(|term| if let Op::Root(name) = &term.op { Some(&**name) } else { None })
    }

    /// What is known of an open object is left out of the result, since it is no part of its identity.
    fn rewrite(&self, is_concerned: fn(Facts) -> bool, change: &mut impl FnMut(&Op) -> Op) -> Self {
        if !is_concerned(self.facts()) {
            return self.clone();
        }
        let Some(term) = self.as_term() else { return self.map_parts(|part| part.rewrite(is_concerned, change)) };
        let operands: Vec<_> = term.operands.iter().map(|operand| operand.rewrite(is_concerned, change)).collect();
        Self::term(change(&term.op), operands, term.ty.clone()).sensitive_if(self.has_sensitive())
    }
}
