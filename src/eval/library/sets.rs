//! The functions on sets.

use super::{Call, items, no_common_type};
use crate::eval::convert::convert;
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::types::{parts, unify};
use crate::eval::value::Val;
use crate::maps::IndexSet;
use crate::model::Type;

/// No types at all leave the choice open.
fn common(types: &[Type]) -> Outcome<Type> {
    if types.is_empty() { Ok(Type::Any) } else { unify(types).ok_or_else(no_common_type) }
}

impl Call<'_> {
    /// The type that holds the items of all the sets.
    pub(super) fn common_item(&self) -> Outcome<Type> {
        let has_say = |set: &&Val| set.ty().item() != Type::Any || !set.as_items().is_some_and(<[_]>::is_empty);
        let types: Vec<_> = self.arguments.iter().filter(has_say).map(|set| set.ty().item()).collect();
        let is_mixed = types.iter().any(|ty| *ty != Type::Any) && self.arguments.iter().all(Val::is_known);
        Some(common(&types)?).filter(|item| *item != Type::Any || !is_mixed).ok_or_else(no_common_type)
    }

    fn sets(&self, item: &Type) -> Outcome<Vec<Vec<Val>>> {
        let ty = Type::set(item.clone());
        all(self.arguments.iter().map(|set| Ok(convert(set, &ty)?.as_items().ok_or(Stop::Unknown)?.to_vec())))
    }

    fn set(item: Type, items: Vec<Val>) -> Outcome<Val> {
        Ok(convert(&Val::tuple(items), &Type::set(item))?)
    }

    pub(super) fn union(&self) -> Outcome<Val> {
        let item = self.common_item()?;
        let items = self.sets(&item)?.concat();
        Self::set(item, items)
    }

    /// The items of the first set that are in each of the others, or in none.
    pub(super) fn filter_set(&self, is_shared: bool) -> Outcome<Val> {
        let item = self.common_item()?;
        if !self.arguments.iter().all(Val::is_known) {
            return Err(Stop::Unknown);
        }
        let mut sets = self.sets(&item)?.into_iter();
        let mut kept = sets.next().unwrap_or_default();
        for other in sets.map(IndexSet::<Val>::from_iter) {
            kept.retain(|item| other.contains(item) == is_shared);
        }
        Self::set(item, kept)
    }

    fn columns(&self) -> Outcome<Vec<Type>> {
        let column = |(position, ty): (usize, &Type)| match ty {
            Type::Any => Err(Stop::Unknown),
            _ => common(&parts(ty)).map_err(|stop| stop.at(position)),
        };
        self.types().iter().enumerate().map(column).collect()
    }

    pub(super) fn product_type(&self) -> Outcome<Type> {
        let row = Type::tuple(self.columns()?);
        Ok(if self.types().iter().any(|ty| matches!(ty, Type::Set(_))) { Type::set(row) } else { Type::list(row) })
    }

    pub(super) fn product(&self) -> Outcome<Val> {
        let column = |(list, ty): (&Val, Type)| all(items(list)?.iter().map(|item| Ok(convert(item, &ty)?)));
        let columns = all(self.arguments.iter().zip(self.columns()?).map(column))?;
        let rows = limits::product(&columns)?.into_iter().map(|row| Val::tuple(row.into_iter().cloned()));
        Ok(convert(&limits::admit(Val::tuple(rows))?, &self.product_type()?)?)
    }
}
