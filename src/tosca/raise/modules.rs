//! Writes each called module into the root. AOS nests a template only by the id that it gets when it is uploaded.

use super::parts;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval;
use crate::maps::HashMap;
use crate::model::{
    Comments, Expr, ExprKind, Function, Input, Item, Local, Module, ModuleCall, Reference, Repetition, Type,
};
use crate::raising::flatten::{self};
use crate::raising::{Raising, handling};

/// Modules that each call several others would fill the memory.
const MOST_ITEMS: usize = 20_000;

/// The name in the root of what a call's module names so. No name of the user's has a slash.
fn inside(call: &str, reference: &Reference) -> Reference {
    match reference {
        Reference::Input(name) => Reference::Local(format!("{call}//{name}")),
        Reference::Local(name) => Reference::Local(format!("{call}/{name}")),
        Reference::Module(label) => Reference::Module(format!("{call}/{label}")),
        Reference::Resource(address) => Reference::Resource(address.with_label(format!("{call}/{}", address.label))),
        other => other.clone(),
    }
}

fn change(expr: &mut Expr, replacement: &impl Fn(&Reference) -> Option<ExprKind>) {
    *expr =
        std::mem::replace(expr, Expr::null()).rewrite(&mut |part| match part.as_reference().and_then(replacement) {
            Some(kind) => Expr { kind, ..part },
            None if matches!(part.kind, ExprKind::Attribute(..)) => part.simplified(),
            None => part,
        });
}

fn local(name: String, value: Expr, span: Span) -> Item {
    Item::Local(Local { name, value, comments: Comments::new(), span })
}

fn argument(call: &ModuleCall, input: &Input) -> Expr {
    let given =
        call.arguments.iter().find(|argument| argument.name == input.name).map(|argument| argument.value.clone());
    let default = input.default.clone().map_or_else(Expr::null, Expr::from).at(input.default_span);
    let value = given.map_or(default.clone(), |value| if input.nullable { value } else { value.or_else(default) });
    let converted = value.literal().and_then(|literal| eval::convert(&literal.into(), &input.ty).ok());
    let value = converted.map_or(value.clone(), |converted| Expr::from(converted.to_plain()).at(value.span));
    match (input.ty.non_null(), value.ty()) {
        _ if value.is_null() => value,
        (Type::Set(_), _) => value.through(Function::ToSet),
        (Type::Text, Type::Number | Type::Bool) => value.through(Function::ToString),
        _ => value,
    }
}

fn only_if(condition: Expr, repetition: Repetition) -> Repetition {
    match repetition {
        Repetition::Once => Repetition::Enabled(condition),
        Repetition::Enabled(own) => Repetition::Enabled(condition.and(own)),
        Repetition::Count(count) => Repetition::Count(condition.choose(count, Expr::integer(0))),
        Repetition::ForEach(source) => Repetition::ForEach(condition.choose(source, Expr::object::<&str>([]))),
    }
}

