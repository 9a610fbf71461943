//! Operators, indexing, templates and the steps of `for`.

use indexmap::IndexMap;

use super::convert;
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop, all, known};
use crate::model::{BinaryOp, Number, UnaryOp, Value};

pub fn unary(op: UnaryOp, operand: &Value) -> Outcome {
    match op {
        UnaryOp::Not => Ok(Value::Bool(!convert::boolean(operand)?)),
        UnaryOp::Negate => binary(BinaryOp::Subtract, &Value::from(0), operand),
    }
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Outcome {
    let numbers = || Ok::<_, Stop>((convert::number(left)?, convert::number(right)?));
    let compare = |holds: fn(&Number, &Number) -> bool| numbers().map(|(left, right)| holds(&left, &right));
    let compute = |exactly: fn(i128, i128) -> Option<i128>, roughly: fn(f64, f64) -> f64| {
        let (left, right) = numbers()?;
        match left.as_integer().zip(right.as_integer()).and_then(|(left, right)| exactly(left, right)) {
            Some(integer) => Ok(Value::from(integer)),
            None => convert::exact(roughly(left.as_f64(), right.as_f64())).map(Value::Number),
        }
    };
    let divide = |left: i128, right| left.checked_div(right).filter(|quotient| quotient * right == left);
    Ok(Value::Bool(match op {
        BinaryOp::Or => convert::boolean(right)? || convert::boolean(left)?,
        BinaryOp::And => convert::boolean(right)? && convert::boolean(left)?,
        BinaryOp::Equal => equal(left, right)?,
        BinaryOp::NotEqual => !equal(left, right)?,
        BinaryOp::Less => compare(Number::lt)?,
        BinaryOp::LessOrEqual => compare(Number::le)?,
        BinaryOp::Greater => compare(Number::gt)?,
        BinaryOp::GreaterOrEqual => compare(Number::ge)?,
        BinaryOp::Add => return compute(i128::checked_add, |left, right| left + right),
        BinaryOp::Subtract => return compute(i128::checked_sub, |left, right| left - right),
        BinaryOp::Multiply => return compute(i128::checked_mul, |left, right| left * right),
        BinaryOp::Divide => return compute(divide, |left, right| left / right),
        BinaryOp::Remainder => return compute(i128::checked_rem, |left, right| left % right),
    }))
}

fn equal(left: &Value, right: &Value) -> Outcome<bool> {
    match (left, right) {
        (Value::Null, Value::List(_) | Value::Map(_)) | (Value::List(_) | Value::Map(_), Value::Null) => Ok(false),
        // A list never equals a tuple, nor a map an object, and values do not say which they are.
        (Value::List(_) | Value::Map(_), _) if left == right => Err(Stop::Unknown),
        _ => Ok(known(left)? == known(right)?),
    }
}

pub fn template(parts: &[Value]) -> Outcome {
    limits::join(&all(parts.iter().map(convert::text))?, "").map(Value::Text)
}

pub fn attribute(base: &Value, name: &str) -> Outcome {
    let missing = || Stop::blaming(name, "names a key that the map does not have", "give a fallback with `try`");
    convert::map(base)?.get(name).cloned().ok_or_else(missing)
}

pub fn index(base: &Value, key: &Value) -> Outcome {
    let Value::List(items) = base else {
        return convert::map(base).and_then(|_| attribute(base, &convert::text(key)?));
    };
    let item = usize::try_from(convert::integer(key)?).ok().and_then(|position| items.get(position));
    item.cloned().ok_or_else(|| Stop::fault("has an index outside the list", "give a fallback with `try`"))
}

/// The indexes or keys of a collection with their values, in the order in which Terraform visits them.
pub fn elements(collection: Value) -> Outcome<Vec<(Value, Value)>> {
    match collection {
        Value::List(items) => Ok((0..).map(Value::from).zip(items).collect()),
        Value::Map(mut entries) => {
            entries.sort_unstable_keys();
            Ok(entries.into_iter().map(|(key, value)| (Value::Text(key), value)).collect())
        }
        other => Err(Stop::needs("a list or a map", &other, "give a collection")),
    }
}

pub fn keyed(rows: Vec<(Value, Value)>) -> Outcome {
    let mut map = IndexMap::new();
    for (key, value) in rows {
        if map.insert(convert::text(&key)?, value).is_some() {
            return Err(Stop::fault("gives two items the same key", "make the keys differ, or group with `...`"));
        }
    }
    Ok(Value::Map(map))
}

pub fn grouped(rows: Vec<(Value, Value)>) -> Outcome {
    let mut groups: IndexMap<String, Vec<Value>> = IndexMap::new();
    for (key, value) in rows {
        groups.entry(convert::text(&key)?).or_default().push(value);
    }
    Ok(Value::Map(groups.into_iter().map(|(key, values)| (key, Value::List(values))).collect()))
}
