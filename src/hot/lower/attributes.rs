//! `get_resource` and `get_attr`.

use std::rc::Rc;

use super::frame::Frame;
use super::functions;
use super::resource::{Built, Handle, Subject};
use super::scope::Scope;
use super::{scaling, services};
use crate::catalog::Form;
use crate::catalog::neutron::FLOATING_IP;
use crate::catalog::nova::SERVER;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, Type};

/// A `get_attr` on one resource or member.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The name of the resource.
    pub resource: &'a str,
    pub attribute: &'a str,
    pub path: &'a [Expr],
    pub span: Span,
}

impl Scope<'_> {
    fn handle(&mut self, name: &str, span: Span) -> Option<Rc<Handle>> {
        if !self.template.resources.contains_key(name) {
            self.dangling(Code::UnknownResource, "resource", name, span);
        } else if !self.handles.contains_key(name) {
            let cause = format!("`{name}` and `{}` wait for each other", self.frame.name);
            self.lose(Code::Cycle, span, cause, "remove one of the references");
        }
        self.handles.get(name).cloned()
    }

    pub fn resource_id(&mut self, name: &str, span: Span) -> Expr {
        let Some(handle) = self.handle(name, span) else { return Expr::gap() };
        match (&handle.removed, &handle.subject) {
            (Some(_), Subject::Missing) | (None, _) => self.member_id(name, &handle, span),
            (Some(_), _) => {
                self.inexact(span, format!("the id of `{name}` is that of a stack, and there is none"), Expr::null())
            }
        }
    }

    pub fn resource_attribute(&mut self, name: &str, path: Vec<Expr>, span: Span) -> Expr {
        let Some(handle) = self.handle(name, span) else { return Expr::gap() };
        if matches!(handle.subject, Subject::Missing) {
            return Expr::gap();
        }
        let Some((attribute, path)) = path.split_first() else {
            return self.all_attributes(name, &handle, span);
        };
        let Some(attribute) = attribute.as_text() else {
            let cause = "Terraform cannot read an attribute by a computed name";
            return self.lose(Code::UnsupportedAttribute, span, cause, "write the name out, and choose with `if`");
        };
        let query = Query { resource: name, attribute, path, span };
        let scales = self.template.resources.get(name).is_some_and(|found| scaling::is_group(&found.definition));
        match &handle.removed {
            Some(removed) if scales => self.scaling_attribute(&handle, removed, query),
            Some(removed) => self.group_attribute(&handle, removed, query),
            None => self.member_attribute(&handle, query),
        }
    }

    /// A nested template's outputs are all its attributes. Of any other type Terraform has only some.
    fn all_attributes(&mut self, name: &str, handle: &Handle, span: Span) -> Expr {
        let names: Vec<String> = match (&handle.subject, &handle.removed) {
            (Subject::Module { callee, .. }, None) => callee.interface.outputs.keys().cloned().collect(),
            (Subject::Computed(computed), None) => vec![computed.attribute.to_owned()],
            (Subject::Built(built), None) => built.mapping.attributes.iter().map(|each| each.heat.to_owned()).collect(),
            (Subject::Offered(offered), None) => {
                offered.attributes.iter().map(|(name, _)| (*name).to_owned()).collect()
            }
            _ => Vec::new(),
        };
        let read = |attribute: &String| {
            (attribute.clone(), self.member_attribute(handle, Query { resource: name, attribute, path: &[], span }))
        };
        let all = Expr::object(names.iter().map(read).collect::<Vec<_>>());
        match (&handle.subject, &handle.removed) {
            (Subject::Module { .. } | Subject::Computed(_), None) => all,
            _ => self.inexact(span, format!("Terraform does not have all attributes of `{name}`"), all),
        }
    }

    /// Does `work` as if for the resource behind `handle`, so that what it looks up is repeated as that resource is.
    fn on_behalf_of<T>(&mut self, name: &str, handle: &Handle, work: impl FnOnce(&mut Self) -> T) -> T {
        let label = self.labels.get(name).cloned().unwrap_or_default();
        let frame = Frame { instances: handle.instances.clone(), ..Frame::new(name, &label, self.frame.span) };
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        let inner = std::mem::replace(&mut self.frame, outer);
        self.frame.inexact.extend(inner.inexact);
        if handle.removed.is_none() {
            inner.checks.into_iter().for_each(|check| self.require(check));
        }
        result
    }

    pub fn member_id(&mut self, name: &str, handle: &Handle, span: Span) -> Expr {
        self.on_behalf_of(name, handle, |scope| match &handle.subject {
            Subject::Built(built) => match scope.table_attribute(&built.mapping.reference, &built.instance) {
                Some(id) => id,
                None => {
                    let nearest = built.instance.clone().attribute("id").typed(Type::Text);
                    scope.inexact(span, format!("Heat's id for `{name}` is not the provider's"), nearest)
                }
            },
            Subject::External { found: Some(found), .. } => found.instance.clone().attribute("id").typed(Type::Id),
            Subject::External { mapping, id, .. } if mapping.reference.form == Form::Id => id.clone().typed(Type::Id),
            Subject::External { id, .. } => id.clone(),
            Subject::Module { callee, instance, .. } => match callee.interface.outputs.get("OS::stack_id") {
                Some(port) => scope.read_output(instance, port),
                None => {
                    let cause = format!("the id of `{name}` is that of a stack, and there is none");
                    scope.inexact(span, cause, Expr::null())
                }
            },
            Subject::Computed(computed) => computed.id.clone().unwrap_or_else(|| scope.generated_name()),
            Subject::Offered(offered) => offered.id.clone().unwrap_or_else(|| {
                scope.inexact(span, format!("the id of `{name}` is Heat's own, and there is none"), Expr::null())
            }),
            Subject::Dropped(stand_in) => scope.dropped(*stand_in, &format!("the id of `{name}`"), span),
            Subject::Lost(_) => {
                scope.inexact(span, format!("the id of `{name}` is Heat's own, and there is none"), Expr::null())
            }
            Subject::Nothing => scope.random_id(&scope.frame.label.clone()),
            Subject::Missing => Expr::gap(),
        })
    }

    pub fn member_attribute(&mut self, handle: &Handle, query: Query) -> Expr {
        let found = self.on_behalf_of(query.resource, handle, |scope| match &handle.subject {
            Subject::Built(built) => scope.built_attribute(built, query),
            Subject::External { mapping, id, .. }
                if mapping.provider == FLOATING_IP && ["floating_ip_address", "ip"].contains(&query.attribute) =>
            {
                Some(services::floating_address(scope, id.clone()))
            }
            Subject::External { found, .. } => scope.external_attribute(found.as_ref()?, query),
            Subject::Module { template, callee, instance } => {
                scope.module_attribute(*template, callee, instance, query)
            }
            Subject::Computed(computed) if computed.attribute == query.attribute => {
                scope.frame.inexact.extend(computed.inexact.iter().cloned());
                Some(scope.follow(computed.value.clone(), query.path))
            }
            Subject::Computed(_) => None,
            Subject::Offered(offered) => {
                Some(scope.follow(offered.attribute(query.attribute, query.path)?, query.path))
            }
            Subject::Dropped(stand_in) => {
                Some(scope.dropped(*stand_in, &format!("`{}` of `{}`", query.attribute, query.resource), query.span))
            }
            Subject::Lost(lost) => {
                let nearest = if query.path.is_empty() { lost.nearest.clone() } else { Expr::null() };
                Some(scope.only_near(Diagnostic { span: query.span, ..lost.loss.clone() }, nearest))
            }
            Subject::Nothing => Some(Expr::null()),
            Subject::Missing => Some(Expr::gap()),
        });
        found.unwrap_or_else(|| {
            let field =
                query.path.first().and_then(Expr::as_text).filter(|_| matches!(handle.subject, Subject::Offered(_)));
            let field = field.map(|field| format!(".{field}")).unwrap_or_default();
            let cause = format!("Terraform has nothing equal to `{}{field}` of `{}`", query.attribute, query.resource);
            self.inexact(query.span, cause, Expr::null())
        })
    }

    fn dropped(&mut self, stand_in: StandIn, what: &str, span: Span) -> Expr {
        let cause = format!("{what} goes with that resource: empty text takes its place");
        self.report(Diagnostic::loss(Code::UnsupportedAttribute, span, cause).stand_in(stand_in));
        Expr::text("")
    }

    pub fn follow(&mut self, value: Expr, path: &[Expr]) -> Expr {
        functions::attribute_path(value, path.to_vec(), self)
    }

    fn built_attribute(&mut self, built: &Built, query: Query) -> Option<Expr> {
        // `show` is the service's own record, whose fields are mostly the attributes again.
        if let ("show", Some((field, path))) = (query.attribute, query.path.split_first()) {
            return match field.as_text()? {
                "id" if built.mapping.reference.form == Form::Id => {
                    self.table_attribute(&built.mapping.reference, &built.instance)
                }
                attribute if built.mapping.heat.starts_with("OS::Neutron::") || attribute == "name" => {
                    self.built_attribute(built, Query { attribute, path, ..query })
                }
                _ => None,
            };
        }
        let row = built.mapping.attributes.iter().find(|row| row.heat == query.attribute);
        match row.and_then(|row| self.table_attribute(row, &built.instance)) {
            Some(value) => Some(self.follow(value, query.path)),
            None => (services::structure(built.mapping)?.attribute)(self, built, query),
        }
    }

    /// A data source has its resource's plain text attributes, and a server's interfaces.
    fn external_attribute(&mut self, found: &Built, query: Query) -> Option<Expr> {
        let row = found.mapping.attributes.iter().find(|row| row.heat == query.attribute)?;
        let is_read = matches!(row.form, Form::Text | Form::Id)
            || (row.form == Form::Structural && found.mapping.provider == SERVER);
        if is_read { self.built_attribute(found, query) } else { None }
    }
}
