//! Turns nodes into expressions, and tells functions from plain data.

use super::arguments::{self, Fault, Stage};
use super::functions::{self, FUNCTIONS, Form, Function};
use super::latent::{Latent, Owner};
use super::sections::Reader;
use super::version;
use crate::diagnostics::{Code, Diagnostic, Severity, Span, nearest};
use crate::hot::template::Version;
use crate::model::{Comments, Entry, Expr, ExprKind, HeatFunction};
use crate::yaml::{Field, Map, Node, NodeKind};

/// Values and conditions have different functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Value,
    Condition,
}

impl Reader<'_, '_> {
    pub fn expression(&mut self, node: &Node) -> Expr {
        self.parse(node, Place::Value)
    }

    pub fn condition(&mut self, node: &Node) -> Expr {
        let parsed = self.parse(node, Place::Condition);
        arguments::condition(parsed).unwrap_or_else(|fault| self.fail(fault, node.span))
    }

    fn parse(&mut self, node: &Node, place: Place) -> Expr {
        let expr = match &node.kind {
            NodeKind::Scalar(value) => value.clone().into(),
            NodeKind::List(items) => Expr::list(items.iter().map(|item| self.item(item, place))),
            NodeKind::Map(map) => self.call(map, node.span, place).unwrap_or_else(|| self.map(map, place)),
        };
        expr.at(node.span)
    }

    fn item(&mut self, item: &Node, place: Place) -> Expr {
        let mut expr = self.parse(item, place);
        expr.comments.splice(..0, item.comments.iter().cloned());
        expr
    }

    fn map(&mut self, map: &Map, place: Place) -> Expr {
        if map.len() > 1 {
            self.warn_of_crowded_call(map);
        }
        let entries = map.iter().map(|(name, field)| {
            let mut value = self.parse(&field.value, place);
            let comments = [field.comments.clone(), std::mem::take(&mut value.comments)].concat();
            Entry { key: Expr::text(name).at(field.key).commented(comments), value }
        });
        ExprKind::Map(entries.collect()).into()
    }

    /// `None` if the map is plain data. A call carries the comments on its name and on its arguments.
    fn call(&mut self, map: &Map, span: Span, place: Place) -> Option<Expr> {
        let (name, field) = map.first().filter(|_| map.len() == 1)?;
        let Some(function) = functions::named(name) else {
            self.warn_of_near_miss(name, field);
            return None;
        };
        let version = self.version;
        let has = |since: Option<Version>| since.is_some_and(|since| since <= version);
        let mut comments = field.comments.clone();
        let outcome = if let Some((since, successor)) = function.removed.filter(|(since, _)| *since <= version) {
            let cause = format!("`{name}` was removed in version {}", version::date(since));
            let error = Diagnostic::error(Code::UnknownFunction, field.key, cause).cure(format!("use {successor}"));
            Err(Fault::new(Stage::Validate, error))
        } else if has(if place == Place::Value { function.in_values } else { function.in_conditions }) {
            self.apply(function, field, place, &mut comments)
        } else if has(function.in_values) {
            let cure =
                function.in_conditions.map_or_else(|| "pass the value in as a parameter".to_owned(), version::upgrade);
            let cause = format!("`{name}` cannot be used in a condition");
            Err(Fault::new(Stage::Parse, Diagnostic::error(Code::UnknownFunction, field.key, cause).cure(cure)))
        } else {
            self.warn_of_data(function, field, place);
            return None;
        };
        Some(outcome.unwrap_or_else(|fault| self.fail(fault, span)).commented(comments))
    }

