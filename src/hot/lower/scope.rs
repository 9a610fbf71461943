//! The state of one module while it is lowered, and the order of the work.

use std::rc::Rc;

use super::frame::{Frame, Loop};
use super::inputs::Inputs;
use super::interface::{Interface, Run, Usage, Waits};
use super::known::Known;
use super::leftovers::Leftovers;
use super::named::Named;
use super::order::Needs;
use super::resource::Handle;
use super::services::{deployment, wait};
use super::{functions, implicit, instances, order};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::template::{Bundle, Template};
use crate::lowering::names::Names;
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{Check, Comments, Expr, ExprKind, Function, Item, Local, Module, Reference, Type, Value};

/// A folded description arrives as one line, however long.
const HEADING_WIDTH: usize = 118;

pub struct Scope<'a> {
    pub bundle: &'a Bundle,
    pub template: &'a Template,
    pub run: &'a mut Run,
    pub inputs: Inputs,
    pub known: Known,
    /// Resources, module calls and locals share one namespace, so that each can take any of the three forms.
    pub names: Names,
    /// The label of each resource.
    pub labels: IndexMap<String, String>,
    /// The local of each condition.
    pub conditions: IndexMap<String, String>,
    pub named: Named<'a>,
    pub needs: Needs<'a>,
    pub deployments: deployment::Deployments,
    pub handles: HashMap<String, Rc<Handle>>,
    /// What each resource has become.
    pub lowered: HashMap<String, Vec<Item>>,
    /// What the resource or output in hand has become so far.
    pub items: Vec<Item>,
    pub lookups: Vec<Item>,
    pub frame: Frame,
    /// The `for` variables of the frame, once it has one.
    variables: Option<Names>,
}

impl<'a> Scope<'a> {
    pub fn lower(bundle: &'a Bundle, template: &'a Template, usage: &Usage, run: &'a mut Run) -> (Module, Interface) {
        let inputs = Inputs::declare(template, usage, &mut run.diagnostics);
        let mut names = Names::default();
        let mut scope = Self {
            known: Known::new(&inputs, usage),
            labels: names.claim_all(template.resources.keys(), "resource"),
            conditions: names.claim_all(template.conditions.keys(), "condition"),
            bundle,
            template,
            run,
            inputs,
            names,
            named: Named::of(template),
            needs: Needs::in_heat(template),
            deployments: Default::default(),
            handles: HashMap::default(),
            lowered: HashMap::default(),
            items: Vec::new(),
            lookups: Vec::new(),
            frame: Frame::new("", "", Span::NONE),
            variables: None,
        };

        let mut items = scope.lower_conditions();
        scope.order_for_stand_ins(usage);
        for (name, resource) in scope.needs.sorted() {
            scope.lower_resource(name, resource);
        }
        let (outputs, ports, reaches) = scope.lower_outputs(usage);
        scope.tie_gaps(|name| Some(ports.get(name)?.name.clone()));
        items.reserve_exact(scope.lowered.values().map(Vec::len).sum::<usize>() + scope.items.len());
        items.extend(template.resources.keys().filter_map(|name| scope.lowered.remove(name)).flatten());
        items.append(&mut scope.items);
        implicit::add_dependencies(&mut items, &scope.lookups, &scope.run.modules);
        items.iter().for_each(|item| scope.note_late_lookups(item));

        let leftovers = Leftovers::of(&scope);
        let mut module =
            Module { comments: heading(template), items, lookups: scope.lookups, outputs, ..Module::default() };
        let (names, supplied) = scope.inputs.finish(template, &mut module);
        leftovers.clear(&mut module);
        (module, Interface { inputs: names, supplied, outputs: ports, reaches })
    }

    fn order_for_stand_ins(&mut self, usage: &Usage) {
        let mut definitions = self.template.resources.values().map(|resource| &resource.definition);
        let moves_deployments =
            self.takes(StandIn::DeploymentsAsCloudInit) && definitions.any(deployment::is_deployment);
        // A server takes over what its deployments wait for, which must not be a condition that the server signals.
        if moves_deployments || (self.run.waits == Waits::Dropped && self.takes(StandIn::DropWaits)) {
            wait::follow_signallers(self.template, &mut self.needs);
        }
        if moves_deployments {
            self.deployments = deployment::place(self.bundle, self.template, &mut self.needs);
        }
        usage.deployed.iter().for_each(|output| deployment::inherit(self, output));
    }

    fn lower_conditions(&mut self) -> Vec<Item> {
        let mut locals = IndexMap::default();
        for (name, condition) in order::conditions(self.template) {
            let Some(local) = self.conditions.get(name).cloned() else { continue };
            self.enter(Frame::new(name, &local, condition.span));
            let value = self.expression(&condition.value);
            self.define(&local, value, condition.comments.clone());
            self.settle_checks();
            locals.insert(name, std::mem::take(&mut self.items));
        }
        self.template.conditions.keys().filter_map(|name| locals.swap_remove(name)).flatten().collect()
    }

    pub fn enter(&mut self, frame: Frame) {
        self.frame = frame;
        self.free_variables();
    }

    /// Lets the next expression use the names of `for` variables again.
    pub fn free_variables(&mut self) {
        self.variables = None;
    }

    /// Adds a local under a name that is claimed already, and refers to it.
    pub fn define(&mut self, name: &str, value: Expr, comments: Comments) -> Expr {
        let reference = Reference::Local(name.to_owned());
        self.known.define(&reference, &value);
        let ty = value.ty();
        self.items.push(Item::Local(Local { name: name.to_owned(), value, comments, span: Span::NONE }));
        Expr::from(reference).typed(ty)
    }

