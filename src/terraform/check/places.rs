//! Every expression of a module, with what its place allows and expects.

use crate::model::{
    Argument, Block, Body, BodyItem, Check, Dynamic, Expr, ExprKind, Item, Module, ModuleCall, Moment, Output,
    Provisioner, Repetition, Resource, StateChangeKind,
};

#[derive(Clone)]
pub struct Place<'a> {
    pub expr: &'a Expr,
    pub role: Role<'a>,
    pub setting: Setting<'a>,
}

/// What becomes of the value.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// A local takes it, or a provider, which alone knows the type.
    Any,
    Count,
    ForEach,
    /// The collection of a dynamic block.
    Collection,
    Condition,
    Message,
    Argument(&'a ModuleCall, &'a Argument),
    Output(&'a Output),
    /// An entry of `depends_on`.
    Awaited,
    /// Another address, which is not evaluated either.
    Address,
}

/// The names that mean something only in some places.
#[derive(Clone, Default)]
pub struct Setting<'a> {
    pub instance: Instance,
    pub own: Own,
    /// The dynamic blocks round it, the outermost first.
    pub dynamics: Vec<&'a Dynamic>,
    /// The data source of the `check` block round it.
    pub private: Option<&'a Resource>,
    /// Whether Terraform's validation may pass over it.
    pub is_dormant: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Instance {
    #[default]
    None,
    Counted,
    Keyed,
}

/// Whether there is a `self`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Own {
    #[default]
    Absent,
    Present,
    /// While an instance is destroyed, it sees nothing but itself.
    Alone,
}

#[derive(Default)]
struct Places<'a>(Vec<Place<'a>>);

pub fn places(module: &Module) -> Vec<Place<'_>> {
    let mut places = Places::default();
    let plain = Setting::default();
    for input in &module.inputs {
        places.checks(&input.validations, &plain);
    }
    for item in &module.items {
        match item {
            Item::Local(local) => places.add([&local.value], Role::Any, &plain),
            Item::Resource(resource) => places.resource(resource, &plain),
            Item::Call(call) => places.call(call),
            Item::Gap(_) => {}
        }
    }
    for output in &module.outputs {
        places.add([&output.value], Role::Output(output), &plain);
        places.add(&output.depends_on, Role::Awaited, &plain);
        places.checks(&output.preconditions, &plain);
    }
    for provider in &module.providers {
        let is_user = |item: &Item| match item {
            Item::Resource(resource) => resource.provider_name() == (&provider.name, provider.alias.as_deref()),
            other => matches!(other, Item::Call(_)),
        };
        let outer = Setting { is_dormant: !module.items.iter().any(is_user), ..plain.clone() };
        let inner = places.for_each(provider.for_each.as_ref(), &outer);
        places.body(&provider.body, &inner);
    }
    for group in &module.checks {
        group.data.iter().for_each(|data| places.resource(data, &plain));
        places.checks(&group.assertions, &Setting { private: group.data.as_ref(), ..plain.clone() });
    }
    let dormant = Setting { is_dormant: true, ..plain };
    for change in &module.state_changes {
        if let StateChangeKind::Import(import) = &change.kind {
            let inner = places.for_each(import.for_each.as_ref(), &dormant);
            places.add([&import.to], Role::Address, &inner);
            places.body(&import.body, &inner);
        }
    }
    places.0
}

impl<'a> Places<'a> {
    fn add(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, role: Role<'a>, setting: &Setting<'a>) {
        // Most arguments are plain values, in which nothing can be wrong.
        let is_plain = |expr: &&Expr| {
            matches!(role, Role::Any)
                && matches!(expr.kind, ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_))
        };
        self.0.extend(exprs.into_iter().filter(|expr| !is_plain(expr)).map(|expr| Place {
            expr,
            role,
            setting: setting.clone(),
        }));
    }

    fn checks(&mut self, checks: &'a [Check], setting: &Setting<'a>) {
        self.add(checks.iter().map(|check| &check.condition), Role::Condition, setting);
        self.add(checks.iter().map(|check| &check.message), Role::Message, setting);
    }

    /// Gives the setting of what is repeated.
    fn repetition(&mut self, repetition: &'a Repetition, outer: &Setting<'a>) -> Setting<'a> {
        let (role, instance) = match repetition {
            Repetition::Once | Repetition::Enabled(_) => (Role::Condition, Instance::None),
            Repetition::Count(_) => (Role::Count, Instance::Counted),
            Repetition::ForEach(_) => (Role::ForEach, Instance::Keyed),
        };
        self.add(repetition.expressions(), role, outer);
        Setting { instance, ..outer.clone() }
    }

    fn for_each(&mut self, collection: Option<&'a Expr>, outer: &Setting<'a>) -> Setting<'a> {
        self.add(collection, Role::Collection, outer);
        Setting { instance: if collection.is_some() { Instance::Keyed } else { Instance::None }, ..outer.clone() }
    }

    fn resource(&mut self, resource: &'a Resource, outer: &Setting<'a>) {
        let inner = self.repetition(&resource.repetition, outer);
        self.add(resource.provider.iter().filter_map(|name| name.key.as_deref()), Role::Any, &inner);
        self.body(&resource.body, &inner);
        self.add(&resource.depends_on, Role::Awaited, outer);
        self.add(&resource.lifecycle.replace_triggered_by, Role::Address, &inner);
        self.checks(&resource.lifecycle.preconditions, &inner);
        let with = |own: Own| Setting { own, ..inner.clone() };
        self.checks(&resource.lifecycle.postconditions, &with(Own::Present));

        let own =
            |provisioner: &Provisioner| if provisioner.when == Moment::Destroy { Own::Alone } else { Own::Present };
        for provisioner in &resource.provisioners {
            provisioner.connection.iter().for_each(|block| self.body(&block.body, &with(own(provisioner))));
            self.body(&provisioner.body, &with(own(provisioner)));
        }
        if let Some(block) = &resource.connection {
            let strictest = resource.provisioners.iter().map(own).find(|own| *own == Own::Alone);
            let is_dormant = resource.provisioners.is_empty();
            self.body(&block.body, &Setting { is_dormant, ..with(strictest.unwrap_or(Own::Present)) });
        }
    }

    fn call(&mut self, call: &'a ModuleCall) {
        let outer = Setting::default();
        let inner = self.repetition(&call.repetition, &outer);
        self.add(call.providers.iter().filter_map(|passed| passed.outer.key.as_deref()), Role::Any, &inner);
        self.add(&call.depends_on, Role::Awaited, &outer);
        for argument in &call.arguments {
            self.add([&argument.value], Role::Argument(call, argument), &inner);
        }
    }

    fn body(&mut self, body: &'a Body, setting: &Setting<'a>) {
        for item in &body.0 {
            match item {
                BodyItem::Argument(argument) => self.add([&argument.value], Role::Any, setting),
                BodyItem::Block(block) => self.block(block, setting),
            }
        }
    }

    fn block(&mut self, block: &'a Block, outer: &Setting<'a>) {
        let mut inner = outer.clone();
        if let Some(dynamic) = &block.dynamic {
            self.add([&dynamic.for_each], Role::Collection, outer);
            inner.dynamics.push(dynamic);
        }
        self.add(&block.labels, Role::Any, &inner);
        self.body(&block.body, &inner);
    }
}
