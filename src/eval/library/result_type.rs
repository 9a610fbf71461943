//! What the types of the arguments tell, even if their values are unknown: whether they fit, and the result's type.

use std::collections::BTreeSet;

use super::{Call, is_sequence, patterns};
use crate::eval::stop::{Outcome, Stop};
use crate::eval::types::unify;
use crate::eval::value::Val;
use crate::model::{Function, Type};

/// What a parameter takes that has no single type.
#[derive(Clone, Copy)]
enum Kind {
    Text,
    Ordered,
    Sequence,
    Keyed,
    Sized,
}

impl Kind {
    fn of(function: Function, position: usize) -> Option<Self> {
        use Function as F;
        Some(match (function, position) {
            (F::ParseInt, 0) => Self::Text,
            (F::Concat, _) | (F::Element | F::Index | F::Slice, 0) | (F::ZipMap, 1) => Self::Ordered,
            (F::SetProduct, _) | (F::Contains | F::Flatten | F::One | F::Reverse | F::Sum, 0) => Self::Sequence,
            (F::Keys | F::Lookup | F::Values, 0) | (F::TemplateFile | F::TemplateString, 1) => Self::Keyed,
            (F::Length, _) => Self::Sized,
            (F::CoalesceList, _) => Self::Ordered,
            (F::Merge, _) => Self::Keyed,
            _ => return None,
        })
    }

    fn check(self, value: &Val) -> Outcome<()> {
        let ty = value.ty();
        let (fits, wanted) = match self {
            Self::Text => (ty == Type::Text, "text"),
            Self::Ordered => (matches!(ty, Type::List(_) | Type::Tuple(_)), "a list"),
            Self::Sequence => (is_sequence(&ty), "a list or a set"),
            Self::Keyed => (matches!(ty, Type::Map(_) | Type::Object(_)), "a map"),
            Self::Sized => (!matches!(ty, Type::Bool | Type::Number), "text or a collection"),
        };
        if fits || ty == Type::Any {
            return Ok(());
        }
        let cure = match (self, &ty) {
            (Self::Ordered, Type::Set(_)) => "make a list of it with `tolist`",
            _ => "give a value of that type",
        };
        Err(Stop::fault(format!("needs {wanted}, but gets {}", ty.describe()), cure))
    }
}

impl Call<'_> {
    pub(super) fn check_kinds(&self) -> Outcome<()> {
        use Function as F;
        for (position, value) in self.arguments.iter().enumerate() {
            // Terraform looks no further than this argument.
            let is_last = match self.function {
                F::Contains | F::Flatten | F::Index | F::Sum => self.arguments.iter().any(Val::is_unknown),
                F::CoalesceList => value.is_unknown(),
                F::Concat => value.is_unknown() && matches!(value.ty(), Type::Any | Type::List(_)),
                _ => value.ty() == Type::Any,
            };
            if is_last {
                break;
            }
            if let Some(kind) = Kind::of(self.function, position) {
                kind.check(value).map_err(|stop| stop.at(position))?;
            }
        }
        Ok(())
    }

    pub(super) fn types(&self) -> Vec<Type> {
        self.arguments.iter().map(Val::ty).collect()
    }

    pub(super) fn result_type(&self) -> Type {
        self.dependent_type().unwrap_or_else(|| self.function.signature().result.ty())
    }

    fn dependent_type(&self) -> Option<Type> {
        use {Function as F, Type as T};
        let types = self.types();
        let first = types.first()?;
        Some(match (self.function, first) {
            (F::ChunkList, _) => T::list(first.clone()),
            (F::Coalesce, _) => unify(&types)?,
            (F::Concat, _) if types.iter().all(|ty| matches!(ty, T::List(_))) => unify(&types)?,
            (F::Distinct | F::MatchKeys | F::Slice, T::List(_)) => first.clone(),
            (F::Element | F::One, T::List(item) | T::Set(item)) | (F::Lookup, T::Map(item)) => T::clone(item),
            (F::Lookup, T::Object(fields)) => {
                fields.get(self.text(1).ok()?).map(|field| &field.ty).or(types.get(2))?.clone()
            }
            (F::Keys, T::Map(_)) => T::list(T::Text),
            (F::Merge, _) if types.iter().all(|ty| ty == first) => first.clone(),
            (F::Merge, _) => T::object(self.arguments.iter().map(fields).collect::<Option<Vec<_>>>()?.concat()),
            (F::Regex, _) => patterns::match_type(self.text(0).ok()?)?,
            (F::RegexAll, _) => T::list(self.text(0).ok().and_then(patterns::match_type).unwrap_or(T::Any)),
            (F::Reverse, T::List(item) | T::Set(item)) | (F::Values, T::Map(item)) => T::list(T::clone(item)),
            (F::SetIntersection | F::SetSubtract | F::SetUnion, _) => T::set(self.common_item().ok()?),
            (F::SetProduct, _) => self.product_type().ok()?,
            (F::Values, T::Object(fields)) => {
                T::tuple(fields.keys().collect::<BTreeSet<_>>().into_iter().map(|name| first.field(name)))
            }
            (F::ZipMap, _) => match types.last()? {
                T::List(item) => T::map(T::clone(item)),
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// The names and types of the entries, if they are known.
fn fields(map: &Val) -> Option<Vec<(String, Type)>> {
    match map.ty() {
        _ if map.is_null() => Some(Vec::new()),
        Type::Object(fields) => Some(fields.iter().map(|(name, field)| (name.clone(), field.ty.clone())).collect()),
        ty => Some(map.as_entries()?.keys().map(|name| (name.clone(), ty.item())).collect()),
    }
}
