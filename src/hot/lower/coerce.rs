//! Heat's conversion of a value to the type of the property that takes it.

use super::functions::{self, Context};
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::hot::schema::{Property, Shape};
use crate::hot::template::Rule;
use crate::model::{Entry, Expr, ExprKind, For, Function, Number, Reference, Type, Value};

impl Scope<'_> {
    /// Leaves to Terraform the conversions that it makes alike, such as a number to text.
    pub fn coerce(&mut self, value: Expr, shape: &Shape) -> Expr {
        let ty = value.ty();
        match (shape, &value.kind) {
            (
                Shape::Text | Shape::Integer | Shape::Number | Shape::Bool,
                ExprKind::Conditional(test, then, otherwise),
            ) => Expr::clone(test)
                .choose(self.coerce(Expr::clone(then), shape), self.coerce(Expr::clone(otherwise), shape)),
            (Shape::Text, ExprKind::Number(number)) => Expr::text(number.to_string()),
            (Shape::Text, _) if *ty.non_null() == Type::Bool => {
                unless_null(value, |value| functions::python_text(value, self))
            }
            (Shape::Integer, ExprKind::Number(Number::Float(float))) => Expr::integer(float.trunc() as i128),
            (Shape::Integer | Shape::Number, ExprKind::Text(text)) => {
                text.trim().parse().map_or(value.clone(), Expr::integer)
            }
            (Shape::Integer | Shape::Number, ExprKind::Template(parts)) => match parts.as_slice() {
                [only] if only.ty() == Type::Number => only.clone(),
                _ => value,
            },
            // `80, 443` is a list whose second item starts with a space.
            (Shape::Integer | Shape::Number, _)
                if ty.non_null().is_text() && self.known_values(&value).iter().any(is_padded) =>
            {
                unless_null(value, |value| value.through(Function::TrimSpace))
            }
            (Shape::Integer, _) if self.known_values(&value).iter().any(has_fraction) => {
                unless_null(value, |value| value.through(Function::Floor))
            }
            (Shape::Bool, ExprKind::Text(text)) => Expr::bool(text.eq_ignore_ascii_case("true")),
            (Shape::Bool, _) if ty.non_null().is_text() => {
                unless_null(value, |value| value.through(Function::Lower).through(Function::ToBool))
            }
            (Shape::List(Some(item)), ExprKind::List(items)) => {
                let coerce = |each: &Expr| self.coerce(each.clone(), &item.shape).commented(each.comments.clone());
                Expr::list(items.iter().map(coerce))
            }
            _ => value,
        }
    }

    /// A map whose values are text, where Heat writes any other value as JSON.
    pub fn json_values(&mut self, map: Expr) -> Expr {
        let is_scalar = |value: &Value| !matches!(value, Value::Null | Value::List(_) | Value::Map(_));
        let is_flat = |known: &Value| known.as_map().is_none_or(|entries| entries.values().all(is_scalar));
        // Terraform writes a number or a boolean as JSON does, and refuses a list or a map.
        if matches!(map.as_reference(), Some(Reference::Input(_)))
            && map.ty() == Type::Any
            && self.known_values(&map).iter().all(is_flat)
        {
            self.report(Diagnostic::note(
                Code::RestrictedValue,
                map.span,
                "Terraform refuses a list or a map among these values: give it as JSON text",
            ));
            return map;
        }
        self.text_values(map, functions::json_text)
    }

    /// A map whose values are text, where `convert` makes text of any other value.
    pub fn text_values(&mut self, map: Expr, convert: fn(Expr, &mut dyn Context) -> Expr) -> Expr {
        let comments = map.comments.clone();
        let converted = match map.kind {
            ExprKind::Map(entries) => {
                let entry = |Entry { key, value }| Entry { key, value: self.as_text(value, convert) };
                ExprKind::Map(entries.into_iter().map(entry).collect()).into()
            }
            ExprKind::Call(Function::Merge, maps) => {
                Expr::call(Function::Merge, maps.into_iter().map(|map| self.text_values(map, convert)))
            }
            _ if map.ty().item().is_text() || map.is_null() || map.has_gap() => map,
            _ => {
                let (name, item) = (self.variable("name"), self.variable("value"));
                let value = self.as_text(Expr::bound(&item, map.ty().item()), convert);
                let source = if map.as_reference().is_some() { map } else { map.or_else(Expr::object::<&str>([])) };
                For::map(&item, source, Expr::bound(&name, Type::Text), value).indexed(&name).into()
            }
        };
        converted.commented(comments)
    }

    fn as_text(&mut self, value: Expr, convert: fn(Expr, &mut dyn Context) -> Expr) -> Expr {
        match value.ty() {
            // Terraform writes these as Heat does.
            ty if ty.is_text() || (ty == Type::Number && value.literal().is_none()) || value.has_gap() => value,
            Type::Nullable(inner) if inner.is_text() => value.or_else(convert(Expr::null(), self)),
            Type::Any => {
                let is_text = value.clone().through(Function::JsonEncode);
                let is_text = Expr::call(Function::StartsWith, [is_text, Expr::text("\"")]);
                is_text.choose(value.clone().through(Function::ToString).typed(Type::Text), convert(value, self))
            }
            _ => convert(value, self),
        }
    }

    /// Reports the id of a config where Heat would leave it an id.
    pub fn refuse_config(&mut self, value: &Expr) {
        let Some(config) = find_config(value) else { return };
        let cause = "this is the id of a config that Heat stores, and without Heat there is no such id";
        let loss = Diagnostic::loss(Code::ConfigId, config.span.or(value.span), cause);
        self.report(loss.cure("use the config's `config` attribute").stand_in(StandIn::ConfigAsText));
    }

    /// The same for a value that goes on to another module or resource, where a config keeps its type.
    pub fn refuse_buried_config(&mut self, value: &Expr) {
        if !holds_config(&value.ty()) {
            self.refuse_config(value);
        }
    }
}

