//! What is known while one module becomes one template.

use std::rc::Rc;

use super::calls::{Callee, Library};
use super::functions::{self, Context};
use super::inputs::Inputs;
use super::simplify::constant;
use crate::diagnostics::{Diagnostic, Diagnostics, Span};
use crate::hot::template;
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{Address, Expr, ExprKind, HeatFunction, Input, Item, Local, Mode, Reference, Resource, Type, Value};
use crate::raising::Raising;
pub use crate::raising::unused;

pub struct Scope<'a, 'stack> {
    pub library: &'a mut Library<'stack>,
    pub inputs: Inputs,
    /// The module's locals, written out. They lend their names to conditions and configs.
    pub locals: Vec<Local>,
    /// The resources and calls that the passes have left.
    pub items: IndexMap<Reference, Rc<Item>>,
    /// What each is called in the template.
    pub names: HashMap<Reference, String>,
    pub callees: HashMap<Reference, Rc<Callee>>,
    /// Each resource whose attributes are read, with each of those.
    pub read: HashSet<(Reference, String)>,
    pub added: Vec<Added>,

    /// The name of the resource or output in hand.
    pub name: String,
    /// Its place, for what has no place of its own.
    pub span: Span,
    /// The provider's type for it.
    pub type_name: String,
    pub is_in_output: bool,
    /// What stands for the index, if it is a group, and else nothing.
    pub index_variable: String,
    /// What holds wherever the expression in hand is evaluated.
    pub guards: Vec<Expr>,
    /// What it reads in Terraform, and may no longer read in HOT.
    pub waits: Vec<Reference>,
    /// Why a value in it is only near Terraform's.
    pub inexact: Vec<Diagnostic>,
    /// How deep in it the expression in hand lies.
    pub depth: usize,
}

/// A resource that is a mere value in Terraform: a config, or an existing object whose attributes are read.
pub struct Added {
    pub name: String,
    source: Expr,
    /// `None` once it has its place in the template.
    resource: Option<template::Resource>,
}

pub fn get_param(name: &str) -> Expr {
    Expr::heat(HeatFunction::GetParam, [Expr::text(name)])
}

impl<'a, 'stack> Scope<'a, 'stack> {
    pub fn new(library: &'a mut Library<'stack>, inputs: Inputs) -> Self {
        Self {
            library,
            inputs,
            locals: Vec::new(),
            items: IndexMap::default(),
            names: HashMap::default(),
            callees: HashMap::default(),
            read: HashSet::default(),
            added: Vec::new(),
            name: String::new(),
            span: Span::NONE,
            type_name: String::new(),
            is_in_output: false,
            index_variable: String::new(),
            guards: Vec::new(),
            waits: Vec::new(),
            inexact: Vec::new(),
            depth: 0,
        }
    }

    pub fn take_items(&mut self, items: Vec<Item>) -> Vec<Rc<Item>> {
        self.names
            .retain(|reference, _| matches!(reference, Reference::Resource(address) if address.mode == Mode::Data));
        self.names.extend(super::names::resource_names(&items, |name| self.inputs.declared.contains_key(name)));
        let items: Vec<_> = items.into_iter().map(Rc::new).collect();
        self.items = items.iter().filter_map(|item| Some((item.reference()?, Rc::clone(item)))).collect();
        items
    }

    /// Starts on a resource or an output.
    pub fn enter(&mut self, name: String, span: Span) {
        (self.name, self.span) = (name, span);
        self.guards.clear();
        self.waits.clear();
    }

    /// Whether the value holds the index of the group in hand, which is a placeholder until Heat fills it in.
    pub fn awaits_index(&self, value: &Expr) -> bool {
        let has_index = |text: &str| !self.index_variable.is_empty() && text.contains(&self.index_variable);
        value.ty().is_text() && value.descendants().filter_map(Expr::as_text).any(has_index)
    }

    pub fn reads(&self, resource: &Resource, attribute: &str) -> bool {
        self.read.contains(&(Reference::Resource(resource.address.clone()), attribute.to_owned()))
    }

    /// Refers to the resource that stands for `source`, which `make` makes when it is first needed.
    pub fn add_resource(
        &mut self,
        source: Expr,
        name: &str,
        make: impl FnOnce(&mut Self) -> template::Resource,
    ) -> Expr {
        let reference = |name: &str| Reference::Resource(Address::new(Mode::Data, "", name));
        if let Some(known) = self.added.iter().find(|added| added.source == source) {
            return reference(&known.name).into();
        }
        let name = unused(name, |name| {
            self.inputs.declared.contains_key(name) || self.names.values().any(|other| other == name)
        });
        self.names.insert(reference(&name), name.clone());
        let resource = Some(make(self));
        self.added.push(Added { name: name.clone(), source, resource });
        reference(&name).into()
    }

    /// Those that have been added since the last call.
    pub fn new_resources(&mut self) -> std::vec::IntoIter<(String, template::Resource)> {
        let new = self.added.iter_mut().filter_map(|added| Some((added.name.clone(), added.resource.take()?)));
        new.collect::<Vec<_>>().into_iter()
    }

    /// The HOT form of a value of the model.
    pub fn express(&mut self, value: Expr) -> Expr {
        let value = self.resolve(value);
        functions::express(&value, self)
    }

    /// The HOT form of a condition, if Heat's conditions can say it.
    pub fn condition(&mut self, test: &Expr) -> Option<Expr> {
        if test.references().any(Reference::is_built) {
            return None;
        }
        let test = self.resolve(test.clone());
        self.resolved_condition(&test)
    }

    pub fn resolved_condition(&mut self, test: &Expr) -> Option<Expr> {
        (!test.references().any(Reference::is_built)).then(|| functions::condition(test, self))?
    }
}

impl Raising for Scope<'_, '_> {
    const TOOL: &'static str = "Heat";
    const INPUT: &'static str = "parameter";
    const PROVIDER: &'static str = "openstack";

    fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    fn place(&mut self) -> &mut Span {
        &mut self.span
    }

    fn findings(&mut self) -> &mut Diagnostics {
        &mut self.library.diagnostics
    }
}

impl Context for Scope<'_, '_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.tell(diagnostic);
    }

    fn replace(&mut self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprKind::Reference(Reference::Input(name)) => Some(get_param(name)),
            ExprKind::Heat(HeatFunction::GetParam, name) if name.iter().all(|name| name.as_text().is_some()) => {
                Some(expr.clone())
            }
            _ => self.get(expr),
        }
    }

    fn definition(&self, _: &Reference) -> Option<Expr> {
        None
    }

    fn meets_empty_parameters(&self) -> bool {
        !self.inputs.is_root && !self.is_in_output
    }

    fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.declared.get(name)
    }

    fn type_of(&self, _: &Reference) -> Type {
        Type::Any
    }

    fn fold(&mut self, expr: &Expr) -> Option<Value> {
        constant(expr)
    }

    fn assumed(&self, expr: &Expr) -> Value {
        self.inputs.known(expr)
    }

    fn is_validated(&self) -> bool {
        !self.is_in_output
    }

    fn fix(&mut self, expr: &Expr) -> Option<Value> {
        self.inputs.fix(expr, expr.span.or(self.span))
    }
}
