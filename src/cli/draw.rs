//! Diagnostics as text for people.

use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;
use stackport::diagnostics::{Diagnostic, Severity, SourceFile, Sources, Span};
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
        let before = file.text.get(..first_line(file, span)?.start)?;
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        Some(Self { file: file.name.clone(), line: before.matches('\n').count() + 1, column })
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
    let shown = |character: char| match character {
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.to_string(),
    };
    text.chars().map(shown).collect()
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
    let mut by_file = IndexMap::<_, (&SourceFile, Vec<_>)>::new();
    let (mut unquoted, mut unplaced) = (Vec::new(), Vec::new());
    for (span, label) in primary.into_iter().chain(related) {
        let label = label.map(|label| printable(label));
        match sources.get(span.file).and_then(|file| Some((file, first_line(file, span)?))) {
            Some((file, range)) if line_length(&file.text, range.start) > LONGEST_LINE => {
                let origin = |at: Place| Origin::path(printable(&at.file)).line(at.line).char_column(at.column);
                unquoted.extend(Place::of(span, sources).map(origin));
                unplaced.extend(label);
            }
            Some((file, range)) => {
                by_file.entry(span.file).or_insert((file, Vec::new())).1.push(kind(span).span(range).label(label));
            }
            None => unplaced.extend(label),
        }
    }
    let snippet = |(file, marks): (&SourceFile, Vec<_>)| {
        Snippet::source(file.text.clone()).path(printable(&file.name)).annotations(marks)
    };
    let group = Group::with_title(level.primary_title(printable(title)).id(diagnostic.code.name()))
        .elements(by_file.into_values().map(snippet))
        .elements(unquoted)
        .elements(unplaced.into_iter().map(|label| Level::NOTE.message(label)))
        .elements(diagnostic.cure.iter().map(|cure| Level::HELP.message(printable(cure))));
    Renderer::styled().render(&[group]) + "\n\n"
}

fn line_length(text: &str, offset: usize) -> usize {
    let (before, after) = text.split_at_checked(offset).unwrap_or_default();
    before.rsplit('\n').next().unwrap_or_default().len() + after.find('\n').unwrap_or(after.len())
}

/// The first line of a span is enough to find it, where a whole resource would bury the message.
pub fn first_line(file: &SourceFile, span: Span) -> Option<Range<usize>> {
    let last = file.text.trim_end().len();
    let Range { start, end } = span.range();
    let start = start.min(last);
    let line = file.text.get(start..end.clamp(start, last))?.lines().next().unwrap_or_default();
    Some(start..start + line.trim_end().len())
}
