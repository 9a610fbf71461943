//! Operators, indexing, templates and conditionals on values.

use super::convert::{convert, operand};
use super::limits;
use super::stop::{Outcome, Stop};
use super::types::unify;
use super::value::{Data, Op, Term, Val};
use crate::diagnostics::nearest;
use crate::model::{BinaryOp, Function, Slot, Type, UnaryOp};

pub fn unary_symbol(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Not => "!",
        UnaryOp::Negate => "-",
    }
}

pub fn binary_symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Or => "||",
        BinaryOp::And => "&&",
        BinaryOp::Equal => "==",
        BinaryOp::NotEqual => "!=",
        BinaryOp::Less => "<",
        BinaryOp::LessOrEqual => "<=",
        BinaryOp::Greater => ">",
        BinaryOp::GreaterOrEqual => ">=",
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Remainder => "%",
    }
}

/// What an unknown negates, if it is a negation.
fn negated(value: &Val) -> Option<Val> {
    let term = value.as_term().filter(|term| *term.op() == Op::Unary(UnaryOp::Not))?;
    Some(term.operands().first()?.clone().sensitive_if(value.is_sensitive()))
}

pub fn unary(op: UnaryOp, value: &Val) -> Outcome<Val> {
    let ty = if op == UnaryOp::Not { Type::Bool } else { Type::Number };
    let value = operand(value, &ty)?;
    let result = match value.data() {
        Data::Bool(flag) => (!flag).into(),
        Data::Number(number) => number.negated().into(),
        _ => negated(&value).unwrap_or_else(|| Val::derived(Op::Unary(op), [value.clone()], ty)),
    };
    Ok(result.sensitive_if(value.is_sensitive()))
}

pub fn binary(op: BinaryOp, left: &Val, right: &Val) -> Outcome<Val> {
    use BinaryOp as B;
    let sensitive = left.has_sensitive() || right.has_sensitive();
    let both = |ty| -> Outcome<_> {
        let one = |position, value| operand(value, ty).map_err(|why| Stop::from(why).at(position));
        Ok([one(0, left)?, one(1, right)?])
    };
    let result = match op {
        B::NotEqual => unary(UnaryOp::Not, &binary(B::Equal, left, right)?)?,
        B::Equal => match equal(left, right) {
            Some(holds) => holds.into(),
            None if left.is_known() => Val::term(Op::Binary(op), [right.clone(), left.clone()], Type::Bool),
            None => Val::term(Op::Binary(op), [left.clone(), right.clone()], Type::Bool),
        },
        B::And | B::Or => {
            let [left, right] = both(&Type::Bool)?;
            match (left.as_bool(), right.as_bool()) {
                (Some(known), _) => {
                    if known == (op == B::Or) {
                        left
                    } else {
                        right
                    }
                }
                (_, Some(known)) => {
                    if known == (op == B::Or) {
                        right
                    } else {
                        left
                    }
                }
                _ => Val::term(Op::Binary(op), [left, right], Type::Bool),
            }
        }
        _ => {
            let [left, right] = both(&Type::Number)?;
            match (op, left.as_number().zip(right.as_number())) {
                (B::Less, Some((left, right))) => left.compare(right).is_lt().into(),
                (B::Greater, Some((left, right))) => left.compare(right).is_gt().into(),
                (B::LessOrEqual, Some((left, right))) => (left.compare(right).is_lt() || left == right).into(),
                (B::GreaterOrEqual, Some((left, right))) => (left.compare(right).is_gt() || left == right).into(),
                (_, Some((left, right))) => left.compute(op, right)?.into(),
                (B::Less | B::LessOrEqual, None) => Val::term(Op::Binary(op), [left, right], Type::Bool),
                (B::Greater, None) => Val::term(Op::Binary(B::Less), [right, left], Type::Bool),
                (B::GreaterOrEqual, None) => Val::term(Op::Binary(B::LessOrEqual), [right, left], Type::Bool),
                (_, None) => Val::term(Op::Binary(op), [left, right], Type::Number),
            }
        }
    };
    Ok(result.sensitive_if(sensitive))
}

/// Terraform's `==`, if the answer is known. Values of different types are unequal.
pub fn equal(left: &Val, right: &Val) -> Option<bool> {
    match (left.data(), right.data()) {
        (Data::Null(_), Data::Null(_)) => Some(true),
        (Data::Null(_), Data::Unknown(term)) | (Data::Unknown(term), Data::Null(_)) => {
            (!may_be_null(term)).then_some(false)
        }
        (Data::Null(_), _) | (_, Data::Null(_)) => Some(false),
        _ if left.is_known() && right.is_known() => Some(left == right && left.ty() == right.ty()),
        _ => None,
    }
}

