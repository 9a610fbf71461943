//! One resource on its way through a table.

use super::exports::Exports;
use super::inputs::Inputs;
use super::kind::Kind;
use super::map::Map;
use super::view::{self, View};
use super::{Cloud, modules};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, StandIn};
use crate::maps::HashSet;
use crate::model::{
    Address, Body, BodyItem, Comments, Expr, ExprKind, Item, Local, Mode, Reference, Repetition, Resource, Stack, Type,
};

/// Attributes of a source's servers and subnets that only hooks read. No template can spell them.
pub const FIRST_PORT: &str = "first port";
pub const FIRST_NETWORK: &str = "first network";
pub const SUBNET_ID: &str = "subnet id";

/// What all the resources of one move share.
pub struct Work<'a> {
    pub to: Cloud,
    pub inputs: Inputs,
    pub diagnostics: &'a mut Diagnostics,
    pub has_modules: bool,
    pub exposure: Exposure,
}

/// How much of the stack has public addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    Nothing,
    Some,
    EveryServer,
}

impl<'a> Work<'a> {
    pub fn new(stack: &Stack, to: Cloud, map: Map, diagnostics: &'a mut Diagnostics) -> Self {
        let (inputs, has_modules) = (Inputs::new(stack, to, map), !stack.modules.is_empty());
        Self { to, inputs, diagnostics, has_modules, exposure: Exposure::Nothing }
    }

    /// Looks at the stack once it is neutral.
    pub fn survey(&mut self, stack: &Stack) {
        let binding = Kind::Binding.type_name();
        let is_public = |module: &View| {
            module.built(&Kind::Server.type_name()).iter().all(|server| {
                let bindings = module.referrers(&binding, "port", server);
                bindings.iter().any(|each| each.repetition == server.repetition)
            })
        };
        let is_binding = |each: &Resource| each.address.mode == Mode::Managed && each.address.type_name == binding;
        self.exposure = match modules(stack).flat_map(view::resources).any(is_binding) {
            false => Exposure::Nothing,
            true if modules(stack).all(|module| is_public(&View::of(module))) => Exposure::EveryServer,
            true => Exposure::Some,
        };
    }
}

/// What a module's drafts have made so far.
#[derive(Default)]
pub struct Yard {
    pub taken: HashSet<Address>,
    /// Resources that several drafts may need.
    pub shared: Vec<Resource>,
}

impl Yard {
    pub fn claim(&mut self, mode: Mode, type_name: &str, wanted: &str) -> Address {
        let mut address = Address::new(mode, type_name, wanted);
        let mut number = 1;
        while !self.taken.insert(address.clone()) {
            number += 1;
            address = address.with_label(format!("{wanted}_{number}"));
        }
        address
    }
}

pub struct Draft<'a, 'w> {
    /// As it was before this pass, like `source`.
    pub module: &'a View<'a>,
    pub source: &'a Resource,
    pub kind: Kind,
    /// The source's arguments that nothing has taken yet.
    pub left: Body,
    pub main: Resource,
    pub fate: Fate,
    /// Further resources that the source becomes.
    pub companions: Vec<Resource>,
    pub locals: Vec<Local>,
    pub exports: Exports,
    pub yard: &'a mut Yard,
    pub work: &'a mut Work<'w>,
}

pub enum Fate {
    Kept,
    /// `main` is not built. The old resource at this address, if any, stands for it.
    Dissolved(Option<Address>),
}

/// Takes an argument, with its comments and its place.
pub fn take(body: &mut Body, name: &str) -> Option<Expr> {
    let place = body.0.iter().position(|item| matches!(item, BodyItem::Argument(each) if each.name == name))?;
    let BodyItem::Argument(argument) = body.0.remove(place) else { return None };
    let span = argument.value.span.or(argument.span);
    Some(argument.value.commented(argument.comments).at(span)).filter(|value| !value.is_null())
}

