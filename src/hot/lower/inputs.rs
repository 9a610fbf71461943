//! A module's inputs: one for each parameter, and those that carry what Heat passes to a stack by itself.

use super::functions;
use super::interface::{Scenario, Usage};
use super::name_or_id::Wanted;
use crate::catalog::Object;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::hot::template::{Bundle, Parameter, ParameterType, Template};
use crate::lowering::names::{Names, legal};
use crate::maps::IndexMap;
use crate::model::{Check, Comments, Expr, Input, Module, Reference, Sensitivity, Type, Value};

/// Also tells, on the way back to HOT, that the input stands for the name of the stack.
pub const STACK_NAME_DESCRIPTION: &str = "Prefix of the names that Heat would generate";

/// An input that no parameter stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Supplied {
    StackName,
    /// The `metadata`, `deletion_policy` or `update_policy` of the calling resource.
    Facade(String),
    /// The id or the name of the object that this parameter gives by either. The caller looks it up, because Terraform
    /// reads a module's data sources late whenever the module waits for a change, and then plans replacements.
    Resolved {
        parameter: String,
        object: &'static Object,
        wanted: Wanted,
    },
    /// The address of the floating IP whose id this parameter takes.
    AddressOf(String),
    /// The commands that the caller deploys to the server whose id this output gives.
    Deployments(String),
    /// A value from `parameter_defaults`. It comes down from the root, so that only the file of values has it.
    Environment {
        parameter: String,
        ty: Type,
        sensitivity: Sensitivity,
        value: Value,
    },
}

#[derive(Debug)]
pub struct Inputs {
    names: Names,
    /// By parameter, with the type that the callers' values are known to have.
    declared: IndexMap<String, (Input, Type)>,
    supplied: Vec<(Supplied, Input)>,
}

/// The root runs with the given values, and with its defaults if the user drops those.
pub fn root_usage(bundle: &Bundle) -> Usage {
    let default = |parameter: &Parameter| parameter.default.as_ref().map(|default| default.value.clone());
    let given = |name: &String| bundle.given.get(name).map(|given| given.value.clone());
    let scenario = |pick: &dyn Fn(&String, &Parameter) -> Option<Value>| -> Scenario {
        let value = |(name, parameter)| (String::clone(name), pick(name, parameter).unwrap_or(Value::Unknown));
        bundle.root.parameters.iter().map(value).collect()
    };
    let mut scenarios = vec![
        scenario(&|name, parameter| given(name).or_else(|| default(parameter))),
        scenario(&|name, parameter| default(parameter).or_else(|| given(name))),
    ];
    scenarios.dedup();
    Usage { scenarios, ..Usage::default() }
}

impl Inputs {
    pub fn declare(template: &Template, usage: &Usage, diagnostics: &mut Diagnostics) -> Self {
        let mut names = Names::for_inputs();
        let claimed = names.claim_all(template.parameters.keys(), "value");
        let mut declared = IndexMap::default();
        for ((name, parameter), legal) in template.parameters.iter().zip(claimed.values()) {
            if legal != name {
                let cause = format!("Terraform does not allow a variable named `{name}`, so it is `{legal}`");
                diagnostics.push(Diagnostic::note(Code::Renamed, parameter.span, cause));
            }
            let input = functions::input(legal, parameter, &mut |diagnostic| diagnostics.push(diagnostic));
            let ty =
                usage.types.get(name).filter(|passed| refines(parameter.kind, passed)).unwrap_or(&input.ty).clone();
            declared.insert(name.clone(), (input, ty));
        }
        Self { names, declared, supplied: Vec::new() }
    }

    pub fn reference(&self, parameter: &str) -> Option<Reference> {
        self.declared.get(parameter).map(|(input, _)| Reference::Input(input.name.clone()))
    }

    /// The parameter of which `value` is the whole input.
    pub fn parameter_of(&self, value: &Expr) -> Option<String> {
        self.declared.keys().find(|parameter| self.reference(parameter).as_ref() == value.as_reference()).cloned()
    }

    pub fn value(&self, parameter: &str) -> Option<Expr> {
        let (_, ty) = self.declared.get(parameter)?;
        Some(Expr::from(self.reference(parameter)?).typed(ty.clone()))
    }

    /// Gives a `json` parameter the shape of the one property that it feeds.
    pub fn reshape(&mut self, parameter: &str, shape: Type) {
        if let Some((input, ty)) = self.declared.get_mut(parameter) {
            input.ty = shape.clone();
            *ty = shape;
        }
    }

    pub fn validate(&mut self, name: &str, check: Check) {
        let declared = self.declared.values_mut().map(|(input, _)| input);
        let mut inputs = declared.chain(self.supplied.iter_mut().map(|(_, input)| input));
        if let Some(input) = inputs.find(|input| input.name == name).filter(|input| !input.validations.contains(&check))
        {
            input.validations.push(check);
        }
    }

