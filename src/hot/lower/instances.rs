//! How many of a resource there are, and how an expression about one becomes an expression about all.

use crate::model::{Expr, ExprKind, For, Function, Reference, Repetition, Type};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Instances {
    #[default]
    One,
    /// One if the condition holds, and otherwise none.
    When(Expr),
    /// A group of this size.
    Counted(Expr),
    /// A group with this list of member names.
    Named(Expr),
}

impl Instances {
    pub fn only_if(&self, condition: Expr) -> Self {
        match self {
            _ if condition.as_bool() == Some(true) => self.clone(),
            Self::One => Self::When(condition),
            Self::When(first) => Self::When(first.clone().and(condition)),
            Self::Counted(size) => Self::Counted(condition.choose(size.clone(), Expr::integer(0))),
            Self::Named(names) => Self::Named(condition.choose(names.clone(), Expr::list([]))),
        }
    }

    /// What holds whenever there is an instance.
    pub fn condition(&self) -> Expr {
        match self {
            Self::One => Expr::bool(true),
            Self::When(condition) => condition.clone(),
            Self::Counted(size) => match size.as_integer() {
                Some(size) => Expr::bool(size > 0),
                None => size.clone().binary(crate::model::BinaryOp::Greater, Expr::integer(0)),
            },
            Self::Named(names) => names.clone().through(Function::Length).differs(Expr::integer(0)),
        }
    }

    pub fn repetition(&self) -> Repetition {
        match self {
            Self::One => Repetition::Once,
            Self::When(condition) => Repetition::Count(condition.clone().choose(Expr::integer(1), Expr::integer(0))),
            Self::Counted(size) => Repetition::Count(size.clone()),
            Self::Named(names) => Repetition::ForEach(names.clone().through(Function::ToSet)),
        }
    }

    /// What tells one member of a group from another.
    pub fn key(&self) -> Option<Expr> {
        match self {
            Self::One | Self::When(_) => None,
            Self::Counted(_) => Some(Expr::from(Reference::CountIndex).typed(Type::Number)),
            Self::Named(_) => Some(Expr::from(Reference::EachKey).typed(Type::Text)),
        }
    }

    /// The instance in hand of something that is repeated in this way.
    pub fn current(&self, repeated: Reference) -> Expr {
        match (self, self.key()) {
            (Self::One, _) => repeated.into(),
            (_, key) => Expr::from(repeated).index(key.unwrap_or(Expr::integer(0))),
        }
    }

    /// What `each` says of the instance in hand, said of the member with this key.
    pub fn member(&self, each: Expr, key: &Expr) -> Expr {
        match self.key().as_ref().and_then(Expr::as_reference) {
            Some(variable) => each.substitute(variable, key),
            None => each,
        }
    }

    /// The keys of a group's members, in order.
    pub fn keys(&self) -> Expr {
        match self {
            Self::One | Self::When(_) => Expr::list([]),
            Self::Counted(size) => size.clone().through(Function::Range),
            Self::Named(names) => names.clone(),
        }
    }

    /// `each` for every member, as a list.
    pub fn list(&self, each: Expr) -> Expr {
        match self.over_members(&each) {
            Some((members, _)) => members.each("member", |member| self.replace_current(each, &member)),
            None => For::list("index", self.keys(), self.member(each, &self.bound_key())).into(),
        }
    }

    /// `each` for every member, by the member's name.
    pub fn map(&self, each: Expr) -> Expr {
        let key = self.bound_key();
        match self.over_members(&each) {
            Some((members, value)) => For::map("member", members, key, value).indexed("index").into(),
            None => For::map("index", self.keys(), key.clone(), self.member(each, &key)).into(),
        }
    }

    fn bound_key(&self) -> Expr {
        Expr::bound("index", self.key().map_or(Type::Any, |key| key.ty()))
    }

    /// The one counted thing that `each` reads by index, if it uses the index for nothing else, and `each` over it.
    fn over_members(&self, each: &Expr) -> Option<(Expr, Expr)> {
        let mut indexed = each.descendants().filter_map(indexed_by_count);
        let members = indexed.next().filter(|first| indexed.all(|other| other == *first))?;
        let value = self.replace_current(each.clone(), &Expr::bound("member", Type::Any));
        (!value.mentions(&Reference::CountIndex)).then(|| (members.clone().typed(Type::list(Type::Any)), value))
    }

    fn replace_current(&self, each: Expr, member: &Expr) -> Expr {
        each.rewrite(&mut |part| match indexed_by_count(&part) {
            Some(_) => member.clone().typed(part.ty()),
            None => part,
        })
    }
}

/// The `x` of `x[count.index]`, where `x` has one item for each member.
fn indexed_by_count(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Index(base, key) = &expr.kind else { return None };
    let is_repeated = !matches!(base.as_reference()?, Reference::Input(_));
    (is_repeated && key.as_reference() == Some(&Reference::CountIndex)).then_some(base)
}

/// Whether evaluating this fails when a resource that it reads is switched off.
pub fn reads_optional_instance(expr: &Expr) -> bool {
    expr.descendants().any(|part| match &part.kind {
        ExprKind::Index(base, _) => base.as_reference().is_some_and(Reference::is_built),
        _ => false,
    })
}
