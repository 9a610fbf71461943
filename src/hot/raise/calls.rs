//! A module as a nested template, and its call as a resource of that type.

use std::rc::Rc;

use super::functions;
use super::inputs::{Arguments, Shape, is_stack_name};
use super::name_or_id::Takes;
use super::names::is_generated;
use super::scope::{Scope, unused};
use super::template::{self, Stage};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Spanned};
use crate::hot::template::{Definition, Kind, Template, TemplateId};
use crate::hot::write::{ENVIRONMENT_FILE, TEMPLATE_FILE};
use crate::maps::{HashMap, IndexMap};
use crate::model::{Entry, Expr, ExprKind, Input, Item, Module, ModuleCall, Reference, Stack, Type, Value};
use crate::raising::Raising;
use crate::raising::untyped;

/// What a template offers to those that nest it.
#[derive(Debug, Default)]
pub struct Interface {
    pub parameters: IndexMap<String, Input>,
    /// The inputs whose values the template was written for.
    pub fixed: Vec<String>,
    /// The parameters that stand-ins have added, each with what it stands for.
    pub added: Vec<(String, Expr)>,
    /// The inputs that serve only where Heat finds an object by itself.
    pub uses: HashMap<String, Takes>,
    pub outputs: IndexMap<String, OutputPort>,
}

#[derive(Debug)]
pub struct OutputPort {
    pub ty: Type,
    /// Why the value is only near Terraform's. That is a loss only if a caller reads it.
    pub inexact: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Callee {
    pub interface: Interface,
    id: TemplateId,
    file: String,
    arguments: Arguments,
}

/// The templates that one stack has become so far.
pub struct Library<'stack> {
    /// Without its root.
    pub stack: &'stack Stack,
    pub templates: Vec<Template>,
    pub diagnostics: Diagnostics,
    /// A module has a template for each way of calling it that one template cannot serve.
    by_module: Vec<(String, Rc<Callee>)>,
    /// The modules in hand, outermost first.
    open: Vec<String>,
}

/// A state of the library to go back to.
pub struct Mark {
    templates: usize,
    callees: usize,
    diagnostics: usize,
}

impl<'stack> Library<'stack> {
    pub fn new(stack: &'stack Stack) -> Self {
        let (templates, diagnostics, by_module, open) = Default::default();
        Self { stack, templates, diagnostics, by_module, open }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            templates: self.templates.len(),
            callees: self.by_module.len(),
            diagnostics: self.diagnostics.iter().len(),
        }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.templates.truncate(mark.templates);
        self.by_module.truncate(mark.callees);
        self.diagnostics.truncate(mark.diagnostics);
    }

    /// Makes a template of the module, in a file that is called after `name`.
    pub fn add(&mut self, name: &str, module: &Module, arguments: Arguments, stage: &Stage) -> Rc<Callee> {
        let (mut template, interface) = template::raise(self, module.clone(), &arguments, stage);
        let stem = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        let is_taken = |stem: &str| {
            let file = format!("{stem}.yaml");
            [TEMPLATE_FILE, ENVIRONMENT_FILE].contains(&file.as_str())
                || self.templates.iter().any(|other| other.path.as_os_str() == file.as_str())
        };
        let file = format!("{}.yaml", unused(&stem, is_taken));
        template.path = file.clone().into();
        self.templates.push(template);
        Rc::new(Callee { interface, id: TemplateId(self.templates.len() - 1), file, arguments })
    }

    fn callee(&mut self, name: &str, module: &Module, arguments: Arguments) -> Rc<Callee> {
        let serves = |callee: &Callee| {
            let is_same = |input: &String| callee.arguments.values.get(input) == arguments.values.get(input);
            callee.arguments.shape == arguments.shape && callee.interface.fixed.iter().all(is_same)
        };
        if let Some((_, callee)) = self.by_module.iter().find(|(other, callee)| other == name && serves(callee)) {
            return Rc::clone(callee);
        }
        self.open.push(name.to_owned());
        let callee = self.add(name, module, arguments, &Stage::Whole);
        self.open.pop();
        self.by_module.push((name.to_owned(), Rc::clone(&callee)));
        callee
    }
}

/// An expression of the module in its caller's terms. An input that is left to its default is null.
fn with_arguments(source: &Expr, call: &ModuleCall) -> Expr {
    source.clone().rewrite(&mut |part| match part.as_reference() {
        Some(Reference::Input(name)) => {
            let argument = call.arguments.iter().find(|argument| argument.name == *name);
            argument.map_or_else(Expr::null, |argument| argument.value.clone())
        }
        _ => part,
    })
}

