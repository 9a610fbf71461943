//! The values of a provisioner's or a connection's arguments, converted as Terraform's schemas would.

use super::{Fault, Outcome, SENSITIVE, UNKNOWN};
use crate::eval::{self, Val};
use crate::maps::IndexMap;
use crate::model::Type;

/// These are secret whether or not they are marked so.
const CREDENTIALS: [&str; 5] =
    ["password", "private_key", "bastion_password", "bastion_private_key", "proxy_user_password"];

/// Without those that are null.
pub struct Arguments(IndexMap<String, Val>);

impl FromIterator<(String, Val)> for Arguments {
    fn from_iter<I: IntoIterator<Item = (String, Val)>>(entries: I) -> Self {
        Self(entries.into_iter().filter(|(_, value)| !value.is_null()).collect())
    }
}

fn text_of(value: &Val) -> Option<String> {
    eval::convert(value, &Type::Text).ok()?.as_text().map(str::to_owned)
}

impl Arguments {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn has_sensitive(&self) -> bool {
        self.0.values().any(Val::has_sensitive)
    }

    /// `None` also for a value that is not known yet.
    fn converted(&self, name: &str, ty: &Type) -> Outcome<Option<Val>> {
        let converted = self.0.get(name).filter(|value| value.is_known()).map(|value| eval::convert(value, ty));
        converted
            .transpose()
            .map_err(|mismatch| Fault::new(format!("`{name}` {mismatch}"), "give a value of that type"))
    }

    pub fn text(&self, name: &str) -> Outcome<Option<String>> {
        Ok(self.converted(name, &Type::Text)?.as_ref().and_then(text_of))
    }

    /// Empty text counts as none, as in Terraform.
    pub fn filled(&self, name: &str) -> Outcome<Option<String>> {
        Ok(self.text(name)?.filter(|text| !text.is_empty()))
    }

    pub fn required(&self, name: &str) -> Outcome<String> {
        self.filled(name)?.ok_or_else(|| Fault::new(format!("`{name}` is null or empty"), "give it a value"))
    }

    pub fn flag(&self, name: &str) -> Outcome<Option<bool>> {
        Ok(self.converted(name, &Type::Bool)?.as_ref().and_then(Val::as_bool))
    }

    pub fn port(&self, name: &str) -> Outcome<Option<u16>> {
        let port = self.filled(name)?.map(|digits| digits.parse()).transpose();
        let port = port.map_err(|_| Fault::new(format!("`{name}` is not a port"), "give a number up to 65535"))?;
        Ok(port.filter(|port| *port != 0))
    }

    pub fn texts(&self, name: &str) -> Outcome<Vec<String>> {
        let list = self.converted(name, &Type::list(Type::Text))?;
        let items: Option<_> = list.iter().filter_map(Val::as_items).flatten().map(text_of).collect();
        items.ok_or_else(|| Fault::new(format!("`{name}` has a null among its items"), "leave it out, with `compact`"))
    }

    /// Without the entries that are null.
    pub fn map(&self, name: &str) -> Outcome<Vec<(String, String)>> {
        let map = self.converted(name, &Type::map(Type::Text))?;
        let entries = map.iter().filter_map(Val::as_entries).flat_map(|entries| entries.iter());
        Ok(entries.filter_map(|(key, value)| Some((key.clone(), text_of(value)?))).collect())
    }

    /// Which of these is given. One that is not known yet may still be null.
    pub fn one_of<'n>(&self, names: &[&'n str]) -> Outcome<&'n str> {
        let given: Vec<_> = names.iter().copied().filter(|name| self.has(name)).collect();
        let certain = given.iter().filter(|name| self.0.get(**name).is_some_and(|value| !value.is_unknown()));
        let listed = names.join("`, `");
        match given.first() {
            Some(first) if certain.count() <= 1 => Ok(first),
            Some(_) => Err(Fault::new(format!("it has more than one of `{listed}`"), "keep one")),
            None => Err(Fault::new(format!("it has no value for `{listed}`"), "give one")),
        }
    }

    /// A text, or each of a list of them, as a plan may show it.
    pub fn shown(&self, name: &str) -> Vec<String> {
        let show = |value: &Val| match text_of(value) {
            _ if value.has_sensitive() => SENSITIVE.to_owned(),
            Some(text) => text,
            None => UNKNOWN.to_owned(),
        };
        let Some(value) = self.0.get(name) else { return Vec::new() };
        let items = value.as_items().filter(|_| !value.is_sensitive());
        items.unwrap_or(std::slice::from_ref(value)).iter().map(show).collect()
    }

    /// Takes the secrets among these out of what another program has said.
    pub fn scrub(&self, said: &str) -> String {
        let secret =
            self.0.iter().filter(|(name, value)| value.has_sensitive() || CREDENTIALS.contains(&name.as_str()));
        let parts = secret.flat_map(|(_, value)| value.as_items().unwrap_or(std::slice::from_ref(value)));
        let texts: Vec<_> = parts.filter_map(text_of).collect();
        let mut lines: Vec<_> =
            texts.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty()).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        // One pass, so that a short secret is not found again in the words that stand for a longer one.
        let (mut clean, mut rest) = (String::new(), said);
        while let Some(next) = rest.chars().next() {
            let found = lines.iter().find(|line| rest.starts_with(**line));
            let (part, after) = rest.split_at(found.map_or(next.len_utf8(), |line| line.len()));
            clean.push_str(if found.is_some() { SENSITIVE } else { part });
            rest = after;
        }
        clean
    }
}
