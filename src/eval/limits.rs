//! Bounds on growth. A few nested functions can otherwise ask for more memory than any machine has.

use std::borrow::Borrow;
use std::cell::{Cell, OnceCell};

use super::Failure;
use super::stop::{Outcome, Stop};
use super::value::Val;
use crate::diagnostics::{Code, Span};
use crate::model::Value;

/// Sizes are roughly bytes.
pub const LARGEST_VALUE: usize = 32 << 20;
pub const DEEPEST_VALUE: usize = 256;
pub const ITEM_SIZE: usize = 64;
/// The sum of the sizes of all values that one evaluation may compute.
pub const BUDGET: usize = 8 * LARGEST_VALUE;
/// The sum of the sizes of the new values that all evaluations under one [`Allowance`] may give.
const MOST_KEPT: usize = 8 * LARGEST_VALUE;

/// A term beyond these is replaced by its digest.
pub const HEAVIEST_TERM: usize = 2 * LARGEST_VALUE;
pub const DEEPEST_TERM: u32 = 200;
/// How deep in an expression a template may still be rendered. Templates can use one another without end.
pub const DEEPEST_TEMPLATE: usize = 120;

/// What the expressions of one stack share, since each may stay within its limits and all together fill the memory.
/// Once one has met a limit, the rest fail in the same way at once.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    kept: Cell<usize>,
    refusal: OnceCell<Failure>,
}

impl Allowance {
    /// `compute` also tells how much it has spent. What it only passes on is shared, and costs nothing.
    pub(super) fn cover(&self, span: Span, compute: impl FnOnce() -> (Computed, usize)) -> Computed {
        if let Some(refusal) = self.refusal.get() {
            return Err(refusal.clone());
        }
        let (computed, spent) = compute();
        let size = computed.as_ref().map_or(0, |value| value.facts().weight.min(spent));
        self.kept.set(self.kept.get().saturating_add(size));
        match computed {
            Err(failure) if failure.code == Code::Limit => Err(self.refusal.get_or_init(|| failure).clone()),
            Ok(_) if self.kept.get() > MOST_KEPT => {
                let cause =
                    format!("with this one, the stack's computed values take more than {} MiB", MOST_KEPT >> 20);
                Err(self.refusal.get_or_init(|| Box::new(super::stop::limit(span, cause))).clone())
            }
            other => other,
        }
    }
}

type Computed = Result<Val, Failure>;

pub fn admit(value: Val) -> Outcome<Val> {
    let facts = value.facts();
    let is_shallow = facts.depth as usize <= DEEPEST_VALUE + DEEPEST_TERM as usize;
    if is_shallow { allow(facts.size).map(|_| value) } else { Err(Stop::TooLarge) }
}

pub fn allow(size: usize) -> Outcome<usize> {
    if size <= LARGEST_VALUE { Ok(size) } else { Err(Stop::TooLarge) }
}

/// For comparing each item of one list with each of another.
pub fn allow_comparisons(left: usize, right: usize) -> Outcome<()> {
    allow(left.saturating_mul(right)).map(drop)
}

/// The size of a value that is within the limits.
pub fn size(value: &Value) -> Outcome<usize> {
    size_below(value, DEEPEST_VALUE)
}

fn size_below(value: &Value, levels: usize) -> Outcome<usize> {
    let levels = levels.checked_sub(1).ok_or(Stop::TooLarge)?;
    let content = match value {
        Value::Text(text) => text.len(),
        Value::List(items) => items.iter().map(|item| size_below(item, levels)).sum::<Outcome<_>>()?,
        Value::Map(entries) => {
            entries.iter().map(|(key, value)| Ok(key.len() + size_below(value, levels)?)).sum::<Outcome<_>>()?
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Unknown => 0,
    };
    allow(ITEM_SIZE + content)
}

pub fn join(parts: &[impl Borrow<str>], delimiter: &str) -> Outcome<String> {
    allow(parts.iter().map(|part| part.borrow().len() + delimiter.len()).fold(0, usize::saturating_add))?;
    Ok(parts.join(delimiter))
}

pub fn replace(text: &str, from: &str, to: &str) -> Outcome<String> {
    allow(text.matches(from).count().saturating_mul(to.len()).saturating_add(text.len()))?;
    Ok(text.replace(from, to))
}

pub fn list<'a>(pieces: impl Iterator<Item = &'a str>) -> Outcome {
    let piece = |(count, piece): (usize, &str)| allow(count * ITEM_SIZE).map(|_| Value::from(piece));
    pieces.enumerate().map(piece).collect::<Outcome<_>>().map(Value::List)
}

/// Every way to take one item from each list, with the first list outermost.
pub fn product<T>(lists: &[Vec<T>]) -> Outcome<Vec<Vec<&T>>> {
    if lists.iter().any(Vec::is_empty) {
        return Ok(Vec::new());
    }
    allow(lists.iter().map(Vec::len).fold(ITEM_SIZE * lists.len(), usize::saturating_mul))?;
    Ok(lists.iter().fold(vec![Vec::new()], |rows, list| {
        rows.iter().flat_map(|row| list.iter().map(move |item| [row.as_slice(), &[item]].concat())).collect()
    }))
}
