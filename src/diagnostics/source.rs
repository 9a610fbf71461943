//! The text of the files that were read, and places in it.

use std::ops::Range;
use std::sync::OnceLock;

use super::Lines;

/// A file in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in one source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// The place of what no file holds: a generated expression, or a value from the command line.
    pub const NONE: Self = Self { file: FileId(u32::MAX), start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { file, start: narrow(range.start), end: narrow(range.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// This span, or `other` if this one is [`Span::NONE`].
    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }
}

/// Something read from a file, with its place there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self { value, span }
    }
}

#[derive(Debug)]
pub struct SourceFile {
    /// The path as messages show it.
    pub name: String,
    /// The text as messages show it: secrets are starred out, byte for byte.
    pub text: String,
    lines: OnceLock<Lines>,
}

impl SourceFile {
    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// Every file that a span can point into.
#[derive(Debug, Default)]
pub struct Sources(Vec<SourceFile>);

impl Sources {
    pub fn add(&mut self, name: String, text: String) -> FileId {
        let id = FileId(u32::try_from(self.0.len()).unwrap_or(u32::MAX));
        self.0.push(SourceFile { name, text, lines: OnceLock::new() });
        id
    }

    pub fn get(&self, file: FileId) -> Option<&SourceFile> {
        self.0.get(file.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.0)
    }

    pub fn text(&self, span: Span) -> Option<&str> {
        self.get(span.file)?.text.get(span.range())
    }

    /// Stars out a secret, so that no message can quote it.
    pub fn conceal(&mut self, span: Span) {
        let Some(file) = self.0.get_mut(span.file.0 as usize) else { return };
        let Some(secret) = file.text.get(span.range()) else { return };
        let stars: String = secret.bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' }).collect();
        file.text.replace_range(span.range(), &stars);
        file.lines.take();
    }
}
