//! Says an expression with fewer kinds of expression, for HOT's functions and for yaql alike.

use super::facts::{self, Kind, choice, is_there, kind};
use super::prepare::assumed;
use super::{Raiser, attempt, format, loops};
use crate::diagnostics::Code;
use crate::hot::lower::functions::branches;
use crate::model::{BinaryOp as Op, Expr, ExprKind, For, Function as F, HeatFunction as Heat, Reference, Type};

const WIDEST_INDENT: usize = 1000;

impl Raiser<'_> {
    /// `None` if there is no simpler form.
    pub fn rewritten(&mut self, expr: &Expr) -> Option<Expr> {
        if !self.is_in_loop(expr)
            && let Some(call) = super::expansions::origin(expr)
        {
            return Some(call.typed(expr.ty()));
        }
        let simpler = match &expr.kind {
            ExprKind::Call(function, given) => self.call(*function, given)?,
            ExprKind::SpreadCall(function, given) => {
                let (last, others) = given.split_last()?;
                Expr::call(*function, [others, last.as_list()?].concat())
            }
            ExprKind::For(each) => self.unrolled(each).or_else(|| loops::fused(each))?,
            ExprKind::Splat(base, path) => self.splat(base, path)?,
            ExprKind::Conditional(test, then, otherwise) => {
                Expr::clone(if self.constant(test)?.as_bool()? { then } else { otherwise })
            }
            ExprKind::Attribute(base, name) => {
                loops::one_round(base, &Expr::text(name)).or_else(|| self.step(base, &Expr::text(name)))?
            }
            ExprKind::Index(base, key) => match branches(expr) {
                Some((test, then, otherwise)) => choice(test, then, otherwise),
                None => loops::one_round(base, key).or_else(|| self.step(base, key))?,
            },
            ExprKind::Binary(op, left, right) if right.literal().is_some() => compared_choice(*op, left, right)?,
            _ => return None,
        };
        (simpler != *expr).then_some(simpler)
    }

    /// A constant step into a choice, or into a list or a map that is written in place.
    fn step(&mut self, base: &Expr, key: &Expr) -> Option<Expr> {
        let known = self.constant(key)?;
        let into = |base: &Expr| {
            known.as_text().map_or_else(|| base.clone().index(known.clone()), |name| base.clone().attribute(name))
        };
        match &base.kind {
            ExprKind::Conditional(test, then, otherwise) if !then.is_null() && !otherwise.is_null() => {
                Some(choice(Expr::clone(test), into(then), into(otherwise)))
            }
            // Terraform fails on null, so only the other branch matters.
            ExprKind::Conditional(_, then, otherwise) if then.is_null() && !facts::reads_resources(otherwise) => {
                Some(into(otherwise))
            }
            ExprKind::List(_) | ExprKind::Map(_) => Some(into(base)),
            ExprKind::Index(all, round) if loops::as_completion(all).is_some() => {
                Some(into(&loops::one_round(all, round)?))
            }
            ExprKind::Attribute(all, name) if loops::as_completion(all).is_some() => {
                Some(into(&loops::one_round(all, &Expr::text(name))?))
            }
            _ if known != *key => Some(base.clone().index(known)),
            _ => None,
        }
    }

    fn splat(&mut self, base: &Expr, path: &Expr) -> Option<Expr> {
        let is_list = kind(base) == Kind::List && !base.ty().may_be_null();
        if base.as_reference().is_some_and(Reference::is_built) || path.as_reference().is_some() {
            return (is_list && path.as_reference().is_some()).then(|| base.clone());
        }
        let name = self.variable("item");
        let source = if is_list {
            base.clone()
        } else {
            let item = if kind(base) == Kind::Map { base.ty().non_null().clone() } else { base.ty().item() };
            Expr::from(ExprKind::Splat(Box::new(base.clone()), Box::new(Reference::SplatItem.into())))
                .typed(Type::list(item))
        };
        let value = rebased(path, Expr::bound(&name, source.ty().item()));
        Some(For::list(&name, source, value).into())
    }

    fn call(&mut self, function: F, given: &[Expr]) -> Option<Expr> {
        Some(match (function, given) {
            (F::Sensitive | F::NonSensitive | F::ToList | F::ToMap | F::Concat, [only]) => only.clone(),
            (F::ToBool, [only]) if kind(only) == Kind::Bool => only.clone(),
            (F::ToNumber, [only]) if kind(only) == Kind::Number && facts::keeps_form(only) => only.clone(),
            (F::ToString, [only]) if facts::is_text(only) => only.clone(),
            (F::ToString, [only]) if matches!(only.ty(), Type::Number | Type::Bool) => Expr::template([only.clone()]),
            (F::Try, [path, miss]) | (F::Lookup, [path, _, miss])
                if miss.as_text() == Some("") && !self.is_in_loop(path) =>
            {
                let key = given.get(1).filter(|_| function == F::Lookup);
                let whole = key.map_or_else(|| path.clone(), |key| path.clone().index(key.clone()));
                match parameter_path(&whole).filter(|_| !self.is_in_loop(&whole)) {
                    Some(path) => Expr::heat(Heat::GetParam, path).typed(whole.ty().join(&Type::Text)),
                    None if function == F::Try => attempt::first_success(given)?,
                    None => return None,
                }
            }
            (F::Try, _) => assumed(attempt::first_success(given)?),

            (F::JsonEncode, [scalar]) if matches!(scalar.ty(), Type::Number | Type::Bool) => {
                scalar.clone().through(F::ToString)
            }
            (F::Lookup, [map, key]) => map.clone().index(key.clone()),
            (F::Lookup, [map, key, default]) if map.as_map().is_some() => {
                let name = self.constant(key)?;
                let has_plain_keys = map.as_map()?.iter().all(|entry| entry.key.as_text().is_some());
                map.entry(name.as_text().filter(|_| has_plain_keys)?).map_or(default, |entry| &entry.value).clone()
            }
            (F::Element, [list, position]) => {
                let position = self.constant(position)?.as_integer().filter(|position| *position >= 0)?;
                let length = list.as_list().and_then(|items| i128::try_from(items.len()).ok());
                let wrapped = length.map_or((position == 0).then_some(0), |length| position.checked_rem(length))?;
                list.clone().index(Expr::integer(wrapped))
            }
            (F::Length | F::Keys, [all]) if loops::as_completion(all).is_some() => {
                loops::as_completion(all)?.source.clone().through(function)
            }
            (F::Length, [list]) if !facts::is_set(list) => Expr::integer(list.as_list()?.len().try_into().ok()?),
            (F::Coalesce, [rest @ .., last]) => rest.iter().rfold(last.clone(), |fallback, value| {
                // Optional text is null when it is empty.
                let (is_given, value) = match &value.kind {
                    ExprKind::Conditional(test, null, given) if null.is_null() => {
                        (Expr::clone(test).negated(), &**given)
                    }
                    _ => (Expr::bool(true), value),
                };
                let may_be_text = matches!(kind(value), Kind::Text | Kind::Unknown);
                let is_filled = if may_be_text { value.clone().differs(Expr::text("")) } else { Expr::bool(true) };
                let is_set =
                    if facts::reads_resources(value) { is_there(value) } else { value.clone().differs(Expr::null()) };
                choice(is_given.and(is_set).and(is_filled), value.clone(), fallback)
            }),
            (F::CoalesceList, [rest @ .., last]) => rest.iter().rfold(last.clone(), |fallback, list| {
                let is_filled = list.clone().through(F::Length).binary(Op::Greater, Expr::integer(0));
                choice(list.clone().differs(Expr::null()).and(is_filled), list.clone(), fallback)
            }),
            (F::Format, [specification, values @ ..]) => self.formatted(specification, values)?,
            (F::FormatList, [specification, values @ ..]) => self.format_list(specification, values)?,
            (F::Indent, [width, text]) => {
                let width = usize::try_from(self.constant(width)?.as_integer()?)
                    .ok()
                    .filter(|width| *width <= WIDEST_INDENT)?;
                Expr::call(F::Replace, [text.clone(), Expr::text("\n"), Expr::text(format!("\n{}", " ".repeat(width)))])
            }
            (F::Chomp, [Expr { kind: ExprKind::Template(parts), .. }]) => {
                let (last, others) = parts.split_last()?;
                let end = Some(last.as_text()?.trim_end_matches(['\r', '\n'])).filter(|end| !end.is_empty())?;
                Expr::template(others.iter().cloned().chain([Expr::text(end)]))
            }
            _ => return None,
        })
    }

    fn formatted(&mut self, specification: &Expr, values: &[Expr]) -> Option<Expr> {
        if let Some(known) = self.constant(specification) {
            return format::as_template(&[known], values);
        }
        let ExprKind::Template(parts) = &specification.kind else { return None };
        let text = format::as_template(parts, values)?;
        self.note(Code::Handling, "a `%` in a value that is put into this format stays as it is in Heat");
        Some(text)
    }

    fn format_list(&mut self, specification: &Expr, values: &[Expr]) -> Option<Expr> {
        let is_scalar = |value: &Expr| matches!(kind(value), Kind::Text | Kind::Number | Kind::Bool);
        let lists: Vec<_> = values.iter().filter(|value| !is_scalar(value)).collect();
        let [list] = lists.as_slice() else { return None };
        let name = self.variable("item");
        let item = |value: &Expr| if is_scalar(value) { value.clone() } else { Expr::bound(&name, list.ty().item()) };
        let text = self.formatted(specification, &values.iter().map(item).collect::<Vec<_>>())?;
        (kind(list) == Kind::List).then(|| For::list(&name, Expr::clone(list), text).into())
    }
}

