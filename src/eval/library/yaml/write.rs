//! A value as YAML, with Terraform's layout to the byte: other bytes in `user_data` would replace a server.

use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Data, Val};

const WIDTH: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

pub fn encode(value: &Val) -> Outcome<String> {
    let mut writer = Writer { out: String::new(), column: 0, is_margin: true };
    writer.node(value, None, false)?;
    writer.indent(0);
    let is_bare = matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_));
    Ok(writer.out + if is_bare { "...\n" } else { "" })
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

struct Writer {
    out: String,
    column: usize,
    /// Whether the line has only spaces and the marks of items so far.
    is_margin: bool,
}

impl Writer {
    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += text.chars().count();
        self.is_margin = false;
    }

    /// Writes after a space, unless one is there.
    fn word(&mut self, text: &str) {
        if self.column > 0 && !self.out.ends_with(' ') {
            self.write(" ");
        }
        self.write(text);
    }

    fn end_line(&mut self, end: char) {
        self.out.push(end);
        (self.column, self.is_margin) = (0, true);
    }

    fn indent(&mut self, indent: usize) {
        if !self.is_margin || self.column > indent {
            self.end_line('\n');
        }
        self.write(&" ".repeat(indent - self.column));
        self.is_margin = true;
    }

    fn mark(&mut self, indent: usize, mark: &str) {
        self.indent(indent);
        self.write(mark);
        self.is_margin = true;
    }

    /// `outer` is the indentation of the list or the map that holds the value.
    fn node(&mut self, value: &Val, outer: Option<usize>, is_after_key: bool) -> Outcome<()> {
        limits::allow(self.out.len())?;
        let inner = outer.map_or(0, |outer| outer + 2);
        match value.data() {
            Data::Null(_) => self.word("null"),
            Data::Bool(flag) => self.word(&flag.to_string()),
            Data::Number(number) => self.word(&number.to_string()),
            Data::Text(text) => self.text(text, inner.max(2))?,
            Data::Sequence(items) if items.is_empty() => self.word("[]"),
            Data::Mapping(entries) if entries.is_empty() => self.word("{}"),
            Data::Sequence(items) => {
                let indent = outer.filter(|_| is_after_key).unwrap_or(inner);
                for item in items.iter() {
                    self.mark(indent, "-");
                    self.node(item, Some(indent), false)?;
                }
            }
            Data::Mapping(_) => {
                for (key, value) in value.sorted_entries() {
                    let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !key.contains(is_break);
                    if is_simple {
                        self.indent(inner);
                        self.quoted(key, None)?;
                        self.write(":");
                    } else {
                        self.mark(inner, "?");
                        self.text(key, inner + 2)?;
                        self.mark(inner, ":");
                    }
                    self.node(value, Some(inner), is_simple)?;
                }
            }
            Data::Unknown(_) => return Err(Stop::Unknown),
        }
        Ok(())
    }

    fn text(&mut self, text: &str, indent: usize) -> Outcome<()> {
        let has_loose_end = text.split(is_break).any(|line| line.ends_with(' '));
        if !text.contains('\n') || has_loose_end || !text.chars().all(is_printable) {
            return self.quoted(text, Some(indent));
        }
        self.word(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.end_line('\n');
        for line in text.split_inclusive(is_break) {
            limits::allow(self.out.len())?;
            let content = line.trim_end_matches(is_break);
            if !content.is_empty() {
                self.indent(indent);
                self.write(content);
            }
            if let Some(end) = line.chars().last().filter(|last| is_break(*last)) {
                self.end_line(end);
            }
        }
        Ok(())
    }

    /// A long line is folded at a space if there is an indentation to go on at.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Outcome<()> {
        self.word("\"");
        let (mut characters, mut last) = (text.chars().peekable(), ' ');
        while let Some(next) = characters.next() {
            match (indent, characters.peek()) {
                (Some(indent), Some(&after)) if next == ' ' && last != ' ' && self.column > WIDTH => {
                    limits::allow(self.out.len())?;
                    self.indent(indent);
                    self.write(if after == ' ' { "\\" } else { "" });
                }
                _ if is_printable(next) && !is_break(next) && !matches!(next, '"' | '\\') => {
                    self.write(next.encode_utf8(&mut [0; 4]));
                }
                _ => self.write(&escape(next)),
            }
            last = next;
        }
        self.write("\"");
        Ok(())
    }
}

fn escape(character: char) -> String {
    let mut named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    match (named.find(|(known, _)| *known == character), u32::from(character)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (_, code @ ..0x100) => format!("\\x{code:02X}"),
        (_, code @ ..0x10000) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}
