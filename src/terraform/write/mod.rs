//! Writes a stack as a Terraform configuration, laid out as `terraform fmt` leaves it.
//!
//! `module` and `expr` turn the model into a `doc::Doc`, which knows where lines may break. `page` chooses the
//! breaks, then indents and aligns.

mod block;
mod constraint;
mod doc;
mod embedded;
mod expr;
mod gap;
mod module;
mod page;
#[cfg(test)]
mod tests;
mod text;
mod versions;

use crate::output::{Configuration, File, Role};
pub use gap::gaps;

use super::names;
use crate::diagnostics::{Diagnostic, Sources};
use crate::model::{Module, Sensitivity, Stack};
use doc::Doc;
use expr::Printer;

const MODULES_FOLDER: &str = "modules";

#[derive(Clone, Copy)]
enum Location<'a> {
    Root,
    Called(&'a str),
}

impl Location<'_> {
    fn path(self, name: &str) -> String {
        match self {
            Self::Root => name.to_owned(),
            Self::Called(module) => format!("{MODULES_FOLDER}/{module}/{name}"),
        }
    }

    fn role(self) -> Role {
        match self {
            Self::Root => Role::Root,
            Self::Called(_) => Role::Module,
        }
    }

    /// How a module here names the one that it calls.
    fn source(self, module: &str) -> String {
        match self {
            Self::Root => format!("./{MODULES_FOLDER}/{module}"),
            Self::Called(_) => format!("../{module}"),
        }
    }
}

/// Each of `diagnostics` that blocks becomes a marker, which keeps Terraform from planning the result.
pub fn write(stack: &Stack, sources: &Sources, diagnostics: &[Diagnostic]) -> Configuration {
    let mut files = module_files(&stack.root, Location::Root, sources);
    files.extend(source_file(Location::Root, "unconverted.tf", gap::markers(diagnostics, sources)));
    files.extend(values_file(stack, sources));
    for (name, module) in &stack.modules {
        files.extend(module_files(module, Location::Called(name), sources));
    }
    Configuration { files }
}

/// An expression on one line, for messages and pictures.
pub fn spell(expr: &crate::model::Expr) -> String {
    page::one_line(&Printer::new(&Sources::default()).argument_value(expr))
}

fn module_files(module: &Module, location: Location, sources: &Sources) -> Vec<File> {
    let mut printer = Printer::new(sources);
    let parts = [
        ("main.tf", printer.main(module, location)),
        ("lookups.tf", printer.lookups(module, location)),
        ("variables.tf", module.inputs.iter().map(|input| printer.variable(input)).collect()),
        ("outputs.tf", module.outputs.iter().map(|output| printer.output(output)).collect()),
        ("versions.tf", vec![versions::block(module)]),
    ];
    let embedded =
        |(place, content): (String, String)| File { path: location.path(&place), content, role: Role::Embedded };
    let written = parts.into_iter().filter_map(|(name, paragraphs)| source_file(location, name, paragraphs));
    written.chain(printer.embedded.into_files().map(embedded)).collect()
}

fn source_file(location: Location, name: &str, paragraphs: Vec<Doc>) -> Option<File> {
    let content = paragraphs.iter().map(page::render).collect::<Vec<_>>().join("\n");
    (!content.is_empty()).then(|| File { path: location.path(name), content, role: location.role() })
}

fn values_file(stack: &Stack, sources: &Sources) -> Option<File> {
    let is_given = |name: &str| stack.given.iter().any(|given| given.input == name);
    let mut secrets = stack.root.inputs.iter().filter(|input| input.sensitivity == Sensitivity::Secret);
    let sensitivity = if secrets.any(|input| is_given(&input.name)) { Sensitivity::Secret } else { Sensitivity::Plain };
    (!stack.given.is_empty()).then(|| File {
        path: "terraform.tfvars".to_owned(),
        content: page::render(&Printer::new(sources).values(&stack.given)),
        role: Role::Values(sensitivity),
    })
}
