//! Merges the given values, and hands them to the parameters.

use super::environment::{Environment, Environments};
use super::parameter_value;
use super::{Audience, Request};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned, nearest};
use crate::hot::template::{Bundle, ParameterType, Template};
use crate::maps::{HashMap, IndexMap};
use crate::model::{Number, Value};
use crate::yaml::{Field, Map};

struct Given {
    name_span: Span,
    value: Spanned<Value>,
}

impl From<&Field> for Given {
    fn from(field: &Field) -> Self {
        Self { name_span: field.key, value: Spanned::new(field.value.to_value(), field.value.span) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    Overwrite,
    Merge,
    DeepMerge,
}

pub fn apply(environments: &Environments, request: &Request, bundle: &mut Bundle, diagnostics: &mut Diagnostics) {
    let all = bundle.nested.iter().chain([&bundle.root]).flat_map(|template| &template.parameters);
    let kinds = all.map(|(name, parameter)| (name.clone(), parameter.kind)).collect();
    let mut merger = Merger { kinds, strategies: HashMap::default(), diagnostics };
    let (mut given, mut defaults) = (IndexMap::default(), IndexMap::default());
    for environment in &environments.each {
        merger.merge(&mut given, &environment.parameters, environment);
        merger.merge(&mut defaults, &environment.parameter_defaults, environment);
        merger.warn_of_misspelt_defaults(&environment.parameter_defaults);
    }
    // Heat refuses an undeclared name only in the first environment that gives parameters.
    let later = environments.each.iter().filter(|environment| !environment.parameters.is_empty()).skip(1);
    for (name, field) in later.flat_map(|environment| &environment.parameters) {
        if !given.contains_key(name) && !bundle.root.parameters.contains_key(name) {
            let (cause, cure) = undeclared(name, &bundle.root);
            diagnostics.push(Diagnostic::warning(Code::UnknownParameter, field.key, cause).cure(cure));
        }
    }
    given.extend(environments.value_files.iter().flatten().map(|(name, field)| (name.clone(), field.into())));
    given.extend(request.parameters.iter().map(|(name, text)| {
        (name.clone(), Given { name_span: Span::NONE, value: Spanned::new(text.as_str().into(), Span::NONE) })
    }));
    for (name, given) in given.iter().filter(|(name, _)| !bundle.root.parameters.contains_key(*name)) {
        let (cause, cure) = undeclared(name, &bundle.root);
        let make = if request.audience == Audience::Many { Diagnostic::note } else { Diagnostic::error };
        diagnostics.push(make(Code::UnknownParameter, given.name_span, cause).cure(cure));
    }
    given.retain(|_, given| given.value.value != Value::Null);
    defaults.retain(|_, default| default.value.value != Value::Null);

    for (name, parameter) in bundle.nested.iter_mut().flat_map(|template| &mut template.parameters) {
        let default = defaults.get(name).map(|default| converted(name, default, parameter.kind, parameter.span));
        parameter.environment_default = default.and_then(|default| reported(default, diagnostics));
    }
    for (name, parameter) in &mut bundle.root.parameters {
        let convert = |given| converted(name, given, parameter.kind, parameter.span);
        parameter.environment_default = defaults.get(name).and_then(|default| convert(default).ok());
        if let Some(winner) = given.get(name).or(defaults.get(name)) {
            // A refused value still counts as given, so that it is not also reported as missing.
            let unknown = || Spanned::new(Value::Unknown, winner.value.span);
            bundle.given.insert(name.clone(), reported(convert(winner), diagnostics).unwrap_or_else(unknown));
        }
    }
}

fn undeclared(name: &str, root: &Template) -> (String, String) {
    let cure = match nearest(name, root.parameters.keys().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            "remove the value; one for a nested template belongs in an environment's `parameter_defaults`".to_owned()
        }
    };
    (format!("a value is given for `{name}`, but the template has no such parameter"), cure)
}

fn converted(
    name: &str,
    given: &Given,
    kind: ParameterType,
    declared_at: Span,
) -> Result<Spanned<Value>, Box<Diagnostic>> {
    let Spanned { value, span } = given.value.clone();
    parameter_value::convert(kind, value).map(|value| Spanned::new(value, span)).map_err(|reason| {
        let error =
            Diagnostic::error(Code::BadValue, span.or(declared_at), format!("the value given for `{name}` {reason}"));
        Box::new(error.cure(parameter_value::cure(kind)))
    })
}

fn reported<T>(outcome: Result<T, Box<Diagnostic>>, diagnostics: &mut Diagnostics) -> Option<T> {
    outcome.map_err(|error| diagnostics.push(*error)).ok()
}

struct Merger<'a> {
    /// The parameters of every template.
    kinds: IndexMap<String, ParameterType>,
    /// The first environment that gives a parameter fixes its strategy.
    strategies: HashMap<String, Strategy>,
    diagnostics: &'a mut Diagnostics,
}

