//! Hands out a resource's properties one by one, and reports those that nobody took.

use super::coerce::fits;
use super::expression::fill_in;
use super::functions::{self, Context};
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::schema::{self, Shape};
use crate::maps::{HashSet, IndexMap};
use crate::model::{Comments, Entry, Expr, ExprKind, For, Function, HeatFunction, Type, Value};

/// A value is lowered as late as possible, since its written form shows its structure best.
#[derive(Clone, Debug)]
pub enum Operand {
    Written(Expr),
    Lowered(Expr),
}

/// One property with the schema of what it holds.
#[derive(Clone, Debug)]
pub struct Given {
    pub name: String,
    pub value: Operand,
    pub schema: Option<&'static schema::Property>,
    /// The span of its name.
    pub span: Span,
    pub comments: Comments,
}

/// The properties of a resource, or the fields of a map among them.
#[derive(Debug)]
pub struct Properties {
    source: Source,
    schema: Option<&'static schema::Properties>,
}

#[derive(Debug)]
enum Source {
    /// Those not yet taken.
    Entries(IndexMap<String, Given>),
    Computed {
        map: Expr,
        taken: HashSet<String>,
    },
}

impl Scope<'_> {
    /// The lowered value, with `absent` where an `if` removes it.
    pub fn operand_or(&mut self, operand: &Operand, absent: &Expr) -> Expr {
        let value = match operand {
            Operand::Lowered(value) => return value.clone(),
            Operand::Written(written) => {
                self.free_variables();
                self.expression(&fill_in(written, absent))
            }
        };
        match (self.frame.placeholder.clone(), self.frame.instances.key()) {
            (Some(placeholder), Some(key)) => {
                let span = value.span;
                functions::replace_in_values(value, &placeholder, &key, self).at(span)
            }
            _ => value,
        }
    }

    pub fn operand(&mut self, operand: &Operand) -> Expr {
        self.operand_or(operand, &Expr::null())
    }
}

impl Given {
    /// The schema of its fields, or of those of its items.
    pub fn fields(&self) -> Option<&'static schema::Properties> {
        let mut shape = &self.schema?.shape;
        if let Shape::List(Some(item)) = shape {
            shape = &item.shape;
        }
        if let Shape::Map(fields) = shape { fields.as_ref() } else { None }
    }

    /// Its value as Heat converts it, which may stand for a config.
    pub fn lower(&self, scope: &mut Scope) -> Expr {
        let value = scope.operand(&self.value);
        let span = value.span.or(self.span);
        let converted = match self.schema {
            Some(schema) if !fits(&value, schema) => {
                let cause = format!("`{}` cannot take this value", self.name);
                scope.lose(Code::BadValue, span, cause, "give a value of the property's type")
            }
            Some(schema) => scope.coerce(value, &schema.shape),
            None => value,
        };
        converted.at(span).commented(self.comments.clone())
    }
}

impl Properties {
    pub fn new(scope: &mut Scope, map: &Operand, schema: Option<&'static schema::Properties>) -> Self {
        let written = if let Operand::Written(written) = map { written_entries(written) } else { None };
        let (entries, wrap): (_, fn(Expr) -> Operand) = match written {
            Some(entries) => (entries, Operand::Written),
            None => {
                let map = scope.operand(map);
                match &map.kind {
                    ExprKind::Null | ExprKind::Gap => (Vec::new(), Operand::Lowered),
                    ExprKind::Map(entries) if has_literal_keys(entries) => (entries.clone(), Operand::Lowered),
                    _ => {
                        let map = if map.as_reference().is_some() {
                            map
                        } else {
                            scope.share(&format!("{}_settings", scope.frame.label), map)
                        };
                        return Self { source: Source::Computed { map, taken: HashSet::default() }, schema };
                    }
                }
            }
        };
        let mut given = IndexMap::with_capacity_and_hasher(entries.len(), Default::default());
        for Entry { key, value } in entries {
            let spelt = key.as_text().unwrap_or_default();
            let name = schema.and_then(|schema| schema.get(spelt)?.replaced_by).unwrap_or(spelt).to_owned();
            if value.is_null() && given.contains_key(&name) {
                continue;
            }
            let schema = schema.and_then(|schema| schema.get(name.as_str()));
            given.insert(
                name.clone(),
                Given { name, value: wrap(value), schema, span: key.span, comments: key.comments },
            );
        }
        Self { source: Source::Entries(given), schema }
    }

