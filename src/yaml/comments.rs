//! Recovers comments from the text between events, and gives each to a map's key or a list's item.

use super::events::{Event, EventKind, Style};
use crate::maps::HashMap;
use crate::model::Comments;

/// A key or an item.
#[derive(Clone, Copy)]
struct Holder {
    event: usize,
    start: usize,
    line: u64,
    column: u64,
}

struct Comment<'a> {
    start: usize,
    /// `None` if it trails something on its line.
    column: Option<u64>,
    text: &'a str,
}

/// The comments of each key and item, by the index of the event that opens it.
pub fn attach(text: &str, events: &[Event]) -> HashMap<usize, Comments> {
    let mut attached: HashMap<usize, Comments> = HashMap::default();
    let mut holders = holders(events).into_iter().peekable();
    // The first holder of the latest line at each indentation that is still open.
    let mut open: Vec<Holder> = Vec::new();
    for comment in comments(text, events) {
        while let Some(passed) = holders.next_if(|holder| holder.start < comment.start) {
            if open.last().is_none_or(|last| last.line != passed.line) {
                open.retain(|outer| outer.column < passed.column);
                open.push(passed);
            }
        }
        let holder = match (comment.column, holders.peek()) {
            (None, next) => open.last().or(next),
            (Some(column), Some(next)) if column <= next.column => Some(next),
            // A comment that closes a block is about that block, not about what follows it.
            (Some(column), next) => open.iter().rfind(|outer| outer.column < column).or(next).or(open.first()),
        };
        if let Some(holder) = holder {
            attached.entry(holder.event).or_default().push(comment.text.to_owned());
        }
    }
    attached
}

fn holders(events: &[Event]) -> Vec<Holder> {
    #[derive(Clone, Copy)]
    enum Next {
        Item,
        Key,
        Value,
    }
    let mut found = Vec::new();
    let mut open = Vec::new();
    for (index, event) in events.iter().enumerate() {
        if matches!(event.kind, EventKind::End) {
            open.pop();
            continue;
        }
        if let Some(next) = open.last_mut() {
            if !matches!(next, Next::Value) {
                found.push(Holder { event: index, start: event.start, line: event.line, column: event.column });
            }
            *next = match next {
                Next::Item => Next::Item,
                Next::Key => Next::Value,
                Next::Value => Next::Key,
            };
        }
        match event.kind {
            EventKind::ListStart => open.push(Next::Item),
            EventKind::MapStart => open.push(Next::Key),
            EventKind::Scalar(..) | EventKind::Alias(_) | EventKind::End => {}
        }
    }
    found
}

/// Outside scalars, every `#` opens a comment.
fn comments<'a>(text: &'a str, events: &[Event]) -> Vec<Comment<'a>> {
    let scalars = events.iter().filter_map(|event| match event.kind {
        EventKind::Scalar(_, Style::Block) => {
            let header = text.get(event.start..event.end)?.find(['\r', '\n'])?;
            Some((event.start + header, event.end))
        }
        EventKind::Scalar(..) => Some((event.start, event.end)),
        _ => None,
    });
    let mut found = Vec::new();
    let mut position = 0;
    for (start, end) in scalars.chain([(text.len(), text.len())]) {
        for line in text.get(position..start).unwrap_or_default().split_inclusive(['\r', '\n']) {
            if let Some((before, words)) = line.split_once('#') {
                let start = position + before.len();
                let lead = text.get(..start).and_then(|above| above.rsplit(['\r', '\n']).next()).unwrap_or_default();
                let column = lead.trim_start_matches([' ', '\t', '-']).is_empty().then_some(lead.len() as u64);
                found.push(Comment { start, column, text: words.strip_prefix(' ').unwrap_or(words).trim_end() });
            }
            position += line.len();
        }
        position = position.max(end);
    }
    found
}
