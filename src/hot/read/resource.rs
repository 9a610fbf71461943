//! Resources, their types, and the members of groups.

use super::latent::{Guards, Latent, Owner};
use super::nested::{Reading, Use};
use super::registry::{self, Registry, Resolution};
use super::sections::{Reader, definition_comments};
use super::{parameter, shape, version};
use crate::diagnostics::{Code, Diagnostic, Severity, Span, Spanned, nearest};
use crate::hot::schema;
use crate::hot::template::Version::{Icehouse, Newton};
use crate::hot::template::{Definition, Kind, Resource, Version};
use crate::model::{Comments, Expr, ExprKind};
use crate::yaml::{Field, Map};

const KEYS: [(&str, Version); 9] = [
    ("type", Icehouse),
    ("properties", Icehouse),
    ("metadata", Icehouse),
    ("depends_on", Icehouse),
    ("deletion_policy", Icehouse),
    ("update_policy", Icehouse),
    ("description", Icehouse),
    ("external_id", Newton),
    ("condition", Newton),
];

pub const RESOURCE_GROUP: &str = "OS::Heat::ResourceGroup";

/// The types that repeat a definition, and the property that holds it.
const GROUPS: [(&str, &str); 2] = [(RESOURCE_GROUP, "resource_def"), ("OS::Heat::AutoScalingGroup", "resource")];

/// Stands for every member of a group when the registry is asked about one.
const MEMBER_NAME: &str = "0";

impl Reader<'_, '_> {
    /// A broken resource is still declared, so that references to it raise no further errors.
    pub fn resource(&mut self, name: &str, field: &Field, comments: Comments) -> Resource {
        let owner = format!("resource `{name}`");
        if name.contains('/') {
            let error = Diagnostic::error(Code::BadStructure, field.key, "a resource's name may not contain `/`");
            self.report(error.cure("rename the resource"));
        }
        let diagnostics = &mut *self.loader.diagnostics;
        let written = shape::map(field, &owner, diagnostics);
        let type_name = written.and_then(|map| shape::required(map, "type", &owner, field.key, diagnostics));
        let type_name = type_name.and_then(|field| {
            Some(Spanned::new(shape::text(field, "a resource's `type`", diagnostics)?.to_owned(), field.value.span))
        });
        let empty = Map::default();
        let map = written.unwrap_or(&empty);
        version::only_keys(map, "a resource", &KEYS, self.version, diagnostics);
        let description = map.get("description").and_then(|field| shape::text(field, "`description`", diagnostics));

        let condition = map.get("condition").map(|condition| {
            if condition.value.is_null() {
                self.report(shape::mismatch("`condition`", "a condition", "null", condition.key));
            }
            self.condition(&condition.value)
        });
        self.guards.owner = condition.clone().map_or(Owner::Unconditional, Owner::ConditionalResource);
        let mut properties = self.map_field(map, "properties").unwrap_or_else(|| empty_map(field.key));
        let comments = [definition_comments(comments, map, "properties"), std::mem::take(&mut properties.comments)]
            .concat()
            .into();
        let metadata = self.map_field(map, "metadata");
        let definition = match type_name {
            Some(type_name) => self.definition(type_name, name, self.registry, properties, metadata),
            None => {
                let type_name = Spanned::new(String::new(), field.key);
                Definition { type_name, kind: Kind::Unresolved, properties, metadata, member: None }
            }
        };
        let resource = Resource {
            span: field.key,
            whole: field.whole,
            definition,
            description: description.map(str::to_owned),
            condition,
            depends_on: map.get("depends_on").map(|field| self.depends_on(field)).unwrap_or_default(),
            deletion_policy: self.deletion_policy(map),
            update_policy: self.map_field(map, "update_policy"),
            external_id: self.field(map, "external_id", "text", |value| value.as_text().is_some()),
            comments,
        };
        self.guards = Guards::default();
        resource
    }

    /// The value of a key that takes a function, or a literal that `fits`.
    fn field(&mut self, map: &Map, key: &str, wanted: &str, fits: fn(&Expr) -> bool) -> Option<Expr> {
        let field = map.get(key)?;
        let value = self.expression(&field.value);
        if fits(&value) || super::arguments::is_computed(&value) {
            return Some(value);
        }
        self.report(shape::mismatch(&format!("`{key}`"), wanted, field.value.describe(), shape::place(field)));
        Some(Expr::gap().at(value.span))
    }

    fn map_field(&mut self, map: &Map, key: &str) -> Option<Expr> {
        self.field(map, key, "a map", |value| value.as_map().is_some())
    }

    fn depends_on(&mut self, field: &Field) -> Vec<Spanned<String>> {
        match (field.value.as_list(), field.value.as_text()) {
            (Some(items), _) => parameter::names(items, self.loader.diagnostics),
            (_, Some(name)) => vec![Spanned::new(name.to_owned(), field.value.span)],
            _ => {
                let wanted = "a plain name or a list of names";
                self.report(shape::mismatch("`depends_on`", wanted, field.value.describe(), shape::place(field)));
                Vec::new()
            }
        }
    }

    fn deletion_policy(&mut self, map: &Map) -> Option<Expr> {
        const POLICIES: [&str; 3] = ["Delete", "Retain", "Snapshot"];
        let policy = self.field(map, "deletion_policy", "text", |value| value.as_text().is_some())?;
        let Some(written) = policy.as_text() else { return Some(policy) };
        if POLICIES.iter().any(|name| written == *name || (self.version >= Newton && written == name.to_lowercase())) {
            return Some(policy);
        }
        let error = Diagnostic::error(Code::BadValue, policy.span, format!("`{written}` is not a deletion policy"));
        self.report(error.cure(shape::suggestion(written, &POLICIES)));
        Some(Expr::gap().at(policy.span))
    }

