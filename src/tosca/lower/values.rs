//! Says in plain expressions what values and functions mean.

use super::inputs::Supplied;
use super::scope::Scope;
use crate::diagnostics::Span;
use crate::eval::python;
use crate::lowering::names::legal;
use crate::model::{Entry, Expr, ExprKind, Function as Plain, Reference, Repetition, Type, Value};
use crate::tosca::schema::{Form, Kind};
use crate::tosca::template::{Call, Function, Pseudo, Term};
use crate::yaml::{Map, NodeKind};

/// The place that a value goes to.
#[derive(Clone, Copy)]
pub struct Want<'a> {
    pub form: Form,
    /// The key that it stands under, which tells whether `get_reference` gives an id or a name.
    pub key: &'a str,
    /// A node type, and the attribute to read in place of the id of such a node.
    pub instead: Option<(&'static str, &'static str)>,
    pub is_output: bool,
}

impl Want<'_> {
    pub fn of(form: Form) -> Self {
        Self { form, key: "", instead: None, is_output: false }
    }

    pub fn is_scalar(&self) -> bool {
        !self.form.is_list && self.form.kind.is_scalar()
    }
}

/// `base.name`, or `base[key]` where the key is no name.
pub fn step(base: Expr, key: Expr) -> Expr {
    match key.as_text() {
        Some(name) if legal(name) == name => base.attribute(name),
        _ => base.index(key),
    }
}

/// Makes a list of one value, and one value of a list, where the place wants the other.
fn fit(value: Expr, want: Want) -> Expr {
    match value.ty() {
        Type::Text | Type::Number | Type::Bool if want.form.is_list => Expr::list([value]),
        Type::List(_) if want.is_scalar() => value.through(Plain::One),
        _ => value,
    }
}

/// What a skipped node or a blank input gives is empty inside text.
fn as_part(value: Expr) -> Expr {
    match value.kind {
        ExprKind::Conditional(test, then, otherwise) => test.choose(as_part(*then), as_part(*otherwise)),
        _ if matches!(value.ty(), Type::Nullable(_) | Type::Null) => value.or_else(Expr::text("")),
        _ => value,
    }
}