fn may_be_null(term: &Term) -> bool {
    match term.op() {
        Op::Unary(_) | Op::Binary(_) | Op::Template | Op::Object | Op::For { .. } => false,
        Op::Call(Function::ToBool | Function::ToNumber | Function::ToString) => true,
        Op::Call(function) => function.signature().result == Slot::Any,
        _ => term.attributes().is_none(),
    }
}

/// The parts joined as text.
pub fn template(parts: &[Val]) -> Outcome<Val> {
    let mut flat = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        let part = operand(part, &Type::Text).map_err(|why| Stop::from(why).at(position))?;
        match part.as_term().filter(|term| matches!(term.op(), Op::Template | Op::Call(Function::ToString))) {
            Some(term) if !part.is_sensitive() || term.operands().iter().any(Val::is_sensitive) => {
                flat.extend(term.operands().iter().map(|inner| inner.retyped(Type::Text)));
            }
            Some(term) => flat.extend(term.operands().iter().map(|inner| inner.retyped(Type::Text).sensitive_if(true))),
            None => flat.push(part),
        }
    }
    let sensitive = parts.iter().any(Val::is_sensitive);
    let mut joined = Vec::new();
    for run in flat.chunk_by(|left, right| left.is_known() && right.is_known()) {
        match run.iter().map(Val::as_text).collect::<Option<Vec<_>>>() {
            Some(texts) if texts.iter().all(|text| text.is_empty()) => {}
            Some(texts) => {
                joined.push(Val::text(limits::join(&texts, "")?).sensitive_if(run.iter().any(Val::is_sensitive)))
            }
            None => joined.extend_from_slice(run),
        }
    }
    let text = match joined.as_slice() {
        [] => Val::text(""),
        [only] => only.clone(),
        _ => Val::term(Op::Template, joined, Type::Text),
    };
    Ok(text.sensitive_if(sensitive))
}

/// The value of `? :`. The branch that is not taken has a say in the type of the result.
pub fn conditional(test: &Val, then: &Val, otherwise: &Val) -> Outcome<Val> {
    let test = operand(test, &Type::Bool).map_err(|why| Stop::from(why).at(0))?;
    let ty = match (then.ty(), otherwise.ty()) {
        (Type::Any, ty) if then.is_null() => ty,
        (ty, Type::Any) if otherwise.is_null() => ty,
        (Type::Any, _) | (_, Type::Any) => Type::Any,
        (left, right) => unify(&[left, right]).ok_or_else(|| {
            let (left, right) = (then.ty().describe(), otherwise.ty().describe());
            let cause = match left == right {
                true => "has branches whose parts have no type in common".to_owned(),
                false => format!("gives {left} or {right}, which have no type in common"),
            };
            Stop::fault(cause, "give both branches one type")
        })?,
    };
    // Null beside a collection fits no list, whichever branch has them.
    if ty == Type::list(Type::Any) {
        [then, otherwise].into_iter().filter(|it| it.is_known()).try_for_each(|it| convert(it, &ty).map(drop))?;
    }
    let sensitive = [&test, then, otherwise].into_iter().any(Val::is_sensitive);
    let taken = match test.as_bool() {
        Some(holds) => {
            if holds {
                then
            } else {
                otherwise
            }
        }
        None => return Ok(undecided(&test, then, otherwise, ty)),
    };
    Ok(if taken.ty() == ty { taken.clone() } else { convert(taken, &ty)? }.sensitive_if(sensitive))
}

/// The choice that an unknown condition makes.
pub fn undecided(test: &Val, then: &Val, otherwise: &Val, ty: Type) -> Val {
    let [then, otherwise] = [then, otherwise].map(|branch| convert(branch, &ty).unwrap_or_else(|_| branch.clone()));
    let operands = negated(test).map_or_else(
        || [test.clone(), then.clone(), otherwise.clone()],
        |test| [test, otherwise.clone(), then.clone()],
    );
    Val::derived(Op::Conditional, operands, ty)
}

/// `base.name`.
pub fn attribute(base: &Val, name: &str) -> Outcome<Val> {
    match base.ty() {
        Type::List(_) | Type::Set(_) | Type::Tuple(_) if !base.is_null() => Err(Stop::fault(
            format!("needs an object, but gets {}", base.describe()),
            "pick an item with `[0]`, or all with `[*]`",
        )),
        _ => index(base, &Val::verbatim(name)),
    }
}

