//! Takes the resources of one module through their tables, in either direction.

use super::draft::{Draft, Fate, Work, Yard};
use super::exports::Exports;
use super::follow::{self, Successor};
use super::kind::Kind;
use super::table::{Role, Row, Table};
use super::view::{self, View};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::maps::{HashMap, HashSet};
use crate::model::{
    Address, AddressParts, Body, BodyItem, Expr, ExprKind, Gap, Ignored, Item, Mode, Module, Outline, Reference,
    Resource,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Read,
    Write,
}

/// A look-up that no table reads stays, since what reads it may yet become an input.
pub fn read(module: &mut Module, work: &mut Work) {
    run(module, work, Direction::Read);
}

pub fn write(module: &mut Module, work: &mut Work) {
    run(module, work, Direction::Write);
}

/// Drops the look-ups of the old cloud that nothing reads any more, and reports those that have no counterpart.
pub fn settle_lookups(module: &mut Module, work: &mut Work) {
    let to = work.to;
    let is_old = |address: &Address| to.leaving(&address.type_name).is_some();
    let is_moving = |address: &Address| is_old(address) || Kind::of(&address.type_name).is_some();
    loop {
        let is_idle = |item: &Item| match item {
            Item::Resource(each) => each.address.mode == Mode::Data && is_moving(&each.address),
            Item::Local(local) => local.value.descendants().filter_map(view::address_in).any(is_old),
            Item::Call(_) | Item::Gap(_) => false,
        };
        let items = module.items.iter().chain(&module.lookups);
        let mut idle: HashSet<_> = items.filter(|item| is_idle(item)).filter_map(Item::reference).collect();
        if !idle.is_empty() {
            module.expressions().flat_map(Expr::references).for_each(|read| _ = idle.remove(read));
        }
        if idle.is_empty() {
            break;
        }
        for items in [&mut module.items, &mut module.lookups] {
            items.retain(|item| item.reference().is_none_or(|name| !idle.contains(&name)));
            for waits in items.iter_mut().filter_map(Item::depends_on_mut) {
                waits.retain(|wait| wait.root_reference().is_none_or(|name| !idle.contains(name)));
            }
        }
    }
    let mut successors = HashMap::default();
    for item in module.items.iter_mut().chain(&mut module.lookups) {
        if let Item::Resource(resource) = item
            && is_old(&resource.address)
        {
            successors.insert(resource.address.clone(), None);
            *item = unsupported(resource, work);
        }
    }
    follow::all(module, &successors, work);
}

fn run(module: &mut Module, work: &mut Work, direction: Direction) {
    let [items, lookups] = [&mut module.items, &mut module.lookups].map(std::mem::take);
    let before = Module { items, lookups, ..Module::default() };
    let view = View::of(&before);
    let mut yard =
        Yard { taken: view::resources(&before).map(|each| each.address.clone()).collect(), ..Yard::default() };
    let mut successors = HashMap::default();
    for (items, old) in [(&mut module.items, &before.items), (&mut module.lookups, &before.lookups)] {
        items.reserve(old.len());
        for item in old {
            let Item::Resource(source) = item else {
                items.push(item.clone());
                continue;
            };
            let leaving = work.to.leaving(&source.address.type_name);
            let found = match direction {
                Direction::Read => leaving.and_then(|cloud| Some((cloud.reader(&source.address)?, cloud.common))),
                Direction::Write => work.to.vocabulary().writer(&source.address).map(|table| (table, &[][..])),
            };
            match found.filter(|(table, common)| direction == Direction::Write || is_readable(source, table, common)) {
                Some((table, common)) => {
                    let mut draft = start(&view, source, table, direction, &mut yard, work);
                    fill(&mut draft, table, common, direction);
                    let locals = std::mem::take(&mut draft.locals);
                    let (made, successor) = finish(draft);
                    items.extend(made.into_iter().map(Item::Resource).chain(locals.into_iter().map(Item::Local)));
                    successors.insert(source.address.clone(), Some(successor));
                }
                None if leaving.is_some() && source.address.mode != Mode::Data => {
                    successors.insert(source.address.clone(), None);
                    items.push(unsupported(source, work));
                }
                None => items.push(item.clone()),
            }
        }
        items.shrink_to_fit();
    }
    for shared in yard.shared {
        let is_lookup = shared.address.mode == Mode::Data && module.home.is_none();
        if is_lookup { &mut module.lookups } else { &mut module.items }.push(Item::Resource(shared));
    }
    hand_on_comments(module, &before, &successors);
    drop(before);
    follow::all(module, &successors, work);
}

