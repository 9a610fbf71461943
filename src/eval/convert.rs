//! Terraform's conversions of values.

use std::fmt;

use super::operators;
use super::stop::Stop;
use super::types::{self, converted, unify};
use super::value::{Data, Num, Op, Val};
use crate::model::{Field, Function, Presence, Type};

/// Why a value does not fit a type. It reads as "needs a number at `.port`, but gets a list", and quotes nothing of
/// the value.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The steps to the part at fault, innermost first.
    path: Vec<String>,
    wanted: String,
    found: &'static str,
}

type Converted<T = Val> = Result<T, Mismatch>;

impl Mismatch {
    fn new(wanted: impl Into<String>, found: &'static str) -> Self {
        Self { path: Vec::new(), wanted: wanted.into(), found }
    }

    fn within(mut self, step: String) -> Self {
        self.path.push(step);
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: String = self.path.iter().rev().map(String::as_str).collect();
        let place = if path.is_empty() { path } else { format!(" at `{path}`") };
        write!(out, "needs {}{place}, but gets {}", self.wanted, self.found)
    }
}

impl From<Mismatch> for Stop {
    fn from(mismatch: Mismatch) -> Self {
        Self::fault(mismatch.to_string(), "give a value of that type")
    }
}

/// Converts a value to a type constraint, and fills in the defaults of optional attributes. Null fits every type.
/// An unknown value fits if a value of its type could.
pub fn convert(value: &Val, to: &Type) -> Converted {
    let to = to.non_null();
    let mismatch = || Mismatch::new(to.describe(), value.describe());
    let result = match (value.data(), to) {
        (_, Type::Any | Type::Null) | (Data::Bool(_), Type::Bool) | (Data::Number(_), Type::Number) => value.clone(),
        (Data::Text(_), _) if to.is_text() => value.clone(),
        (Data::Null(from), _) => Val::null_of(&converted(from, to).ok_or_else(|| misfit(from, to))?),
        (Data::Unknown(_), _) => unknown(value, to)?,
        (Data::Bool(flag), _) if to.is_text() => Val::text(flag.to_string()),
        (Data::Number(number), _) if to.is_text() => Val::text(number.to_string()),
        (Data::Text(text), Type::Bool) => match &**text {
            "true" | "1" => true.into(),
            "false" | "0" => false.into(),
            _ => return Err(Mismatch::new("a boolean", "text other than `true` and `false`")),
        },
        (Data::Text(text), Type::Number) => {
            Num::parse(text).ok_or_else(|| Mismatch::new("a number", "text that is not one"))?.into()
        }
        (Data::Sequence(_), Type::List(_)) if value.is_set() && !value.is_known() => {
            Val::derived(Op::Call(Function::ToList), [value.clone()], converted(&value.ty(), to).ok_or_else(mismatch)?)
        }
        (Data::Sequence(items), Type::List(item) | Type::Set(item)) if **item == Type::Any && has_stray_null(items) => {
            return Err(Mismatch::new("items of one type", "null beside a collection"));
        }
        (Data::Sequence(items), Type::List(item) | Type::Set(item)) => {
            let ty = || converted(&value.ty(), to).ok_or_else(|| misfit(&value.ty(), to));
            match (uniform(items.iter(), item, |place| format!("[{place}]"))?, to) {
                (None, _) if items.is_empty() => empty(ty()?),
                (None, _) => undecided(value, to),
                (Some((item, items)), Type::Set(_)) => Val::set(item, items),
                (Some((item, items)), _) => Val::list(item, items),
            }
        }
        (Data::Sequence(items), Type::Tuple(places)) if matches!(value.ty(), Type::Tuple(_)) => {
            if items.len() != places.len() {
                return Err(Mismatch::new(format!("a tuple of length {}", places.len()), "one of another length"));
            }
            let each = items.iter().zip(places.iter()).enumerate();
            let each =
                each.map(|(place, (item, to))| convert(item, to).map_err(|why| why.within(format!("[{place}]"))));
            Val::tuple(each.collect::<Converted<Vec<_>>>()?)
        }
        (Data::Mapping(entries), Type::Map(item)) => match uniform(entries.values(), item, |_| "[...]".to_owned())? {
            Some((item, values)) => Val::map(item, entries.keys().cloned().zip(values)),
            None if entries.is_empty() => empty(converted(&value.ty(), to).ok_or_else(|| misfit(&value.ty(), to))?),
            None => undecided(value, to),
        },
        (Data::Mapping(entries), Type::Object(fields)) => object(fields.iter(), |name| entries.get(name).cloned())?,
        _ => return Err(mismatch()),
    };
    Ok(result.sensitive_if(value.is_sensitive()))
}

