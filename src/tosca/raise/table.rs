//! Reads the catalog's rows backwards.

use std::rc::Rc;

use super::fields::{Fields, Properties};
use super::node::guarded_count;
use super::scope::Scope;
use super::services;
use crate::catalog::huawei::{self, Absent, Mapping, Property, Target};
use crate::diagnostics::{Code, Span};
use crate::model::{Expr, Repetition, Resource};
use crate::raising::Raising;
use crate::tosca::schema;

/// A node in the making, or one map in a list of its properties.
#[derive(Clone)]
pub struct Site {
    pub node: String,
    pub ty: &'static schema::Type,
    pub resource: Rc<Resource>,
}

impl Site {
    fn inner(&self, path: &str) -> Self {
        let ty = self.ty.property(path).and_then(schema::Property::data_type);
        Self { ty: ty.unwrap_or(self.ty), ..self.clone() }
    }
}

impl Scope<'_> {
    pub fn mapped(&mut self, site: &Site, mapping: &Mapping, fields: &mut Fields, properties: &mut Properties) {
        for (path, _) in mapping.fixed {
            fields.take(self, path);
        }
        for (name, _) in mapping.asked {
            let Some(value) = fields.take(self, name).filter(|value| self.asked_about(value).is_none()) else {
                continue;
            };
            self.drop_argument(value.span, format!("{} has no known property for `{name}`", mapping.node));
        }
        services::prepare(self, site, fields);
        self.rows(site, mapping.properties, fields, properties);
        services::structure(self, site, fields, properties);
        self.complete(site, mapping.properties, properties);
    }

    pub fn rows(&mut self, site: &Site, rows: &[Property], fields: &mut Fields, properties: &mut Properties) {
        for row in rows {
            match row.target {
                Target::Argument(path) => {
                    let value = fields.take(self, path);
                    self.property(site, row, value, properties);
                }
                Target::Json(argument, key) => {
                    self.open_document(fields, argument);
                    let value = fields.take(self, &format!("{argument}.{key}"));
                    self.property(site, row, value, properties);
                }
                Target::Blocks(name, inner) => {
                    let blocks = fields.blocks(self, name);
                    let maps: Vec<_> = blocks
                        .iter()
                        .map(|it| self.item(site, row, inner, Fields::new(it)).commented(it.comments.clone()))
                        .collect();
                    properties.set(row.name, Expr::list(maps));
                }
                // Such a resource is better off as a node of its own, where it can be one.
                Target::Resources { provider, fields: inner, .. }
                    if huawei::mappings().all(|other| other.provider != provider) =>
                {
                    let key = if let Some(Target::Argument(first)) = inner.first().map(|first| first.target) {
                        first
                    } else {
                        ""
                    };
                    let parts = self.parts(&site.resource, provider, key);
                    let maps: Vec<_> = parts.into_iter().map(|part| self.item(site, row, inner, part)).collect();
                    properties.set(row.name, Expr::list(maps));
                }
                Target::Count => {
                    if let Repetition::Count(count) = &site.resource.repetition {
                        properties.set(row.name, guarded_count(count).1);
                    }
                }
                Target::Only([value, ..])
                    if site.ty.property(row.name).is_some_and(|property| property.is_required) =>
                {
                    properties.set(row.name, Expr::from(*value));
                }
                Target::Resources { .. }
                | Target::Only(_)
                | Target::Implied
                | Target::Handling(_)
                | Target::Structural => {}
            }
        }
    }

    /// Makes the JSON in an argument one block.
    pub fn open_document(&mut self, fields: &mut Fields, argument: &str) {
        if fields.peek(argument).is_some_and(|value| value.as_list().is_none())
            && let Some(text) = fields.take(self, argument)
        {
            let document = self.decoded(&text).filter(|document| document.as_map().is_some());
            let cause = "AOS needs the keys of this document one by one";
            let document = document
                .unwrap_or_else(|| self.lose(Code::UnsupportedValue, text.span, cause, "write it with `jsonencode`"));
            fields.put(argument, Expr::list([document.at(text.span)]));
        }
    }

    fn item(&mut self, site: &Site, row: &Property, rows: &[Property], mut fields: Fields) -> Expr {
        let (site, span, mut properties) = (site.inner(row.name), fields.span, Properties::default());
        self.rows(&site, rows, &mut fields, &mut properties);
        fields.finish(self, &format!("`{}`", row.name));
        self.complete(&site, rows, &mut properties);
        Expr::from(properties).at(span)
    }

    fn property(&mut self, site: &Site, row: &Property, value: Option<Expr>, properties: &mut Properties) {
        if let Some(value) = value.and_then(|value| self.said(site, row.name, value, properties)) {
            self.set_converted(site, row, value, properties);
        }
    }

    /// `None` for the input that lowering added because this node left the property out.
    pub fn said(&self, site: &Site, path: &str, value: Expr, properties: &mut Properties) -> Option<Expr> {
        let is_unsaid = self.asked_about(&value).is_some_and(|node| node == site.node);
        properties.unsaid.extend(is_unsaid.then(|| path.to_owned()));
        (!is_unsaid).then_some(value)
    }

    /// Adds an input for each property that AOS needs and the source does not say.
    pub fn complete(&mut self, site: &Site, rows: &[Property], properties: &mut Properties) {
        for row in rows {
            let Some(property) = site.ty.property(row.name).filter(|_| !properties.covers(row.name)) else { continue };
            let has_parent = row.name.rsplit_once('.').is_none_or(|(parent, _)| properties.get(parent).is_some());
            let is_due = row.with.is_none_or(|other| properties.covers(other))
                && row.without.is_none_or(|other| !properties.covers(other));
            let is_needed = match row.absent {
                Absent::Asked => is_due,
                Absent::Nothing => property.is_required && has_parent,
                Absent::Noted(_) => {
                    self.note(
                        Code::Handling,
                        Span::NONE,
                        format!("without `{}`, AOS sets none, where the provider has a default", row.name),
                    );
                    false
                }
                Absent::Default(_) | Absent::GeneratedName | Absent::StackCluster | Absent::StackNamespace => false,
            };
            if is_needed && property.form.kind.is_scalar() {
                properties.set(row.name, self.ask(site, row.name));
            }
        }
    }
}
