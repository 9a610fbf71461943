//! The stack as the engine needs it: every declaration of every module, with what it needs.

mod ancestry;
mod needs;
mod providers;
mod support;

pub use needs::Need;
pub use providers::{Configuration, all_requirements, requirements};
pub use support::{local_state_path, no_import_target};

use std::rc::Rc;

use petgraph::graph::DiGraph;

use super::address::{InstanceAddress, Pattern, segments};
use super::state::{Dependencies, State};
use crate::diagnostics::{Diagnostics, Span};
use crate::expand::{Key, Order, Site, Task};
use crate::maps::HashMap;
use crate::model::{Import, Mode, ModuleCall, Reference, Resource, Stack, StateChangeKind};

pub struct Program<'a> {
    pub stack: &'a Stack,
    /// The root first.
    pub sites: Vec<Module<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    pub configurations: Vec<Configuration<'a>>,
    /// The resources, by their address without keys.
    blocks: HashMap<Rc<str>, usize>,
    /// From each declaration to those that it needs. After the declarations comes a node for each site as a whole.
    graph: DiGraph<(), ()>,
    /// Whether some resource has so many ancestors that its `dependencies` name only the nearest.
    pub is_abridged: bool,
}

/// A module where one chain of calls puts it.
pub struct Module<'a> {
    pub site: Site<'a>,
    /// The declaration of the call.
    pub call: Option<usize>,
    pub members: Vec<usize>,
    pub names: HashMap<Reference, usize>,
    pub outputs: HashMap<&'a str, usize>,
    /// By the input's name.
    validations: HashMap<&'a str, usize>,
}

pub struct Declaration<'a> {
    pub site: usize,
    pub task: Task<'a>,
    /// What its value needs, or the number of its instances. Those of an input are in the calling module.
    pub needs: Vec<Need<'a>>,
    pub block: Option<Box<Block<'a>>>,
}

/// What holds for all instances of a resource.
pub struct Block<'a> {
    pub resource: &'a Resource,
    pub name: Rc<str>,
    /// What each instance needs.
    pub needs: Vec<Need<'a>>,
    /// A place in [`Program::configurations`].
    pub provider: usize,
    pub dependencies: Dependencies,
    /// Also set on all that such a resource needs, since the order of their steps would be a cycle otherwise.
    pub create_before_destroy: bool,
    /// Whether it is the data source of a `check`.
    pub is_checked: bool,
    pub imports: Vec<(&'a Import, Span)>,
    /// In the root module.
    pub import_needs: Vec<Need<'a>>,
}

impl<'a> Declaration<'a> {
    pub fn span(&self) -> Span {
        match self.task {
            Task::Input(input) | Task::Validations(input) => input.span,
            Task::Local(local) => local.span,
            Task::Provider(provider) => provider.span,
            Task::Resource(resource) => resource.span,
            Task::Call(call, _) => call.span,
            Task::Gap(gap) => gap.span,
            Task::Output(output) => output.span,
            Task::Assertions(group) => group.span,
        }
    }

    /// Whether its module is not done without it. Nothing waits for a check, and an unused provider never starts.
    pub fn is_awaited(&self) -> bool {
        !matches!(self.task, Task::Provider(_) | Task::Assertions(_))
            && !self.block.as_ref().is_some_and(|block| block.is_checked)
    }

    pub fn is_managed(&self) -> bool {
        self.block.as_ref().is_some_and(|block| block.resource.address.mode == Mode::Managed)
    }

    pub fn call(&self) -> Option<(&'a ModuleCall, usize)> {
        if let Task::Call(call, Some(site)) = self.task { Some((call, site)) } else { None }
    }
}

impl<'a> Program<'a> {
    /// `None` if the stack has anything that the engine does not run. The state may need further providers.
    pub fn new(stack: &'a Stack, state: &State, diagnostics: &mut Diagnostics) -> Option<Self> {
        let Order { sites, steps } = Order::of(stack, diagnostics);
        diagnostics.extend(support::refusals(&sites));
        if diagnostics.blocks() {
            return None;
        }
        let module = |site| {
            let (call, members, names, outputs, validations) = Default::default();
            Module { site, call, members, names, outputs, validations }
        };
        let (declarations, configurations, blocks, graph, is_abridged) = Default::default();
        let sites = sites.into_iter().map(module).collect();
        let mut program = Self { stack, sites, declarations, configurations, blocks, graph, is_abridged };
        for (site, task) in steps {
            program.declare(site, task)?;
        }
        for place in 0..program.declarations.len() {
            program.link(place, diagnostics);
        }
        program.link_imports(diagnostics);
        for record in state.objects.values() {
            program.add_stored_configuration(&record.provider);
        }
        if !diagnostics.blocks() {
            program.trace(diagnostics);
        }
        (!diagnostics.blocks()).then_some(program)
    }

