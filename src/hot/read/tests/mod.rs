mod environments;
mod functions;
mod templates;

use std::path::Path;

use super::*;
use crate::eval::python;
use crate::files::{File, FileError};
use crate::model::{Expr, ExprKind};

struct Memory<'a>(&'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        if path.starts_with("..") {
            return Err(FileError::OutsideRoot { root: ".".into() });
        }
        let (_, bytes) = self.0.iter().find(|(name, _)| Path::new(name) == path).ok_or(FileError::NotFound)?;
        Ok(File { identity: path.to_owned(), bytes: bytes.to_vec() })
    }
}

struct Outcome {
    bundle: Option<Bundle>,
    sources: Sources,
    diagnostics: Diagnostics,
}

/// The first file is the template. A name with `env` in it is an environment, and one with `values` a file of values.
fn read_bytes(files: &[(&str, &[u8])], parameters: &[(&str, &str)]) -> Outcome {
    let document = |(name, bytes): &(&str, &[u8])| Document { path: name.into(), bytes: bytes.to_vec() };
    let named = |part| files.iter().filter(|(name, _)| name.contains(part)).map(document).collect();
    let request = Request {
        template: document(&files[0]),
        environments: named("env"),
        value_files: named("values"),
        parameters: parameters.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        audience: Default::default(),
    };
    let (mut sources, mut diagnostics) = Default::default();
    let bundle = read(&request, &Memory(files), &mut sources, &mut diagnostics);
    Outcome { bundle, sources, diagnostics }
}

fn read_files(files: &[(&str, &str)]) -> Outcome {
    read_bytes(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect::<Vec<_>>(), &[])
}

fn hot(body: &str) -> String {
    format!("heat_template_version: wallaby\n{body}")
}

impl Outcome {
    fn bundle(&self) -> &Bundle {
        self.bundle.as_ref().unwrap()
    }

    /// Each diagnostic as its severity, its code and the text that it points at.
    fn findings(&self) -> Vec<String> {
        let place = |span| self.sources.text(span).unwrap_or("-");
        self.diagnostics
            .iter()
            .map(|found| format!("{:?} {} {}", found.severity, found.code.name(), place(found.span)))
            .collect()
    }

    fn cures(&self) -> String {
        self.diagnostics.iter().filter_map(|found| found.cure.clone()).collect()
    }
}

fn outline(expr: &Expr) -> String {
    let parts = || expr.parts().into_iter().map(outline).collect::<Vec<_>>().join(", ");
    match (&expr.kind, expr.literal()) {
        (_, Some(value)) => python::json(&value),
        (ExprKind::Heat(function, _), _) => format!("{function:?}({})", parts()),
        (ExprKind::File(file), _) => file.content.clone(),
        (ExprKind::Gap, _) => "gap".to_owned(),
        _ => format!("[{}]", parts()),
    }
}
