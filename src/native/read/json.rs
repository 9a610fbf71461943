//! JSON that is taken apart level by level, so that each part keeps its place in the text and each number its digits.

use serde_json::value::RawValue;

use crate::diagnostics::nearest;
use crate::maps::IndexMap;
use crate::model::{Comments, Number, Value};
use crate::native::DEEPEST;

#[derive(Clone, Copy)]
pub struct Json<'a> {
    /// A slice of the whole document.
    pub raw: &'a str,
    depth: usize,
}

pub struct Damage<'a> {
    pub at: &'a str,
    pub cause: String,
}

pub type Read<'a, T> = Result<T, Damage<'a>>;

/// The entries of an object that are still to be read.
pub struct Fields<'a> {
    whole: Json<'a>,
    left: IndexMap<String, Json<'a>>,
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        Ok(Self { raw: serde_json::from_str::<&RawValue>(text)?.get(), depth: 0 })
    }

    pub fn damage(self, cause: impl Into<String>) -> Damage<'a> {
        Damage { at: self.raw, cause: cause.into() }
    }

    fn parsed<T: serde::Deserialize<'a>>(self, expected: &str) -> Read<'a, T> {
        if self.depth > DEEPEST {
            return Err(self.damage(format!("this lies more than {DEEPEST} levels deep")));
        }
        serde_json::from_str(self.raw).map_err(|_| self.damage(format!("this should be {expected}")))
    }

    fn part(self, part: &'a RawValue) -> Self {
        Self { raw: part.get(), depth: self.depth + 1 }
    }

    pub fn is_object(self) -> bool {
        self.raw.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.raw.starts_with('[')
    }

    pub fn bool(self) -> Read<'a, bool> {
        self.parsed("true or false")
    }

    pub fn text(self) -> Read<'a, String> {
        self.parsed("text")
    }

    pub fn texts(self) -> Read<'a, Vec<String>> {
        self.parsed("a list of texts")
    }

    /// Writers print a name as it is, so nothing else may pass for one.
    pub fn name(self) -> Read<'a, String> {
        Some(self.text()?).filter(|name| is_name(name)).ok_or_else(|| self.damage("this is not a name"))
    }

    pub fn word<T: Clone>(self, words: &[(&str, T)]) -> Read<'a, T> {
        let text = self.text()?;
        let found = words.iter().find(|(word, _)| *word == text).map(|(_, meaning)| meaning.clone());
        found.ok_or_else(|| self.damage(format!("this should be {}", one_of(words.iter().map(|(word, _)| *word)))))
    }

    pub fn items(self) -> Read<'a, Vec<Self>> {
        Ok(self.parsed::<Vec<&RawValue>>("a list")?.into_iter().map(|item| self.part(item)).collect())
    }

    pub fn each<T>(self, read: impl FnMut(Self) -> Read<'a, T>) -> Read<'a, Vec<T>> {
        let mut all = self.items()?.into_iter().map(read).collect::<Read<Vec<T>>>()?;
        all.shrink_to_fit();
        Ok(all)
    }

    pub fn entries(self) -> Read<'a, IndexMap<String, Self>> {
        let entries = self.parsed::<IndexMap<String, &RawValue>>("an object")?;
        Ok(entries.into_iter().map(|(key, value)| (key, self.part(value))).collect())
    }

    pub fn fields(self) -> Read<'a, Fields<'a>> {
        Ok(Fields { whole: self, left: self.entries()? })
    }

    pub fn value(self) -> Read<'a, Value> {
        Ok(match self.raw.chars().next() {
            Some('{') => {
                let entries = self.entries()?.into_iter().map(|(key, value)| Ok((key, value.value()?)));
                Value::Map(entries.collect::<Read<_>>()?)
            }
            Some('[') => Value::List(self.each(Self::value)?),
            Some('"') => Value::Text(self.text()?),
            Some('t' | 'f') => Value::Bool(self.bool()?),
            Some('n') => Value::Null,
            _ => Value::Number(self.number().ok_or_else(|| self.damage("this number has too many digits"))?),
        })
    }

    /// A point or an exponent makes a float of what would be an integer.
    fn number(self) -> Option<Number> {
        match (self.raw.parse(), Number::parse(self.raw)) {
            (Ok(integer), _) => Some(Number::Integer(integer)),
            (_, Some(Number::Integer(_))) => self.raw.parse().ok().map(Number::Float),
            (_, other) => other,
        }
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first| unicode_ident::is_xid_start(first) || first == '_')
        && text.chars().all(|each| unicode_ident::is_xid_continue(each) || each == '-')
}

fn one_of<'w>(words: impl Iterator<Item = &'w str>) -> String {
    format!("one of {}", words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", "))
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, key: &str) -> Option<Json<'a>> {
        self.left.shift_remove(key)
    }

    pub fn need(&mut self, key: &str) -> Read<'a, Json<'a>> {
        self.take(key).ok_or_else(|| {
            let near = nearest(key, self.left.keys().map(String::as_str));
            let instead = near.map(|near| format!(", but has `{near}`")).unwrap_or_default();
            self.whole.damage(format!("this lacks `{key}`{instead}"))
        })
    }

    pub fn optional<T>(&mut self, key: &str, read: impl FnOnce(Json<'a>) -> Read<'a, T>) -> Read<'a, Option<T>> {
        self.take(key).map(read).transpose()
    }

    pub fn text(&mut self, key: &str) -> Read<'a, Option<String>> {
        self.optional(key, Json::text)
    }

    pub fn flag(&mut self, key: &str) -> Read<'a, bool> {
        Ok(self.optional(key, Json::bool)?.unwrap_or(false))
    }

    pub fn list<T>(&mut self, key: &str, read: impl FnMut(Json<'a>) -> Read<'a, T>) -> Read<'a, Vec<T>> {
        Ok(self.optional(key, |list| list.each(read))?.unwrap_or_default())
    }

    pub fn entries(&mut self, key: &str) -> Read<'a, IndexMap<String, Json<'a>>> {
        Ok(self.optional(key, Json::entries)?.unwrap_or_default())
    }

    pub fn comments(&mut self) -> Read<'a, Comments> {
        self.list("comments", Json::text).map(Comments::from)
    }

    /// Takes the entry that tells what kind of thing this is.
    pub fn kind<'k>(&mut self, kinds: &[&'k str]) -> Read<'a, (&'k str, Json<'a>)> {
        let found = kinds.iter().find_map(|kind| Some((*kind, self.take(kind)?)));
        found.ok_or_else(|| self.whole.damage(format!("this should have {}", one_of(kinds.iter().copied()))))
    }

    /// Gives what was read, unless an entry is left: passing over it could build something else.
    pub fn done<T>(self, read: T) -> Read<'a, T> {
        match self.left.first() {
            Some((key, value)) => Err(value.damage(format!("`{key}` does not belong here"))),
            None => Ok(read),
        }
    }
}
