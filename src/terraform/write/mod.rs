//! Writes a stack as a Terraform configuration, laid out as `terraform fmt` leaves it.
//!
//! `module` and `expr` turn the model into a `doc::Doc`, which knows where lines may break. `page` chooses the
//! breaks, then indents and aligns.

mod as_read;
mod block;
mod constraint;
mod doc;
mod embedded;
mod expr;
mod gap;
mod module;
mod page;
mod settings;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod versions;

pub use gap::gaps;
pub(super) use text::escape_markers;
pub use versions::implied_settings;

use super::names;
use crate::diagnostics::{Diagnostic, Sources};
use crate::maps::IndexMap;
use crate::model::{Module, Sensitivity, Stack};
use crate::output::{Configuration, File, Role};
use doc::Doc;
use expr::{Origin, Printer};

const MODULES_FOLDER: &str = "modules";

/// Where a module is written.
struct Location<'a> {
    folder: String,
    stack: &'a Stack,
}

impl<'a> Location<'a> {
    fn of(key: &str, stack: &'a Stack) -> Self {
        let home = stack.modules.get(key).and_then(|module| module.home.as_ref());
        Self { folder: home.map_or_else(|| format!("{MODULES_FOLDER}/{key}"), |home| home.path.clone()), stack }
    }

    fn path(&self, name: &str) -> String {
        names::clean(&format!("{}/{name}", self.folder))
    }

    /// How a module here names the one that it calls.
    fn source(&self, key: &str) -> String {
        let path = names::relative(&self.folder, &Self::of(key, self.stack).folder);
        match path.split('/').next() {
            Some("..") if path == ".." => "../".to_owned(),
            Some("..") => path,
            _ => format!("./{path}"),
        }
    }
}

/// A stack that was read from Terraform must be packed first. Each of `diagnostics` that blocks becomes a marker, which keeps Terraform from planning the result.
pub fn write(stack: &Stack, sources: &Sources, diagnostics: &[Diagnostic]) -> Configuration {
    let root = Location { folder: ".".to_owned(), stack };
    let mut files = module_files(&stack.root, &root, sources, gap::markers(diagnostics, sources));
    files.extend(values_file(stack, sources));
    for (key, module) in &stack.modules {
        files.extend(module_files(module, &Location::of(key, stack), sources, Vec::new()));
    }
    Configuration { files, copies: Vec::new() }
}

/// An expression on one line, for messages and pictures.
pub fn spell(expr: &crate::model::Expr) -> String {
    page::one_line(&Printer::new(&Sources::default()).argument_value(expr))
}

fn module_files(module: &Module, location: &Location, sources: &Sources, markers: Vec<Doc>) -> Vec<File> {
    let mut printer = Printer::new(sources);
    let mut parts: IndexMap<String, Vec<String>> = if let Some(home) = &module.home {
        printer.origin = Origin::Terraform;
        printer.as_read(module, home, location).into_iter().map(|(name, blocks)| (name, rendered(blocks))).collect()
    } else {
        let parts = [
            ("main.tf", rendered(printer.main(module, location))),
            ("lookups.tf", rendered(printer.lookups(module, location))),
            ("variables.tf", rendered(module.inputs.iter().map(|input| printer.variable(input)))),
            ("outputs.tf", rendered(module.outputs.iter().map(|output| printer.output(output)))),
            (
                "versions.tf",
                rendered([module
                    .settings
                    .first()
                    .map_or_else(|| versions::block(module), |own| printer.settings(own))]),
            ),
        ];
        parts.into_iter().map(|(name, paragraphs)| (name.to_owned(), paragraphs)).collect()
    };
    parts.entry("unconverted.tf".to_owned()).or_default().extend(rendered(markers));
    let role = if location.folder == "." { Role::Root } else { Role::Module };
    let written = parts.into_iter().filter(|(_, paragraphs)| !paragraphs.is_empty()).map(|(name, paragraphs)| File {
        path: location.path(&name),
        content: paragraphs.join("\n"),
        role,
    });
    let embedded =
        |(place, content): (String, String)| File { path: location.path(&place), content, role: Role::Embedded };
    written.chain(printer.embedded.into_files().map(embedded)).collect()
}

fn rendered(blocks: impl IntoIterator<Item = Doc>) -> Vec<String> {
    blocks.into_iter().map(|block| page::render(&block)).collect()
}

fn values_file(stack: &Stack, sources: &Sources) -> Option<File> {
    let is_given = |name: &str| stack.given.iter().any(|given| given.input == name);
    let mut secrets = stack.root.inputs.iter().filter(|input| input.is_secret());
    let sensitivity = if secrets.any(|input| is_given(&input.name)) { Sensitivity::Secret } else { Sensitivity::Plain };
    (!stack.given.is_empty()).then(|| File {
        path: "terraform.tfvars".to_owned(),
        content: page::render(&Printer::new(sources).values(&stack.given)),
        role: Role::Values(sensitivity),
    })
}
