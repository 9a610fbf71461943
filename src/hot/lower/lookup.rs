//! Data sources, each read only when and as often as its users need it.

use super::frame::{Frame, Loop};
use super::instances::Instances;
use super::scope::Scope;
use crate::diagnostics::{Code, Span};
use crate::lowering::names::Names;
use crate::model::{
    Address, Body, Comments, Expr, ExprKind, For, Function, Item, Local, Mode, Reference, Repetition, Resource, Type,
    Value,
};

impl Scope<'_> {
    /// Refers to the object that a data source with these arguments finds. Equal look-ups are made once.
    pub fn lookup(&mut self, type_name: &str, wanted: &str, arguments: Vec<(&str, Expr)>) -> Expr {
        let guard = self.frame.guard();
        let varying: Vec<&Expr> = arguments.iter().map(|(_, value)| value).chain([&guard]).collect();
        if varying.iter().any(|value| value.has_gap()) {
            return Expr::gap();
        }
        let loops = self.frame.loops_over(&varying);
        let body = |change: &dyn Fn(Expr) -> Expr| {
            let mut body = Body::default();
            arguments.iter().for_each(|(name, value)| body.set(name, change(value.clone()).uncommented()));
            body
        };
        let needed = match &self.frame.instances {
            Instances::When(condition) => condition.clone(),
            Instances::Counted(size) => match &size.kind {
                ExprKind::Conditional(condition, _, none) if none.as_integer() == Some(0) => Expr::clone(condition),
                _ => self.group_has_members(),
            },
            Instances::Named(_) => self.group_has_members(),
            Instances::One => Expr::bool(true),
        };
        match loops.as_slice() {
            [] => {
                let body = body(&|value| value);
                let always = self.find_lookup(type_name, &Repetition::Once, &body).is_some();
                let instances = if always { Instances::One } else { Instances::One.only_if(needed.and(guard)) };
                instances.current(self.add_lookup(type_name, wanted, instances.repetition(), body))
            }
            [each] if Some(&each.key) == self.frame.instances.key().as_ref() && !each.varies(&guard) => {
                let instances = self.frame.instances.only_if(guard);
                instances.current(self.add_lookup(type_name, wanted, instances.repetition(), body(&|value| value)))
            }
            [each] => {
                let for_each = keyed(each, needed.and(guard));
                let inner = Loop::for_each(for_each.clone());
                let body = body(&|value| each.rebind(value, &inner.key, &inner.value));
                Expr::from(self.add_lookup(type_name, wanted, Repetition::ForEach(for_each), body))
                    .index(each.key.clone())
            }
            _ => self.lose(
                Code::NameOrId,
                varying.iter().fold(Span::NONE, |span, value| span.or(value.span)),
                "this look-up differs for each member of a group and for each item of a list",
                "move the member into a nested template",
            ),
        }
    }

    /// An empty group looks nothing up in Heat, so its parameters may be left empty.
    fn group_has_members(&self) -> Expr {
        let has_members = self.frame.instances.condition();
        let outside = Frame::new("", "", Span::NONE);
        let is_ever_empty = self.known.values(&has_members, &outside).contains(&Value::Bool(false));
        if is_ever_empty { has_members } else { Expr::bool(true) }
    }

    fn lookup_resources(&self) -> impl Iterator<Item = &Resource> {
        self.lookups.iter().filter_map(Item::as_resource)
    }

    fn find_lookup(&self, type_name: &str, repetition: &Repetition, body: &Body) -> Option<Reference> {
        self.lookup_resources()
            .find(|known| {
                known.address.type_name == type_name && known.repetition == *repetition && known.body == *body
            })
            .map(|known| Reference::Resource(known.address.clone()))
    }

    fn add_lookup(&mut self, type_name: &str, wanted: &str, repetition: Repetition, body: Body) -> Reference {
        if let Some(known) = self.find_lookup(type_name, &repetition, &body) {
            return known;
        }
        let mut labels = Names::default();
        for known in self.lookup_resources().filter(|known| known.address.type_name == type_name) {
            labels.claim(&known.address.label);
        }
        let address = Address::new(Mode::Data, type_name, labels.claim(wanted));
        self.lookups.push(Item::Resource(Resource {
            repetition,
            body,
            ..Resource::new(address.clone(), self.frame.span)
        }));
        Reference::Resource(address)
    }

    /// A local among the look-ups, made once. These stand before the data sources.
    pub fn lookup_local(&mut self, wanted: &str, value: Expr) -> Expr {
        let ty = value.ty();
        let locals = || self.lookups.iter().map_while(Item::as_local);
        if let Some(known) = locals().find(|known| known.value == value) {
            return Expr::from(Reference::Local(known.name.clone())).typed(ty);
        }
        let place = locals().count();
        let name = self.names.claim(wanted);
        let comments = if place == 0 { vec!["These values are a name or an id.".to_owned()] } else { Vec::new() };
        self.known.define(&Reference::Local(name.clone()), &value);
        self.lookups.insert(
            place,
            Item::Local(Local { name: name.clone(), value, comments: Comments::from(comments), span: Span::NONE }),
        );
        Expr::from(Reference::Local(name)).typed(ty)
    }

    /// The project that the provider is signed in to.
    pub fn project_id(&mut self) -> Expr {
        self.auth_scope().attribute("project_id").typed(Type::Id)
    }

    /// Who the provider is signed in as, and to what.
    pub fn auth_scope(&mut self) -> Expr {
        let mut body = Body::default();
        body.set("name", Expr::text("current"));
        self.add_lookup("openstack_identity_auth_scope_v3", "current", Repetition::Once, body).into()
    }

    /// A UUID that Heat would have drawn, kept in the state from the first run on.
    pub fn random_id(&mut self, label: &str) -> Expr {
        let address = Address::new(Mode::Managed, "random_uuid", label);
        if !self.lookup_resources().any(|known| known.address == address) {
            self.lookups.push(Item::Resource(Resource::new(address.clone(), self.frame.span)));
        }
        Expr::from(Reference::Resource(address)).attribute("result").typed(Type::Text)
    }
}

/// The turns of a loop in which `needed` holds, as a `for_each` with the loop's keys.
fn keyed(each: &Loop, needed: Expr) -> Expr {
    let is_keyed = matches!(&each.source.kind, ExprKind::Call(Function::ToSet, _))
        || matches!(each.source.ty(), Type::Map(_) | Type::Object(_));
    if is_keyed && needed.as_bool() == Some(true) {
        return each.source.clone();
    }
    let key = Some(Expr::bound("key", Type::Any));
    For { key, source: each.source.clone(), ..each.collect(each.value.clone(), needed).indexed("key") }.into()
}
