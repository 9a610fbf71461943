//! The sources that a graph keeps for messages, and locations in them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::json::Json;
use super::{Origin, free_key};
use crate::diagnostics::{FileId, Position, SourceFile, Span};
use crate::maps::HashSet;

pub struct Places<'a>(BTreeMap<FileId, Source<'a>>);

struct Source<'a> {
    name: String,
    file: &'a SourceFile,
    is_used: Cell<bool>,
}

impl<'a> Places<'a> {
    /// A file of values is not among them: it may hold secrets, also for other stacks.
    pub fn of(origin: &Origin<'a>) -> Self {
        let folder = |name: &str| Some(origin.files.read(Path::new(name)).ok()?.identity.parent()?.to_owned());
        let is_values = |name: &str| origin.values.iter().any(|document| document.path == Path::new(name));
        let (mut kept, mut names) = (BTreeMap::new(), HashSet::default());
        let mut start: Option<Option<PathBuf>> = None;
        for (id, file) in origin.sources.iter().filter(|(_, file)| !is_values(&file.name)) {
            let name = if origin.is_graph {
                file.name.clone()
            } else {
                let own = folder(&file.name);
                let way = start.get_or_insert_with(|| own.clone()).as_deref().zip(own.as_deref()).map(way);
                way.unwrap_or_default() + &Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy()
            };
            let name = free_key(&name, |name| !names.contains(name));
            names.insert(name.clone());
            kept.insert(id, Source { name, file, is_used: Cell::new(false) });
        }
        Self(kept)
    }

    pub fn start(&self, span: Span) -> Option<(FileId, Position)> {
        Some((span.file, self.0.get(&span.file)?.file.lines().position(span.range().start)))
    }

    /// What the parts of something at `span` are within.
    pub fn inside(&self, span: Span, within: Span) -> Span {
        if self.0.contains_key(&span.file) { span } else { within }
    }

    /// `main.tf:3:1-9:2`, without the file if it is that of `within`, and without the last line if it is the first.
    pub fn location(&self, span: Span, within: Span) -> Option<Json> {
        let source = self.0.get(&span.file)?;
        source.is_used.set(true);
        let range = span.range();
        let [(line, column), (last_line, end)] =
            [range.start, range.end.max(range.start)].map(|offset| source.file.lines().position(offset));
        let file = if span.file == within.file { String::new() } else { format!("{}:", source.name) };
        let last_line = if last_line == line { String::new() } else { format!("{last_line}:") };
        Some(format!("{file}{line}:{column}-{last_line}{end}").as_str().into())
    }

    /// Those that some location points into.
    pub fn sources(&self) -> Json {
        let lines = |text: &str| Json::lines(text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line)));
        Json::object(
            self.0.values().filter(|source| source.is_used.get()).map(|each| (&each.name, lines(&each.file.text))),
        )
    }
}

/// Such as `../lib/`. It tells nothing of where the two folders lie.
fn way((from, to): (&Path, &Path)) -> String {
    let shared = from.iter().zip(to).take_while(|(left, right)| left == right).count();
    let down = to.iter().skip(shared).map(|name| format!("{}/", name.display()));
    from.iter().skip(shared).map(|_| "../".to_owned()).chain(down).collect()
}
