//! The `resources` section.

use super::findings::{Weight, suggest};
use super::node::{self, Content, Node, Origin};
use super::properties::Checker;
use super::references::{Name, Use};
use super::stack::{Built, Moment, Stack, Values, kept};
use crate::diagnostics::cycles::{Link, knots};
use crate::diagnostics::{Code, Diagnostic, Severity};
use crate::eval;
use crate::hot::schema::{self, Openness, ResourceType};
use crate::hot::template::{Definition, Kind, Resource, Version};
use crate::model::{Expr, Value};

const TYPES_WITH_SNAPSHOTS: [&str; 4] =
    ["OS::Cinder::Volume", "AWS::EC2::Volume", "OS::Nova::Server", "OS::Heat::DeployedServer"];

impl<'a> Stack<'a> {
    pub fn check_resources(&mut self) {
        let resources = &self.template.resources;
        let (mut live_links, mut all_links) = (Vec::new(), Vec::new());
        for (from, resource) in resources {
            for Use { resource: to, span, weight } in self.check_names(from, resource) {
                all_links.push(Link { from, to, span });
                live_links.extend((weight != Weight::DORMANT).then_some(Link { from, to, span }));
            }
        }
        let order = knots(resources.keys(), &live_links);
        for (knots, severity) in
            [(&knots(resources.keys(), &all_links), Severity::Warning), (&order, self.weight.structure)]
        {
            for cycle in knots.iter().filter_map(|knot| knot.diagnostic("resources")) {
                self.report(severity, cycle);
            }
        }
        // In this order, the attributes that can be known are known before they are read.
        for (name, resource) in
            order.iter().flat_map(|knot| &knot.names).filter_map(|name| resources.get_key_value(*name))
        {
            if let Some(built) = self.check_values(resource) {
                self.built.insert(name, built);
            }
        }
    }

