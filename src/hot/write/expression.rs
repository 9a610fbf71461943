//! Expressions as YAML: the reverse of `read::arguments`.

use super::Printer;
use crate::diagnostics::Span;
use crate::hot::read::functions::named;
use crate::hot::read::recognise::{CLOUDFORMATION_KEYS, VERSION_KEY};
use crate::hot::template::Version;
use crate::model::{Entry, Expr, ExprKind, HeatFunction as Heat, Value};
use crate::yaml::write::{Layout, Node};

/// Values and conditions have different functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Value,
    Condition,
}

fn call(function: Heat, arguments: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    Expr::from(ExprKind::Heat(function, arguments.into_iter().collect())).at(span)
}

/// Heat's client reads a file for such an entry, wherever in a template it stands.
pub fn names_file(key: &str, text: &str) -> bool {
    key == "get_file" || key == "type" && (text.ends_with(".yaml") || text.ends_with(".template"))
}

impl Printer<'_> {
    pub fn value(&mut self, expr: &Expr) -> Node {
        self.expression(expr, Place::Value)
    }

    /// The name of a condition, in a place that takes one.
    pub fn condition_name(&mut self, condition: &Expr, span: Span) -> Node {
        self.need(Version::Newton, condition.span.or(span), "a condition");
        match condition.kind {
            ExprKind::Bool(_) | ExprKind::Heat(Heat::Condition, _) => self.expression(condition, Place::Condition),
            _ => Node::text(&self.conditions.name(&condition.clone().at(condition.span.or(span)))),
        }
    }

    pub fn expression(&mut self, expr: &Expr, place: Place) -> Node {
        let node = match &expr.kind {
            ExprKind::List(items) => Node::list(items.iter().map(|item| self.expression(item, place))),
            ExprKind::Map(entries) => self.map(entries, expr.span, place),
            // The client would send a template as JSON, and conditions cannot read files.
            ExprKind::File(file)
                if place == Place::Condition
                    || CLOUDFORMATION_KEYS.iter().chain([&VERSION_KEY]).any(|key| file.content.contains(key)) =>
            {
                Node::text(&file.content)
            }
            ExprKind::File(file) => {
                Node::map([("get_file", Node::text(&self.place(&file.path, &file.content)))]).laid_out(Layout::Inline)
            }
            ExprKind::Heat(function, arguments) => self.function(*function, arguments, expr.span, place),
            _ => expr.literal().map_or_else(|| self.unconverted(expr.span), |value| Node::from(&value)),
        };
        node.commented(&expr.comments)
    }

    fn map(&mut self, entries: &[Entry], span: Span, place: Place) -> Node {
        if let [Entry { key, value }] = entries
            && key.as_text().is_some_and(|name| self.is_function(name, place))
        {
            return self.expression(&disguised(key, value, span.or(key.span), place), place).commented(&key.comments);
        }
        let mut written = Vec::new();
        for Entry { key, value } in entries {
            let Some(name) = key.as_text() else { return self.unconverted(span) };
            let is_member = |text| name == "type" && self.names_template(text);
            let node = if value.as_text().is_some_and(|text| names_file(name, text) && !is_member(text)) {
                self.expression(&unnamed(value, place), place)
            } else {
                self.expression(value, place)
            };
            written.push((name, node.commented(&key.comments)));
        }
        Node::map(written)
    }

    fn is_function(&self, name: &str, place: Place) -> bool {
        named(name).is_some_and(|function| {
            let in_conditions = function.in_conditions.filter(|_| place == Place::Condition);
            function.in_values.into_iter().chain(in_conditions).any(|since| since <= self.version)
        })
    }

    fn function(&mut self, function: Heat, arguments: &[Expr], span: Span, place: Place) -> Node {
        let name = function.name();
        if matches!(function, Heat::Condition | Heat::Base64) {
            return match (function, arguments) {
                (Heat::Condition | Heat::Base64, [only]) => self.expression(only, place),
                _ => self.unconverted(span),
            };
        }
        let since =
            |place| named(name).and_then(|row| if place == Place::Value { row.in_values } else { row.in_conditions });
        let Some(since) = since(place) else { return self.unconverted(span) };
        // What came with conditions needs no word of its own.
        if place == Place::Value || since > Version::Newton {
            self.need(since, span, &format!("`{name}`"));
        }
        if let Some((since, feature)) = later_form(function, arguments) {
            self.need(since, span, feature);
        }
        let (keys, arguments): (&[&str], _) = match (function, arguments) {
            (Heat::StrReplace | Heat::StrReplaceScalars | Heat::StrReplaceStrict | Heat::StrReplaceVeryStrict, _) => {
                (&["template", "params"], arguments)
            }
            (Heat::Repeat, [both @ .., permutations]) if permutations.as_bool() == Some(true) => {
                (&["for_each", "template"], both)
            }
            (Heat::Repeat, _) => (&["for_each", "template", "permutations"], arguments),
            (Heat::Yaql, _) => (&["expression", "data"], arguments),
            _ => (&[], arguments),
        };
        let test = arguments.first().filter(|_| function == Heat::If).map(|test| self.condition_name(test, span));
        let others = arguments.iter().skip(usize::from(test.is_some()));
        let mut nodes: Vec<_> =
            test.into_iter().chain(others.map(|argument| self.expression(argument, place))).collect();
        let is_listed = matches!(function, Heat::GetAttr) || nodes.len() != 1;
        let written = match nodes.pop() {
            Some(only) if keys.is_empty() && !is_listed => only,
            last if keys.is_empty() => Node::list(nodes.into_iter().chain(last)).laid_out(Layout::Inline),
            last => Node::map(keys.iter().copied().zip(nodes.into_iter().chain(last))),
        };
        let is_reference =
            matches!(function, Heat::GetParam | Heat::GetResource | Heat::GetAttr | Heat::ResourceFacade);
        Node::map([(name, written)]).laid_out(if is_reference { Layout::Inline } else { Layout::Block })
    }

    /// Heat refuses this call, so a partial result cannot be deployed by mistake.
    fn unconverted(&mut self, span: Span) -> Node {
        self.gaps.push(span);
        Node::map([("get_resource", Node::text("UNCONVERTED"))]).laid_out(Layout::Inline)
    }
}

