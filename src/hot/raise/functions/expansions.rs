//! Finds the call of a Heat function that a long expression was lowered from.
//!
//! A guess is made from the expression's outline, and lowered. It stands only if that gives the same expression, so
//! nothing here repeats the forms that lowering writes.

use super::facts::{self, Kind, arguments, as_loop, kind, only_argument};
use crate::diagnostics::{Diagnostic, Span};
use crate::hot::lower::functions::{Context, apply};
use crate::maps::HashMap;
use crate::model::{Check, Expr, ExprKind, Function as F, HeatFunction as Heat, Reference, Value};

/// The value that an expansion is about stands near its start.
const MOST_GUESSES: usize = 3;
const KEY: &str = "$value";

/// The call, with the model's expressions as its arguments.
pub fn origin(expr: &Expr) -> Option<Expr> {
    if let Some(value) = inserted_value(expr) {
        return Some(insertion(value));
    }
    let guesses = match &expr.kind {
        ExprKind::Call(F::Join, _) => {
            [replacement(expr), looked_up(expr), loose_join(expr)].into_iter().flatten().collect()
        }
        ExprKind::Call(F::Try, given) => return whole_list(given),
        ExprKind::For(_) => [map_replace(expr), unique(expr), filter(expr)].into_iter().flatten().collect(),
        ExprKind::Template(parts) => Vec::from_iter(super::url::guess(parts)),
        _ => return None,
    };
    guesses.into_iter().find(|guess| lowers_to(guess, expr))
}

/// The value of which this is the text in Python's spelling: `True`, or JSON with spaces.
pub fn inserted_value(expr: &Expr) -> Option<Expr> {
    let is_spelling = |part: &Expr| arguments(F::Title, part).is_some() || arguments(F::JsonEncode, part).is_some();
    if !matches!(expr.kind, ExprKind::Conditional(..) | ExprKind::Call(F::Join | F::Title, _))
        || !expr.descendants().any(is_spelling)
    {
        return None;
    }
    let values =
        expr.descendants().filter_map(|part| only_argument(F::JsonEncode, part).or(only_argument(F::ToString, part)));
    values.take(MOST_GUESSES).find(|value| lowers_to(&insertion(Expr::clone(value)), expr)).cloned()
}

/// The list of which these are the items as `list_join` makes text of them.
pub fn loosely_joined(texts: &Expr) -> Option<Expr> {
    let whole = Expr::call(F::Join, [Expr::text(" "), texts.clone()]);
    loose_join(&whole).filter(|guess| lowers_to(guess, &whole))?.parts().pop().cloned()
}

fn insertion(value: Expr) -> Expr {
    Expr::heat(Heat::StrReplace, [Expr::text(KEY), Expr::object([(KEY, value)])])
}

/// `join(new, [for piece in split(old, text) : ...])`, once for each key.
fn replacement(expr: &Expr) -> Option<Expr> {
    let (mut params, mut text, mut rest) = (Vec::new(), None, expr);
    while let Some([new, pieces]) = arguments(F::Join, rest) {
        let each = as_loop(pieces);
        let [old, whole] = arguments(F::Split, each.map_or(pieces, |each| &each.source))? else { return None };
        params.push((old.as_text()?, new.clone()));
        text.get_or_insert(whole);
        rest = each.map_or(whole, |each| &each.value);
        if each.is_none() {
            break;
        }
    }
    if let Some([_, old, new]) = arguments(F::Replace, rest) {
        params.push((old.as_text()?, new.clone()));
    }
    Some(Expr::heat(Heat::StrReplaceScalars, [text?.clone(), Expr::object(params)]))
}

/// One pass over the text with a table of keys.
fn looked_up(expr: &Expr) -> Option<Expr> {
    let each = as_loop(arguments(F::Join, expr)?.last()?)?;
    let (text, table) = (arguments(F::RegexAll, &each.source)?.last()?, arguments(F::Lookup, &each.value)?.first()?);
    Some(Expr::heat(Heat::StrReplaceScalars, [text.clone(), table.clone()]))
}

/// `list_join` of items of unknown type.
fn loose_join(expr: &Expr) -> Option<Expr> {
    let [delimiter, texts] = arguments(F::Join, expr)? else { return None };
    let source = &as_loop(texts).filter(|each| !facts::has_text_items(&each.source))?.source;
    let list = arguments(F::Try, source).and_then(|given| only_argument(F::Concat, given.first()?)).unwrap_or(source);
    let has_json = texts.descendants().any(|part| arguments(F::JsonEncode, part).is_some());
    Some(Expr::heat(if has_json { Heat::ListJoin } else { Heat::ListJoinText }, [delimiter.clone(), list.clone()]))
}

