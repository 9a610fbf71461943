//! What is known of a module's values before it runs, from defaults and given values. It decides between a note and a
//! loss, and between two faithful forms. It never puts a value into the result.

use super::frame::Frame;
use super::inputs::Inputs;
use super::interface::Usage;
use crate::eval;
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, Reference, Value};

#[derive(Debug, Default)]
struct Values(HashMap<Reference, Value>);

impl eval::Scope for Values {
    fn reference(&self, reference: &Reference) -> Value {
        self.0.get(reference).cloned().unwrap_or(Value::Unknown)
    }
}

impl Values {
    fn of(&self, expr: &Expr) -> Value {
        // A failure is the checker's to report.
        eval::evaluate(expr, self).unwrap_or(Value::Unknown)
    }
}

#[derive(Debug)]
pub struct Known {
    scenarios: Vec<Values>,
    locals: HashMap<Reference, Expr>,
    /// The locals that lowering made to hold a long expression once.
    shared: Vec<Reference>,
    late: HashSet<Reference>,
}

impl Known {
    pub fn new(inputs: &Inputs, usage: &Usage) -> Self {
        let values = |scenario: &super::interface::Scenario| {
            let named = scenario.iter().filter_map(|(name, value)| Some((inputs.reference(name)?, value.clone())));
            Values(named.collect())
        };
        Self {
            scenarios: usage.scenarios.iter().map(values).collect(),
            locals: HashMap::default(),
            shared: Vec::new(),
            late: usage.late.iter().filter_map(|name| inputs.reference(name)).collect(),
        }
    }

    pub fn define(&mut self, local: &Reference, value: &Expr) {
        for scenario in &mut self.scenarios {
            let known = eval::unless_large(scenario.of(value));
            scenario.0.insert(local.clone(), known);
        }
        if self.is_late(value) {
            self.late.insert(local.clone());
        }
        self.locals.insert(local.clone(), value.clone());
    }

    pub fn assume(&mut self, input: &Reference, value: &Value) {
        for scenario in &mut self.scenarios {
            scenario.0.insert(input.clone(), value.clone());
        }
    }

    /// Changes what is known of an input, whose type now converts its values.
    pub fn convert(&mut self, input: &Reference, change: impl Fn(&mut Value)) {
        self.scenarios.iter_mut().filter_map(|scenario| scenario.0.get_mut(input)).for_each(change);
    }

    pub fn mark_late(&mut self, value: &Expr) {
        self.late.extend(value.as_reference().cloned());
    }

    pub fn mark_shared(&mut self, local: &str) {
        self.shared.push(Reference::Local(local.to_owned()));
    }

    pub fn local_for(&self, value: &Expr) -> Option<Reference> {
        self.shared.iter().find(|local| self.locals.get(local) == Some(value)).cloned()
    }

    /// What a chain of locals stands for.
    pub fn behind<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        while let Some(value) = expr.as_reference().and_then(|local| self.locals.get(local)) {
            expr = value;
        }
        expr
    }

    /// Whether a plan cannot know the value, because it comes from a resource or a look-up that may have to wait.
    pub fn is_late(&self, expr: &Expr) -> bool {
        expr.references().any(|reference| match reference {
            Reference::Resource(_) | Reference::Module(_) => true,
            other => self.late.contains(other),
        })
    }

    pub fn is_constant(&self, expr: &Expr) -> bool {
        Values::default().of(expr).is_known()
    }

    /// The values of `exprs` in each scenario in which the frame's resource exists and its branch is taken.
    pub fn rows(&self, exprs: &[Expr], frame: &Frame) -> Vec<Vec<Value>> {
        let reached = frame.instances.condition().and(frame.guard());
        let scenarios = self.scenarios.iter().filter(|scenario| scenario.of(&reached) != Value::Bool(false));
        scenarios.map(|scenario| exprs.iter().map(|expr| scenario.of(expr)).collect()).collect()
    }

    /// The distinct values of `expr` over all scenarios and all turns of the loops round it.
    pub fn values(&self, expr: &Expr, frame: &Frame) -> Vec<Value> {
        let constant = Values::default().of(expr);
        if constant.is_known() {
            return vec![constant];
        }
        let guard = frame.guard();
        let loops = frame.loops_over(&[expr, &guard]);
        let found: Vec<Value> = match loops.as_slice() {
            [each] => {
                let all = each.collect(expr.clone(), guard).into();
                let turns = |value| if let Value::List(items) = value { items } else { vec![Value::Unknown] };
                self.rows(&[all], frame).into_iter().flatten().flat_map(turns).collect()
            }
            _ => self.rows(std::slice::from_ref(expr), frame).concat(),
        };
        found.into_iter().fold(Vec::new(), |mut distinct, value| {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
            distinct
        })
    }
}
