//! Moves each resource that is an item of a list in Heat into the resource that has the list.

use super::collections::{bind, joined};
use super::fields::flag;
use super::flatten::{arguments_of, needs, repeated};
use super::lookup::chain;
use super::order::redirect_each;
use super::simplify::{amount, simplify};
use crate::catalog::neutron::{SECURITY_GROUP_RULE, SUBNET_ROUTE};
use crate::catalog::objects::{FLAVOR, IMAGE, PORT, SECURITY_GROUP, SUBNET, USER};
use crate::catalog::{cinder, glance, keystone, manila, nova};
use crate::maps::{HashMap, HashSet};
use crate::model::{Address, Expr, ExprKind, For, Function, Item, Module, Reference, Repetition, Resource};

struct Part {
    type_name: &'static str,
    owner: &'static str,
    /// The part's argument that has the owner's id.
    link: &'static str,
    /// The owner's argument that collects the parts.
    list: &'static str,
}

const fn part(type_name: &'static str, owner: &'static str, link: &'static str, list: &'static str) -> Part {
    Part { type_name, owner, link, list }
}

const PARTS: [Part; 10] = [
    part(SECURITY_GROUP_RULE, SECURITY_GROUP.resource, "security_group_id", "rule"),
    part(SUBNET_ROUTE, SUBNET.resource, "subnet_id", "host_routes"),
    part("openstack_networking_port_secgroup_associate_v2", PORT.resource, "port_id", "group_associations"),
    part(nova::FLAVOR_ACCESS, FLAVOR.resource, "flavor_id", "access"),
    part(cinder::VOLUME_TYPE_ACCESS, cinder::VOLUME_TYPE.resource, "volume_type_id", "access"),
    part(glance::IMAGE_ACCESS, IMAGE.resource, "image_id", "access"),
    part(manila::SHARE_ACCESS, "openstack_sharedfilesystem_share_v2", "share_id", "access"),
    part(keystone::MEMBERSHIP, USER.resource, "user_id", "memberships"),
    part(keystone::ROLE_ASSIGNMENT, USER.resource, "user_id", "roles"),
    part(keystone::ROLE_ASSIGNMENT, keystone::GROUP.resource, "group_id", "roles"),
];

pub fn is_part(item: &Item) -> bool {
    matches!(item, Item::Resource(resource) if PARTS.iter().any(|part| part.type_name == resource.address.type_name))
}

/// Whether the item is a part, or an owner that usually has some.
pub fn takes_part(item: &Item) -> bool {
    is_part(item) || matches!(item, Item::Resource(resource) if resource.address.type_name == SECURITY_GROUP.resource)
}

pub fn absorb(module: &mut Module) {
    if !module.items.iter().any(is_part) {
        return;
    }
    let read: HashSet<&Reference> = module.expressions().flat_map(Expr::references).collect();
    let resources: Resources =
        module.items.iter().filter_map(Item::as_resource).map(|resource| (&resource.address, resource)).collect();
    let unread_parts = module.items.iter().filter(|item| is_part(item)).filter_map(Item::reference);
    let mut candidates: Vec<&Resource> =
        unread_parts.filter(|own| !read.contains(own)).filter_map(|own| find(&resources, &own)).collect();
    // Of two groups that name each other only one can hold its rule, and a rule for any protocol has no other place.
    candidates.sort_by_key(|rule| rule.body.get("protocol").is_some() || rule.body.get("remote_group_id").is_none());
    let mut joins: HashMap<Reference, (&Part, Reference, Expr)> = HashMap::default();
    let mut graph = Needs::of(&module.items);
    for resource in candidates {
        let own = Reference::Resource(resource.address.clone());
        let Some((part, owner, list)) = PARTS.iter().find_map(|part| join(part, resource, &resources)) else {
            continue;
        };
        let needed: Vec<Reference> = graph.needed_by(&own).filter(|other| **other != owner).cloned().collect();
        // One rule that waits for another of its group waits for no more than the group.
        let is_sibling = |other: &Reference| is_sibling(other, resource, part, &resources);
        let needed: Vec<Reference> = needed.into_iter().filter(|other| !is_sibling(other)).collect();
        if !list.mentions(&owner) && !graph.reaches(&needed, &owner) {
            graph.taken_over.entry(owner.clone()).or_default().extend(needed);
            joins.insert(own, (part, owner, list));
        }
    }

    let is_joined = |item: &mut Item| item.reference().is_some_and(|own| joins.contains_key(&own));
    let parts: Vec<Item> = module.items.extract_if(.., is_joined).collect();
    let mut owners: HashMap<Reference, &mut Item> =
        module.items.iter_mut().filter_map(|item| Some((item.reference()?, item))).collect();
    for item in parts {
        let Some((part, owner, list)) = item.reference().and_then(|own| joins.get(&own)) else { continue };
        if let Some(Item::Resource(owner)) = owners.get_mut(owner) {
            let before = owner.body.remove(part.list);
            owner.body.set(part.list, joined(before.into_iter().chain([list.clone()])));
            owner.depends_on.extend(item.depends_on().cloned().map(Expr::from));
        }
    }
    redirect_each(&mut module.items, |part| joins.get(part).map(|(_, owner, _)| std::slice::from_ref(owner)));
}

