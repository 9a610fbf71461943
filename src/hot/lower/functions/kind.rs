//! Tells kinds of value apart: by type where that is known, and else when Terraform runs.

use super::call::Call;
use super::choice::{branches, choose};
use crate::lowering::pattern::matches;
use crate::model::{Expr, Function, Reference, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Number,
    Bool,
    List,
    Map,
}

impl Kind {
    /// The kind of all the type's values but null.
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Text | Type::Id | Type::Config => Some(Self::Text),
            Type::Number => Some(Self::Number),
            Type::Bool => Some(Self::Bool),
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => Some(Self::List),
            Type::Map(_) | Type::Object(_) => Some(Self::Map),
            Type::Nullable(inner) => Self::of(inner),
            Type::Any | Type::Null => None,
        }
    }

    pub fn of_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(_) => Some(Self::Text),
            Value::Number(_) => Some(Self::Number),
            Value::Bool(_) => Some(Self::Bool),
            Value::List(_) => Some(Self::List),
            Value::Map(_) => Some(Self::Map),
            Value::Null | Value::Unknown => None,
        }
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::List | Self::Map)
    }

    fn ty(self) -> Type {
        match self {
            Self::Text => Type::Text,
            Self::Number => Type::Number,
            Self::Bool => Type::Bool,
            Self::List => Type::list(Type::Any),
            Self::Map => Type::map(Type::Any),
        }
    }

    fn described(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "a number",
            Self::Bool => "a boolean",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }

    /// Whether the value is of this kind. Terraform has no such test, but JSON shows it.
    pub fn test(self, value: &Expr) -> Expr {
        let ty = value.ty();
        if ty != Type::Any {
            return Expr::bool(Self::of(&ty) == Some(self)).and(value.clone().differs(Expr::null()));
        }
        let json = value.clone().through(Function::JsonEncode);
        match self {
            Self::Text => Expr::call(Function::StartsWith, [json, Expr::text("\"")]),
            Self::List => Expr::call(Function::StartsWith, [json, Expr::text("[")]),
            Self::Map => value.clone().through(Function::Keys).through(Function::Can),
            Self::Number => matches("^[0-9-]", json),
            Self::Bool => matches("^[tf]", json),
        }
    }
}

/// Whether the value's JSON is one of these.
pub(super) fn has_json(value: &Expr, texts: &[&str]) -> Expr {
    let texts = Expr::list(texts.iter().copied().map(Expr::text));
    Expr::call(Function::Contains, [texts, value.clone().through(Function::JsonEncode)])
}

/// Whether Python takes the value for false.
pub(super) fn is_falsy(value: &Expr) -> Expr {
    has_json(value, &["null", "\"\"", "[]", "{}", "false", "0"])
}

/// The value, in a place where it is known not to be null.
pub(super) fn not_null(value: Expr) -> Expr {
    match value.ty() {
        Type::Nullable(inner) => value.typed(Type::clone(&inner)),
        _ => value,
    }
}

/// `present(value)`, or `absent` where the value is null.
pub(super) fn unless_null(value: Expr, absent: Expr, present: impl FnOnce(Expr) -> Expr) -> Expr {
    if value.ty() == Type::Null {
        return absent;
    }
    match branches(&value) {
        Some((test, then, otherwise)) if otherwise.is_null() && !then.ty().may_be_null() => {
            choose(test, present(then), absent)
        }
        Some((test, then, otherwise)) if then.is_null() && !otherwise.ty().may_be_null() => {
            choose(test, absent, present(otherwise))
        }
        _ => choose(value.clone().equals(Expr::null()), absent, present(not_null(value))),
    }
}

impl Call<'_> {
    /// Makes Terraform fail, as Heat does, unless the value is of this kind. It fails on null by itself.
    pub fn expect(&mut self, value: Expr, kind: Kind) -> Expr {
        let ty = value.ty();
        if Kind::of(&ty) == Some(kind) {
            return not_null(value);
        }
        self.require(kind.test(&value), kind.described());
        value.typed(kind.ty())
    }

    /// Heat takes any other value for a condition's name.
    pub fn truth(&mut self, condition: Expr) -> Expr {
        if Kind::of(&condition.ty()) == Some(Kind::Bool) {
            return condition;
        }
        self.restrict(Kind::Bool.test(&condition), "a boolean", "compare the value with equals");
        condition.typed(Type::Bool)
    }

    /// Whether there are known values, and all pass the test.
    pub fn always(&self, value: &Expr, test: impl Fn(&Value) -> bool) -> bool {
        let known = self.known(value);
        !known.is_empty() && known.iter().all(test)
    }

    /// The kind that the type tells, or else that of the known values which are not empty.
    pub fn likely_kind(&self, value: &Expr) -> Option<Kind> {
        Kind::of(&value.ty()).or_else(|| {
            let known = self.known(value);
            let mut kinds = known.iter().filter(|value| value.as_text() != Some("")).filter_map(Kind::of_value);
            let first = kinds.next()?;
            kinds.all(|kind| kind == first).then_some(first)
        })
    }

    /// A json parameter as a whole is hardly ever null, and Terraform says so when it is.
    pub fn can_be_null(&self, value: &Expr) -> bool {
        match (value.ty(), value.as_reference()) {
            (Type::Any, Some(Reference::Input(_))) => self.known(value).contains(&Value::Null),
            (ty, _) => ty.may_be_null(),
        }
    }

    /// The value, or `empty` where it is null.
    pub fn or_empty(&self, value: Expr, empty: Expr) -> Expr {
        if !self.can_be_null(&value) {
            return value;
        }
        let ty = value.ty();
        let filled = unless_null(value, empty, |present| present);
        if ty == Type::Null { filled } else { filled.typed(ty.non_null().clone()) }
    }
}
