//! The only place that calls the YAML parser, and where its faults are worked round.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use libyaml_safer::{Encoding, EventData, Parser, ScalarStyle};

use super::{Excerpt, MAX_DEPTH, SyntaxError, syntax_error, too_deep};

pub struct Event {
    pub kind: EventKind,
    pub anchor: Option<String>,
    pub tag: Option<String>,
    pub start: usize,
    pub end: usize,
    pub line: u64,
    pub column: u64,
}

pub enum EventKind {
    Scalar(String, Style),
    Alias(String),
    ListStart,
    MapStart,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Its spelling decides its type.
    Plain,
    Quoted,
    Block,
}

/// The events of the one document in the text.
pub fn events(excerpt: Excerpt<'_>) -> Result<Vec<Event>, SyntaxError> {
    // The parser panics on a block scalar whose last line has no line break.
    let last_line = excerpt.text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let padded = if last_line.trim_start_matches(' ').is_empty() {
        excerpt.text.trim_end_matches(' ').to_owned()
    } else {
        format!("{}\n", excerpt.text)
    };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(padded.as_bytes());

    let mut found: Vec<Event> = Vec::new();
    let mut depth = 0_usize;
    loop {
        let Some(outcome) = without_panic(|| parser.parse()) else {
            let place = excerpt.character_at(found.last().map_or(0, |event| event.end));
            return Err(syntax_error(place, "the YAML that follows cannot be read", "quote text that starts with `!`"));
        };
        let event = outcome.map_err(|error| explain(&error, excerpt))?;
        let (start, end) = (offset(event.start_mark), offset(event.end_mark));
        let (kind, anchor, tag) = match event.data {
            EventData::StreamEnd => return Ok(found),
            EventData::DocumentStart { .. } if !found.is_empty() => {
                let cure = "keep one document in the file: Heat reads no more";
                return Err(syntax_error(excerpt.span(start, end), "a second YAML document starts here", cure));
            }
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => continue,
            EventData::Alias { anchor } => (EventKind::Alias(anchor), None, None),
            EventData::Scalar { anchor, tag, mut value, plain_implicit, style, .. } => {
                let style = match style {
                    ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
                    _ if plain_implicit => Style::Plain,
                    _ => Style::Quoted,
                };
                if style == Style::Block && end > excerpt.text.len() && value.ends_with('\n') {
                    value.pop();
                }
                (EventKind::Scalar(value, style), anchor, tag)
            }
            EventData::SequenceStart { anchor, tag, .. } => (EventKind::ListStart, anchor, tag),
            EventData::MappingStart { anchor, tag, .. } => (EventKind::MapStart, anchor, tag),
            EventData::SequenceEnd | EventData::MappingEnd => (EventKind::End, None, None),
        };
        match kind {
            EventKind::ListStart | EventKind::MapStart if depth == MAX_DEPTH => {
                return Err(too_deep(excerpt.character_at(start)));
            }
            EventKind::ListStart | EventKind::MapStart => depth += 1,
            EventKind::End => depth = depth.saturating_sub(1),
            EventKind::Scalar(..) | EventKind::Alias(_) => {}
        }
        let (line, column) = (event.start_mark.line, event.start_mark.column);
        let end = end.min(excerpt.text.len());
        found.push(Event { kind, anchor, tag: tag.filter(|tag| tag != "!"), start: start.min(end), end, line, column });
    }
}

fn offset(mark: libyaml_safer::Mark) -> usize {
    usize::try_from(mark.index).unwrap_or(usize::MAX)
}

fn explain(error: &libyaml_safer::Error, excerpt: Excerpt<'_>) -> SyntaxError {
    let Some(place) = error.problem_mark().map(offset) else {
        let place =
            excerpt.text.find(|found: char| found.is_control() && !matches!(found, '\t' | '\n' | '\r' | '\u{85}'));
        let cure = "remove the character, and save the file as UTF-8";
        return syntax_error(excerpt.character_at(place.unwrap_or(0)), "YAML allows no control characters", cure);
    };
    let problem = error.problem();
    let (before, rest) = excerpt.text.split_at_checked(place).unwrap_or_default();
    // A key that lacks its colon is noticed only on the line after it.
    let above = before.rsplit('\n').filter(|line| !line.trim_ascii().is_empty()).take(2);
    let mut nearby = above.chain(rest.lines().take(1)).flat_map(str::chars);
    let cure = if rest.starts_with('\t') {
        "indent with spaces, not tabs"
    } else if rest.starts_with("```") {
        "remove the Markdown fence lines"
    } else if nearby.any(|found| found == '：' || (found.is_whitespace() && !found.is_ascii())) {
        "a no-break space, or a full-width space or colon, is on this line or just above: type a plain one"
    } else if problem.contains("cannot start any token") {
        "put the value in quotes"
    } else if problem.contains("escape") || problem.contains("hexdecimal") {
        "double the backslash, or use single quotes"
    } else if error.context().is_some_and(|context| context.contains("quoted") || context.contains("flow")) {
        "close each quote, bracket and brace, and put a comma between items"
    } else {
        "check the indentation and the colons here and on the line above, and quote text that holds `: `"
    };
    let mut diagnostic = syntax_error(excerpt.character_at(place), format!("this is not valid YAML: {problem}"), cure);
    if let Some((context, start)) = error.context().zip(error.context_mark().map(offset))
        && start != place
    {
        *diagnostic = diagnostic.related(excerpt.character_at(start), format!("{context} that starts here"));
    }
    diagnostic
}

/// The parser panics on a few broken inputs, such as `[!,`. Panics anywhere else are printed as usual.
fn without_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_PARSING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_PARSING.get() {
                usual(info);
            }
        }));
    });
    IS_PARSING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_PARSING.set(false);
    outcome.ok()
}
