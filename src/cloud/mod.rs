//! Moves a stack to another cloud, as a pass from model to model.
//!
//! Each cloud's table reads its resources as neutral kinds. What only the old cloud knows, such as an image, is then
//! replaced by inputs, and the new cloud's table writes the kinds as its own resources.

mod digitalocean;
mod draft;
mod exports;
mod firewall;
mod follow;
mod foreign;
mod huawei;
mod inputs;
mod kind;
mod map;
mod openstack;
mod order;
mod pass;
mod providers;
mod table;
mod tencent;
#[cfg(test)]
mod tests;
mod view;

pub use map::Map;
pub use providers::strangers;

use crate::diagnostics::Diagnostics;
use crate::model::{Module, Stack};
use draft::Work;
use table::Vocabulary;

/// A cloud that a stack can move to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    OpenStack,
    Huawei,
}

static VOCABULARIES: [&Vocabulary; 4] =
    [&openstack::VOCABULARY, &huawei::VOCABULARY, &tencent::VOCABULARY, &digitalocean::VOCABULARY];

impl Cloud {
    fn vocabulary(self) -> &'static Vocabulary {
        match self {
            Self::OpenStack => &openstack::VOCABULARY,
            Self::Huawei => &huawei::VOCABULARY,
        }
    }

    fn title(self) -> &'static str {
        self.vocabulary().title
    }

    /// The cloud that has this provider or type, unless it is this one.
    fn leaving(self, name: &str) -> Option<&'static Vocabulary> {
        let provider = name.split('_').next()?;
        VOCABULARIES.into_iter().find(|other| other.provider == provider && provider != self.vocabulary().provider)
    }
}

/// Gives `map` with a blank entry for each of the old cloud's values that it lacks.
pub fn change(stack: &mut Stack, to: Cloud, map: Map, diagnostics: &mut Diagnostics) -> Map {
    let leaves = |module| view::resources(module).any(|each| to.leaving(&each.address.type_name).is_some());
    if !modules(stack).any(leaves) {
        return map;
    }
    providers::refuse_remote_modules(stack, to, diagnostics);
    let had_cycles: Vec<_> = modules(stack).map(order::has_cycle).collect();
    let mut work = Work::new(stack, to, map, diagnostics);

    modules_mut(stack).for_each(|module| pass::read(module, &mut work));
    foreign::replace(stack, &mut work);
    modules_mut(stack).for_each(|module| pass::settle_lookups(module, &mut work));
    work.survey(stack);
    for (module, had_cycle) in modules_mut(stack).zip(had_cycles) {
        pass::write(module, &mut work);
        if !had_cycle {
            order::untangle(module, &mut work);
        }
        providers::exchange(module, &mut work);
        crate::tidy::prune(module);
    }
    work.inputs.declare(stack, work.diagnostics)
}

/// The root first.
fn modules(stack: &Stack) -> impl Iterator<Item = &Module> {
    [&stack.root].into_iter().chain(stack.modules.values())
}

fn modules_mut(stack: &mut Stack) -> impl Iterator<Item = &mut Module> {
    [&mut stack.root].into_iter().chain(stack.modules.values_mut())
}
