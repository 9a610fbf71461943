//! Methods of lists.

use super::logic::{self, are_alike, compares_plainly, describe, is_text, length};
use super::{Form, Term, Translator};
use crate::model::{BinaryOp, Expr, ExprKind, For, Function, Reference, Type};
use crate::yaql::syntax::{CURRENT, Node};
use crate::yaql::{Outcome, unsupported};

pub fn contains(list: Expr, wanted: Expr) -> Outcome<Expr> {
    let is_no_boolean = wanted.as_integer().is_some_and(|integer| !(0..=1).contains(&integer));
    let item = list.ty().item();
    if is_no_boolean || compares_plainly(&item, &wanted.ty()) && !(item.may_be_null() && wanted.ty().may_be_null()) {
        // Terraform refuses to search for null.
        let is_null = wanted.clone().equals(Expr::null());
        return Ok(is_null.choose(Expr::bool(false), Expr::call(Function::Contains, [list, wanted])));
    }
    match list.as_list() {
        Some(items) if items.iter().all(|item| item.literal().is_some() && item.as_list().is_none()) => items
            .iter()
            .try_fold(Expr::bool(false), |any, item| Ok(any.or(logic::equal(wanted.clone(), item.clone())?))),
        _ => unsupported(format!("a search for {} in {}", describe(&wanted.ty()), describe(&list.ty()))),
    }
}

fn innermost(ty: &Type) -> Type {
    if let Type::List(item) = ty {
        innermost(item)
    } else if holds_list(ty) {
        Type::Any
    } else {
        ty.clone()
    }
}

fn holds_list(ty: &Type) -> bool {
    matches!(ty.non_null(), Type::List(_))
}

impl Term {
    /// The result of a query that keeps the order of this list.
    fn queried(&self, expr: Expr) -> Self {
        Self { expr, form: if self.form == Form::Plain { Form::Lazy } else { self.form } }
    }
}

