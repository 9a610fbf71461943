//! Judges a blueprint by AOS's reference. No AOS is at hand to say what it refuses, so what breaks only a documented
//! limit is a warning.

mod calls;
mod manifest;
mod properties;

use super::schema::{self, Role};
use super::template::{Bundle, Call, Function, Input, NESTED_STACK, Node, Template, Term};
use crate::diagnostics::cycles::{Link, knots};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned, nearest};
use crate::eval::{self, NoScope};
use crate::model::Value;
use calls::Section;

struct Checker<'a> {
    bundle: &'a Bundle,
    template: &'a Template,
    diagnostics: &'a mut Diagnostics,
}

pub fn check(bundle: &Bundle, diagnostics: &mut Diagnostics) {
    for template in bundle.nested.values().chain([&bundle.root]) {
        Checker { bundle, template, diagnostics }.template();
    }
    for (name, given) in &bundle.given {
        if let Some(input) = bundle.root.inputs.get(name) {
            diagnostics.extend(broken_constraints(input, &given.value, &format!("the value of `{name}`")));
        }
    }
}

/// The links from each node to those that it needs.
pub(super) fn links(template: &Template) -> Vec<Link<'_>> {
    let links = template
        .nodes
        .iter()
        .flat_map(|(from, node)| node.needs().map(move |Spanned { value: to, span }| Link { from, to, span }));
    links.collect()
}

/// An error for a name that is none of the `known` ones.
pub(super) fn unknown<'a>(
    code: Code,
    what: &str,
    name: &Spanned<&str>,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let cure =
        nearest(name.value, known).map_or("correct the name".to_owned(), |near| format!("did you mean `{near}`?"));
    Diagnostic::error(code, name.span, format!("{what} `{}`", name.value)).cure(cure)
}

fn broken_constraints(input: &Input, value: &Spanned<Value>, what: &str) -> Vec<Diagnostic> {
    let broken = input.constraints.iter().filter(|_| value.value != Value::Null).filter_map(|constraint| {
        let check = constraint.value.check(&value.value.clone().into()).ok()?;
        let holds = eval::evaluate(&check.condition, &NoScope).is_ok_and(|holds| holds != Value::Bool(false));
        let cause = format!("{what} breaks a constraint: {}", check.message.as_text()?.trim_end_matches('.'));
        let error = Diagnostic::error(Code::FailedConstraint, value.span.or(constraint.span), cause);
        (!holds).then(|| error.related(constraint.span, "the constraint").cure("change the value, or the constraint"))
    });
    broken.collect()
}

impl Checker<'_> {
    fn template(&mut self) {
        let template = self.template;
        for (name, input) in &template.inputs {
            let default = input.default.iter().filter(|default| default.value.as_text() != Some(""));
            let what = format!("the default of `{name}`");
            self.diagnostics.extend(default.flat_map(|default| broken_constraints(input, default, &what)));
        }
        for (name, field) in &template.mappings {
            self.mapping(name, &field.value);
        }
        for field in template.conditions.values() {
            self.condition(&field.value);
            self.calls(&field.value, Section::Conditions);
        }
        template.nodes.values().for_each(|node| self.element(node, Role::Node));
        template.policies.values().for_each(|policy| self.element(policy, Role::Policy));
        template.outputs.values().for_each(|output| self.calls(&output.value, Section::Values));
        self.cycles();
    }

    fn mapping(&mut self, name: &str, term: &Term) {
        let is_row = |row: &Term| row.as_map().is_some() && Call::all_in(row).next().is_none();
        if !term.as_map().is_some_and(|rows| rows.values().all(|row| is_row(&row.value))) {
            let cause = format!("the mapping `{name}` must be a map of maps of plain values");
            let error = Diagnostic::error(Code::BadStructure, term.span, cause);
            self.diagnostics.push(error.cure("write it as `key: {field: value}`, without functions"));
        }
    }

    fn element(&mut self, node: &Node, role: Role) {
        let name = Spanned::new(node.type_name.value.as_str(), node.type_name.span);
        if schema::element_type(name.value).is_none_or(|ty| ty.role != role) {
            let what = if role == Role::Policy { "AOS has no policy type" } else { "AOS has no node type" };
            let known = schema::element_types().filter(|ty| ty.role == role).map(|ty| ty.name);
            self.diagnostics.push(unknown(Code::UnknownType, what, &name, known));
        }
        if let Some(condition) = &node.condition {
            self.named_condition(&Spanned::new(&condition.value, condition.span));
        }
        for Spanned { value, span } in node.requirements.iter().map(|requirement| &requirement.node) {
            self.named_node(&Spanned::new(value, *span));
        }
        node.properties.values().for_each(|field| self.calls(&field.value, Section::Values));
        schema::structures(node).iter().for_each(|structure| properties::check(structure, self.diagnostics));
        manifest::check(node, self.diagnostics);
        if name.value == NESTED_STACK {
            self.nested_inputs(node);
        }
    }

    fn nested_inputs(&mut self, node: &Node) {
        let Some(child) = node.child.as_ref().and_then(|id| self.bundle.nested.get(id)) else { return };
        let passed = node.properties.get("inputs").map(|field| &field.value);
        if passed.and_then(Call::of).is_some() {
            return;
        }
        for (name, field) in passed.and_then(Term::as_map).into_iter().flatten() {
            if !child.inputs.contains_key(name) {
                let (name, known) = (Spanned::new(name.as_str(), field.key), child.inputs.keys().map(String::as_str));
                self.diagnostics.push(unknown(
                    Code::UnknownParameter,
                    "the nested template has no input",
                    &name,
                    known,
                ));
            }
        }
        for (name, input) in &child.inputs {
            if input.default.is_none() && passed.and_then(|passed| passed.get(name)).is_none() {
                let cause = format!("the nested template needs the input `{name}`");
                let error = Diagnostic::error(Code::MissingProperty, node.span, cause);
                self.diagnostics.push(error.related(input.span, "it has no default").cure("add it to `inputs`"));
            }
        }
    }

    fn cycles(&mut self) {
        let template = self.template;
        let among_nodes = knots(template.nodes.keys(), &links(template));
        self.diagnostics.extend(among_nodes.iter().filter_map(|knot| knot.diagnostic("nodes")));
        let mut links = Vec::new();
        for (from, field) in &template.conditions {
            let operands = Call::all_in(&field.value).flat_map(|call| match call.function {
                Function::Not | Function::And | Function::Or | Function::If => call.arguments,
                _ => &[],
            });
            let named = operands.chain([&field.value]).filter_map(|term| Some((term.as_text()?, term.span)));
            links.extend(named.map(|(to, span): (_, Span)| Link { from, to, span }));
        }
        let among_conditions = knots(template.conditions.keys(), &links);
        self.diagnostics.extend(among_conditions.iter().filter_map(|knot| knot.diagnostic("conditions")));
    }
}