/// A comparison with a choice of which a branch is constant, as in `(wanted ? 1 : 0) > 0`.
fn compared_choice(op: Op, left: &Expr, right: &Expr) -> Option<Expr> {
    let ExprKind::Conditional(test, then, otherwise) = &left.kind else { return None };
    let is_comparison =
        matches!(op, Op::Equal | Op::NotEqual | Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual);
    let compared = |branch: &Expr| branch.clone().binary(op, right.clone()).simplified();
    (is_comparison && (then.literal().is_some() || otherwise.literal().is_some()))
        .then(|| Expr::clone(test).choose(compared(then), compared(otherwise)))
}

/// The path of a splat, from this start.
fn rebased(path: &Expr, start: Expr) -> Expr {
    let mut path = Expr { declared: None, ..path.clone() };
    match &mut path.kind {
        ExprKind::Attribute(base, _) | ExprKind::Index(base, _) | ExprKind::Splat(base, _) => {
            **base = rebased(base, start)
        }
        _ => return start,
    }
    path
}

/// `i` of `list[i < 0 ? length(list) + i : i]`, which is how Heat counts by itself.
fn from_either_end(list: &Expr, position: &Expr) -> Option<Expr> {
    let ExprKind::Conditional(test, from_end, given) = &position.kind else { return None };
    let is_negative = Expr::clone(given).binary(Op::Less, Expr::integer(0));
    let wrapped = list.clone().through(F::Length).binary(Op::Add, Expr::clone(given));
    (**test == is_negative && **from_end == wrapped).then(|| Expr::clone(given))
}

