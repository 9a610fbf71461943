//! Which types convert to which, and the one type that holds several.

use crate::model::{Field, Presence, Type};

/// The type that a value of type `from` has once it is converted to `to`, or `None` if no value of it can be.
pub fn converted(from: &Type, to: &Type) -> Option<Type> {
    use Type as T;
    let item = |items: Vec<Type>, to: &Type| match to {
        _ if items.is_empty() => Some(to.evaluated()),
        _ => unify(&items.iter().map(|item| converted(item, to)).collect::<Option<Vec<_>>>()?),
    };
    Some(match (from, to.non_null()) {
        (_, T::Any | T::Null) => from.clone(),
        (T::Any, _) => to.evaluated(),
        (T::Bool | T::Number | T::Text, T::Text | T::Id | T::Config) => T::Text,
        (T::Bool | T::Text, T::Bool) => T::Bool,
        (T::Number | T::Text, T::Number) => T::Number,
        (T::List(_) | T::Set(_) | T::Tuple(_), T::List(to)) => T::list(item(parts(from), to)?),
        (T::List(_) | T::Set(_) | T::Tuple(_), T::Set(to)) => T::set(item(parts(from), to)?),
        (T::Map(_) | T::Object(_), T::Map(to)) => T::map(item(parts(from), to)?),
        (T::Tuple(from), T::Tuple(to)) if from.len() == to.len() => {
            T::tuple(from.iter().zip(to.iter()).map(|(from, to)| converted(from, to)).collect::<Option<Vec<_>>>()?)
        }
        (T::Map(_) | T::Object(_), T::Object(fields)) => {
            let field = |(name, field): (&String, &Field)| {
                let absent = || (field.presence != Presence::Required).then(|| field.ty.evaluated());
                let ty = match from {
                    T::Object(given) => given.get(name).map_or_else(absent, |given| converted(&given.ty, &field.ty)),
                    _ => converted(&from.item(), &field.ty).or_else(absent),
                };
                Some((name.clone(), ty?))
            };
            T::object(fields.iter().map(field).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}

/// The types of a collection's items: one for a list, a set or a map, and one for each place otherwise.
pub fn parts(ty: &Type) -> Vec<Type> {
    match ty {
        Type::List(item) | Type::Set(item) | Type::Map(item) => vec![Type::clone(item)],
        Type::Tuple(items) => items.to_vec(),
        Type::Object(fields) => fields.values().map(|field| field.ty.clone()).collect(),
        _ => Vec::new(),
    }
}

pub fn has_any(ty: &Type) -> bool {
    *ty == Type::Any || parts(ty).iter().any(has_any)
}

/// The type to which Terraform converts values of these types where it needs one, as in a list or for `? :`.
/// They must be types of evaluated values.
pub fn unify(types: &[Type]) -> Option<Type> {
    use Type as T;
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let all = |is: fn(&Type) -> bool| types.iter().all(|ty| *ty == T::Any || is(ty));
    let has_any = types.contains(&T::Any);
    let item = || unify(&types.iter().flat_map(parts).collect::<Vec<_>>());
    let holds_all = |candidate: &Type| types.iter().all(|ty| converted(ty, candidate).is_some());
    let (is_keyed, is_ordered) =
        (all(|ty| matches!(ty, T::Map(_) | T::Object(_))), all(|ty| matches!(ty, T::List(_) | T::Tuple(_))));
    let is_set = all(|ty| matches!(ty, T::Set(_)));
    let unified = match first {
        _ if has_any && (is_keyed || is_ordered || is_set) => return Some(T::Any),
        T::Object(fields) if types.iter().all(|ty| has_same_places(first, ty)) => {
            let column = |name: &String| unify(&types.iter().map(|ty| ty.field(name)).collect::<Vec<_>>());
            let columns = fields.keys().map(|name| Some((name.clone(), column(name)?)));
            return Some(T::object(columns.collect::<Option<Vec<_>>>()?));
        }
        T::Tuple(items) if types.iter().all(|ty| has_same_places(first, ty)) => {
            let cell = |ty: &Type, place: usize| if let T::Tuple(row) = ty { row.get(place).cloned() } else { None };
            let column = |place| unify(&types.iter().filter_map(|ty| cell(ty, place)).collect::<Vec<_>>());
            return (0..items.len()).map(column).collect::<Option<Vec<_>>>().map(T::tuple);
        }
        _ if is_keyed => item().map(T::map),
        _ if is_ordered => item().map(T::list),
        _ if is_set => item().map(T::set),
        _ => None,
    };
    unified.filter(holds_all).or_else(|| {
        let mut candidates: Vec<_> = types.iter().collect();
        candidates.sort_by_cached_key(|ty| preference(ty));
        candidates.dedup();
        // A tuple or an object holds only those with the same places, and that was tried.
        candidates.into_iter().filter(|ty| !matches!(ty, T::Tuple(_) | T::Object(_))).find(|ty| holds_all(ty)).cloned()
    })
}

fn has_same_places(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Tuple(left), Type::Tuple(right)) => left.len() == right.len(),
        (Type::Object(left), Type::Object(right)) => {
            left.len() == right.len() && left.keys().all(|name| right.contains_key(name))
        }
        _ => false,
    }
}

/// Lower is tried first.
fn preference(ty: &Type) -> Vec<u8> {
    match ty {
        Type::Text => vec![0],
        Type::List(item) | Type::Map(item) => [vec![1], preference(item)].concat(),
        Type::Set(item) => [vec![2], preference(item)].concat(),
        Type::Any => vec![4],
        _ => vec![3],
    }
}
