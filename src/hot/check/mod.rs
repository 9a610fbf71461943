//! Finds the mistakes in a bundle that Heat would refuse or stumble over.

use super::template::Bundle;
use crate::diagnostics::Diagnostics;

pub fn check(_bundle: &Bundle, _diagnostics: &mut Diagnostics) {
    todo!()
}
