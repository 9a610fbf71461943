//! Edits that mostly keep a template's syntax whole, so that an input gets past the parser.

use std::ops::Range;

use fastrand::Rng;

/// Each is a value in YAML, JSON and HCL alike.
const AWKWARD: [&str; 20] = [
    "null",
    "true",
    "false",
    "0",
    "-1",
    "2.5",
    "99999999999999999999",
    "1e300",
    "[]",
    "[[]]",
    "[null]",
    "[1, \"a\", true]",
    "{}",
    "{\"a\": null}",
    "\"\"",
    "\" \"",
    "\"0\"",
    "\"$${a} %%{b} %index%\"",
    "\"é数\\n\\t\\\"\"",
    "\"a/../b,c:d\"",
];

/// `None` if the text has no place for the edit that was drawn.
pub fn edit(text: &str, random: &mut Rng) -> Option<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (line, other) = (*random.choice(&lines)?, *random.choice(&lines)?);
    let value = || value_of(line);
    let (old, new) = match random.u8(..8) {
        0 => (line, String::new()),
        1 => (line, format!("{line}{other}")),
        2 => (value()?, value_of(other)?.to_owned()),
        3 => (value()?, format!("[{}]", value()?)),
        4 => (value()?, random.choice(AWKWARD)?.to_owned()),
        5 => (word_of(line, random)?, random.choice(AWKWARD)?.to_owned()),
        _ => (word_of(line, random)?, word_of(other, random)?.to_owned()),
    };
    let mut edited = text.to_owned();
    edited.replace_range(place(old, text), &new);
    Some(edited)
}

fn value_of(line: &str) -> Option<&str> {
    let (_, value) = line.split_once(" = ").or_else(|| line.split_once(": "))?;
    Some(value.trim_end().trim_end_matches(','))
}

fn word_of<'a>(line: &'a str, random: &mut Rng) -> Option<&'a str> {
    let words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    random.choice(words.collect::<Vec<_>>())
}

fn place(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
