//! The members of a `ResourceGroup`.
//!
//! Heat fills a member's index in as text, after all functions have run. A member that computes anything from its
//! index therefore gets a template of its own, which takes the index, and all else that it reads, as parameters.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::slice;

use super::configs::document;
use super::flatten::{change_all, needs};
use super::lookup::{chain, follow};
use super::names::label;
use super::order::redirect;
use super::scope::{Scope, unused};
use super::template::Stage;
use crate::diagnostics::Span;
use crate::maps::{HashMap, IndexMap};
use crate::model::{
    Argument, Expr, ExprKind, For, Function, HeatFunction, Input, Item, Module, ModuleCall, Output, Reference,
    Repetition, Sensitivity, Type, Value,
};

const INDEX: &str = "index";

pub fn needs_no_template(item: &Item) -> bool {
    // Heat makes a number of the text for a property or a parameter, but not inside the data of one.
    let is_data = |value: &Expr| match item {
        Item::Call(_) => value.descendants().any(holds_bare_index),
        _ => false,
    };
    item.expressions().into_iter().all(|value| takes_index_as_text(value) && !is_data(value))
}

fn holds_bare_index(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::List(_) | ExprKind::Map(_))
        && value.parts().iter().any(|part| part.as_reference() == Some(&Reference::CountIndex))
}

/// The condition and the size, for a count of `condition ? size : 0`.
pub fn switched_size(count: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Conditional(test, size, none) = &super::simplify::amount(count).kind else { return None };
    (none.as_integer() == Some(0)).then_some((test, size))
}

fn takes_index_as_text(value: &Expr) -> bool {
    match &value.kind {
        _ if !value.mentions(&Reference::CountIndex) => true,
        ExprKind::Reference(_) => true,
        ExprKind::Template(parts) => parts.iter().all(takes_index_as_text) && document(value).is_none(),
        ExprKind::List(items) => items.iter().all(takes_index_as_text),
        ExprKind::Call(Function::ToString, parts) => parts.iter().all(takes_index_as_text),
        ExprKind::Map(entries) => {
            entries.iter().all(|entry| entry.key.is_closed() && takes_index_as_text(&entry.value))
        }
        ExprKind::TemplateFile(file) => {
            let is_plain = |part: &Expr| part.parts().is_empty();
            file.template.parts().into_iter().all(is_plain) && value.parts().into_iter().all(takes_index_as_text)
        }
        ExprKind::Conditional(test, then, otherwise) => {
            test.is_closed() && takes_index_as_text(then) && takes_index_as_text(otherwise)
        }
        _ => false,
    }
}

/// The places of the items that read or wait for each.
#[derive(Default)]
struct Users(HashMap<Reference, BTreeSet<usize>>);

impl Users {
    fn add(&mut self, place: usize, item: &Item) {
        needs(item).for_each(|needed| _ = self.0.entry(needed.clone()).or_default().insert(place));
    }
}

impl Scope<'_, '_> {
    /// Turns each group that needs it into a group of calls.
    pub fn give_members_templates(&mut self, module: &mut Module) {
        let needs_one = |item: &&Item| matches!(item.repetition(), Repetition::Count(_)) && !needs_no_template(item);
        if !module.items.iter().any(|item| needs_one(&item)) {
            return;
        }
        let mut items = std::mem::take(&mut module.items);
        self.take_items(items.clone());
        let mut users = Users::default();
        items.iter().enumerate().for_each(|(place, item)| users.add(place, item));
        for place in 0..items.len() {
            let Some(group) = items.get(place).filter(needs_one).cloned() else { continue };
            let Some(old) = group.reference() else { continue };
            self.span = group.span();
            let name = unused(label(&group), |name| {
                let call = Reference::Module(name.to_owned());
                call != old && self.items.contains_key(&call)
            });
            let new = Reference::Module(name.clone());
            let mut outputs = IndexMap::default();
            for user in users.0.remove(&old).into_iter().flatten() {
                let Some(user) = items.get_mut(user) else { continue };
                change_all(user, |expr| through_outputs(expr, &old, &new, &mut outputs));
                redirect(slice::from_mut(user), &old, slice::from_ref(&new));
                self.items.extend(user.reference().map(|own| (own, Rc::new(user.clone()))));
            }
            for expr in module.expressions_mut().filter(|expr| expr.mentions(&old)) {
                *expr = through_outputs(expr.clone(), &old, &new, &mut outputs);
            }
            let call = Item::Call(self.member_call(&name, group, outputs));
            users.add(place, &call);
            items.splice(place..=place, [call.clone()]);
            self.items.swap_remove(&old);
            self.items.insert(new.clone(), Rc::new(call));
            if self.names.remove(&old).is_some_and(|own| own == name) {
                self.names.insert(new, name);
            } else {
                // Labels that several share get their nouns, and this one's has changed.
                self.take_items(items.clone());
            }
        }
        module.items = items;
    }

