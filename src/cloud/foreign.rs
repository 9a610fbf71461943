//! Replaces the values that only the old cloud knows. Each is traced back, through locals and module calls, to the
//! text or the input that it comes from.

use super::draft::Work;
use super::kind::{self, Kind};
use super::map::Foreign;
use super::{modules, modules_mut, view};
use crate::diagnostics::{Code, Diagnostic};
use crate::maps::{HashSet, IndexSet};
use crate::model::{
    Address, Argument, Body, BodyItem, Expr, ExprKind, Function, Input, Item, Module, Reference, Repetition,
    Sensitivity, Stack, Type, Value,
};

/// What is being traced.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sought {
    kind: Foreign,
    /// What to call it in a description.
    what: &'static str,
}

struct Tracer<'a, 'w> {
    work: &'a mut Work<'w>,
    /// The module at hand, counted from the root.
    place: usize,
    /// For each module, the look-up of the old cloud that each local comes from.
    looked_up: Vec<Vec<(Reference, Address)>>,
    /// The inputs and locals that were met, and in which module.
    met: IndexSet<(usize, Reference, Sought)>,
    /// The root's expressions that an input has replaced.
    computations: Vec<Expr>,
}

pub fn replace(stack: &mut Stack, work: &mut Work) {
    let looked_up = modules(stack).map(|module| looked_up_locals(module, work)).collect();
    let mut tracer = Tracer { work, place: 0, looked_up, met: IndexSet::default(), computations: Vec::new() };
    for (place, module) in modules_mut(stack).enumerate() {
        tracer.place = place;
        for item in module.items.iter_mut().chain(&mut module.lookups) {
            if let Item::Resource(resource) = item
                && let Some(kind) = Kind::of(&resource.address.type_name)
            {
                tracer.fields(&mut resource.body, &resource.repetition);
                if kind == Kind::Server {
                    tracer.choose_image_field(&mut resource.body);
                }
            }
        }
    }
    let (mut next, mut done) = (0, HashSet::default());
    while let Some((place, reference, sought)) = tracer.met.get_index(next).cloned() {
        next += 1;
        tracer.place = place;
        match &reference {
            _ if !done.insert((place, reference.clone())) => {}
            Reference::Input(name) if place == 0 => tracer.root_input(stack, name, sought),
            Reference::Input(name) => tracer.inner_input(stack, name, sought),
            _ => {
                let module = modules_mut(stack).nth(place);
                for item in module.into_iter().flat_map(|module| module.items.iter_mut().chain(&mut module.lookups)) {
                    if item.reference().as_ref() == Some(&reference) {
                        item.expressions_mut().into_iter().for_each(|value| tracer.trace(value, sought));
                    }
                }
            }
        }
    }
}

fn looked_up_locals(module: &Module, work: &Work) -> Vec<(Reference, Address)> {
    let mut found: Vec<(Reference, Address)> = Vec::new();
    loop {
        let next = module.items.iter().chain(&module.lookups).find_map(|item| {
            let Item::Local(local) = item else { return None };
            let name = item.reference().filter(|name| found.iter().all(|(known, _)| known != name))?;
            Some((name, old_lookup(&local.value, &found, work)?))
        });
        let Some(next) = next else { return found };
        found.push(next);
    }
}

fn old_lookup(expr: &Expr, locals: &[(Reference, Address)], work: &Work) -> Option<Address> {
    expr.references().find_map(|read| match read {
        Reference::Resource(address) => work.to.leaving(&address.type_name).map(|_| address.clone()),
        _ => locals.iter().find(|(name, _)| name == read).map(|(_, address)| address.clone()),
    })
}

fn is_uuid(text: &str) -> bool {
    let lengths: Vec<_> = text.split('-').map(str::len).collect();
    lengths == [8, 4, 4, 4, 12] && text.chars().all(|letter| letter == '-' || letter.is_ascii_hexdigit())
}

