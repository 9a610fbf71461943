//! Constructors for expressions. They drop what is plainly redundant, so that callers need not test for literals.

use super::{BinaryOp, Entry, Expr, ExprKind, For, Function, HeatFunction, Number, Reference, Type, UnaryOp};

impl Expr {
    pub fn null() -> Self {
        ExprKind::Null.into()
    }

    pub fn gap() -> Self {
        ExprKind::Gap.into()
    }

    pub fn bool(value: bool) -> Self {
        ExprKind::Bool(value).into()
    }

    pub fn integer(value: i128) -> Self {
        ExprKind::Number(Number::Integer(value)).into()
    }

    pub fn text(text: impl Into<String>) -> Self {
        ExprKind::Text(text.into()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        ExprKind::List(items.into_iter().collect()).into()
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        ExprKind::Map(entries.into_iter().map(|(key, value)| Entry { key: Self::text(key), value }).collect()).into()
    }

    pub fn bound(name: &str, ty: Type) -> Self {
        Self::from(Reference::Bound(name.to_owned())).typed(ty)
    }

    pub fn heat(function: HeatFunction, arguments: impl IntoIterator<Item = Self>) -> Self {
        ExprKind::Heat(function, arguments.into_iter().collect()).into()
    }

    pub fn call(function: Function, arguments: impl IntoIterator<Item = Self>) -> Self {
        ExprKind::Call(function, arguments.into_iter().collect()).into()
    }

    /// `function(self)`.
    pub fn through(self, function: Function) -> Self {
        Self::call(function, [self])
    }

    /// Joins parts as text. Each must be text, a number or a boolean, and not null.
    pub fn template(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        let flat = parts.into_iter().flat_map(|part| match part.kind {
            ExprKind::Template(inner) => inner,
            ExprKind::Number(number) => vec![Self::text(number.to_string())],
            _ => vec![part],
        });
        for part in flat.filter(|part| part.as_text() != Some("")) {
            match (joined.last_mut().map(|last| &mut last.kind), part.as_text()) {
                (Some(ExprKind::Text(last)), Some(text)) => last.push_str(text),
                _ => joined.push(part),
            }
        }
        match joined.as_slice() {
            [] => Self::text(""),
            [only] if only.ty().is_text() => only.clone(),
            _ => ExprKind::Template(joined).into(),
        }
    }

    pub fn attribute(self, name: &str) -> Self {
        let keys_are_literal = self.as_map().is_some_and(|map| map.iter().all(|entry| entry.key.as_text().is_some()));
        match self.entry(name) {
            Some(entry) if keys_are_literal => entry.value.clone(),
            _ => ExprKind::Attribute(Box::new(self), name.to_owned()).into(),
        }
    }

    pub fn index(self, key: Self) -> Self {
        let position = key.as_integer().and_then(|position| usize::try_from(position).ok());
        match self.as_list().zip(position).and_then(|(items, position)| items.get(position)) {
            Some(item) => item.clone(),
            None => ExprKind::Index(Box::new(self), Box::new(key)).into(),
        }
    }

    /// `self[*].name`.
    pub fn splat(self, name: &str) -> Self {
        let each = Self::from(Reference::SplatItem).typed(self.ty().item()).attribute(name);
        ExprKind::Splat(Box::new(self), Box::new(each)).into()
    }

    /// `[for item in self : value]`, as a splat or a list written in place where that says the same.
    /// `item` must not be the name of a variable that `value` takes from outside.
    pub fn each(self, item: &str, value: impl FnOnce(Self) -> Self) -> Self {
        let is_list = matches!(self.ty(), Type::List(_));
        let variable = Reference::Bound(item.to_owned());
        let value = value(Self::bound(item, self.ty().item()));
        if let Some(items) = self.as_list() {
            Self::list(items.iter().map(|each| value.clone().substitute(&variable, each)))
        } else if is_list && value.as_reference() == Some(&variable) {
            self
        } else if is_list && value.is_path_from(&variable) {
            let ty = Type::list(value.ty());
            let each = value.substitute(&variable, &Reference::SplatItem.into());
            Self::from(ExprKind::Splat(Box::new(self), Box::new(each))).typed(ty)
        } else {
            For::list(item, self, value).into()
        }
    }

    fn is_path_from(&self, start: &Reference) -> bool {
        match &self.kind {
            ExprKind::Reference(reference) => reference == start,
            ExprKind::Attribute(base, _) => base.is_path_from(start),
            ExprKind::Index(base, key) => key.literal().is_some() && base.is_path_from(start),
            _ => false,
        }
    }

    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        ExprKind::Binary(op, Box::new(self), Box::new(right)).into()
    }

