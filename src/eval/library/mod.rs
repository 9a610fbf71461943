//! Terraform's functions on values.
//!
//! A function stops with [`Stop::Unknown`] where it meets an unknown that it needs, and the call then stands for its own
//! result. [`Call::result`] carries sensitivity over, so the functions need not.

mod collections;
mod csv;
mod dispatch;
mod encoding;
mod files;
mod format;
mod gzip;
mod json;
mod maps;
mod network;
mod numbers;
mod patterns;
mod result_type;
mod rsa;
mod sets;
mod text;
mod time;
mod yaml;

pub use time::duration;

use num_bigint::BigInt;

use super::Scope;
use super::convert::convert;
use super::stop::{Outcome, Stop, all};
use super::value::{Num, Op, Val};
use crate::diagnostics::Span;
use crate::model::{Function, Slot, Type};

/// A call whose arguments are as many as the function takes, and converted to its parameters' types.
pub struct Call<'a> {
    function: Function,
    pub arguments: Vec<Val>,
    scope: &'a dyn Scope,
    pub span: Span,
}

pub fn check_count(function: Function, count: usize) -> Outcome<()> {
    let signature = function.signature();
    if signature.takes(count) {
        return Ok(());
    }
    let least = signature.required.len();
    let (wanted, last) = match signature.most() {
        None => (format!("at least {least}"), least),
        Some(most) if most == least => (least.to_string(), most),
        Some(most) => (format!("{least} to {most}"), most),
    };
    let takes = |slot: &Slot| slot.ty().describe();
    let parameters: Vec<_> = signature.required.iter().map(takes).collect();
    Err(Stop::Count {
        cause: format!("takes {wanted} argument{}, but gets {count}", if last == 1 { "" } else { "s" }),
        cure: if count < least {
            format!("give {}", parameters.join(", then "))
        } else {
            "remove the extra arguments".to_owned()
        },
    })
}

/// Whether the argument at this position may be null.
fn takes_null(function: Function, position: usize) -> bool {
    use Function as F;
    match function {
        F::Coalesce | F::CoalesceList | F::Merge | F::JsonEncode | F::YamlEncode | F::Try | F::Can => true,
        F::Sensitive | F::NonSensitive | F::IsSensitive | F::EphemeralAsNull => true,
        F::ToBool | F::ToList | F::ToMap | F::ToNumber | F::ToSet | F::ToString => true,
        F::Format | F::FormatList => position > 0,
        F::Lookup => position == 2,
        _ => false,
    }
}

/// What makes the result of a function sensitive as a whole.
enum Taint {
    /// Any sensitive part of any argument.
    Part,
    /// An argument that is sensitive as a whole. Parts that reach the result keep their own marks.
    Whole,
    /// The function decides.
    Own,
}

fn taint(function: Function) -> Taint {
    use Function as F;
    match function {
        F::Sensitive | F::NonSensitive | F::IsSensitive | F::EphemeralAsNull | F::Lookup => Taint::Own,
        F::ChunkList | F::Concat | F::Element | F::Flatten | F::Keys | F::Length | F::Merge => Taint::Whole,
        F::Reverse | F::SetProduct | F::Slice | F::Values | F::ZipMap => Taint::Whole,
        F::ToList | F::ToMap | F::ToSet => Taint::Whole,
        _ => Taint::Part,
    }
}

impl<'a> Call<'a> {
    pub fn new(function: Function, arguments: &[Val], scope: &'a dyn Scope, span: Span) -> Outcome<Self> {
        check_count(function, arguments.len())?;
        let signature = function.signature();
        let argument = |(position, value): (usize, &Val)| {
            let ty = signature.parameter(position).map_or(Type::Any, Slot::ty);
            if value.is_null() && !takes_null(function, position) {
                return Err(
                    Stop::fault(format!("needs {}, but gets null", ty.describe()), "test for null first").at(position)
                );
            }
            convert(value, &ty).map_err(|why| Stop::from(why).at(position))
        };
        Ok(Self {
            function,
            arguments: arguments.iter().enumerate().map(argument).collect::<Outcome<_>>()?,
            scope,
            span,
        })
    }

