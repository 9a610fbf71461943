//! Small passes from model to model. None of them changes an address or what is built.

mod dependencies;
#[cfg(test)]
pub(crate) mod fixtures;
mod lookups;
mod secrecy;
mod secrets;
mod unicode;

use crate::diagnostics::Diagnostics;
use crate::model::Stack;

pub fn tidy(stack: &mut Stack, diagnostics: &mut Diagnostics) {
    for module in [&mut stack.root].into_iter().chain(stack.modules.values_mut()) {
        lookups::drop_unused(module);
        dependencies::drop_implied(module);
    }
    secrets::spread(stack, diagnostics);
    unicode::report(stack, diagnostics);
}
