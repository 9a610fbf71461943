//! Why an operation on values gives no value.

use std::borrow::Cow;

use super::Failure;
use super::limits::{DEEPEST_VALUE, LARGEST_VALUE};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{Expr, Value};

pub type Outcome<T = Value> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    /// The result depends on an unknown value, or cannot be computed exactly.
    Unknown,
    TooLarge,
    /// Another limit than that on a value's size. The text names it.
    Limit(String),
    /// The scope's own failure.
    Failed(Failure),
    /// The wrong number of arguments.
    Count {
        cause: String,
        cure: String,
    },
    /// The operand at this position is at fault.
    At(usize, Box<Stop>),
    Fault {
        /// Worded to follow the operation's name.
        cause: String,
        cure: Cow<'static, str>,
        /// The text at fault. It is shown only if the expression spells it out, since it is then no secret.
        culprit: Option<String>,
    },
}

impl Stop {
    pub fn fault(cause: impl Into<String>, cure: &'static str) -> Self {
        Self::Fault { cause: cause.into(), cure: cure.into(), culprit: None }
    }

    pub fn blaming(culprit: &str, cause: &str, cure: impl Into<Cow<'static, str>>) -> Self {
        Self::Fault { cause: cause.to_owned(), cure: cure.into(), culprit: Some(culprit.to_owned()) }
    }

    /// For a value of the wrong kind, unless it is unknown.
    pub fn needs(wanted: &str, found: &Value, cure: &'static str) -> Self {
        match found {
            Value::Unknown => Self::Unknown,
            _ => Self::fault(format!("needs {wanted}, but gets {}", found.describe()), cure),
        }
    }

    pub fn number_too_large() -> Self {
        Self::Limit("this number has more than about 12,000 digits".to_owned())
    }

    pub fn argument_count() -> Self {
        Self::fault("has the wrong number of arguments", "give the arguments that the function's documentation lists")
    }

    pub fn at(self, position: usize) -> Self {
        if matches!(self, Self::Fault { .. }) { Self::At(position, Box::new(self)) } else { self }
    }

    /// The failure of `expr`, an operation of this name, unless it is just unknown.
    pub fn failure(self, name: &str, expr: &Expr) -> Option<Failure> {
        let diagnostic = match self {
            Self::Unknown => return None,
            Self::Failed(failure) => return Some(failure),
            Self::Count { cause, cure } => {
                Diagnostic::error(Code::BadArguments, expr.span, format!("`{name}` {cause}")).cure(cure)
            }
            Self::At(position, stop) => {
                let parts = expr.parts();
                let operand = parts.get(position).or(parts.last()).copied().unwrap_or(expr);
                let mut failure = stop.failure(name, operand)?;
                failure.span = failure.span.or(expr.span);
                return Some(failure);
            }
            Self::TooLarge => {
                let most = LARGEST_VALUE >> 20;
                limit(expr.span, format!("this value grows past the limit of {most} MiB or {DEEPEST_VALUE} levels"))
            }
            Self::Limit(cause) => limit(expr.span, cause),
            Self::Fault { cause, cure, culprit } => {
                let written = |text| Some((expr.descendants().find(|part| part.as_text() == Some(text))?.span, text));
                let (span, cause) = match culprit.as_deref().and_then(written) {
                    Some((span, text)) => (span.or(expr.span), format!("`{name}` {cause}: `{text}`")),
                    None => (expr.span, format!("`{name}` {cause}")),
                };
                Diagnostic::error(Code::FailedFunction, span, cause).cure(cure)
            }
        };
        Some(Box::new(diagnostic))
    }
}

pub fn limit(span: Span, cause: String) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, cause).cure("build it from fewer or smaller parts")
}

pub fn known(value: &Value) -> Outcome<&Value> {
    if value.is_known() { Ok(value) } else { Err(Stop::Unknown) }
}

/// Like `collect`, but a fault wins over an unknown before it, since the operation then fails for certain.
pub fn all<T>(outcomes: impl IntoIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let mut values = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(value) => values.push(Some(value)),
            Err(Stop::Unknown) => values.push(None),
            Err(stop) => return Err(stop),
        }
    }
    values.into_iter().collect::<Option<_>>().ok_or(Stop::Unknown)
}
