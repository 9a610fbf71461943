//! A module's inputs: their known values, those that had to be fixed, and those that stand-ins add.

use std::collections::BTreeSet;

use super::{Raising, unused};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::eval;
use crate::maps::{HashMap, IndexMap};
use crate::model::{Expr, Input, Module, Reference, Sensitivity, Stack, Type, Value};

/// What a module is told of its inputs.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub is_root: bool,
    /// Unknown for a secret, and for what only running tells. An input that is not listed has its default.
    pub values: HashMap<String, Value>,
    pub shape: Shape,
}

/// What a template depends on beside the values that it fixes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The inputs that may be given null.
    pub nullable: BTreeSet<String>,
    /// What the inputs that are declared without a type are given.
    pub types: Vec<(String, Type)>,
    /// Whether the stack's own name can take the place of the input that lowering made for it.
    pub has_own_name: bool,
}

impl Arguments {
    pub fn given(stack: &Stack) -> Self {
        let values = stack.given.iter().map(|given| (given.input.clone(), given.value.clone()));
        let nullable = stack.given.iter().filter(|given| given.value == Value::Null).map(|given| given.input.clone());
        let types = stack.given.iter().map(|given| (given.input.clone(), Expr::from(given.value.clone()).ty()));
        let shape = Shape { nullable: nullable.collect(), types: types.collect(), has_own_name: true };
        Self { is_root: true, values: values.collect(), shape }
    }
}

pub struct Inputs {
    pub is_root: bool,
    /// Those that become parameters.
    pub declared: IndexMap<String, Input>,
    /// What stands in the place of the others.
    pub replaced: HashMap<String, Expr>,
    /// The value that each fixed input must have, and the place that needed it.
    pub fixed: IndexMap<String, (Value, Span)>,
    /// Those that stand-ins have added, each with what it stands for.
    pub added: Vec<(String, Expr)>,
    known: HashMap<String, Value>,
}

impl eval::Scope for Inputs {
    fn reference(&self, reference: &Reference) -> Value {
        let Reference::Input(name) = reference else { return Value::Unknown };
        self.known.get(name).cloned().unwrap_or(Value::Unknown)
    }
}

/// A constraint can hold a parameter to such a value. Any other is written in the parameter's place.
pub fn can_be_constrained(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Number(_) | Value::Text(_))
}

impl Inputs {
    /// `built_in` gives what the dialect has by itself for an input.
    pub fn new(
        module: &Module,
        arguments: &Arguments,
        fixed: IndexMap<String, (Value, Span)>,
        built_in: impl Fn(&Input) -> Option<Expr>,
    ) -> Self {
        let (mut declared, mut replaced, mut known) = (IndexMap::default(), HashMap::default(), HashMap::default());
        for input in &module.inputs {
            let name = input.name.clone();
            let given = arguments.values.get(&name).filter(|value| input.nullable || **value != Value::Null);
            if let Some(value) = given.or(input.default.as_ref()).filter(|_| input.sensitivity == Sensitivity::Plain) {
                known.insert(name.clone(), conformed(value, input));
            }
            match (built_in(input), fixed.get(&name)) {
                (Some(own), _) => drop(replaced.insert(name, own)),
                (_, Some((value, _))) if !can_be_constrained(value) => {
                    let literal = Expr::from(value.clone());
                    let is_set = matches!(input.ty.non_null(), Type::Set(_)) && literal.as_list().is_some();
                    replaced
                        .insert(name, if is_set { literal.through(crate::model::Function::ToSet) } else { literal });
                }
                _ => drop(declared.insert(name, shaped(input, &arguments.shape, module))),
            }
        }
        Self { is_root: arguments.is_root, declared, replaced, fixed, added: Vec::new(), known }
    }

    /// The module for one attempt at raising it. Only fixing a list or a map makes another attempt needed, and only
    /// then is it worth a copy.
    pub fn spend(&self, module: &mut Module) -> Module {
        if self.known.values().all(can_be_constrained) { std::mem::take(module) } else { module.clone() }
    }

    /// What stands for the input in an expression.
    pub fn read(&self, name: &str) -> Option<Expr> {
        let typed = |input: &Input| {
            let ty = if input.default == Some(Value::Null) {
                input.ty.clone().or_null()
            } else {
                input.ty.non_null().clone()
            };
            Expr::from(Reference::Input(name.to_owned())).typed(ty)
        };
        self.replaced.get(name).cloned().or_else(|| self.declared.get(name).map(typed))
    }

    /// The value with the given and default values of the inputs, which this does not fix.
    pub fn known(&self, expr: &Expr) -> Value {
        eval::evaluate(expr, self).unwrap_or(Value::Unknown)
    }

    pub fn fix(&mut self, expr: &Expr, span: Span) -> Option<Value> {
        let value = Some(self.known(expr)).filter(|value| value.is_known() && expr.is_closed())?;
        let read =
            expr.references().filter_map(|read| if let Reference::Input(name) = read { Some(name) } else { None });
        let values = read.map(|name| Some((name, self.known.get(name).filter(|value| value.is_known())?)));
        for (name, value) in values.collect::<Option<Vec<_>>>()? {
            self.fixed.entry(name.clone()).or_insert_with(|| (value.clone(), span));
        }
        Some(value)
    }

    /// Reports each input that the root had to fix. A nested template's are its callers' concern.
    pub fn losses<R: Raising>(&self) -> Vec<Diagnostic> {
        let loss = |(name, (value, span)): (&String, &(Value, Span))| {
            let gone = format!("is no {} any more", R::INPUT);
            let fate = if can_be_constrained(value) { "can take one value only" } else { &gone };
            let article = if R::INPUT.starts_with('i') { "an" } else { "a" };
            let cause = format!("{} cannot work this out from {article} {}, so `{name}` {fate}", R::TOOL, R::INPUT);
            Diagnostic::loss(Code::RestrictedValue, *span, cause)
                .cure("write the value here")
                .stand_in(StandIn::FixedInputs)
        };
        self.fixed.iter().filter(|_| self.is_root).map(loss).collect()
    }

    /// A required input in the place of `source`, made once.
    pub fn add(&mut self, input: Input, source: Expr) -> Expr {
        let known = self.added.iter().find(|(_, other)| *other == source).map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| {
            let name = unused(&input.name, |name| self.declared.contains_key(name) || self.replaced.contains_key(name));
            self.declared.insert(name.clone(), Input { name: name.clone(), ..input });
            self.added.push((name.clone(), source));
            name
        });
        self.read(&name).unwrap_or_else(Expr::gap)
    }
}

fn conformed(value: &Value, input: &Input) -> Value {
    eval::convert(&value.clone().into(), &input.ty).map_or(Value::Unknown, |converted| converted.to_plain())
}

/// The input as its callers use it.
fn shaped(input: &Input, shape: &Shape, module: &Module) -> Input {
    let mut input = input.clone();
    if input.ty == Type::Any {
        let given = shape.types.iter().find(|(name, _)| *name == input.name).map(|(_, ty)| ty);
        input.ty = super::untyped::parameter_type(&input, given, module);
    }
    if input.nullable && shape.nullable.contains(&input.name) {
        input.default = Some(Value::Null);
    }
    input
}