/// A look-up without one of its filters could find something else.
fn is_readable(source: &Resource, table: &Table, common: &[Row]) -> bool {
    let is_known = |item: &BodyItem| match item {
        BodyItem::Argument(argument) => table.rows.iter().chain(common).any(|row| row.native == argument.name),
        BodyItem::Block(_) => false,
    };
    source.address.mode != Mode::Data || source.body.0.iter().all(is_known)
}

fn unsupported(resource: &Resource, work: &mut Work) -> Item {
    let AddressParts { mode, type_name, label } = &*resource.address;
    let (what, cure) = match mode {
        Mode::Data => ("this look-up of ", "make a variable of what is read from it"),
        Mode::Managed | Mode::Ephemeral => ("", "convert with `--partial`, and write this part by hand"),
    };
    let cause = format!("{what}{type_name} does not carry over to {}", work.to.title());
    work.diagnostics.push(Diagnostic::loss(Code::UnsupportedType, resource.span, cause).cure(cure));
    let outline = Outline { name: label.clone(), type_name: type_name.clone(), ..Outline::default() };
    Item::Gap(Gap { name: format!("{type_name}_{label}"), outline, span: resource.span })
}

fn start<'a, 'w>(
    module: &'a View<'a>,
    source: &'a Resource,
    table: &Table,
    direction: Direction,
    yard: &'a mut Yard,
    work: &'a mut Work<'w>,
) -> Draft<'a, 'w> {
    let type_name = if direction == Direction::Read { table.kind.type_name() } else { table.type_name.to_owned() };
    let address = yard.claim(table.mode, &type_name, &source.address.label);
    let main = Resource {
        address,
        repetition: source.repetition.clone(),
        provider: None,
        body: Body::default(),
        depends_on: source.depends_on.clone(),
        lifecycle: source.lifecycle.clone(),
        connection: source.connection.clone(),
        provisioners: source.provisioners.clone(),
        comments: source.comments.clone(),
        span: source.span,
    };
    let (companions, locals, exports) = Default::default();
    Draft {
        module,
        source,
        kind: table.kind,
        left: Body::default(),
        main,
        fate: Fate::Kept,
        companions,
        locals,
        exports,
        yard,
        work,
    }
}

fn fill(draft: &mut Draft, table: &Table, common: &[Row], direction: Direction) {
    // The name that a row has in the source, and the one that it gets.
    let names = |row: &Row| match direction {
        Direction::Read => Some((row.native, row.role.neutral()?)),
        Direction::Write => Some((row.role.neutral()?, row.native)),
    };
    let row_for = |name: &str| {
        table.rows.iter().chain(common).find(|row| match direction {
            Direction::Read => row.native == name,
            Direction::Write => row.role.neutral() == Some(name),
        })
    };
    draft.exports = Exports::renaming(draft.own(), table.rows.iter().filter_map(names).chain([("id", "id")]));
    for item in draft.source.body.0.clone() {
        let (name, span) = match &item {
            BodyItem::Argument(argument) if argument.value.is_null() => continue,
            BodyItem::Argument(argument) => (argument.name.clone(), argument.span.or(argument.value.span)),
            BodyItem::Block(block) => (block.name.clone(), block.span),
        };
        let row = row_for(&name);
        let new_name = row.and_then(names).map(|(_, to)| to.to_owned()).unwrap_or_default();
        match (row.map(|row| row.role), item) {
            (Some(role @ (Role::Field(_) | Role::Choice(..))), BodyItem::Argument(mut argument)) => {
                if let Role::Choice(_, values) = role {
                    argument.value = chosen(draft, argument.value, values, direction);
                }
                argument.name = new_name;
                draft.main.body.0.push(BodyItem::Argument(argument));
            }
            (Some(Role::Field(_)), BodyItem::Block(mut block)) => {
                block.name = new_name;
                draft.main.body.0.push(BodyItem::Block(block));
            }
            (Some(Role::Default(value)), BodyItem::Argument(argument)) if is_printed_as(&argument.value, value) => {}
            (Some(Role::Guard), BodyItem::Argument(argument))
                if argument.value.is_blank() || argument.value.as_bool() == Some(false) => {}
            (Some(Role::Guard), _) => draft.refuse_to_drop(&name, span),
            (Some(Role::Handling(reason)), _) => draft.note(span, format!("`{name}` is left out: {reason}")),
            (_, item) => draft.left.0.push(item),
        }
    }
    if let Some(hook) = if direction == Direction::Read { table.read } else { table.write } {
        hook(draft);
    }
    let left = std::mem::take(&mut draft.left);
    draft.drop_rest(left);

    for ignored in std::mem::take(&mut draft.main.lifecycle.ignore_changes) {
        let Ignored::Path(path) = &ignored else {
            draft.main.lifecycle.ignore_changes.push(ignored);
            continue;
        };
        let Some(old @ Reference::Bound(name)) = path.root_reference() else { continue };
        match row_for(name).and_then(names) {
            Some((_, new)) => {
                let renamed = path.clone().substitute(old, &Reference::Bound(new.to_owned()).into());
                draft.main.lifecycle.ignore_changes.push(Ignored::Path(renamed));
            }
            None => draft.note(path.span, format!("changes to `{name}` are no longer ignored")),
        }
    }
}

