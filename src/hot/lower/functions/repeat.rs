//! `repeat`: the first key is the outermost loop, and each key is searched for in what the ones before it left.

use super::call::Call;
use super::kind::Kind;
use super::maps::written_entries;
use super::placeholder::{Placeholder, Reach};
use super::replace::name_for;
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Expr, For, Function, Reference, Type, Value};

/// Copies with more parts than this together stay a loop, also if the items are written in place.
const MOST_PARTS: usize = 2000;

/// A placeholder, and the list of what takes its place.
type Loop = (String, Expr);

impl Call<'_> {
    pub fn repeat(&mut self, for_each: &Expr, template: &Expr, permutations: &Expr) -> Expr {
        let Some(entries) = self.entries(for_each, "for_each") else { return Expr::gap() };
        if entries.iter().any(|(_, list)| list.is_null()) {
            return Expr::list([]);
        }
        let loops: Vec<Loop> = entries.into_iter().map(|(key, list)| (key, self.items_to_repeat(list))).collect();
        let (Some((first_key, first)), false) = (loops.first(), self.has_loss) else {
            return if self.has_loss { Expr::gap() } else { self.fail("has nothing in for_each") };
        };
        let is_zipped = permutations.as_bool() == Some(false);
        if is_zipped {
            for (_, list) in loops.iter().skip(1) {
                self.require(length(first).equals(length(list)), "lists of equal length");
            }
        }
        if let Some(rows) = written_rows(&loops, is_zipped, MOST_PARTS / template.descendants().count()) {
            return Expr::list(rows.into_iter().map(|row| self.copy(template, &loops, row, &[])));
        }
        if is_zipped || loops.len() == 1 {
            let name = self.context.variable(&name_for(first_key).unwrap_or_else(|| "item".to_owned()));
            let index = (loops.len() > 1).then(|| self.context.variable("position"));
            let position = index.iter().map(|index| Expr::bound(index, Type::Number)).cycle();
            let others = loops.iter().skip(1).zip(position).map(|((_, list), position)| list.clone().index(position));
            let row = std::iter::once(Expr::bound(&name, first.ty().item())).chain(others).collect();
            let value = self.copy(template, &loops, row, &[Reference::Bound(name.clone())]);
            return For { index, ..For::list(&name, first.clone(), value) }.into();
        }
        let name = self.context.variable(if loops.len() == 2 { "pair" } else { "combination" });
        let column = |(position, (_, list)): (i128, &Loop)| {
            Expr::bound(&name, Type::list(Type::Text)).index(Expr::integer(position)).typed(list.ty().item())
        };
        let value =
            self.copy(template, &loops, (0..).zip(&loops).map(column).collect(), &[Reference::Bound(name.clone())]);
        For::list(&name, Expr::call(Function::SetProduct, loops.into_iter().map(|(_, list)| list)), value).into()
    }

    /// The template for one item of each list.
    fn copy(&mut self, template: &Expr, loops: &[Loop], row: Vec<Expr>, variables: &[Reference]) -> Expr {
        let comments: Vec<_> = row.iter().flat_map(|item| item.comments.clone()).collect();
        let mut copy = template.clone();
        for (position, ((key, _), item)) in loops.iter().zip(row).enumerate() {
            let replacement = item.uncommented();
            let placeholder = Placeholder { text: key, replacement: &replacement, reach: Reach::KeysAndValues };
            let is_in_earlier_item =
                loops.iter().take(position).any(|(_, list)| self.can_hold(list, &placeholder, &[]));
            copy = self.fill(copy, &placeholder, if is_in_earlier_item { variables } else { &[] });
        }
        copy.commented(comments)
    }

    /// A list of text: the list itself, or the keys of a map.
    fn items_to_repeat(&mut self, source: Expr) -> Expr {
        if let Some(entries) = written_entries(&source) {
            return Expr::list(entries.into_iter().map(|(key, _)| Expr::text(key)));
        }
        if let Some(items) = source.as_list() {
            return Expr::list(items.iter().map(|item| self.expect(item.clone(), Kind::Text)));
        }
        if self.likely_kind(&source) == Some(Kind::Map) {
            return self.sorted_keys(source);
        }
        let list = self.or_empty(source, Expr::list([]));
        if list.ty() == Type::Any {
            self.restrict(Kind::List.test(&list), "a list in for_each", "pass a list");
        }
        let list = if list.ty() == Type::Any { list } else { self.expect(list, Kind::List) };
        if list.ty().item().is_text() {
            return list;
        }
        let are_text = self.all("item", list.clone(), |item| Kind::Text.test(&item));
        self.require(are_text, "text items in for_each");
        let item = if list.ty().item().non_null() == &Type::Id { Type::Id } else { Type::Text };
        list.typed(Type::list(item))
    }

    fn sorted_keys(&mut self, map: Expr) -> Expr {
        let cause = "takes a map's keys in their written order, and Terraform sorts them";
        if self.known(&map).iter().filter_map(Value::as_map).any(|known| !known.keys().is_sorted()) {
            return self.lose(Code::UnsupportedValue, cause, "write the keys in alphabetical order, or pass a list");
        }
        self.context.report(Diagnostic::note(Code::Handling, self.span, format!("{} {cause}", self.name)));
        self.or_empty(map, super::maps::empty_map()).through(Function::Keys)
    }
}

fn length(list: &Expr) -> Expr {
    let written = list.as_list().and_then(|items| i128::try_from(items.len()).ok());
    written.map_or_else(|| list.clone().through(Function::Length), Expr::integer)
}

/// The items of each round, if all lists are written in place and the rounds are few.
fn written_rows(loops: &[Loop], is_zipped: bool, most: usize) -> Option<Vec<Vec<Expr>>> {
    let lists: Vec<_> = loops.iter().map(|(_, list)| list.as_list()).collect::<Option<_>>()?;
    if is_zipped {
        let row = |position| lists.iter().map(|list| list.get(position).cloned()).collect();
        return (0..lists.first().filter(|first| first.len() <= most)?.len()).map(row).collect();
    }
    lists.iter().try_fold(vec![Vec::new()], |rows: Vec<Vec<Expr>>, list| {
        let extended =
            |row: &Vec<Expr>| list.iter().map(|item| [row.clone(), vec![item.clone()]].concat()).collect::<Vec<_>>();
        (rows.len().saturating_mul(list.len()) <= most).then(|| rows.iter().flat_map(extended).collect())
    })
}
