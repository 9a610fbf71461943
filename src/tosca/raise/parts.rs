//! The resources that AOS has as properties of another's node.

use std::rc::Rc;

use super::conditions::conjuncts;
use super::conversion::is_blank_test;
use super::fields::Fields;
use super::scope::Scope;
use crate::diagnostics::Code;
use crate::model::{Expr, Item, Reference, Repetition, Resource};
use crate::raising::Raising;
use crate::raising::guards::assuming;
use crate::raising::lookup::chain;

pub const SERVER: &str = "huaweicloud_compute_instance";
pub const SERVER_ADDRESS: &str = "huaweicloud_compute_eip_associate";
pub const PORT_ADDRESS: &str = "huaweicloud_vpc_eip_associate";
pub const NAMESPACE: &str = "huaweicloud_cce_namespace";
pub const PRIVILEGE: &str = "huaweicloud_rds_mysql_database_privilege";
pub const PROTECTION: &str = "huaweicloud_hss_host_protection";

/// A part's type, the argument that names its owner, the owner's type, and the attribute that is read of it.
const PARTS: [(&str, &str, &str, &str); 8] = [
    ("huaweicloud_compute_volume_attach", "instance_id", SERVER, "id"),
    (SERVER_ADDRESS, "instance_id", SERVER, "id"),
    (PORT_ADDRESS, "port_id", SERVER, "network.0.port"),
    (PORT_ADDRESS, "port_id", "huaweicloud_lb_loadbalancer", "vip_port_id"),
    (NAMESPACE, "cluster_id", "huaweicloud_cce_cluster", "id"),
    (PRIVILEGE, "users.0.name", "huaweicloud_rds_mysql_account", "name"),
    (PROTECTION, "quota_id", "huaweicloud_hss_quota", "id"),
    ("huaweicloud_identity_group_role_assignment", "group_id", "huaweicloud_identity_group", "id"),
];

pub fn is_part(type_name: &str) -> bool {
    PARTS.iter().any(|(part, ..)| *part == type_name)
}

/// Keys as a path such as `db.0.port`.
pub fn dotted(keys: &[Expr]) -> Option<String> {
    let names = keys.iter().map(|key| Some(Expr::template([key.clone()]).as_text()?.to_owned()));
    Some(names.collect::<Option<Vec<_>>>()?.join("."))
}

/// What a resource sets at a path such as `db.0.port`.
pub fn argument_at(resource: &Resource, path: &str) -> Option<Expr> {
    let mut names = path.split('.');
    let first = resource.body.get(names.next()?)?.clone();
    names.try_fold(first, |value, name| match name.parse::<usize>() {
        Ok(place) => value.as_list()?.get(place).cloned(),
        Err(_) => Some(value.entry(name)?.value.clone()),
    })
}

/// The owner, the index of its instance, and the argument that names it.
fn owner(part: &Resource) -> Option<(Reference, Option<Expr>, &'static str)> {
    PARTS.iter().filter(|(own, ..)| *own == part.address.type_name).find_map(|(_, argument, owner, attribute)| {
        let mut value = argument_at(part, argument)?;
        if let Repetition::Enabled(condition) = &part.repetition {
            value = conjuncts(condition).into_iter().fold(value, |value, test| assuming(value, test, true));
        }
        let (start, mut keys) = chain(&value);
        let member = keys.first().is_some_and(|key| key.as_text().is_none()).then(|| keys.remove(0));
        let reference =
            start.as_reference().filter(|read| matches!(read, Reference::Resource(it) if it.type_name == *owner))?;
        (dotted(&keys)? == *attribute).then(|| (reference.clone(), member, *argument))
    })
}

/// Whether each instance of the owner has this part, and all have the same.
pub fn follows_group(part: &Resource) -> bool {
    let indexes =
        part.body.expressions().into_iter().flat_map(Expr::references).filter(|read| **read == Reference::CountIndex);
    indexes.count() == 1 && owner(part).is_some_and(|(_, member, _)| member == Some(Reference::CountIndex.into()))
}

/// The resources that must be written out instance by instance for their parts' sake.
pub fn singled(items: &[Item]) -> Vec<Reference> {
    let repetition =
        |own: &Reference| items.iter().find(|item| item.reference().as_ref() == Some(own)).map(Item::repetition);
    let parts = items.iter().filter_map(Item::as_resource);
    let parts = parts.filter(|part| is_part(&part.address.type_name) && part.address.type_name != PROTECTION);
    let parts = parts.filter(|part| {
        !follows_group(part) || owner(part).is_none_or(|(own, ..)| repetition(&own) != Some(&part.repetition))
    });
    let is_server = |read: &&Reference| matches!(read, Reference::Resource(address) if address.type_name == SERVER);
    parts.flat_map(|part| part.body.expressions()).flat_map(Expr::references).filter(is_server).cloned().collect()
}

impl Scope<'_> {
    /// Whether the resource has a place in another's node.
    pub fn find_owner(&mut self, part: &Resource) -> bool {
        let Some((owner, member, _)) = owner(part) else { return false };
        let is_for_all =
            member.is_none_or(|member| member.as_reference().is_some() || part.address.type_name == PROTECTION);
        if is_for_all {
            self.owners.insert(Reference::Resource(part.address.clone()), owner);
        }
        is_for_all
    }

    /// The arguments of the owner's parts of one type, without that which names it. AOS leaves a part out whose `key`
    /// is blank, and any other condition is settled now.
    pub fn parts(&mut self, owner: &Resource, type_name: &str, key: &str) -> Vec<Fields> {
        let own = Reference::Resource(owner.address.clone());
        let parts =
            self.owners.iter().filter(|(_, owner)| **owner == own).filter_map(|(part, _)| self.resources.get(part));
        let parts: Vec<Rc<Resource>> = parts.filter(|part| part.address.type_name == type_name).cloned().collect();
        let granted =
            if let Repetition::Enabled(condition) = &owner.repetition { conjuncts(condition) } else { Vec::new() };
        let mut found = Vec::new();
        for part in parts {
            let mut fields = Fields::of(&part);
            self::owner(&part).map(|(.., argument)| fields.take(self, &argument.replace(".0.", ".")));
            if let Repetition::Enabled(condition) = &part.repetition {
                let key = part.body.get(key).cloned().unwrap_or_else(Expr::null);
                let is_blank = |test: &&Expr| key.descendants().any(|value| is_blank_test(test, value));
                let open = conjuncts(condition).into_iter().filter(|test| !granted.contains(test) && !is_blank(test));
                if !self.is_so(&open.cloned().fold(Expr::bool(true), Expr::and).at(condition.span)) {
                    continue;
                }
            }
            if let Repetition::ForEach(source) = &part.repetition {
                fields
                    .put("for_each", granted.iter().fold(source.clone(), |source, test| assuming(source, test, true)));
            }
            self.waits.extend(part.depends_on.iter().filter_map(Expr::root_reference).cloned());
            found.push(fields);
        }
        found
    }

    /// Settles a condition that has no place in the blueprint.
    pub fn is_so(&mut self, test: &Expr) -> bool {
        self.holds(test).unwrap_or_else(|| {
            let cause = "AOS cannot make this part of a node depend on a condition, and its outcome is not known";
            self.lose(Code::UnsupportedValue, test.span, cause, "give values to the variables that it reads");
            true
        })
    }
}
