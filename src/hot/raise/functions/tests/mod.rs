mod forms;
mod meaning;
mod round_trip;

use std::path::Path;

use super::{Context, express, parameter};
use crate::diagnostics::{Diagnostic, Diagnostics, Span};
use crate::eval::{self, Failure, NoScope, Val};
use crate::files::{Document, File, FileError, Files};
use crate::hot::template::Bundle;
use crate::hot::write::tests::with_outputs;
use crate::maps::HashMap;
use crate::model::{Expr, HeatFunction, Input, Item, Module, Reference, Type, Value};
use crate::terraform::read::{Request, Root, read};

const VARIABLES: &str = include_str!("variables.tf");

struct Beside<'a>(&'a [(&'a str, &'a str)]);

impl Files for Beside<'_> {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let (_, text) = self.0.iter().find(|(name, _)| path.ends_with(name)).ok_or(FileError::NotFound)?;
        Ok(File { identity: path.to_owned(), bytes: text.as_bytes().to_vec() })
    }
}

fn module(source: &str, files: &[(&str, &str)]) -> Module {
    let root = Root::File(Document { path: "main.tf".into(), bytes: source.into() });
    let request = Request { root, environment: Vec::new(), value_files: Vec::new(), parameters: Vec::new() };
    let (mut sources, mut diagnostics) = <(_, Diagnostics)>::default();
    let stack = read(&request, &Beside(files), &mut sources, &mut diagnostics);
    assert!(!diagnostics.has_errors(), "{diagnostics:?}");
    stack.unwrap().root
}

/// A module with [`VARIABLES`], and an output for each expression.
fn module_of(expressions: &[&str]) -> Module {
    let output = |(index, value)| format!("output \"o{index}\" {{\n  value = {value}\n}}\n");
    let outputs: String = expressions.iter().enumerate().map(output).collect();
    module(&format!("{VARIABLES}{outputs}"), &[("boot.sh.tftpl", include_str!("boot.sh.tftpl"))])
}

/// A module without resources, of which no input may be fixed.
struct Bench<'a> {
    module: &'a Module,
    diagnostics: Diagnostics,
    is_nested: bool,
}

impl<'a> Bench<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, diagnostics: Diagnostics::default(), is_nested: false }
    }

    fn raise(&mut self) -> Bundle {
        let module = self.module;
        let mut bundle = with_outputs(module.outputs.iter().map(|output| express(&output.value, self)));
        let declared = |input: &Input| (input.name.clone(), parameter(input, &mut |found| self.report(found)));
        bundle.root.parameters.extend(module.inputs.iter().map(declared));
        bundle
    }
}

fn local<'a>(module: &'a Module, reference: &Reference) -> Option<&'a Expr> {
    module.items.iter().find_map(|item| match item {
        Item::Local(local) if *reference == Reference::Local(local.name.clone()) => Some(&local.value),
        _ => None,
    })
}

impl Context for Bench<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn replace(&mut self, expr: &Expr) -> Option<Expr> {
        let Reference::Input(name) = expr.as_reference()? else { return None };
        Some(Expr::heat(HeatFunction::GetParam, [Expr::text(name)]))
    }

    fn definition(&self, reference: &Reference) -> Option<Expr> {
        local(self.module, reference).cloned()
    }

    fn meets_empty_parameters(&self) -> bool {
        self.is_nested
    }

    fn input(&self, name: &str) -> Option<&Input> {
        self.module.inputs.iter().find(|input| input.name == name)
    }

    fn type_of(&self, _reference: &Reference) -> Type {
        Type::Any
    }

    fn fold(&mut self, expr: &Expr) -> Option<Value> {
        let is_constant = expr.references().all(|read| matches!(read, Reference::Bound(_) | Reference::SplatItem));
        eval::evaluate(expr, &NoScope).ok().filter(|_| is_constant)
    }

    fn fix(&mut self, _expr: &Expr) -> Option<Value> {
        None
    }
}

/// A module with values for its inputs, as Terraform runs it.
struct Run<'a> {
    module: &'a Module,
    given: HashMap<String, Value>,
}

impl eval::Scope for Run<'_> {
    fn lookup(&self, reference: &Reference, _span: Span) -> Result<Val, Failure> {
        let Reference::Input(name) = reference else {
            return local(self.module, reference).map_or(Ok(Value::Unknown.into()), |value| eval::compute(value, self));
        };
        let input = self.module.inputs.iter().find(|input| input.name == *name).unwrap();
        let value = self.given.get(name).or(input.default.as_ref()).unwrap_or(&Value::Unknown);
        Ok(eval::convert(&value.into(), &input.ty).ok().unwrap())
    }
}
