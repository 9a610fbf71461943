//! Diagnostics as text for people.

use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use stackport::diagnostics::{Diagnostic, Severity, SourceFile, Sources, Span};
use stackport::maps::IndexMap;
use stackport::pipeline::Report;

const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();
/// A longer line, as in minified JSON, takes seconds to lay out, so only its place is given.
const LONGEST_LINE: usize = 10_000;

/// Where a span starts. Lines and columns count from 1, columns in characters.
#[derive(Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn of(span: Span, sources: &Sources) -> Option<Self> {
        let file = sources.get(span.file)?;
        let start = first_line(file, span)?.start;
        let column = file.text.get(file.lines().around(start).start..start)?.chars().count() + 1;
        Some(Self { file: file.name.clone(), line: file.lines().position(start).0, column })
    }
}

pub fn report(report: &Report) -> String {
    report.diagnostics.iter().map(|each| diagnostic(each, &report.sources)).collect()
}

pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> String {
    match diagnostic.severity {
        Severity::Note => note(diagnostic, sources),
        Severity::Warning => excerpt(Level::WARNING, &diagnostic.cause, diagnostic, sources),
        Severity::Loss => excerpt(Level::ERROR, &format!("loss: {}", diagnostic.cause), diagnostic, sources),
        Severity::Error => excerpt(Level::ERROR, &diagnostic.cause, diagnostic, sources),
    }
}

pub fn failure(message: &str) -> String {
    title(Level::ERROR, message)
}

pub fn warning(message: &str) -> String {
    title(Level::WARNING, message)
}

fn title(level: Level, message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(level.primary_title(printable(message)))]) + "\n"
}

/// `1 error, 2 losses`, or nothing when there is nothing to count.
pub fn tally<'a>(diagnostics: impl Iterator<Item = &'a Diagnostic> + Clone) -> Option<String> {
    let kinds = [
        (Severity::Error, "error", "errors"),
        (Severity::Loss, "loss", "losses"),
        (Severity::Warning, "warning", "warnings"),
        (Severity::Note, "note", "notes"),
    ];
    let count = |(severity, one, many)| {
        let count = diagnostics.clone().filter(|diagnostic| diagnostic.severity == severity).count();
        (count > 0).then(|| counted(count, one, many))
    };
    kinds.into_iter().filter_map(count).reduce(|text, next| format!("{text}, {next}"))
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Names come from the input, which must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

fn note(note: &Diagnostic, sources: &Sources) -> String {
    let place = Place::of(note.span, sources).map(|place| format!("{}:{}: ", place.file, place.line));
    let cure = note.cure.as_ref().map(|cure| format!("; {cure}"));
    let text = format!("{}{}{}", place.unwrap_or_default(), note.cause, cure.unwrap_or_default());
    format!("{NOTE}note[{}]{NOTE:#}: {}\n", note.code.name(), printable(&text))
}

fn excerpt(level: Level, title: &str, diagnostic: &Diagnostic, sources: &Sources) -> String {
    let kind = |span| if span == diagnostic.span { AnnotationKind::Primary } else { AnnotationKind::Context };
    let related = diagnostic.related.iter().map(|other| (other.span, Some(&other.value)));
    let is_labelled = related.clone().next().is_some_and(|(span, _)| span == diagnostic.span);
    let primary = (!is_labelled).then_some((diagnostic.span, None));
    let mut by_file = IndexMap::<_, (&SourceFile, Vec<_>)>::default();
    let (mut unquoted, mut unplaced) = (Vec::new(), Vec::new());
    for (span, label) in primary.into_iter().chain(related) {
        let label = label.map(|label| printable(label));
        match sources.get(span.file).and_then(|file| Some((file, first_line(file, span)?))) {
            Some((file, range)) if file.lines().around(range.start).len() > LONGEST_LINE => {
                let origin = |at: Place| Origin::path(printable(&at.file)).line(at.line).char_column(at.column);
                unquoted.extend(Place::of(span, sources).map(origin));
                unplaced.extend(label);
            }
            Some((file, range)) => {
                by_file.entry(span.file).or_insert((file, Vec::new())).1.push(Mark { kind: kind(span), range, label });
            }
            None => unplaced.extend(label),
        }
    }
    let group = Group::with_title(level.primary_title(printable(title)).id(diagnostic.code.name()))
        .elements(by_file.into_values().map(|(file, marks)| snippet(file, marks)))
        .elements(unquoted)
        .elements(unplaced.into_iter().map(|label| Level::NOTE.message(label)))
        .elements(diagnostic.cure.iter().map(|cure| Level::HELP.message(printable(cure))));
    Renderer::styled().render(&[group]) + "\n\n"
}

struct Mark {
    kind: AnnotationKind,
    range: Range<usize>,
    label: Option<String>,
}

/// Holds only the lines from the first mark to the last, since all that it holds is laid out.
fn snippet(file: &SourceFile, marks: Vec<Mark>) -> Snippet<'_, Annotation<'_>> {
    let lines = || marks.iter().map(|mark| file.lines().around(mark.range.start));
    let start = lines().map(|line| line.start).min().unwrap_or_default();
    let end = lines().map(|line| line.end).chain(marks.iter().map(|mark| mark.range.end)).max().unwrap_or_default();
    let annotation = |Mark { kind, range, label }| kind.span(range.start - start..range.end - start).label(label);
    Snippet::source(file.text.get(start..end).unwrap_or_default())
        .line_start(file.lines().position(start).0)
        .path(printable(&file.name))
        .annotations(marks.into_iter().map(annotation))
}

/// The first line of a span is enough to find it, where a whole resource would bury the message.
pub fn first_line(file: &SourceFile, span: Span) -> Option<Range<usize>> {
    let last = file.text.trim_end().len();
    let Range { start, end } = span.range();
    let start = start.min(last);
    let line = file.text.get(start..end.clamp(start, last))?.lines().next().unwrap_or_default();
    Some(start..start + line.trim_end().len())
}
