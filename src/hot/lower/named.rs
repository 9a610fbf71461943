//! The resources that a template always builds under a name of its author's.

use crate::catalog::{self, Object};
use crate::hot::template::{Kind, Template};
use crate::maps::HashMap;
use crate::model::Expr;

/// Their places in the template, by the provider's type and the name. A computed name is `None`.
pub struct Named<'a>(HashMap<(&'static str, Option<&'a str>), Vec<usize>>);

impl<'a> Named<'a> {
    pub fn of(template: &'a Template) -> Self {
        let mut named = HashMap::<_, Vec<_>>::default();
        for (place, resource) in template.resources.values().enumerate() {
            if let Some(name) = resource.definition.properties.entry("name")
                && resource.condition.is_none()
                && resource.external_id.is_none()
                && let Kind::Builtin(ty) = resource.definition.kind
                && let Some(mapping) = catalog::mapping(ty.name)
            {
                named.entry((mapping.provider, name.value.as_text())).or_default().push(place);
            }
        }
        Self(named)
    }

    /// The places of the objects that may have this name, in order.
    pub fn candidates(&self, object: &Object, name: &Expr) -> std::vec::IntoIter<usize> {
        let names = [None].into_iter().chain(name.as_text().map(Some));
        let mut places: Vec<_> =
            names.filter_map(|name| self.0.get(&(object.resource, name))).flatten().copied().collect();
        places.sort_unstable();
        places.into_iter()
    }
}