type Resources<'a> = HashMap<&'a Address, &'a Resource>;

fn find<'a>(resources: &Resources<'a>, reference: &Reference) -> Option<&'a Resource> {
    if let Reference::Resource(address) = reference { resources.get(address).copied() } else { None }
}

fn is_sibling(other: &Reference, resource: &Resource, part: &Part, resources: &Resources) -> bool {
    find(resources, other).is_some_and(|other| {
        other.address.type_name == part.type_name && other.body.get(part.link) == resource.body.get(part.link)
    })
}

/// What each item reads or waits for.
struct Needs<'a> {
    items: HashMap<Reference, &'a Item>,
    /// What an owner needs for the parts that have joined it.
    taken_over: HashMap<Reference, Vec<Reference>>,
}

impl<'a> Needs<'a> {
    fn of(items: &'a [Item]) -> Self {
        let items = items.iter().filter_map(|item| Some((item.reference()?, item))).collect();
        Self { items, taken_over: HashMap::default() }
    }

    fn needed_by(&self, user: &Reference) -> impl Iterator<Item = &Reference> {
        let own = self.items.get(user).into_iter().flat_map(|item| needs(item));
        own.chain(self.taken_over.get(user).into_iter().flatten())
    }

    fn reaches(&self, from: &[Reference], target: &Reference) -> bool {
        let (mut pending, mut seen): (Vec<&Reference>, _) = (from.iter().collect(), HashSet::default());
        while let Some(next) = pending.pop() {
            if next == target {
                return true;
            }
            if seen.insert(next) {
                pending.extend(self.needed_by(next));
            }
        }
        false
    }
}

/// The owner, and the list that the resource adds to it. In that list the owner's id is [`Reference::SelfValue`].
fn join<'a>(part: &'a Part, resource: &Resource, resources: &Resources) -> Option<(&'a Part, Reference, Expr)> {
    let link = resource.body.get(part.link).filter(|_| resource.address.type_name == part.type_name)?;
    let (start, path) = chain(link);
    let reference = start.as_reference()?;
    let owner = find(resources, reference).filter(|owner| owner.address.type_name == part.owner)?;
    if is_better_apart(resource, owner) {
        return None;
    }
    let mut own = resource.clone();
    own.body.remove(part.link);
    let one = arguments_of(&own).rewrite(&mut |value| if value == *link { Reference::SelfValue.into() } else { value });
    let list = match (&owner.repetition, &resource.repetition, path.as_slice()) {
        (Repetition::Count(all), Repetition::Count(count), [index, id])
            if amount(all) == amount(count)
                && index.as_reference() == Some(&Reference::CountIndex)
                && id.as_text() == Some("id") =>
        {
            Expr::list([one])
        }
        (_, repetition, [id]) if id.as_text() == Some("id") => match repetition {
            Repetition::Enabled(condition) if *repetition != owner.repetition => {
                condition.clone().choose(Expr::list([one]), Expr::list([]))
            }
            Repetition::Once | Repetition::Enabled(_) => Expr::list([one]),
            Repetition::Count(_) => repeated(repetition, one),
            Repetition::ForEach(source) => for_each(source, one),
        },
        _ => return None,
    };
    Some((part, reference.clone(), list))
}

/// An inline egress rule would remove the two that Neutron gives each group.
fn is_better_apart(rule: &Resource, group: &Resource) -> bool {
    rule.body.get("direction").and_then(Expr::as_text) == Some("egress")
        && flag(group.body.get("delete_default_rules").cloned()).as_bool() == Some(false)
        && rule.body.get("protocol").is_some_and(|protocol| protocol.as_text().is_some_and(|name| !name.is_empty()))
        && !matches!(rule.repetition, Repetition::ForEach(_))
}

/// The keys only told the instances apart, so a map that was made to have some is not needed.
fn for_each(source: &Expr, one: Expr) -> Expr {
    let variable = |name: &str| Expr::from(Reference::Bound(name.to_owned()));
    let (each, key, value) = match &source.kind {
        ExprKind::For(each) if !each.grouped && each.key.is_some() => {
            (For { key: None, ..For::clone(each) }, each.key.clone().unwrap_or_else(Expr::null), each.value.clone())
        }
        // A set's keys are its items, and Heat builds equal items once or refuses them.
        ExprKind::Call(Function::ToSet, list) => {
            let list = list.first().unwrap_or(source).clone();
            let item = variable("item").typed(list.ty().item());
            (For::list("item", list, Expr::null()), item.clone(), item)
        }
        _ => (For::list("value", source.clone(), Expr::null()).indexed("key"), variable("key"), variable("value")),
    };
    let value = simplify(bind(one, &[(Reference::EachKey, key), (Reference::EachValue, value)]));
    let mut each = For { value, ..each };
    let body = Expr::list([each.value.clone()].into_iter().chain(each.filter.clone()));
    each.index = each.index.take().filter(|index| body.mentions(&Reference::Bound(index.clone())));
    Expr::from(each).at(source.span)
}
