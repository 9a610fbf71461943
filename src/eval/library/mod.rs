//! Terraform's functions on values.

mod files;

use super::convert::convert;
use super::stop::{Outcome, Stop};
use super::value::{Op, Val};
use super::{Scope, operators};
use crate::diagnostics::Span;
use crate::model::{Function, Slot, Type, Value};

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
        F::Format | F::FormatList | F::Contains => position > 0,
        F::Lookup => position == 2,
        _ => false,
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
        Val::derived(Op::Call(self.function), self.arguments.iter().cloned(), self.function.signature().result.ty())
    }

    pub fn result(&self) -> Outcome<Val> {
        match (self.function, self.arguments.as_slice()) {
            (Function::Sensitive, [value]) => return Ok(value.clone().sensitive_if(true)),
            (Function::NonSensitive, [value]) => return Ok(value.unmarked()),
            (Function::ToSet, [value]) => return Ok(convert(value, &Type::set(Type::Any))?),
            (Function::ToList, [value]) => return Ok(convert(value, &Type::list(Type::Any))?),
            (Function::ToMap, [value]) => return Ok(convert(value, &Type::map(Type::Any))?),
            (Function::File, _) => {
                return self
                    .file()
                    .or_else(|stop| if let Stop::Unknown = stop { Ok(self.unknown()) } else { Err(stop) });
            }
            _ => {}
        }
        let plain: Vec<_> = self.arguments.iter().map(Val::to_plain).collect();
        match super::terraform::call(self.function, &plain) {
            Err(Stop::Unknown) | Ok(Value::Unknown) => Ok(self.unknown()),
            result => Ok(Val::from_plain_within(&result?, &self.unknown()).sensitive_if(self.is_sensitive())),
        }
    }

    fn get(&self, position: usize) -> Outcome<&Val> {
        self.arguments.get(position).ok_or_else(Stop::argument_count)
    }

    fn text(&self, position: usize) -> Outcome<&str> {
        self.get(position)?.as_text().ok_or(Stop::Unknown)
    }
}
