//! One template on the page: what it needs, each finding at its line, and its graph.

use std::cmp::Reverse;
use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use stackport::diagnostics::{Diagnostic, Severity, Sources, Span};

use super::{class, prose};
use crate::cli::check::Checked;
use crate::cli::check::prospect::Prospect;
use crate::cli::draw::{self, Place, printable};

/// How much of a line is shown on each side of a mark, and in it. JSON is often one line.
const MOST_CHARACTERS: usize = 100;

pub fn anchor(place: usize) -> String {
    format!("template-{}", place + 1)
}

pub fn name(checked: &Checked) -> String {
    printable(&checked.path.to_string_lossy())
}

pub fn section(place: usize, checked: &Checked, prospect: &Prospect) -> Markup {
    let report = &checked.report;
    let (notes, mut findings): (Vec<_>, Vec<_>) =
        report.diagnostics.iter().partition(|found| found.severity == Severity::Note);
    findings.sort_by_key(|found| Reverse(found.severity));
    let names: Vec<_> = prospect.stand_ins.iter().map(|stand_in| stand_in.name()).collect();
    html! {
        details class={ "template " (class(prospect.verdict)) } {
            summary {
                span.path { (name(checked)) }
                @for name in &names { span.chip { (name) } }
                span.faint { (draw::tally(report.diagnostics.iter()).unwrap_or_default()) }
            }
            div id=(anchor(place)) {
                @if !names.is_empty() { p { "Converts with " code { "--allow " (names.join(",")) } "." } }
                @if prospect.converts_with_heat { p { "Converts with " code { "--keep-in-heat" } ", and loses nothing." } }
                @for found in findings { (finding(found, &report.sources)) }
                @if !notes.is_empty() {
                    details {
                        summary { (draw::counted(notes.len(), "note", "notes")) }
                        @for found in notes { (finding(found, &report.sources)) }
                    }
                }
                @if let Some(picture) = &prospect.picture {
                    label.zoom { input type="checkbox"; " Show the graph at full size" }
                    figure { (PreEscaped(picture)) }
                } @else {
                    p.faint { "No graph: the template has mistakes, or is too large to draw." }
                }
            }
        }
    }
}

fn finding(found: &Diagnostic, sources: &Sources) -> Markup {
    let severity = match found.severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Loss => "loss",
        Severity::Error => "error",
    };
    html! {
        article class=(severity) {
            p { b { (severity) } " " (prose(&found.cause)) " " span.faint { (found.code.name()) } }
            (line(found.span, sources))
            @for other in &found.related {
                p.faint { (prose(&other.value)) }
                @if other.span != found.span { (line(other.span, sources)) }
            }
            @if let Some(cure) = &found.cure { p.cure { (prose(cure)) } }
        }
    }
}

/// The line alone. Its neighbours could hold a password that no one marked as hidden.
fn line(span: Span, sources: &Sources) -> Markup {
    let parts = sources.get(span.file).and_then(|file| split_line(&file.text, draw::first_line(file, span)?));
    html! {
        @if let Some((place, [before, marked, after])) = Place::of(span, sources).zip(parts) {
            p.place { (printable(&place.file)) ":" (place.line) }
            pre { (before) mark { (marked) } (after) }
        }
    }
}

/// What the line has before the mark, in it, and after it.
fn split_line(text: &str, mark: Range<usize>) -> Option<[String; 3]> {
    let before = text.get(..mark.start)?.rsplit('\n').next()?.trim_start();
    let after = text.get(mark.end..)?.lines().next().unwrap_or_default();
    let start = |text: &str| match text.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}…", text.split_at(cut).0),
        None => text.to_owned(),
    };
    let end = |text: &str| match text.char_indices().nth_back(MOST_CHARACTERS) {
        Some((cut, _)) => format!("…{}", text.split_at(cut).1),
        None => text.to_owned(),
    };
    Some([end(before), start(text.get(mark)?), start(after)].map(|part| printable(&part.replace('\t', " "))))
}
