//! Nested templates, whose parameters are the properties of the resource that names them.

use super::findings::Weight;
use super::node::{Content, Node};
use super::parameters;
use super::properties::Checker;
use super::stack::{Stack, Values, kept};
use crate::diagnostics::{Code, Diagnostic};
use crate::eval::json;
use crate::hot::schema::Shape;
use crate::hot::template::{ParameterType, TemplateId};
use crate::model::Value;

/// Templates that each name the next many times would multiply the work. Past this, each is checked without values.
const MOST_STACKS: usize = 1000;

/// One check of a nested template, which need not be made again.
pub struct Checked {
    question: (TemplateId, Weight, Values),
    outputs: Values,
}

impl Stack<'_> {
    /// Checks the properties and then the template with them, and returns its outputs.
    pub fn check_nested(&self, id: TemplateId, owner: &str, properties: &Node, weight: Weight) -> Values {
        let template = &self.run.bundle[id];
        let mut arguments = self.arguments(id, owner, properties, weight);
        if weight == Weight::DORMANT || self.run.checked.borrow().len() >= MOST_STACKS {
            arguments = template.parameters.keys().map(|name| (name.clone(), Value::Unknown)).collect();
        }
        let question = (id, weight.deferred(), arguments);
        if let Some(earlier) = self.run.checked.borrow().iter().find(|earlier| earlier.question == question) {
            return earlier.outputs.clone();
        }
        let outputs = Stack::check(self.run, template, question.2.clone(), weight.deferred());
        self.run.checked.borrow_mut().push(Checked { question, outputs: outputs.clone() });
        outputs
    }

    fn arguments(&self, id: TemplateId, owner: &str, properties: &Node, weight: Weight) -> Values {
        let (declared, findings) = (&self.run.bundle[id].parameters, &self.run.findings);
        let checker = Checker::new(findings, weight);
        let names: Vec<_> = declared.keys().map(String::as_str).collect();
        let Some(given) = checker.known_entries(owner, &names, properties) else {
            return declared.keys().map(|name| (name.clone(), Value::Unknown)).collect();
        };
        let mut arguments = Values::default();
        for (name, parameter) in declared {
            if let Some(node) = given.get(name) {
                let severity = checker.constraint_severity(node);
                let node = self.argument(name, parameter.kind, node, weight);
                let value =
                    parameters::checked(&node, &format!("`{name}`"), &parameter.constraints, severity, findings);
                arguments.insert(name.clone(), kept(value));
            } else if parameter.default.is_none() && parameter.environment_default.is_none() {
                checker.missing(owner, name, properties);
            }
        }
        arguments
    }

    /// The value as the nested template sees it.
    fn argument(&self, name: &str, kind: ParameterType, node: &Node, weight: Weight) -> Node {
        let converted = |shape| Checker::new(&self.run.findings, weight).converted(name, &shape, node);
        let refuse = |at: &Node, wanted: &str, cure: &str| {
            let diagnostic = Diagnostic::error(Code::BadValue, at.span, format!("`{name}` needs {wanted}"));
            self.report(at.severity(weight), diagnostic.cure(cure));
            Value::Unknown
        };
        node.holding(match (kind, &node.content) {
            (ParameterType::String, _) => return converted(Shape::Text),
            (ParameterType::Number, _) => return converted(Shape::Number),
            (ParameterType::Boolean, _) => return converted(Shape::Bool),
            (_, Content::Id(_)) => Value::Unknown,
            (ParameterType::Json, Content::List(_)) => return node.clone(),
            (ParameterType::Json, Content::Scalar(Value::Text(text))) if text.is_empty() => node.value(),
            (ParameterType::Json, Content::Scalar(Value::Text(text))) => json::decode(text)
                .unwrap_or_else(|| refuse(node, "JSON, but gets other text", "give a map, a list or JSON text")),
            (ParameterType::Json, _) => return converted(Shape::Map(None)),
            (ParameterType::CommaDelimitedList, Content::Scalar(Value::Text(text))) => split(text),
            (ParameterType::CommaDelimitedList, Content::List(items)) => {
                let is_wrong = |item: &&Node| !matches!(item.value(), Value::Text(_) | Value::Null | Value::Unknown);
                match items.iter().find(is_wrong) {
                    // Heat flattens a list of maps into `.member.0.key=value` items.
                    Some(_) if matches!(items.first(), Some(Node { content: Content::Map(_), .. })) => Value::Unknown,
                    Some(item) => refuse(item, "text as each item", "put the item in quotes"),
                    None if node.value().is_known() => {
                        split(&items.iter().map(|item| item.text().unwrap_or_default()).collect::<Vec<_>>().join(","))
                    }
                    None => Value::Unknown,
                }
            }
            (ParameterType::CommaDelimitedList, _) => return converted(Shape::List(None)),
        })
    }
}

fn split(text: &str) -> Value {
    Value::List(text.split(',').filter(|_| !text.is_empty()).map(Value::from).collect())
}