impl Scope<'_, '_> {
    /// Finds or makes the template for each call.
    pub fn find_callees(&mut self, module: &mut Module) {
        for place in super::flatten::order(&module.items) {
            let Some(Item::Call(call)) = module.items.get_mut(place) else { continue };
            let called = call.module.clone().filter(|name| !self.library.open.contains(name));
            let Some((name, module)) = called.zip(self.library.stack.called(call)) else {
                let cause = format!("the files of module `{}` are not here", call.label);
                self.lose(Code::NotInstalled, call.span, cause, "run `terraform init` first");
                continue;
            };
            let before = call.arguments.len();
            call.arguments.retain(|argument| {
                let is_name = module.inputs.iter().any(|input| input.name == argument.name && is_stack_name(input));
                !is_name || !is_generated(&argument.value, &call.label)
            });
            let mut arguments = self.arguments(call, module);
            arguments.shape.has_own_name = call.arguments.len() < before;
            let callee = self.library.callee(&name, module, arguments);
            for (name, source) in &callee.interface.added {
                let source = with_arguments(source, call);
                if !source.is_closed() || source.references().any(Reference::is_built) {
                    let cause = format!(
                        "no one parameter can give `{name}` to this module, since it depends on the instance or on what is built"
                    );
                    self.lose(Code::UnsupportedValue, call.span, cause, "pass the value to the module as a variable");
                }
            }
            self.callees.insert(Reference::Module(call.label.clone()), callee);
        }
    }

    /// What the call tells its module.
    pub fn arguments(&self, call: &ModuleCall, module: &Module) -> Arguments {
        let (mut values, mut shape) = (HashMap::default(), Shape::default());
        for input in &module.inputs {
            let Some(argument) = call.arguments.iter().find(|argument| argument.name == input.name) else { continue };
            let (name, ty) = (&input.name, argument.value.ty());
            values.insert(name.clone(), self.inputs.known(&argument.value));
            if matches!(ty, Type::Null | Type::Nullable(_)) {
                shape.nullable.insert(name.clone());
            }
            let ty = self.output_type(&argument.value).unwrap_or(ty);
            let given = untyped::parameter_type(input, Some(&ty), module);
            if input.ty == Type::Any && ty != Type::Any && given != untyped::parameter_type(input, None, module) {
                shape.types.push((name.clone(), given));
            }
        }
        Arguments { is_root: false, values, shape }
    }

    fn output_type(&self, value: &Expr) -> Option<Type> {
        let ExprKind::Attribute(call, name) = &value.kind else { return None };
        Some(self.callees.get(call.root_reference().or(call.as_reference())?)?.interface.outputs.get(name)?.ty.clone())
    }

    /// `None` if the module is missing, which has been reported.
    pub fn call(&mut self, call: &ModuleCall) -> Option<Definition> {
        let callee = Rc::clone(self.callees.get(&Reference::Module(call.label.clone()))?);
        let mut entries = Vec::new();
        for argument in call.arguments.iter().filter(|argument| !argument.value.is_null()) {
            let mut value = argument.value.clone();
            if callee.interface.fixed.contains(&argument.name) {
                value = self.settle(&value).unwrap_or(Value::Unknown).into();
            }
            let Some(input) = callee.interface.parameters.get(&argument.name) else { continue };
            let value = self.resolve(value);
            let value = match self.awaits_index(&value) {
                true => functions::express(&value, self),
                false => functions::argument(input, &value, self),
            };
            let key = Expr::text(&argument.name).at(argument.span).commented(argument.comments.clone());
            entries.push(Entry { key, value });
        }
        for (name, source) in &callee.interface.added {
            let Some(input) = callee.interface.parameters.get(name) else { continue };
            // Calls that ask for the same share a parameter.
            let source = Expr::list([Expr::text(&callee.file), with_arguments(source, call)]);
            let own = Input { name: format!("{}_{name}", call.label), ..input.clone() };
            let value = self.inputs.add(own, source);
            entries.push(Entry { key: Expr::text(name), value: self.express(value) });
        }
        Some(Definition {
            type_name: Spanned::new(callee.file.clone(), call.span),
            kind: Kind::Nested(callee.id),
            properties: Expr::from(ExprKind::Map(entries)).at(call.span),
            metadata: None,
            member: None,
        })
    }
}