    /// Checks the names that a resource has and uses, and returns the resources that it waits for.
    fn check_names(&self, name: &str, resource: &Resource) -> Vec<Use<'a>> {
        let weight = self.weight_under(resource.condition.as_ref());
        if let Some(parameter) = self.template.parameters.get(name) {
            let diagnostic =
                Diagnostic::error(Code::DuplicateKey, resource.span, format!("a parameter is named `{name}` too"))
                    .related(parameter.span, "the parameter")
                    .cure("rename the resource or the parameter");
            self.report(weight.structure, diagnostic);
        }
        for policy in [&resource.deletion_policy, &resource.update_policy, &resource.external_id].into_iter().flatten()
        {
            self.check_references(policy, weight);
        }
        let Definition { properties, metadata, .. } = &resource.definition;
        let mut uses = self.check_references(properties, properties_weight(resource, weight));
        uses.extend(metadata.iter().flat_map(|metadata| self.check_references(metadata, weight.deferred())));
        for target in &resource.depends_on {
            match self.template.resources.get_key_value(&target.value) {
                Some((name, _)) => uses.push(Use { resource: name, span: target.span, weight }),
                None => {
                    let name = Name { text: target.value.clone(), expr: &Expr::text(&target.value).at(target.span) };
                    self.report(weight.structure, self.missing_resource(&name));
                }
            }
        }
        if let (Some(id), Some(target)) = (&resource.external_id, resource.depends_on.first())
            && self.peek(id, weight).as_text().is_some_and(|id| !id.is_empty())
        {
            let diagnostic = Diagnostic::error(
                Code::ConflictingProperties,
                target.span,
                "an external resource cannot wait for another",
            )
            .related(id.span, "this makes it external")
            .cure("remove `depends_on`");
            self.report(weight.structure, diagnostic);
        }
        uses
    }

    fn check_values(&self, resource: &Resource) -> Option<Built> {
        let weight = if self.holds(resource.condition.as_ref()) == Some(true) { self.weight } else { Weight::DORMANT };
        let definition = &resource.definition;
        if resource.condition.is_some() && weight != Weight::DORMANT {
            self.check_type(definition, weight);
        }
        self.check_policies(resource, weight);
        if let Some(metadata) = &definition.metadata {
            self.locate(metadata, weight.deferred());
        }
        if resource.external_id.is_some() {
            return None;
        }
        let weight = properties_weight(resource, weight);
        self.check_with_null_attributes(&definition.properties, weight);
        let properties = self.locate(&definition.properties, weight);
        let properties = properties.unwrap_or_else(|| Node::new(Value::Null, resource.span, Origin::Literal));
        let built = self.check_definition(definition, Node { key_span: resource.span, ..properties }, weight);
        (weight != Weight::DORMANT).then_some(built)
    }

    /// The reader leaves an unknown type to the checker if it is under a condition that holds.
    fn check_type(&self, definition: &Definition, weight: Weight) {
        let name = &definition.type_name;
        let is_file = name.value.ends_with(".yaml") || name.value.ends_with(".template");
        if matches!(definition.kind, Kind::Unresolved) && !name.value.is_empty() && !is_file {
            let known = schema::resource_types().map(|known| known.name);
            let cure = suggest(&name.value, known, "map it to a template in an environment's `resource_registry`");
            let cause = format!("Heat has no resource type `{}`", name.value);
            self.report(weight.structure, Diagnostic::error(Code::UnknownType, name.span, cause).cure(cure));
        }
        if let Some(member) = &definition.member {
            self.check_type(member, weight);
        }
    }

    /// Heat evaluates all properties before any resource exists, and refuses the template if a function then fails.
    fn check_with_null_attributes(&self, properties: &Expr, weight: Weight) {
        let values = properties.as_map().into_iter().flatten().map(|entry| &entry.value);
        for value in values.filter(|value| weight != Weight::DORMANT && node::origin(value) == Origin::Runtime) {
            let Err(mut failure) = eval::evaluate(value, &self.view_at(Moment::Validation)) else { continue };
            if eval::evaluate(value, &self.view(weight)).err().is_none_or(|later| later.cause != failure.cause) {
                failure.cause += ", since attributes are null while Heat validates";
                failure.cure =
                    Some("make the function accept null, or move it to an output of a nested template".into());
            }
            self.report(weight.values, *failure);
        }
    }

    fn check_policies(&self, resource: &Resource, weight: Weight) {
        let builtin = if let Kind::Builtin(ty) = resource.definition.kind { Some(ty) } else { None };
        if let Some(ty) = builtin.filter(|ty| !ty.update_policy.is_empty())
            && let Some(policy) = resource.update_policy.as_ref().and_then(|policy| self.locate(policy, weight))
        {
            Checker::new(&self.run.findings, weight).properties("update_policy", &ty.update_policy, &policy);
        }
        let Some(policy) = resource.deletion_policy.as_ref().and_then(|policy| self.locate(policy, weight)) else {
            return;
        };
        let mut allowed = vec!["Delete", "Retain"];
        if builtin.is_some_and(|ty| TYPES_WITH_SNAPSHOTS.contains(&ty.name) || ty.openness == Openness::Anything) {
            allowed.push("Snapshot");
        }
        let is_allowed = |text: &str| {
            allowed
                .iter()
                .any(|name| text == *name || (self.template.version >= Version::Newton && text == name.to_lowercase()))
        };
        if let Some(text) = policy.text().filter(|text| !is_allowed(text)) {
            let diagnostic =
                Diagnostic::error(Code::BadValue, policy.span, "this resource has no such deletion policy");
            self.report(weight.structure, diagnostic.cure(suggest(text, allowed, "remove the policy")));
        }
    }

    fn check_definition(&self, definition: &Definition, properties: Node, weight: Weight) -> Built {
        match definition.kind {
            Kind::Nested(id) => {
                let attributes = self.check_nested(id, &definition.type_name.value, &properties, weight);
                Built { attributes, ..Built::default() }
            }
            Kind::Builtin(ty) if ty.openness != Openness::Anything => {
                // Heat turns this old property into a character class without validating it.
                let has_sequence = ty.name == "OS::Heat::RandomString" && properties.get("sequence").is_some();
                let weight = if has_sequence { weight.deferred() } else { weight };
                let properties =
                    Checker::new(&self.run.findings, weight).properties(ty.name, &ty.properties, &properties);
                self.check_type_rules(ty.name, &properties, weight);
                if let Some(member) = &definition.member {
                    self.check_member(member, &properties, weight);
                }
                let user_data_format = properties.get("user_data_format").and_then(Node::text).map(str::to_owned);
                Built { attributes: known_attributes(ty, &properties), user_data_format }
            }
            Kind::Builtin(_) | Kind::Unresolved => Built::default(),
        }
    }

    /// Checks the first member of a group, which Heat puts in a nested stack.
    fn check_member(&self, member: &Definition, group: &Node, weight: Weight) {
        let Some(definition) = group.get("resource_def").or(group.get("resource")) else { return };
        let sizes = ["count", "min_size", "desired_capacity"].into_iter().filter_map(|name| group.get(name));
        let weight =
            if sizes.map(Node::integer).all(|size| size == Some(0)) { Weight::DORMANT } else { weight.deferred() };
        let mut properties = definition.get("properties").cloned().unwrap_or_else(|| definition.holding(Value::Null));
        properties.key_span = member.type_name.span;
        if let Some(variable) = group.get("index_var") {
            let has_gaps = group.get("removal_policies").is_some_and(|policies| policies.is_filled() != Some(false));
            let first = (!has_gaps && weight != Weight::DORMANT).then_some("0");
            put_index(&mut properties, variable.text(), first);
            if let Content::Map(entries) = &mut properties.content {
                entries.retain(|_, value| !value.is_null());
            }
        }
        self.check_definition(member, properties, weight);
    }
}