impl Merger<'_> {
    fn merge(&mut self, all: &mut IndexMap<String, Given>, section: &Map, environment: &Environment) {
        let is_first = all.is_empty();
        for (name, field) in section {
            let mut given = Given::from(field);
            let Some(kind) = self.kinds.get(name).copied().filter(|_| !field.value.is_null()) else {
                all.extend(is_first.then(|| (name.clone(), given)));
                continue;
            };
            let strategy = self.strategy(name, field, &environment.merge_strategies);
            if let Some(earlier) = all.get(name).filter(|_| strategy != Strategy::Overwrite) {
                match merged(kind, strategy, earlier.value.value.clone(), given.value.value.clone()) {
                    Some(value) => given.value.value = value,
                    None => self.diagnostics.push(
                        Diagnostic::error(
                            Code::BadValue,
                            field.key,
                            format!("the values of `{name}` cannot be merged"),
                        )
                        .related(earlier.name_span, "the earlier value")
                        .cure("give both as text, lists or maps, or use the strategy `overwrite`"),
                    ),
                }
            }
            all.insert(name.clone(), given);
        }
    }

    fn strategy(&mut self, name: &str, field: &Field, written: &Map) -> Strategy {
        let named = |key: &str| match written.get(key)?.value.as_text()? {
            "overwrite" => Some(Strategy::Overwrite),
            "merge" => Some(Strategy::Merge),
            "deep_merge" => Some(Strategy::DeepMerge),
            _ => None,
        };
        let own = named(name);
        let fixed =
            *self.strategies.entry(name.to_owned()).or_insert(own.or(named("default")).unwrap_or(Strategy::Overwrite));
        if own.is_some_and(|own| own != fixed) {
            let cause = format!("an earlier environment gives `{name}` with another merge strategy");
            let error = Diagnostic::error(Code::BadValue, field.key, cause);
            self.diagnostics.push(error.cure("name the strategy in the first environment that gives the parameter"));
        }
        fixed
    }

    fn warn_of_misspelt_defaults(&mut self, defaults: &Map) {
        for (name, field) in defaults.iter().filter(|(name, _)| !self.kinds.contains_key(*name)) {
            let unset = self.kinds.keys().filter(|known| !defaults.contains_key(*known)).map(String::as_str);
            if let Some(near) = nearest(name, unset) {
                let warning =
                    Diagnostic::warning(Code::NoEffect, field.key, format!("no template has a parameter `{name}`"));
                self.diagnostics.push(warning.cure(format!("did you mean `{near}`?")));
            }
        }
    }
}

fn merged(kind: ParameterType, strategy: Strategy, earlier: Value, later: Value) -> Option<Value> {
    match (kind, earlier, later) {
        (_, Value::Null, later) => Some(later),
        (ParameterType::Json, earlier, later) => {
            let [earlier, later] = [earlier, later].map(|value| parameter_value::convert(kind, value).ok());
            merged_maps(earlier?, later?, strategy)
        }
        (ParameterType::CommaDelimitedList, Value::List(earlier), Value::List(later)) => {
            Some(Value::List([earlier, later].concat()))
        }
        (ParameterType::CommaDelimitedList, Value::Text(earlier), later) if earlier.is_empty() => Some(later),
        (ParameterType::CommaDelimitedList, Value::Text(earlier), Value::Text(later)) => {
            Some(Value::Text(format!("{earlier},{later}")))
        }
        (ParameterType::String | ParameterType::Number, Value::Text(earlier), Value::Text(later)) => {
            Some(Value::Text(earlier + &later))
        }
        (ParameterType::Number, Value::Number(Number::Integer(earlier)), Value::Number(Number::Integer(later))) => {
            earlier.checked_add(later).map(Value::from)
        }
        _ => None,
    }
}

fn merged_maps(earlier: Value, later: Value, strategy: Strategy) -> Option<Value> {
    let (mut entries, added) = match (earlier, later) {
        (Value::Map(earlier), later) if earlier.is_empty() => return Some(later),
        (Value::List(earlier), later) if earlier.is_empty() => return Some(later),
        (Value::Map(earlier), Value::Map(later)) => (earlier, later),
        _ => return None,
    };
    for (key, later) in added.into_iter().filter(|(_, later)| *later != Value::Null) {
        let earlier = entries.get(&key).filter(|_| strategy == Strategy::DeepMerge).cloned();
        let value = match (earlier, later) {
            (None | Some(Value::Null), later) | (_, later @ (Value::Bool(_) | Value::Number(_))) => later,
            (Some(Value::List(earlier)), Value::List(later)) => Value::List([earlier, later].concat()),
            (Some(Value::Text(earlier)), Value::Text(later)) => Value::Text(earlier + &later),
            (Some(earlier), later) => merged_maps(earlier, later, strategy)?,
        };
        entries.insert(key, value);
    }
    Some(Value::Map(entries))
}