    /// Does `work` for a value that is needed only where `condition` holds.
    pub fn guarded<T>(&mut self, condition: Expr, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.guards.push(condition);
        let result = work(self);
        self.frame.guards.pop();
        result
    }

    pub fn looping<T>(&mut self, each: Loop, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.loops.push(each);
        let result = work(self);
        self.frame.loops.pop();
        result
    }

    /// Reports at the resource in hand what has no place of its own.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.run.diagnostics.push(Diagnostic { span: diagnostic.span.or(self.frame.span), ..diagnostic });
    }

    /// Reports a loss that has no stand-in, and gives the gap that it leaves.
    pub fn lose(&mut self, code: Code, span: Span, cause: impl Into<String>, cure: impl Into<String>) -> Expr {
        self.report(Diagnostic::loss(code, span, cause).cure(cure));
        Expr::gap().at(span.or(self.frame.span))
    }

    /// Whether the result holds this stand-in for a whole resource, or shows the source.
    pub fn takes(&self, stand_in: StandIn) -> bool {
        self.run.stand_ins.contains(&stand_in)
    }

    /// Reports a loss that has a stand-in for the whole resource, and tells whether to write that.
    pub fn offer(&mut self, loss: Diagnostic, stand_in: StandIn) -> bool {
        self.report(loss.stand_in(stand_in));
        self.takes(stand_in)
    }

    /// The values that `expr` is known to take where it stands. Parts of them may be unknown.
    pub fn known_values(&self, expr: &Expr) -> Vec<Value> {
        self.known.values(expr, &self.frame)
    }

    /// Makes the result refuse values for which `condition` is false, and reports `loss` if a known value is one.
    /// The loss's cause must read well for a value that is only possible, too.
    pub fn insist(&mut self, condition: Expr, message: &str, loss: Diagnostic) {
        if condition.has_gap() || condition.as_bool() == Some(true) {
            return;
        }
        if self.known_values(&condition).contains(&Value::Bool(false)) {
            self.report(loss);
        } else if !self.known.is_constant(&condition) {
            let cause = format!("{}, so the result refuses such a value", loss.cause);
            self.report(Diagnostic::note(Code::RestrictedValue, loss.span, cause));
            self.require(Check::new(condition, message));
        }
    }

    pub fn require(&mut self, check: Check) {
        let guard = self.frame.guard();
        let mut condition = guard.choose(check.condition, Expr::bool(true));
        let group_key = self.frame.instances.key();
        for each in
            self.frame.loops_over(&[&condition]).iter().rev().filter(|each| Some(&each.key) != group_key.as_ref())
        {
            condition = Expr::from(each.collect(condition, Expr::bool(true))).through(Function::AllTrue);
        }
        let read: HashSet<_> = condition.references().filter(|read| !is_variable(read)).cloned().collect();
        let always = !matches!(self.frame.instances, instances::Instances::When(_));
        let check = Check { condition, message: check.message };
        match read.iter().next() {
            Some(Reference::Input(input)) if read.len() == 1 && always => self.inputs.validate(input, check),
            _ if self.frame.checks.contains(&check) => {}
            _ => self.frame.checks.push(check),
        }
    }

    /// `expr`'s type with the empty text standing for "not set", as a condition. Unless a known value is empty, the
    /// result refuses an empty value, and the condition is plainly true.
    pub fn is_set(&mut self, value: &Expr) -> Expr {
        let ty = value.ty();
        let present = value.clone().differs(Expr::null());
        if *ty.non_null() == Type::Id {
            return present;
        }
        let filled = value.clone().differs(Expr::text(""));
        if let ExprKind::Call(Function::Try, tries) = &value.kind
            && let [field, none] = tries.as_slice()
            && none.is_null()
        {
            return field.clone().through(Function::Length).try_or(Expr::integer(0)).differs(Expr::integer(0));
        }
        if value.literal().is_some() || ty.may_be_null() || self.known_values(value).contains(&"".into()) {
            return present.and(filled);
        }
        if matches!(value.as_reference(), Some(Reference::Input(_))) {
            self.require(Check::new(filled, "Must not be empty."));
        }
        Expr::bool(true)
    }
}

fn is_variable(reference: &Reference) -> bool {
    matches!(reference, Reference::Bound(_) | Reference::SplatItem)
}

fn heading(template: &Template) -> Comments {
    let mut lines = template.comments.clone();
    if let Some(description) = template.description.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
        lines.extend((!lines.is_empty()).then(String::new));
        let options = textwrap::Options::new(HEADING_WIDTH)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        lines.extend(textwrap::wrap(description, options).into_iter().map(String::from));
    }
    lines
}

impl functions::Context for Scope<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        Scope::report(self, diagnostic);
    }

    fn known_values(&self, expr: &Expr) -> Vec<Value> {
        Scope::known_values(self, expr)
    }

    fn require(&mut self, check: Check) {
        Scope::require(self, check);
    }

    fn variable(&mut self, wanted: &str) -> String {
        // Groups and loops bind these round expressions that are lowered already.
        self.variables.get_or_insert_with(|| Names::without(["index", "member", "key", "entry"])).claim(wanted)
    }

    fn share(&mut self, wanted: &str, value: Expr) -> Expr {
        // A local is evaluated whatever the conditions round its use.
        let is_guarded =
            self.frame.guard().as_bool().is_none() || matches!(self.frame.instances, instances::Instances::When(_));
        if is_guarded || instances::reads_optional_instance(&value) || !value.is_closed() {
            return value;
        }
        if let Some(shared) = self.known.local_for(&value) {
            return Expr::from(shared).typed(value.ty());
        }
        let name = self.names.claim(wanted);
        let shared = self.define(&name, value, Comments::new());
        self.known.mark_shared(&name);
        shared
    }
}