/// `try(concat(value), [])` is the value if that is a list. It is `list_concat` of it, but for text and numbers.
fn whole_list(given: &[Expr]) -> Option<Expr> {
    let [attempt, empty] = given else { return None };
    let list =
        only_argument(F::Concat, attempt).filter(|list| empty.as_list() == Some(&[]) && kind(list) == Kind::List)?;
    Some(Expr::heat(Heat::ListConcat, [Expr::list([list.clone()])]))
}

fn map_replace(expr: &Expr) -> Option<Expr> {
    let each = as_loop(expr)?;
    let table = |part: &Expr| {
        part.descendants().find_map(|inner| match &inner.kind {
            ExprKind::Index(table, _) if table.is_closed() => Some(Expr::clone(table)),
            _ => arguments(F::Lookup, inner)?.first().cloned(),
        })
    };
    let tables = [("keys", table(each.key.as_ref()?)), ("values", table(&each.value))];
    let tables = tables.into_iter().filter_map(|(name, table)| Some((name, table?)));
    Some(Expr::heat(Heat::MapReplace, [each.source.clone(), Expr::object(tables)]))
}

/// `list_concat_unique` of items that are compared by their JSON.
fn unique(expr: &Expr) -> Option<Expr> {
    let all = &as_loop(only_argument(F::Distinct, &as_loop(expr)?.source)?)?.source;
    let lists = arguments(F::Concat, all).unwrap_or(std::slice::from_ref(all));
    Some(Expr::heat(Heat::ListConcatUnique, [Expr::list(lists.iter().cloned())]))
}

/// `filter` of items of unknown type.
fn filter(expr: &Expr) -> Option<Expr> {
    let each = as_loop(expr)?;
    let unwanted = each.filter.as_ref()?.descendants().find_map(as_loop)?.source.clone();
    Some(Expr::heat(Heat::Filter, [unwanted, each.source.clone()]))
}

/// Lowering chooses among its forms by the values that it knows, so each kind of value gets a turn.
fn lowers_to(guess: &Expr, expr: &Expr) -> bool {
    let ExprKind::Heat(function, given) = &guess.kind else { return false };
    let wanted = canonical(expr.clone());
    let list = |text: &str| Value::List(vec![text.into()]);
    [None, Some(list("a")), Some(list("ö")), Some(Value::Bool(true))].into_iter().any(|sample| {
        canonical(apply(*function, given.clone(), Span::NONE, &mut Trial { sample, variables: 0 })) == wanted
    })
}

/// The same whatever the loop variables are called.
pub fn canonical(expr: Expr) -> Expr {
    fn renamed(mut expr: Expr, names: &HashMap<String, String>) -> Expr {
        let mut inner = names.clone();
        match &mut expr.kind {
            ExprKind::Reference(Reference::Bound(name)) => *name = names.get(name).unwrap_or(name).clone(),
            ExprKind::For(each) => {
                let source = renamed(std::mem::replace(&mut each.source, Expr::null()), names);
                for name in each.index.iter_mut().chain([&mut each.item]) {
                    let number = inner.len().to_string();
                    inner.insert(std::mem::replace(name, number.clone()), number);
                }
                for part in each.key.iter_mut().chain(&mut each.filter).chain([&mut each.value]) {
                    *part = renamed(part.clone(), &inner);
                }
                each.source = source;
                return expr;
            }
            _ => {}
        }
        expr.map_parts(|part| renamed(part, names))
    }
    renamed(expr, &HashMap::default())
}

/// Lowers a guess outside any module.
struct Trial {
    /// The known value of everything.
    sample: Option<Value>,
    variables: usize,
}

impl Context for Trial {
    fn report(&mut self, _diagnostic: Diagnostic) {}

    /// Lowering asks for a guard and a value together.
    fn known_values(&self, _expr: &Expr) -> Vec<Value> {
        self.sample.iter().map(|sample| Value::List(vec![Value::Bool(true), sample.clone()])).collect()
    }

    fn require(&mut self, _check: Check) {}

    fn variable(&mut self, _wanted: &str) -> String {
        self.variables += 1;
        format!("trial {}", self.variables)
    }

    fn share(&mut self, _wanted: &str, value: Expr) -> Expr {
        value
    }
}