    /// Refers to a supplied input, which its first use declares.
    pub fn supply(&mut self, supplied: Supplied) -> Expr {
        if let Some((_, input)) = self.supplied.iter().find(|(known, _)| *known == supplied) {
            return Expr::from(Reference::Input(input.name.clone())).typed(input.ty.clone());
        }
        let (name, ty, description, sensitivity) = match &supplied {
            Supplied::StackName => {
                let description = STACK_NAME_DESCRIPTION.to_owned();
                ("stack_name".to_owned(), Type::Text, description, Sensitivity::Plain)
            }
            Supplied::Facade(key) => {
                let description = format!("The {key} of the resource that this module stands for");
                (format!("resource_{key}"), Type::Any, description, Sensitivity::Plain)
            }
            Supplied::Resolved { parameter, object, wanted } => {
                let description = format!("The {} of the {}", wanted.word(), object.noun);
                (format!("{parameter}_{}", wanted.word()), Type::Text, description, Sensitivity::Plain)
            }
            Supplied::AddressOf(parameter) => {
                let description = format!("The address of the floating IP whose id is {parameter}");
                (format!("{}_address", parameter.trim_end_matches("_id")), Type::Text, description, Sensitivity::Plain)
            }
            Supplied::Deployments(output) => {
                let description = format!("What the server behind the output {output} runs last at first boot");
                (legal(&format!("{output}_deployments")), Type::Text, description, Sensitivity::Plain)
            }
            Supplied::Environment { parameter, ty, sensitivity, .. } => {
                let description = format!("Passed to the modules that take {parameter}");
                let prefix = if self.declared.contains_key(parameter) { "nested_" } else { "" };
                (format!("{prefix}{parameter}"), ty.clone(), description, *sensitivity)
            }
        };
        let input = Input {
            description: Some(description),
            sensitivity,
            ..Input::new(self.names.claim(&name), ty, Span::NONE)
        };
        self.supplied.push((supplied.clone(), input));
        self.supply(supplied)
    }

    /// Whether the module's callers look something up by this parameter.
    pub fn serves_caller(&self, name: &str) -> bool {
        self.supplied.iter().any(|(what, _)| matches!(what, Supplied::Resolved { parameter, .. } if parameter == name))
    }

    /// Puts the inputs into the module, and gives the name of each parameter's and of each supplied one.
    pub fn finish(
        mut self,
        template: &Template,
        module: &mut Module,
    ) -> (IndexMap<String, String>, Vec<(Supplied, String)>) {
        self.name_groups(template);
        let mut names: IndexMap<_, _> =
            self.declared.iter().map(|(parameter, (input, _))| (parameter.clone(), input.name.clone())).collect();
        let mut supplied = Vec::new();
        let mut added = Vec::new();
        for (what, input) in self.supplied {
            let is_read =
                |name: &String| module.expressions().any(|expr| expr.mentions(&Reference::Input(name.clone())));
            // A parameter that serves only to find its object gives its name to what was found.
            if let Supplied::Resolved { parameter, .. } = &what
                && let Some((own, _)) = self.declared.get_mut(parameter)
                && own.validations.is_empty()
                && !is_read(&own.name)
            {
                let (from, to) = (Reference::Input(input.name), Reference::Input(own.name.clone()).into());
                module.expressions_mut().for_each(|expr| *expr = expr.clone().substitute(&from, &to));
                (own.description, own.default) = (input.description, None);
                names.shift_remove(parameter);
                supplied.push((what, own.name.clone()));
            } else {
                supplied.push((what, input.name.clone()));
                added.push(input);
            }
        }
        module.inputs = self.declared.into_values().map(|(input, _)| input).chain(added).collect();
        (names, supplied)
    }

    /// Terraform has no groups of variables, so each becomes a comment above the first of its members.
    fn name_groups(&mut self, template: &Template) {
        for group in template.parameter_groups.iter().rev() {
            let mut places: Vec<_> =
                group.parameters.iter().filter_map(|name| self.declared.get_index_of(&name.value)).collect();
            places.sort_unstable();
            let name_at = |place: &usize| self.declared.get_index(*place).map(|(_, (input, _))| input.name.as_str());
            let members = places.iter().filter_map(name_at).collect::<Vec<_>>().join(", ");
            let texts = [&group.label, &group.description].into_iter().flatten();
            let mut heading: Comments = texts.flat_map(|text| text.trim().lines()).map(String::from).collect();
            let is_scattered = places.iter().zip(places.iter().skip(1)).any(|(place, next)| place + 1 != *next);
            if is_scattered && !heading.is_empty() {
                heading.push(format!("({members})"));
            }
            if let Some((_, (first, _))) = places.first().and_then(|place| self.declared.get_index_mut(*place)) {
                first.comments.splice(0..0, heading);
            }
        }
    }
}

/// Whether what the callers pass says more than the parameter's own type, and stays true once Terraform converts it.
fn refines(kind: ParameterType, passed: &Type) -> bool {
    match kind {
        ParameterType::String => passed.is_text(),
        ParameterType::CommaDelimitedList => matches!(passed, Type::List(item) if item.is_text()),
        ParameterType::Json => matches!(passed, Type::List(_) | Type::Map(_) | Type::Object(_)),
        ParameterType::Number | ParameterType::Boolean => false,
    }
}
