//! The order of evaluation. As in Terraform, one order runs through all modules, so that two of them can feed each
//! other.

use crate::diagnostics::cycles::{Link, knots};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::maps::HashMap;
use crate::model::{
    Argument, Check, CheckGroup, Expr, ExprKind, Gap, GivenValue, Input, Item, Local, Module, ModuleCall, Output,
    PassedProvider, Provider, Provisioner, Reference, Resource, Stack,
};

/// Modules that each call the next one twice would otherwise fill the memory.
const MOST_STEPS: usize = 500_000;
const DEEPEST_CALL: usize = 100;

/// A module where one chain of calls puts it, whatever the number of its instances.
pub struct Site<'a> {
    pub module: &'a Module,
    /// The caller's site, and its call.
    pub caller: Option<(usize, &'a ModuleCall)>,
    /// Such as `module.cluster.module.node.`.
    pub prefix: String,
    depth: usize,
}

impl<'a> Site<'a> {
    /// What the call passes for an input.
    pub fn argument(&self, input: &Input) -> Option<&'a Argument> {
        self.caller?.1.arguments.iter().find(|argument| argument.name == input.name)
    }

    /// Where an input's value is written. Only the root has given values.
    pub fn origin(&self, input: &Input, given: Option<&GivenValue>) -> Span {
        let passed = self.argument(input).map(|argument| argument.value.span);
        passed.or(given.map(|given| given.span)).unwrap_or(input.default_span).or(input.span)
    }
}

