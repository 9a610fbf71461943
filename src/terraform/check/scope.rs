//! What the names of one module stand for while it is checked.

use std::rc::Rc;

use crate::diagnostics::Span;
use crate::diagnostics::cycles::{Link, knots};
use crate::eval::{self, Allowance, Failure, Val};
use crate::maps::HashMap;
use crate::model::{Expr, Folder, Input, Item, Module, Reference, Sensitivity, Type};

/// Whatever a provider or another module gives is unknown, and may have any type.
#[derive(Clone)]
pub struct Scope {
    declared: Rc<HashMap<Reference, Val>>,
    /// The innermost last.
    bound: Vec<(Reference, Val)>,
    allowance: Rc<Allowance>,
}

impl Scope {
    /// An input for which `value_of` has nothing is an unknown of its type.
    pub fn of(module: &Module, allowance: Rc<Allowance>, value_of: impl Fn(&Input) -> Option<Val>) -> Self {
        let mut declared = HashMap::default();
        for input in &module.inputs {
            let value = value_of(input).unwrap_or_else(|| Val::anonymous(&input.ty));
            declared.insert(Reference::Input(input.name.clone()), marked(value, input));
        }
        declared.extend(module.home.iter().map(|home| (Reference::Path(Folder::Module), Val::text(&home.path))));
        declared.insert(Reference::Path(Folder::Root), Val::text("."));
        declared.insert(Reference::CountIndex, Val::anonymous(&Type::Number));
        for text in [Reference::EachKey, Reference::Workspace, Reference::Path(Folder::Working)] {
            declared.insert(text, Val::anonymous(&Type::Text));
        }

        let mut scope = Self { declared: Rc::new(declared), bound: Vec::new(), allowance };
        for (name, expr) in locals_in_order(module) {
            // A local that fails is reported once, at its own place, and is unknown to its users.
            if let Some(value) = scope.value(expr) {
                Rc::make_mut(&mut scope.declared).insert(Reference::Local(name.to_owned()), value);
            }
        }
        scope
    }

    pub fn value(&self, expr: &Expr) -> Option<Val> {
        eval::compute(expr, self).ok()
    }

    pub fn with(&self, name: Reference, value: Val) -> Self {
        let mut inner = self.clone();
        inner.bound.push((name, value));
        inner
    }

    /// Any key and any item of a collection; `None` if it plainly has none.
    pub fn any_element(&self, collection: &Expr) -> Option<[Val; 2]> {
        let value = self.value(collection).unwrap_or_else(|| Val::anonymous(&Type::Any));
        if value.as_items().is_some_and(<[_]>::is_empty) || value.as_entries().is_some_and(|all| all.is_empty()) {
            return None;
        }
        let types = match value.ty() {
            Type::List(item) => [Type::Number, Type::clone(&item)],
            Type::Map(item) => [Type::Text, Type::clone(&item)],
            Type::Set(item) => [Type::clone(&item), Type::clone(&item)],
            _ => [Type::Any, Type::Any],
        };
        Some(types.map(|ty| Val::anonymous(&ty).sensitive_if(value.is_sensitive())))
    }
}

impl eval::Scope for Scope {
    fn allowance(&self) -> Option<&Allowance> {
        Some(&self.allowance)
    }

    fn lookup(&self, reference: &Reference, _: Span) -> Result<Val, Failure> {
        let bound = self.bound.iter().rfind(|(name, _)| name == reference).map(|(_, value)| value);
        Ok(bound.or(self.declared.get(reference)).cloned().unwrap_or_else(|| Val::anonymous(&Type::Any)))
    }
}

pub fn marked(value: Val, input: &Input) -> Val {
    value.sensitive_if(input.sensitivity == Sensitivity::Secret)
}

/// Each after those that it reads, as far as cycles allow.
fn locals_in_order(module: &Module) -> Vec<(&str, &Expr)> {
    let locals = module.items.iter().filter_map(Item::as_local);
    let mut links = Vec::new();
    for local in locals.clone() {
        for reference in local.value.references() {
            if let Reference::Local(to) = reference {
                links.push(Link { from: &local.name, to, span: local.span });
            }
        }
    }
    let values: HashMap<_, _> = locals.clone().map(|local| (local.name.as_str(), &local.value)).collect();
    let names = knots(locals.map(|local| &local.name), &links).into_iter().flat_map(|knot| knot.names);
    names.filter_map(|name| Some((name, *values.get(name)?))).collect()
}
