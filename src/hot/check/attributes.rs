//! The attributes that `get_attr` asks for.

use super::findings::{Weight, suggest};
use super::references::Name;
use super::stack::Stack;
use crate::diagnostics::{Code, Diagnostic, Severity};
use crate::eval::python;
use crate::hot::schema::{Openness, ResourceType};
use crate::hot::template::{Definition, Kind, Template};
use crate::model::Expr;

/// One attribute that is asked of a resource.
struct Question<'e> {
    name: Name<'e>,
    path: &'e [Expr],
    weight: Weight,
    severity: Severity,
}

impl<'e> Question<'e> {
    /// Heat's validation lets any attribute pass on a type that looks its attributes up by itself.
    fn deferred(self) -> Self {
        Self { severity: self.severity.min(Severity::Loss), ..self }
    }

    fn about(self, attribute: &str) -> Self {
        Self { name: Name { text: attribute.to_owned(), ..self.name }, ..self }
    }
}

impl Stack<'_> {
    pub fn check_attribute(&self, resource: &str, path: &[Expr], weight: Weight) {
        if let Some(resource) = self.template.resources.get(resource) {
            self.ask_path(&resource.definition, path, weight, weight.arguments());
        }
    }

    fn ask_path(&self, definition: &Definition, path: &[Expr], weight: Weight, severity: Severity) {
        let Some((first, path)) = path.split_first().filter(|(first, _)| !first.is_null()) else { return };
        match self.name(first, weight) {
            Some(name) => self.ask(definition, Question { name, path, weight, severity }),
            None => self.check_is_text(first, Weight { values: severity, ..weight }),
        }
    }

    fn ask(&self, definition: &Definition, question: Question<'_>) {
        match definition.kind {
            Kind::Nested(id) => self.ask_template(&self.run.bundle[id], definition, question.deferred()),
            Kind::Builtin(ty) => match (ty.name, &definition.member) {
                ("OS::Heat::ResourceGroup", Some(member)) => self.ask_group(ty, definition, member, question),
                ("OS::Heat::AutoScalingGroup", Some(member)) => self.ask_scaling_group(ty, member, question.deferred()),
                _ if ty.openness == Openness::Closed => self.expect(ty.name, &ty.attributes, &question),
                _ => {}
            },
            Kind::Unresolved => {}
        }
    }

    fn ask_template(&self, template: &Template, definition: &Definition, question: Question<'_>) {
        let owner = &definition.type_name.value;
        let text = question.name.text.clone();
        let Some((resource, attribute)) = inner_resource(&text) else {
            let known: Vec<_> = template.outputs.keys().map(String::as_str).chain(["show"]).collect();
            return self.expect(owner, &known, &question);
        };
        let Some(inner) = template.resources.get(resource) else {
            let Question { name, severity, .. } = question.about(resource);
            let cure = suggest(resource, template.resources.keys().map(String::as_str), "add it to that template");
            let cause = format!("`{owner}` has no resource {name}");
            return self.report(severity, Diagnostic::error(Code::UnknownResource, name.expr.span, cause).cure(cure));
        };
        self.ask_inner(&inner.definition, attribute, question);
    }

    /// Passes on what follows `resource.NAME`, in the name or else in the path.
    fn ask_inner(&self, inner: &Definition, attribute: Option<&str>, question: Question<'_>) {
        match attribute {
            Some(attribute) => self.ask(inner, question.about(attribute)),
            None => self.ask_path(inner, question.path, question.weight, question.severity),
        }
    }

    fn ask_group(&self, ty: &ResourceType, group: &Definition, member: &Definition, mut question: Question<'_>) {
        let count = group.properties.entry("count").map(|count| self.peek(&count.value, question.weight));
        if count.as_ref().and_then(python::integer) == Some(0) {
            question.severity = Severity::Warning;
        }
        let text = question.name.text.clone();
        match inner_resource(&text) {
            // Heat validates the first member alone.
            Some(("0", attribute)) => self.ask_inner(member, attribute, question),
            Some((_, attribute)) => self.ask_inner(member, attribute, question.deferred()),
            None if text == "attributes" => self.ask_inner(member, None, question),
            None if ty.attributes.contains(&text.as_str()) => {}
            None => self.ask(member, question),
        }
    }

    fn ask_scaling_group(&self, ty: &ResourceType, member: &Definition, question: Question<'_>) {
        let text = question.name.text.clone();
        match inner_resource(&text) {
            Some((_, attribute)) => self.ask_inner(member, attribute, question),
            None if matches!(text.as_str(), "outputs" | "outputs_list") => self.ask_inner(member, None, question),
            None => self.expect(ty.name, &ty.attributes, &question),
        }
    }

    fn expect(&self, owner: &str, known: &[&str], Question { name, severity, .. }: &Question<'_>) {
        if known.contains(&name.text.as_str()) {
            return;
        }
        let cure = match name.text.as_str() {
            "id" => "use `get_resource` for the id".to_owned(),
            other => suggest(other, known.iter().copied(), "take the value from elsewhere"),
        };
        let cause = format!("`{owner}` has no attribute {name}");
        self.report(*severity, Diagnostic::error(Code::UnknownAttribute, name.expr.span, cause).cure(cure));
    }
}

/// The parts of `resource.NAME` or `resource.NAME.ATTRIBUTE`.
fn inner_resource(attribute: &str) -> Option<(&str, Option<&str>)> {
    let rest = attribute.strip_prefix("resource.")?;
    Some(rest.split_once('.').map_or((rest, None), |(resource, attribute)| (resource, Some(attribute))))
}