impl Translator<'_> {
    /// A loop that yields the items of `list`. After `where`, it is that same loop.
    fn open(&mut self, list: &Term) -> Outcome<For> {
        if list.form == Form::Mixed {
            return unsupported("a query on the results of other queries; add `.toList()` to them");
        }
        // Through `let`, a loop could come to stand inside itself.
        let is_unshared = self.variables.iter().all(|(name, _)| name == CURRENT);
        match &list.expr.kind {
            ExprKind::For(each) if is_unshared && each.key.is_none() && each.value.as_reference().is_some() => {
                Ok(For::clone(each))
            }
            _ => {
                let name = self.loop_variable(&list.expr);
                Ok(For::list(&name, list.expr.clone(), Expr::bound(&name, list.expr.ty().item())))
            }
        }
    }

    pub(super) fn each(&mut self, list: Term, value: impl FnOnce(&mut Self, Expr) -> Outcome<Term>) -> Outcome<Term> {
        let each = self.open(&list)?;
        let value = value(self, each.value.clone())?.ordered()?;
        let is_identity = value.expr == each.value;
        let expr = match each {
            _ if is_identity && holds_list(&list.expr.ty()) => list.expr.clone(),
            For { filter: None, index: None, .. } if each.source.as_list().is_none() => {
                each.source.each(&each.item, |_| value.expr)
            }
            _ => For { value: value.expr, ..each }.into(),
        };
        if value.form == Form::Plain {
            Ok(list.queried(expr))
        } else {
            list.ordered().map(|_| Term { expr, form: Form::Mixed })
        }
    }

    fn select(&mut self, list: Term, lambda: &Node) -> Outcome<Term> {
        self.each(list, |this, item| this.with(vec![(CURRENT.to_owned(), item)], |this| this.term(lambda)))
    }

    fn tested(&mut self, list: Term, lambda: &Node) -> Outcome<Expr> {
        let test = |this: &mut Self, item| this.with(vec![(CURRENT.to_owned(), item)], |this| this.test(lambda));
        Ok(self.each(list, |this, item| test(this, item).map(Term::from))?.expr)
    }

    fn filter(&mut self, list: &Term, lambda: &Node) -> Outcome<Term> {
        let mut each = self.open(list)?;
        let test = self.with(vec![(CURRENT.to_owned(), each.value.clone())], |this| this.test(lambda))?;
        let excludes_null = test == each.value.clone().differs(Expr::null());
        let test = match each.filter.take() {
            // The item's type may rest on the earlier test, which must then run first.
            Some(earlier) if earlier.descendants().any(Expr::is_null) => earlier.choose(test, Expr::bool(false)),
            Some(earlier) => logic::both(earlier, test),
            None => test,
        };
        if excludes_null {
            each.value.declared = Some(each.value.ty().non_null().clone());
        }
        Ok(list.queried(each.only_if(test).into()))
    }

    /// Terraform brings lists to one type, unless one of them is a tuple.
    pub(super) fn concat(&mut self, left: Expr, right: Expr) -> Expr {
        let is_tuple = |list: &Expr| matches!(list.kind, ExprKind::List(_) | ExprKind::For(_));
        if is_tuple(&left) || is_tuple(&right) || are_alike(&left.ty(), &right.ty()) {
            return Expr::call(Function::Concat, [left, right]);
        }
        let name = self.loop_variable(&left);
        let item = Expr::from(Reference::Bound(name.clone())).typed(left.ty().item());
        Expr::call(Function::Concat, [For::list(&name, left, item).into(), right])
    }

    /// A method that takes a lambda or a list, or `None` if `name` is no such method.
    pub(super) fn query(&mut self, list: &Term, name: &str, arguments: &[Node]) -> Outcome<Option<Term>> {
        let is_current = |node: &Node| matches!(node, Node::Variable(name) if name == CURRENT);
        Ok(Some(match (name, arguments) {
            ("select" | "map", [lambda]) => self.select(list.clone(), lambda)?,
            ("where" | "filter", [lambda]) => self.filter(list, lambda)?,
            ("any", [lambda]) => self.tested(list.clone(), lambda)?.through(Function::AnyTrue).into(),
            ("all", [lambda]) => self.tested(list.clone(), lambda)?.through(Function::AllTrue).into(),
            ("selectMany", [lambda]) => {
                let lists = self.select(list.clone(), lambda)?;
                let item = lists.expr.ty().item();
                if !matches!(&item, Type::List(inner) if !inner.may_be_null() && !holds_list(inner)) {
                    return unsupported(format!("`selectMany` that gives {}", describe(&item)));
                }
                lists.queried(lists.expr.clone().through(Function::Flatten).typed(item))
            }
            ("toDict", [key, value @ ..]) if value.len() < 2 => {
                let list = list.clone().ordered()?;
                let keys = self.each(list.clone(), |this, item| {
                    super::library::key(this.with(vec![(CURRENT.to_owned(), item)], |this| this.plain(key))?)
                        .map(Term::from)
                })?;
                let values = if let [value] = value { self.select(list, value)? } else { list };
                let ty = Type::map(values.expr.ty().item());
                Term { form: values.inner(), expr: Expr::call(Function::ZipMap, [keys.expr, values.expr]).typed(ty) }
            }
            ("orderBy", [key]) if is_current(key) && is_text(&list.expr.ty().item()) => {
                Term { expr: list.expr.clone().through(Function::Sort), form: Form::Lazy }
            }
            ("concat", [other]) => {
                let (list, other) = (list.clone().ordered()?, self.term(other)?.ordered()?);
                let expr = self.concat(list.expr.clone(), other.expr.clone());
                if other.form == Form::Mixed { other.queried(expr) } else { list.queried(expr) }
            }
            _ => return Ok(None),
        }))
    }

    /// A method whose arguments are plain values, or `None` if there is no translation.
    pub(super) fn list_method(&mut self, list: &Term, name: &str, arguments: &[Expr]) -> Outcome<Option<Term>> {
        let (items, item) = (list.expr.clone(), list.expr.ty().item());
        let given = Expr::list(arguments.iter().cloned());
        let after_given = || {
            if arguments.is_empty() {
                items.clone()
            } else {
                Expr::call(Function::Concat, [given.clone(), items.clone()])
            }
        };
        let before_given = || {
            if arguments.is_empty() {
                items.clone()
            } else {
                Expr::call(Function::Concat, [items.clone(), given.clone()])
            }
        };
        let adds_numbers = arguments.first().map_or_else(|| item.clone(), Expr::ty) == Type::Number;
        Ok(Some(match (name, arguments) {
            ("count", []) => length(items).into(),
            ("any", []) => length(items).binary(BinaryOp::Greater, Expr::integer(0)).into(),
            ("all", []) => {
                self.tested(list.clone(), &Node::Variable(CURRENT.to_owned()))?.through(Function::AllTrue).into()
            }
            ("contains", [wanted]) => contains(items, wanted.clone())?.into(),
            ("sum", [] | [_]) if adds_numbers => after_given().through(Function::Sum).into(),
            ("min" | "max", [] | [_]) if after_given().ty().item() == Type::Number => {
                let function = if name == "min" { Function::Min } else { Function::Max };
                Expr::from(ExprKind::SpreadCall(function, vec![after_given()])).into()
            }
            ("toList", []) => Term { expr: items, form: if list.form == Form::Lazy { Form::Plain } else { list.form } },
            ("flatten", []) => {
                let item = innermost(&item);
                let is_scalar = matches!(item.non_null(), Type::Bool | Type::Number | Type::Text | Type::Id);
                let expr = items.through(Function::Flatten).typed(Type::list(item));
                if list.form == Form::Mixed && is_scalar { Term { expr, form: Form::Lazy } } else { list.queried(expr) }
            }
            ("distinct", []) if is_text(&item) || matches!(item, Type::Number | Type::Bool) => {
                list.queried(items.through(Function::Distinct))
            }
            _ if list.form == Form::Unordered => return list.clone().ordered().map(Some),
            ("sum", [] | [_]) if is_text(&after_given().ty().item()) => {
                Expr::call(Function::Join, [Expr::text(""), after_given()]).into()
            }
            ("join", [separator]) => self.join(list.clone(), separator.clone())?.into(),
            ("first", [] | [_]) => Term { expr: before_given().index(Expr::integer(0)), form: list.inner() },
            ("last", [] | [_]) => {
                Term { expr: after_given().through(Function::Reverse).index(Expr::integer(0)), form: list.inner() }
            }
            ("single", []) => Term { expr: items.through(Function::One).typed(item), form: list.inner() },
            ("reverse", []) => list.queried(items.through(Function::Reverse)),
            ("append", _) => list.queried(before_given()),
            ("take" | "limit" | "skip", [count]) => {
                let middle = Expr::call(Function::Min, [count.clone(), length(items.clone())]);
                let (start, end) =
                    if name == "skip" { (middle, length(items.clone())) } else { (Expr::integer(0), middle) };
                list.queried(Expr::call(Function::Slice, [items, start, end]))
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn join(&mut self, list: Term, separator: Expr) -> Outcome<Expr> {
        let texts = if is_text(&list.expr.ty().item()) {
            list
        } else {
            self.each(list, |this, item| this.text(item).map(Term::from))?
        };
        Ok(Expr::call(Function::Join, [separator, texts.ordered()?.expr]))
    }
}
