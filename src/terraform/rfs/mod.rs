//! Holds a stack to the limits of Huawei's Resource Formation Service, which runs Terraform on an uploaded zip.
//!
//! The limits are those of Huawei's documentation. Those of the zip are documented for the same service on Open Telekom
//! Cloud.

mod features;
mod files;
mod providers;

use super::names;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::files::Files;
use crate::model::{Sensitivity, Stack};
use crate::output::{Configuration, File, Role};

const MOST_FILES: usize = 100;
const MOST_BYTES: usize = 1_000_000;
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 2048;

/// Inlines files, gives the providers RFS's addresses, and reports what RFS refuses.
pub fn fit(stack: &mut Stack, files: &dyn Files, diagnostics: &mut Diagnostics) {
    files::inline(stack, files, diagnostics);
    features::judge(stack, diagnostics);
    for module in stack.modules.values_mut().chain([&mut stack.root]) {
        providers::readdress(module, diagnostics);
    }
    for input in stack.root.inputs.iter().filter(|input| input.sensitivity == Sensitivity::Secret) {
        let cause =
            format!("RFS logs and stores `{}` in clear, unless it is passed as an encrypted variable", input.name);
        let has_default =
            input.default.as_ref().is_some_and(|value| value.as_text().is_some_and(|text| !text.is_empty()));
        let cure = if has_default {
            "remove its default, and pass it in `vars_structure`"
        } else {
            "pass it in `vars_structure`"
        };
        diagnostics.push(Diagnostic::note(Code::SecretInState, input.span, cause).cure(cure));
    }
}

/// The files that go into the zip. RFS takes values only beside it.
pub fn uploaded(configuration: &Configuration) -> impl Iterator<Item = &File> {
    configuration.files.iter().filter(|file| !matches!(file.role, Role::Values(_)))
}

/// Leaves out the files that only travel along, and judges the size of the rest.
pub fn trim(configuration: &mut Configuration, diagnostics: &mut Diagnostics) {
    let is_lock = |path: &str| path == super::pack::LOCK_FILE;
    for copy in configuration.copies.drain(..).filter(|copy| !is_lock(&copy.path) && !names::is_loaded(&copy.path)) {
        let cause = format!("the configuration may name `{}`, which is left out, since RFS reads no files", copy.path);
        diagnostics.push(Diagnostic::warning(Code::Handling, Span::NONE, cause).cure("pass its content as a variable"));
    }
    let mut exceed =
        |cause: String, cure: &str| diagnostics.push(Diagnostic::loss(Code::Limit, Span::NONE, cause).cure(cure));
    let count = uploaded(configuration).count();
    if count > MOST_FILES {
        exceed(format!("the result has {count} files, and RFS takes {MOST_FILES}"), "join some of them");
    }
    let bytes: usize = uploaded(configuration).map(|file| file.content.len()).sum();
    if bytes > MOST_BYTES {
        let cure = "split the stack, or let the servers fetch their large files";
        exceed(format!("the result has {bytes} bytes with its files inlined, and RFS takes {MOST_BYTES}"), cure);
    }
    for File { path, .. } in uploaded(configuration) {
        if path.len() > LONGEST_PATH || path.split('/').any(|name| name.len() > LONGEST_NAME) {
            let cause = format!("RFS takes paths of {LONGEST_PATH} bytes and names of {LONGEST_NAME}, unlike `{path}`");
            exceed(cause, "shorten it");
        }
    }
}
