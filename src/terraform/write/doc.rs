//! HCL text whose line breaks are not chosen yet.

use std::borrow::Cow;

#[derive(Clone, Debug)]
pub enum Doc {
    /// Holds no line break, and no bracket or `=` that Terraform's formatter would count.
    Text(Cow<'static, str>),
    /// One bracket, or `${`.
    Open(&'static str),
    Close(&'static str),
    /// The ` = ` of an argument or an entry.
    Equals,
    /// A line break in a broken group, else this text.
    Line(&'static str),
    BlankLine,
    /// Left out unless its group is broken.
    IfBroken(Box<Doc>),
    /// A line of its own.
    Comment(String),
    /// The form with a heredoc, and the quoted one for where no line can break.
    Tall {
        tall: Box<Doc>,
        quoted: Box<Doc>,
    },
    Heredoc(Heredoc),
    Sequence(Vec<Doc>),
    /// On one line if that is no wider than `limit`, else broken at each of its own [`Doc::Line`]s.
    Group {
        parts: Vec<Doc>,
        width: Option<usize>,
        limit: usize,
    },
    /// On one line, however wide.
    Flat(Box<Doc>),
}

#[derive(Clone, Debug)]
pub struct Heredoc {
    pub terminator: String,
    /// Escaped, and without their line ends.
    pub lines: Vec<String>,
    pub margin: Margin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Margin {
    /// `<<-`: indented with the code around it.
    Indented,
    /// `<<`: from the first column.
    Flush,
}

/// The column past which a line is broken, if it can be.
pub const LINE_WIDTH: usize = 110;

/// Builds a [`Doc::Sequence`] from docs and plain text.
macro_rules! seq {
    ($($part:expr),* $(,)?) => { $crate::terraform::write::doc::Doc::Sequence(vec![$($part.into()),*]) };
}
pub(super) use seq;

impl Doc {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn group(self) -> Self {
        self.group_within(LINE_WIDTH)
    }

    pub fn group_within(self, limit: usize) -> Self {
        Self::Group { width: self.width(), parts: vec![self], limit }
    }

    /// A group that never fits.
    pub fn broken(self) -> Self {
        Self::Group { width: None, parts: vec![self], limit: 0 }
    }

    pub fn flat(self) -> Self {
        Self::Flat(Box::new(self))
    }

    pub fn if_broken(self) -> Self {
        Self::IfBroken(Box::new(self))
    }

    pub fn parenthesised(self) -> Self {
        seq![Self::Open("("), self, Self::Close(")")]
    }

    pub fn join(docs: impl IntoIterator<Item = Self>, separator: &Self) -> Self {
        let mut parts = Vec::new();
        for doc in docs {
            parts.extend((!parts.is_empty()).then(|| separator.clone()));
            parts.push(doc);
        }
        Self::Sequence(parts)
    }

    /// Whatever the text holds, every line of it stays a comment.
    pub fn comments<'a>(comments: impl IntoIterator<Item = &'a String>) -> Self {
        let is_line_end = |character| matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        let comment = |line: &str| {
            let line = line.replace(|character: char| character.is_control() && character != '\t', " ");
            // A ruler or a `## heading` keeps its look.
            let gap = if line.starts_with('#') { "" } else { " " };
            Self::Comment(format!("#{gap}{line}").trim_end().to_owned())
        };
        let lines = |text: &String| text.replace("\r\n", "\n").split(is_line_end).map(comment).collect::<Vec<_>>();
        Self::Sequence(comments.into_iter().flat_map(lines).collect())
    }

    /// The columns that it takes on one line, or `None` if it has to be broken.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Text(text) => Some(text.chars().count()),
            Self::Open(text) | Self::Close(text) | Self::Line(text) => Some(text.len()),
            Self::Equals => Some(3),
            Self::IfBroken(_) => Some(0),
            Self::BlankLine | Self::Comment(_) | Self::Tall { .. } | Self::Heredoc(_) => None,
            Self::Sequence(parts) => parts.iter().map(Self::width).sum(),
            Self::Group { width, .. } => *width,
            Self::Flat(inner) => Some(inner.width().unwrap_or(LINE_WIDTH)),
        }
    }

    /// Its first character on one line, which decides what may stand before it.
    pub fn first(&self) -> Option<char> {
        match self {
            Self::Text(text) => text.chars().next(),
            Self::Open(text) | Self::Close(text) => text.chars().next(),
            Self::Sequence(parts) | Self::Group { parts, .. } => parts.iter().find_map(Self::first),
            Self::Flat(inner) | Self::Tall { quoted: inner, .. } => inner.first(),
            Self::Equals
            | Self::Line(_)
            | Self::BlankLine
            | Self::IfBroken(_)
            | Self::Comment(_)
            | Self::Heredoc(_) => None,
        }
    }

    pub fn has_heredoc(&self) -> bool {
        match self {
            Self::Tall { .. } => true,
            Self::Sequence(parts) | Self::Group { parts, .. } => parts.iter().any(Self::has_heredoc),
            _ => false,
        }
    }
}

impl From<&'static str> for Doc {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Doc {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Option<Self>> for Doc {
    fn from(doc: Option<Self>) -> Self {
        doc.unwrap_or(Self::EMPTY)
    }
}
