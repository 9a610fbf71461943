//! Says a resource's properties in HOT, by their schema.
//!
//! To the provider null is the same as no argument. Heat makes it empty text, zero or false, so whatever may be null
//! stands in an `if` that removes it.

use super::fields::is_set;
use super::functions;
use super::scope::Scope;
use super::simplify::simplify;
use super::table::fields_of;
use crate::diagnostics::Code;
use crate::hot::schema::{Properties, Property, Shape};
use crate::hot::template::Rule;
use crate::model::{Entry, Expr, ExprKind, For, Function, HeatFunction as Heat, Reference, Type, Value};
use crate::raising::Raising;

/// The maps of a list without their null fields.
const WITHOUT_NULLS: &str = "$.data.select($.items().where($[1] != null).toDict($[0], $[1]))";

impl Scope<'_, '_> {
    /// `map` is the model's, with Heat's names as its keys.
    pub fn properties(&mut self, map: Expr, schema: Option<&'static Properties>) -> Expr {
        // An output may be what makes this resource.
        let is_in_output = std::mem::take(&mut self.is_in_output);
        let map = self.resolve(map);
        let written = self.fields(map, schema);
        self.is_in_output = is_in_output;
        written
    }

    fn fields(&mut self, map: Expr, schema: Option<&'static Properties>) -> Expr {
        let ExprKind::Map(entries) = map.kind else { return functions::express(&map, self) };
        let mut written = Vec::with_capacity(entries.len());
        for Entry { key, value } in entries {
            let property = key.as_text().and_then(|name| schema?.get(name));
            let value = match property {
                Some(property) => self.optional(value, property),
                None => Some(functions::express(&value, self)),
            };
            let takes_config = matches!(key.as_text(), Some("user_data" | "config"));
            let value = value.map(|value| if takes_config { self.with_config_ids(value) } else { value });
            written.extend(value.map(|value| Entry { key, value }));
        }
        written.shrink_to_fit();
        Expr { kind: ExprKind::Map(written), ..map }
    }

    /// `None` if the property is to be left out.
    fn optional(&mut self, value: Expr, property: &'static Property) -> Option<Expr> {
        let (span, comments) = (value.span, value.comments.clone());
        let written = match &value.kind {
            ExprKind::Null => None,
            _ => self.either(&value, property).unwrap_or_else(|| {
                let is_there = self.is_there(&value, property);
                let condition = self.resolved_condition(&is_there).unwrap_or_else(|| {
                    if matches!(property.shape, Shape::Bool | Shape::Integer | Shape::Number) {
                        self.note(Code::Handling, span, "if this turns out null, Heat takes it for false or zero");
                    }
                    Expr::bool(true)
                });
                choice(condition, Some(self.shaped(value, property)), None)
            }),
        };
        written.map(|written| written.at(span).commented(comments))
    }

    /// The `if` for a choice with null or with maps in it, if Heat's conditions can say its test.
    fn either(&mut self, value: &Expr, property: &'static Property) -> Option<Option<Expr>> {
        let ExprKind::Conditional(test, then, otherwise) = &value.kind else { return None };
        let needs_schema = has_null(value) || fields_of(Some(property)).is_some();
        let condition = needs_schema.then(|| self.resolved_condition(test))??;
        let then = self.optional(Expr::clone(then), property);
        Some(choice(condition, then, self.optional(Expr::clone(otherwise), property)))
    }

    /// The condition under which the provider would send the value, as far as Heat makes a difference of that.
    fn is_there(&self, value: &Expr, property: &Property) -> Expr {
        if property.default.is_some() || property.required || matches!(property.shape, Shape::List(_) | Shape::Map(_)) {
            return Expr::bool(true);
        }
        let is_checked = |rule: &Rule| !matches!(rule, Rule::Custom(name) if name == "nova.keypair");
        if property.rules.iter().any(is_checked) && self.inputs.known(value) == Value::from("") {
            return value.clone().differs(Expr::text(""));
        }
        is_set(value)
    }