impl Scope<'_> {
    /// Leaves resources alone in the module. Gives the inputs that Terraform's own settings read.
    pub fn flatten(&mut self, module: &mut Module) -> Vec<Reference> {
        let idle = self.strip(module);
        self.inputs.is_root = false;
        let is_call = |item: &Item| matches!(item, Item::Call(_));
        // Flattening settles the instances of a repeated call, which the next round can then write in.
        loop {
            while self.write_in_calls(module, |call| call.repetition == Repetition::Once) {}
            module.items.iter_mut().for_each(flatten::to_arguments);
            self.singled.extend(parts::singled(&module.items));
            let locals = flatten::flatten(self, module);
            self.locals.extend(locals);
            if !module.items.iter().any(is_call) {
                break;
            }
            self.write_in_calls(module, |_| true);
        }
        self.inputs.is_root = true;
        idle
    }

    fn strip(&mut self, module: &mut Module) -> Vec<Reference> {
        let mut read = handling::strip_module(self, module);
        for item in &mut module.items {
            let Item::Resource(resource) = item else { continue };
            self.span = resource.span;
            let work = resource.provisioners.iter().flat_map(|provisioner| provisioner.expressions());
            let connection = resource.connection.iter().flat_map(|block| block.body.expressions());
            read.extend(work.chain(connection).flat_map(Expr::references).cloned());
            handling::strip_resource(self, resource);
            if resource.lifecycle.create_before_destroy || !resource.lifecycle.ignore_changes.is_empty() {
                self.note(
                    Code::Lifecycle,
                    Span::NONE,
                    "`lifecycle` is left out: AOS has no such settings for an upgrade",
                );
            }
            if resource.lifecycle.prevent_destroy {
                let loss = Diagnostic::loss(Code::Lifecycle, Span::NONE, "AOS cannot refuse to delete a node");
                self.tell(loss.cure("remove `prevent_destroy`"));
            }
        }
        read
    }

    /// Whether there was such a call.
    fn write_in_calls(&mut self, module: &mut Module, is_due: impl Fn(&ModuleCall) -> bool) -> bool {
        if !module.items.iter().filter_map(Item::as_call).any(&is_due) {
            return false;
        }
        let mut called: HashMap<Reference, (Expr, Vec<Expr>)> = HashMap::default();
        for item in std::mem::take(&mut module.items) {
            match item {
                Item::Call(call) if is_due(&call) => {
                    let (outputs, items) =
                        self.written_in(&call, module.items.len()).unwrap_or((Expr::gap(), Vec::new()));
                    let built = items.iter().filter(|item| !matches!(item, Item::Local(_)));
                    let built = built.filter_map(Item::reference).map(Expr::from).collect();
                    called.insert(Reference::Module(call.label), (outputs, built));
                    module.items.extend(items);
                }
                item => module.items.push(item),
            }
        }
        let outputs = |reference: &Reference| called.get(reference).map(|(outputs, _)| outputs.kind.clone());
        module.expressions_mut().for_each(|expr| change(expr, &outputs));
        for entries in module.items.iter_mut().filter_map(Item::depends_on_mut) {
            let built = |entry: Expr| match entry.root_reference().and_then(|awaited| called.get(awaited)) {
                Some((_, built)) => built.clone(),
                None => vec![entry],
            };
            *entries = std::mem::take(entries).into_iter().flat_map(built).collect();
        }
        true
    }

    /// The call's outputs as one object, and the items that take its place.
    fn written_in(&mut self, call: &ModuleCall, items_so_far: usize) -> Option<(Expr, Vec<Item>)> {
        let Some(mut module) = self.stack.called(call).cloned() else {
            let cause = format!("the files of module `{}` are not here", call.label);
            self.lose(Code::NotInstalled, call.span, cause, "run `terraform init` first");
            return None;
        };
        if items_so_far > MOST_ITEMS {
            self.lose(Code::Limit, call.span, "the modules are too large for one blueprint", "split the stack");
            return None;
        }
        self.note(Code::Handling, call.span, "the module's resources become nodes of the one blueprint");
        self.strip(&mut module);
        let label = call.label.as_str();
        let moved = |reference: &Reference| Some(ExprKind::Reference(inside(label, reference)));
        module.expressions_mut().for_each(|expr| change(expr, &moved));
        let mut items = Vec::new();
        for input in &module.inputs {
            for check in &input.validations {
                self.note(
                    Code::UncheckedConstraint,
                    check.condition.span,
                    "this is left out: AOS checks only its inputs",
                );
            }
            items.push(local(format!("{label}//{}", input.name), argument(call, input), input.span));
        }
        for mut item in module.items {
            match &mut item {
                Item::Local(Local { name, .. }) | Item::Call(ModuleCall { label: name, .. }) => {
                    *name = format!("{label}/{name}")
                }
                Item::Resource(resource) => {
                    resource.address = resource.address.with_label(format!("{label}/{}", resource.address.label))
                }
                Item::Gap(_) => {}
            }
            if let Some(entries) = item.depends_on_mut() {
                entries.iter_mut().for_each(|entry| change(entry, &moved));
                entries.extend(call.depends_on.iter().cloned());
            }
            if let Repetition::Enabled(condition) = &call.repetition {
                let guarded = only_if(condition.clone(), item.repetition().clone());
                item.set_repetition(guarded);
            }
            items.push(item);
        }
        let mut outputs = Vec::new();
        for output in module.outputs {
            let name = format!("{label}///{}", output.name);
            outputs.push((output.name, Reference::Local(name.clone()).into()));
            items.push(local(name, output.value, output.span));
        }
        Some((Expr::object(outputs), items))
    }
}
