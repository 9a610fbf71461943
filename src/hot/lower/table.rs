//! Lowers a resource by its table in the catalog.

use super::functions;
use super::inputs::Supplied;
use super::name_or_id::Wanted;
use super::properties::{Given, Properties};
use super::scope::Scope;
use super::services;
use crate::catalog::{Absent, Attribute, Conversion, Form, Mapping, Property, Target};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Address, Body, Entry, Expr, ExprKind, Function, Mode, Reference, Resource, Type};

/// A resource in the making. Code beside a table adds to it what the table cannot say.
#[derive(Debug)]
pub struct Draft {
    pub properties: Properties,
    pub resource: Resource,
    /// Refers to the resource, or to the one in hand if it is repeated.
    pub instance: Expr,
    /// Resources that are part of this one in Heat, and that refer to it.
    pub companions: Vec<Resource>,
    rows: &'static [Property],
}

impl Draft {
    pub fn new(scope: &Scope, mapping: &'static Mapping, properties: Properties) -> Self {
        let resource = scope.new_resource(mapping.provider, &scope.frame.label);
        let instance = scope.frame.instances.current(Reference::Resource(resource.address.clone()));
        Self { properties, resource, instance, companions: Vec::new(), rows: mapping.properties }
    }

    pub fn id(&self) -> Expr {
        self.instance.clone().attribute("id").typed(Type::Id)
    }

    pub fn set(&mut self, argument: &str, value: Expr) {
        self.resource.body.set(argument, value);
    }

    pub fn take(&mut self, scope: &mut Scope, property: &str) -> Option<Expr> {
        self.properties.take(scope, property)
    }

    /// Writes the table's rows that stand before this property's, so that the arguments keep the table's order.
    pub fn write_until(&mut self, scope: &mut Scope, property: &str) {
        let place = self.rows.iter().position(|row| row.heat == property).unwrap_or_default();
        let (before, rest) = self.rows.split_at(place);
        scope.write_rows(before, &mut self.properties, &mut self.resource.body);
        self.rows = rest;
    }

    /// Writes the rows that are left.
    pub fn write_rest(&mut self, scope: &mut Scope) {
        scope.write_rows(std::mem::take(&mut self.rows), &mut self.properties, &mut self.resource.body);
    }
}

