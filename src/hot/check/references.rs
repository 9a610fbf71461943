//! The names that expressions use: parameters, conditions and resources.

use super::findings::{Weight, suggest};
use super::stack::Stack;
use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::model::{Expr, ExprKind, HeatFunction, Value};
use crate::yaql;

const PSEUDO_PARAMETERS: [&str; 3] = ["OS::stack_name", "OS::stack_id", "OS::project_id"];

/// A reference to a resource that exists.
pub struct Use<'a> {
    pub resource: &'a str,
    pub span: Span,
    pub weight: Weight,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Outputs,
    Other,
}

/// A name as a function's argument gives it.
pub struct Name<'a> {
    pub text: String,
    pub expr: &'a Expr,
}

/// A computed name may come from a secret.
impl std::fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.expr.as_text() {
            Some(_) => write!(formatter, "`{}`", self.text),
            None => formatter.write_str("of this name"),
        }
    }
}

impl<'a> Stack<'a> {
    pub fn check_references(&self, expr: &Expr, weight: Weight) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        self.walk(expr, weight, Section::Other, &mut uses);
        uses
    }

    pub fn check_output_references(&self, expr: &Expr, weight: Weight) {
        self.walk(expr, weight, Section::Outputs, &mut Vec::new());
    }

    pub fn name<'e>(&self, expr: &'e Expr, weight: Weight) -> Option<Name<'e>> {
        let Value::Text(text) = self.peek(expr, weight) else { return None };
        Some(Name { text, expr })
    }

    fn walk(&self, expr: &Expr, weight: Weight, section: Section, uses: &mut Vec<Use<'a>>) {
        if let ExprKind::Heat(function, arguments) = &expr.kind {
            match (function, arguments.as_slice()) {
                (HeatFunction::If, [test, branches @ ..]) => {
                    let holds = self.check_condition(test, weight.structure);
                    for (branch, is_then) in branches.iter().zip([true, false]) {
                        self.walk(branch, if holds == Some(is_then) { weight } else { Weight::DORMANT }, section, uses);
                    }
                    return;
                }
                (HeatFunction::GetParam, [name, ..]) => self.check_parameter(name, weight),
                (HeatFunction::Condition, [name]) => self.check_condition_name(name, weight),
                (HeatFunction::GetResource, [name]) => {
                    let severity = if section == Section::Outputs { weight.values } else { weight.structure };
                    uses.extend(self.check_resource_name(name, weight, severity));
                }
                (HeatFunction::GetAttr, [name, path @ ..]) => {
                    if let Some(found) = self.check_resource_name(name, weight, weight.structure) {
                        self.check_attribute(found.resource, path, weight);
                        uses.push(found);
                    }
                }
                (HeatFunction::Yaql, [expression, _]) => self.check_yaql(expression, weight),
                _ => {}
            }
        }
        for part in expr.parts() {
            self.walk(part, weight, section, uses);
        }
    }

    fn check_parameter(&self, name: &Expr, weight: Weight) {
        let Some(name) = self.name(name, weight) else { return self.check_is_text(name, weight) };
        let declared = || self.template.parameters.keys().map(String::as_str);
        if self.template.parameters.contains_key(&name.text) || PSEUDO_PARAMETERS.contains(&name.text.as_str()) {
            return;
        }
        let cure = match &name.text {
            text if self.template.resources.contains_key(text) => "it is a resource: use `get_resource`".to_owned(),
            text if text.contains("::") => suggest(text, PSEUDO_PARAMETERS, "declare it under `parameters`"),
            text => suggest(text, declared(), "declare it under `parameters`"),
        };
        let cause = format!("the template has no parameter {name}");
        self.report(weight.values, Diagnostic::error(Code::UnknownParameter, name.expr.span, cause).cure(cure));
    }

    pub fn check_is_text(&self, name: &Expr, weight: Weight) {
        let value = self.peek(name, weight);
        if value != Value::Unknown {
            let cause = format!("a name must be text, but this is {}", value.describe());
            let diagnostic = Diagnostic::error(Code::BadArguments, name.span, cause).cure("give one name, as text");
            self.report(weight.values, diagnostic);
        }
    }

    fn check_condition_name(&self, name: &Expr, weight: Weight) {
        let Some(name) = self.name(name, weight) else { return };
        if self.template.conditions.contains_key(&name.text) {
            let mut used = self.used_conditions.borrow_mut();
            let heaviest = used.entry(name.text).or_insert(weight.structure);
            *heaviest = weight.structure.max(*heaviest);
            return;
        }
        let cure = if self.template.parameters.contains_key(&name.text) {
            "it is a parameter: read it with `get_param`".to_owned()
        } else {
            suggest(&name.text, self.template.conditions.keys().map(String::as_str), "define it under `conditions`")
        };
        let cause = format!("the template has no condition {name}");
        self.report(weight.structure, Diagnostic::error(Code::UnknownCondition, name.expr.span, cause).cure(cure));
    }

    fn check_resource_name(&self, expr: &Expr, weight: Weight, severity: Severity) -> Option<Use<'a>> {
        let Some(name) = self.name(expr, weight) else {
            self.check_is_text(expr, weight);
            return None;
        };
        let Some((resource, target)) = self.template.resources.get_key_value(&name.text) else {
            self.report(severity, self.missing_resource(&name));
            return None;
        };
        if let Some(condition) = &target.condition
            && weight != Weight::DORMANT
            && self.holds(Some(condition)) == Some(false)
        {
            let diagnostic =
                Diagnostic::error(Code::SwitchedOff, expr.span, format!("the resource {name} is switched off"))
                    .related(condition.span, "this condition is false")
                    .cure("put the reference under the same condition, with `if` or `condition`");
            self.report(severity, diagnostic);
            return Some(Use { resource, span: expr.span, weight: Weight::DORMANT });
        }
        Some(Use { resource, span: expr.span, weight })
    }

    pub fn missing_resource(&self, name: &Name<'_>) -> Diagnostic {
        let cure = if self.template.parameters.contains_key(&name.text) {
            "it is a parameter: read it with `get_param`".to_owned()
        } else {
            suggest(&name.text, self.template.resources.keys().map(String::as_str), "add it under `resources`")
        };
        Diagnostic::error(Code::UnknownResource, name.expr.span, format!("the template has no resource {name}"))
            .cure(cure)
    }

    fn check_yaql(&self, expression: &Expr, weight: Weight) {
        if let Some(Err(yaql::Error::Syntax(why))) = expression.as_text().map(yaql::validate) {
            let diagnostic = Diagnostic::error(Code::Syntax, expression.span, format!("this is not yaql: {why}"));
            self.report(weight.arguments(), diagnostic.cure("correct the expression"));
        }
    }
}
