//! What an expression reads of resources, modules and look-ups.
//!
//! [`Scope::resolve`] gives each such read the names of Heat's attributes and its type, and leaves it an expression of
//! the model. [`Scope::get`] then makes `get_resource` or `get_attr` of it.

use std::rc::Rc;

use super::attributes::{rebuilt, whole_fixed_ips};
use super::collections::bind;
use super::lookup::{Lookup, chain, follow};
use super::members::switched_size;
use super::scope::Scope;
use super::simplify::{amount, counted};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{BinaryOp, Expr, ExprKind, For, Function, HeatFunction as Heat, Item, Reference, Repetition, Type};
use crate::raising::Raising;
use crate::raising::guards::assuming;

/// Bounds a chain of attributes that each repeat an argument. Only a configuration with a cycle gets that far.
const MOST_DEPTH: usize = 400;

impl Scope<'_, '_> {
    pub fn resolve(&mut self, expr: Expr) -> Expr {
        let translated = self.translate(expr);
        self.spread_or_map(translated)
    }

    /// The size of the group that this names, if it names one.
    pub fn group_size(&self, reference: &Reference) -> Option<&Expr> {
        match self.items.get(reference)?.repetition() {
            Repetition::Count(count) => Some(count),
            _ => None,
        }
    }

    pub fn translate(&mut self, expr: Expr) -> Expr {
        if self.depth > MOST_DEPTH {
            return self.lose(Code::Limit, expr.span, "this reads too long a chain of resources", "shorten the chain");
        }
        self.depth += 1;
        let (span, comments) = (expr.span, expr.comments.clone());
        let translated = self.read(&expr).unwrap_or_else(|| match expr.kind {
            ExprKind::Conditional(test, then, otherwise) => {
                let then = self.guarded(Expr::clone(&test), *then);
                let otherwise = self.guarded(test.clone().negated(), *otherwise);
                self.translate(*test).choose(then, otherwise)
            }
            _ => expr.map_parts(|part| self.translate(part)),
        });
        self.depth -= 1;
        cancelled(translated).at(span).commented(comments)
    }

    fn guarded(&mut self, guard: Expr, branch: Expr) -> Expr {
        self.guards.push(guard);
        let branch = self.translate(branch);
        self.guards.pop();
        branch
    }

    /// The value, if `expr` as a whole reads something.
    fn read(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some(known) = self.config(expr).or_else(|| self.own_part_of_id(expr)).or_else(|| rebuilt(expr)) {
            return Some(known);
        }
        if let Some(all) = whole_fixed_ips(expr) {
            return self.read(&all);
        }
        if let ExprKind::Call(Function::File, path) = &expr.kind {
            return Some(self.file_as_input(expr, path.first()?));
        }
        let (start, path) = chain(expr);
        if let Some(lookup) = Lookup::of(start) {
            return Some(self.looked_up(start, lookup, &path, expr.span));
        }
        let reference = start.as_reference().filter(|reference| reference.is_built())?;
        let Some(item) = self.items.get(reference).map(Rc::clone) else { return Some(Expr::gap()) };
        let path: Vec<Expr> = path.into_iter().map(|key| self.translate(key)).collect();
        let (key, path) = path.split_at(usize::from(self.group_size(reference).is_some()).min(path.len()));
        let instance = follow(reference.clone().into(), key);
        let value = match &*item {
            Item::Resource(resource) => self.attribute(resource, &instance, path),
            _ => self.output_of(reference, &instance, path),
        };
        let value = value.unwrap_or_else(|| {
            let name = self.names.get(reference).cloned().unwrap_or_default();
            let cause = match path.first().and_then(Expr::as_text) {
                Some(attribute) => format!("Heat has nothing equal to this part of `{attribute}` of `{name}`"),
                None => format!("Heat has no value for the whole of `{name}`"),
            };
            self.inexact(expr.span, cause, Expr::null())
        });
        Some(value)
    }

    /// An argument of the instance, for an attribute that only repeats it.
    pub fn argument_of(&mut self, instance: &Expr, argument: &Expr) -> Expr {
        let (start, key) = chain(instance);
        self.waits.extend(start.as_reference().cloned());
        let index: Vec<_> = key.into_iter().map(|key| (Reference::CountIndex, key)).collect();
        bind(self.translate(argument.clone()), &index).rewrite(&mut Expr::simplified)
    }

