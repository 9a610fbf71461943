//! The functions on text. Lengths and offsets count what a reader takes for one character.

use unicode_segmentation::UnicodeSegmentation;

use super::{Call, filled, items, text_list};
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::value::{Op, Val};
use crate::eval::{limits, operators};
use crate::maps::HashSet;

impl Call<'_> {
    pub(super) fn indent(&self) -> Outcome<Val> {
        let (text, width) = (self.text(1)?, limits::allow(self.natural(0)?)?);
        Ok(Val::text(limits::replace(text, "\n", &format!("\n{}", " ".repeat(width)))?))
    }

    /// With unknown items it gives a template, so that it equals the same text written as one.
    pub(super) fn join(&self) -> Outcome<Val> {
        let delimiter = self.known(0)?;
        let items = all(self.after(1).iter().map(items))?.into_iter().flatten();
        let items = all(items.map(filled))?;
        let parts: Vec<_> = items.into_iter().flat_map(|item| [delimiter, item]).skip(1).cloned().collect();
        operators::template(&parts)
    }

    pub(super) fn split(&self) -> Outcome<Val> {
        let (delimiter, text) = (self.text(0)?, self.text(1)?);
        limits::allow(text.matches(delimiter).count() * limits::ITEM_SIZE)?;
        Ok(if delimiter.is_empty() {
            text_list(text.split_inclusive(|_| true))
        } else {
            text_list(text.split(delimiter))
        })
    }

    /// The start of an unknown template may settle it.
    pub(super) fn starts_with(&self) -> Outcome<Val> {
        let (text, start) = (self.get(0)?, self.text(1)?);
        let template = text.as_term().filter(|term| *term.op() == Op::Template);
        let head = template.and_then(|term| term.operands().first()?.as_text()).unwrap_or_default();
        // What follows may join the last character as an accent.
        let head = head.strip_suffix(char::is_alphanumeric).unwrap_or(head);
        match text.as_text() {
            Some(text) => Ok(text.starts_with(start).into()),
            None if head.len() >= start.len() => Ok(head.starts_with(start).into()),
            None => Err(Stop::Unknown),
        }
    }

    pub(super) fn substring(&self) -> Outcome<Val> {
        let (text, offset, length) = (self.text(0)?, self.integer(1)?, self.integer(2)?);
        let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
        let start = if offset < 0 { text.graphemes(true).count().saturating_sub(distance) } else { distance };
        // Counted from the end, a length of 0 takes all, as in Terraform.
        let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0).unwrap_or(usize::MAX);
        Ok(Val::text(text.graphemes(true).skip(start).take(length).collect::<String>()))
    }
}

pub fn reversed(text: &str) -> String {
    text.graphemes(true).rev().collect()
}

pub fn trim<'a>(text: &'a str, unwanted: &str) -> &'a str {
    let unwanted: HashSet<_> = unwanted.chars().collect();
    text.trim_matches(|character| unwanted.contains(&character))
}

/// Go maps one character to one, so `ß` stays as it is.
pub fn upper(character: char) -> char {
    let shifted = |by| char::from_u32(u32::from(character) + by);
    let mapped = match character {
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        _ => Some(character.to_uppercase()).filter(|all| all.len() == 1).and_then(|mut all| all.next()),
    };
    mapped.unwrap_or(character)
}

pub fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

pub fn title(text: &str) -> String {
    let parts_words = |last: char| match last.is_ascii() {
        true => !last.is_ascii_alphanumeric() && last != '_',
        false => last.is_whitespace(),
    };
    // Digraphs have a title case of their own, and Georgian has none.
    let capital = |first| match first {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        'ა'..='ჿ' => first,
        _ => upper(first),
    };
    let pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    pairs.map(|(last, next)| if parts_words(last) { capital(next) } else { next }).collect()
}