impl Tracer<'_, '_> {
    fn fields(&mut self, body: &mut Body, repetition: &Repetition) {
        for item in &mut body.0 {
            match item {
                BodyItem::Block(block) => self.fields(&mut block.body, repetition),
                BodyItem::Argument(Argument { name, value, span, .. }) => {
                    let Some(kind) = kind::foreign(name) else { continue };
                    let what = match name.as_str() {
                        "image_id" => "image id",
                        "image_name" => "image name",
                        "firewall" | "firewalls" | "peer" => "security group id",
                        "network_id" => "network id",
                        "subnet_id" => "subnet id",
                        _ => kind.noun(),
                    };
                    value.span = value.span.or(*span);
                    self.trace(value, Sought { kind, what });
                    // Look-ups of a list of groups repeat over that list.
                    if let ("firewall_name", Repetition::ForEach(all)) = (name.as_str(), repetition) {
                        let inputs = all.references().filter(|read| matches!(read, Reference::Input(_)));
                        self.met.extend(inputs.map(|read| (self.place, read.clone(), Sought { kind, what })));
                    }
                }
            }
        }
    }

    /// A map may give an id for a name, or a name for an id.
    fn choose_image_field(&self, body: &mut Body) {
        for item in &mut body.0 {
            if let BodyItem::Argument(argument) = item
                && kind::foreign(&argument.name) == Some(Foreign::Image)
                && let Some(Reference::Input(name)) = argument.value.as_reference()
                && let Some(Value::Text(new)) = self.work.inputs.find(name).and_then(|input| input.default.as_ref())
            {
                argument.name = if is_uuid(new) { "image_id" } else { "image_name" }.to_owned();
            }
        }
    }

    fn trace(&mut self, expr: &mut Expr, sought: Sought) {
        let (span, is_object) = (expr.span, matches!(sought.kind, Foreign::Firewall | Foreign::Id));
        let is_neutral = view::address_in(expr).is_some_and(|address| Kind::of(&address.type_name).is_some());
        if expr.is_blank() || is_neutral || expr.has_gap() {
            return;
        }
        let mut parts = match &mut expr.kind {
            ExprKind::Text(old) => {
                let new = self.work.inputs.instead_of(sought.kind, sought.what, old, span);
                return *expr = new.commented(std::mem::take(&mut expr.comments));
            }
            ExprKind::Number(old) => {
                return *expr = self.work.inputs.instead_of(sought.kind, sought.what, &old.to_string(), span);
            }
            ExprKind::Reference(Reference::Input(name)) if self.work.inputs.find(name).is_some() => return,
            ExprKind::Reference(read @ (Reference::Input(_) | Reference::Local(_))) => {
                self.met.insert((self.place, read.clone(), sought));
                return;
            }
            ExprKind::Conditional(_, then, otherwise) => vec![&mut **then, &mut **otherwise],
            ExprKind::List(items) | ExprKind::Call(Function::Coalesce | Function::Try, items) => {
                items.iter_mut().collect()
            }
            ExprKind::Call(
                Function::Concat
                | Function::Compact
                | Function::Distinct
                | Function::Flatten
                | Function::ToList
                | Function::ToSet,
                lists,
            ) if is_object => lists.iter_mut().collect(),
            _ if is_object => return,
            _ => return self.computed(expr, sought),
        };
        for part in &mut parts {
            part.span = part.span.or(span);
            self.trace(part, sought);
        }
    }

    fn computed(&mut self, expr: &mut Expr, Sought { kind, what }: Sought) {
        let locals = self.looked_up.get(self.place).map_or(&[][..], Vec::as_slice);
        let lookup = old_lookup(expr, locals, self.work);
        let (inputs, span) = (&mut self.work.inputs, expr.span);
        let reads_new = expr.descendants().filter_map(view::address_in).any(|read| Kind::of(&read.type_name).is_some());
        *expr = match (lookup, &expr.kind) {
            (Some(lookup), _) if expr.is_closed() => inputs.instead_of(kind, what, &lookup.to_string(), span),
            (Some(lookup), ExprKind::Index(..) | ExprKind::Call(Function::Element, _)) => {
                let description = format!("The {}s to take turns with, in place of {lookup}", kind.noun());
                let all = inputs.ask(&kind.section(), Type::list(Type::Text), &description, span);
                let Some(key) = expr.parts().last().map(|key| Expr::clone(key)) else { return };
                if old_lookup(&key, locals, self.work).is_some() {
                    return;
                }
                Expr::call(Function::Element, [all, key])
            }
            (Some(_), _) => return,
            (None, _) if reads_new => return,
            (None, _) if self.place == 0 && expr.is_closed() && inputs.map.filled(kind).next().is_none() => {
                let known = self.computations.iter().position(|known| known == expr).unwrap_or(self.computations.len());
                self.computations.push(expr.clone());
                inputs.instead_of_computed(kind, what, known, span)
            }
            (None, _) => inputs.table(kind, span).index(expr.clone()),
        };
    }