    /// A value that is only near Terraform's. That is a loss whose stand-in applies if only outputs read it.
    pub fn inexact(&mut self, span: Span, cause: String, nearest: Expr) -> Expr {
        let loss = Diagnostic::loss(Code::UnsupportedAttribute, span.or(self.span), cause);
        self.inexact.push(loss.cure("read an attribute that `stackport types` lists"));
        nearest
    }

    fn output_of(&mut self, call: &Reference, instance: &Expr, path: &[Expr]) -> Option<Expr> {
        let Some(callee) = self.callees.get(call).map(Rc::clone) else { return Some(Expr::gap()) };
        let mut read = |name: &str| {
            let port = callee.interface.outputs.get(name)?;
            self.inexact.extend(port.inexact.iter().cloned());
            Some(instance.clone().attribute(name).typed(port.ty.clone()))
        };
        match path.split_first().and_then(|(name, rest)| Some((name.as_text()?, rest))) {
            Some((name, rest)) => Some(follow(read(name)?, rest)),
            None => {
                let all = callee.interface.outputs.keys().map(|name| Some((name, read(name)?)));
                Some(follow(Expr::object(all.collect::<Option<Vec<_>>>()?), path))
            }
        }
    }

    /// Reads a group's members all at once where the expression lists them, or computes the index of one.
    fn spread(&self, expr: Expr) -> Expr {
        let (span, comments) = (expr.span, expr.comments.clone());
        let all = self.all_members(&expr).map(|all| self.if_built(all, Expr::list([])));
        match all.or_else(|| self.computed_member(&expr)) {
            Some(spread) => spread.at(span).commented(comments),
            None if matches!(expr.kind, ExprKind::Conditional(..)) => {
                without_repeated_test(expr.map_parts(|part| self.spread_or_map(part)))
            }
            // A path after such a map would be taken for one into each member's value.
            None if chain(&expr).1.is_empty() => expr.map_parts(|part| self.spread_or_map(part)),
            None => expr.map_parts(|part| self.spread(part)),
        }
    }

    fn spread_or_map(&self, expr: Expr) -> Expr {
        match self.members_by_name(&expr) {
            Some(all) => self.if_built(all, Expr::object::<&str>([])),
            None => self.spread(expr),
        }
    }

    /// What is read of all members, or `none` where their group is switched off.
    fn if_built(&self, all: Expr, none: Expr) -> Expr {
        match all.root_reference().and_then(|group| self.group_size(group)).and_then(switched_size) {
            Some((test, _)) => test.clone().choose(all, none),
            None => all,
        }
    }

    /// `refs_map` or `attributes`, for a map from each member's index to the same part of it.
    fn members_by_name(&self, expr: &Expr) -> Option<Expr> {
        let values = match &expr.kind {
            ExprKind::For(each) if !each.grouped && each.key == Some(Expr::bound(&each.item, Type::Number)) => {
                For { key: None, ..For::clone(each) }.into()
            }
            ExprKind::Map(all)
                if (0_usize..).zip(all).all(|(index, entry)| entry.key == Expr::text(format!("{index}"))) =>
            {
                Expr::list(all.iter().map(|entry| entry.value.clone()))
            }
            _ => return None,
        };
        let all = self.all_members(&values)?;
        let ExprKind::Splat(group, each) = &all.kind else { return None };
        let path = chain(each).1;
        let is_id = path == [Expr::text("id")] && matches!(group.as_reference(), Some(Reference::Resource(_)));
        let (name, path) = if is_id { ("refs_map", &[][..]) } else { ("attributes", &path[..]) };
        Some(follow(Expr::clone(group).attribute(name), path).typed(Type::map(each.ty())).at(expr.span))
    }

    /// The group, the index and the path, if this reads one member.
    fn member_read(&self, expr: &Expr) -> Option<(Reference, Expr, Vec<Expr>)> {
        let (start, path) = chain(expr);
        let group = start.as_reference().filter(|group| self.group_size(group).is_some())?;
        let (index, path) = path.split_first().filter(|(_, path)| !path.is_empty())?;
        Some((group.clone(), index.clone(), path.to_vec()))
    }