    /// Takes a property whose structure the caller wants to see.
    pub fn take_given(&mut self, scope: &mut Scope, name: &str) -> Option<Given> {
        let schema = self.schema.and_then(|schema| schema.get(name));
        let (map, taken) = match &mut self.source {
            Source::Entries(entries) => return entries.shift_remove(name),
            Source::Computed { map, taken } => (map.clone(), taken),
        };
        let old_spellings = self.schema.into_iter().flatten().filter(|(_, old)| old.replaced_by == Some(name));
        let spellings = old_spellings.map(|(old, _)| *old).filter(|old| is_seen(scope, &map, old));
        let mut spellings: Vec<&str> = [name].into_iter().chain(spellings).collect();
        if !taken.insert(name.to_owned()) {
            return None;
        }
        taken.extend(spellings.iter().map(|spelling| (*spelling).to_owned()));
        let value = match map.ty() {
            Type::Object(fields) => {
                spellings.retain(|spelling| fields.contains_key(*spelling));
                map.clone().attribute(spellings.first()?)
            }
            _ => {
                let tries = spellings.iter().map(|spelling| map.clone().attribute(spelling));
                let ty = schema.map_or(Type::Any, |schema| super::coerce::type_of(&schema.shape).or_null());
                Expr::call(Function::Try, tries.chain([Expr::null()])).typed(ty)
            }
        };
        Some(Given {
            name: name.to_owned(),
            value: Operand::Lowered(value),
            schema,
            span: map.span,
            comments: Comments::new(),
        })
    }

    /// Takes a property's value, unless it is absent or plainly null.
    pub fn take(&mut self, scope: &mut Scope, name: &str) -> Option<Expr> {
        let value = self.take_config(scope, name)?;
        scope.refuse_config(&value);
        Some(value)
    }

    /// The same where Heat puts a config's text in place of its id.
    pub fn take_config(&mut self, scope: &mut Scope, name: &str) -> Option<Expr> {
        Some(self.take_given(scope, name)?.lower(scope)).filter(|value| !value.is_null())
    }

    pub fn is_required(&self, name: &str) -> bool {
        self.schema.and_then(|schema| schema.get(name)).is_some_and(|property| property.required)
    }

    /// Reports each required property that is missing, for a type whose properties Heat does not check.
    pub fn demand_required(&self, scope: &mut Scope) {
        let Source::Entries(entries) = &self.source else { return };
        let required = self.schema.into_iter().flatten().filter(|(_, property)| property.required);
        for (name, _) in required.filter(|(name, _)| !entries.contains_key(**name)) {
            scope.lose(Code::MissingProperty, Span::NONE, format!("`{name}` is missing"), "give it");
        }
    }

    /// Gives a property that the template leaves out.
    pub fn default_to(&mut self, name: &str, value: Expr) {
        let schema = self.schema.and_then(|schema| schema.get(name));
        if let (Source::Entries(entries), Some(_)) = (&mut self.source, schema) {
            let given = Given {
                name: name.to_owned(),
                value: Operand::Lowered(value),
                schema,
                span: Span::NONE,
                comments: Comments::new(),
            };
            entries.entry(name.to_owned()).or_insert(given);
        }
    }

    /// Whether the template gives this property. A computed map does if one of its known values does.
    pub fn has(&self, scope: &Scope, name: &str) -> bool {
        match &self.source {
            Source::Entries(entries) => entries.contains_key(name),
            Source::Computed { map, .. } => match map.ty() {
                Type::Object(fields) => fields.contains_key(name),
                _ => is_seen(scope, map, name),
            },
        }
    }

    /// Takes a property that is costly to allow for: [`Self::finish`] refuses it in a computed map that lacks it so far.
    pub fn take_rare(&mut self, scope: &mut Scope, name: &str) -> Option<Expr> {
        if self.has(scope, name) { self.take(scope, name) } else { None }
    }

    /// The same for a property whose structure the caller wants to see.
    pub fn take_given_rare(&mut self, scope: &mut Scope, name: &str) -> Option<Given> {
        if self.has(scope, name) { self.take_given(scope, name) } else { None }
    }

    /// Takes all that is left, for a resource whose properties another one reads.
    pub fn take_all(&mut self) {
        self.source = Source::Entries(IndexMap::default());
    }

