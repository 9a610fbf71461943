//! One resource as a node, with its condition and its requirements.

use std::rc::Rc;

use super::fields::{Fields, Properties, spelt};
use super::parts::{self, argument_at};
use super::scope::Scope;
use super::table::Site;
use super::values::Want;
use super::{conditions, services};
use crate::catalog::huawei::{self, Attribute, Mapping, Workload};
use crate::diagnostics::{Code, Span, Spanned};
use crate::maps::HashMap;
use crate::model::{Expr, ExprKind, Item, Reference, Repetition, Resource};
use crate::raising::Raising;
use crate::raising::simplify::amount;
use crate::tosca::schema::{self, Evidence, Role};
use crate::tosca::template::{Call, Node, Requirement, Term};
use crate::yaml::{Map, NodeKind};

/// The key of a requirement that only sets an order.
const DEPENDENCY: &str = "dependency";

#[derive(Clone, Copy)]
pub enum Kind {
    Mapped(&'static Mapping),
    Manifest(&'static Workload),
}

impl Kind {
    /// Of the types that become one resource type, that whose fixed arguments the resource has.
    pub fn of(resource: &Resource) -> Option<Self> {
        if resource.address.type_name == huawei::MANIFEST {
            return services::workload(resource).map(Self::Manifest);
        }
        let has = |(path, fixed): &(&str, _)| {
            let (own, fixed) = (argument_at(resource, &path.replace('.', ".0.")), Expr::from(*fixed));
            own.is_some_and(|own| own == fixed || spelt(&own).is_some_and(|own| Some(own) == spelt(&fixed)))
        };
        let fitting = huawei::mappings()
            .filter(|mapping| mapping.provider == resource.address.type_name && mapping.fixed.iter().all(has));
        fitting.min_by_key(|mapping| std::cmp::Reverse(mapping.fixed.len())).map(Self::Mapped)
    }

    fn type_name(self) -> &'static str {
        match self {
            Self::Mapped(mapping) => mapping.node,
            Self::Manifest(workload) => workload.node,
        }
    }

    pub fn attributes(self) -> &'static [Attribute] {
        match self {
            Self::Mapped(mapping) => mapping.attributes,
            Self::Manifest(workload) => workload.attributes,
        }
    }
}

/// The condition under which there are instances at all, and their number then.
pub fn guarded_count(count: &Expr) -> (Expr, Expr) {
    match &amount(count).kind {
        ExprKind::Conditional(test, then, none) if none.as_integer() == Some(0) && conditions::can_say(test) => {
            (Expr::clone(test), amount(then).clone())
        }
        ExprKind::Conditional(test, none, otherwise) if none.as_integer() == Some(0) && conditions::can_say(test) => {
            (Expr::clone(test).negated(), amount(otherwise).clone())
        }
        _ => (Expr::bool(true), amount(count).clone()),
    }
}

pub fn condition_of(resource: &Resource) -> Expr {
    match &resource.repetition {
        Repetition::Enabled(condition) => condition.clone(),
        Repetition::Count(count) => guarded_count(count).0,
        Repetition::Once | Repetition::ForEach(_) => Expr::bool(true),
    }
}

/// Each node that the properties read, under the path of the property that reads it.
fn read_nodes(fields: &Map, ty: &schema::Type, parent: &str, found: &mut Vec<Requirement>) {
    for (name, field) in fields {
        let (path, property) = (format!("{parent}{name}"), ty.property(name));
        let items = field.value.as_list().unwrap_or(std::slice::from_ref(&field.value));
        for item in items {
            if let (Some(inner), Some(fields), None) =
                (property.and_then(schema::Property::data_type), item.as_map(), Call::of(item))
            {
                read_nodes(fields, inner, &format!("{path}."), found);
                continue;
            }
            // Only a property that is the reference itself names a relation.
            let key = if Call::of(item).is_some_and(|call| call.node().is_some()) { &path } else { DEPENDENCY };
            found.extend(
                Call::all_in(item).filter_map(|call| call.node()).map(|node| requirement(key, node.value, node.span)),
            );
        }
    }
}

fn requirement(key: &str, node: &str, span: Span) -> Requirement {
    Requirement { key: key.to_owned(), node: Spanned::new(node.to_owned(), span) }
}

