//! The numeric functions.

use super::convert::{exact, integer, list, number, text};
use super::operators;
use crate::eval::stop::{Outcome, Stop, all};
use crate::model::{BinaryOp, Function, Number, UnaryOp, Value};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    use Function as F;
    match (function, arguments) {
        (F::Abs, [value]) if number(value)?.as_f64() < 0.0 => operators::unary(UnaryOp::Negate, value),
        (F::Abs, [value]) => number(value).map(Value::Number),
        (F::Ceil, [value]) => round(value, f64::ceil),
        (F::Floor, [value]) => round(value, f64::floor),
        (F::Max, _) => extreme(arguments, Number::gt),
        (F::Min, _) => extreme(arguments, Number::lt),
        (F::ParseInt, [digits, base]) => parse_integer(&text(digits)?, integer(base)?),
        (F::Range, [end]) => range(&Value::from(0), end, None),
        (F::Range, [start, end]) => range(start, end, None),
        (F::Range, [start, end, step]) => range(start, end, Some(step)),
        (F::Sum, [items]) => match list(items)? {
            [] => Err(Stop::fault("gets an empty list", "add a 0 to the list")),
            items => items.iter().try_fold(Value::from(0), |sum, item| operators::binary(BinaryOp::Add, &sum, item)),
        },
        _ => Err(Stop::argument_count()),
    }
}

fn round(value: &Value, round: fn(f64) -> f64) -> Outcome {
    match number(value)? {
        Number::Float(float) => exact(round(float)).map(Value::Number),
        whole @ Number::Integer(_) => Ok(Value::Number(whole)),
        Number::Decimal(_) => Err(Stop::Unknown),
    }
}

fn extreme(values: &[Value], beats: fn(&Number, &Number) -> bool) -> Outcome {
    let numbers = all(values.iter().map(number))?.into_iter();
    let best = numbers.reduce(|best, next| if beats(&next, &best) { next } else { best });
    best.map(Value::Number).ok_or_else(Stop::argument_count)
}

fn parse_integer(digits: &str, base: i128) -> Outcome {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    let Ok(base @ 2..=36) = u32::try_from(base) else { return Err(Stop::Unknown) };
    i128::from_str_radix(digits, base).map(Value::from).map_err(|error| match error.kind() {
        PosOverflow | NegOverflow => Stop::Unknown,
        _ => Stop::fault("gets text that is not a whole number", "give only digits of that base"),
    })
}

fn range(start: &Value, end: &Value, step: Option<&Value>) -> Outcome {
    let (start, end) = (number(start)?, number(end)?);
    let step = step.map_or(Ok(Number::Integer(if end < start { -1 } else { 1 })), number)?;
    let falls = step.as_f64() < 0.0;
    if step.as_f64() == 0.0 || (start != end && falls != (end < start)) {
        return Err(Stop::fault("has a step that does not lead to its end", "change the step"));
    }
    let mut items = Vec::new();
    let mut next = start;
    while if falls { next > end } else { next < end } {
        if items.len() == LONGEST_RANGE {
            return Err(Stop::fault(format!("gives more than {LONGEST_RANGE} numbers"), "use a shorter range"));
        }
        items.push(Value::Number(next));
        next = number(&operators::binary(BinaryOp::Add, &Value::Number(next), &Value::Number(step))?)?;
    }
    Ok(Value::List(items))
}
