//! JSON that keeps every digit of a number, and puts on one line whatever fits there.

use crate::model::{Comments, Number, Value};

const WIDTH: usize = 120;

pub enum Json {
    /// As it is printed.
    Scalar(String),
    List(Vec<Json>),
    /// A list with a line for each item, however short.
    Lines(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn of(key: &str, value: impl Into<Self>) -> Self {
        Self::Object(vec![(key.to_owned(), value.into())])
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn lines<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        Self::Lines(lines.map(Self::from).collect())
    }

    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Self::Object(entries) = &mut self {
            entries.push((key.to_owned(), value.into()));
        }
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Into<Self>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    pub fn flag(self, key: &str, is_set: bool) -> Self {
        self.maybe(key, is_set.then_some(true))
    }

    /// Leaves out an empty list or object.
    pub fn filled(self, key: &str, value: impl Into<Self>) -> Self {
        match value.into() {
            Self::List(items) if items.is_empty() => self,
            Self::Object(entries) if entries.is_empty() => self,
            value => self.with(key, value),
        }
    }

    /// How many lists and objects lie inside one another.
    pub fn depth(&self) -> usize {
        self.parts().map(|(_, part)| part.depth() + 1).max().unwrap_or(0)
    }

    pub fn print(&self) -> String {
        let mut text = String::new();
        self.print_to(&mut text, 0, WIDTH);
        text + "\n"
    }

    fn parts(&self) -> Box<dyn Iterator<Item = (Option<&str>, &Self)> + '_> {
        match self {
            Self::Scalar(_) => Box::new(std::iter::empty()),
            Self::List(items) | Self::Lines(items) => Box::new(items.iter().map(|item| (None, item))),
            Self::Object(entries) => Box::new(entries.iter().map(|(key, value)| (Some(key.as_str()), value))),
        }
    }

    /// What is left of `room` after this, if it fits on one line.
    fn fit(&self, room: usize) -> Option<usize> {
        match self {
            Self::Scalar(text) => room.checked_sub(text.len()),
            Self::Lines(items) if items.len() > 1 => None,
            _ => self.parts().try_fold(room, |room, (key, part)| {
                part.fit(room.checked_sub(key.map_or(0, |key| key.len() + r#""": "#.len()) + ", ".len())?)
            }),
        }
    }

    fn print_to(&self, text: &mut String, depth: usize, room: usize) {
        let (opening, closing) = match self {
            Self::Scalar(scalar) => return text.push_str(scalar),
            Self::List(_) | Self::Lines(_) => ('[', ']'),
            Self::Object(_) => ('{', '}'),
        };
        let is_broken = self.fit(room).is_none();
        let line = |depth: usize| if is_broken { format!("\n{}", "  ".repeat(depth)) } else { String::new() };
        text.push(opening);
        for (place, (key, part)) in self.parts().enumerate() {
            if place > 0 {
                text.push_str(if is_broken { "," } else { ", " });
            }
            let lead = line(depth + 1) + &key.map(|key| quoted(key) + ": ").unwrap_or_default();
            text.push_str(&lead);
            part.print_to(text, depth + 1, if is_broken { WIDTH.saturating_sub(lead.len()) } else { usize::MAX });
        }
        text.push_str(&line(depth));
        text.push(closing);
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Scalar(quoted(text))
    }
}

impl From<&String> for Json {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::Scalar(value.to_string())
    }
}

impl From<&Comments> for Json {
    fn from(comments: &Comments) -> Self {
        comments.iter().map(Self::from).collect()
    }
}

impl FromIterator<Self> for Json {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

/// What JSON cannot say is a gap, which makes the graph partial.
impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Bool(value) => (*value).into(),
            // Heat tells `2.0` from `2`.
            Value::Number(Number::Float(float)) if float.is_finite() => Self::Scalar(format!("{float:?}")),
            Value::Null | Value::Unknown | Value::Number(Number::Float(_)) => Self::Scalar("null".to_owned()),
            Value::Number(number) => Self::Scalar(number.to_string()),
            Value::Text(text) => text.into(),
            Value::List(items) => items.iter().map(Self::from).collect(),
            Value::Map(entries) => Self::object(entries.iter().map(|(key, value)| (key, value.into()))),
        }
    }
}
