//! Diagnostics as JSON for programs.

use serde_json::{Value, json};
use stackport::diagnostics::{Diagnostic, Spanned, StandIn};
use stackport::pipeline::Report;

use super::draw::Place;

pub fn diagnostics(report: &Report) -> Value {
    let place = |span| Place::of(span, &report.sources);
    let related = |other: &Spanned<String>| json!({ "place": place(other.span), "label": other.value });
    let diagnostic = |diagnostic: &Diagnostic| {
        json!({
            "severity": diagnostic.severity,
            "code": diagnostic.code.name(),
            "place": place(diagnostic.span),
            "cause": diagnostic.cause,
            "cure": diagnostic.cure,
            "stand_in": diagnostic.stand_in.map(StandIn::name),
            "related": diagnostic.related.iter().map(related).collect::<Value>(),
        })
    };
    report.diagnostics.iter().map(diagnostic).collect()
}
