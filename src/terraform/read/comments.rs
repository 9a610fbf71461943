//! The comments in the white space between tokens.

use hcl_edit::Decor;

use crate::model::Comments;

pub fn prefix(decor: &Decor) -> &str {
    decor.prefix().map_or("", |raw| raw)
}

pub fn suffix(decor: &Decor) -> &str {
    decor.suffix().map_or("", |raw| raw)
}

pub fn round(decor: &Decor) -> Comments {
    [of(prefix(decor)), of(suffix(decor))].concat().into()
}

pub fn of(space: &str) -> Comments {
    leading(space).0
}

/// Those on both sides of an operator.
pub fn beside(operator: &str, text: &str) -> Comments {
    let (before, rest) = leading(text);
    [before, rest.strip_prefix(operator).map(of).unwrap_or_default()].concat().into()
}

/// The comments that a text starts with, and what follows them.
fn leading(mut space: &str) -> (Comments, &str) {
    let mut comments = Comments::new();
    loop {
        space = space.trim_start();
        let (lines, rest) = if let Some(block) = space.strip_prefix("/*") {
            let (inside, rest) = block.split_once("*/").unwrap_or((block, ""));
            (inside.trim_matches('*').trim_start_matches(['\r', '\n']).trim_end(), rest)
        } else if let Some(line) = space.strip_prefix('#').or(space.strip_prefix("//")) {
            line.split_once('\n').unwrap_or((line, ""))
        } else {
            return (comments, space);
        };
        comments.extend(lines.split('\n').map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned()));
        space = rest;
    }
}

/// What stands before the last blank line, and what after it.
pub fn split_at_blank_line(space: &str) -> (&str, &str) {
    let (mut offset, mut split) = (0, 0);
    let after_block_comments = space.rfind("*/").unwrap_or(0);
    for line in space.split_inclusive('\n') {
        offset += line.len();
        if line.trim().is_empty() && line.ends_with('\n') && offset > after_block_comments {
            split = offset;
        }
    }
    space.split_at_checked(split).unwrap_or(("", space))
}

/// What ends the line of the item before, and what stands above the next.
pub fn split_at_line_end(space: &str) -> (&str, &str) {
    space.split_once('\n').filter(|(first, _)| !first.contains("/*")).unwrap_or(("", space))
}
