//! Finds secrets that have lost their mark, as when a provider gives an argument back under another name.

use std::collections::BTreeSet;

use crate::diagnostics::Diagnostic;
use crate::eval::{Data, Val};
use crate::maps::HashSet;
use crate::model::Stack;

/// Shorter text is too common to be hidden wherever it is part of something.
const SHORTEST_PART: usize = 4;
/// A run may have thousands of secrets. Beyond this many, only the inputs are looked for inside other text.
const MOST_PARTS: usize = 200;

#[derive(Default)]
pub struct Secrets {
    /// Every sensitive text and number of the run.
    whole: HashSet<Val>,
    /// The texts that are also found inside other text.
    parts: BTreeSet<String>,
}

fn leaves(value: &Val, is_within: bool, found: &mut Vec<Val>) {
    let is_within = is_within || value.is_sensitive();
    match value.data() {
        _ if !is_within && !value.has_sensitive() => {}
        Data::Sequence(items) => items.iter().for_each(|item| leaves(item, is_within, found)),
        Data::Mapping(entries) => entries.values().for_each(|entry| leaves(entry, is_within, found)),
        Data::Text(text) if text.is_empty() => {}
        Data::Text(_) | Data::Number(_) => found.push(value.clone()),
        Data::Null(_) | Data::Bool(_) | Data::Unknown(_) => {}
    }
}

impl Secrets {
    /// They count from the start, since a destroy evaluates few inputs or none.
    pub fn given_to(stack: &Stack) -> Self {
        let mut secrets = Self::default();
        for input in stack.root.inputs.iter().filter(|input| input.is_secret()) {
            let given = stack.given.iter().filter(|given| given.input == input.name);
            given.for_each(|given| secrets.add_given(&Val::from(&given.value).sensitive_if(true)));
        }
        secrets
    }

    pub fn add(&mut self, value: &Val) {
        self.add_with_room(value, MOST_PARTS.saturating_sub(self.parts.len()));
    }

    pub fn add_given(&mut self, value: &Val) {
        self.add_with_room(value, usize::MAX);
    }

    fn add_with_room(&mut self, value: &Val, room: usize) {
        let mut found = Vec::new();
        leaves(value, false, &mut found);
        let texts = found.iter().filter_map(Val::as_text).filter(|text| text.len() >= SHORTEST_PART);
        self.parts.extend(texts.take(room).map(str::to_owned));
        self.whole.extend(found);
    }

    /// Whether a value is marked, or any part of it gives a secret away.
    pub fn is_in(&self, value: &Val) -> bool {
        match value.data() {
            _ if value.has_sensitive() => true,
            Data::Sequence(items) => items.iter().any(|item| self.is_in(item)),
            Data::Mapping(entries) => entries.iter().any(|(key, entry)| self.is_part_of(key) || self.is_in(entry)),
            Data::Text(text) => self.whole.contains(value) || self.is_part_of(text),
            Data::Number(_) => self.whole.contains(value),
            Data::Null(_) | Data::Bool(_) | Data::Unknown(_) => false,
        }
    }

    pub fn is_part_of(&self, text: &str) -> bool {
        self.parts.iter().any(|secret| text.contains(secret))
    }

    pub fn scrub(&self, text: &str) -> String {
        // A secret that starts with another comes after it in the set, and must go first.
        self.parts.iter().rev().fold(text.to_owned(), |text, secret| text.replace(secret, "(sensitive value)"))
    }

    pub fn scrubbed(&self, said: Diagnostic) -> Diagnostic {
        Diagnostic { cause: self.scrub(&said.cause), cure: said.cure.as_deref().map(|cure| self.scrub(cure)), ..said }
    }
}