fn is_printed_as(value: &Expr, printed: &str) -> bool {
    match &value.kind {
        ExprKind::Bool(value) => value.to_string() == printed,
        ExprKind::Number(value) => value.to_string() == printed,
        _ => value.as_text() == Some(printed),
    }
}

/// A computed value goes on as it is, and the new cloud refuses one that it does not know.
fn chosen(draft: &mut Draft, value: Expr, values: &[(&str, &str)], direction: Direction) -> Expr {
    let Some(text) = value.as_text() else { return value };
    let pairs =
        values.iter().map(|&(own, neutral)| if direction == Direction::Read { (own, neutral) } else { (neutral, own) });
    if let Some((_, new)) = pairs.clone().find(|(old, _)| old.eq_ignore_ascii_case(text)) {
        return Expr::text(new).at(value.span);
    }
    let known: Vec<_> = pairs.map(|(old, _)| old).collect();
    let cause = format!("a {} with `{text}` does not carry over to {}", draft.kind.noun(), draft.cloud());
    draft.lose(value.span, cause, &format!("use one of {}", known.join(", ")));
    Expr::gap()
}

/// Companions that the main resource reads go before it.
fn finish(mut draft: Draft) -> (Vec<Resource>, Successor) {
    let (main, host) = match std::mem::replace(&mut draft.fate, Fate::Kept) {
        Fate::Kept => {
            draft.main.body.0.shrink_to_fit();
            (Some(draft.main), None)
        }
        Fate::Dissolved(host) => {
            if let Some(provisioner) = draft.source.provisioners.first() {
                let cause = format!(
                    "this {} becomes a part of another resource, so its provisioners cannot run",
                    draft.kind.noun()
                );
                draft.lose(provisioner.span, cause, "move them to a `terraform_data` resource");
            }
            let lifecycle = &draft.source.lifecycle;
            if lifecycle.prevent_destroy {
                draft.refuse_to_drop("prevent_destroy", Span::NONE);
            }
            for check in lifecycle.preconditions.iter().chain(&lifecycle.postconditions) {
                draft.note(
                    check.condition.span,
                    "this condition is left out, since its resource becomes a part of another",
                );
            }
            for companion in &mut draft.companions {
                companion.depends_on.extend(draft.source.depends_on.iter().cloned());
            }
            if let Some(first) = draft.companions.first_mut() {
                first.comments.clone_from(&draft.source.comments);
            }
            (None, host)
        }
    };
    let read: Vec<_> =
        main.iter().flat_map(|main| main.body.expressions()).flat_map(Expr::references).cloned().collect();
    let is_read = |each: &Resource| read.contains(&Reference::Resource(each.address.clone()));
    let (earlier, later): (Vec<_>, Vec<_>) = draft.companions.into_iter().partition(is_read);
    let built = main.iter().chain(&later).filter(|each| each.address.mode == draft.source.address.mode);
    let type_name = &draft.source.address.type_name;
    let successor = Successor {
        noun: Kind::of(type_name).map_or(type_name.as_str(), |kind| kind.noun()).to_owned(),
        repetition: draft.source.repetition.clone(),
        main: main.as_ref().map(|main| main.address.clone()),
        awaited: built.map(|each| each.address.clone()).chain(host).collect(),
        exports: draft.exports,
    };
    (earlier.into_iter().chain(main).chain(later).collect(), successor)
}

/// The author's comments on a resource that became a part of another go to that one.
fn hand_on_comments(module: &mut Module, before: &Module, successors: &HashMap<Address, Option<Successor>>) {
    let successor = |address: &Address| successors.get(address).and_then(Option::as_ref);
    let mut handed = HashMap::<_, Vec<_>>::default();
    for source in view::resources(before).filter(|source| !source.comments.is_empty()) {
        let host = successor(&source.address).filter(|own| own.main.is_none()).and_then(|own| own.awaited.last());
        let Some(host) = host.and_then(successor).and_then(|host| host.main.as_ref()) else { continue };
        handed.entry(host).or_default().push(source);
    }
    for item in &mut module.items {
        let Item::Resource(host) = item else { continue };
        let sources = handed.get(&host.address).into_iter().flatten().filter(|source| source.span != host.span);
        host.comments.extend(sources.flat_map(|source| source.comments.iter().cloned()));
    }
}
