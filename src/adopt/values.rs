//! The values of a live stack. Heat tells all but the hidden ones, which must come from the user.

use super::source::value_of;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn, nearest};
use crate::engine::state::State;
use crate::eval::python;
use crate::files::Document;
use crate::lowering::names::legal;
use crate::maps::{IndexMap, IndexSet};
use crate::model::Value;
use crate::openstack::heat::{self, MASK};
use crate::yaml;

const PARAMETERS: &str = "parameters";
const DEFAULTS: &str = "parameter_defaults";

type Entries = IndexMap<String, Value>;

/// What the user gave. Later values win.
#[derive(Default)]
pub struct Given {
    parameters: Entries,
    defaults: Entries,
}

impl Given {
    /// Takes the values of a Heat environment, and leaves its registry.
    pub fn add_environment(&mut self, document: &Document) -> Result<(), String> {
        let sections = entries_of(document)?;
        self.parameters.extend(section(&sections, PARAMETERS));
        self.defaults.extend(section(&sections, DEFAULTS));
        Ok(())
    }

    pub fn add_values(&mut self, document: &Document) -> Result<(), String> {
        entries_of(document).map(|entries| self.parameters.extend(entries))
    }

    pub fn add(&mut self, name: &str, text: &str) {
        self.parameters.insert(name.to_owned(), text.into());
    }

    /// The hidden parameters that still have no value.
    pub fn lacking(&self, stack: &heat::Stack) -> IndexSet<String> {
        let environment = self.environment(stack);
        let values = [PARAMETERS, DEFAULTS].into_iter().flat_map(|name| section(&environment, name));
        values.filter(|(name, value)| is_masked(value) && !self.has(name)).map(|(name, _)| name).collect()
    }

    fn has(&self, name: &str) -> bool {
        self.parameters.contains_key(name) || self.defaults.contains_key(name)
    }

    /// The stack's environment, with the given values where Heat hides its own.
    pub(super) fn environment(&self, stack: &heat::Stack) -> Entries {
        let live = live_environment(stack);
        let unmasked = |name: &str, [first, second]: [&Entries; 2]| {
            let entry = |(name, value): (String, Value)| {
                let given = first.get(&name).or_else(|| second.get(&name)).filter(|_| is_masked(&value));
                (name, given.cloned().unwrap_or(value))
            };
            (name.to_owned(), Value::Map(section(&live, name).into_iter().map(entry).collect()))
        };
        let registry = ("resource_registry".to_owned(), Value::Map(section(&live, "resource_registry")));
        let (parameters, defaults) = (&self.parameters, &self.defaults);
        IndexMap::from_iter([
            unmasked(PARAMETERS, [parameters, defaults]),
            unmasked(DEFAULTS, [defaults, parameters]),
            registry,
        ])
    }

    /// A warning for each value that is passed over, since the stack is taken as it is.
    pub(super) fn unused(&self, stack: &heat::Stack) -> Vec<Diagnostic> {
        let live = live_environment(stack);
        let (parameters, defaults) = (section(&live, PARAMETERS), section(&live, DEFAULTS));
        let warning = |(name, given): (&String, &Value)| {
            let mut own = parameters.get(name).into_iter().chain(defaults.get(name));
            let (text, shown) = (python::text(given), stack.parameters.get(name));
            if shown == Some(&text) || own.any(|own| is_masked(own) || python::text(own) == text) {
                return None;
            }
            let (cause, cure) = match shown.is_some() || defaults.contains_key(name) {
                true => (
                    format!("the value given for `{name}` is passed over, since Heat tells the stack's own"),
                    "change it in terraform.tfvars afterwards".to_owned(),
                ),
                false => (
                    format!("a value is given for `{name}`, but the stack has no such parameter"),
                    nearest(name, stack.parameters.keys().map(String::as_str))
                        .map_or_else(|| "leave it out".to_owned(), |near| format!("did you mean `{near}`?")),
                ),
            };
            Some(Diagnostic::warning(Code::NoEffect, Span::NONE, cause).cure(cure))
        };
        self.parameters.iter().filter_map(warning).collect()
    }
}

/// Heat's outputs show hidden values, so a secret text among them tells whether the given ones are right.
pub fn differing_outputs(stack: &heat::Stack, state: &State) -> Vec<Diagnostic> {
    let differs = |(name, heats): (&String, &serde_json::Value)| {
        let ours = state.outputs.get(&legal(name)).filter(|output| output.sensitive)?.decoded()?;
        let cause = format!("the secret output `{name}` would not have the value that Heat gives it");
        let loss = Diagnostic::loss(Code::NotAdopted, Span::NONE, cause).cure("check the hidden values");
        (ours.as_text()?.trim_end() != heats.as_str()?.trim_end()).then(|| loss.stand_in(StandIn::LooseOutputs))
    };
    let hides_values = !Given::default().lacking(stack).is_empty();
    stack.outputs.iter().filter(|_| hides_values).filter_map(differs).collect()
}

fn is_masked(value: &Value) -> bool {
    value.as_text() == Some(MASK)
}

/// An older Heat masks nothing, but may give a hidden value encrypted.
fn live_environment(stack: &heat::Stack) -> Entries {
    let mut environment = value_of(&stack.environment).as_map().cloned().unwrap_or_default();
    let encrypted = environment.get("encrypted_param_names").and_then(Value::as_list).unwrap_or_default().to_vec();
    if let Some(Value::Map(parameters)) = environment.get_mut(PARAMETERS) {
        let hidden = parameters.iter_mut().filter(|(name, _)| encrypted.contains(&name.as_str().into()));
        hidden.for_each(|(_, value)| *value = MASK.into());
    }
    environment
}

fn section(environment: &Entries, name: &str) -> Entries {
    environment.get(name).and_then(Value::as_map).cloned().unwrap_or_default()
}

/// The refusal quotes nothing, since the file holds secrets.
fn entries_of(document: &Document) -> Result<Entries, String> {
    let (file, text) = document.decode(&mut Default::default());
    let parse = |text: String| yaml::parse_json(&text, file).or_else(|_| yaml::parse_yaml(&text, file)).ok();
    match text.ok().and_then(parse).map(|tree| tree.root.to_value()) {
        Some(Value::Map(entries)) => Ok(entries),
        Some(Value::Null) => Ok(Entries::default()),
        _ => Err(format!("{} is no map in YAML or JSON; write `name: value` lines", document.path.display())),
    }
}