    /// `None` unless the map has all of its texts.
    fn mapped(&mut self, old: &Value, kind: Foreign) -> Option<Value> {
        match old {
            Value::Text(text) if text.is_empty() => Some(old.clone()),
            Value::Text(text) => self.work.inputs.map.meet(kind, text).map(Value::Text),
            Value::List(items) => {
                let each: Vec<_> = items.iter().map(|item| self.mapped(item, kind)).collect();
                each.into_iter().collect::<Option<_>>().map(Value::List)
            }
            Value::Null => Some(Value::Null),
            Value::Bool(_) | Value::Number(_) | Value::Map(_) | Value::Unknown => None,
        }
    }

    fn root_input(&mut self, stack: &mut Stack, name: &str, sought: Sought) {
        let Some(input) = stack.root.inputs.iter_mut().find(|input| input.name == name) else { return };
        let given = stack.given.iter().position(|given| given.input == name).map(|place| stack.given.remove(place));
        let is_secret = input.sensitivity == Sensitivity::Secret || input.ephemeral;
        let mut unmapped = None;
        let mut map = |old: Value| {
            let new = if is_secret { None } else { self.mapped(&old, sought.kind) };
            unmapped = if new.is_none() { Some(old) } else { unmapped.take() };
            new
        };
        input.default = input.default.take().and_then(&mut map);
        if let Some(mut given) = given {
            match map(given.value.clone()) {
                Some(new) => {
                    given.value = new;
                    stack.given.push(given);
                }
                None => input.default = None,
            }
        }
        let cloud = self.work.to.title();
        let mut cause = format!("`{name}` now takes the {} on {cloud}", sought.what);
        if let Some(old) = unmapped {
            cause.push_str(", so the source's value is left out");
            if !is_secret {
                let remark = format!("Give the value for {cloud}; the source had {}", shown(&old));
                let own = input.description.take().map(|own| format!("{}. ", own.trim_end().trim_end_matches('.')));
                input.description = Some(own.unwrap_or_default() + &remark);
            }
        }
        if !std::mem::take(&mut input.validations).is_empty() {
            cause.push_str("; its constraints were for the old cloud, and are left out");
        }
        self.work.diagnostics.push(Diagnostic::note(Code::OtherCloud, input.span, cause));
    }

    /// Goes on in each caller. A default becomes the argument of the callers that relied on it.
    fn inner_input(&mut self, stack: &mut Stack, name: &str, sought: Sought) {
        let Some((key, module)) = stack.modules.get_index_mut(self.place - 1) else { return };
        let Some(Input { default, validations, span, .. }) = module.inputs.iter_mut().find(|input| input.name == name)
        else {
            return;
        };
        if !matches!(sought.kind, Foreign::Id | Foreign::Firewall) {
            validations.clear();
        }
        let old = default.take_if(|old| !Expr::from(old.clone()).is_blank()).map(|old| Expr::from(old).at(*span));
        let key = key.clone();
        for (place, caller) in modules_mut(stack).enumerate() {
            self.place = place;
            for item in &mut caller.items {
                let Item::Call(call) = item else { continue };
                if call.module.as_ref() != Some(&key) {
                    continue;
                }
                if call.arguments.iter().all(|argument| argument.name != name) {
                    call.arguments.extend(old.clone().map(|old| Argument::new(name, old)));
                }
                for argument in call.arguments.iter_mut().filter(|argument| argument.name == name) {
                    argument.value.span = argument.value.span.or(call.span);
                    self.trace(&mut argument.value, sought);
                }
            }
        }
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::List(items) => items.iter().map(shown).collect::<Vec<_>>().join(", "),
        other => other.describe().to_owned(),
    }
}
