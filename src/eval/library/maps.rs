//! The functions on maps and objects.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Call, filled, items, like, no_common_type, text_list};
use crate::eval::convert::convert;
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::types::unify;
use crate::eval::value::{Entries, Term, Val};
use crate::eval::{limits, operators};
use crate::model::Type;

/// The entries in Terraform's order. An unknown object has them too, if its type names them.
fn entries(map: &Val) -> Outcome<Vec<(String, Val)>> {
    match (map.as_entries(), map.ty()) {
        (Some(_), _) => Ok(map.sorted_entries().into_iter().map(|(key, value)| (key.clone(), value.clone())).collect()),
        (None, Type::Object(fields)) => {
            let mut names: Vec<_> = fields.keys().collect();
            names.sort_unstable();
            all(names.into_iter().map(|name| Ok((name.clone(), operators::attribute(map, name)?))))
        }
        _ => Err(Stop::Unknown),
    }
}

fn unequal_lengths() -> Stop {
    Stop::fault("gets lists of different lengths", "give one value for each key")
}

impl Call<'_> {
    pub(super) fn keys(&self) -> Outcome<Val> {
        let map = self.get(0)?;
        let keys = entries(map)?.into_iter().map(|(key, _)| key);
        Ok(if let Type::Map(_) = map.ty() { text_list(keys) } else { Val::tuple(keys.map(Val::text)) })
    }

    pub(super) fn values(&self) -> Outcome<Val> {
        Ok(like(self.get(0)?, entries(self.get(0)?)?.into_iter().map(|(_, value)| value)))
    }

    pub(super) fn lookup(&self) -> Outcome<Val> {
        let (map, key) = (self.get(0)?, self.get(1)?);
        let Some(fallback) = self.arguments.get(2) else { return operators::index(map, key) };
        let fallback = convert(fallback, &self.result_type()).map_err(|why| Stop::from(why).at(2))?;
        let name = self.text(1)?;
        let is_present = match (map.as_entries(), map.ty()) {
            (Some(entries), _) => entries.contains_key(name),
            (None, Type::Object(fields)) => fields.contains_key(name),
            _ if map.as_term().and_then(Term::attributes).is_some_and(|known| known.contains_key(name)) => true,
            _ => return Err(Stop::Unknown),
        };
        match is_present {
            true => operators::index(map, key),
            false => Ok(fallback.sensitive_if(map.is_sensitive() || key.is_sensitive())),
        }
    }

    pub(super) fn match_keys(&self) -> Outcome<Val> {
        let ty = unify(&[self.get(1)?.ty(), self.get(2)?.ty()]).ok_or_else(no_common_type)?;
        let (keys, wanted) = (convert(self.get(1)?, &ty)?, convert(self.known(2)?, &ty)?);
        let (values, wanted) = (self.items(0)?, items(&wanted)?.iter().collect::<IndexSet<_>>());
        if values.len() != items(&keys)?.len() {
            return Err(unequal_lengths());
        }
        if !wanted.is_empty() {
            self.known(0).and(self.known(1))?;
        }
        let found = items(&keys)?.iter().zip(values).filter(|(key, _)| wanted.contains(key));
        Ok(like(self.get(0)?, found.map(|(_, value)| value.clone())))
    }

    pub(super) fn merge(&self) -> Outcome<Val> {
        let mut merged = Entries::new();
        for map in self.arguments.iter().filter(|map| !map.is_null()) {
            // An unknown object may turn out to be null, and so give none of its attributes.
            merged.extend(map.as_entries().ok_or(Stop::Unknown)?.clone());
        }
        Ok(self.keyed(merged))
    }

    fn keyed(&self, entries: Entries) -> Val {
        match self.result_type() {
            Type::Map(item) => Val::map(Type::clone(&item), entries),
            _ => Val::object(entries),
        }
    }

    pub(super) fn transpose(&self) -> Outcome<Val> {
        let (mut turned, mut size) = (BTreeMap::<&str, Vec<&str>>::new(), 0);
        for (key, list) in self.known(0)?.sorted_entries() {
            for item in items(filled(list)?)? {
                size = limits::allow(size + key.len())?;
                turned.entry(filled(item)?.as_text().ok_or(Stop::Unknown)?).or_default().push(key);
            }
        }
        Ok(Val::map(Type::list(Type::Text), turned.into_iter().map(|(key, keys)| (key.to_owned(), text_list(keys)))))
    }

    pub(super) fn zip_map(&self) -> Outcome<Val> {
        let (keys, values) = (self.known(0).and_then(|_| self.texts(0))?, self.items(1)?);
        if keys.len() != values.len() {
            return Err(unequal_lengths());
        }
        let entries = keys.into_iter().map(str::to_owned).zip(values.iter().cloned());
        Ok(self.keyed(entries.collect()).sensitive_if(self.get(0)?.has_sensitive()))
    }
}
