//! Questions about how the resources of one module refer to one another.

use crate::maps::HashMap;
use crate::model::{Address, Body, Expr, ExprKind, Item, Mode, Module, Reference, Repetition, Resource};

/// A module, indexed so that no question has to go through all of it.
pub struct View<'a> {
    pub whole: &'a Module,
    by_address: HashMap<&'a Address, &'a Resource>,
    built: HashMap<&'a str, Vec<&'a Resource>>,
    /// The built resources whose arguments or blocks read each.
    readers: HashMap<&'a Address, Vec<&'a Resource>>,
}

impl<'a> View<'a> {
    pub fn of(whole: &'a Module) -> Self {
        let (by_address, built, readers) = Default::default();
        let mut view = Self { whole, by_address, built, readers };
        for resource in resources(whole) {
            view.by_address.entry(&resource.address).or_insert(resource);
        }
        for resource in resources(whole).filter(|each| each.address.mode == Mode::Managed) {
            view.built.entry(&resource.address.type_name).or_default().push(resource);
            for read in resource.body.expressions().into_iter().flat_map(Expr::references) {
                let Reference::Resource(read) = read else { continue };
                let readers = view.readers.entry(read).or_default();
                if readers.last().is_none_or(|last| last.address != resource.address) {
                    readers.push(resource);
                }
            }
        }
        view
    }

    /// The resources of one type that the module builds.
    pub fn built(&self, type_name: &str) -> &[&'a Resource] {
        self.built.get(type_name).map_or(&[], Vec::as_slice)
    }

    /// The resource that `expr` is read from.
    pub fn target(&self, expr: &Expr) -> Option<&'a Resource> {
        self.by_address.get(address_in(expr)?).copied()
    }

    /// The resource that `expr` reads, if each instance of `holder` reads one of its own. Then an expression of either
    /// means the same in the other.
    pub fn paired(&self, holder: &Resource, expr: &Expr) -> Option<&'a Resource> {
        let found = self.target(expr).filter(|found| found.repetition == holder.repetition)?;
        let own = instance(found);
        let first = is_optional(&found.repetition).then(|| whole(&found.address).index(Expr::integer(0)));
        let mut steps = std::iter::successors(Some(expr), |step| step.parts().first().copied());
        steps.any(|step| *step == own || Some(step) == first.as_ref()).then_some(found)
    }

    /// The resources of a type that read `resource` anywhere in their bodies.
    pub fn readers(&self, type_name: &str, resource: &Resource) -> Vec<&'a Resource> {
        let all = self.readers.get(&resource.address).into_iter().flatten().copied();
        all.filter(|each| each.address.type_name == type_name).collect()
    }

    /// The resources of a type whose argument reads `resource`.
    pub fn referrers(&self, type_name: &str, argument: &str, resource: &Resource) -> Vec<&'a Resource> {
        let wanted = Reference::Resource(resource.address.clone());
        let mut found = self.readers(type_name, resource);
        found.retain(|each| each.body.get(argument).is_some_and(|value| value.mentions(&wanted)));
        found
    }
}

pub fn resources(module: &Module) -> impl Iterator<Item = &Resource> {
    let items = module.items.iter().chain(&module.lookups);
    items.filter_map(Item::as_resource)
}

pub fn address_in(expr: &Expr) -> Option<&Address> {
    if let Reference::Resource(address) = expr.root_reference()? { Some(address) } else { None }
}

pub fn whole(address: &Address) -> Expr {
    Reference::Resource(address.clone()).into()
}

/// `count.index` or `each.key`.
pub fn own_key(repetition: &Repetition) -> Option<Reference> {
    match repetition {
        Repetition::Once | Repetition::Enabled(_) => None,
        Repetition::Count(_) => Some(Reference::CountIndex),
        Repetition::ForEach(_) => Some(Reference::EachKey),
    }
}

/// One instance, as it is named from a resource that repeats in the same way.
pub fn instance(resource: &Resource) -> Expr {
    own_key(&resource.repetition).into_iter().fold(whole(&resource.address), |all, key| all.index(key.into()))
}

/// Whether it is `count = condition ? 1 : 0`.
fn is_optional(repetition: &Repetition) -> bool {
    let Repetition::Count(Expr { kind: ExprKind::Conditional(_, then, otherwise), .. }) = repetition else {
        return false;
    };
    [then, otherwise].iter().all(|count| matches!(count.as_integer(), Some(0 | 1)))
}

/// The instance that `expr` is an attribute of, if it has this type.
pub fn owner(expr: &Expr, type_name: &str) -> Option<Expr> {
    let ExprKind::Attribute(base, _) = &expr.kind else { return None };
    let all = if let ExprKind::Index(all, _) = &base.kind { all } else { base };
    let is_instance = all.as_reference().is_some() && address_in(all)?.type_name == type_name;
    is_instance.then(|| Expr::clone(base))
}

/// Leaves out the arguments that have no value.
pub fn body<const N: usize>(arguments: [(&str, Option<Expr>); N]) -> Body {
    let mut body = Body::default();
    for (name, value) in arguments {
        body.set(name, value.unwrap_or_else(Expr::null));
    }
    body
}

/// `server.nics[place].field`, of a neutral server.
pub fn nic_field(server: &Expr, place: usize, field: &str) -> Expr {
    server.clone().attribute("nics").index(Expr::integer(place as i128)).attribute(field)
}
