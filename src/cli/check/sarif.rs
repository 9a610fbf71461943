//! The findings as SARIF 2.1.0, which code hosts and editors show at their lines.

use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use stackport::diagnostics::{Code, Severity, Sources, Span, Spanned};
use stackport::maps::IndexSet;

use super::Finding;
use crate::cli::draw::{self, Place};

pub fn document(findings: &[Finding]) -> Value {
    let codes: IndexSet<Code> = findings.iter().map(|finding| finding.diagnostic.code).collect();
    let rule = |code: &Code| json!({ "id": code.name(), "shortDescription": { "text": code.meaning() }, "help": { "text": code.advice() } });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(rule).collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn result(Finding { diagnostic, checked }: &Finding) -> Value {
    let sources = &checked.report.sources;
    let whole_file = || json!({ "artifactLocation": { "uri": uri(&checked.path) } });
    let related = |(id, other): (usize, &Spanned<String>)| {
        Some(json!({ "id": id, "physicalLocation": location(other.span, sources)?, "message": message(&other.value) }))
    };
    let text = diagnostic.cure.iter().fold(diagnostic.cause.clone(), |cause, cure| format!("{cause}; {cure}"));
    json!({
        "ruleId": diagnostic.code.name(),
        "level": match diagnostic.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Loss | Severity::Error => "error",
        },
        "message": message(&text),
        "locations": [{ "physicalLocation": location(diagnostic.span, sources).unwrap_or_else(whole_file) }],
        "relatedLocations": diagnostic.related.iter().enumerate().filter_map(related).collect::<Value>(),
    })
}

/// Even in plain text, SARIF takes `[a](b)` for a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn location(span: Span, sources: &Sources) -> Option<Value> {
    let (Place { file, line, column }, source) = (Place::of(span, sources)?, sources.get(span.file)?);
    let width = source.text.get(draw::first_line(source, span)?)?.chars().count();
    Some(json!({
        "artifactLocation": { "uri": uri(Path::new(&file)) },
        "region": { "startLine": line, "startColumn": column, "endColumn": column + width },
    }))
}

/// Relative to the working directory if it lies under that, which is how code hosts match it to a repository.
fn uri(path: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let path = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
    let name = |part: Component| match part {
        Component::CurDir => None,
        Component::RootDir => Some("file://".to_owned()),
        _ => Some(utf8_percent_encode(&part.as_os_str().to_string_lossy(), RESERVED).to_string()),
    };
    let names: Vec<_> = path.components().filter_map(name).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