/// A map of data whose only key is a function's name, built so that Heat does not see a call.
fn disguised(key: &Expr, value: &Expr, span: Span, place: Place) -> Expr {
    let name = key.as_text().unwrap_or_default();
    if place == Place::Condition {
        return call(Heat::Yaql, [Expr::text(format!("{{'{name}' => $.data}}")), value.clone()], span);
    }
    let renaming = Expr::object([("keys", Expr::object([("key", Expr::text(name))]))]);
    call(Heat::MapReplace, [Expr::object([("key", value.clone())]), renaming], span)
}

/// The same text, in a form that the client does not take for a file's name.
fn unnamed(text: &Expr, place: Place) -> Expr {
    match place {
        Place::Value => call(Heat::ListJoinText, [Expr::text(""), Expr::list([text.clone()])], text.span),
        Place::Condition => call(Heat::Yaql, [Expr::text("$.data"), text.clone()], text.span),
    }
}

/// A use of a function that came later than the function.
fn later_form(function: Heat, arguments: &[Expr]) -> Option<(Version, &'static str)> {
    let has_map = |for_each: &Expr| for_each.parts().iter().any(|list| list.as_map().is_some());
    Some(match (function, arguments) {
        (Heat::GetAttr, [_]) => (Version::Liberty, "`get_attr` of all attributes"),
        // In the first version a path means something else for a group.
        (Heat::GetAttr, [_, _, _, ..]) => (Version::Juno, "a path in `get_attr`"),
        (Heat::StrReplace, _) => (Version::Liberty, "`str_replace` with lists and maps"),
        (Heat::ListJoin, _) => (Version::Liberty, "`list_join` with several lists or with JSON"),
        (Heat::If, [_, _]) => (Version::Wallaby, "`if` with two arguments"),
        (Heat::Repeat, [.., permutations]) if permutations.literal() == Some(Value::Bool(false)) => {
            (Version::Pike, "`repeat` without permutations")
        }
        (Heat::Repeat, [for_each, ..]) if has_map(for_each) => (Version::Newton, "`repeat` over a map"),
        _ => return None,
    })
}
