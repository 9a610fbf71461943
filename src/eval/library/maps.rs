//! The functions on maps and objects.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, filled, items, like, no_common_type, text_list};
use crate::eval::convert::convert;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::types::unify;
use crate::eval::value::{Data, Entries, Term, Val};
use crate::eval::{limits, operators};
use crate::maps::IndexSet;
use crate::model::Type;

fn unequal_lengths() -> Stop {
    Stop::fault("gets lists of different lengths", "give one value for each key")
}

impl Call<'_> {
    pub(super) fn keys(&self) -> Outcome<Val> {
        let map = self.get(0)?;
        match map.ty() {
            Type::Object(fields) => Ok(Val::tuple(fields.keys().collect::<BTreeSet<_>>().into_iter().map(Val::text))),
            _ => Ok(text_list(map.as_entries().ok_or(Stop::Unknown)?.keys().collect::<BTreeSet<_>>())),
        }
    }

    pub(super) fn values(&self) -> Outcome<Val> {
        let map = Some(self.get(0)?).filter(|map| !map.is_unknown()).ok_or(Stop::Unknown)?;
        Ok(like(map, map.sorted_entries().into_iter().map(|(_, value)| value.clone())))
    }

    pub(super) fn lookup(&self) -> Outcome<Val> {
        let (map, key) = (self.get(0)?, self.get(1)?);
        let Some(fallback) = self.arguments.get(2) else { return operators::index(map, key) };
        let ty = if let Type::Map(item) = map.ty() { Type::clone(&item) } else { Type::Any };
        let fallback = convert(fallback, &ty).map_err(|why| Stop::from(why).at(2))?;
        let name = self.text(1)?;
        match map.as_entries().or(map.as_term().and_then(Term::attributes)) {
            Some(entries) if entries.contains_key(name) => operators::index(map, key),
            _ if map.is_unknown() => Err(Stop::Unknown),
            _ => Ok(fallback.sensitive_if(map.is_sensitive() || key.is_sensitive())),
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
        let mut merged = Entries::default();
        for (position, map) in self.arguments.iter().enumerate() {
            match map.data() {
                Data::Mapping(entries) => merged.extend(Entries::clone(entries)),
                Data::Unknown(_) => return Err(Stop::Unknown),
                Data::Null(_) => {}
                // After a null, Terraform lets an empty list pass.
                Data::Sequence(items) if items.is_empty() => {}
                _ => {
                    return Err(
                        Stop::fault(format!("needs a map, but gets {}", map.describe()), "give a map").at(position)
                    );
                }
            }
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
