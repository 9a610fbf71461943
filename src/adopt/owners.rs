//! Pairs each of Heat's live resources with the blocks that it was converted to.

use super::groups::RESOURCE_GROUP;
use crate::diagnostics::Span;
use crate::engine::{Call, InstanceAddress};
use crate::expand::Key;
use crate::hot::template::{Bundle, Definition, Kind, Template};
use crate::lowering::names::legal;
use crate::maps::HashMap;
use crate::model::{Address, AddressParts, Item, Mode, Module, Repetition, Stack};
use crate::openstack::heat;

/// It builds nothing, and only holds checks.
pub const PLACEHOLDER: &str = "terraform_data";
const STACK_ID: (&str, &str) = ("random_uuid", "stack_id");
/// How the names of the types start that have no object outside Heat, or whose object is part of another.
const WITHOUT_OBJECT: [&str; 4] =
    ["OS::Heat::", "AWS::CloudFormation::", "AWS::AutoScaling::", "OS::Neutron::RouterGateway"];

/// A live resource, or a stack in the role of one.
#[derive(Clone, Debug)]
pub struct Owner {
    pub stack_name: String,
    pub stack_id: String,
    pub name: String,
    pub physical_id: Option<String>,
    pub heat_type: String,
    pub role: Role,
    /// The calls that lead to its module.
    pub way: Vec<Step>,
    pub module: Option<String>,
    /// Its key, if it is a member of a group.
    pub member: Option<Key>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The provider's types of its blocks.
    Managed(Vec<String>),
    /// Nothing in the cloud is its own: a value, a group, a nested stack, or what `external_id` names.
    Bodiless,
    /// A stand-in leaves its object out.
    Dropped,
    /// The templates do not have it.
    Stray,
    /// The stack itself, to which `OS::stack_id` and the placeholders belong.
    Stack,
}

/// One instance of a block or a call.
#[derive(Clone, Debug)]
pub struct Step {
    /// The module that has it. `None` is the root.
    pub module: Option<String>,
    pub label: String,
    pub member: Option<Key>,
}

#[derive(Default)]
pub struct Owners {
    pub all: Vec<Owner>,
    /// Places in `all`. Only the members of a group have a key here.
    blocks: HashMap<(Vec<Call>, Address, Option<Key>), usize>,
    stacks: HashMap<Vec<Call>, usize>,
}

/// One instance of a module.
#[derive(Clone)]
struct Site<'a> {
    template: &'a Template,
    module: &'a Module,
    key: Option<String>,
    calls: Vec<Call>,
    way: Vec<Step>,
}

struct Pairing<'a> {
    bundle: &'a Bundle,
    stack: &'a Stack,
    owners: Owners,
}

impl Owners {
    /// `stack` is the conversion of `bundle`, whose spans tell what became of each resource.
    pub fn pair(live: &heat::Stack, bundle: &Bundle, stack: &Stack) -> Self {
        let site = Site { template: &bundle.root, module: &stack.root, key: None, calls: Vec::new(), way: Vec::new() };
        let mut pairing = Pairing { bundle, stack, owners: Self::default() };
        pairing.stack(live, &site);
        pairing.owners
    }

    /// With its place in `all`.
    pub fn of(&self, instance: &InstanceAddress) -> Option<(usize, &Owner)> {
        let block = |key| self.blocks.get(&(instance.module.to_vec(), instance.resource.clone(), key));
        let place = match belongs_to_stack(&instance.resource) {
            true => self.stacks.get(&*instance.module),
            false => block(Some(instance.key.clone())).or_else(|| block(None)),
        }?;
        Some((*place, self.all.get(*place)?))
    }
}

fn has_object(heat_type: &str) -> bool {
    // This handle is a container in Swift.
    heat_type == "OS::Heat::SwiftSignalHandle" || !WITHOUT_OBJECT.iter().any(|start| heat_type.starts_with(start))
}

fn belongs_to_stack(AddressParts { type_name, label, .. }: &AddressParts) -> bool {
    type_name == PLACEHOLDER || (type_name.as_str(), label.as_str()) == STACK_ID
}

impl Owner {
    fn new(holder: &heat::Stack, live: &heat::Resource, role: Role) -> Self {
        let (name, physical_id, heat_type) = (live.name.clone(), live.physical_id.clone(), live.kind.clone());
        Self { name, physical_id, heat_type, role, ..Self::stack(holder) }
    }

    fn stack(stack: &heat::Stack) -> Self {
        let (name, heat_type, way, module, member) = Default::default();
        let (stack_name, stack_id, physical_id) = (stack.name.clone(), stack.id.clone(), Some(stack.id.clone()));
        Self {
            stack_name,
            stack_id,
            name,
            physical_id,
            heat_type,
            role: Role::Stack,
            way,
            module,
            member,
            span: Span::NONE,
        }
    }

    /// Whether one of its blocks has this type.
    pub fn builds(&self, type_name: &str) -> bool {
        matches!(&self.role, Role::Managed(types) if types.iter().any(|own| own == type_name))
    }
}