/// An input and the steps into it, as `get_param` takes them.
fn parameter_path(path: &Expr) -> Option<Vec<Expr>> {
    let (base, key) = match &path.kind {
        ExprKind::Reference(Reference::Input(_)) => return Some(vec![path.clone()]),
        ExprKind::Attribute(base, name) => (&**base, Expr::text(name)),
        ExprKind::Index(base, key) if from_either_end(base, key).is_some() => (&**base, from_either_end(base, key)?),
        ExprKind::Index(base, key) if attempt::succeeds(key)?.as_bool() == Some(true) => {
            match facts::only_argument(F::Reverse, base) {
                Some(list) => (
                    list,
                    Expr::integer(key.as_integer().filter(|position| *position >= 0).map(|position| -1 - position)?),
                ),
                // Heat would count a negative position from the end.
                None if kind(key) == Kind::Text && kind(base) != Kind::List
                    || facts::is_natural(key) && kind(base) != Kind::Map =>
                {
                    (&**base, Expr::clone(key))
                }
                None => return None,
            }
        }
        // Lowering holds a value to the kind that the next step needs.
        _ => return parameter_path(facts::only_argument(F::Concat, path).or(facts::only_argument(F::Merge, path))?),
    };
    Some([parameter_path(base)?, vec![key]].concat())
}
