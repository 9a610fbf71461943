//! Python's regular expressions in Terraform's notation, which is RE2.

use crate::model::{Expr, Function};

/// The name of something that RE2 lacks.
type Unsupported = &'static str;

/// RE2 refuses a higher count, also as the product of nested ones.
const MOST_REPEATS: u64 = 1000;

/// Python's `\w` takes the letters and digits of every script.
const WORD: &str = r"\pL\pN_";

pub fn matches(pattern: &str, text: Expr) -> Expr {
    Expr::call(Function::Regex, [Expr::text(pattern), text]).through(Function::Can)
}

/// Whether any part of the text matches.
pub fn matches_part(pattern: &str, text: &Expr) -> Result<Expr, Unsupported> {
    Ok(matches(&Translation::of(pattern)?.text, text.clone()))
}

/// A pattern that matches this text.
pub fn quoted(text: &str) -> String {
    let escaped = |letter| r"\.+*?()|[]{}^$".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escaped).collect()
}

/// Whether all of the text matches. Each look-ahead at the pattern's start becomes a test of its own.
pub fn matches_whole(pattern: &str, text: &Expr) -> Result<Expr, Unsupported> {
    let mut rest = pattern.strip_prefix('^').unwrap_or(pattern);
    let mut condition = Expr::bool(true);
    let mut has_look_ahead = false;
    while let Some(inside) = rest.strip_prefix("(?=").or_else(|| rest.strip_prefix("(?!")) {
        let ahead = Translation::of(inside)?;
        let is_ahead = matches(&format!("^{}", ahead.grouped()), text.clone());
        condition = condition.and(if rest.starts_with("(?=") { is_ahead } else { is_ahead.negated() });
        rest = ahead.rest;
        has_look_ahead = true;
    }
    let body = Translation::of(rest)?;
    if has_look_ahead && (body.needs_group || rest.starts_with(['*', '+', '?', '{'])) {
        return Err("look-ahead");
    }
    let end = if body.ends_in_anchor && !body.needs_group { "" } else { "$" };
    Ok(condition.and(matches(&format!("^{}{end}", body.grouped()), text.clone())))
}

/// A pattern up to its end, or up to a bracket that it did not open.
struct Translation<'a> {
    rest: &'a str,
    text: String,
    /// Whether an alternative or a flag would reach what is written beside the pattern.
    needs_group: bool,
    ends_in_anchor: bool,
}

impl<'a> Translation<'a> {
    fn of(pattern: &'a str) -> Result<Self, Unsupported> {
        let mut this = Self { rest: pattern, text: String::new(), needs_group: false, ends_in_anchor: false };
        // The highest count in each open group, in the group that is being read, and in its last element.
        let (mut outer, mut highest, mut last) = (Vec::new(), 1, 1);
        while let Some(letter) = this.next() {
            this.ends_in_anchor = letter == '$';
            let before = std::mem::replace(&mut last, 1);
            match letter {
                '\\' => this.escape(false)?,
                '[' => this.class()?,
                '(' => {
                    this.group()?;
                    outer.push(std::mem::replace(&mut highest, 1));
                }
                ')' => {
                    let Some(enclosing) = outer.pop() else { break };
                    last = std::mem::replace(&mut highest, enclosing);
                    this.text.push(')');
                }
                '{' => last = before * this.count()?,
                '*' | '+' | '?' if this.rest.starts_with('+') => return Err("possessive repetition"),
                _ => {
                    this.needs_group |= letter == '|' && outer.is_empty();
                    this.text.push(letter);
                }
            }
            highest = last.max(highest);
            if highest > MOST_REPEATS {
                return Err("count above 1000");
            }
        }
        Ok(this)
    }

    fn grouped(&self) -> String {
        if self.needs_group { format!("(?:{})", self.text) } else { self.text.clone() }
    }

    fn next(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let next = letters.next();
        self.rest = letters.as_str();
        next
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn group(&mut self) -> Result<(), Unsupported> {
        self.text.push('(');
        if self.skip("?P<") {
            self.rest = self.rest.split_once('>').map_or("", |(_, rest)| rest);
        } else if self.skip("?") {
            let after_flags = self.rest.trim_start_matches(['i', 'm', 's', '-']);
            match after_flags.chars().next() {
                Some(':') => {}
                Some(')') => self.needs_group = true,
                Some('=' | '!') => return Err("look-ahead"),
                Some('<') => return Err("look-behind"),
                Some('P') => return Err("back-reference"),
                _ => return Err("such group or flag"),
            }
            self.text.push('?');
        }
        Ok(())
    }

    /// Reads what follows a `{`, and returns how often it repeats.
    fn count(&mut self) -> Result<u64, Unsupported> {
        let is_count = |inside: &str| {
            !inside.is_empty() && inside.splitn(2, ',').all(|bound| bound.chars().all(|digit| digit.is_ascii_digit()))
        };
        let Some((inside, rest)) = self.rest.split_once('}').filter(|(inside, _)| is_count(inside)) else {
            self.text.push_str(r"\{");
            return Ok(1);
        };
        if rest.starts_with('+') {
            return Err("possessive repetition");
        }
        self.rest = rest;
        self.text += &format!("{{{}{inside}}}", if inside.starts_with(',') { "0" } else { "" });
        let bounds = inside.split(',').filter(|bound| !bound.is_empty());
        Ok(bounds.map(|bound| bound.parse().unwrap_or(u16::MAX)).max().map_or(1, u64::from))
    }

    fn class(&mut self) -> Result<(), Unsupported> {
        let opening = if self.skip("^") { "[^" } else { "[" };
        self.text.push_str(opening);
        if self.skip("]") {
            self.text.push_str(r"\]");
        }
        while let Some(letter) = self.next() {
            match letter {
                '\\' => self.escape(true)?,
                '[' => self.text.push_str(r"\["),
                _ => self.text.push(letter),
            }
            if letter == ']' {
                break;
            }
        }
        Ok(())
    }

    fn escape(&mut self, in_class: bool) -> Result<(), Unsupported> {
        let translated = match (self.next().ok_or("backslash at the end")?, in_class) {
            ('w', true) => WORD.to_owned(),
            ('w', false) => format!("[{WORD}]"),
            ('W', false) => format!("[^{WORD}]"),
            ('Z', _) => r"\z".to_owned(),
            ('b', true) => r"\x08".to_owned(),
            (letter @ ('u' | 'U'), _) => {
                let (digits, rest) =
                    self.rest.split_at_checked(if letter == 'u' { 4 } else { 8 }).ok_or("such escape")?;
                self.rest = rest;
                format!(r"\x{{{digits}}}")
            }
            ('N', _) => return Err("names of characters"),
            ('1'..='9', _) => return Err("back-reference"),
            (letter, _) if !letter.is_ascii() || matches!(letter, '<' | '>') => letter.to_string(),
            (letter, _) => format!(r"\{letter}"),
        };
        self.text += &translated;
        Ok(())
    }
}