impl<'a> Pairing<'a> {
    fn stack(&mut self, stack: &heat::Stack, site: &Site<'a>) {
        self.owners.stacks.insert(site.calls.clone(), self.owners.all.len());
        self.owners.all.push(Owner { way: site.way.clone(), ..Owner::stack(stack) });
        for live in &stack.resources {
            let Some(written) = site.template.resources.get(&live.name) else {
                self.stray(stack, live);
                continue;
            };
            let (definition, span) = (&written.definition, written.span);
            match (definition.builtin_name(), &live.nested) {
                _ if written.external_id.is_some() => self.owners.all.push(Owner::new(stack, live, Role::Bodiless)),
                (Some(kind), Some(group)) => {
                    self.owners.all.push(Owner::new(stack, live, Role::Bodiless));
                    let is_keyed =
                        blocks(site.module, span).any(|(_, repeated)| matches!(repeated, Repetition::ForEach(_)));
                    for (place, member) in group.resources.iter().enumerate() {
                        let key = match member.name.parse() {
                            _ if is_keyed => Key::Name(member.name.clone()),
                            Ok(index) if kind == RESOURCE_GROUP => Key::Index(index),
                            _ => Key::Index(place),
                        };
                        self.resource(
                            group,
                            member,
                            definition.member.as_deref().unwrap_or(definition),
                            span,
                            Some(key),
                            site,
                        );
                    }
                }
                _ => self.resource(stack, live, definition, span, None, site),
            }
        }
    }

    fn resource(
        &mut self,
        holder: &heat::Stack,
        live: &heat::Resource,
        definition: &Definition,
        span: Span,
        member: Option<Key>,
        site: &Site<'a>,
    ) {
        if let Some(nested) = &live.nested {
            let Some(inner) = self.enter(definition, span, member, site) else { return self.stray(holder, live) };
            self.owners.all.push(Owner::new(holder, live, Role::Bodiless));
            return self.stack(nested, &inner);
        }
        let heat_type = definition.builtin_name().unwrap_or(&live.kind).to_owned();
        let mut types = Vec::new();
        let own = blocks(site.module, span).filter_map(|(address, _)| address);
        for address in own.chain(drawn_id(site.module, &live.name)) {
            self.owners.blocks.insert((site.calls.clone(), address.clone(), member.clone()), self.owners.all.len());
            types.push(address.type_name.clone());
        }
        let is_bodiless = live.physical_id.is_none() || !has_object(&heat_type);
        let role = match types.is_empty() {
            false => Role::Managed(types),
            true if is_bodiless => Role::Bodiless,
            true => Role::Dropped,
        };
        let (way, module) = (site.way.clone(), site.key.clone());
        self.owners.all.push(Owner { heat_type, way, module, member, span, ..Owner::new(holder, live, role) });
    }

    /// The instance of the module that a nested stack has become.
    fn enter(&self, definition: &Definition, span: Span, member: Option<Key>, site: &Site<'a>) -> Option<Site<'a>> {
        let Kind::Nested(template) = definition.kind else { return None };
        let call = site.module.items.iter().find_map(|item| match item {
            Item::Call(call) if call.span == span => Some(call),
            _ => None,
        })?;
        let key = member.clone().unwrap_or(if call.repetition == Repetition::Once { Key::None } else { Key::Index(0) });
        let (mut calls, mut way) = (site.calls.clone(), site.way.clone());
        calls.push(Call { label: call.label.clone(), key });
        way.push(Step { module: site.key.clone(), label: call.label.clone(), member });
        let (template, module) = (&self.bundle[template], self.stack.called(call)?);
        Some(Site { template, module, key: call.module.clone(), calls, way })
    }

    fn stray(&mut self, holder: &heat::Stack, live: &heat::Resource) {
        self.owners.all.push(Owner::new(holder, live, Role::Stray));
    }
}

/// What stands for the id of an `OS::Heat::None`. It has the span of its first user, so its label must tell.
fn drawn_id<'a>(module: &'a Module, resource: &str) -> Option<&'a Address> {
    let wanted = Address::new(Mode::Managed, STACK_ID.0, legal(resource));
    module.lookups.iter().find_map(|item| match item {
        Item::Resource(own) if own.address == wanted && !belongs_to_stack(&wanted) => Some(&own.address),
        _ => None,
    })
}

/// The managed blocks that the resource at `span` has become, and its call, which has no address.
fn blocks(module: &Module, span: Span) -> impl Iterator<Item = (Option<&Address>, &Repetition)> {
    module.items.iter().filter_map(move |item| match item {
        Item::Resource(own) if own.span == span && own.address.mode == Mode::Managed => {
            (!belongs_to_stack(&own.address)).then_some((Some(&own.address), &own.repetition))
        }
        Item::Call(call) if call.span == span => Some((None, &call.repetition)),
        _ => None,
    })
}