    /// Whether the loop gives each map of a variable as it is: it copies each field that the map has and may have.
    fn only_copies(&self, each: &For, property: &'static Property) -> bool {
        let (Some(Reference::Input(name)), Some(entries), None) =
            (each.source.as_reference(), each.value.as_map(), &each.filter)
        else {
            return false;
        };
        let copies = |entry: &Entry| {
            let own = entry.key.as_text().map(|key| Expr::bound(&each.item, Type::Any).attribute(key));
            own.is_some_and(|own| is_copy(&entry.value, &own))
        };
        let validations = self.inputs.declared.get(name).map_or(&[][..], |input| &input.validations);
        let refuses_others = validations
            .iter()
            .filter_map(|check| check.message.as_text())
            .any(|message| message.starts_with("Must not set "));
        let has_all = || {
            fields_of(Some(property)).is_some_and(|fields| {
                fields.values().filter(|field| field.replaced_by.is_none()).count() == entries.len()
            })
        };
        each.source.ty() == Type::Any && entries.iter().all(copies) && (refuses_others || has_all())
    }

    fn shaped(&mut self, value: Expr, property: &'static Property) -> Expr {
        let converted = match (&property.shape, &value.kind) {
            _ if self.awaits_index(&value) => value,
            (Shape::Map(Some(fields)), ExprKind::Map(_)) => return self.fields(value, Some(fields)),
            (Shape::List(Some(item)), ExprKind::List(items)) => {
                return Expr::list(
                    items.iter().filter_map(|each| self.optional(each.clone(), item)).collect::<Vec<_>>(),
                );
            }
            (Shape::List(Some(_)), ExprKind::Call(Function::Concat, lists)) => {
                let lists: Vec<Expr> = lists.iter().filter_map(|list| self.optional(list.clone(), property)).collect();
                return Expr::heat(Heat::ListConcat, [Expr::list(lists)]);
            }
            (Shape::List(Some(_)), ExprKind::For(each)) if self.only_copies(each, property) => each.source.clone(),
            (Shape::List(Some(_)), ExprKind::For(each)) if has_null_field(&each.value) => {
                return Expr::heat(Heat::Yaql, [Expr::text(WITHOUT_NULLS), functions::express(&value, self)]);
            }
            (Shape::Text, ExprKind::Number(_)) => simplify(value.through(Function::ToString)),
            (Shape::Text, _) if value.ty() == Type::Bool => value.through(Function::ToString),
            (Shape::Integer | Shape::Number, ExprKind::Text(_)) => simplify(value.through(Function::ToNumber)),
            (Shape::Bool, ExprKind::Text(_)) => simplify(value.through(Function::ToBool)),
            (Shape::Integer | Shape::Number | Shape::Bool, _) => unconverted(value),
            _ => value,
        };
        functions::express(&converted, self)
    }
}

/// Heat reads a number or a boolean from text by itself.
fn unconverted(value: Expr) -> Expr {
    match &value.kind {
        ExprKind::Call(Function::ToNumber | Function::ToBool | Function::Lower, inner) => {
            inner.first().cloned().map_or(value, unconverted)
        }
        _ => value,
    }
}

/// Whether the value is this field of a map where it is not null.
fn is_copy(value: &Expr, field: &Expr) -> bool {
    match &value.kind {
        ExprKind::Conditional(test, then, otherwise) => {
            let tests_length = test.descendants().any(|part| matches!(part.kind, ExprKind::Call(Function::Length, _)));
            tests_length && [then, otherwise].into_iter().all(|side| side.is_null() || is_copy(side, field))
        }
        ExprKind::Call(Function::Try, tries) => tries.first() == Some(field) && tries.last().is_some_and(Expr::is_null),
        _ => false,
    }
}

fn has_null(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Conditional(_, then, otherwise) => has_null(then) || has_null(otherwise),
        _ => value.is_null(),
    }
}

fn has_null_field(map: &Expr) -> bool {
    map.as_map().is_some_and(|entries| entries.iter().any(|entry| is_set(&entry.value).as_bool() != Some(true)))
}

/// An `if` whose absent branch removes it.
fn choice(condition: Expr, then: Option<Expr>, otherwise: Option<Expr>) -> Option<Expr> {
    match (condition.as_bool(), then, otherwise) {
        (Some(true), then, _) => then,
        (Some(false), _, otherwise) => otherwise,
        (None, Some(then), otherwise) => Some(Expr::heat(Heat::If, [condition, then].into_iter().chain(otherwise))),
        (None, None, otherwise) => {
            let opposite = match &condition.kind {
                ExprKind::Heat(Heat::Not, inner) => inner.first()?.clone(),
                _ => Expr::heat(Heat::Not, [condition]),
            };
            Some(Expr::heat(Heat::If, [opposite, otherwise?]))
        }
    }
}