    fn apply(
        &mut self,
        function: Function,
        field: &Field,
        place: Place,
        comments: &mut Comments,
    ) -> Result<Expr, Fault> {
        let mut written = match (function.form, field.value.as_list()) {
            (Form::If, Some(items)) => self.branches(items).at(field.value.span),
            _ => self.parse(&field.value, place),
        };
        comments.append(&mut written.comments);
        match (function.form, &mut written.kind) {
            (Form::Whole(_) | Form::MakeUrl, _) => {}
            (_, ExprKind::List(items)) => {
                comments.extend(items.iter_mut().flat_map(|item| std::mem::take(&mut item.comments)))
            }
            (_, ExprKind::Map(entries)) => comments.extend(entries.iter().flat_map(|entry| entry.key.comments.clone())),
            _ => {}
        }
        if written.kind == ExprKind::Gap { Ok(written) } else { self.arrange(function, field.key, written) }
    }

    /// The arguments of `if`. Heat parses only the branch that the condition chooses.
    fn branches(&mut self, items: &[Node]) -> Expr {
        let Some((test, branches)) = items.split_first() else { return Expr::list([]) };
        let holds = self.condition(test);
        let fails = Expr::heat(HeatFunction::Not, [holds.clone()]).at(test.span);
        let mut parsed = vec![holds.clone().commented(test.comments.clone())];
        for (index, branch) in branches.iter().enumerate() {
            self.guards.parsed_if.push(if index == 0 { holds.clone() } else { fails.clone() });
            parsed.push(self.item(branch, Place::Value));
            self.guards.parsed_if.pop();
        }
        Expr::list(parsed)
    }

    /// Reports the fault, now or when the conditions over it are known, and gives the gap that stands for it.
    fn fail(&mut self, fault: Fault, span: Span) -> Expr {
        let resource = self.guards.resource_condition().filter(|_| fault.stage != Stage::Parse);
        let conditions: Vec<_> = resource.into_iter().chain(self.guards.parsed_if.clone()).collect();
        let error = *fault.diagnostic;
        if fault.stage == Stage::Evaluate && matches!(self.guards.owner, Owner::Output) {
            let cause = format!("{}, so Heat gives this output no value", error.cause);
            self.report(Diagnostic { severity: Severity::Loss, cause, ..error });
        } else if conditions.is_empty() || error.severity != Severity::Error {
            self.report(error);
        } else {
            self.latent.push(Latent::Conditional { conditions, error });
        }
        Expr::gap().at(span)
    }

    fn warn(&mut self, field: &Field, cause: String, cure: String) {
        self.report(Diagnostic::warning(Code::UnknownFunction, field.key, cause).cure(cure));
    }

    fn warn_of_data(&mut self, function: Function, field: &Field, place: Place) {
        let name = function.name;
        let since =
            if place == Place::Value { function.in_values } else { function.in_conditions.or(function.in_values) };
        if let Some(since) = since {
            let cause = format!("`{name}` is plain data in version {}, not a function", version::date(self.version));
            self.warn(field, cause, version::upgrade(since));
        } else if name == "equals" {
            // `and`, `or` and `not` are common keys in data, such as an alarm's rules.
            let cause = "`equals` is plain data outside a condition".to_owned();
            self.warn(field, cause, "write `if: [{equals: [a, b]}, true, false]`".to_owned());
        }
    }

    fn warn_of_near_miss(&mut self, name: &str, field: &Field) {
        // Names of one word, such as `filter`, are too close to ordinary keys.
        let known = FUNCTIONS.iter().map(|function| function.name).filter(|known| known.contains('_'));
        let cure = match nearest(name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None if name == "Fn::GetAtt" => "use `get_attr`".to_owned(),
            None if name.starts_with("Fn::") => "use a function of HOT, not one of CloudFormation".to_owned(),
            None => return,
        };
        self.warn(field, format!("`{name}` is not a function, so Heat takes it as plain data"), cure);
    }

    fn warn_of_crowded_call(&mut self, map: &Map) {
        for (name, field) in map.iter().filter(|(name, _)| name.contains('_') && functions::named(name).is_some()) {
            let cause = format!("`{name}` is plain data here, because its map has other keys");
            self.warn(field, cause, "check the indentation: a function is the only key of its map".to_owned());
        }
    }
}