impl<'a> Draft<'a, '_> {
    pub fn cloud(&self) -> &'static str {
        self.work.to.title()
    }

    pub fn label(&self) -> &'a str {
        &self.source.address.label
    }

    pub fn take(&mut self, name: &str) -> Option<Expr> {
        take(&mut self.left, name)
    }

    pub fn take_blocks(&mut self, name: &str) -> Vec<Body> {
        let mut left = std::mem::take(&mut self.left);
        let blocks = self.blocks_from(&mut left, name);
        self.left = left;
        blocks
    }

    pub fn blocks_from(&mut self, body: &mut Body, name: &str) -> Vec<Body> {
        let mut bodies = Vec::new();
        for item in body.0.extract_if(.., |item| matches!(item, BodyItem::Block(block) if block.name == name)) {
            match item {
                BodyItem::Block(block) if block.dynamic.is_some() => {
                    let cause = format!("the `{name}` blocks are computed, and each must be in view to change cloud");
                    self.lose(block.span, cause, "write them out one by one");
                }
                BodyItem::Block(block) => bodies.push(block.body),
                BodyItem::Argument(_) => {}
            }
        }
        bodies
    }

    pub fn has(&self, name: &str) -> bool {
        self.main.body.get(name).is_some()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Option<Expr>>) {
        self.main.body.set_before_blocks(name, value.into().unwrap_or_else(Expr::null));
    }

    /// Gives an argument a value if it has none.
    pub fn fill(&mut self, name: &str, value: impl FnOnce(&mut Self) -> Expr) {
        if self.main.body.get(name).is_none_or(Expr::is_blank) {
            self.main.body.remove(name);
            let value = value(self);
            self.set(name, value);
        }
    }

    /// An input for what the new cloud requires and the source does not say.
    pub fn ask(&mut self, name: &str, ty: Type, description: &str) -> Expr {
        self.work.inputs.ask(name, ty, description, self.source.span)
    }

    pub fn own(&self) -> Expr {
        view::instance(&self.main)
    }

    pub fn export(&mut self, name: &str, value: impl Into<Option<Expr>>) {
        self.exports.set(name, value.into().map(|value| value.uncommented()));
    }

    pub fn dissolve(&mut self, host: Option<&Resource>) {
        self.fate = Fate::Dissolved(host.map(|host| host.address.clone()));
        self.exports = Exports::default();
    }

    /// Adds a resource for each instance of the source, and gives that instance.
    pub fn add(&mut self, type_name: &str, suffix: &str, body: Body) -> Expr {
        self.add_repeated(Mode::Managed, type_name, suffix, self.source.repetition.clone(), body)
    }

    /// A look-up is made only if the source is, and is named after the input that it reads.
    pub fn look_up(&mut self, type_name: &str, body: Body) -> Expr {
        if self.source.repetition != Repetition::Once {
            return self.add_repeated(Mode::Data, type_name, "", self.source.repetition.clone(), body);
        }
        let input = body.expressions().into_iter().flat_map(Expr::references).find_map(|read| match read {
            Reference::Input(name) => Some(name.clone()),
            _ => None,
        });
        self.share(Mode::Data, type_name, input.as_deref().unwrap_or(self.label()), body)
    }

    pub fn add_local(&mut self, suffix: &str, value: Expr) -> Expr {
        let mut name = format!("{}{suffix}", self.label());
        let items = self.module.whole.items.iter().chain(&self.module.whole.lookups);
        while items.clone().any(|item| matches!(item, Item::Local(local) if local.name == name)) {
            name.push_str(suffix);
        }
        self.locals.push(Local { name: name.clone(), value, comments: Comments::new(), span: self.source.span });
        Reference::Local(name).into()
    }

    pub fn add_repeated(
        &mut self,
        mode: Mode,
        type_name: &str,
        suffix: &str,
        repetition: Repetition,
        body: Body,
    ) -> Expr {
        let address = self.yard.claim(mode, type_name, &format!("{}{suffix}", self.label()));
        let added = Resource { repetition, body, ..Resource::new(address, self.source.span) };
        let instance = view::instance(&added);
        self.companions.push(added);
        instance
    }

    /// A resource that the module has once, however many need it.
    pub fn share(&mut self, mode: Mode, type_name: &str, label: &str, body: Body) -> Expr {
        let is_same = |each: &&Resource| each.address.type_name == type_name && each.body == body;
        if let Some(known) = self.yard.shared.iter().find(is_same) {
            return view::instance(known);
        }
        let added = Resource { body, ..Resource::new(self.yard.claim(mode, type_name, label), self.source.span) };
        let instance = view::instance(&added);
        self.yard.shared.push(added);
        instance
    }

    /// Leads a public address of its own to a port, and gives the neutral address.
    pub fn add_public_address(&mut self, port: Expr, body: Body) -> Expr {
        let public = self.add(&Kind::Address.type_name(), "_address", body);
        let binding = view::body([("address", Some(public.clone().attribute("address"))), ("port", Some(port))]);
        self.add(&Kind::Binding.type_name(), "_binding", binding);
        public
    }

    pub fn default_network(&mut self) -> Expr {
        self.ask("network_id", Type::Text, "The network id for servers that name no network")
    }

    /// For the clouds whose servers have one interface.
    pub fn set_only_interface(&mut self, network: Option<Expr>, address: Option<Expr>) {
        let network = network.unwrap_or_else(|| self.default_network());
        self.main.body.add_block("nic", view::body([("network_id", Some(network.clone())), ("address", address)]));
        self.export(FIRST_NETWORK, network);
        self.export(FIRST_PORT, view::nic_field(&self.own(), 0, "port"));
    }

    /// For the clouds whose servers take a list of keys by id. `name` is the attribute that has a key's name.
    pub fn set_key(&mut self, ids: Option<Expr>, type_name: &str, name: &str) {
        let Some(ids) = ids.filter(|ids| !ids.is_blank()) else { return };
        if ids.as_list().is_none_or(|all| all.len() > 1) {
            self.drop_argument(
                ids.span,
                format!("a server on {} takes one key, and this list may have more", self.cloud()),
            );
        }
        let key = match ids.as_list().and_then(<[Expr]>::first).and_then(|id| view::owner(id, type_name)) {
            Some(key) => key.attribute(name),
            None => {
                self.ask("key_name", Type::Text, "The name of the key pair for servers whose key is not built here")
            }
        };
        self.set("key", key);
    }

    /// The `subnet_id` of the subnet that has this `network_id`, while reading.
    pub fn subnet_id(&mut self, network: Expr) -> Expr {
        match &network.kind {
            ExprKind::Attribute(subnet, name)
                if name == "id" && view::address_in(subnet).is_some_and(|own| own.mode == Mode::Managed) =>
            {
                Expr::clone(subnet).attribute(SUBNET_ID)
            }
            _ => {
                let filters = view::body([("network_id", Some(network))]);
                self.look_up(&Kind::Subnet.type_name(), filters).attribute("subnet_id")
            }
        }
    }

    pub fn note(&mut self, span: Span, cause: impl Into<String>) {
        self.work.diagnostics.push(Diagnostic::note(Code::OtherCloud, span.or(self.source.span), cause));
    }

    /// Reports a loss that has no stand-in.
    pub fn lose(&mut self, span: Span, cause: impl Into<String>, cure: &str) {
        self.work.diagnostics.push(Diagnostic::loss(Code::OtherCloud, span.or(self.source.span), cause).cure(cure));
    }

    pub fn drop_argument(&mut self, span: Span, cause: impl Into<String>) {
        let loss = Diagnostic::loss(Code::UnsupportedProperty, span.or(self.source.span), cause);
        self.work.diagnostics.push(loss.stand_in(StandIn::DropArguments));
    }

    /// Reports all that is left in a body. No stand-in drops a part of a firewall.
    pub fn drop_rest(&mut self, body: Body) {
        for item in body.0 {
            let (name, span) = match item {
                BodyItem::Argument(argument) if argument.value.is_blank() => continue,
                BodyItem::Argument(argument) => (argument.name, argument.span.or(argument.value.span)),
                BodyItem::Block(block) => (block.name, block.span),
            };
            if matches!(self.kind, Kind::Firewall | Kind::Rule)
                && !["tags", "region", "tenant_id"].contains(&name.as_str())
            {
                self.refuse_to_drop(&name, span);
            } else {
                let cause = format!("this {}'s `{name}` does not carry over to {}", self.kind.noun(), self.cloud());
                self.drop_argument(span, cause);
            }
        }
    }

    pub fn refuse_to_drop(&mut self, name: &str, span: Span) {
        let cause = format!(
            "this {}'s `{name}` does not carry over to {}, and without it the result would be less protected",
            self.kind.noun(),
            self.cloud()
        );
        self.lose(span, cause, "remove it from the source, and protect the result in the new cloud's own way");
    }

    /// Reports that an argument must name a resource of this module, one for each instance.
    pub fn out_of_view(&mut self, value: &Expr, what: &str) {
        let cause =
            format!("to change cloud, this {} must have {what} of its own in the same module", self.kind.noun());
        self.lose(value.span, cause, "declare the two side by side, under the same condition or count");
    }
}
