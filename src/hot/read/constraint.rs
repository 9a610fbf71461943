//! A parameter's constraints.

use super::{parameter, parameter_value, shape, version};
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::hot::template::{Constraint, ParameterType, Rule, Version};
use crate::model::{Number, Value};
use crate::yaml::{Field, Node};

/// Of several rules in one item, Heat keeps the first in this order.
const KEYS: [(&str, Version); 7] = [
    ("modulo", Version::Ocata),
    ("range", Version::Icehouse),
    ("length", Version::Icehouse),
    ("allowed_values", Version::Icehouse),
    ("allowed_pattern", Version::Icehouse),
    ("custom_constraint", Version::Icehouse),
    ("description", Version::Icehouse),
];

pub fn read(item: &Node, kind: ParameterType, version: Version, diagnostics: &mut Diagnostics) -> Option<Constraint> {
    let Some(map) = item.as_map() else {
        diagnostics.push(shape::mismatch("a constraint", "a map", item.describe(), item.span));
        return None;
    };
    version::only_keys(map, "a constraint", &KEYS, version, diagnostics);
    if map.keys().all(|key| key == "description") {
        let error = Diagnostic::error(Code::BadStructure, item.span, "this constraint has no rule");
        diagnostics.push(error.cure("put `description` in the same item as its rule, without a dash of its own"));
    }
    let mut rules =
        KEYS.iter().filter(|(key, _)| *key != "description").filter_map(|(key, _)| Some((*key, map.get(*key)?)));
    let (name, field) = rules.next()?;
    diagnostics.extend(rules.map(|(other, field)| {
        Diagnostic::warning(Code::NoEffect, field.key, format!("Heat ignores `{other}` in the same item as `{name}`"))
            .cure("give each rule an item of its own, with a dash")
    }));
    let fits = match name {
        "modulo" | "range" => kind == ParameterType::Number,
        "length" => !matches!(kind, ParameterType::Number | ParameterType::Boolean),
        "allowed_pattern" => kind == ParameterType::String,
        _ => kind != ParameterType::Json,
    };
    if !fits {
        let cause = format!("`{name}` does not apply to a parameter of type `{}`", parameter::type_name(kind));
        let error = Diagnostic::error(Code::BadStructure, field.key, cause);
        diagnostics.push(error.cure("remove the constraint, or change the type"));
        return None;
    }
    let rule = match name {
        "modulo" => modulo(field, diagnostics)?,
        "range" | "length" => bounds(name, field, diagnostics)?,
        "allowed_values" => Rule::AllowedValues(allowed_values(field, kind, diagnostics)?),
        "allowed_pattern" => Rule::AllowedPattern(shape::text(field, "`allowed_pattern`", diagnostics)?.to_owned()),
        _ => Rule::Custom(shape::text(field, "`custom_constraint`", diagnostics)?.to_owned()),
    };
    Some(Constraint { rule, description: shape::prose(map, "description"), span: field.whole })
}

fn numbers(name: &str, field: &Field, keys: [&str; 2], diagnostics: &mut Diagnostics) -> Option<[Option<Number>; 2]> {
    let owner = format!("`{name}`");
    shape::only_keys(shape::map(field, &owner, diagnostics)?, &owner, &keys, diagnostics);
    let [first, second] = keys.map(|key| {
        let Some(node) = field.value.get(key).filter(|node| !node.is_null()) else { return Some(None) };
        let number = parameter_value::number(&node.to_value());
        if number.is_none() {
            diagnostics.push(shape::mismatch(&format!("`{key}`"), "a number", node.describe(), node.span));
        }
        number.map(Some)
    });
    Some([first?, second?])
}

fn bounds(name: &str, field: &Field, diagnostics: &mut Diagnostics) -> Option<Rule> {
    let (cause, cure) = match numbers(name, field, ["min", "max"], diagnostics)? {
        [None, None] => ("this constraint has no bound", "give `min`, `max` or both"),
        [min, max] if name == "range" => return Some(Rule::Range { min, max }),
        [Some(Number::Float(_)), _] | [_, Some(Number::Float(_))] => ("a length has no fraction", "give whole numbers"),
        [min, max] => return Some(Rule::Length { min, max }),
    };
    diagnostics.push(Diagnostic::error(Code::BadValue, field.value.span, cause).cure(cure));
    None
}

fn modulo(field: &Field, diagnostics: &mut Diagnostics) -> Option<Rule> {
    let [step, offset] = numbers("modulo", field, ["step", "offset"], diagnostics)?.map(|number| number?.as_integer());
    if let Some((step, offset)) = step.zip(offset)
        && offset.unsigned_abs() < step.unsigned_abs()
        && step.signum() * offset.signum() >= 0
    {
        return Some(Rule::Modulo { step: Number::Integer(step), offset: Number::Integer(offset) });
    }
    diagnostics.push(
        Diagnostic::error(Code::BadValue, field.value.span, "this `step` and `offset` do not make a `modulo`")
            .cure("give both as whole numbers of one sign, with the offset nearer to zero than the step"),
    );
    None
}

fn allowed_values(field: &Field, kind: ParameterType, diagnostics: &mut Diagnostics) -> Option<Vec<Value>> {
    let mut values = Vec::new();
    for item in shape::list(field, "`allowed_values`", diagnostics)? {
        match (kind, item.to_value()) {
            (ParameterType::CommaDelimitedList, text @ Value::Text(_)) => values.push(text),
            (ParameterType::CommaDelimitedList, _) => diagnostics.push(
                Diagnostic::warning(Code::NoEffect, item.span, "a list's items are text, so none can equal this value")
                    .cure("put it in quotes"),
            ),
            (ParameterType::String, Value::Null) => values.push("None".into()),
            (_, value) => match parameter_value::convert(kind, value) {
                Ok(value) => values.push(value),
                Err(reason) => diagnostics.push(
                    Diagnostic::error(Code::BadValue, item.span, format!("this allowed value {reason}"))
                        .cure(parameter_value::cure(kind)),
                ),
            },
        }
    }
    Some(values)
}