    pub fn equals(self, other: Self) -> Self {
        match (self.literal(), other.literal()) {
            (Some(left), Some(right)) => Self::bool(left == right),
            _ if other.is_null() && !self.ty().may_be_null() => Self::bool(false),
            _ => self.binary(BinaryOp::Equal, other),
        }
    }

    pub fn differs(self, other: Self) -> Self {
        self.equals(other).negated()
    }

    pub fn negated(self) -> Self {
        match self.kind {
            ExprKind::Bool(value) => Self::bool(!value),
            ExprKind::Unary(UnaryOp::Not, inner) => *inner,
            ExprKind::Binary(BinaryOp::Equal, left, right) => left.binary(BinaryOp::NotEqual, *right),
            ExprKind::Binary(BinaryOp::NotEqual, left, right) => left.binary(BinaryOp::Equal, *right),
            _ => ExprKind::Unary(UnaryOp::Not, Box::new(self)).into(),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self.as_bool(), other.as_bool()) {
            (Some(true), _) | (_, Some(false)) => other,
            (Some(false), _) | (_, Some(true)) => self,
            _ if self == other => self,
            _ => self.binary(BinaryOp::And, other),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self.as_bool(), other.as_bool()) {
            (Some(false), _) | (_, Some(true)) => other,
            (Some(true), _) | (_, Some(false)) => self,
            _ if self == other => self,
            _ => self.binary(BinaryOp::Or, other),
        }
    }

    /// `self ? then : otherwise`. Terraform converts both branches to one type.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match (self.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(true), ..) => then,
            (Some(false), ..) => otherwise,
            (_, Some(true), Some(false)) => self,
            (_, Some(false), Some(true)) => self.negated(),
            _ if then == otherwise => then,
            _ if matches!(self.kind, ExprKind::Unary(UnaryOp::Not, _)) => self.negated().choose(otherwise, then),
            _ => ExprKind::Conditional(Box::new(self), Box::new(then), Box::new(otherwise)).into(),
        }
    }

    /// This value, or `fallback` where it is null.
    pub fn or_else(self, fallback: Self) -> Self {
        if !self.ty().may_be_null() || fallback.is_null() {
            return self;
        }
        let ty = self.ty().non_null().join(&fallback.ty());
        match &self.kind {
            ExprKind::Null => fallback,
            ExprKind::Conditional(test, then, otherwise) if otherwise.is_null() && !then.ty().may_be_null() => {
                Self::clone(test).choose(Self::clone(then), fallback)
            }
            _ => self.clone().equals(Self::null()).choose(fallback, self).typed(ty),
        }
    }

    /// `try(self, fallback)`.
    pub fn try_or(self, fallback: Self) -> Self {
        Self::call(Function::Try, [self, fallback])
    }
}

impl For {
    /// `[for item in source : value]`.
    pub fn list(item: &str, source: Expr, value: Expr) -> Self {
        Self { index: None, item: item.to_owned(), source, key: None, value, grouped: false, filter: None }
    }

    /// `{ for item in source : key => value }`.
    pub fn map(item: &str, source: Expr, key: Expr, value: Expr) -> Self {
        Self { key: Some(key), ..Self::list(item, source, value) }
    }

    pub fn indexed(self, index: &str) -> Self {
        Self { index: Some(index.to_owned()), ..self }
    }

    pub fn only_if(self, filter: Expr) -> Self {
        Self { filter: (filter.as_bool() != Some(true)).then_some(filter), ..self }
    }
}
