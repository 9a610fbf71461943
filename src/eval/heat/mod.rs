//! Heat's functions on values, as Heat 27 computes them.

mod collections;
mod paths;
mod repeat;
mod text;
mod url;

pub use paths::{attribute_path, parameter_path};

use super::python;
use super::stop::{Outcome, Stop, known};
use crate::model::{HeatFunction, Value};
use crate::yaql;
use text::{Collections, Strictness};

/// Applies a function that needs all its arguments and no scope.
pub fn call(function: HeatFunction, arguments: &[Value]) -> Outcome {
    use HeatFunction as F;
    match (function, arguments) {
        (F::Equals, [left, right]) => Ok(Value::Bool(python::equal(known(left)?, known(right)?))),
        (F::Contains, [value, sequence]) => collections::contains(value, sequence),
        (F::StrReplaceScalars, [template, params]) => {
            text::replace(template, params, Collections::Refused, Strictness::Lax)
        }
        (F::StrReplace, [template, params]) => text::replace(template, params, Collections::AsJson, Strictness::Lax),
        (F::StrReplaceStrict, [template, params]) => {
            text::replace(template, params, Collections::AsJson, Strictness::AllUsed)
        }
        (F::StrReplaceVeryStrict, [template, params]) => {
            text::replace(template, params, Collections::AsJson, Strictness::AllUsedAndFilled)
        }
        (F::ListJoin, [delimiter, lists @ ..]) => text::join(delimiter, lists, Collections::AsJson),
        (F::ListJoinText, [delimiter, lists @ ..]) => text::join(delimiter, lists, Collections::Refused),
        (F::StrSplit, [_, Value::Null, ..]) => Ok(Value::Null),
        (F::StrSplit | F::Split, [delimiter, whole, index @ ..]) => text::split(delimiter, whole, index.first()),
        (F::Select, [index, collection]) => paths::select(index, collection),
        (F::Base64, [value]) => as_text(value, "text").map(Value::from),
        (F::GetAvailabilityZones, _) => Err(Stop::Unknown),
        (F::MemberListToMap, [key, value, list]) => collections::member_list_to_map(key, value, list),
        (F::Digest, [algorithm, value]) => text::digest(algorithm, value),
        (F::Repeat, [for_each, template, permutations]) => repeat::repeat(for_each, template, permutations),
        (F::MapMerge, [maps]) => collections::merge(maps),
        (F::MapReplace, [map, replacements]) => collections::map_replace(map, replacements),
        (F::ListConcat, [lists]) => collections::concat(lists).map(Value::List),
        (F::ListConcatUnique, [lists]) => collections::unique(collections::concat(lists)?),
        (F::Filter, [values, sequence]) => collections::filter(values, sequence),
        (F::MakeUrl, [components]) => url::make(components),
        (F::Yaql, [expression, data]) => query(expression, data),
        _ => Err(Stop::argument_count()),
    }
}

fn as_text<'a>(value: &'a Value, wanted: &str) -> Outcome<&'a str> {
    value.as_text().ok_or_else(|| Stop::needs(wanted, value, "quote the value, or make text of it with `str_replace`"))
}

fn query(expression: &Value, data: &Value) -> Outcome {
    yaql::evaluate(as_text(expression, "text as its expression")?, known(data)?).map_err(|error| match error {
        yaql::Error::Unsupported(_) => Stop::Unknown,
        yaql::Error::Syntax(_) => Stop::fault("cannot parse its expression", "correct the expression"),
        yaql::Error::Failed(why) => Stop::fault(format!("fails: {why}"), "make the expression fit its data"),
    })
}
