//! Operators on values that are already evaluated.

use std::cmp::Ordering;
use std::rc::Rc;

use super::item::{Item, Kind, check_quota};
use crate::model::Number;
use crate::yaql::syntax::Arithmetic;
use crate::yaql::{Outcome, failed, unsupported};

pub fn equal(left: &Item, right: &Item) -> Outcome<bool> {
    let number = |item: &Item| match item {
        Item::Bool(value) => Some(Number::Integer(i128::from(*value))),
        _ => item.as_number(),
    };
    match (left, right) {
        (Item::Null, Item::Null) => Ok(true),
        (Item::Text(left), Item::Text(right)) => Ok(left == right),
        (Item::Map(_, left), Item::Map(_, right)) if left.len() == right.len() => {
            all(left.iter().map(|(key, value)| right.get(key).map_or(Ok(false), |other| equal(value, other))))
        }
        (Item::List(kind @ (Kind::Frozen | Kind::Mutable), left), Item::List(other, right)) => {
            Ok(kind == other && left.len() == right.len() && all(left.iter().zip(&**right).map(|(a, b)| equal(a, b)))?)
        }
        _ if left.is_iterable() && right.is_iterable() && left.as_sequence().or(right.as_sequence()).is_none() => {
            unsupported("`=` between sequences that are not lists")
        }
        _ => Ok(number(left).is_some() && number(left) == number(right)),
    }
}

/// Where the first test holds. No later test is run.
pub fn position(tests: impl IntoIterator<Item = Outcome<bool>>) -> Outcome<Option<usize>> {
    tests
        .into_iter()
        .enumerate()
        .find_map(|(index, test)| test.map(|holds| holds.then_some(index)).transpose())
        .transpose()
}

pub fn all(tests: impl IntoIterator<Item = Outcome<bool>>) -> Outcome<bool> {
    Ok(position(tests.into_iter().map(|test| Ok(!test?)))?.is_none())
}

pub fn find(wanted: &Item, collection: &Item) -> Outcome<Option<usize>> {
    if matches!(collection, Item::List(Kind::Set, _)) && (wanted.is_iterable() || !wanted.is_hashable()) {
        return unsupported("a search for a collection among a map's keys or entries");
    }
    position(collection.stream()?.into_iter().map(|item| equal(&item?, wanted)))
}

pub fn within(wanted: &Item, collection: &Item) -> Outcome<bool> {
    match (wanted, collection) {
        (Item::Text(part), Item::Text(text)) => Ok(text.contains(&**part)),
        _ => Ok(find(wanted, collection)?.is_some()),
    }
}

/// Null comes before everything else.
pub fn compare(left: &Item, right: &Item) -> Outcome<Ordering> {
    match (left, right) {
        (Item::Null, Item::Null) => Ok(Ordering::Equal),
        (Item::Null, _) => Ok(Ordering::Less),
        (_, Item::Null) => Ok(Ordering::Greater),
        (Item::Text(left), Item::Text(right)) => Ok(left.cmp(right)),
        (Item::List(Kind::Set, _), Item::List(Kind::Set, _)) => unsupported("a comparison of sets"),
        _ => match left.as_number().zip(right.as_number()).and_then(|(left, right)| left.partial_cmp(&right)) {
            Some(ordering) => Ok(ordering),
            None => failed(format!("{} cannot be compared with {}", left.describe(), right.describe())),
        },
    }
}

pub fn negate(operand: &Item) -> Outcome<Item> {
    match operand {
        Item::Integer(integer) => Ok(Item::Integer(-integer)),
        Item::Float(float) => Ok(Item::Float(-float)),
        _ => failed(format!("a sign needs a number, but the value is {}", operand.describe())),
    }
}

pub fn arithmetic(operator: Arithmetic, left: &Item, right: &Item) -> Outcome<Item> {
    use Arithmetic::{Add, Multiply, Subtract};
    if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
        return calculate(operator, left, right);
    }
    let form = || format!("`{}` between {} and {}", operator.symbol(), left.describe(), right.describe());
    match (operator, left, right) {
        (Add, Item::Text(left), Item::Text(right)) => {
            check_quota(left.len() + right.len())?;
            Ok(Item::text(&format!("{left}{right}")))
        }
        (Add, Item::List(Kind::Frozen, _), Item::List(Kind::Frozen, _)) => {
            Ok(Item::list(Kind::Frozen, [left.items()?, right.items()?].concat()))
        }
        (Add, ..) if left.is_iterable() && right.is_iterable() => {
            Ok(Item::lazy([left.stream()?, right.stream()?].concat()))
        }
        (Add, Item::Map(_, left), Item::Map(_, right)) => {
            let entries = left.iter().chain(right.iter()).map(|(key, value)| (key.clone(), value.clone()));
            Ok(Item::Map(Kind::Frozen, Rc::new(entries.collect())))
        }
        (Multiply, Item::Text(text), Item::Integer(times)) | (Multiply, Item::Integer(times), Item::Text(text)) => {
            let Ok(times) = usize::try_from(*times) else { return unsupported("text repeated fewer than 0 times") };
            check_quota(Item::text(text).bytes().saturating_mul(times))?;
            Ok(Item::text(&text.repeat(times)))
        }
        (Multiply, ..) | (Subtract, Item::List(Kind::Set, _), _) => unsupported(form()),
        _ => failed(format!("there is no {}", form())),
    }
}

/// Division of integers rounds down, and a remainder has the sign of the divisor.
fn calculate(operator: Arithmetic, left: Number, right: Number) -> Outcome<Item> {
    if matches!(operator, Arithmetic::Divide | Arithmetic::Modulo) && right.as_f64() == 0.0 {
        return failed("a number is divided by zero");
    }
    Item::number(if let (Number::Integer(left), Number::Integer(right)) = (left, right) {
        let remainder = || (left % right + right) % right;
        Number::Integer(match operator {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide => (left - remainder()) / right,
            Arithmetic::Modulo => remainder(),
        })
    } else {
        let (left, right) = (left.as_f64(), right.as_f64());
        Number::Float(match operator {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide => left / right,
            Arithmetic::Modulo if left % right == 0.0 => 0.0_f64.copysign(right),
            Arithmetic::Modulo if (left < 0.0) == (right < 0.0) => left % right,
            Arithmetic::Modulo => left % right + right,
        })
    })
}

pub fn field(base: &Item, name: &str) -> Outcome<Item> {
    match base {
        Item::Map(_, entries) => {
            entries.get(name).cloned().map_or_else(|| failed(format!("a map has no key `{name}`")), Ok)
        }
        _ if base.is_iterable() => Ok(Item::lazy(base.stream()?.into_iter().map(|item| field(&item?, name)))),
        _ => failed(format!("`.{name}` needs a map, but the value is {}", base.describe())),
    }
}

pub fn index(base: &Item, key: &Item) -> Outcome<Item> {
    let found = match (base, base.as_sequence(), key) {
        (Item::Map(_, entries), _, Item::Text(key)) => entries.get(&**key),
        (_, Some(items), Item::Integer(position)) => {
            let position = if *position < 0 { position + items.len() as i128 } else { *position };
            usize::try_from(position).ok().and_then(|position| items.get(position))
        }
        (Item::Map(..), ..) | (_, Some(_), Item::Bool(_)) => {
            return unsupported(format!("{} as a key", key.describe()));
        }
        _ => return failed(format!("{} cannot be indexed by {}", base.describe(), key.describe())),
    };
    found.cloned().map_or_else(|| failed(format!("{} has nothing at this index", base.describe())), Ok)
}