impl Scope<'_> {
    /// A managed resource that is repeated as the one in hand is.
    pub fn new_resource(&self, type_name: &str, label: &str) -> Resource {
        let address = Address::new(Mode::Managed, type_name, label);
        Resource { repetition: self.frame.instances.repetition(), ..Resource::new(address, self.frame.span) }
    }

    pub fn write_rows(&mut self, rows: &[Property], properties: &mut Properties, body: &mut Body) {
        for row in rows {
            if let Target::Argument(argument) = row.target {
                let is_required = properties.is_required(row.heat);
                let value = properties.take(self, row.heat).map(|value| self.convert(row, value, is_required));
                let value = self.fill_absent(row, value);
                body.set(argument, value);
                continue;
            }
            if matches!(row.target, Target::Structural) {
                continue;
            }
            let Some(given) = properties.take_given(self, row.heat) else { continue };
            match row.target {
                Target::Blocks(name, fields) => body.0.extend(self.blocks(name, &given, |scope, item| {
                    let mut block = Body::default();
                    scope.write_rows(fields, item, &mut block);
                    block
                })),
                Target::Inline(fields) => self.write_inline(fields, &given, body),
                Target::ValueSpecs(arguments) => self.write_value_specs(arguments, &given, body),
                Target::Handling(instead) => {
                    let cause = format!("`{}` is left out: {instead}", row.heat);
                    self.report(Diagnostic::note(Code::Handling, given.span, cause));
                }
                Target::Argument(_) | Target::Structural => {}
            }
        }
    }

    pub fn write_inline(&mut self, rows: &[Property], given: &Given, body: &mut Body) {
        let mut fields = Properties::new(self, &given.value, given.fields());
        self.write_rows(rows, &mut fields, body);
        fields.finish(self);
    }

    fn convert(&mut self, row: &Property, value: Expr, is_required: bool) -> Expr {
        let (span, comments) = (value.span, value.comments.clone());
        let resolve = if is_required && !value.ty().may_be_null() { Self::resolve } else { Self::resolve_optional };
        let converted = match row.conversion {
            Conversion::Same => value,
            Conversion::UnlessEmpty => self.unless_empty(value),
            Conversion::Id(object) => resolve(self, object, Wanted::Id, value),
            Conversion::Name(object) => resolve(self, object, Wanted::Name, value),
            Conversion::Ids(object) => self.resolve_list(object, Wanted::Id, value),
            Conversion::Identity(object) => services::keystone_id(self, object, value),
            Conversion::Secret => {
                services::note_secret(self, &format!("the `{}`", row.heat), span);
                value
            }
            Conversion::Timestamp => services::timestamp(self, value),
            Conversion::Spelling(pairs) => respell(value, pairs),
            Conversion::OneOf(allowed) => {
                let listed = Expr::call(
                    Function::Contains,
                    [Expr::list(allowed.iter().copied().map(Expr::text)), value.clone()],
                );
                let allowed = allowed.join(", ");
                let cause = format!("the provider takes no `{}` but {allowed}", row.heat);
                let loss = Diagnostic::loss(Code::UnsupportedValue, span, cause).cure("choose one of those");
                let holds = value.clone().equals(Expr::null()).choose(Expr::bool(true), listed);
                self.insist(holds, &format!("Must be one of {allowed}."), loss);
                value
            }
            Conversion::JsonValues => self.json_values(value),
            Conversion::TextValues => self.text_values(value, functions::python_text),
        };
        converted.at(span).commented(comments)
    }

    /// Null in place of empty text, where `value` is known ever to be that.
    pub fn unless_empty(&self, value: Expr) -> Expr {
        if self.known_values(&value).contains(&"".into()) { null_if_empty(value) } else { value }
    }

    fn fill_absent(&mut self, row: &Property, value: Option<Expr>) -> Expr {
        let comments = value.as_ref().map(|value| value.comments.clone()).unwrap_or_default();
        let filled = match (row.absent, value) {
            (Absent::Nothing, value) => value.unwrap_or_else(Expr::null),
            (Absent::Default(default), value) => value.unwrap_or_else(Expr::null).or_else(default.into()),
            (Absent::GeneratedName | Absent::GeneratedUnlessGiven, None) => self.generated_name(),
            (Absent::GeneratedUnlessGiven, Some(name)) if name.ty().may_be_null() => {
                name.or_else(self.generated_name())
            }
            (Absent::GeneratedUnlessGiven, Some(name)) => name,
            (Absent::GeneratedName, Some(name)) => self.name_or_generated(name),
            (Absent::RequiredName, None) => {
                let cause = format!("the provider needs a name, so `{0}` is named <stack>-{0}", self.frame.name);
                self.report(Diagnostic::note(Code::GeneratedName, Span::NONE, cause));
                self.physical_name()
            }
            (Absent::RequiredName, Some(name)) => self.name_or_generated(name),
            (Absent::Loss, Some(value)) => value,
            (Absent::Loss, None) => {
                let cause = format!("the provider needs `{}`, though Heat does not", row.heat);
                self.lose(Code::MissingProperty, Span::NONE, cause, format!("give `{}`", row.heat))
            }
        };
        filled.commented(comments)
    }

    fn name_or_generated(&mut self, name: Expr) -> Expr {
        let is_ever_empty = self.known_values(&name).contains(&"".into());
        match name.as_text() {
            Some("") => self.generated_name(),
            _ if is_ever_empty || name.ty().may_be_null() => {
                let generated = self.generated_name();
                Expr::call(Function::Coalesce, [name, generated]).typed(Type::Text)
            }
            _ => name,
        }
    }

    /// `<stack>-<resource>`, and the member's index in a group.
    pub fn physical_name(&mut self) -> Expr {
        let stack = self.inputs.supply(Supplied::StackName);
        let member = self.frame.instances.key().into_iter().flat_map(|key| [Expr::text("-"), key]);
        Expr::template([stack, Expr::text(format!("-{}", self.frame.name))].into_iter().chain(member))
    }

    pub fn generated_name(&mut self) -> Expr {
        let cause = format!("`{0}` is named <stack>-{0}, without the random tail that Heat adds", self.frame.name);
        self.report(Diagnostic::note(Code::GeneratedName, Span::NONE, cause));
        self.physical_name()
    }

    /// Heat merges these over the other properties. The provider sends what has no argument of its own as text.
    fn write_value_specs(&mut self, arguments: &[&str], given: &Given, body: &mut Body) {
        let specs = given.lower(self);
        self.refuse_config(&specs);
        let not_text = |span| {
            Diagnostic::loss(Code::UnsupportedValue, span, "the provider's `value_specs` holds no lists or maps")
                .cure("set it on the resource by hand after the first run")
                .stand_in(StandIn::DropProperties)
        };
        let Some(entries) = specs.as_map() else {
            if !specs.is_null() {
                let as_text =
                    specs.clone().through(Function::Values).each("spec", |spec| spec.through(Function::ToString));
                self.insist(as_text.through(Function::Can), "Must hold no lists or maps.", not_text(specs.span));
                body.set("value_specs", specs);
            }
            return;
        };
        let mut rest =
            body.remove("value_specs").and_then(|specs| specs.as_map().map(<[Entry]>::to_vec)).unwrap_or_default();
        for entry in entries {
            match (entry.key.as_text(), entry.value.ty().non_null()) {
                (Some(name @ "binding:profile"), _) if arguments.contains(&name) => {
                    body.set_in("binding", "profile", entry.value.clone().through(Function::JsonEncode));
                }
                (Some(name), ty) if arguments.contains(&name) => {
                    let is_flag =
                        ty.is_text() && entry.value.as_text().is_some_and(|text| ["True", "False"].contains(&text));
                    let value =
                        if is_flag { Expr::bool(entry.value.as_text() == Some("True")) } else { entry.value.clone() };
                    body.remove(name);
                    body.set(name, value.commented(entry.key.comments.clone()));
                }
                (_, Type::List(_) | Type::Map(_) | Type::Object(_)) => self.report(not_text(entry.key.span)),
                _ => rest.push(entry.clone()),
            }
        }
        if !rest.is_empty() {
            body.set("value_specs", Expr::from(ExprKind::Map(rest)).commented(given.comments.clone()));
        }
    }

    /// A table's attribute of `instance`, or `None` if code must build it.
    pub fn table_attribute(&mut self, attribute: &Attribute, instance: &Expr) -> Option<Expr> {
        let read = |ty| instance.clone().attribute(attribute.provider).typed(ty);
        Some(match attribute.form {
            Form::Text => read(Type::Text),
            Form::Id => read(Type::Id),
            Form::Number => read(Type::Number),
            Form::Bool => read(Type::Bool),
            Form::TextList => read(Type::list(Type::Text)),
            Form::TextMap => read(Type::map(Type::Text)),
            Form::TextSet => read(Type::list(Type::Text)).through(Function::ToList),
            Form::OptionalText => null_if_empty(read(Type::Text)),
            Form::NumberAsText => read(Type::Number).through(Function::ToString),
            Form::BoolAsText => functions::python_text(read(Type::Bool), self),
            Form::ChildId => {
                Expr::call(Function::Split, [Expr::text("/"), read(Type::Text)]).index(Expr::integer(1)).typed(Type::Id)
            }
            Form::Block => read(Type::list(Type::Any)).through(Function::One),
            Form::Structural => return None,
        })
    }
}

pub fn null_if_empty(text: Expr) -> Expr {
    text.clone().differs(Expr::text("")).choose(text, Expr::null())
}

pub fn respell(value: Expr, pairs: &[(&str, &str)]) -> Expr {
    pairs.iter().rev().fold(value.clone(), |otherwise, (heat, provider)| {
        value.clone().equals(Expr::text(*heat)).choose(Expr::text(*provider), otherwise)
    })
}
