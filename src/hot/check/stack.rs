//! One template with one set of parameter values, and what its expressions can see.

use std::cell::RefCell;

use super::findings::{Findings, Weight};
use super::nested::Checked;
use super::parameters;
use crate::diagnostics::{Diagnostic, Severity, Span};
use crate::eval::{self, Failure, Scope};
use crate::hot::template::{Bundle, Template};
use crate::maps::{HashMap, IndexMap};
use crate::model::{Expr, HeatFunction, Value};

pub type Values = IndexMap<String, Value>;

/// A value to remember for other expressions. Large ones are forgotten, since each could feed a larger one.
pub fn kept(value: Value) -> Value {
    const LONGEST: usize = 64 << 10;
    if eval::python::json(&value).len() <= LONGEST { value } else { Value::Unknown }
}

/// What all the stacks of a bundle share.
pub struct Run<'a> {
    pub bundle: &'a Bundle,
    pub findings: Findings,
    pub checked: RefCell<Vec<Checked>>,
}

impl<'a> Run<'a> {
    pub fn new(bundle: &'a Bundle) -> Self {
        Self { bundle, findings: Findings::default(), checked: RefCell::default() }
    }
}

/// What is known of a resource that has been checked.
#[derive(Default)]
pub struct Built {
    pub user_data_format: Option<String>,
    pub attributes: Values,
}

pub struct Stack<'a> {
    pub run: &'a Run<'a>,
    pub template: &'a Template,
    pub weight: Weight,
    pub parameters: Values,
    /// The conditions whose value is known.
    pub conditions: HashMap<&'a str, bool>,
    /// The weight of the heaviest place that names each condition. Heat evaluates only those that are used.
    pub used_conditions: RefCell<HashMap<String, Severity>>,
    pub built: HashMap<&'a str, Built>,
}

impl<'a> Stack<'a> {
    /// Checks a template with the values that it is given, and returns its outputs.
    pub fn check(run: &'a Run<'a>, template: &'a Template, given: Values, weight: Weight) -> Values {
        parameters::check_groups(template, weight, &run.findings);
        let mut stack = Self {
            run,
            template,
            weight,
            parameters: parameters::with_defaults(template, given, weight, &run.findings),
            conditions: HashMap::default(),
            used_conditions: RefCell::default(),
            built: HashMap::default(),
        };
        let conditions = stack.settle_conditions();
        stack.check_resources();
        let outputs = stack.check_outputs();
        stack.check_conditions(&conditions);
        outputs
    }

    fn check_outputs(&self) -> Values {
        let outputs = self.template.outputs.iter().map(|(name, output)| {
            let weight = self.weight_under(output.condition.as_ref()).deferred();
            self.check_output_references(&output.value, weight);
            let value = self.locate(&output.value, weight).map_or(Value::Null, |node| node.value());
            (name.clone(), if weight == Weight::DORMANT { Value::Unknown } else { kept(value) })
        });
        outputs.collect()
    }

    pub fn report(&self, severity: Severity, diagnostic: Diagnostic) {
        self.run.findings.report(severity, diagnostic);
    }

    /// The scope of a part with this weight. The known values say nothing about a part that they switch off.
    pub fn view(&self, weight: Weight) -> View<'_> {
        self.view_at(if weight == Weight::DORMANT { Moment::Any } else { Moment::Creation })
    }

    pub fn view_at(&self, moment: Moment) -> View<'_> {
        View { stack: self, moment }
    }

    /// The value of an expression whose failure is reported elsewhere.
    pub fn peek(&self, expr: &Expr, weight: Weight) -> Value {
        eval::evaluate(expr, &self.view(weight)).unwrap_or(Value::Unknown)
    }
}

/// When an expression is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// With any values of the parameters.
    Any,
    /// While Heat validates the stack, when every attribute is null.
    Validation,
    Creation,
}

pub struct View<'a> {
    stack: &'a Stack<'a>,
    moment: Moment,
}

/// A name that stands for nothing is unknown here, and reported with the references.
impl Scope for View<'_> {
    fn heat_reference(&self, function: HeatFunction, arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        let Self { stack, moment } = self;
        let known = match (moment, function, arguments) {
            (Moment::Any, ..) => None,
            (_, HeatFunction::GetParam, [Value::Text(name)]) => stack.parameters.get(name).cloned(),
            (_, HeatFunction::Condition, [Value::Text(name)]) => {
                stack.conditions.get(name.as_str()).copied().map(Value::Bool)
            }
            (Moment::Validation, HeatFunction::GetAttr, _) => Some(Value::Null),
            (Moment::Creation, HeatFunction::GetAttr, [Value::Text(name), Value::Text(attribute), path @ ..]) => {
                let value = stack.built.get(name.as_str()).and_then(|built| built.attributes.get(attribute));
                value.map(|value| eval::attribute_path(value.clone(), path))
            }
            _ => None,
        };
        Ok(known.unwrap_or(Value::Unknown))
    }
}