    pub fn block(&self, declaration: usize) -> Option<&Block<'a>> {
        self.declarations.get(declaration)?.block.as_deref()
    }

    /// The declaration of a resource, by its address without keys.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.blocks.get(name).copied()
    }

    pub fn block_of(&self, address: &InstanceAddress) -> Option<&Block<'a>> {
        self.block(self.place_of(&address.block())?)
    }

    /// Where an instance is declared, if it still is.
    pub fn span_of(&self, address: &InstanceAddress) -> Span {
        self.block_of(address).map_or(Span::NONE, |block| block.resource.span)
    }

    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Block<'a>)> {
        self.declarations.iter().enumerate().filter_map(|(place, own)| Some((place, own.block.as_deref()?)))
    }

    fn declare(&mut self, site: usize, task: Task<'a>) -> Option<()> {
        let place = self.declarations.len();
        self.declarations.push(Declaration { site, task, needs: Vec::new(), block: None });
        if let Task::Call(_, Some(callee)) = task {
            self.sites.get_mut(callee)?.call = Some(place);
        }
        let module = self.sites.get_mut(site)?;
        module.members.push(place);
        match task {
            Task::Input(input) => module.names.insert(Reference::Input(input.name.clone()), place),
            Task::Validations(input) => module.validations.insert(&input.name, place),
            Task::Local(local) => module.names.insert(Reference::Local(local.name.clone()), place),
            Task::Resource(resource) => module.names.insert(Reference::Resource(resource.address.clone()), place),
            Task::Call(call, _) => module.names.insert(Reference::Module(call.label.clone()), place),
            Task::Output(output) => module.outputs.insert(&output.name, place),
            Task::Provider(_) | Task::Gap(_) | Task::Assertions(_) => None,
        };
        Some(())
    }

    fn link(&mut self, place: usize, diagnostics: &mut Diagnostics) -> Option<()> {
        let Declaration { site, task, .. } = *self.declarations.get(place)?;
        let (needs, mut block) = (self.needs_of(site, task), None);
        if let Task::Resource(resource) = task {
            let provider = self.add_configuration(site, resource).map_err(|error| diagnostics.push(*error)).ok()?;
            let own = &self.sites.get(site)?.site;
            let mut checked = own.module.checks.iter().flat_map(|group| &group.data);
            let name: Rc<str> = format!("{}{}", own.prefix, resource.address).into();
            self.blocks.insert(Rc::clone(&name), place);
            block = Some(Box::new(Block {
                resource,
                name,
                needs: self.instance_needs(site, place, resource),
                provider,
                dependencies: Dependencies::default(),
                create_before_destroy: false,
                is_checked: checked.any(|data| data.address == resource.address),
                imports: Vec::new(),
                import_needs: Vec::new(),
            }));
        }
        *self.declarations.get_mut(place)? = Declaration { site, task, needs, block };
        Some(())
    }

    fn link_imports(&mut self, diagnostics: &mut Diagnostics) {
        for change in &self.stack.root.state_changes {
            let StateChangeKind::Import(import) = &change.kind else { continue };
            let needs = self.import_needs(import);
            let target = segments(&import.to, &mut |_| Some(Key::Unknown));
            let target = target.as_deref().and_then(Pattern::whole).and_then(Pattern::instance);
            let place = target.filter(|target| target.is_managed()).and_then(|to| self.blocks.get(&*to.block()));
            match place.and_then(|place| self.declarations.get_mut(*place)?.block.as_mut()) {
                Some(block) => {
                    diagnostics.extend(support::import_refusal(import, block.resource));
                    block.imports.push((import, change.span));
                    block.import_needs.extend(needs);
                }
                None => diagnostics.push(support::no_import_target(import.to.span.or(change.span))),
            }
        }
    }
}