    fn member_call(&mut self, name: &str, group: Item, outputs: IndexMap<String, Expr>) -> ModuleCall {
        let span = group.span();
        let mut call = ModuleCall { repetition: group.repetition().clone(), ..ModuleCall::new(name, name, span) };
        let mut member = group;
        member.set_repetition(Repetition::Once);
        call.depends_on = member.depends_on_mut().map(std::mem::take).unwrap_or_default();
        call.comments = super::flatten::comments(&mut member).map(std::mem::take).unwrap_or_default();

        let index = (Input::new(INDEX, Type::Number, span), Reference::CountIndex.into());
        let mut hoister = Hoister { scope: self, passed: vec![index] };
        change_all(&mut member, |value| hoister.hoisted(value));
        let (inputs, values): (Vec<Input>, Vec<Expr>) = hoister.passed.into_iter().unzip();
        call.arguments = inputs.iter().zip(values).map(|(input, value)| Argument::new(&input.name, value)).collect();

        let inner = member.reference().and_then(|own| self.callees.remove(&own));
        let outputs = outputs.into_iter().map(|(name, value)| Output::new(name, value, span)).collect();
        let comments = [format!("One member of the group {name}.")].into();
        let module = Module { comments, inputs, items: vec![member], outputs, ..Module::default() };
        let arguments = self.arguments(&call, &module);
        let callee = self.library.add(&format!("{name}_member"), &module, arguments, &Stage::Member(inner));
        self.callees.insert(Reference::Module(name.to_owned()), callee);
        call
    }
}

/// The words of a path, as a name.
fn path_name(path: &[Expr]) -> String {
    let words: Vec<String> = path.iter().filter_map(Expr::literal).map(|key| crate::eval::python::text(&key)).collect();
    words.join("_").replace(|letter: char| !letter.is_alphanumeric(), "_")
}

/// Reads what `expr` reads of the group's members through outputs of their template.
fn through_outputs(expr: Expr, old: &Reference, new: &Reference, outputs: &mut IndexMap<String, Expr>) -> Expr {
    let (start, path) = chain(&expr);
    let Some((index, path)) = path.split_first().filter(|_| start.as_reference() == Some(old)) else {
        return expr.map_parts(|part| through_outputs(part, old, new, outputs));
    };
    let (fixed, rest) = path.split_at(path.iter().take_while(|key| key.literal().is_some()).count());
    let value = follow(old.clone().into(), fixed);
    let wanted = if fixed.is_empty() { "all".to_owned() } else { path_name(fixed) };
    let name = unused(&wanted, |name| outputs.get(name).is_some_and(|other| *other != value));
    outputs.insert(name.clone(), value);
    let keys = [index.clone(), Expr::text(name)].into_iter().chain(rest.iter().cloned());
    let keys: Vec<Expr> = keys.map(|key| through_outputs(key, old, new, outputs)).collect();
    follow(new.clone().into(), &keys).at(expr.span).commented(expr.comments)
}

/// Moves all that a member reads of its parent out into arguments.
struct Hoister<'a, 'b, 'stack> {
    scope: &'a mut Scope<'b, 'stack>,
    passed: Vec<(Input, Expr)>,
}

