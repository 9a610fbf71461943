//! An input as a parameter: its declaration, how it is read, and how it is given a value.
//!
//! No parameter can be null but one of type `json`. So optional text is empty when it is not given, and any other
//! input whose default is null becomes `json`.

use super::facts::{self, Kind, choice, kind};
use super::{Raiser, constraints};
use crate::diagnostics::{Code, Diagnostic, Spanned};
use crate::eval::{self, python};
use crate::hot::template::{Parameter, ParameterType};
use crate::model::{Expr, For, Function as F, HeatFunction as Heat, Input, Number, Presence, Reference, Type, Value};

/// The parameter that takes the input's place.
pub fn parameter(input: &Input, report: &mut dyn FnMut(Diagnostic)) -> Parameter {
    if is_null_when_empty(input) {
        let cause = format!("a parameter cannot be null, so empty text in `{}` counts as null", input.name);
        report(Diagnostic::note(Code::Handling, input.span, cause));
    }
    let default = input.default.as_ref().map(|default| match default {
        Value::Null if is_null_when_empty(input) => "".into(),
        other => conformed(input, other),
    });
    Parameter {
        span: input.span,
        kind: parameter_type(input),
        label: None,
        description: input.description.clone().filter(|description| !description.is_empty()),
        default: default.map(|default| Spanned::new(default, input.default_span)),
        environment_default: None,
        sensitivity: input.sensitivity,
        immutable: None,
        constraints: constraints::constraints(input, report),
        comments: input.comments.clone(),
    }
}

/// What the input's parameter takes for a given value. `None` if the parameter is to be left out.
pub fn parameter_value(input: &Input, value: &Value) -> Option<Value> {
    match (value, parameter_type(input)) {
        (Value::Null, _) if !input.nullable || is_optional(input) => None,
        (Value::Null | Value::Text(_), ParameterType::Json) => Some(Value::Text(python::json(value))),
        (Value::Null, ParameterType::String) => Some("".into()),
        (Value::Null, _) => None,
        _ => Some(conformed(input, value)),
    }
}

/// Heat converts nothing inside a `json` parameter, and writes `True` for true in a `string`.
pub fn conformed(input: &Input, value: &Value) -> Value {
    let converted = eval::convert(&value.into(), &input.ty).ok().map(|converted| converted.to_plain());
    in_heat(without_absent(converted.filter(Value::is_known).unwrap_or_else(|| value.clone()), &input.ty))
}

/// Drops the nulls that converting gave to optional attributes.
fn without_absent(value: Value, ty: &Type) -> Value {
    match (value, ty.non_null()) {
        (Value::List(items), _) => {
            Value::List(items.into_iter().map(|item| without_absent(item, &ty.item())).collect())
        }
        (Value::Map(mut entries), inner) => {
            if let Type::Object(fields) = inner {
                let is_optional =
                    |name: &String| fields.get(name).is_some_and(|field| field.presence != Presence::Required);
                entries.retain(|name, value| *value != Value::Null || !is_optional(name));
            }
            Value::Map(
                entries
                    .into_iter()
                    .map(|(name, value)| (name.clone(), without_absent(value, &ty.field(&name))))
                    .collect(),
            )
        }
        (other, _) => other,
    }
}

/// Terraform has one kind of number, and Heat would write a whole float as `2.0`.
pub fn in_heat(value: Value) -> Value {
    match value {
        Value::Number(number) => Value::Number(number.as_integer().map_or(number, Number::Integer)),
        Value::List(items) => Value::List(items.into_iter().map(in_heat).collect()),
        Value::Map(entries) => Value::Map(entries.into_iter().map(|(key, value)| (key, in_heat(value))).collect()),
        other => other,
    }
}

/// The declared type, or that of a scalar default where none is declared.
pub fn declared_type(input: &Input) -> Type {
    match (input.ty.non_null(), &input.default) {
        (Type::Any, Some(Value::Text(_))) => Type::Text,
        (Type::Any, Some(Value::Number(_))) => Type::Number,
        (Type::Any, Some(Value::Bool(_))) => Type::Bool,
        (ty, _) => ty.clone(),
    }
}

fn is_optional(input: &Input) -> bool {
    input.default == Some(Value::Null) || matches!(input.ty, Type::Nullable(_)) && input.default.is_none()
}

pub fn is_null_when_empty(input: &Input) -> bool {
    is_optional(input) && declared_type(input).is_text()
}

pub fn parameter_type(input: &Input) -> ParameterType {
    match declared_type(input) {
        ty if ty.is_text() => ParameterType::String,
        _ if is_optional(input) => ParameterType::Json,
        Type::Number => ParameterType::Number,
        Type::Bool => ParameterType::Boolean,
        Type::List(item) | Type::Set(item) if item.is_text() => ParameterType::CommaDelimitedList,
        _ => ParameterType::Json,
    }
}

/// Whether Terraform adds to a given value of this type, or orders it.
fn is_completed(ty: &Type) -> bool {
    match ty {
        Type::Set(_) => true,
        Type::List(inner) | Type::Map(inner) | Type::Nullable(inner) => is_completed(inner),
        Type::Object(fields) => {
            fields.values().any(|field| field.presence != Presence::Required || is_completed(&field.ty))
        }
        _ => false,
    }
}

