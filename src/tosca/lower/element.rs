//! A node or a policy as resources.

use super::reading::{Built, Copies, Source};
use super::scope::Scope;
use super::services;
use super::table::Site;
use crate::catalog::huawei::{self, Asked, Attribute, Form, Mapping, Target};
use crate::diagnostics::{Code, Diagnostic};
use crate::maps::IndexMap;
use crate::model::{Address, Body, Expr, Gap, Item, Mode, Outline, Party, Reference, Repetition, Resource, Type};
use crate::tosca::schema::{self, Kind, Role};
use crate::tosca::template::{NESTED_STACK, Node};

/// The resources of one node, while they are made.
pub struct Draft<'a> {
    pub node: &'a Node,
    pub site: Site<'a>,
    pub resource: Resource,
    /// Whether the node is built at all.
    pub condition: Expr,
    pub copies: Copies,
    pub companions: Vec<Resource>,
    pub attributes: IndexMap<String, Source>,
}

fn address(type_name: &str, label: &str) -> Address {
    Address::new(Mode::Managed, type_name, label)
}

/// `count` copies, or none unless the condition holds.
pub fn repetition(condition: Expr, count: Expr) -> (Repetition, Copies) {
    let copies = match count.as_integer() {
        Some(1) if condition.as_bool() == Some(true) => return (Repetition::Once, Copies::One),
        Some(1) => Copies::Optional,
        Some(_) => Copies::Several,
        None => Copies::Varying,
    };
    (Repetition::Count(condition.choose(count, Expr::integer(0))), copies)
}

/// The instance that has the same index as the one that reads it.
pub fn counterpart(resource: Expr, repetition: &Repetition) -> Expr {
    if *repetition == Repetition::Once { resource } else { resource.index(Reference::CountIndex.into()) }
}

impl Draft<'_> {
    pub fn label(&self) -> &str {
        &self.resource.address.label
    }

    pub fn reference(&self) -> Expr {
        Reference::Resource(self.resource.address.clone()).into()
    }

    /// An attribute of the node's own resource, as a companion reads it.
    pub fn own(&self, attribute: &str) -> Expr {
        counterpart(self.reference(), &self.resource.repetition).attribute(attribute)
    }

    pub fn repeat(&mut self, count: Expr) {
        (self.resource.repetition, self.copies) = repetition(self.condition.clone(), count);
    }

    /// That of a companion, which exists once for each copy where `is_wanted` holds.
    pub fn repetition_if(&self, is_wanted: Expr) -> Repetition {
        match &self.resource.repetition {
            Repetition::Count(count) => Repetition::Count(is_wanted.choose(count.clone(), Expr::integer(0))),
            _ => repetition(is_wanted, Expr::integer(1)).0,
        }
    }

    pub fn accompany(&mut self, type_name: &str, label: &str, repetition: Repetition, body: Body) {
        self.companions.push(Resource { repetition, body, ..Resource::new(address(type_name, label), self.node.span) });
    }

    pub fn offer(&mut self, attributes: &[Attribute]) {
        for &Attribute { name, provider, form } in attributes {
            let base = match form {
                Form::Each | Form::List => self.reference(),
                Form::LookedUp(data) => Reference::Resource(Address::new(Mode::Data, data, self.label())).into(),
            };
            let ty = if provider.ends_with("port") { Type::Number } else { Type::Text };
            self.attributes.insert(name.to_owned(), Source::Path { base, path: provider.to_owned(), form, ty });
        }
    }
}

impl<'a> Scope<'a> {
    pub fn element(&mut self, name: &'a str, label: String, node: &'a Node) -> (Vec<Item>, Built) {
        let type_name = node.type_name.value.as_str();
        let Some(ty) = schema::element_type(type_name) else { return self.unconverted(name, label, node) };
        let site = Site { node: name, stem: label.clone(), span: node.span, ty, fields: &node.properties };
        if type_name == NESTED_STACK {
            return self.nested(node, site).unwrap_or_else(|| self.gap_for(name, label, node));
        }
        let mapping = huawei::mapping(type_name);
        let workload = huawei::workload(type_name).filter(|_| mapping.is_none() || site.get("k8sManifest").is_some());
        let Some(provider) = workload.map(|_| huawei::MANIFEST).or(mapping.map(|mapping| mapping.provider)) else {
            return self.unconverted(name, label, node);
        };
        if services::is_folded(self, name, &site) {
            return (Vec::new(), Built { attributes: Some(IndexMap::default()), ..Built::default() });
        }

        let resource =
            Resource { comments: node.comments.clone(), ..Resource::new(address(provider, &label), node.span) };
        let (condition, (copies, companions, attributes)) = (self.is_built(node), Default::default());
        let mut draft = Draft { node, site, resource, condition, copies, companions, attributes };
        draft.repeat(Expr::integer(1));
        match (workload, mapping) {
            (Some(workload), _) => services::manifest(self, &mut draft, workload),
            (None, Some(mapping)) => self.mapped(&mut draft, mapping),
            (None, None) => {}
        }

        let Draft { mut resource, copies, companions, attributes, .. } = draft;
        resource.depends_on = self.awaited(node);
        let items: Vec<_> = [resource].into_iter().chain(companions).map(Item::Resource).collect();
        let parties = items.iter().filter_map(Party::of).collect();
        (items, Built { parties, copies, attributes: Some(attributes) })
    }