/// `base[key]`.
pub fn index(base: &Val, key: &Val) -> Outcome<Val> {
    let as_key = |ty| operand(key, ty).map_err(|why| Stop::from(why).at(1));
    let pending = |key: Val, ty| Val::term(Op::Index, [base.clone(), key], ty);
    // One of several parts is chosen, so it may be a sensitive one.
    let any_of = |key: Val, ty| pending(key, ty).sensitive_if(base.has_sensitive());
    let open = base.as_term().and_then(Term::attributes);
    let part = match base.ty() {
        _ if base.is_null() => {
            return Err(Stop::fault("looks into null", "test for null first, or give a fallback with `try`"));
        }
        Type::Any if open.is_none() => {
            pending(if key.is_null() { as_key(&Type::Text)? } else { key.clone() }, Type::Any)
        }
        ty @ (Type::List(_) | Type::Tuple(_)) => {
            let key = as_key(&Type::Number)?;
            let outside = || Stop::fault("has an index outside the list", "give a fallback with `try`");
            let position = key.as_number().map(|number| number.to_i64().and_then(|whole| usize::try_from(whole).ok()));
            let position = position.map(|position| {
                position
                    .ok_or_else(|| Stop::fault("needs a whole number from 0 up as its index", "count the items from 0"))
            });
            match (position.transpose()?, base.as_items(), &ty) {
                (Some(position), Some(items), _) => items.get(position).ok_or_else(outside)?.clone(),
                (Some(position), None, Type::Tuple(places)) => {
                    pending(key, places.get(position).ok_or_else(outside)?.clone())
                }
                (_, _, Type::Tuple(_)) => any_of(key, Type::Any),
                _ => any_of(key, ty.item()),
            }
        }
        ty @ (Type::Any | Type::Map(_) | Type::Object(_)) => {
            let key = as_key(&Type::Text)?;
            match (key.as_text(), base.as_entries(), &ty) {
                (Some(name), Some(entries), _) => {
                    entries.get(name).ok_or_else(|| missing(base, &key, entries.keys()))?.clone()
                }
                (Some(name), None, Type::Object(fields)) if !fields.contains_key(name) => {
                    return Err(missing(base, &key, fields.keys()));
                }
                (Some(name), None, _) => open
                    .and_then(|known| known.get(name).cloned())
                    .unwrap_or_else(|| Val::term(Op::Index, [base.shut(), key.clone()], ty.field(name))),
                (None, _, Type::Map(_)) => any_of(key, ty.item()),
                (None, ..) => any_of(key, Type::Any),
            }
        }
        Type::Set(_) => {
            return Err(Stop::fault(
                "cannot pick from a set, whose items have no places",
                "make a list of it with `tolist`, or use `for`",
            ));
        }
        ty => {
            return Err(Stop::fault(
                format!("needs a list or a map, but gets {}", ty.describe()),
                "use the value as it is",
            ));
        }
    };
    Ok(part.sensitive_if(base.is_sensitive() || key.is_sensitive()))
}

fn missing<'a>(base: &Val, key: &Val, keys: impl Iterator<Item = &'a String>) -> Stop {
    let name = key.as_text().unwrap_or_default();
    let near = nearest(name, keys.map(String::as_str)).filter(|_| !base.is_sensitive() && !key.is_sensitive());
    let cure = near
        .map_or("correct the name, or give a fallback with `try`".to_owned(), |near| format!("did you mean `{near}`?"));
    let cause = if matches!(base.ty(), Type::Map(_)) {
        "names a key that the map does not have"
    } else {
        "names an attribute that the object does not have"
    };
    Stop::blaming(name, cause, cure)
}

/// The keys of a collection with its items, in the order in which Terraform visits them.
pub fn elements(collection: &Val) -> Outcome<Vec<(Val, Val)>> {
    match collection.data() {
        Data::Sequence(items) if !collection.is_set() => {
            Ok((0_usize..).map(Val::from).zip(items.iter().cloned()).collect())
        }
        Data::Sequence(items) if collection.is_known() || items.len() == 1 => {
            Ok(items.iter().map(|item| (item.clone(), item.clone())).collect())
        }
        Data::Mapping(_) => Ok(collection
            .sorted_entries()
            .into_iter()
            .map(|(key, value)| (Val::verbatim(key), value.clone()))
            .collect()),
        _ if !collection.is_null() && !matches!(collection.ty(), Type::Bool | Type::Number | Type::Text) => {
            Err(Stop::Unknown)
        }
        _ => {
            Err(Stop::fault(format!("needs a list or a map, but gets {}", collection.describe()), "give a collection"))
        }
    }
}
