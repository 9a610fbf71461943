//! The `conditions` section, and what conditions switch on and off.

use super::findings::Weight;
use super::stack::Stack;
use crate::diagnostics::Severity;
use crate::diagnostics::cycles::{Knot, Link, knots};
use crate::eval;
use crate::model::{Expr, ExprKind, HeatFunction};

impl<'a> Stack<'a> {
    /// Evaluates the named conditions, and returns the order in which it did.
    pub fn settle_conditions(&mut self) -> Vec<Knot<'a>> {
        let conditions = &self.template.conditions;
        let links = conditions.iter().flat_map(|(from, condition)| {
            condition.value.descendants().filter_map(move |part| match &part.kind {
                ExprKind::Heat(HeatFunction::Condition, name) => {
                    Some(Link { from, to: name.first()?.as_text()?, span: part.span })
                }
                _ => None,
            })
        });
        let order = knots(conditions.keys(), &links.collect::<Vec<_>>());
        for name in order.iter().flat_map(|knot| &knot.names) {
            if let Some(holds) = self.holds(conditions.get(*name).map(|condition| &condition.value)) {
                self.conditions.insert(name, holds);
            }
        }
        order
    }

    /// Goes from the users to the used, since a condition weighs as much as the heaviest place that names it.
    pub fn check_conditions(&self, order: &[Knot<'_>]) {
        for knot in order.iter().rev() {
            let uses = knot.names.iter().filter_map(|name| self.used_conditions.borrow().get(*name).copied());
            let severity = uses.max().unwrap_or(Severity::Warning);
            if let Some(cycle) = knot.diagnostic("conditions") {
                self.report(severity, cycle);
            }
            for condition in knot.names.iter().filter_map(|name| self.template.conditions.get(*name)) {
                self.check_condition(&condition.value, severity);
            }
        }
    }

    /// Whether the condition of a resource or an output is known to hold, or known not to.
    pub fn holds(&self, condition: Option<&Expr>) -> Option<bool> {
        condition.map_or(Some(true), |condition| eval::holds(condition, &self.view(self.weight)).ok()?)
    }

    /// Checks a condition, and returns the weight of what stands under it.
    pub fn weight_under(&self, condition: Option<&Expr>) -> Weight {
        let holds = condition.map_or(Some(true), |condition| self.check_condition(condition, self.weight.structure));
        if holds == Some(true) { self.weight } else { Weight::DORMANT }
    }

    /// Heat evaluates conditions as it parses a template, so their values weigh as much as its structure.
    pub fn check_condition(&self, condition: &Expr, severity: Severity) -> Option<bool> {
        let weight = Weight { structure: severity, values: severity };
        self.check_references(condition, weight);
        eval::holds(condition, &self.view(weight)).unwrap_or_else(|failure| {
            self.report(severity, *failure);
            None
        })
    }
}