impl Raiser<'_> {
    /// The input's value in Terraform, made from the parameter's.
    pub fn read(&mut self, input: &Input) -> Expr {
        let (reference, ty) = (Expr::from(Reference::Input(input.name.clone())), declared_type(input));
        if is_null_when_empty(input) {
            let text = reference.typed(ty);
            return choice(text.clone().equals(Expr::text("")), Expr::null(), text);
        }
        self.completed(reference, &if is_optional(input) { ty.or_null() } else { ty })
    }

    fn completed(&mut self, given: Expr, ty: &Type) -> Expr {
        match ty {
            _ if !is_completed(ty) => given.typed(ty.clone()),
            Type::Nullable(inner) => {
                let is_null = given.clone().typed(Type::Any).equals(Expr::null());
                choice(is_null, Expr::null(), self.completed(given, inner))
            }
            Type::Object(fields) => Expr::object(fields.iter().map(|(name, field)| {
                let map = given.clone().typed(Type::map(Type::Any));
                let Presence::Optional(default) = &field.presence else {
                    return (name, self.completed(map.attribute(name), &field.ty));
                };
                let found = Expr::call(F::Lookup, [map, Expr::text(name), Expr::null()]).typed(Type::Any);
                let ty = if *default == Value::Null { field.ty.clone().or_null() } else { field.ty.non_null().clone() };
                (name, self.completed(found.or_else(default.clone().into()), &ty))
            })),
            Type::Set(item) => {
                self.completed(given, &Type::list(Type::clone(item))).through(F::ToSet).typed(ty.clone())
            }
            _ => {
                let (key, name) = (self.variable("key"), self.variable("item"));
                let item = self.completed(Expr::bound(&name, Type::Any), &ty.item());
                match ty {
                    Type::Map(_) => {
                        let map = given.typed(Type::map(Type::Any));
                        For::map(&name, map, Expr::bound(&key, Type::Text), item).indexed(&key).into()
                    }
                    _ => For::list(&name, given.typed(Type::list(Type::Any)), item).into(),
                }
            }
        }
    }

    /// What to pass to the input's parameter, so that the nested template reads this value.
    pub fn passed(&mut self, input: &Input, value: Expr) -> Expr {
        let mut value = self.converted(value, &declared_type(input));
        if let Some(default) = input.default.clone().filter(|_| !input.nullable) {
            value = value.or_else(default.into());
        }
        let may_be_null = matches!(value.ty(), Type::Null | Type::Nullable(_));
        match parameter_type(input) {
            ParameterType::Json => return as_json_property(value),
            ParameterType::String if is_optional(input) => return value,
            ParameterType::String if value.ty() == Type::Any && !facts::is_text(&value) => {
                value = value.through(F::ToString)
            }
            ParameterType::Number if !facts::keeps_form(&value) => value = value.through(F::ToNumber),
            ParameterType::CommaDelimitedList => self.refuse_commas(input, &value),
            _ => {}
        }
        if may_be_null {
            let cause = format!("if this is null, Heat gives `{}` an empty value instead", input.name);
            let note = Diagnostic::note(Code::Handling, self.span, cause);
            self.notes.push(note.cure("give the variable `default = null`, if the module tests it for null"));
        }
        value
    }

    /// Heat joins such a list with commas, and the nested template splits it again.
    fn refuse_commas(&mut self, input: &Input, list: &Expr) {
        let constant = self.constant(list).unwrap_or_else(|| list.clone());
        let items = constant.as_list().unwrap_or_default();
        let cause = format!("Heat passes `{}` as comma-delimited text", input.name);
        let cure = "declare that variable as `list(any)`, which becomes a `json` parameter";
        let assumed = self.context.assumed(list);
        let assumed = assumed.as_list().unwrap_or_default().iter().filter_map(Value::as_text);
        let mut texts = items.iter().filter_map(Expr::as_text).chain(assumed);
        if items == [Expr::text("")] || texts.any(|item| item.contains(',')) {
            let cause = format!("{cause}, which would change these items");
            self.context.report(Diagnostic::loss(Code::UnsupportedValue, self.span, cause).cure(cure));
        } else if constant.literal().is_none() && !facts::reads_resources(list) {
            let cause = format!("{cause}, so an item with a comma would be split");
            self.notes.push(Diagnostic::note(Code::RestrictedValue, self.span, cause).cure(cure));
        }
    }
}

/// The property of a `json` parameter takes a list, a map or JSON text, and makes an empty map of null.
fn as_json_property(value: Expr) -> Expr {
    let json = |value: Expr| {
        let enclosed =
            Expr::heat(Heat::StrReplace, [Expr::text("$value"), Expr::object([("$value", Expr::list([value]))])]);
        let bare = Expr::call(F::TrimPrefix, [enclosed.typed(Type::Text), Expr::text("[")]);
        Expr::call(F::TrimSuffix, [bare, Expr::text("]")])
    };
    match (value.literal(), kind(&value)) {
        (_, Kind::List | Kind::Map) => value.or_else(Expr::text("null")),
        (Some(literal), _) => Expr::text(python::json(&literal)),
        (None, Kind::Number | Kind::Bool) => value.through(F::ToString).or_else(Expr::text("null")),
        // A whole `json` parameter is a list or a map.
        (None, Kind::Unknown) if matches!(value.as_reference(), Some(Reference::Input(_))) => value,
        (None, _) => json(value),
    }
}
