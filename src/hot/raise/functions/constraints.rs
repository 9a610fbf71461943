//! An input's validations as constraints.

use super::facts::{self, only_argument};
use super::inputs::{conformed, in_heat, is_null_when_empty, parameter_type};
use super::pattern::Pattern;
use crate::diagnostics::{Code, Diagnostic};
use crate::eval::{self, NoScope};
use crate::hot::template::{Constraint, ParameterType as Kind, Rule};
use crate::model::{BinaryOp as Op, Expr, ExprKind, Function as F, Input, Number, Reference, Type, Value};
use crate::raising::checks::{self, number};

pub fn constraints(input: &Input, report: &mut dyn FnMut(Diagnostic)) -> Vec<Constraint> {
    let subject = Subject { value: Reference::Input(input.name.clone()).into(), kind: parameter_type(input) };
    let mut constraints = Vec::new();
    for check in &input.validations {
        let span = check.condition.span.or(input.span);
        let found: Vec<_> = checks::tests(&check.condition, &subject.value)
            .into_iter()
            .map(|test| subject.rule(test).and_then(|rule| admitting_default(rule, test, input)))
            .collect();
        if found.iter().any(Option::is_none) {
            let cause = "HOT has no constraint for this validation, so Heat takes values that Terraform refuses";
            report(Diagnostic::note(Code::UncheckedConstraint, span, cause));
        }
        let description = check.message.as_text().map(String::from);
        let rules = merged(found.into_iter().flatten());
        constraints.extend(rules.into_iter().map(|rule| Constraint { rule, description: description.clone(), span }));
    }
    constraints
}

/// Heat holds the default to the constraints even when a value is given.
fn admitting_default(rule: Rule, test: &Expr, input: &Input) -> Option<Rule> {
    match (rule, &input.default) {
        (Rule::AllowedValues(values), _) if is_null_when_empty(input) => {
            Some(Rule::AllowedValues(values.into_iter().chain(["".into()]).collect()))
        }
        (Rule::AllowedPattern(pattern), _) if is_null_when_empty(input) => {
            Some(Rule::AllowedPattern(format!("{pattern}|")))
        }
        (_, Some(Value::Null)) => None,
        (rule, Some(default)) => {
            let test =
                test.clone().substitute(&Reference::Input(input.name.clone()), &conformed(input, default).into());
            (eval::evaluate(&test, &NoScope) == Ok(Value::Bool(true))).then_some(rule)
        }
        (rule, None) => Some(rule),
    }
}

/// Makes one rule of a lower bound and the upper bound after it.
fn merged(rules: impl Iterator<Item = Rule>) -> Vec<Rule> {
    let mut merged = Vec::new();
    for rule in rules {
        match (merged.last_mut(), &rule) {
            (Some(Rule::Range { max: open @ None, .. }), Rule::Range { min: None, max })
            | (Some(Rule::Length { max: open @ None, .. }), Rule::Length { min: None, max }) => *open = *max,
            _ => merged.push(rule),
        }
    }
    merged
}

/// What is tested.
struct Subject {
    value: Expr,
    kind: Kind,
}

impl Subject {
    fn rule(&self, test: &Expr) -> Option<Rule> {
        self.allowed_values(test).or_else(|| self.pattern(test)).or_else(|| self.comparison(test))
    }

    fn allowed_values(&self, test: &Expr) -> Option<Rule> {
        if self.kind == Kind::CommaDelimitedList {
            let each = facts::as_loop(only_argument(F::AllTrue, test)?)?;
            let item = Self { value: Expr::bound(&each.item, Type::Text), kind: Kind::String };
            return item.allowed_values(&each.value).filter(|_| each.source == self.value && each.filter.is_none());
        }
        let mut values = Vec::from_iter(checks::allowed_values(test, &self.value)?.into_iter().map(in_heat));
        // Heat would convert a value of another type, which in Terraform equals none.
        values.retain(|value| {
            matches!(
                (value, self.kind),
                (Value::Text(_), Kind::String) | (Value::Number(_), Kind::Number) | (Value::Bool(_), Kind::Boolean)
            )
        });
        (!values.is_empty()).then_some(Rule::AllowedValues(values))
    }

    fn pattern(&self, test: &Expr) -> Option<Rule> {
        let source = checks::pattern(test, &self.value)?;
        Some(Rule::AllowedPattern(Pattern::of(&source)?.for_whole_text())).filter(|_| self.kind == Kind::String)
    }

    fn comparison(&self, test: &Expr) -> Option<Rule> {
        let ExprKind::Binary(op, left, right) = &test.kind else { return None };
        if *op == Op::NotEqual && **left == self.value && right.as_text() == Some("") && self.kind == Kind::String {
            return Some(Rule::Length { min: Some(Number::Integer(1)), max: None });
        }
        let (op, measured, bound) = checks::comparison(test)?;
        let is_length = only_argument(F::Length, measured) == Some(&self.value);
        let beside = |step| Some(Number::Integer(bound.as_integer()?.checked_add(step)?));
        let (min, max) = match op {
            Op::GreaterOrEqual => (Some(bound), None),
            Op::LessOrEqual => (None, Some(bound)),
            Op::Equal => (Some(bound), Some(bound)),
            Op::Greater if is_length => (Some(beside(1)?), None),
            Op::Less if is_length => (None, Some(beside(-1)?)),
            _ => return None,
        };
        match self.kind {
            Kind::Number if *measured == self.value => Some(Rule::Range { min, max }),
            Kind::Number if op == Op::Equal => self.modulo(measured, bound),
            Kind::String | Kind::Json | Kind::CommaDelimitedList if is_length && bound.as_integer().is_some() => {
                Some(Rule::Length { min, max })
            }
            _ => None,
        }
    }

    /// `(value - offset) % step == 0`.
    fn modulo(&self, measured: &Expr, remainder: Number) -> Option<Rule> {
        let ExprKind::Binary(Op::Remainder, shifted, step) = &measured.kind else { return None };
        let (value, offset) = match &shifted.kind {
            ExprKind::Binary(Op::Subtract, value, offset) => (value, number(offset)?.as_integer()?),
            _ => (shifted, 0),
        };
        let step = number(step)?.as_integer()?.checked_abs().filter(|step| *step > 0)?;
        let rule = Rule::Modulo { step: Number::Integer(step), offset: Number::Integer(offset.rem_euclid(step)) };
        (**value == self.value && remainder.as_integer() == Some(0)).then_some(rule)
    }
}
