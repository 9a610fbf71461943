//! Small passes from model to model. None of them changes an address or what is built.

use crate::diagnostics::Diagnostics;
use crate::model::Stack;

pub fn tidy(_stack: &mut Stack, _diagnostics: &mut Diagnostics) {}
