//! What takes the place of a data source, or of a file that is not at hand.

use super::functions::Context;
use super::scope::Scope;
use super::table;
use crate::catalog::{self, objects};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Address, Expr, HeatFunction, Input, Mode, Reference, Resource, Sensitivity, Type};
use crate::raising::Raising;
pub use crate::raising::lookup::{Lookup, chain, follow};

pub const AUTH_SCOPE: &str = "openstack_identity_auth_scope_v3";

impl Scope<'_, '_> {
    /// An attribute of a look-up, in a place where Heat does not find the object by itself.
    pub fn looked_up(&mut self, whole: &Expr, lookup: Lookup, path: &[Expr], span: Span) -> Expr {
        let Some((name, rest)) = path.split_first().and_then(|(name, rest)| Some((name.as_text()?, rest))) else {
            let cause = format!("Heat has no value for the whole of `{}`", lookup.label);
            return self.lose(Code::UnsupportedAttribute, span, cause, "name the attributes that are needed");
        };
        if lookup.type_name == AUTH_SCOPE && name == "project_id" {
            return super::scope::get_param("OS::project_id").typed(Type::Text);
        }
        let readable = objects::READABLE.iter().find(|object| object.resource == lookup.type_name);
        let id_argument = readable.and_then(|object| object.id_argument);
        let given = if name == "id" { id_argument.unwrap_or(name) } else { name };
        if let Some(value) = lookup.get(given).filter(|_| !lookup.has_other(&[given])) {
            return self.translate(follow(value.clone(), rest));
        }
        let id = id_argument.filter(|name| !lookup.has_other(&[name])).and_then(|name| lookup.get(name));
        if let Some(value) = id.and_then(|id| self.read_external(whole, lookup, id, path)) {
            return value;
        }

        let cause = format!("Heat cannot look up the `{name}` of {} `{}`", lookup.type_name, lookup.label);
        let loss = Diagnostic::loss(Code::UnsupportedType, whole.span.or(span), cause).cure("make it a variable");
        if whole.references().any(Reference::is_built) {
            let cause = format!("{}, and no parameter can tell it before the stack is built", loss.cause);
            return self.inexact(loss.span, cause, Expr::null());
        }
        if !whole.is_closed() {
            self.report(loss.cure("look up one object for all instances, or pass a list of ids as a variable"));
            return Expr::gap().at(span);
        }
        self.report(loss.stand_in(StandIn::LookupAsInput));
        let ty = match table::mapping_for(lookup.type_name).and_then(|mapping| table::attribute_type(mapping, name)) {
            _ if !rest.is_empty() => Type::Any,
            Some(ty) => ty,
            None if name.ends_with('s') && !name.ends_with("ss") && name != "status" => Type::Any,
            None => Type::Text,
        };
        let kind = lookup.type_name.trim_start_matches("openstack_");
        let description =
            Some(format!("The {name} of the {kind} that Terraform looked up{}", self.inputs.criteria::<Self>(lookup)));
        let is_secret = catalog::sensitive_attributes(lookup.type_name).contains(&name);
        let sensitivity = if is_secret { Sensitivity::Secret } else { Sensitivity::Plain };
        let input =
            Input { description, sensitivity, ..Input::new(format!("{}_{name}", lookup.label), ty, whole.span) };
        follow(self.inputs.add(input, whole.clone().attribute(name)), rest)
    }

    /// Reads an object that is given by its id through a resource with `external_id`.
    fn read_external(&mut self, whole: &Expr, lookup: Lookup, id: &Expr, path: &[Expr]) -> Option<Expr> {
        let mapping: &catalog::Mapping = table::mapping_for(lookup.type_name)?;
        if !id.is_closed() || id.references().any(|read| !matches!(read, Reference::Input(_))) {
            return None;
        }
        let found = Resource::new(Address::new(Mode::Data, lookup.type_name, lookup.label), whole.span);
        self.attribute(&found, &Reference::SelfValue.into(), path)?;
        let instance = self.add_resource(whole.clone(), lookup.label, |scope| {
            let resource = super::template::builtin(scope, mapping.heat, Expr::object::<&str>([]), whole.span);
            crate::hot::template::Resource { external_id: Some(scope.express(id.clone())), ..resource }
        });
        self.attribute(&found, &instance, path)
    }

    /// The content of a file that does not travel with the stack.
    pub fn file_as_input(&mut self, call: &Expr, path: &Expr) -> Expr {
        let cause = "Heat cannot read this file: it is not among the configuration's, or its path is computed";
        let loss = Diagnostic::loss(Code::OutsideRoot, call.span, cause).cure("pass its content as a variable");
        if !path.is_closed() || path.references().any(Reference::is_built) {
            self.report(loss);
            return Expr::gap().at(call.span);
        }
        self.report(loss.stand_in(StandIn::FileAsInput));
        let (input, path) = self.inputs.for_file(path, call.span);
        self.inputs.add(input, Expr::heat(HeatFunction::GetParam, [path]))
    }
}