/// Heat never evaluates the properties of an external resource or of a placeholder.
fn properties_weight(resource: &Resource, weight: Weight) -> Weight {
    match resource.definition.kind {
        _ if resource.external_id.is_some() => Weight::DORMANT,
        Kind::Builtin(ty) if ty.openness == Openness::Anything => Weight { values: Severity::Warning, ..weight },
        _ => weight,
    }
}

/// Text that holds the variable becomes unknown if the index is, and all text if the variable is.
fn put_index(node: &mut Node, variable: Option<&str>, index: Option<&str>) {
    match &mut node.content {
        Content::List(items) => items.iter_mut().for_each(|item| put_index(item, variable, index)),
        Content::Map(entries) => entries.values_mut().for_each(|value| put_index(value, variable, index)),
        Content::Scalar(Value::Text(text)) => match (variable, index) {
            (Some(variable), Some(index)) => *text = text.replace(variable, index),
            (Some(variable), None) if !text.contains(variable) => {}
            _ => node.content = Content::Scalar(Value::Unknown),
        },
        Content::Scalar(_) | Content::Id(_) | Content::Undecided => {}
    }
}

fn known_attributes(ty: &ResourceType, properties: &Node) -> Values {
    let value = properties.get("value").filter(|_| ty.name == "OS::Heat::Value").map(Node::value);
    // Whether `type` converts a value of another kind depends on how Heat comes to read it.
    let is_unconverted = |value: &Value| {
        matches!(
            (properties.get("type").map(Node::text), value),
            (None, _)
                | (Some(Some("string")), Value::Text(_))
                | (Some(Some("number")), Value::Number(_))
                | (Some(Some("boolean")), Value::Bool(_))
                | (Some(Some("json")), Value::Map(_))
        )
    };
    value.filter(is_unconverted).map(|value| ("value".to_owned(), kept(value))).into_iter().collect()
}
