//! Lines and columns, which unlike offsets do not depend on how a file ends its lines.

use std::ops::Range;

/// Each line of a text, without its ending.
#[derive(Debug)]
pub struct Lines(Vec<Range<usize>>);

/// Both count from 1. The column counts bytes.
pub type Position = (usize, usize);

impl Lines {
    pub fn of(text: &str) -> Self {
        let mut start = 0;
        let line = |line: &str| {
            let range = start..start + line.strip_suffix('\r').unwrap_or(line).len();
            start += line.len() + 1;
            range
        };
        Self(text.split('\n').map(line).collect())
    }

    pub fn position(&self, offset: usize) -> Position {
        let number = self.0.partition_point(|line| line.start <= offset).max(1);
        (number, self.0.get(number - 1).map_or(0, |line| offset.min(line.end) - line.start) + 1)
    }

    /// The line that an offset is in.
    pub fn around(&self, offset: usize) -> Range<usize> {
        self.0.get(self.position(offset).0 - 1).cloned().unwrap_or_default()
    }

    pub fn offset(&self, (line, column): Position) -> Option<usize> {
        let line = self.0.get(line.checked_sub(1)?)?;
        line.start.checked_add(column.checked_sub(1)?).filter(|offset| *offset <= line.end)
    }
}
