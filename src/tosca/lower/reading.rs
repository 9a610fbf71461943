//! `get_attribute` and `get_reference`.

use super::scope::Scope;
use super::values::{Want, step};
use crate::catalog::huawei::Form;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::maps::IndexMap;
use crate::model::{Expr, Function as Plain, Party, Type};
use crate::tosca::schema::{self, Extent, Kind};
use crate::tosca::template::{Call, Function, NESTED_STACK, Node, Term};

const ID: &str = "refID";
const NAME: &str = "refName";

/// What a node became, for those that need it.
#[derive(Default)]
pub struct Built {
    /// What to wait for, the node's own resource first.
    pub parties: Vec<Party>,
    pub copies: Copies,
    /// `None` for a gap.
    pub attributes: Option<IndexMap<String, Source>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Copies {
    #[default]
    One,
    /// One or none.
    Optional,
    Several,
    /// As many as an input says.
    Varying,
}

/// Where an attribute comes from.
#[derive(Clone)]
pub enum Source {
    Path {
        base: Expr,
        path: String,
        form: Form,
        ty: Type,
    },
    /// The node lacks what the attribute tells of.
    Empty,
}

/// `base.a[0].b` for the path `a.0.b`.
pub fn follow(base: Expr, path: &str) -> Expr {
    path.split('.').fold(base, |base, name| step(base, name.parse().map_or_else(|_| Expr::text(name), Expr::integer)))
}

impl<'a> Scope<'a> {
    /// The node whose id the term is, with its name, if it has this type.
    pub fn identified(&self, term: &Term, type_name: &str) -> Option<(&'a str, &'a Node)> {
        let call = Call::of(term)?;
        let is_id = call.function == Function::GetReference || call.arguments.last()?.as_text() == Some(ID);
        let (name, node) = self.template.nodes.get_key_value(call.node()?.value)?;
        (is_id && node.type_name.value == type_name).then_some((name, node))
    }

    pub fn read(&mut self, call: &Call, want: Want) -> Expr {
        let Some(name) = call.node().map(|name| name.value) else { return Expr::gap() };
        let attributes = self.built.get(name).and_then(|built| Some((built.copies, built.attributes.as_ref()?)));
        let Some((node, (copies, attributes))) = self.template.nodes.get(name).zip(attributes) else {
            return Expr::gap();
        };
        let type_name = node.type_name.value.as_str();
        let is_named = want.key.to_lowercase().trim_end_matches('s').ends_with("name");
        let referred = if is_named { [NAME, want.key, ID] } else { [ID, want.key, NAME] };
        let referred = referred.into_iter().find(|name| attributes.contains_key(*name)).unwrap_or(ID);
        let written = call.name(1).map_or(referred, |attribute| attribute.value);
        let instead = want.instead.filter(|(ty, _)| *ty == type_name && matches!(written, ID | "neutron_subnet_id"));
        let attribute = instead.map_or(written, |(_, attribute)| attribute);
        let source = attributes.get(attribute).cloned();
        if call.function == Function::GetReference && want.key.is_empty() {
            self.note(
                call.span,
                format!("what `get_reference` gives here is not documented, so it is read as `{attribute}`"),
            );
        }
        let path = call.arguments.get(2..).unwrap_or_default();
        let want = if path.is_empty() { want } else { Want { form: Kind::Any.one(), ..want } };
        let value = match source {
            Some(Source::Path { base, path, form, ty }) => {
                self.gather(base, (&path, form, ty), copies, want, call.span)
            }
            Some(Source::Empty) => {
                let cause = format!("`{attribute}` is empty, since `{name}` has none");
                self.diagnostics.push(Diagnostic::warning(Code::NoEffect, call.span, cause).cure("read another node"));
                return Expr::text("");
            }
            None => return self.missing(type_name, attribute, want, call.span),
        };
        path.iter().fold(value, |base, key| step(base, self.value(key, Want::of(Kind::Any.one()))))
    }

    /// In AOS an attribute is one value for a node that builds one thing, and a list for one that builds several.
    fn gather(
        &mut self,
        base: Expr,
        (path, form, ty): (&str, Form, Type),
        copies: Copies,
        want: Want,
        span: Span,
    ) -> Expr {
        let each = |instance| follow(instance, path).typed(ty.clone());
        let is_single = want.is_scalar() || form != Form::List && !want.form.is_list;
        if copies == Copies::One {
            return if is_single || ty == Type::Any { each(base) } else { Expr::list([each(base)]) };
        }
        let all = base.typed(Type::list(Type::Any)).each("each", each).typed(Type::list(ty.clone()));
        match copies {
            Copies::Optional if is_single || ty == Type::Any => {
                self.note(span, "this is null when the node is skipped; what AOS gives then is not documented");
                all.through(Plain::One)
            }
            Copies::Several if want.is_scalar() => self.gap(
                Diagnostic::loss(
                    Code::UnsupportedValue,
                    span,
                    "the node builds several things, and one is wanted here",
                )
                .cure("choose one with `select`"),
            ),
            Copies::Varying if want.is_scalar() => all.through(Plain::One),
            Copies::Varying if is_single => all.clone().through(Plain::One).try_or(all).typed(Type::Any),
            _ => all,
        }
    }

    fn missing(&mut self, type_name: &str, attribute: &str, want: Want, span: Span) -> Expr {
        let ty = schema::element_type(type_name);
        let is_closed = |ty: &schema::Type| ty.attribute_extent == Extent::Complete || ty.name == NESTED_STACK;
        if ty.is_some_and(|ty| is_closed(ty) && !ty.attributes.contains(&attribute)) {
            return Expr::text("");
        }
        let cause = format!("the attribute `{attribute}` of {type_name} has no counterpart in Terraform");
        let loss = Diagnostic::loss(Code::UnsupportedAttribute, span, cause).cure("take the value from an input");
        if !want.is_output {
            return self.gap(loss);
        }
        self.diagnostics.push(loss.stand_in(StandIn::LooseOutputs));
        Expr::null()
    }
}