    /// Reports each property that was not taken and that asks for something.
    pub fn finish(self, scope: &mut Scope) {
        match self.source {
            Source::Entries(entries) => entries.values().for_each(|given| refuse(scope, given)),
            Source::Computed { map, taken } => {
                let mut others: Vec<&str> = self.schema.into_iter().flatten().map(|(name, _)| *name).collect();
                others.retain(|name| !taken.contains(*name));
                if let Type::Object(fields) = map.ty() {
                    for name in others.into_iter().filter(|name| fields.contains_key(*name)) {
                        let schema = self.schema.and_then(|schema| schema.get(name));
                        let value = Operand::Lowered(map.clone().attribute(name));
                        refuse(
                            scope,
                            &Given { name: name.to_owned(), value, schema, span: map.span, comments: Comments::new() },
                        );
                    }
                } else if !others.is_empty() {
                    let field = scope.variable("field");
                    let is_unset =
                        map.clone().index(Expr::bound(&field, Type::Text)).try_or(Expr::null()).equals(Expr::null());
                    let all = For::list(&field, Expr::list(others.iter().copied().map(Expr::text)), is_unset);
                    let names = others.join(", ");
                    let cause = format!("in a computed map, these have no counterpart: {names}");
                    let loss = Diagnostic::loss(Code::UnsupportedProperty, map.span, cause)
                        .cure("write the map out in the template");
                    scope.insist(Expr::from(all).through(Function::AllTrue), &format!("Must not set {names}."), loss);
                }
            }
        }
    }
}

fn is_seen(scope: &Scope, map: &Expr, name: &str) -> bool {
    let holds = |value: &Value| value.as_map().and_then(|map| map.get(name)).is_some_and(|field| *field != Value::Null);
    scope.known_values(map).iter().any(holds)
}

/// A property without a counterpart is harmless only while it is empty or has its default.
pub fn refuse(scope: &mut Scope, given: &Given) {
    let value = given.lower(scope);
    let default = given.schema.and_then(|schema| schema.default.clone());
    let is_harmless = |known: &Value| match known {
        Value::Null => true,
        _ if Some(known) == default.as_ref() => true,
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty() && default.is_none(),
        Value::Map(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) | Value::Unknown => false,
    };
    let name = &given.name;
    let loss =
        Diagnostic::loss(Code::UnsupportedProperty, given.span, format!("the provider has nothing for `{name}`"))
            .cure("remove the property")
            .stand_in(StandIn::DropProperties);
    let known = scope.known_values(&value);
    match known.first() {
        _ if value.has_gap() => {}
        Some(first) if known.iter().all(|each| is_harmless(each) && each == first) => {
            let stays = match first {
                Value::List(_) | Value::Map(_) => {
                    value.through(Function::JsonEncode).equals(Expr::from(first.clone()).through(Function::JsonEncode))
                }
                _ => value.equals(first.clone().into()),
            };
            scope.insist(stays, &format!("Must leave {name} as it is by default."), loss);
        }
        None => {}
        Some(_) => scope.report(loss),
    }
}

fn has_literal_keys(entries: &[Entry]) -> bool {
    entries.iter().all(|entry| entry.key.as_text().is_some())
}

/// The entries of a map written in place. An `if` between such maps becomes an `if` in each entry.
fn written_entries(map: &Expr) -> Option<Vec<Entry>> {
    let choice = |arguments| Expr::from(ExprKind::Heat(HeatFunction::If, arguments)).at(map.span);
    match &map.kind {
        ExprKind::Null => Some(Vec::new()),
        ExprKind::Map(entries) if has_literal_keys(entries) => Some(entries.clone()),
        ExprKind::Heat(HeatFunction::If, arguments) => {
            let condition = arguments.first()?;
            let then = written_entries(arguments.get(1)?)?;
            let mut otherwise = arguments.get(2).map_or(Some(Vec::new()), written_entries)?;
            let mut entries = Vec::new();
            for Entry { key, value } in then {
                let other =
                    otherwise.iter().position(|other| other.key == key).map(|place| otherwise.remove(place).value);
                entries
                    .push(Entry { key, value: choice([condition.clone(), value].into_iter().chain(other).collect()) });
            }
            let opposite = Expr::from(ExprKind::Heat(HeatFunction::Not, vec![condition.clone()]));
            let only_otherwise = |Entry { key, value }| Entry { key, value: choice(vec![opposite.clone(), value]) };
            entries.extend(otherwise.into_iter().map(only_otherwise));
            Some(entries)
        }
        _ => None,
    }
}