    fn mapped(&mut self, draft: &mut Draft<'a>, mapping: &Mapping) {
        let (site, span) = (draft.site.clone(), draft.node.span);
        let counted = mapping.properties.iter().find(|row| matches!(row.target, Target::Count));
        if let Some(count) = counted.and_then(|row| self.property(&site, row.name)) {
            // A blank input leaves the property out.
            draft.repeat(count.or_else(Expr::integer(1)));
        }
        draft.resource.body = self.body(&site, mapping.properties);
        for (argument, value) in mapping.fixed {
            super::table::set(&mut draft.resource.body, argument, (*value).into());
        }
        for (argument, asked) in mapping.asked {
            let kind = if *asked == Asked::Number { Kind::Integer } else { Kind::Text };
            super::table::set(&mut draft.resource.body, argument, self.ask(&site, argument, kind.one()));
        }
        self.companions(draft, mapping.properties);
        draft.offer(mapping.attributes);
        services::structure(self, draft);
        if let Some(note) = mapping.note {
            self.note(span, note);
        }
    }

    /// A policy goes with its targets.
    pub fn is_built(&self, node: &Node) -> Expr {
        let own = |node: &Node| {
            node.condition.as_ref().map_or(Expr::bool(true), |name| self.named_condition(&name.value, name.span))
        };
        let is_policy = schema::element_type(&node.type_name.value).is_some_and(|ty| ty.role == Role::Policy);
        let targets = node.requirements.iter().filter_map(|target| self.template.nodes.get(&target.node.value));
        own(node).and(targets.filter(|_| is_policy).map(own).reduce(Expr::or).unwrap_or(Expr::bool(true)))
    }

    /// All that the node's requirements and references name. Tidying drops what its arguments imply.
    pub fn awaited(&self, node: &Node) -> Vec<Expr> {
        let (mut awaited, mut pending, mut seen) = (Vec::new(), Vec::from_iter(node.needs()), Vec::new());
        pending.reverse();
        while let Some(name) = pending.pop() {
            let Some(built) = self.built.get(name.value).filter(|_| !seen.contains(&name.value)) else { continue };
            seen.push(name.value);
            // A node that is part of another's resource passes on what it needs.
            if built.parties.is_empty() {
                pending.extend(self.template.nodes.get(name.value).into_iter().flat_map(Node::needs));
            }
            awaited.extend(built.parties.iter().filter_map(|party| match party {
                Party::Named(reference) => Some(Expr::from(reference.clone()).at(name.span)),
                Party::Output(_) | Party::Gap(_) => None,
            }));
        }
        awaited
    }

    fn unconverted(&mut self, name: &str, label: String, node: &Node) -> (Vec<Item>, Built) {
        let type_name = &node.type_name.value;
        let (cause, cure) = match huawei::likely_counterpart(type_name) {
            Some(likely) => (
                format!("too little is documented of {type_name} to convert it"),
                format!("convert with `--partial`, and write it by hand, most likely with `{likely}`"),
            ),
            None => {
                (format!("{type_name} has no counterpart in Terraform"), "remove it, and set it up by hand".to_owned())
            }
        };
        self.diagnostics.push(Diagnostic::loss(Code::UnsupportedType, node.type_name.span, cause).cure(cure));
        self.gap_for(name, label, node)
    }

    fn gap_for(&self, name: &str, label: String, node: &Node) -> (Vec<Item>, Built) {
        let (name, type_name) = (name.to_owned(), node.type_name.value.clone());
        let repetition = repetition(self.is_built(node), Expr::integer(1)).0;
        let outline = Outline { name, type_name, repetition, ..Outline::default() };
        let built = Built { parties: vec![Party::Gap(label.clone())], ..Built::default() };
        (vec![Item::Gap(Gap { name: label, outline, span: node.whole })], built)
    }
}
