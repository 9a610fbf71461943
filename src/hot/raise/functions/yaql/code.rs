//! Pieces of yaql, and how they fit together.
//!
//! Inside a lambda `$` is the item, so a variable's spelling is settled only by the lambda that binds it. Until then
//! it stands between marks, which also tell whether it is read from inside another lambda.

use crate::model::{Number, Value};

/// The name under which the function's `data` is a variable.
pub const DATA: &str = "data";
/// The names that [`Code::fill`] and the library's forms bind.
pub const RESERVED: [&str; 8] = ["a", "b", "c", "d", "p", "q", "r", DATA];
const KEYWORDS: [&str; 8] = ["and", "or", "not", "in", "mod", "true", "false", "null"];
const NEAR: char = '\u{1}';
const FAR: char = '\u{2}';
const END: char = '\u{3}';
const SLOTS: [&str; 3] = ["a", "b", "c"];
/// Makes a list of a query, which could otherwise be neither indexed nor compared.
const TO_LIST: &str = ".toList()";
const QUERIES: [&str; 9] =
    [".select", ".where(", ".join(", ".toDict(", ".distinct(", ".orderBy(", ".all(", ".any(", ".groupBy("];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code(String);

/// A word like `wanted` that yaql takes for a name.
pub fn name(wanted: &str) -> String {
    let plain = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    match plain.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic()) {
        "" => "value".to_owned(),
        word if KEYWORDS.contains(&word) => format!("{word}_"),
        word => word.to_owned(),
    }
}

impl Code {
    pub fn variable(name: &str) -> Self {
        Self(format!("{NEAR}{name}{END}"))
    }

    pub fn text(text: &str) -> Self {
        let escape = |letter: char| match letter {
            '\'' | '\\' => format!("\\{letter}"),
            '\n' => r"\n".to_owned(),
            _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
            _ => letter.to_string(),
        };
        Self(format!("'{}'", text.chars().map(escape).collect::<String>()))
    }

    /// `None` for a list or a map, which read better as data.
    pub fn scalar(value: &Value) -> Option<Self> {
        Some(Self(match value {
            Value::Null => "null".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Number(Number::Decimal(_)) => return None,
            Value::Number(number) => number.to_string(),
            Value::Text(text) => return Some(Self::text(text)),
            _ => return None,
        }))
    }

    /// The members between `open` and `close`, as in a list or a call.
    pub fn enclosed(open: &str, members: impl IntoIterator<Item = Self>, close: &str) -> Self {
        Self(format!("{open}{}{close}", members.into_iter().map(|member| member.0).collect::<Vec<_>>().join(", ")))
    }

    /// A rule of `switch`, or an entry of a map.
    pub fn rule(self, value: &Self) -> Self {
        Self(format!("{} => {}", self.unbound(), value.unbound()))
    }

    pub fn field(&self, key: &str) -> Self {
        let step = if name(key) == key { format!(".{key}") } else { format!("[{}]", Self::text(key).0) };
        Self(self.operand() + &step)
    }

    /// `self.method(...)`, with a lambda over `variable` for each of `bodies`.
    pub fn query(&self, method: &str, variable: &str, bodies: &[Self]) -> Self {
        let lambdas = bodies.iter().map(|body| Self(body.bound(variable, "$").replace(NEAR, &FAR.to_string())));
        let receiver = self.operand();
        Self::enclosed(&format!("{}.{method}(", receiver.strip_suffix(TO_LIST).unwrap_or(&receiver)), lambdas, ")")
    }

    /// The whole expression. Heat makes a list of a query at its end.
    pub fn finish(&self) -> String {
        let whole = self.bound(DATA, "$.data");
        whole.strip_suffix(TO_LIST).unwrap_or(&whole).to_owned()
    }

    fn bound(&self, variable: &str, value: &str) -> String {
        let (near, far) = (format!("{NEAR}{variable}{END}"), format!("{FAR}{variable}{END}"));
        if !self.0.contains(&far) {
            return self.0.replace(&near, value);
        }
        let name = format!("${variable}");
        format!("let({variable} => {value}) -> {}", self.0.replace(&near, &name).replace(&far, &name))
    }

    /// Puts the arguments where the form has `@a`, `@b` and `@c`. One that would be evaluated twice gets a name.
    pub fn fill(form: &str, arguments: &[Self]) -> Self {
        let has_lambda = form.split('$').skip(1).any(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()));
        let mut names = Vec::new();
        let mut filling = Vec::new();
        for (slot, argument) in SLOTS.into_iter().zip(arguments) {
            let mark = format!("@{slot}");
            let is_receiver = form.starts_with(&mark) && form.matches(&mark).count() == 1;
            // Inside a lambda only a literal means the same.
            let is_cheap = argument.is_plain() && !(has_lambda && argument.0.contains([NEAR, FAR]));
            if is_receiver || is_cheap || !form.contains(&mark) || !has_lambda && form.matches(&mark).count() < 2 {
                filling.push(argument.clone());
            } else {
                names.push(Self(slot.to_owned()).rule(argument));
                filling.push(Self(format!("${slot}")));
            }
        }
        let mut pieces = form.split('@');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (slot, rest) = piece.split_at_checked(1).unwrap_or_default();
            let Some((_, argument)) = SLOTS.iter().zip(&filling).find(|(name, _)| **name == slot) else { continue };
            let stands_alone = (filled.ends_with(['(', '[']) || filled.ends_with(", ") || filled.ends_with("=> "))
                && rest.starts_with([')', ']', ',']);
            let written = match stands_alone {
                true if filled.ends_with('(') && rest.starts_with(')') => argument.0.clone(),
                true => argument.unbound(),
                false => argument.operand(),
            };
            let is_queried = QUERIES.iter().any(|query| rest.starts_with(query));
            filled += written.strip_suffix(TO_LIST).filter(|_| is_queried).unwrap_or(&written);
            filled += rest;
        }
        if names.is_empty() { Self(filled) } else { Self::enclosed("let(", names, &format!(") -> {filled}")) }
    }

    /// A literal, a variable, or a field of one.
    fn is_plain(&self) -> bool {
        self.is_atom() && (self.0.starts_with('\'') && self.0.ends_with('\'') || !self.0.contains(['(', '[', '{']))
    }

    fn operand(&self) -> String {
        if self.is_atom() { self.0.clone() } else { format!("({})", self.0) }
    }

    fn unbound(&self) -> String {
        if self.0.starts_with("let(") { self.operand() } else { self.0.clone() }
    }

    /// Every operator but the dot has spaces round it.
    fn is_atom(&self) -> bool {
        let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
        for letter in self.0.chars() {
            match letter {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '\'' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                ' ' if depth == 0 => return false,
                _ => {}
            }
        }
        !self.0.starts_with('-')
    }
}
