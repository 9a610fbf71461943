//! Keeps account of which instance has taken which object, so that nothing of Heat's goes unnoticed.

use std::collections::BTreeMap;

use super::find::{Cloud, unmanaged_rules};
use super::names::{self, Name};
use super::owners::{Owner, Owners, Role};
use crate::catalog::objects::SECURITY_GROUP;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::engine::InstanceAddress;
use crate::engine::state::State;
use crate::maps::{HashMap, HashSet};
use crate::provider::Attributes;

/// An instance that belongs to a live resource.
pub struct Claim {
    /// A place among the owners.
    pub owner: usize,
    /// `None` if the cloud lacks the object.
    pub id: Option<String>,
    /// The name that the conversion gives it.
    pub name: Option<String>,
    pub keeps_default_rules: bool,
}

#[derive(Default)]
pub struct Claims(pub BTreeMap<InstanceAddress, Claim>);

impl Claims {
    /// The addresses of each owner's instances, by its place.
    pub fn addresses(&self) -> HashMap<usize, Vec<String>> {
        let mut all: HashMap<_, Vec<_>> = HashMap::default();
        self.0.iter().for_each(|(address, claim)| all.entry(claim.owner).or_default().push(address.to_string()));
        all
    }

    /// What Heat has and Terraform would not, and what Terraform would have twice.
    pub fn audit(&self, owners: &Owners) -> Vec<Diagnostic> {
        let addresses = self.addresses();
        let each = owners.all.iter().enumerate().filter(|(place, _)| !addresses.contains_key(place));
        let mut found: Vec<_> = each.filter_map(|(_, owner)| unclaimed(owner)).collect();
        let mut takers = HashMap::default();
        // Equal random values are no shared object.
        for (address, claim) in
            self.0.iter().filter(|(address, _)| address.resource.type_name.starts_with("openstack_"))
        {
            let Some(id) = &claim.id else { continue };
            if let Some(first) = takers.insert((&address.resource.type_name, id), address) {
                let cause = format!("`{first}` and `{address}` are one object in the cloud");
                let span = owners.all.get(claim.owner).map_or(Span::NONE, |owner| owner.span);
                found.push(
                    Diagnostic::error(Code::NotAdopted, span, cause).cure("update the stack to have only one of them"),
                );
            }
        }
        found
    }

    /// Rules that someone has added to the stack's groups. No plan would ever show them.
    pub fn foreign_rules(&self, owners: &Owners, cloud: &Cloud) -> Vec<Diagnostic> {
        let managed: HashSet<_> = self.0.values().filter_map(|claim| claim.id.as_deref()).collect();
        let mut found = Vec::new();
        for (address, claim) in self.0.iter().filter(|(own, _)| own.resource.type_name == SECURITY_GROUP.resource) {
            let (Some(id), Some(owner)) = (&claim.id, owners.all.get(claim.owner)) else { continue };
            match unmanaged_rules(cloud, id, claim.keeps_default_rules, &managed) {
                Ok(rules) => found.extend(rules.iter().map(|rule| {
                    let cause = format!(
                        "`{address}` has the rule {rule}, which is not in the template, and no plan will show it"
                    );
                    Diagnostic::warning(Code::Unmanaged, owner.span, cause).cure("delete the rule, or import it")
                })),
                Err(error) => found.push(Diagnostic::error(Code::NotRun, owner.span, error.to_string())),
            }
        }
        found
    }

    /// The names that Heat made up, as the state has them.
    pub fn names(&self, owners: &Owners, state: &State) -> Vec<Name> {
        let name = |(address, claim): (&InstanceAddress, &Claim)| {
            let Attributes::Json(attributes) = &state.objects.get(&address.current())?.stored.attributes else {
                return None;
            };
            let attributes: serde_json::Value = serde_json::from_str(attributes.get()).ok()?;
            let (live, converted) = (attributes.get("name")?.as_str().unwrap_or_default(), claim.name.as_deref()?);
            names::of_object(owners.all.get(claim.owner)?, &address.resource.label, live, converted)
        };
        self.0.iter().filter_map(name).collect()
    }
}

fn unclaimed(owner: &Owner) -> Option<Diagnostic> {
    let Owner { name, heat_type, stack_name, span, .. } = owner;
    let subject = format!("the resource `{name}` ({heat_type}) of the stack `{stack_name}`");
    match owner.role {
        Role::Bodiless | Role::Stack => None,
        Role::Dropped => {
            let id = owner.physical_id.as_deref().unwrap_or_default();
            let cause = format!("a stand-in leaves out {subject}, so after the release nothing manages its object");
            Some(Diagnostic::warning(Code::Unmanaged, *span, cause).cure(format!("delete {id} by hand then")))
        }
        Role::Managed(_) | Role::Stray => {
            let cause = format!("Heat has {subject}, and nothing in the conversion stands for it");
            let cure = "update the stack with its own template, so that the two agree, and adopt it again";
            Some(Diagnostic::error(Code::NotAdopted, *span, cause).cure(cure))
        }
    }
}
