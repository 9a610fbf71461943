//! What `--target` leaves in a run.

use super::{Goal, Wish};
use crate::engine::address::{InstanceAddress, Pattern};
use crate::engine::program::Program;
use crate::expand::Key;
use crate::maps::HashSet;

#[derive(Default)]
pub struct Selection {
    /// None means everything.
    targets: Vec<Pattern>,
    /// The declarations of which the targets name some instances.
    named: HashSet<usize>,
    /// The declarations that are in with all their instances.
    whole: HashSet<usize>,
    /// The resources that an output reads although only some of their instances are in.
    shown: HashSet<usize>,
}

fn has_keys(target: &Pattern) -> bool {
    *target.last_key() != Key::None || target.calls.iter().any(|call| call.key != Key::None)
}

impl Selection {
    /// As in Terraform: the targets, all that they need, and the outputs that need nothing else.
    pub fn new(program: &Program, wish: &Wish) -> Self {
        // Where nothing is built, only what the providers ask for is evaluated, and that as a whole.
        if wish.targets.is_empty() || wish.goal != Goal::Build {
            return Self::default();
        }
        let named_by = |is_counted: fn(&Pattern) -> bool| -> HashSet<usize> {
            let names = |block: &str| wish.targets.iter().any(|own| is_counted(own) && own.covers_block(block));
            program.blocks().filter(|(_, block)| names(&block.name)).map(|(place, _)| place).collect()
        };
        let (named, unkeyed) = (named_by(|_| true), named_by(|target| !has_keys(target)));
        let mut whole = program.ancestors(named.iter().copied());
        let mut shown = HashSet::default();
        let is_managed = |place: &usize| program.declarations.get(*place).is_some_and(|own| own.is_managed());
        for output in program.sites.first().into_iter().flat_map(|root| root.outputs.values()) {
            let above = program.ancestors([*output]);
            let resources: Vec<_> = above.iter().filter(|place| program.block(**place).is_some()).collect();
            let is_partial = |own: &usize| !whole.contains(own) && !unkeyed.contains(own);
            let partial: HashSet<_> = resources.iter().map(|own| **own).filter(is_partial).collect();
            if !resources.is_empty() && partial.iter().all(|own| named.contains(own) && is_managed(own)) {
                whole.extend(above.difference(&partial).chain([output]));
                shown.extend(partial);
            }
        }
        Self { targets: wish.targets.clone(), named, whole, shown }
    }

    pub fn includes(&self, declaration: usize) -> bool {
        self.targets.is_empty() || self.named.contains(&declaration) || self.whole.contains(&declaration)
    }

    pub fn shows(&self, declaration: usize) -> bool {
        self.shown.contains(&declaration)
    }

    pub fn has(&self, address: &InstanceAddress, declaration: Option<usize>) -> bool {
        self.targets.is_empty()
            || declaration.is_some_and(|place| self.whole.contains(&place))
            || self.targets.iter().any(|target| target.covers(address))
    }
}
