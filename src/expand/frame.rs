//! The instances of modules, and the values that their names have so far.

use std::cell::OnceCell;
use std::ops::Range;

use super::{Key, Setting, Turn, Turns};
use crate::eval::{Entries, Val};
use crate::maps::HashMap;
use crate::model::{Folder, Item, Module, Reference, Type};

type NameAndAlias<'a> = (&'a str, Option<&'a str>);

/// One instance of a module.
pub struct Frame<'a> {
    /// The caller's frame, and the turn of its call.
    pub caller: Option<(usize, Turn)>,
    /// Such as `module.web[0].`.
    pub prefix: String,
    pub loops: Vec<Setting>,
    /// What is not evaluated yet, as in a cycle, is unknown.
    pub values: HashMap<Reference, Val>,
    pub outputs: Entries,
    pub calls: HashMap<&'a str, Called>,
    /// The key of each configuration, and its place in the expansion.
    pub providers: HashMap<NameAndAlias<'a>, Vec<(Key, usize)>>,
}

/// The instances of one call.
pub struct Called {
    pub turns: Turns,
    pub frames: Range<usize>,
    /// Emptied whenever an output of one of them is set.
    pub value: OnceCell<Val>,
}

impl<'a> Frame<'a> {
    pub fn new(module: &'a Module, caller: Option<(usize, Turn)>, prefix: String, loops: Vec<Setting>) -> Self {
        let pending = Val::anonymous(&Type::Any);
        let inputs = module.inputs.iter().map(|input| Reference::Input(input.name.clone()));
        let items = module.items.iter().chain(&module.lookups).filter_map(Item::reference);
        let checked = module.checks.iter().flat_map(|group| &group.data);
        let declared = inputs.chain(items).chain(checked.map(|data| Reference::Resource(data.address.clone())));
        let mut values: HashMap<_, _> = declared.map(|name| (name, pending.clone())).collect();
        values.extend([
            (Reference::Path(Folder::Module), Val::text(module.home.as_ref().map_or(".", |home| &home.path))),
            (Reference::Path(Folder::Root), Val::text(".")),
            (Reference::Path(Folder::Working), Val::root("path.cwd", &Type::Text)),
            (Reference::Workspace, Val::root("terraform.workspace", &Type::Text)),
        ]);
        let outputs = module.outputs.iter().map(|output| (output.name.clone(), pending.clone())).collect();
        Self { caller, prefix, loops, values, outputs, calls: HashMap::default(), providers: HashMap::default() }
    }

    pub fn lookup(&self, reference: &Reference, frames: &[Self]) -> Option<Val> {
        if let Reference::Module(label) = reference
            && let Some(called) = self.calls.get(label.as_str())
        {
            let instances = frames.get(called.frames.clone())?.iter().map(|frame| Val::object(frame.outputs.clone()));
            return Some(called.value.get_or_init(|| called.turns.gather(instances.collect())).clone());
        }
        self.values.get(reference).cloned()
    }
}
