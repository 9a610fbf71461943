//! Breaks a [`Doc`] into lines, then indents and aligns them.
//!
//! `terraform fmt` looks at brackets, not at structure. A line that opens more than it closes indents the lines after
//! it by one step, and the first `=` of neighbouring lines is aligned if the brackets after it balance. Counting in the
//! same way gives its result for every layout.

use std::iter::repeat_n;

use unicode_segmentation::UnicodeSegmentation;

use super::doc::{Doc, Heredoc, Margin};

const INDENT: &str = "  ";

pub fn render(doc: &Doc) -> String {
    let mut page = Page::default();
    page.lay(doc, Mode::Broken);
    page.end_line();
    align(&page.lines)
}

pub fn one_line(doc: &Doc) -> String {
    let mut page = Page::default();
    page.lay(doc, Mode::Flat);
    page.current.text
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Flat,
    Broken,
}

#[derive(Default)]
struct Page<'a> {
    lines: Vec<Line<'a>>,
    current: Line<'a>,
    /// For each step of indentation, the brackets that are still open.
    steps: Vec<usize>,
}

#[derive(Default)]
struct Line<'a> {
    depth: usize,
    text: String,
    /// Brackets opened, less those closed.
    balance: isize,
    /// The offset of the first ` = `, and the balance there.
    equals: Option<(usize, isize)>,
    heredoc: Option<&'a Heredoc>,
}

impl<'a> Page<'a> {
    fn lay(&mut self, doc: &'a Doc, mode: Mode) {
        match (doc, mode) {
            (Doc::Text(text), _) => self.put(text, 0),
            (Doc::Open(bracket), _) => self.put(bracket, 1),
            (Doc::Close(bracket), _) => self.put(bracket, -1),
            (Doc::Equals, _) => {
                self.current.equals.get_or_insert((self.current.text.len(), self.current.balance));
                self.put(" = ", 0);
            }
            (Doc::Line(text), Mode::Flat) => self.put(text, 0),
            (Doc::Line(_), Mode::Broken) => self.end_line(),
            (Doc::BlankLine | Doc::IfBroken(_) | Doc::Comment(_), Mode::Flat) => {}
            (Doc::BlankLine, Mode::Broken) => {
                self.end_line();
                self.lines.push(Line::default());
            }
            (Doc::Comment(text), Mode::Broken) => {
                self.end_line();
                self.put(text, 0);
                self.end_line();
            }
            (Doc::IfBroken(inner) | Doc::Tall { tall: inner, .. }, Mode::Broken) => self.lay(inner, mode),
            (Doc::Tall { quoted: inner, .. }, Mode::Flat) | (Doc::Flat(inner), _) => self.lay(inner, Mode::Flat),
            (Doc::Heredoc(heredoc), _) => {
                self.put(if heredoc.margin == Margin::Indented { "<<-" } else { "<<" }, 0);
                self.put(&heredoc.terminator, 0);
                self.current.heredoc = Some(heredoc);
                self.end_line();
            }
            (Doc::Sequence(parts), _) => parts.iter().for_each(|part| self.lay(part, mode)),
            (Doc::Group { parts, width, limit }, _) => {
                let fits = mode == Mode::Flat || width.is_some_and(|width| self.column() + width <= *limit);
                parts.iter().for_each(|part| self.lay(part, if fits { Mode::Flat } else { Mode::Broken }));
            }
        }
    }

    fn column(&self) -> usize {
        self.steps.len() * INDENT.len() + self.current.text.chars().count()
    }

    fn put(&mut self, text: &str, brackets: isize) {
        let text = if self.current.text.is_empty() { text.trim_start_matches(' ') } else { text };
        self.current.text.push_str(text);
        self.current.balance += brackets;
    }

    fn end_line(&mut self) {
        if self.current.text.is_empty() {
            return;
        }
        // The next line starts in this one's room, and so does not grow bit by bit.
        let mut line = std::mem::take(&mut self.current);
        let text = line.text.clone();
        self.current.text = std::mem::replace(&mut line.text, text);
        self.current.text.clear();
        let mut closed = line.balance.min(0).unsigned_abs();
        while closed > 0
            && let Some(open) = self.steps.pop()
        {
            self.steps.extend(open.checked_sub(closed).filter(|left| *left > 0));
            closed = closed.saturating_sub(open);
        }
        line.depth = self.steps.len();
        if line.balance > 0 {
            self.steps.push(line.balance.unsigned_abs());
        }
        self.lines.push(line);
    }
}

impl Line<'_> {
    /// The text before and from the ` = ` to align, if there is one.
    fn cells(&self) -> Option<(&str, &str)> {
        let (offset, _) = self.equals.filter(|(_, balance)| *balance == self.balance)?;
        self.text.split_at_checked(offset)
    }

    fn equals_column(&self) -> Option<usize> {
        self.cells().map(|(lead, _)| self.depth * INDENT.len() + formatted_width(lead))
    }
}

/// `tofu fmt` counts the characters of each token apart, so a combining mark that starts a token takes a column.
fn formatted_width(text: &str) -> usize {
    const TOKEN_ENDS: [&str; 6] = ["$", "%", "$${", "%%{", "$${~", "%%{~"];
    if text.is_ascii() {
        return text.len();
    }
    let ends_token =
        |start: usize| text.get(..=start).is_some_and(|before| TOKEN_ENDS.iter().any(|end| before.ends_with(end)));
    text.grapheme_indices(true)
        .map(|(start, grapheme)| if grapheme.len() > 1 && ends_token(start) { 2 } else { 1 })
        .sum()
}

fn align(lines: &[Line]) -> String {
    let mut text = String::new();
    for run in lines.chunk_by(|above, below| above.cells().is_some() && below.cells().is_some()) {
        let widest = run.iter().filter_map(Line::equals_column).max().unwrap_or(0);
        for line in run {
            let (lead, rest) = line.cells().unwrap_or((&line.text, ""));
            let padding = repeat_n(" ", widest - line.equals_column().unwrap_or(widest));
            text.extend(repeat_n(INDENT, line.depth).chain([lead]).chain(padding).chain([rest, "\n"]));
            if let Some(heredoc) = line.heredoc {
                write_heredoc(&mut text, heredoc, &INDENT.repeat(line.depth));
            }
        }
    }
    text
}

fn write_heredoc(text: &mut String, heredoc: &Heredoc, indent: &str) {
    let (outer, inner) = if heredoc.margin == Margin::Indented { (indent, INDENT) } else { ("", "") };
    for line in &heredoc.lines {
        // Terraform takes no indentation off a line of nothing but white space.
        if !line.trim().is_empty() {
            text.extend([outer, inner]);
        }
        text.extend([line, "\n"]);
    }
    text.extend([outer, &heredoc.terminator, "\n"]);
}