    fn definition(
        &mut self,
        mut type_name: Spanned<String>,
        name: &str,
        registry: &Registry,
        properties: Expr,
        metadata: Option<Expr>,
    ) -> Definition {
        let kind = self.kind(&type_name, name, registry).unwrap_or_else(|| {
            type_name.value.clear();
            Kind::Unresolved
        });
        self.uses.push(Use::of(kind));
        self.check_instance_type(kind, &type_name, &registry.below(name));
        let member = match kind {
            Kind::Builtin(builtin) => GROUPS.iter().find(|(group, _)| *group == builtin.name),
            Kind::Nested(_) | Kind::Unresolved => None,
        };
        let member = member.and_then(|(_, key)| self.member(&properties.entry(key)?.value, &registry.below(name)));
        Definition { type_name, kind, properties, metadata, member: member.map(Box::new) }
    }

    /// A group with a launch configuration is made of whatever the registry makes of `AWS::EC2::Instance`.
    fn check_instance_type(&mut self, group: Kind, type_name: &Spanned<String>, registry: &Registry) {
        const INSTANCE: &str = "AWS::EC2::Instance";
        let launches = matches!(group, Kind::Builtin(ty) if ty.properties.contains_key("LaunchConfigurationName"));
        if launches
            && !matches!(registry.resolve(INSTANCE, MEMBER_NAME), Resolution::Builtin(ty) if ty.name == INSTANCE)
        {
            let cause = format!("the registry maps {INSTANCE}, of which this group is made, to another type");
            let loss = Diagnostic::loss(Code::UnsupportedType, type_name.span, cause);
            self.report(loss.cure("use an OS::Heat::AutoScalingGroup of that type"));
        }
    }

    fn member(&mut self, written: &Expr, registry: &Registry) -> Option<Definition> {
        let part = |key| written.entry(key).map(|entry| entry.value.clone()).filter(|value| !value.is_null());
        let type_name = part("type")?;
        let type_name = Spanned::new(type_name.as_text()?.to_owned(), type_name.span);
        if let Some(span) = registry.mapping_for_some_members() {
            let cause =
                "the registry gives some members of a group types of their own, but a module's instances are alike";
            let loss =
                Diagnostic::loss(Code::UnsupportedType, span, cause).related(type_name.span, "the members' type");
            self.report(loss.cure("map the type for all members, or move this member out of the group"));
        }
        let properties = part("properties").unwrap_or_else(|| empty_map(written.span));
        Some(self.definition(type_name, MEMBER_NAME, registry, properties, part("metadata")))
    }

    /// `None` once the reason is reported.
    fn kind(&mut self, type_name: &Spanned<String>, name: &str, registry: &Registry) -> Option<Kind> {
        let (location, named_at, inner) = match registry.resolve(&type_name.value, name) {
            Resolution::Builtin(builtin) => return Some(Kind::Builtin(builtin)),
            Resolution::OwnFile => (self.folder.join(&type_name.value), type_name.span, registry.below(name)),
            Resolution::File { location, span, rest } => (location, span, rest.below(name)),
            Resolution::Unknown(last) => {
                let error = unknown_type(type_name, last, registry);
                let Some(condition) = self.guards.resource_condition() else {
                    self.report(error);
                    return None;
                };
                self.latent.push(Latent::Type { condition, error });
                return Some(Kind::Unresolved);
            }
            Resolution::Circular(span) => {
                let cause = format!("the registry maps `{}` round in a circle", type_name.value);
                let error = Diagnostic::error(Code::Cycle, type_name.span, cause).related(span, "part of the circle");
                self.report(error.cure("end the chain at a built-in type or a template"));
                return None;
            }
        };
        let Reading { id, diagnostics } = self.library.load(&location, named_at, inner, self.loader);
        for diagnostic in diagnostics {
            // Heat reads every file and its version, but no more of a template that only a switched-off resource uses.
            let is_about_file = id.is_none()
                || matches!(diagnostic.code, Code::UnreadableFile | Code::OutsideRoot | Code::BadVersion | Code::Cycle);
            match self.guards.resource_condition().filter(|_| diagnostic.severity == Severity::Error && !is_about_file)
            {
                Some(condition) => {
                    self.latent.push(Latent::Conditional { conditions: vec![condition], error: diagnostic })
                }
                None => self.report(diagnostic),
            }
        }
        id.map(Kind::Nested)
    }
}

fn empty_map(span: Span) -> Expr {
    Expr::from(ExprKind::Map(Vec::new())).at(span)
}

/// `mapped` is the name at which the registry's chain ends, if it has one.
fn unknown_type(written: &Spanned<String>, mapped: Option<Spanned<String>>, registry: &Registry) -> Diagnostic {
    let name = &mapped.as_ref().unwrap_or(written).value;
    let known = schema::resource_types().map(|known| -> &str { known.name }).chain(registry.type_names());
    let cure = if registry::looks_like_file(name) {
        "end the name of a nested template in `.yaml` or `.template`, in lower case".to_owned()
    } else if let Some(near) = nearest(name, known).filter(|near| near != name) {
        format!("did you mean `{near}`?")
    } else {
        "map it in an environment's `resource_registry`, and pass that file with `-e`".to_owned()
    };
    let error =
        Diagnostic::error(Code::UnknownType, written.span, format!("there is no resource type `{name}`")).cure(cure);
    match mapped {
        Some(mapped) => error.related(mapped.span, format!("the registry maps `{}` to it", written.value)),
        None => error,
    }
}
