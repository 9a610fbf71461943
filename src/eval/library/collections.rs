//! The functions on lists.

use unicode_segmentation::UnicodeSegmentation;

use super::{Call, is_sequence, items, like, no_common_type, text_list};
use crate::eval::convert::convert;
use crate::eval::limits;
use crate::eval::operators::{equal, index};
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::types::unify;
use crate::eval::value::Val;
use crate::maps::IndexSet;
use crate::model::Type;

impl Call<'_> {
    pub(super) fn all_true(&self) -> Outcome<Val> {
        match self.items(0)?.iter().find(|item| item.as_bool() != Some(true)) {
            Some(item) if item.is_unknown() => Err(Stop::Unknown),
            other => Ok(other.is_none().into()),
        }
    }

    pub(super) fn any_true(&self) -> Outcome<Val> {
        let holds = self.items(0)?.iter().any(|item| item.as_bool() == Some(true));
        if holds { Ok(true.into()) } else { self.known(0).map(|_| false.into()) }
    }

    pub(super) fn chunks(&self) -> Outcome<Val> {
        let (list, items) = (self.get(0)?, self.items(0)?);
        let size = Some(self.natural(1)?).filter(|size| *size > 0).unwrap_or(usize::MAX);
        Ok(Val::list(list.ty(), items.chunks(size).map(|chunk| like(list, chunk.iter().cloned()))))
    }

    pub(super) fn coalesce(&self) -> Outcome<Val> {
        let ty = unify(&self.types()).ok_or_else(no_common_type)?;
        for value in &self.arguments {
            let value = convert(value, &ty)?;
            if value.is_unknown() {
                return Err(Stop::Unknown);
            }
            if !value.is_null() && (ty != Type::Text || value.as_text() != Some("")) {
                return Ok(value);
            }
        }
        Err(Stop::fault("gets only null and empty text", "end the arguments with a fallback"))
    }

    pub(super) fn coalesce_list(&self) -> Outcome<Val> {
        let mut decided = self.arguments.iter().take_while(|list| !list.is_unknown());
        if let Some(position) = decided.position(|list| list.ty() == Type::Any) {
            return Err(Stop::fault("needs a list, but gets null", "give `[]` in place of null").at(position));
        }
        for list in self.arguments.iter().filter(|list| !list.is_null()) {
            if !items(list)?.is_empty() {
                return Ok(list.clone());
            }
        }
        Err(Stop::fault("gets only empty lists", "end the arguments with a fallback"))
    }

    pub(super) fn compact(&self) -> Outcome<Val> {
        Ok(text_list(items(self.known(0)?)?.iter().filter_map(Val::as_text).filter(|text| !text.is_empty())))
    }

    pub(super) fn concat(&self) -> Outcome<Val> {
        limits::allow(self.arguments.iter().map(|list| list.facts().size).fold(0, usize::saturating_add))?;
        let ty = self.result_type();
        let lists = self.arguments.iter().map(|list| Ok(items(&convert(list, &ty)?)?.to_vec()));
        let joined = all(lists)?.concat();
        Ok(if let Type::List(item) = ty { Val::list(Type::clone(&item), joined) } else { Val::tuple(joined) })
    }

    pub(super) fn contains(&self) -> Outcome<Val> {
        let (list, wanted) = (self.get(0)?.as_items().ok_or(Stop::Unknown)?, self.get(1)?);
        let verdicts: Vec<_> = list.iter().map(|item| equal(item, wanted)).collect();
        match verdicts.contains(&Some(true)) {
            false if verdicts.contains(&None) => Err(Stop::Unknown),
            found => Ok(found.into()),
        }
    }

    pub(super) fn distinct(&self) -> Outcome<Val> {
        let list = self.known(0)?;
        Ok(like(list, items(list)?.iter().cloned().collect::<IndexSet<_>>()))
    }

    pub(super) fn element(&self) -> Outcome<Val> {
        let (index, items) = (self.integer(1)?, self.items(0)?);
        let place = i64::try_from(items.len()).ok().and_then(|length| index.checked_rem_euclid(length));
        let item = place.and_then(|place| items.get(usize::try_from(place).ok()?));
        item.cloned().ok_or_else(|| Stop::fault("gets an empty list", "give a fallback with `try`").at(0))
    }

    pub(super) fn flatten(&self) -> Outcome<Val> {
        /// Tells whether a list that it opens is sensitive.
        fn gather(list: &Val, flat: &mut Vec<Val>) -> Outcome<bool> {
            let mut sensitive = list.is_sensitive();
            for item in items(list)? {
                let ty = item.ty();
                if !item.is_null() && (is_sequence(&ty) || ty == Type::Any && !is_open(item)) {
                    sensitive |= gather(item, flat)?;
                } else {
                    flat.push(item.clone());
                }
            }
            Ok(sensitive)
        }
        let mut flat = Vec::new();
        let sensitive = gather(self.get(0)?, &mut flat)?;
        Ok(Val::tuple(flat).sensitive_if(sensitive))
    }

    pub(super) fn position(&self) -> Outcome<Val> {
        let wanted = Some(self.get(1)?).filter(|wanted| !wanted.is_unknown()).ok_or(Stop::Unknown)?;
        for (place, item) in self.items(0)?.iter().enumerate() {
            if equal(item, wanted).ok_or(Stop::Unknown)? {
                return Ok(place.into());
            }
        }
        Err(Stop::fault("does not find the value", "test with `contains` first"))
    }

    pub(super) fn length(&self) -> Outcome<Val> {
        let value = self.get(0)?;
        let length = match (value.ty(), value.as_entries()) {
            (_, Some(entries)) => entries.len(),
            (Type::Text, _) => self.text(0)?.graphemes(true).count(),
            (Type::Tuple(places), _) => places.len(),
            (Type::Object(fields), _) => fields.len(),
            _ => items(value)?.len(),
        };
        Ok(length.into())
    }

    pub(super) fn one(&self) -> Outcome<Val> {
        match self.items(0)? {
            [] => Ok(Val::null_of(&self.result_type())),
            [only] => Ok(only.clone()),
            _ => Err(Stop::fault("gets more than one item", "pick one by its index").at(0)),
        }
    }

    pub(super) fn reverse(&self) -> Outcome<Val> {
        Ok(like(self.get(0)?, self.items(0)?.iter().rev().cloned()))
    }

    pub(super) fn slice(&self) -> Outcome<Val> {
        let part = self.natural(1)?..self.natural(2)?;
        let outside = || Stop::fault("has bounds outside the list", "keep them in order, from 0 to the list's length");
        Ok(like(self.get(0)?, self.items(0)?.get(part).ok_or_else(outside)?.iter().cloned()))
    }

    pub(super) fn sort(&self) -> Outcome<Val> {
        let list = self.get(0)?;
        if !list.is_known() {
            // The order is unknown, but the length is not.
            let whole = self.unknown();
            let places = (0..items(list)?.len()).map(|place| index(&whole, &place.into()));
            return Ok(Val::list(Type::Text, all(places)?));
        }
        let mut texts = self.texts(0)?;
        texts.sort_unstable();
        Ok(text_list(texts))
    }
}

/// Whether the value is an unknown that is certainly an object.
fn is_open(value: &Val) -> bool {
    value.as_term().is_some_and(|term| term.attributes().is_some())
}
