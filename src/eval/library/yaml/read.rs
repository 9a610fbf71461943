//! YAML text as a value.

use crate::diagnostics::Code;
use crate::eval::convert::{convert, operand};
use crate::eval::library::{encoding, time};
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Entries, Num, Val};
use crate::maps::HashMap;
use crate::model::Type;
use crate::yaml::{self, Event, EventKind, Style};

const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

pub fn decode(text: &str) -> Outcome<Val> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let events = yaml::events(text).map_err(|error| {
        let line = text.bytes().take(error.span.range().start).filter(|byte| *byte == b'\n').count() + 1;
        match error.code {
            Code::Limit => Stop::Limit(error.cause.clone()),
            _ => Stop::fault(format!("gets text that is not one YAML document, at line {line}"), "correct the text")
                .at(0),
        }
    })?;
    let mut reader = Reader { source: text, events: events.into_iter(), anchors: HashMap::default(), size: 0 };
    let first =
        reader.next().ok_or_else(|| Stop::fault("gets no document", "give `{}` or `null` for nothing").at(0))?;
    reader.value(first)
}

struct Reader<'a> {
    source: &'a str,
    events: std::vec::IntoIter<Event>,
    anchors: HashMap<String, Val>,
    size: usize,
}

fn fault(event: &Event, cause: &str, cure: &'static str) -> Stop {
    Stop::fault(format!("gets {cause}, at line {}", event.line + 1), cure).at(0)
}

fn tag(event: &Event) -> Option<&str> {
    event.tag.as_deref().map(|tag| tag.strip_prefix(STANDARD_TAGS).unwrap_or(tag))
}

impl Reader<'_> {
    fn scalar(&self, event: &Event, text: &str, style: Style) -> Option<Val> {
        // An event calls every scalar quoted that has a tag.
        let has_quotes = self.source.get(..event.end).is_some_and(|before| before.ends_with(['"', '\'']));
        match (style, tag(event)) {
            // Terraform reads a block by its spelling too, and then makes text of the result.
            (Style::Block, None) => convert(&scalar(text, false, None)?, &Type::Text).ok(),
            (_, tag) => scalar(text, style == Style::Quoted && has_quotes, tag),
        }
    }

    /// `None` at the end of a list or a map.
    fn next(&mut self) -> Option<Event> {
        self.events.next().filter(|event| !matches!(event.kind, EventKind::End))
    }

    fn value(&mut self, event: Event) -> Outcome<Val> {
        let misfit =
            || fault(&event, "a value that it cannot read as its tag says", "remove the tag, or quote the value");
        if let Some(name) = &event.anchor {
            self.anchors.remove(name);
        }
        let value = match (&event.kind, tag(&event)) {
            (EventKind::Scalar(text, style), _) => self.scalar(&event, text, *style).ok_or_else(misfit)?,
            (EventKind::Alias(name), _) => {
                let lost = || fault(&event, "an alias without an anchor before it", "define the anchor first");
                let value = self.anchors.get(name).ok_or_else(lost)?;
                self.size = limits::allow(self.size + value.facts().size)?;
                value.clone()
            }
            (EventKind::ListStart, None | Some("seq")) => {
                let items = std::iter::from_fn(|| self.next().map(|item| self.value(item)));
                Val::tuple(items.collect::<Outcome<Vec<_>>>()?)
            }
            (EventKind::MapStart, None | Some("map")) => self.object()?,
            _ => return Err(misfit()),
        };
        self.anchors.extend(event.anchor.map(|name| (name, value.clone())));
        limits::admit(value)
    }

    fn object(&mut self) -> Outcome<Val> {
        let mut entries = Entries::default();
        while let Some(key) = self.next() {
            let not_text = || fault(&key, "a key that is not text", "quote the key");
            let EventKind::Scalar(text, style) = &key.kind else { return Err(not_text()) };
            let value = self.next().map_or(Ok(Val::null()), |value| self.value(value))?;
            if text == "<<" && key.tag.is_none() {
                let wrong = || fault(&key, "a merge of what is not one map", "write one `<<` for each map");
                entries.extend(value.as_entries().ok_or_else(wrong)?.clone());
            } else {
                let name = self.scalar(&key, text, *style).and_then(|name| operand(&name, &Type::Text).ok());
                entries.insert(name.as_ref().and_then(Val::as_text).ok_or_else(not_text)?.to_owned(), value);
            }
        }
        Ok(Val::object(entries))
    }
}

/// The spelling counts before most tags do.
fn scalar(text: &str, is_quoted: bool, tag: Option<&str>) -> Option<Val> {
    let may_be_special = text.is_empty() || text.starts_with(|first| "+-.0123456789yYnNtTfFoO~".contains(first));
    match tag {
        Some("str") => Some(Val::text(text)),
        Some("binary") => encoding::from_base64(text).ok().map(|_| Val::text(text)),
        None | Some("bool" | "int" | "float" | "null" | "timestamp") if may_be_special && is_quoted => {
            Some(Val::text(text))
        }
        None if matches!(text, ".nan" | ".NaN" | ".NAN") => None,
        None => spelled(text).or_else(|| time::from_yaml(text).map(Val::text)).or_else(|| Some(Val::text(text))),
        Some("bool") => spelled(text),
        Some("int" | "float") => spelled(&text.replace('_', "")),
        Some("null") => spelled(text).or_else(|| Some(Val::null())),
        Some("timestamp") => spelled(text).or_else(|| time::from_yaml(text).map(Val::text)),
        Some(_) => None,
    }
}

fn spelled(text: &str) -> Option<Val> {
    let in_base = |digits: &str, base| {
        let integer = u64::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'))?;
        Num::from_integer(integer.into()).ok()
    };
    let number = match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => return Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            return Some(false.into());
        }
        "" | "~" | "null" | "Null" | "NULL" => return Some(Val::null()),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Num::parse("Inf"),
        "-.inf" | "-.Inf" | "-.INF" => Num::parse("-Inf"),
        _ => match text.split_at_checked(2) {
            Some(("0x", digits)) => in_base(digits, 16),
            Some(("0o", digits)) => in_base(digits, 8),
            _ => Num::parse(text).filter(Num::is_finite),
        },
    };
    number.map(Val::from)
}