    pub fn is_sensitive(&self) -> bool {
        self.arguments.iter().any(Val::has_sensitive)
    }

    /// The call itself, as an unknown.
    pub fn unknown(&self) -> Val {
        Val::derived(Op::Call(self.function), self.arguments.iter().cloned(), self.result_type())
    }

    pub fn result(&self) -> Outcome<Val> {
        let value = match self.check_kinds().and_then(|()| self.dispatch()) {
            Err(Stop::Unknown) => return Ok(self.unknown()),
            value => value?,
        };
        Ok(match taint(self.function) {
            Taint::Part if self.is_sensitive() => value.revealed().sensitive_if(true),
            Taint::Whole => value.sensitive_if(self.arguments.iter().any(Val::is_sensitive)),
            Taint::Part | Taint::Own => value,
        })
    }

    fn get(&self, position: usize) -> Outcome<&Val> {
        self.arguments.get(position).ok_or_else(Stop::argument_count)
    }

    fn after(&self, count: usize) -> &[Val] {
        self.arguments.get(count..).unwrap_or_default()
    }

    /// An argument with no unknown part.
    fn known(&self, position: usize) -> Outcome<&Val> {
        Some(self.get(position)?).filter(|value| value.is_known()).ok_or(Stop::Unknown)
    }

    fn text(&self, position: usize) -> Outcome<&str> {
        self.get(position)?.as_text().ok_or(Stop::Unknown)
    }

    fn number(&self, position: usize) -> Outcome<&Num> {
        self.get(position)?.as_number().ok_or(Stop::Unknown)
    }

    fn big_integer(&self, position: usize) -> Outcome<BigInt> {
        let fraction = || Stop::fault("needs a whole number", "round it with `floor`").at(position);
        self.number(position)?.to_integer().ok_or_else(fraction)
    }

    fn integer(&self, position: usize) -> Outcome<i64> {
        let huge = |_| Stop::fault("gets a number that is out of range", "give a smaller one").at(position);
        self.big_integer(position)?.try_into().map_err(huge)
    }

    fn natural(&self, position: usize) -> Outcome<usize> {
        let negative = |_| Stop::fault("gets a negative number", "give 0 or more").at(position);
        self.integer(position)?.try_into().map_err(negative)
    }

    fn items(&self, position: usize) -> Outcome<&[Val]> {
        items(self.get(position)?)
    }

    /// The items of a list of text.
    fn texts(&self, position: usize) -> Outcome<Vec<&str>> {
        let text = |item| filled(item)?.as_text().ok_or(Stop::Unknown);
        all(self.items(position)?.iter().map(text)).map_err(|stop| stop.at(position))
    }
}

/// The items of a sequence, if it is known how many there are.
fn items(sequence: &Val) -> Outcome<&[Val]> {
    sequence
        .as_items()
        .filter(|items| !sequence.is_set() || sequence.is_known() || items.len() < 2)
        .ok_or(Stop::Unknown)
}

fn filled(item: &Val) -> Outcome<&Val> {
    if item.is_null() {
        Err(Stop::fault("gets an item that is null", "leave it out, as with `compact`"))
    } else {
        Ok(item)
    }
}

fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_))
}

/// A tuple if `model` is one, and otherwise a list with its type of items.
fn like(model: &Val, items: impl IntoIterator<Item = Val>) -> Val {
    match model.ty() {
        Type::List(item) | Type::Set(item) | Type::Map(item) => Val::list(Type::clone(&item), items),
        _ => Val::tuple(items),
    }
}

fn text_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Val {
    Val::list(Type::Text, texts.into_iter().map(Val::text))
}

fn no_common_type() -> Stop {
    Stop::fault("gets values that have no type in common", "give values of one type")
}
