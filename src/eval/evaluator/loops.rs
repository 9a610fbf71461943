//! `for` and splats.

use super::{Evaluated, Evaluator, Exit, Step};
use crate::eval::convert::{convert, operand};
use crate::eval::operators;
use crate::eval::stop::Stop;
use crate::eval::value::{Op, Val};
use crate::maps::IndexMap;
use crate::model::{Expr, For, Reference, Type};

/// What one item of a `for` gives.
struct Row {
    filter: Val,
    key: Option<Val>,
    value: Val,
}

impl Evaluator<'_> {
    pub(super) fn splat(&mut self, source: &Expr, each: &Expr) -> Step {
        let source = self.value(source)?;
        let ty = source.ty();
        let is_sequence = matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_));
        let is_open = source.as_term().is_some_and(|term| term.attributes().is_some());
        let items = match operators::elements(&source) {
            _ if source.is_null() && is_sequence => {
                return Err(Stop::fault("looks into a list that is null", "give `[]` in place of null").into());
            }
            _ if source.is_null() => Vec::new(),
            Ok(elements) if is_sequence => elements.into_iter().map(|(_, item)| item).collect(),
            _ if !is_sequence && (is_open || !source.is_unknown()) => vec![source.unmarked()],
            _ => return self.unknown_splat(source, each),
        };
        let mut apply = |item| self.with([(Reference::SplatItem, item)], |evaluator| evaluator.value(each));
        let result = match ty {
            Type::List(item) | Type::Set(item) if items.is_empty() => Val::list(apply(Val::anonymous(&item))?.ty(), []),
            _ => {
                let tuple = Val::tuple(items.into_iter().map(apply).collect::<Evaluated<Vec<_>>>()?);
                if matches!(ty, Type::List(_) | Type::Set(_)) {
                    convert(&tuple, &Type::list(Type::Any))?
                } else {
                    tuple
                }
            }
        };
        Ok(result.sensitive_if(source.is_sensitive()))
    }

    fn unknown_splat(&mut self, source: Val, each: &Expr) -> Step {
        let ty = source.ty();
        let (source, item) = match &ty {
            Type::List(item) | Type::Set(item) => (source, Type::clone(item)),
            Type::Tuple(_) => (source, Type::Any),
            single => (Val::derived(Op::SplatSource, [source], Type::Any), single.clone()),
        };
        let mut result = Type::Any;
        let list = Val::comprehension(source, [Type::Number, item], false, |_, item| -> Evaluated<_> {
            let value = self.with([(Reference::SplatItem, item)], |evaluator| evaluator.value(each))?;
            result = value.ty();
            Ok(vec![true.into(), value])
        })?;
        Ok(if matches!(ty, Type::List(_) | Type::Set(_)) { list.retyped(Type::list(result)) } else { list })
    }

    pub(super) fn comprehension(&mut self, each: &For) -> Step {
        let source = self.value(&each.source)?;
        let elements = match operators::elements(&source) {
            Err(Stop::Unknown) => return self.unknown_comprehension(source, each),
            elements => elements.map_err(|stop| Exit::from(stop).located("for", &each.source))?,
        };
        let (mut rows, mut sensitive) = (Vec::new(), source.is_sensitive());
        for (key, item) in elements {
            // A part of a sensitive source must not show in a term or in a cure.
            let [key, item] = [key, item].map(|part| part.sensitive_if(source.is_sensitive()));
            let row = self.with(variables(each, key, item), |evaluator| evaluator.row(each))?;
            sensitive |= row.filter.is_sensitive() || row.key.as_ref().is_some_and(Val::is_sensitive);
            rows.extend((row.filter.as_bool() != Some(false)).then_some(row));
        }
        let is_decided = |row: &Row| row.filter.is_known() && row.key.as_ref().is_none_or(Val::is_known);
        let result = match each.key {
            _ if !rows.iter().all(is_decided) => undecided(rows, each)?,
            None => Val::tuple(rows.into_iter().map(|row| row.value)),
            Some(_) => keyed(rows, each.grouped)?,
        };
        Ok(result.sensitive_if(sensitive))
    }

    fn row(&mut self, each: &For) -> Step<Row> {
        let filter = each.filter.as_ref().map_or(Ok(true.into()), |filter| self.part(filter, &Type::Bool))?;
        match filter.as_bool() {
            Some(false) => Ok(Row { filter, key: None, value: Val::null() }),
            Some(true) => {
                let key = each.key.as_ref().map(|key| self.part(key, &Type::Text)).transpose()?;
                Ok(Row { filter, key, value: self.value(&each.value)? })
            }
            None => Ok(self.tentative_row(filter, each)?),
        }
    }

    fn tentative_row(&mut self, filter: Val, each: &For) -> Evaluated<Row> {
        let key = each.key.as_ref().map(|key| self.tentative(key)).transpose()?;
        Ok(Row { filter, key, value: self.tentative(&each.value)? })
    }

    fn part(&mut self, expr: &Expr, ty: &Type) -> Step {
        operand(&self.value(expr)?, ty).map_err(|why| Exit::from(why).located("for", expr))
    }

    /// The source may turn out to be empty, so nothing in the body counts as a failure yet.
    fn unknown_comprehension(&mut self, source: Val, each: &For) -> Step {
        let types = match source.ty() {
            Type::List(item) => [Type::Number, Type::clone(&item)],
            Type::Map(item) => [Type::Text, Type::clone(&item)],
            Type::Set(item) => [Type::clone(&item), Type::clone(&item)],
            _ => [Type::Any, Type::Any],
        };
        Ok(Val::comprehension(source, types, each.grouped, |key, item| -> Evaluated<_> {
            self.with(variables(each, key, item), |evaluator| {
                let filter = each.filter.as_ref().map_or(Ok(true.into()), |filter| evaluator.tentative(filter))?;
                Ok(evaluator.tentative_row(filter, each)?.into_parts())
            })
        })?)
    }
}

impl Row {
    fn into_parts(self) -> Vec<Val> {
        [self.filter, self.value].into_iter().chain(self.key).collect()
    }
}

fn variables(each: &For, key: Val, item: Val) -> impl Iterator<Item = (Reference, Val)> + use<> {
    let key = each.index.clone().map(|name| (Reference::Bound(name), key));
    key.into_iter().chain([(Reference::Bound(each.item.clone()), item)])
}

/// Rows of which some have an unknown filter or key are a `for` that picks the parts of each row.
fn undecided(rows: Vec<Row>, each: &For) -> Result<Val, Stop> {
    let source = Val::tuple(rows.into_iter().map(|row| Val::tuple(row.into_parts())));
    let places = 0_usize..if each.key.is_some() { 3 } else { 2 };
    Val::comprehension(source, [Type::Number, Type::Any], each.grouped, |_, row| {
        places.map(|place| operators::index(&row, &place.into())).collect()
    })
}

fn keyed(rows: Vec<Row>, grouped: bool) -> Result<Val, Stop> {
    let mut groups: IndexMap<String, Vec<Val>> = IndexMap::default();
    for row in rows {
        groups
            .entry(row.key.as_ref().and_then(Val::as_text).unwrap_or_default().to_owned())
            .or_default()
            .push(row.value);
    }
    let entry = |(key, values): (String, Vec<Val>)| match values.as_slice() {
        _ if grouped => Ok((key, Val::tuple(values))),
        [only] => Ok((key, only.clone())),
        _ => Err(Stop::fault("gives two items the same key", "make the keys differ, or group with `...`")),
    };
    Ok(Val::object(groups.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?))
}
