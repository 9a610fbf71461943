//! What passes between a module and its callers while they are lowered.

use std::rc::Rc;

use super::inputs::Supplied;
use crate::diagnostics::{Diagnostic, Diagnostics, StandIn};
use crate::hot::template::TemplateId;
use crate::lowering::names::Names;
use crate::maps::{HashMap, IndexMap, IndexSet};
use crate::model::{Module, ModuleCall, Reference, Type, Value};

/// More ways of running one module than this are not told apart. Its validations still guard the others.
const MOST_SCENARIOS: usize = 64;

/// One known way of running a module: a value, perhaps unknown, for each parameter.
pub type Scenario = IndexMap<String, Value>;

/// What all callers of a module pass to it and ask of it.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By parameter.
    pub types: IndexMap<String, Type>,
    /// Parameters to which some caller passes what is known only once resources exist.
    pub late: IndexSet<String>,
    pub scenarios: Vec<Scenario>,
    /// Attributes of the form `resource.NAME.ATTRIBUTE`, each with its literal path.
    pub reaches: Vec<Vec<Value>>,
    /// The outputs that give the id of a server to which some caller deploys.
    pub deployed: IndexSet<String>,
}

impl Usage {
    /// Takes in one more use, and tells whether that added anything.
    fn widen(&mut self, other: Self) -> bool {
        let sizes = |usage: &Self| (usage.late.len(), usage.scenarios.len(), usage.reaches.len(), usage.deployed.len());
        let before = (self.types.clone(), sizes(self));
        for (parameter, ty) in other.types {
            self.types.entry(parameter).and_modify(|known| *known = known.join(&ty)).or_insert(ty);
        }
        self.late.extend(other.late);
        self.deployed.extend(other.deployed);
        for scenario in other.scenarios {
            if self.scenarios.len() < MOST_SCENARIOS && !self.scenarios.contains(&scenario) {
                self.scenarios.push(scenario);
            }
        }
        for reach in other.reaches {
            if !self.reaches.contains(&reach) {
                self.reaches.push(reach);
            }
        }
        before != (self.types.clone(), sizes(self))
    }
}

/// What a lowered module offers.
#[derive(Debug, Default)]
pub struct Interface {
    /// The input for each parameter.
    pub inputs: IndexMap<String, String>,
    /// The inputs that no parameter stands for.
    pub supplied: Vec<(Supplied, String)>,
    /// By the name that the template gives.
    pub outputs: IndexMap<String, OutputPort>,
    pub reaches: Vec<(Vec<Value>, OutputPort)>,
}

#[derive(Clone, Debug)]
pub struct OutputPort {
    pub name: String,
    pub ty: Type,
    /// Why the value is only near Heat's. That is a loss only if a caller reads it.
    pub inexact: Vec<Diagnostic>,
}

/// A lowered module under its name in the stack.
#[derive(Debug)]
pub struct Callee {
    pub name: String,
    pub interface: Interface,
}

/// What stands for a value that Terraform has only nearly.
#[derive(Clone, Copy, Debug, Default)]
pub enum Inexact {
    #[default]
    Nearest,
    Gap,
}

/// What becomes of wait conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Waits {
    #[default]
    Dropped,
    /// By the engine, and so without a loss.
    Served,
}

/// One attempt at lowering the whole bundle.
#[derive(Debug, Default)]
pub struct Run {
    pub inexact: Inexact,
    /// A resource that needs another stand-in than these is left a gap.
    pub stand_ins: Vec<StandIn>,
    pub waits: Waits,
    pub diagnostics: Diagnostics,
    pub modules: IndexMap<String, Module>,
    pub module_names: Names,
    pub callees: HashMap<TemplateId, Rc<Callee>>,
    usages: HashMap<TemplateId, Usage>,
    outdated: bool,
}

impl Run {
    pub fn new(inexact: Inexact, stand_ins: Vec<StandIn>) -> Self {
        Self { inexact, stand_ins, ..Self::default() }
    }

    pub fn serving_waits(self) -> Self {
        Self { waits: Waits::Served, ..self }
    }

    /// Records one use of a template, and gives all its uses so far.
    pub fn record(&mut self, template: TemplateId, usage: Usage) -> &Usage {
        let known = self.usages.entry(template).or_default();
        self.outdated |= known.widen(usage) && self.callees.contains_key(&template);
        known
    }

    /// Whether the call passes something of `resource` to an input that the module reads.
    pub fn uses(&self, call: &ModuleCall, resource: &Reference) -> bool {
        let Some(module) = call.module.as_ref().and_then(|module| self.modules.get(module)) else { return false };
        let is_read = |name: &String| module.expressions().any(|expr| expr.mentions(&Reference::Input(name.clone())));
        call.arguments.iter().any(|argument| argument.value.mentions(resource) && is_read(&argument.name))
    }

    /// Forgets the results if a module was lowered for too narrow a use. Uses only widen, so this ends.
    pub fn start_again(&mut self) -> bool {
        let outdated = self.outdated;
        if outdated {
            *self = Self {
                usages: std::mem::take(&mut self.usages),
                waits: self.waits,
                ..Self::new(self.inexact, self.stand_ins.clone())
            };
        }
        outdated
    }
}
