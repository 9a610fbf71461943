//! Visiting and rewriting expression trees.

use smallvec::SmallVec;

use super::{Expr, ExprKind, Reference};

/// One list of an expression's parts serves both shared and mutable borrows.
macro_rules! each_part {
    ($visit:ident, $kind:expr, $iter:ident, $($borrow:tt)+) => {
        match $kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::Text(_)
            | ExprKind::File(_)
            | ExprKind::Reference(_)
            | ExprKind::Gap => {}
            ExprKind::List(items)
            | ExprKind::Template(items)
            | ExprKind::Call(_, items)
            | ExprKind::SpreadCall(_, items)
            | ExprKind::Heat(_, items) => items.$iter().for_each($visit),
            ExprKind::Map(entries) => {
                entries.$iter().flat_map(|entry| [$($borrow)+ entry.key, $($borrow)+ entry.value]).for_each($visit)
            }
            ExprKind::ProviderCall(call) => call.arguments.$iter().for_each($visit),
            ExprKind::TemplateFile(file) => file.variables.$iter().map(|(_, value)| value).for_each($visit),
            ExprKind::Attribute(inner, _) | ExprKind::Unary(_, inner) => $visit($($borrow)+ **inner),
            ExprKind::Index(left, right) | ExprKind::Splat(left, right) | ExprKind::Binary(_, left, right) => {
                [$($borrow)+ **left, $($borrow)+ **right].into_iter().for_each($visit)
            }
            ExprKind::Conditional(test, then, otherwise) => {
                [$($borrow)+ **test, $($borrow)+ **then, $($borrow)+ **otherwise].into_iter().for_each($visit)
            }
            ExprKind::For(each) => {
                let each = $($borrow)+ **each;
                let always = [$($borrow)+ each.source, $($borrow)+ each.value];
                always.into_iter().chain(each.key.$iter()).chain(each.filter.$iter()).for_each($visit)
            }
        }
    };
}

impl Expr {
    fn each_part<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        each_part!(visit, &self.kind, iter, &);
    }

    fn each_part_mut<'a>(&'a mut self, mut visit: impl FnMut(&'a mut Self)) {
        each_part!(visit, &mut self.kind, iter_mut, &mut);
    }

    /// The expressions directly inside this one.
    pub fn parts(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        self.each_part(|part| found.push(part));
        found
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        let mut found = Vec::new();
        self.each_part_mut(|part| found.push(part));
        found
    }

    /// This expression and all inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        // Most expressions are small, and then nothing is allocated.
        let (mut first, mut pending) = (Some(self), SmallVec::<[&Self; 6]>::new());
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| pending.pop())?;
            let waiting = pending.len();
            next.each_part(|part| pending.push(part));
            pending.get_mut(waiting..)?.reverse();
            Some(next)
        })
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.descendants().filter_map(Self::as_reference)
    }

    pub fn mentions(&self, reference: &Reference) -> bool {
        self.references().any(|mentioned| mentioned == reference)
    }

    /// Whether it means the same anywhere in its module, since it reads no variable of a loop round it.
    pub fn is_closed(&self) -> bool {
        let binders =
            self.descendants().filter_map(|part| if let ExprKind::For(each) = &part.kind { Some(each) } else { None });
        let bound: Vec<&String> = binders.flat_map(|each| each.index.iter().chain([&each.item])).collect();
        self.references().all(|reference| match reference {
            Reference::Bound(name) => bound.contains(&name),
            Reference::CountIndex | Reference::EachKey | Reference::EachValue | Reference::SelfValue => false,
            _ => true,
        })
    }

    pub fn has_gap(&self) -> bool {
        self.descendants().any(|part| part.kind == ExprKind::Gap)
    }

    /// Replaces each direct part by what `change` makes of it.
    pub fn map_parts(mut self, mut change: impl FnMut(Self) -> Self) -> Self {
        self.each_part_mut(|part| *part = change(std::mem::replace(part, Self::null())));
        self
    }

    /// Applies `change` to every expression, innermost first.
    pub fn rewrite(self, change: &mut impl FnMut(Self) -> Self) -> Self {
        let rewritten = self.map_parts(|part| part.rewrite(change));
        change(rewritten)
    }

    /// Puts `replacement` wherever `variable` stands, and drops what that makes redundant.
    /// No `for` inside may bind the same name again.
    pub fn substitute(self, variable: &Reference, replacement: &Self) -> Self {
        self.rewrite(&mut |part| match part.as_reference() {
            Some(reference) if reference == variable => replacement.clone().commented(part.comments),
            _ => part.simplified(),
        })
    }

    /// Builds this node again with the constructor of its kind, after its parts have changed.
    pub fn simplified(self) -> Self {
        use super::{BinaryOp, UnaryOp};
        let Self { kind, span, declared, comments } = self;
        let rebuilt = match kind {
            ExprKind::Template(parts) => Self::template(parts),
            ExprKind::Attribute(base, name) => base.attribute(&name),
            ExprKind::Index(base, key) => base.index(*key),
            ExprKind::Unary(UnaryOp::Not, inner) => inner.negated(),
            ExprKind::Binary(BinaryOp::Equal, left, right) => left.equals(*right),
            ExprKind::Binary(BinaryOp::NotEqual, left, right) => left.differs(*right),
            ExprKind::Binary(BinaryOp::And, left, right) => left.and(*right),
            ExprKind::Binary(BinaryOp::Or, left, right) => left.or(*right),
            ExprKind::Conditional(test, then, otherwise) => test.choose(*then, *otherwise),
            other => other.into(),
        };
        let declared = rebuilt.declared.clone().or(declared.filter(|_| rebuilt.literal().is_none()));
        Self { kind: rebuilt.kind, span: span.or(rebuilt.span), declared, comments }
    }
}
