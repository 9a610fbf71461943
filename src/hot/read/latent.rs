//! Mistakes that Heat sees only with some values, because it skips whatever a condition switches off.

use crate::diagnostics::{Diagnostic, Diagnostics, Severity, Span, Spanned};
use crate::eval::{self, Failure, Scope};
use crate::hot::template::Template;
use crate::maps::IndexMap;
use crate::model::{Expr, HeatFunction, Value};

/// A condition that lies further than this from the parameters counts as unknown.
const MAX_CONDITION_CHAIN: usize = 8;

/// The conditions over the place that is being read.
#[derive(Default)]
pub struct Guards {
    /// Heat parses the place only if all of these hold.
    pub parsed_if: Vec<Expr>,
    pub owner: Owner,
}

#[derive(Default)]
pub enum Owner {
    /// A named condition, or a resource without a condition.
    #[default]
    Unconditional,
    /// Heat parses a switched-off resource, but neither validates nor evaluates it.
    ConditionalResource(Expr),
    /// An output that cannot be evaluated does not fail its stack.
    Output,
}

impl Guards {
    pub fn resource_condition(&self) -> Option<Expr> {
        if let Owner::ConditionalResource(condition) = &self.owner { Some(condition.clone()) } else { None }
    }
}

pub enum Latent {
    /// It left a gap, so it stops a conversion even where Heat does not reach it.
    Conditional { conditions: Vec<Expr>, error: Diagnostic },
    /// An unknown type. The checker reports it if the resource is switched on.
    Type { condition: Expr, error: Diagnostic },
    /// Heat converts a default only when the parameter is given no value.
    Default { parameter: String, error: Diagnostic },
}

/// Reports each mistake with the weight that the values give it. A nested template has no `given` values.
pub fn settle(
    latent: Vec<Latent>,
    template: &Template,
    given: Option<&IndexMap<String, Spanned<Value>>>,
    diagnostics: &mut Diagnostics,
) {
    if latent.is_empty() {
        return;
    }
    let mut known = Known { template, given, conditions: IndexMap::default() };
    for _ in 0..MAX_CONDITION_CHAIN {
        let values = template.conditions.iter().map(|(name, condition)| (name.as_str(), known.value(&condition.value)));
        known.conditions = values.collect();
    }
    let holds = |condition: &Expr| known.value(condition) == Value::Bool(true);
    let softened = |error: Diagnostic, severity, condition: Option<&Expr>| {
        let label = "Heat accepts this only while this condition switches it off";
        condition
            .into_iter()
            .fold(Diagnostic { severity, ..error }, |softened, condition| softened.related(condition.span, label))
    };
    diagnostics.extend(latent.into_iter().filter_map(|latent| match latent {
        Latent::Conditional { conditions, error } => match conditions.iter().find(|condition| !holds(condition)) {
            None => Some(error),
            skipping => Some(softened(error, Severity::Loss, skipping)),
        },
        Latent::Type { condition, error } => {
            (!holds(&condition)).then(|| softened(error, Severity::Warning, Some(&condition)))
        }
        Latent::Default { parameter, error } => {
            let is_used = given.is_some_and(|given| !given.contains_key(&parameter));
            Some(if is_used { error } else { softened(error, Severity::Warning, None) })
        }
    }));
}

struct Known<'a> {
    template: &'a Template,
    given: Option<&'a IndexMap<String, Spanned<Value>>>,
    conditions: IndexMap<&'a str, Value>,
}

impl Known<'_> {
    fn value(&self, expr: &Expr) -> Value {
        eval::evaluate(expr, self).unwrap_or(Value::Unknown)
    }

    fn parameter(&self, name: &str) -> Option<&Value> {
        Some(&self.given?.get(name).or(self.template.parameters.get(name)?.default.as_ref())?.value)
    }
}

impl Scope for Known<'_> {
    fn heat_reference(&self, function: HeatFunction, arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        let value = match (function, arguments) {
            (HeatFunction::GetParam, [Value::Text(name)]) => self.parameter(name),
            (HeatFunction::Condition, [Value::Text(name)]) => self.conditions.get(name.as_str()),
            _ => None,
        };
        Ok(value.cloned().unwrap_or(Value::Unknown))
    }
}
