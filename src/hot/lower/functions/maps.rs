//! `map_merge` and `map_replace`, and the entries of a map whose keys steer a function.

use super::call::Call;
use super::choice::choose;
use super::kind::Kind;
use super::optional;
use super::path::field;
use super::shape::are_alike;
use crate::diagnostics::Code;
use crate::model::{Entry, Expr, ExprKind, For, Function, Type};

pub(super) fn empty_map() -> Expr {
    ExprKind::Map(Vec::new()).into()
}

/// The entries of a map that is written in place with literal keys.
pub(super) fn written_entries(map: &Expr) -> Option<Vec<(String, Expr)>> {
    map.as_map()?.iter().map(|entry| Some((entry.key.as_text()?.to_owned(), entry.value.clone()))).collect()
}

/// The maps laid over one another, of which any may be null.
pub(super) fn merge(maps: impl IntoIterator<Item = Expr>) -> Expr {
    let mut merged: Vec<Expr> = Vec::new();
    let flat = maps.into_iter().flat_map(|map| match map.kind {
        ExprKind::Call(Function::Merge, inner) => inner,
        _ => vec![map],
    });
    for map in flat.filter(|map| !map.is_null() && !map.as_map().is_some_and(<[Entry]>::is_empty)) {
        match (merged.last_mut().map(|last| &mut last.kind), map.as_map()) {
            (Some(ExprKind::Map(last)), Some(entries)) => entries.iter().for_each(|entry| overlay(last, entry)),
            _ => merged.push(map),
        }
    }
    match merged.as_slice() {
        [] => return empty_map(),
        [only] if !only.ty().may_be_null() => return only.clone(),
        _ => {}
    }
    // Terraform fails on nulls alone if they have an object's type.
    if merged.iter().all(|map| matches!(map.ty(), Type::Nullable(_))) {
        merged.insert(0, empty_map());
    }
    Expr::call(Function::Merge, merged)
}

fn overlay(entries: &mut Vec<Entry>, entry: &Entry) {
    let keys_are_literal = entries.iter().all(|entry| entry.key.as_text().is_some());
    match entries.iter_mut().find(|earlier| keys_are_literal && earlier.key == entry.key) {
        Some(earlier) => earlier.value = entry.value.clone(),
        None => entries.push(entry.clone()),
    }
}

impl Call<'_> {
    pub fn map_merge(&mut self, maps: Expr) -> Expr {
        let Some(items) = optional::items(&maps) else {
            return ExprKind::SpreadCall(Function::Merge, vec![maps]).into();
        };
        if items.iter().any(|item| Kind::of(&item.value.ty()).is_some_and(|kind| kind != Kind::Map)) {
            return self.fail("merges only maps");
        }
        merge(items.into_iter().map(|item| {
            let absent = if are_alike([&item.value, &empty_map()]) { empty_map() } else { Expr::null() };
            item.or(absent)
        }))
    }

    pub fn map_replace(&mut self, map: Expr, replacements: Expr) -> Expr {
        let map = self.or_empty(map, empty_map());
        let map = self.reusable("original", map);
        let map = self.expect(map, Kind::Map);
        let [keys, values] = ["keys", "values"].map(|name| match replacements.as_map() {
            _ if replacements.is_null() => None,
            Some(_) => replacements.entry(name).map(|entry| entry.value.clone()).filter(|table| !table.is_null()),
            None => Some(replacements.clone().attribute(name).try_or(Expr::null())),
        });
        if replacements.as_map().is_none() {
            let replacements = self.or_empty(replacements, empty_map());
            let is_part = |name| Expr::call(Function::Contains, [Expr::list(["keys", "values"].map(Expr::text)), name]);
            let are_parts = self.all("name", replacements.through(Function::Keys), is_part);
            self.require(are_parts, "only keys and values as its replacements");
        } else if written_entries(&replacements)
            .into_iter()
            .flatten()
            .any(|(name, _)| name != "keys" && name != "values")
        {
            return self.fail("needs only keys and values as its replacements");
        }
        for table in keys.iter().chain(&values) {
            self.require(Kind::Map.test(table).or(table.clone().equals(Expr::null())), "maps as its replacements");
        }
        let keys = keys.map(|table| self.reusable("new_keys", table));
        let new_key = |key: Expr| keys.as_ref().map_or_else(|| key.clone(), |table| renamed(table, &key));
        let new_value = |value: Expr| values.as_ref().map_or_else(|| value.clone(), |table| exchanged(table, &value));
        if keys.is_some() {
            let names = map.clone().through(Function::Keys);
            let is_free = self.all("key", names.clone(), |key| {
                let is_taken = Expr::call(Function::Contains, [names.clone(), new_key(key.clone())]);
                new_key(key.clone()).equals(key).or(is_taken.negated())
            });
            self.require(is_free, "new keys that the map does not have already");
        }
        // A `for` refuses two entries with one key, as Heat does.
        let (key, value) = (self.context.variable("key"), self.context.variable("value"));
        let entry_value = new_value(Expr::bound(&value, map.ty().item()));
        For::map(&value, map, new_key(Expr::bound(&key, Type::Text)), entry_value).indexed(&key).into()
    }

    /// The entries of a map in their written order. Its keys must be the same whatever the inputs.
    pub fn entries(&mut self, map: &Expr, role: &str) -> Option<Vec<(String, Expr)>> {
        let entries = written_entries(map).or_else(|| match map.ty() {
            Type::Object(fields) => Some(fields.keys().map(|key| (key.clone(), field(map.clone(), key))).collect()),
            _ => None,
        });
        if entries.is_none() {
            let cure = format!("write the keys of `{role}` in place, and look each value up with a path");
            self.lose(Code::UnsupportedFunction, &format!("has computed keys in `{role}`"), &cure);
        }
        entries
    }
}

fn renamed(table: &Expr, key: &Expr) -> Expr {
    if !table.ty().may_be_null() && table.ty().item().is_text() {
        return Expr::call(Function::Lookup, [table.clone(), key.clone(), key.clone()]).typed(Type::Text);
    }
    let new = table.clone().index(key.clone());
    new.clone().try_or(Expr::null()).equals(Expr::null()).choose(key.clone(), new).typed(Type::Text)
}

/// Only text equals a key, though Terraform would look a number up by its digits.
fn exchanged(table: &Expr, value: &Expr) -> Expr {
    let key = choose(Kind::Text.test(value), value.clone(), Expr::null());
    if key.is_null() { value.clone() } else { table.clone().index(key).try_or(value.clone()) }
}
