//! Writes a bundle as HOT files.

mod conditions;
mod expression;
mod places;
mod sections;
#[cfg(test)]
pub(super) mod tests;

use std::path::Path;

use self::conditions::Conditions;
use super::read::version;
use super::template::{Bundle, Template, Version};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::maps::IndexMap;
use crate::model::Sensitivity;
use crate::output::{Configuration, File, Places, Role};
use crate::yaml::write::{Layout, Node, document};

pub const TEMPLATE_FILE: &str = "template.yaml";
pub const ENVIRONMENT_FILE: &str = "env.yaml";

/// Each template gets the oldest version that suffices, or `version`; `Template::version` is not read.
pub fn write(bundle: &Bundle, version: Option<Version>, diagnostics: &mut Diagnostics) -> Configuration {
    let nested = bundle.nested.iter().map(|template| (template, slashed(&template.path), Role::Module));
    let templates: Vec<_> =
        std::iter::once((&bundle.root, TEMPLATE_FILE.to_owned(), Role::Root)).chain(nested).collect();
    let paths: Vec<_> = templates.iter().map(|(_, path, _)| path.clone()).collect();
    let mut places = Places::around(paths.iter().cloned().chain([ENVIRONMENT_FILE.to_owned()]));
    let mut files = Vec::new();
    for (template, path, role) in templates {
        let mut printer = Printer::new(template, version.unwrap_or(Version::Icehouse), &path, &paths, &mut places);
        let content = if version.is_some() { printer.template(template) } else { printer.oldest(template) };
        diagnostics.extend(printer.needs.iter().map(|need| need.loss(printer.version)));
        if !diagnostics.iter().any(|found| found.blocks() && found.stand_in.is_none()) {
            diagnostics.extend(printer.gaps.into_iter().map(unexplained_gap));
        }
        files.push(File { path, content, role });
    }
    files.extend(environment(bundle));
    files.extend(places.into_files().map(|(path, content)| File { path, content, role: Role::Embedded }));
    Configuration { files, copies: Vec::new() }
}

/// A template that was read and names no file, in its own version, with the places that could not be written.
pub fn as_read(template: &Template) -> (String, Vec<Span>) {
    let mut places = Places::default();
    let mut printer = Printer::new(template, template.version, "", &[], &mut places);
    (printer.template(template), printer.gaps)
}

/// An environment that maps each type to the path of its template.
pub fn registry(templates: &IndexMap<String, Template>) -> String {
    let entries = templates.iter().map(|(name, template)| (name, Node::text(&slashed(&template.path))));
    document(&[], &[("resource_registry".to_owned(), Node::map(entries))], Layout::Block)
}

/// Whichever stage left it, a result with a gap is never a success.
fn unexplained_gap(span: Span) -> Diagnostic {
    Diagnostic::loss(Code::UnsupportedValue, span, "this has no counterpart in HOT")
        .cure("convert with `--partial`, and write this part by hand")
}

fn slashed(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn environment(bundle: &Bundle) -> Option<File> {
    let sensitivity_of = |name| Some(bundle.root.parameters.get(name)?.sensitivity);
    let secret = bundle.given.keys().filter_map(sensitivity_of).find(|found| *found == Sensitivity::Secret);
    let values = Node::map(bundle.given.iter().map(|(name, given)| (name, Node::from(&given.value))));
    (!bundle.given.is_empty()).then(|| File {
        path: ENVIRONMENT_FILE.to_owned(),
        content: document(&[], &[("parameters".to_owned(), values)], Layout::Block),
        role: Role::Values(secret.unwrap_or_default()),
    })
}

/// Writes one template.
struct Printer<'a> {
    path: &'a str,
    /// The paths of all templates.
    templates: &'a [String],
    places: &'a mut Places,
    version: Version,
    conditions: Conditions,
    /// What the version lacks.
    needs: Vec<Need>,
    /// What is no expression of HOT.
    gaps: Vec<Span>,
}

struct Need {
    since: Version,
    span: Span,
    feature: String,
}

impl Need {
    fn loss(&self, version: Version) -> Diagnostic {
        let cause = format!("this needs {}, which version {} of HOT lacks", self.feature, version::date(version));
        Diagnostic::loss(Code::BadVersion, self.span, cause)
            .cure(format!("leave `--hot-version` out, or set it to {} or later", version::date(self.since)))
    }
}

impl<'a> Printer<'a> {
    fn new(
        template: &Template,
        version: Version,
        path: &'a str,
        templates: &'a [String],
        places: &'a mut Places,
    ) -> Self {
        let conditions = Conditions::of(template);
        Self { path, templates, places, version, conditions, needs: Vec::new(), gaps: Vec::new() }
    }

    /// A newer version has more functions for data to be mistaken for, and so can bring further needs.
    fn oldest(&mut self, template: &Template) -> String {
        loop {
            let content = self.template(template);
            match self.needs.drain(..).map(|need| need.since).max() {
                Some(since) => self.version = since,
                None => return content,
            }
        }
    }

    fn need(&mut self, since: Version, span: Span, feature: &str) {
        if since > self.version {
            self.needs.push(Need { since, span, feature: feature.to_owned() });
        }
    }
}