impl Hoister<'_, '_, '_> {
    fn hoisted(&mut self, value: Expr) -> Expr {
        let (span, comments) = (value.span, value.comments.clone());
        let is_outside = |part: &Expr| match &part.kind {
            ExprKind::Reference(read) => read.is_built() || matches!(read, Reference::Input(_)),
            ExprKind::Heat(HeatFunction::GetParam, _) | ExprKind::ProviderCall(_) => true,
            _ => false,
        };
        let (start, _) = chain(&value);
        let is_lookup = matches!(value.kind, ExprKind::ProviderCall(_));
        // Lists, maps and choices stay in view, since the member's properties are read from them.
        let is_read = !is_lookup && (is_outside(start) || self.is_all_members(&value));
        let hoisted = match &value.kind {
            ExprKind::Reference(Reference::CountIndex) => {
                Expr::from(Reference::Input(INDEX.to_owned())).typed(Type::Number)
            }
            _ if is_read && value.is_closed() => self.pass(value),
            _ => self.other_member(&value).unwrap_or_else(|| value.map_parts(|part| self.hoisted(part))),
        };
        hoisted.at(span).commented(comments)
    }

    fn size_of(&self, group: &Reference) -> Option<&Expr> {
        let group = self.scope.items.get(group)?;
        if let Repetition::Count(count) = group.repetition() { Some(count) } else { None }
    }

    /// Whether it lists, or chooses among, what may not be there: only the parent knows which resources exist.
    fn is_all_members(&self, value: &Expr) -> bool {
        let is_member = |item: &Expr| item.root_reference().is_some_and(|group| self.size_of(group).is_some());
        match &value.kind {
            ExprKind::List(items) => items.len() > 1 && items.iter().all(is_member),
            ExprKind::For(each) => is_member(&each.value),
            ExprKind::Conditional(_, then, otherwise) => {
                let is_switched =
                    |read| self.scope.items.get(read).is_some_and(|item| *item.repetition() != Repetition::Once);
                let has_maps = value.descendants().any(|part| part.as_map().is_some());
                !has_maps && then.references().chain(otherwise.references()).any(is_switched)
            }
            _ => false,
        }
    }

    /// A member of another group, picked from the list of all.
    fn other_member(&mut self, value: &Expr) -> Option<Expr> {
        let (start, path) = chain(value);
        let size = self.size_of(start.as_reference()?)?.clone();
        let (index, path) = path.split_first()?;
        let (fixed, rest) = path.split_at(path.iter().take_while(|key| key.is_closed()).count());
        let each = follow(start.clone().index(Expr::bound(INDEX, Type::Number)), fixed);
        let all = self.pass(For::list(INDEX, size.through(Function::Range), each).into());
        let keys: Vec<Expr> = [index].into_iter().chain(rest).map(|key| self.hoisted(key.clone())).collect();
        Some(follow(all, &keys))
    }

    fn pass(&mut self, value: Expr) -> Expr {
        let known = self.passed.iter().find(|(_, other)| *other == value).map(|(input, _)| input.clone());
        let input = known.unwrap_or_else(|| {
            let mut input = self.input_for(&value);
            input.name = unused(&input.name, |name| self.passed.iter().any(|(other, _)| other.name == name));
            self.passed.push((input.clone(), value));
            input
        });
        Expr::from(Reference::Input(input.name)).typed(input.ty)
    }

    /// The type that the value has once its attributes are Heat's.
    fn type_of(&mut self, value: &Expr) -> Type {
        let (inexact, waits) = (self.scope.inexact.clone(), self.scope.waits.clone());
        let ty = self.scope.translate(value.clone()).ty();
        (self.scope.inexact, self.scope.waits) = (inexact, waits);
        ty
    }

    fn input_for(&mut self, value: &Expr) -> Input {
        let is_secret = |read: &Reference| match read {
            Reference::Input(name) => {
                self.scope.inputs.declared.get(name).is_some_and(|input| input.sensitivity == Sensitivity::Secret)
            }
            Reference::Resource(address) => address.type_name == "random_password",
            _ => false,
        };
        let sensitivity = if value.references().any(is_secret) { Sensitivity::Secret } else { Sensitivity::Plain };
        let read =
            value.descendants().find(|part| part.root_reference().is_some_and(Reference::is_built)).unwrap_or(value);
        let (start, path) = chain(read);
        let stem = match (&start.kind, super::lookup::Lookup::of(start)) {
            (_, Some(lookup)) => lookup.label,
            (ExprKind::Reference(Reference::Input(name) | Reference::Module(name)), _) => name,
            (ExprKind::Reference(Reference::Resource(address)), _) => &address.label,
            (ExprKind::Heat(_, name), _) => {
                name.first().and_then(Expr::as_text).unwrap_or_default().trim_start_matches("OS::")
            }
            _ => "value",
        };
        let words: Vec<Expr> =
            [Expr::text(stem)].into_iter().chain(path.into_iter().filter(|key| key.as_text().is_some())).collect();
        let ty = self.type_of(value);
        let default = matches!(ty, Type::Nullable(_)).then_some(Value::Null);
        Input { sensitivity, default, ..Input::new(path_name(&words), ty, Span::NONE) }
    }
}
