//! Small passes from model to model. None of them changes an address or what is built.

mod dependencies;
#[cfg(test)]
pub(crate) mod fixtures;
mod lookups;
mod secrecy;
mod secrets;
mod unicode;

use crate::diagnostics::Diagnostics;
use crate::model::{Module, Stack};

/// Drops the look-ups and dependencies that are not needed.
pub fn prune(module: &mut Module) {
    lookups::drop_unused(module);
    dependencies::drop_implied(module);
}

pub fn tidy(stack: &mut Stack, diagnostics: &mut Diagnostics) {
    [&mut stack.root].into_iter().chain(stack.modules.values_mut()).for_each(prune);
    secrets::spread(stack, diagnostics);
    unicode::report(stack, diagnostics);
}