    fn all_members(&self, expr: &Expr) -> Option<Expr> {
        let first = match &expr.kind {
            ExprKind::List(items) => items.first()?,
            ExprKind::For(each) => &each.value,
            _ => return None,
        };
        let (group, index, path) = self.member_read(first).filter(|(.., path)| path.iter().all(Expr::is_closed))?;
        let count = amount(self.group_size(&group)?);
        // No member can be read while the group is switched off.
        let size = switched_size(count).map_or(count, |(_, size)| amount(size));
        let is_all = match &expr.kind {
            ExprKind::For(each) => {
                counted(each).is_some_and(|turns| [count, size].contains(&amount(turns)))
                    && index == Expr::bound(&each.item, Type::Number)
            }
            _ => {
                let member = |index| follow(Expr::from(group.clone()).index(Expr::integer(index)), &path);
                let size = size.as_integer().filter(|size| usize::try_from(*size) == Ok(expr.parts().len()))?;
                *expr == Expr::list((0..size).map(member))
            }
        };
        is_all.then(|| splat(group, &path, first.ty()))
    }

    fn computed_member(&self, expr: &Expr) -> Option<Expr> {
        let (group, index, path) = self.member_read(expr).filter(|(_, index, _)| index.as_integer().is_none())?;
        let (fixed, rest) = path.split_at(path.iter().take_while(|key| key.is_closed()).count());
        let ty = if rest.is_empty() { expr.ty() } else { Type::Any };
        Some(
            follow(self.if_built(splat(group, fixed, ty), Expr::list([])).index(self.spread(index)), rest)
                .typed(expr.ty()),
        )
    }

    /// The HOT form of a resolved read of one attribute, or of one path into all members of a group.
    pub fn get(&mut self, expr: &Expr) -> Option<Expr> {
        let (instance, path) = match &expr.kind {
            ExprKind::Attribute(instance, name) => (instance, vec![Expr::text(name)]),
            ExprKind::Splat(group, path) => (group, chain(path).1),
            _ => return None,
        };
        let (start, member) = chain(instance);
        let reference = start.as_reference()?;
        let name = Expr::text(self.names.get(reference)?);
        let is_group = self.group_size(reference).is_some();
        let attribute = path.first()?.as_text()?;
        let is_id = attribute == "id" && matches!(reference, Reference::Resource(_));
        let arguments = match member.as_slice() {
            [] if is_id && !is_group => return Some(Expr::heat(Heat::GetResource, [name])),
            [] if is_id => vec![Expr::text("refs")],
            [] => path.iter().map(|key| super::functions::express(key, self)).collect(),
            [index] if is_group && is_id => vec![Expr::text(format!("resource.{}", index.as_integer()?))],
            [index] if is_group => vec![Expr::text(format!("resource.{}.{attribute}", index.as_integer()?))],
            _ => return None,
        };
        Some(Expr::heat(Heat::GetAttr, std::iter::once(name).chain(arguments)))
    }
}

fn without_repeated_test(choice: Expr) -> Expr {
    let ExprKind::Conditional(test, then, otherwise) = choice.kind else { return choice };
    let (then, otherwise) = (assuming(*then, &test, true), assuming(*otherwise, &test, false));
    Expr { kind: ExprKind::Conditional(test, Box::new(then), Box::new(otherwise)), ..choice }
}

fn splat(group: Reference, path: &[Expr], item: Type) -> Expr {
    let each = follow(Reference::SplatItem.into(), path).typed(item.clone());
    Expr::from(ExprKind::Splat(Box::new(group.into()), Box::new(each))).typed(Type::list(item))
}

/// Undoes a conversion to the provider's form of an attribute, where the expression converts it back to Heat's.
fn cancelled(expr: Expr) -> Expr {
    let original = match &expr.kind {
        ExprKind::Call(Function::ToString, number) => match number.first().map(|number| &number.kind) {
            Some(ExprKind::Call(Function::ToNumber, text)) => text
                .first()
                .filter(|text| text.root_reference().is_some_and(Reference::is_built) && text.ty().is_text()),
            _ => None,
        },
        ExprKind::Call(Function::One, list) => match list.first().and_then(Expr::as_list) {
            Some([only]) => Some(only),
            _ => None,
        },
        ExprKind::Conditional(test, filled, null) if null.is_null() => match (&test.kind, &filled.kind) {
            (ExprKind::Binary(BinaryOp::NotEqual, left, empty), ExprKind::Conditional(_, _, raw))
                if left == filled
                    && (empty.as_text() == Some("") || empty.as_integer() == Some(0))
                    && raw.root_reference().is_some_and(Reference::is_built)
                    && **filled == raw.clone().or_else(Expr::clone(empty)) =>
            {
                Some(&**raw)
            }
            _ => None,
        },
        _ => None,
    };
    original.cloned().unwrap_or(expr)
}