impl Scope<'_> {
    /// Terraform's labels are unique only within a type, so one that several share gets its type's last word.
    pub fn find_nodes(&mut self, items: Vec<Item>) {
        let shared = |item| if let Item::Resource(resource) = item { Some(Rc::new(resource)) } else { None };
        let all: Vec<_> = items.into_iter().filter_map(shared).collect();
        self.resources = all.iter().map(|it| (Reference::Resource(it.address.clone()), Rc::clone(it))).collect();
        let resources = all.iter().map(Rc::as_ref);
        let nodes: Vec<&Resource> =
            resources.filter(|resource| !self.find_owner(resource) && !services::is_idle(self, resource)).collect();
        let mut uses: HashMap<&str, usize> = HashMap::default();
        nodes.iter().for_each(|node| *uses.entry(&node.address.label).or_default() += 1);
        let wanted = |node: &&Resource| {
            let (label, noun) =
                (&node.address.label, node.address.type_name.trim_end_matches("_v1").rsplit('_').next());
            noun.filter(|_| uses.get(label.as_str()) > Some(&1))
                .map_or_else(|| label.clone(), |noun| format!("{label}_{noun}"))
        };
        let wanted: Vec<String> = nodes.iter().map(wanted).collect();
        let names = self.node_names.claim_all(wanted.iter().map(String::as_str));
        let entry =
            |(node, name): (&Resource, String)| (Reference::Resource(node.address.clone()), (name, Kind::of(node)));
        self.nodes = nodes.into_iter().zip(names).map(entry).collect();
    }

    pub fn node(&mut self, reference: &Reference) {
        let (Some(resource), Some((name, kind))) =
            (self.resources.get(reference).cloned(), self.nodes.get(reference).cloned())
        else {
            return;
        };
        self.enter(resource.span);
        let Some((kind, ty)) = kind.and_then(|kind| Some((kind, schema::element_type(kind.type_name())?))) else {
            self.refuse(&resource);
            return drop(self.template.nodes.insert(name, Node::unconverted(resource.span)));
        };
        let site = Site { node: name.clone(), ty, resource: Rc::clone(&resource) };
        let (mut fields, mut properties) = (Fields::of(&resource), Properties::default());
        match kind {
            Kind::Mapped(mapping) => self.mapped(&site, mapping, &mut fields, &mut properties),
            Kind::Manifest(_) => services::manifest(self, &site, &mut fields, &mut properties),
        }
        fields.finish(self, ty.name);
        self.waits.extend(resource.depends_on.iter().filter_map(Expr::root_reference).cloned());
        let awaited: Vec<String> = std::mem::take(&mut self.waits).iter().filter_map(|it| self.node_name(it)).collect();
        let mut node = self.element(ty, properties, &condition_of(&resource), &name, awaited);
        node.comments = services::own_comments(&resource);
        if ty.role == Role::Node {
            return drop(self.template.nodes.insert(name, node));
        }
        if node.requirements.is_empty() {
            let cause = format!("{} is a policy, which needs a node of the blueprint as its target", ty.name);
            self.lose(Code::UnsupportedValue, Span::NONE, cause, "build the address in the same stack");
        }
        let own = node.condition.as_ref().map(|name| &name.value);
        let goes_along = |target: &Requirement| {
            self.template
                .nodes
                .get(&target.node.value)
                .is_some_and(|it| it.condition.as_ref().map(|name| &name.value) == own)
        };
        if node.requirements.iter().all(goes_along) {
            node.condition = None;
        }
        self.template.policies.insert(name, node);
    }

    /// The node that a resource is, or is a part of.
    fn node_name(&self, resource: &Reference) -> Option<String> {
        Some(self.nodes.get(self.owners.get(resource).unwrap_or(resource))?.0.clone())
    }

    /// Whether a function alone orders two nodes is not documented, so a requirement stands beside each.
    pub fn element(
        &mut self,
        ty: &'static schema::Type,
        properties: Properties,
        condition: &Expr,
        name: &str,
        mut awaited: Vec<String>,
    ) -> Node {
        let mut node = Node::new(ty.name, self.span);
        if let NodeKind::Map(map) = self.structure(&properties.into(), ty).kind {
            node.properties = map;
        }
        node.condition =
            (condition.as_bool() != Some(true)).then(|| Spanned::new(self.condition_name(condition), condition.span));
        let mut read = Vec::new();
        read_nodes(&node.properties, ty, "", &mut read);
        awaited.extend(std::mem::take(&mut self.waits).iter().filter_map(|it| self.node_name(it)));
        read.extend(
            awaited.iter().filter(|other| *other != name).map(|other| requirement(DEPENDENCY, other, self.span)),
        );
        read.sort_by_key(|each| each.key == DEPENDENCY);
        for each in read {
            let covers = |other: &Requirement| {
                other.node.value == each.node.value && (other.key == each.key || each.key == DEPENDENCY)
            };
            if !node.requirements.iter().any(covers) {
                node.requirements.push(each);
            }
        }
        node
    }

    /// A map with the properties of a type.
    pub fn structure(&mut self, map: &Expr, ty: &'static schema::Type) -> Term {
        self.map(map, |scope, key, span| {
            let property = ty.property(key);
            if property.is_some_and(|property| property.evidence == Evidence::Assumed) {
                let cause = format!("`{key}` is not in the known part of Huawei's reference, so its name is a guess");
                scope.note(Code::Handling, span, cause);
            }
            property.map_or(Want::ANY, Want::of)
        })
    }

    fn refuse(&mut self, resource: &Resource) {
        let type_name = resource.address.type_name.as_str();
        let (cause, cure) = if parts::is_part(type_name) {
            (
                "AOS has this only as a property of the node that it belongs to, and that is none of the stack's"
                    .to_owned(),
                "build both in one stack",
            )
        } else if huawei::mappings().any(|mapping| mapping.provider == type_name) || type_name == huawei::MANIFEST {
            (
                format!("AOS has no known node type for this kind of {type_name}"),
                "write its kind in place, or build it outside the stack",
            )
        } else {
            (
                format!("AOS has no known node type for {type_name}"),
                "build it outside the stack, and pass what is needed as variables",
            )
        };
        let gap = self.lose(Code::UnsupportedType, resource.span, cause, cure);
        self.gaps.push(gap.span);
    }
}
