//! What a constraint means.

use super::template::Constraint;
use crate::lowering::{checks, pattern};
use crate::model::{BinaryOp, Check, Expr};

impl Constraint {
    /// Fails with the name of a part of a pattern that Terraform's patterns lack.
    pub(super) fn check(&self, value: &Expr) -> Result<Check, &'static str> {
        let compared = |op, word, bound| {
            Check::new(value.clone().binary(op, checks::number(bound)), format!("Must be {word} than {bound}."))
        };
        Ok(match self {
            Self::GreaterThan(bound) => compared(BinaryOp::Greater, "more", *bound),
            Self::LessThan(bound) => compared(BinaryOp::Less, "less", *bound),
            Self::Range(min, max) => checks::range(value, *min, *max),
            Self::Length(min, max) => checks::length(value, *min, *max),
            Self::ValidValues(values) => checks::one_of(value, values),
            Self::InvalidValues(values) => Check::new(
                checks::one_of(value, values).condition.negated(),
                format!("Must be none of {}.", checks::listed(values)),
            ),
            Self::Regex(source) => {
                let matches = if is_anchored(source) { pattern::matches_whole } else { pattern::matches_part };
                Check::new(matches(source, value)?, format!("Must match the pattern {source}."))
            }
        })
    }
}

pub(super) fn is_anchored(pattern: &str) -> bool {
    pattern.trim_start_matches('(').starts_with('^') && pattern.trim_end_matches(')').ends_with('$')
}
