//! `list_concat`, `list_concat_unique` and `filter`.

use super::call::Call;
use super::choice::choose;
use super::kind::{Kind, is_falsy, unless_null};
use super::optional;
use super::shape::are_alike;
use crate::model::{Expr, ExprKind, For, Function, Type};

/// The lists one after another, with no item converted.
pub(super) fn concat(lists: impl IntoIterator<Item = Expr>) -> Expr {
    let mut joined: Vec<Expr> = Vec::new();
    let flat = lists.into_iter().flat_map(|list| match list.kind {
        ExprKind::Call(Function::Concat, inner) => inner,
        _ => vec![list],
    });
    for list in flat.filter(|list| !list.as_list().is_some_and(<[Expr]>::is_empty)) {
        match (joined.last_mut().map(|last| &mut last.kind), list.as_list()) {
            (Some(ExprKind::List(last)), Some(items)) => last.extend_from_slice(items),
            _ => joined.push(list),
        }
    }
    match joined.as_slice() {
        [] => return Expr::list([]),
        [only] if Kind::of(&only.ty()) == Some(Kind::List) => return only.clone(),
        _ => {}
    }
    // Terraform converts the items to one type when all arguments are lists, and not when one is a tuple.
    let has_tuple = joined.iter().any(|list| matches!(list.kind, ExprKind::List(_) | ExprKind::For(_)));
    if !has_tuple && joined.iter().any(|list| list.ty() != Type::Any) && !are_alike(&joined) {
        joined.push(Expr::list([]));
    }
    Expr::call(Function::Concat, joined)
}

impl Call<'_> {
    pub fn list_concat(&mut self, lists: Expr) -> Expr {
        let Some(items) = optional::items(&lists) else {
            let lists = self.expect(lists, Kind::List);
            let ty = Type::list(lists.ty().item().item());
            let name = self.context.variable("list");
            let list = Expr::bound(&name, lists.ty().item());
            let is_there = list.clone().differs(Expr::null());
            let present = if is_there.as_bool().is_some() {
                lists
            } else {
                For::list(&name, lists, list).only_if(is_there).into()
            };
            return Expr::from(ExprKind::SpreadCall(Function::Concat, vec![Expr::list([]), present])).typed(ty);
        };
        let lists = items.into_iter().map(|item| {
            let list = self.or_empty(item.value, Expr::list([]));
            let list = if list.ty() == Type::Any {
                list
            } else {
                self.under(&item.condition, |call| call.expect(list, Kind::List))
            };
            choose(item.condition, list, Expr::list([]))
        });
        concat(lists)
    }

    pub fn list_concat_unique(&mut self, lists: Expr) -> Expr {
        let all = self.list_concat(lists);
        let item = all.ty().item();
        if item.is_text() || matches!(item, Type::Number | Type::Bool) {
            return all.through(Function::Distinct);
        }
        // `distinct` brings items to one type, so it sees their JSON instead.
        let encoded = self.each("item", all, |_, item| item.through(Function::JsonEncode));
        self.each("json", encoded.through(Function::Distinct), |_, json| json.through(Function::JsonDecode).typed(item))
    }

    pub fn filter(&mut self, unwanted: Expr, sequence: Expr) -> Expr {
        let unwanted = self.list_unless_falsy(unwanted);
        if unwanted.as_list().is_some_and(<[Expr]>::is_empty) {
            return sequence;
        }
        let sequence = self.reusable("unfiltered", sequence);
        match Kind::of(&sequence.ty()) {
            Some(Kind::List) => unless_null(sequence, Expr::null(), |list| self.without(unwanted, list)),
            _ if self.always(&sequence, |value| value.as_list().is_some()) => {
                self.restrict(Kind::List.test(&sequence), "a list to filter", "pass a list");
                self.without(unwanted, sequence)
            }
            // Heat hands an empty value back, whatever its kind.
            _ => {
                let is_list = Kind::List.test(&sequence);
                self.require(is_list.clone().or(is_falsy(&sequence)), "a list to filter");
                choose(is_list, self.without(unwanted, sequence.clone()), sequence)
            }
        }
    }

    fn without(&mut self, unwanted: Expr, list: Expr) -> Expr {
        let name = self.context.variable("item");
        let item = Expr::bound(&name, list.ty().item());
        let drops_null = unwanted.as_list().is_some_and(|values| values.iter().any(Expr::is_null));
        let is_unwanted = match unwanted.as_list() {
            Some([only]) => super::compare::equal(item.clone(), only.clone()),
            _ => self.is_among(item.clone(), unwanted),
        };
        let item = if drops_null { super::kind::not_null(item) } else { item };
        For::list(&name, list, item).only_if(is_unwanted.negated()).into()
    }

    /// A list, where Heat takes null and any empty value for an empty one.
    pub fn list_unless_falsy(&mut self, value: Expr) -> Expr {
        if let Some(literal) = value.literal().filter(|literal| !crate::eval::python::is_truthy(literal)) {
            return if literal.as_list().is_some() { value } else { Expr::list([]) };
        }
        if Kind::of(&value.ty()) == Some(Kind::List) || value.ty() == Type::Null {
            return self.or_empty(value, Expr::list([]));
        }
        self.require(Kind::List.test(&value).or(is_falsy(&value)), "a list");
        if value.ty() != Type::Any {
            return Expr::list([]);
        }
        value.through(Function::Concat).try_or(Expr::list([])).typed(Type::list(Type::Any))
    }
}
