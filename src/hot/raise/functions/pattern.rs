//! Terraform's regular expressions, which are RE2's, in Python's notation.

use regex_syntax::hir::{Look, Properties};

const ANYTHING: &str = r"[\s\S]*";
/// How lowering writes Python's `\w`, which takes the letters and digits of every script.
const UNICODE_WORD: &str = r"\pL\pN_";
/// In RE2 these hold ASCII alone.
const CLASSES: [(&str, &str); 12] = [
    (r"\d", "0-9"),
    (r"\w", "0-9A-Za-z_"),
    (r"\s", r"\t\n\f\r "),
    ("[:digit:]", "0-9"),
    ("[:alpha:]", "A-Za-z"),
    ("[:alnum:]", "0-9A-Za-z"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9A-Fa-f"),
    ("[:space:]", r"\t\n\v\f\r "),
    ("[:ascii:]", r"\x00-\x7f"),
    (UNICODE_WORD, r"\w"),
];

pub struct Pattern {
    /// For a search, with `\Z` where RE2 has `$`.
    pub python: String,
    properties: Properties,
}

impl Pattern {
    /// `None` if it is no pattern, or has a form that Python lacks or reads otherwise.
    pub fn of(source: &str) -> Option<Self> {
        let properties = regex_syntax::parse(source).ok()?.properties().clone();
        let flags = source.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
        let python = match flags.filter(|(flags, _)| flags.chars().all(|flag| matches!(flag, 'i' | 's'))) {
            Some((flags, rest)) => format!("(?{flags}:{})", translated(rest)?),
            None => translated(source)?,
        };
        Some(Self { python, properties })
    }

    pub fn groups(&self) -> usize {
        self.properties.explicit_captures_len()
    }

    /// The two languages differ in the empty matches that they find after another match.
    pub fn finds_alike(&self) -> bool {
        self.properties.minimum_len() != Some(0) || self.properties.look_set_prefix().contains(Look::Start)
    }

    /// For `allowed_pattern`, which must cover the whole value.
    pub fn for_whole_text(&self) -> String {
        let before = if self.properties.look_set_prefix().contains(Look::Start) { "" } else { ANYTHING };
        let after = if self.properties.look_set_suffix().contains(Look::End) { "" } else { ANYTHING };
        let body = match self.python.strip_suffix(r"\Z") {
            Some(start) if after.is_empty() => format!("{start}$"),
            _ => self.python.clone(),
        };
        if body.contains('|') && (before, after) != ("", "") {
            format!("{before}(?:{body}){after}")
        } else {
            format!("{before}{body}{after}")
        }
    }
}

fn translated(mut rest: &str) -> Option<String> {
    let (mut python, mut in_class) = (String::new(), false);
    while let Some(letter) = rest.chars().next() {
        let class = CLASSES.iter().find(|(name, _)| rest.starts_with(name) && (in_class || name.len() == 2));
        let next = rest.chars().nth(1);
        let (length, written) = match (class, letter, next) {
            (Some((name, members)), ..) => {
                (name.len(), if in_class { (*members).to_owned() } else { format!("[{members}]") })
            }
            (_, '\\', Some(sign @ ('D' | 'W' | 'S'))) if !in_class => {
                let (_, members) = CLASSES.iter().find(|(name, _)| name.ends_with(sign.to_ascii_lowercase()))?;
                (2, format!("[^{members}]"))
            }
            (_, '\\', Some('z')) => (2, r"\Z".to_owned()),
            (_, '\\', Some(sign @ ('b' | 'B'))) if !in_class => (2, format!(r"(?a:\{sign})")),
            (_, '\\', Some(sign)) if sign.is_ascii_punctuation() || " Aafnrtv".contains(sign) => {
                (2, format!(r"\{sign}"))
            }
            (_, '\\', Some('x')) if !rest.starts_with(r"\x{") => (2, r"\x".to_owned()),
            (_, '\\', _) | (_, '[', Some(':')) => return None,
            (_, '[', _) if in_class => (1, r"\[".to_owned()),
            (_, '[', _) => {
                let opening = ["[^]", "[]", "[^", "["].into_iter().find(|opening| rest.starts_with(opening))?;
                in_class = true;
                (opening.len(), opening.to_owned())
            }
            (_, ']', _) if in_class => {
                in_class = false;
                (1, "]".to_owned())
            }
            (_, '$', _) if !in_class => (1, r"\Z".to_owned()),
            (_, '(', Some('?'))
                if !in_class && !["(?:", "(?i:", "(?s:"].iter().any(|group| rest.starts_with(group)) =>
            {
                return None;
            }
            _ => (letter.len_utf8(), letter.to_string()),
        };
        python += &written;
        rest = rest.get(length..)?;
    }
    Some(python)
}

/// A replacement in Python's notation, where RE2 names a group as `$1` or `${1}`.
pub fn replacement(source: &str, groups: usize) -> Option<String> {
    let mut python = String::new();
    let mut rest = source;
    while let Some((text, after)) = rest.split_once('$') {
        python += &text.replace('\\', r"\\");
        if let Some(after) = after.strip_prefix('$') {
            python.push('$');
            rest = after;
            continue;
        }
        let end = after.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(after.len());
        let (name, after) =
            after.strip_prefix('{').map_or(after.split_at_checked(end), |inner| inner.split_once('}'))?;
        python += &format!(r"\g<{}>", name.parse::<usize>().ok().filter(|group| *group <= groups)?);
        rest = after;
    }
    Some(python + &rest.replace('\\', r"\\"))
}
