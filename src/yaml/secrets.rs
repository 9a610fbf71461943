//! Stars out secrets in the sources, so that no message shows them.

use std::ops::Range;

use super::Node;
use crate::diagnostics::{FileId, Sources, Span};

/// An alias inside the value points elsewhere, so every part is concealed.
pub fn conceal(value: &Node, sources: &mut Sources) {
    for part in value.descendants() {
        // YAML cuts an unquoted secret short at ` #`, and takes the rest for a comment.
        let Range { start, end } = part.span.range();
        let after = sources.get(part.span.file).and_then(|file| file.text.get(end..)).unwrap_or_default();
        let has_comment = after.trim_start_matches([' ', '\t']).starts_with('#');
        let comment = after.lines().next().filter(|_| has_comment).unwrap_or_default();
        sources.conceal(Span::new(part.span.file, start..end + comment.len()));
    }
}

/// For a file that has no tree. `secret_end` gives the end of a line that may be a secret.
pub fn conceal_line_ends(file: FileId, secret_end: impl Fn(&str) -> Option<&str>, sources: &mut Sources) {
    let text = sources.get(file).map(|source| source.text.clone()).unwrap_or_default();
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        if let Some(secret) = secret_end(line).map(str::trim_start) {
            let start = line_end - secret.len();
            sources.conceal(Span::new(file, start..start + secret.trim_end().len()));
        }
    }
}