/// What is done once for each instance of a site.
#[derive(Clone, Copy)]
pub enum Task<'a> {
    Input(&'a Input),
    Validations(&'a Input),
    Local(&'a Local),
    Provider(&'a Provider),
    Resource(&'a Resource),
    /// Makes the instances of the called site, if the module is there.
    Call(&'a ModuleCall, Option<usize>),
    Gap(&'a Gap),
    Output(&'a Output),
    Assertions(&'a CheckGroup),
}

/// What picks one of a provider's instances, with the site that it is written in.
type ProviderKey<'a> = Option<(usize, &'a Expr)>;

pub struct Order<'a> {
    /// The root first.
    pub sites: Vec<Site<'a>>,
    /// Each task with its site, after all that it reads. Those of a cycle come in the order in which they are written.
    pub steps: Vec<(usize, Task<'a>)>,
}

#[derive(Default)]
struct Graph<'a> {
    names: Vec<String>,
    tasks: HashMap<String, (usize, Task<'a>)>,
    /// From a place in `names`.
    links: Vec<(usize, String, Span)>,
}

impl<'a> Order<'a> {
    pub fn of(stack: &'a Stack, diagnostics: &mut Diagnostics) -> Self {
        let root = Site { module: &stack.root, caller: None, prefix: String::new(), depth: 0 };
        let mut order = Self { sites: vec![root], steps: Vec::new() };
        let mut graph = Graph::default();
        let mut place = 0;
        while let Some(site) = order.sites.get(place) {
            if graph.names.len() > MOST_STEPS || site.depth > DEEPEST_CALL {
                let span = site.caller.map_or(Span::NONE, |(_, call)| call.span);
                let cause = format!("the modules hold over {MOST_STEPS} declarations, or are over {DEEPEST_CALL} deep");
                let limit = Diagnostic::error(Code::Limit, span, cause);
                diagnostics.push(limit.cure("split the stack"));
                return order;
            }
            let callees = Linker::new(stack, &order, place, site, &mut graph).add_module();
            order.sites.extend(callees);
            place += 1;
        }

        let links = graph.links.iter();
        let links: Vec<_> = links
            .filter_map(|(from, to, span)| Some(Link { from: graph.names.get(*from)?, to, span: *span }))
            .collect();
        for knot in knots(graph.names.iter(), &links) {
            diagnostics.extend(knot.diagnostic("blocks"));
            order.steps.extend(knot.names.iter().filter_map(|name| graph.tasks.get(*name)));
        }
        order
    }

    /// The `provider` block that serves a resource of this site, and the site of the block.
    pub fn provider(&self, mut place: usize, resource: &'a Resource) -> Option<(usize, &'a Provider, ProviderKey<'a>)> {
        let mut wanted = resource.provider_name();
        let mut key = resource.provider.as_ref().and_then(|name| Some((place, name.key.as_deref()?)));
        loop {
            let site = self.sites.get(place)?;
            let own = site.module.providers.iter().find(|own| (own.name.as_str(), own.alias.as_deref()) == wanted);
            // An empty block in a module only declares what the caller passes.
            if let Some(own) = own.filter(|own| site.caller.is_none() || !own.body.0.is_empty()) {
                return Some((place, own, key));
            }
            let (caller, call) = site.caller?;
            let mut passed = call.providers.iter();
            match passed.find(|passed| (passed.inner.name.as_str(), passed.inner.alias.as_deref()) == wanted) {
                Some(PassedProvider { outer, .. }) => {
                    wanted = (&outer.name, outer.alias.as_deref());
                    key = outer.key.as_deref().map(|key| (caller, key)).or(key);
                }
                None if wanted.1.is_none() => {}
                None => return None,
            }
            place = caller;
        }
    }
}

/// Adds the tasks of one site to the graph.
struct Linker<'a, 'b> {
    stack: &'a Stack,
    order: &'b Order<'a>,
    place: usize,
    site: &'b Site<'a>,
    graph: &'b mut Graph<'a>,
    called: HashMap<&'a str, &'a Module>,
}

impl<'a, 'b> Linker<'a, 'b> {
    fn new(stack: &'a Stack, order: &'b Order<'a>, place: usize, site: &'b Site<'a>, graph: &'b mut Graph<'a>) -> Self {
        let called = site.module.items.iter().filter_map(|item| match item {
            Item::Call(call) => Some((call.label.as_str(), stack.called(call)?)),
            Item::Local(_) | Item::Resource(_) | Item::Gap(_) => None,
        });
        Self { stack, order, place, site, graph, called: called.collect() }
    }

    /// Gives the sites of the modules that this one calls.
    fn add_module(mut self) -> Vec<Site<'a>> {
        let (module, first) = (self.site.module, self.graph.names.len());
        for input in &module.inputs {
            self.add(&format!("var.{}", input.name), Task::Input(input));
            self.add(&format!("var.{}.validation", input.name), Task::Validations(input));
            self.link(self.own(&format!("var.{}", input.name)), input.span);
            self.read(input.validations.iter().flat_map(Check::expressions), input.span);
        }
        for provider in &module.providers {
            self.add(&provider_name(provider), Task::Provider(provider));
            self.read(provider.for_each.iter().chain(provider.body.expressions()), provider.span);
        }
        let mut callees = Vec::new();
        for item in module.items.iter().chain(&module.lookups) {
            match item {
                Item::Local(local) => {
                    self.add(&format!("local.{}", local.name), Task::Local(local));
                    self.read([&local.value], local.span);
                }
                Item::Resource(resource) => self.add_resource(resource),
                Item::Call(call) => callees.extend(self.add_call(call, self.order.sites.len() + callees.len())),
                Item::Gap(gap) => self.add(&gap.name, Task::Gap(gap)),
            }
        }
        for output in &module.outputs {
            self.add(&format!("output.{}", output.name), Task::Output(output));
            self.read(output.preconditions.iter().flat_map(Check::expressions).chain([&output.value]), output.span);
            self.wait(&output.depends_on, output.span);
        }
        let last = self.graph.names.len();
        for group in &module.checks {
            group.data.iter().for_each(|data| self.add_resource(data));
            self.add(&format!("check.{}", group.name), Task::Assertions(group));
            self.read(group.assertions.iter().flat_map(Check::expressions), group.span);
        }
        if let Some((_, call)) = self.site.caller {
            let members = self.graph.names.get(first..last).unwrap_or_default().to_vec();
            self.graph.names.push(whole(self.site.prefix.trim_end_matches('.')));
            let inner = callees.iter().map(|callee| whole(callee.prefix.trim_end_matches('.')));
            members.into_iter().chain(inner).for_each(|member| self.link(member, call.span));
        }
        callees
    }

    fn add_resource(&mut self, resource: &'a Resource) {
        let name = resource.address.to_string();
        self.add(&name, Task::Resource(resource));
        let key = resource.provider.iter().filter_map(|provider| provider.key.as_deref());
        let checks = resource.lifecycle.preconditions.iter().flat_map(Check::expressions);
        let before = resource.repetition.expressions().into_iter().chain(key).chain(checks);
        self.read(before.chain(resource.body.expressions()), resource.span);
        self.wait(&resource.depends_on, resource.span);
        if let Some((place, provider, _)) = self.order.provider(self.place, resource)
            && let Some(site) = self.order.sites.get(place)
        {
            self.link(format!("{}{}", site.prefix, provider_name(provider)), resource.span);
        }

        // These run once the instance is built, so they may name their own resource.
        let first = self.graph.links.len();
        self.read(resource.lifecycle.postconditions.iter().flat_map(Check::expressions), resource.span);
        self.read(resource.connection.iter().flat_map(|block| block.body.expressions()), resource.span);
        self.read(resource.provisioners.iter().flat_map(Provisioner::expressions), resource.span);
        self.read(&resource.lifecycle.replace_triggered_by, resource.span);
        let (own, after) = (self.own(&name), self.graph.links.split_off(first));
        self.graph.links.extend(after.into_iter().filter(|(_, to, _)| *to != own));
    }

    fn add_call(&mut self, call: &'a ModuleCall, place: usize) -> Option<Site<'a>> {
        let (name, module) = (format!("module.{}", call.label), self.stack.called(call));
        self.add(&name, Task::Call(call, module.map(|_| place)));
        let keys = call.providers.iter().filter_map(|passed| passed.outer.key.as_deref());
        self.read(call.repetition.expressions().into_iter().chain(keys), call.span);
        self.wait(&call.depends_on, call.span);
        let Some(module) = module else {
            self.read(call.arguments.iter().map(|argument| &argument.value), call.span);
            self.graph.names.push(whole(&self.own(&name)));
            self.link(self.own(&name), call.span);
            return None;
        };
        for argument in &call.arguments {
            let passed = format!("{}.{}", self.own(&name), argument.name);
            self.graph.names.push(format!("{passed} (argument)"));
            self.read([&argument.value], call.span);
        }
        let prefix = self.own(&format!("{name}."));
        Some(Site { module, caller: Some((self.place, call)), prefix, depth: self.site.depth + 1 })
    }

    fn own(&self, name: &str) -> String {
        format!("{}{name}", self.site.prefix)
    }

    /// The links that follow start from this task.
    fn add(&mut self, name: &str, task: Task<'a>) {
        self.graph.names.push(self.own(name));
        self.graph.tasks.insert(self.own(name), (self.place, task));
        let Some((_, call)) = self.site.caller else { return };
        self.link(self.site.prefix.trim_end_matches('.').to_owned(), call.span);
        if let Task::Input(input) = task {
            self.link(self.own(&format!("{} (argument)", input.name)), input.span);
        }
    }

    fn link(&mut self, to: String, span: Span) {
        self.graph.links.push((self.graph.names.len().saturating_sub(1), to, span));
    }

    fn wait(&mut self, entries: &'a [Expr], around: Span) {
        for entry in entries {
            match entry.root_reference() {
                Some(Reference::Module(label)) if one_output(entry).is_none() => {
                    self.link(whole(&self.own(&format!("module.{label}"))), entry.span.or(around));
                }
                _ => self.read([entry], around),
            }
        }
    }

    fn read(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, around: Span) {
        let mut pending: Vec<_> = exprs.into_iter().map(|expr| (expr, around)).collect();
        while let Some((expr, around)) = pending.pop() {
            let span = expr.span.or(around);
            match (one_output(expr), expr.as_reference()) {
                (Some((label, output)), _) => self.read_module(label, Some(output), span),
                (_, Some(Reference::Module(label))) => self.read_module(label, None, span),
                (_, Some(Reference::Input(name))) => self.link(self.own(&format!("var.{name}")), span),
                (_, Some(Reference::Local(name))) => self.link(self.own(&format!("local.{name}")), span),
                (_, Some(Reference::Resource(address))) => self.link(self.own(&address.to_string()), span),
                _ => pending.extend(expr.parts().into_iter().map(|part| (part, span))),
            }
        }
    }

    fn read_module(&mut self, label: &str, only: Option<&str>, span: Span) {
        let call = self.own(&format!("module.{label}"));
        let outputs = self.called.get(label).map(|module| module.outputs.as_slice()).unwrap_or_default();
        let all = outputs.iter().map(|output| output.name.as_str()).filter(|_| only.is_none());
        for output in only.into_iter().chain(all) {
            self.link(format!("{call}.output.{output}"), span);
        }
        self.link(call, span);
    }
}

/// The call and the output of `module.call.output` or `module.call[0].output`, which need no other output.
fn one_output(expr: &Expr) -> Option<(&str, &str)> {
    let ExprKind::Attribute(base, output) = &expr.kind else { return None };
    let call = match &base.kind {
        ExprKind::Index(call, key) if key.literal().is_some() => call,
        _ => base,
    };
    if let Reference::Module(label) = call.as_reference()? { Some((label, output)) } else { None }
}

/// Stands for all that a module builds.
fn whole(call: &str) -> String {
    format!("{call} (as a whole)")
}

fn provider_name(provider: &Provider) -> String {
    format!("provider.{}{}", provider.name, provider.alias.iter().map(|alias| format!(".{alias}")).collect::<String>())
}
