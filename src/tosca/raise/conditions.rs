//! AOS's conditions, which compare inputs, and its mappings. Both are named where the source gave them a local.

use super::names::Names;
use super::scope::Scope;
use super::term;
use super::values::Want;
use crate::diagnostics::Code;
use crate::model::{BinaryOp, Expr, ExprKind, Function as Plain, Reference, Type, UnaryOp, Value};
use crate::raising::Raising;
use crate::raising::checks::{arguments, operands};
use crate::tosca::template::{Function, Term};
use crate::yaml::{Field, Map};

const MOST_OPERANDS: usize = 10;
/// The one field of each row of a mapping that has only keys in the source.
const ONLY_FIELD: &str = "value";

pub fn conjuncts(test: &Expr) -> Vec<&Expr> {
    operands(BinaryOp::And, test)
}

enum Test<'a> {
    Equal(&'a Expr, Expr),
    Not(Box<Test<'a>>),
    Joined(Function, Vec<Test<'a>>),
}

fn is_operand(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Reference(Reference::Input(_)) => {
            matches!(value.ty().non_null(), Type::Bool | Type::Number) || value.ty().non_null().is_text()
        }
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => true,
        _ => false,
    }
}

impl<'a> Test<'a> {
    fn of(test: &'a Expr) -> Option<Self> {
        let joined = |op, function| {
            Some(Self::Joined(function, operands(op, test).into_iter().map(Self::of).collect::<Option<_>>()?))
        };
        // Terraform finds values of two types unequal, where AOS may convert them.
        let equal = |left: &'a Expr, right: &Expr| {
            let is_alike = left.is_null()
                || right.is_null()
                || left.ty().non_null().evaluated() == right.ty().non_null().evaluated();
            (is_operand(left) && is_operand(right) && is_alike).then(|| Self::Equal(left, right.clone()))
        };
        match &test.kind {
            ExprKind::Binary(BinaryOp::And, ..) => joined(BinaryOp::And, Function::And),
            ExprKind::Binary(BinaryOp::Or, ..) => joined(BinaryOp::Or, Function::Or),
            ExprKind::Binary(BinaryOp::Equal, left, right) => equal(left, right),
            ExprKind::Binary(BinaryOp::NotEqual, left, right) => Some(Self::Not(Box::new(equal(left, right)?))),
            ExprKind::Unary(UnaryOp::Not, inner) => Some(Self::Not(Box::new(Self::of(inner)?))),
            ExprKind::Conditional(inner, then, otherwise) => {
                let both = |first, second| Some(Self::Joined(Function::And, vec![first, Self::of(second)?]));
                let sides =
                    vec![both(Self::of(inner)?, then)?, both(Self::Not(Box::new(Self::of(inner)?)), otherwise)?];
                Some(Self::Joined(Function::Or, sides))
            }
            _ => match arguments(Plain::Contains, test) {
                Some([list, value]) => {
                    let each = list.as_list().filter(|items| !items.is_empty())?.iter().map(|item| equal(value, item));
                    Some(Self::Joined(Function::Or, each.collect::<Option<_>>()?))
                }
                _ => equal(test, &Expr::bool(true)),
            },
        }
    }
}

pub fn can_say(test: &Expr) -> bool {
    Test::of(test).is_some()
}

fn joined(function: Function, mut all: Vec<Term>) -> Term {
    while all.len() > 1 {
        let rest = all.split_off(all.len().min(MOST_OPERANDS));
        all = [term::call_with(function, all)].into_iter().chain(rest).collect();
    }
    all.pop().unwrap_or_else(|| term::value(&Value::Bool(function == Function::And)))
}

/// The name under which the section holds this term, which is added if need be.
fn named(section: &mut Map, field: Field, wanted: &str) -> String {
    let value = field.value.to_value();
    section.iter().find(|(_, known)| known.value.to_value() == value).map(|(name, _)| name.clone()).unwrap_or_else(
        || {
            let mut names = Names::for_nodes();
            names.claim_all(section.keys().map(String::as_str));
            let name = names.claim(wanted);
            section.insert(name.clone(), field);
            name
        },
    )
}

impl Scope<'_> {
    /// Declares the condition.
    pub fn condition_name(&mut self, test: &Expr) -> String {
        let term = match Test::of(test) {
            Some(test) => self.test(test),
            None => {
                let cause = "AOS's conditions only compare inputs, and cannot say this one";
                let gap = if test.has_gap() {
                    Expr::gap()
                } else {
                    self.lose(Code::UnsupportedValue, test.span, cause, "decide it by a boolean variable")
                };
                self.express(&gap, Want::ANY)
            }
        };
        let input = test
            .references()
            .find_map(|read| if let Reference::Input(name) = read { Some(name.as_str()) } else { None });
        let (field, wanted) = self.as_local(test, term, &format!("by_{}", input.unwrap_or("input")));
        named(&mut self.template.conditions, field, &wanted)
    }

    fn as_local(&self, value: &Expr, term: Term, fallback: &str) -> (Field, String) {
        let local = self.locals.iter().find(|local| local.value == *value);
        let comments = local.map(|local| local.comments.clone()).unwrap_or_default();
        (Field { comments, ..term::field(term) }, local.map_or(fallback, |local| &local.name).to_owned())
    }

    fn test(&mut self, test: Test) -> Term {
        match test {
            Test::Equal(left, right) => {
                // An input that is null in Terraform is blank here.
                let side = |side: &Expr| if side.is_null() { term::text("") } else { self.express(side, Want::ANY) };
                term::call_with(Function::Equal, [left, &right].map(side))
            }
            Test::Not(inner) => term::call(Function::Not, self.test(*inner)),
            Test::Joined(function, all) => joined(function, all.into_iter().map(|each| self.test(each)).collect()),
        }
    }

    /// `get_in_map`, for one or two keys into a table that is written out.
    pub fn in_mapping(&mut self, table: &Expr, keys: &[Expr]) -> Option<Term> {
        let is_plain = |value: &Value| matches!(value, Value::Text(_) | Value::Number(_));
        let row = |row: &Value| match keys {
            [_] if is_plain(row) => Some(Value::Map([(ONLY_FIELD.to_owned(), row.clone())].into_iter().collect())),
            [_, _] if row.as_map()?.values().all(is_plain) => Some(row.clone()),
            _ => None,
        };
        let rows = table
            .literal()?
            .as_map()?
            .iter()
            .map(|(key, own)| Some((key.clone(), row(own)?)))
            .collect::<Option<_>>()?;
        let (field, wanted) = self.as_local(table, term::value(&Value::Map(rows)), "table");
        let name = named(&mut self.template.mappings, field, &wanted);
        let keys = keys.iter().map(|key| self.express(key, Want::ANY)).chain([term::text(ONLY_FIELD)]).take(2);
        Some(term::call_with(Function::GetInMap, [term::text(&name)].into_iter().chain(keys)))
    }
}
