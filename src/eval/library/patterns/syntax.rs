//! Go's regular expressions in the syntax of the `regex` crate. There `\d`, `\w`, `\s` and `\b` know more than ASCII,
//! `&&` and `[` mean something in a class, and a stray brace is an error.

const MOST_REPEATS: u32 = 1000;

/// `None` if Go rejects the pattern. The crate finds the other mistakes.
pub fn translate(pattern: &str) -> Option<String> {
    let (mut reader, mut out, mut is_repeated) = (Reader { rest: pattern }, String::new(), false);
    while let Some(next) = reader.next() {
        let repeat = match next {
            '*' | '+' | '?' => Some(next.to_string()),
            '{' => reader.bounds()?,
            _ => None,
        };
        let is_repeat = repeat.is_some();
        out += &match (repeat, next) {
            (Some(_), _) if is_repeated => return None,
            (Some(repeat), _) => repeat + if reader.eat("?") { "?" } else { "" },
            (_, '(') => reader.group()?,
            (_, '[') => reader.class()?,
            (_, '\\') => reader.escape()?,
            (_, ')' | '|' | '.' | '^' | '$') => next.to_string(),
            _ => literal(next),
        };
        is_repeated = is_repeat;
    }
    Some(out)
}

fn literal(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    /// What follows `{`: `Some(None)` if the brace stands for itself.
    fn bounds(&mut self) -> Option<Option<String>> {
        let after = self.rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == ',');
        let inside = self.rest.strip_suffix(after)?;
        let is_count = |text: &str| text.parse::<u64>().is_ok() && (text == "0" || !text.starts_with('0'));
        let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
        if !after.starts_with('}') || !is_count(least) || !(most.is_empty() || is_count(most)) {
            return Some(None);
        }
        self.until("}");
        let is_small = |count: &str| count.is_empty() || count.parse().is_ok_and(|count: u32| count <= MOST_REPEATS);
        (is_small(least) && is_small(most)).then(|| Some(format!("{{{inside}}}")))
    }

    fn group(&mut self) -> Option<String> {
        if self.eat("?P<") || self.eat("?<") {
            let name = self.until(">")?;
            return name
                .chars()
                .all(|next| next.is_ascii_alphanumeric() || next == '_')
                .then(|| format!("(?P<{name}>"));
        }
        if !self.eat("?") {
            return Some("(".to_owned());
        }
        let after = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
        let flags = std::mem::replace(&mut self.rest, after).strip_suffix(after)?;
        self.next().filter(|end| matches!(end, ':' | ')')).map(|end| format!("(?{flags}{end}"))
    }

    /// What follows a backslash outside a class.
    fn escape(&mut self) -> Option<String> {
        for (letter, meaning) in [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")] {
            if self.eat(letter) {
                return Some(meaning.to_owned());
            }
        }
        if self.eat("Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            return Some(quoted.chars().map(literal).collect());
        }
        self.named_class().or_else(|| self.escaped_character().map(literal))
    }

    /// Reads a class such as `d` or `p{Greek}` after a backslash, if one is there.
    fn named_class(&mut self) -> Option<String> {
        let letter = self.rest.chars().next().filter(|letter| "dDsSwWpP".contains(*letter))?;
        let mut ahead = Self { rest: self.rest.get(1..)? };
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ if ahead.eat("{^") => format!(r"\P{{{}}}", ahead.until("}")?),
            _ if ahead.eat("{") => format!(r"\p{{{}}}", ahead.until("}")?),
            _ => format!(r"\p{}", ahead.next()?),
        };
        *self = ahead;
        Some(format!("[{negation}{members}]"))
    }

    fn escaped_character(&mut self) -> Option<char> {
        let is_octal = |text: &str| text.starts_with(|digit: char| digit.is_digit(8));
        match self.next()? {
            'a' => Some('\x07'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\x0b'),
            'x' if self.eat("{") => char::from_u32(u32::from_str_radix(self.until("}")?, 16).ok()?),
            'x' => char::from_u32(self.next()?.to_digit(16)? * 16 + self.next()?.to_digit(16)?),
            // One digit alone would be a back-reference.
            first @ '0'..='7' if first == '0' || is_octal(self.rest) => {
                let mut code = first.to_digit(8)?;
                for _ in 0..2 {
                    if is_octal(self.rest) {
                        code = code * 8 + self.next()?.to_digit(8)?;
                    }
                }
                char::from_u32(code)
            }
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other),
        }
    }

    /// What follows `[`. A bracket that comes first is a member.
    fn class(&mut self) -> Option<String> {
        let negation = if self.eat("^") { "^" } else { "" };
        let mut members = self.member()?;
        while !self.eat("]") {
            members += &self.member()?;
        }
        Some(format!("[{negation}{members}]"))
    }

    fn member(&mut self) -> Option<String> {
        if self.rest.strip_prefix("[:").is_some_and(|rest| rest.contains(":]")) {
            let name = self.until(":]")?.trim_start_matches("[:");
            regex_syntax::ast::ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name))?;
            return Some(format!("[:{name}:]"));
        }
        let mut ahead = Self { rest: self.rest };
        if let Some(class) = ahead.eat("\\").then(|| ahead.named_class()).flatten() {
            *self = ahead;
            return Some(class);
        }
        let first = literal(self.class_character()?);
        let is_range = !self.rest.starts_with("-]") && self.eat("-");
        Some(if is_range { format!("{first}-{}", literal(self.class_character()?)) } else { first })
    }

    fn class_character(&mut self) -> Option<char> {
        if self.eat("\\") { self.escaped_character() } else { self.next() }
    }
}