/// Terraform gives a bare null the type of its neighbours only if they are scalars.
fn has_stray_null(items: &[Val]) -> bool {
    items.iter().any(|item| item.is_null() && item.ty() == Type::Any)
        && items.iter().any(|item| item.as_items().is_some() || item.as_entries().is_some())
}

fn misfit(from: &Type, to: &Type) -> Mismatch {
    let is_alike = !types::parts(from).is_empty() && !types::parts(to).is_empty();
    match is_alike {
        true => Mismatch::new(format!("{} with other parts", to.describe()), from.describe()),
        false => Mismatch::new(to.describe(), from.describe()),
    }
}

fn unknown(value: &Val, to: &Type) -> Converted {
    let is_open = value.as_term().is_some_and(|term| term.attributes().is_some());
    match to {
        Type::Object(fields) if is_open => return object(fields.iter(), |name| operators::attribute(value, name).ok()),
        Type::Map(_) => {}
        _ if is_open => return Err(Mismatch::new(to.describe(), "an object")),
        _ => {}
    }
    let from = value.ty();
    let ty = converted(&from, to).ok_or_else(|| misfit(&from, to))?;
    // Of all conversions, only this one changes what the value holds.
    let drops_items = matches!(ty, Type::Set(_)) && !matches!(from, Type::Set(_));
    Ok(if drops_items { Val::derived(Op::Call(Function::ToSet), [value.clone()], ty) } else { value.retyped(ty) })
}

fn empty(ty: Type) -> Val {
    match ty {
        Type::Set(_) => Val::set(ty.item(), []),
        Type::Map(_) => Val::map(ty.item(), []),
        _ => Val::list(ty.item(), []),
    }
}

/// A collection whose items cannot be converted before the types of some are known.
fn undecided(value: &Val, to: &Type) -> Val {
    let function = match to {
        Type::Set(_) => Function::ToSet,
        Type::Map(_) => Function::ToMap,
        _ => Function::ToList,
    };
    Val::derived(Op::Call(function), [value.clone()], to.evaluated())
}

/// The items converted to `to` and then to one type, with that type. `None` if the items do not tell the type.
fn uniform<'a>(
    items: impl Iterator<Item = &'a Val>,
    to: &Type,
    step: fn(usize) -> String,
) -> Converted<Option<(Type, Vec<Val>)>> {
    let each = |items: Vec<&Val>, to: &Type| {
        let one = |(place, item)| convert(item, to).map_err(|why| why.within(step(place)));
        items.into_iter().enumerate().map(one).collect::<Converted<Vec<_>>>()
    };
    let mut items = each(items.collect(), to)?;
    // The first round may leave nulls without a type, which the second gives that of their neighbours.
    for _ in 0..3 {
        let types: Vec<_> = items.iter().map(Val::ty).collect();
        let Some(first) = types.first() else { return Ok(None) };
        if types.iter().all(|ty| ty == first) {
            return Ok(Some((first.clone(), items)));
        }
        let told: Vec<_> = types.iter().filter(|ty| **ty != Type::Any).cloned().collect();
        let Some(ty) = unify(&told) else { break };
        items = each(items.iter().collect(), &ty)?;
    }
    match items.iter().any(|item| !item.is_known() && types::has_any(&item.ty())) {
        true => Ok(None),
        false => Err(Mismatch::new("items of one type", "items that have no type in common")),
    }
}

fn object<'a>(fields: impl Iterator<Item = (&'a String, &'a Field)>, given: impl Fn(&str) -> Option<Val>) -> Converted {
    let field = |(name, field): (&String, &Field)| {
        let value = match (given(name), &field.presence) {
            (Some(value), Presence::Required) => value,
            (Some(value), Presence::Optional(_)) if !value.is_null() => value,
            (_, Presence::Optional(default)) => default.into(),
            (None, Presence::Required) => {
                return Err(Mismatch::new(format!("the attribute `{name}`"), "an object without it"));
            }
        };
        Ok((name.clone(), convert(&value, &field.ty).map_err(|why| why.within(format!(".{name}")))?))
    };
    Ok(Val::object(fields.map(field).collect::<Converted<Vec<_>>>()?))
}

/// Converts an operand, which must not be null.
pub(super) fn operand(value: &Val, to: &Type) -> Converted {
    if value.is_null() { Err(Mismatch::new(to.describe(), "null")) } else { convert(value, to) }
}