impl Scope<'_> {
    pub fn value(&mut self, term: &Term, want: Want) -> Expr {
        let value = match (Call::of(term), &term.kind) {
            (Some(call), _) => fit(self.call(&call, want), want),
            (None, NodeKind::Scalar(value)) => want.form.convert(value).unwrap_or_else(|| value.clone()).into(),
            (None, NodeKind::List(items)) => self.list(items, want),
            (None, NodeKind::Map(map)) => self.map(map, want),
        };
        value.at(term.span)
    }

    /// A node that builds several things adds them all to a list of plain values.
    fn list(&mut self, items: &[Term], want: Want) -> Expr {
        let is_flat = want.form.is_list && want.form.kind.is_scalar();
        let mut parts: Vec<Expr> = Vec::new();
        for item in items {
            let part =
                if is_flat && Call::of(item).is_some_and(|call| call.node().is_some() && call.arguments.len() < 3) {
                    self.value(item, want)
                } else {
                    Expr::list([self
                        .value(item, Want { form: want.form.kind.one(), ..want })
                        .commented(item.comments.clone())])
                };
            match (parts.last_mut().map(|last| &mut last.kind), part.as_list()) {
                (_, Some([only])) if only.is_null() && !item.is_null() => {}
                (Some(ExprKind::List(last)), Some(more)) => last.extend_from_slice(more),
                _ => parts.push(part),
            }
        }
        let list =
            if parts.len() > 1 { Expr::call(Plain::Concat, parts) } else { parts.pop().unwrap_or(Expr::list([])) };
        if is_flat && list.ty().item() == Type::Text.or_null() { list.through(Plain::Compact) } else { list }
    }

    fn map(&mut self, map: &Map, want: Want) -> Expr {
        let kind = if want.form.kind == Kind::Secrets { Kind::Text } else { Kind::Any };
        let entries = map.iter().map(|(key, field)| Entry {
            key: Expr::text(key).commented(field.comments.clone()),
            value: self.value(&field.value, Want { form: kind.one(), key, ..want }),
        });
        ExprKind::Map(entries.collect()).into()
    }

    pub fn condition(&mut self, term: &Term) -> Expr {
        match term.as_text() {
            Some(name) => self.named_condition(name, term.span),
            None => self.value(term, Want::of(Kind::Boolean.one())),
        }
    }

    pub fn named_condition(&self, name: &str, span: Span) -> Expr {
        let local = self.conditions.get(name).map(|local| Expr::from(Reference::Local(local.clone())));
        local.map_or_else(Expr::gap, |local| local.typed(Type::Bool)).at(span)
    }

    /// A call that the checker has refused is a gap.
    fn call(&mut self, call: &Call, want: Want) -> Expr {
        let wanting = |form| Want { form, instead: None, ..want };
        let (text, list) = (wanting(Kind::Text.one()), wanting(Kind::Any.list()));
        match (call.function, call.arguments) {
            (Function::GetInput, _) => {
                call.input().and_then(|name| self.input(name, call.span)).unwrap_or_else(Expr::gap)
            }
            (Function::GetAttribute | Function::GetReference, _) => self.read(call, want),
            (Function::GetInMap, [mapping, keys @ ..]) => {
                let local = mapping.as_text().and_then(|name| self.mappings.get(name).cloned());
                let local = local.map_or_else(Expr::gap, |local| Reference::Local(local).into());
                keys.iter().fold(local, |base, key| step(base, self.value(key, text)))
            }
            (Function::Concat, parts) => Expr::template(parts.iter().map(|part| as_part(self.value(part, text)))),
            (Function::Split, parts @ [_, _]) => {
                Expr::call(Plain::Split, parts.iter().map(|part| self.value(part, text)))
            }
            (Function::Select, [index, items]) => {
                let items = match items.as_list() {
                    Some(items) => Expr::list(items.iter().map(|item| self.value(item, want))),
                    None => self.value(items, Want { instead: want.instead, ..list }),
                };
                items.index(self.value(index, wanting(Kind::Integer.one())))
            }
            (Function::GetListLength, [items]) => self.value(items, list).through(Plain::Length),
            (Function::Base64Encode, [plain]) => as_part(self.value(plain, text)).through(Plain::Base64Encode),
            (Function::Replace, [pattern, values]) => self.replace(pattern, values, text),
            (Function::Equal, [left, right]) => self.equal(left, right, call.span),
            (Function::Not, [inner]) => self.condition(inner).negated(),
            (Function::And, all) => all.iter().fold(Expr::bool(true), |test, each| test.and(self.condition(each))),
            (Function::Or, all) => all.iter().fold(Expr::bool(false), |test, each| test.or(self.condition(each))),
            (Function::If, [test, then, otherwise]) => {
                self.condition(test).choose(self.value(then, want), self.value(otherwise, want))
            }
            _ => Expr::gap(),
        }
    }

    fn input(&mut self, name: &str, span: Span) -> Option<Expr> {
        let Some(pseudo) = Pseudo::of(name) else { return self.inputs.value(name) };
        let attribute = match pseudo {
            Pseudo::NoValue => {
                self.note(span, "`NoValue` is read as leaving the value out");
                return Some(Expr::null());
            }
            Pseudo::ProjectId => "current_project_id",
            Pseudo::DomainId => "id",
            Pseudo::UserId => {
                self.note(span, "this is the user who runs Terraform, and no longer the one who made the stack");
                "user_id"
            }
            Pseudo::Region | Pseudo::StackName | Pseudo::PeriodType | Pseudo::PeriodNum => {
                return Some(self.inputs.supply(Supplied::for_pseudo(pseudo)?));
            }
        };
        Some(self.account(attribute))
    }

    pub fn account(&mut self, attribute: &str) -> Expr {
        self.look_up("huaweicloud_account", "current", Repetition::Once, []).attribute(attribute).typed(Type::Text)
    }

    fn replace(&mut self, pattern: &Term, values: &Term, text: Want) -> Expr {
        self.note(pattern.span, "`replace` is read from its one example: it fills each `${name}`, and leaves the rest");
        let named = values.as_map().into_iter().flatten();
        let values: Vec<_> =
            named.map(|(name, field)| (format!("${{{name}}}"), as_part(self.value(&field.value, text)))).collect();
        let pattern = self.value(pattern, text);
        let Some(written) = pattern.as_text() else {
            let fill = |text, (hole, value)| Expr::call(Plain::Replace, [text, Expr::text(hole), value]);
            return values.into_iter().fold(pattern, fill);
        };
        let (mut parts, mut done) = (Vec::new(), 0);
        for (start, _) in written.match_indices("${") {
            let rest = written.get(start..).unwrap_or_default();
            let Some((hole, value)) = values.iter().find(|(hole, _)| start >= done && rest.starts_with(hole)) else {
                continue;
            };
            parts.extend([Expr::text(written.get(done..start).unwrap_or_default()), value.clone()]);
            done = start + hole.len();
        }
        Expr::template(parts.into_iter().chain([Expr::text(written.get(done..).unwrap_or_default())]))
    }

    /// Huawei's example compares a text input with a number, which would never hold unless AOS converts.
    fn equal(&mut self, left: &Term, right: &Term, span: Span) -> Expr {
        let mut side = |term| {
            let value = self.value(term, Want::of(Kind::Any.one()));
            if value.is_null() { Expr::text("") } else { value }
        };
        let (left, right) = (side(left), side(right));
        let (left, right) = if left.literal().is_some() { (right, left) } else { (left, right) };
        let kind_of = |value: &Expr| match value.ty().non_null() {
            Type::Bool => Some(Kind::Boolean),
            Type::Number => Some(Kind::Float),
            ty => ty.is_text().then_some(Kind::Text),
        };
        let is_alike = kind_of(&left).is_some() && kind_of(&left) == kind_of(&right);
        let (left, right) = match (kind_of(&left), right.literal()) {
            _ if is_alike || [&left, &right].iter().any(|side| side.ty().item() != Type::Any) => (left, right),
            (Some(kind), Some(literal)) => {
                let blank = (python::text(&literal).is_empty()).then_some(Value::Null);
                (left, kind.one().convert(&literal).or(blank).unwrap_or(literal).into())
            }
            (_, literal) => {
                let text = |side: Expr| if side.ty().is_text() { side } else { side.through(Plain::ToString) };
                (
                    text(left),
                    literal.and_then(|it| Kind::Text.one().convert(&it)).map_or_else(|| text(right), Expr::from),
                )
            }
        };
        if !is_alike {
            self.note(
                span,
                "values of different types are compared as one type; whether AOS does so is not documented",
            );
        }
        match right.as_bool().filter(|_| left.ty() == Type::Bool) {
            Some(true) => left,
            Some(false) => left.negated(),
            None => left.equals(right),
        }
    }
}