/// False if no conversion can help. The checker finds that first, except where Heat does not look, as in a retired type.
pub fn fits(value: &Expr, property: &Property) -> bool {
    let is_allowed = |rule: &Rule| match (rule, value.as_text(), &property.shape) {
        (Rule::AllowedValues(allowed), Some(text), Shape::Text) => allowed.contains(&text.into()),
        _ => true,
    };
    let ty = value.ty();
    let has_shape = match (&property.shape, ty.non_null()) {
        (Shape::Any, _) | (_, Type::Any | Type::Null) => true,
        (Shape::List(_), ty) => matches!(ty, Type::List(_) | Type::Tuple(_) | Type::Set(_)),
        (Shape::Map(_), ty) => matches!(ty, Type::Map(_) | Type::Object(_)),
        (_, ty) => ty.is_text() || matches!(ty, Type::Number | Type::Bool),
    };
    has_shape && property.rules.iter().all(is_allowed)
}

pub fn find_config(value: &Expr) -> Option<&Expr> {
    let is_config = value.declared.as_ref().is_some_and(holds_config);
    match &value.kind {
        _ if is_config => Some(value),
        ExprKind::Attribute(..) | ExprKind::Index(..) | ExprKind::Splat(..) => {
            holds_config(&value.ty()).then_some(value)
        }
        _ => value.parts().into_iter().find_map(find_config),
    }
}

fn holds_config(ty: &Type) -> bool {
    match ty {
        Type::Config => true,
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) | Type::Nullable(inner) => holds_config(inner),
        Type::Tuple(items) => items.iter().any(holds_config),
        Type::Object(fields) => fields.values().any(|field| holds_config(&field.ty)),
        Type::Any | Type::Null | Type::Bool | Type::Number | Type::Text | Type::Id => false,
    }
}

fn is_padded(value: &Value) -> bool {
    value.as_text().is_some_and(|text| text.trim() != text)
}

fn has_fraction(value: &Value) -> bool {
    matches!(value, Value::Number(number) if number.as_integer().is_none())
}

/// `change(value)`, and null for null.
pub fn unless_null(value: Expr, change: impl FnOnce(Expr) -> Expr) -> Expr {
    let ty = value.ty().non_null().clone();
    value.clone().equals(Expr::null()).choose(Expr::null(), change(value.typed(ty)))
}

pub fn type_of(shape: &Shape) -> Type {
    match shape {
        Shape::Any => Type::Any,
        Shape::Text => Type::Text,
        Shape::Integer | Shape::Number => Type::Number,
        Shape::Bool => Type::Bool,
        Shape::List(_) => Type::list(Type::Any),
        Shape::Map(_) => Type::map(Type::Any),
    }
}
