//! Functions, and the methods of texts and maps.

use super::logic::{self, are_alike, describe, has_optional_fields, is_text, length};
use super::numbers::{is_natural, may_be_number};
use super::{Form, Term, Translator};
use crate::model::{Entry, Expr, ExprKind, For, Function, Reference, Type};
use crate::yaql::syntax::Node;
use crate::yaql::{Error, Outcome, unsupported};

/// Terraform's keys are text.
pub fn key(key: Expr) -> Outcome<Expr> {
    match key.ty().non_null() {
        ty if is_text(ty) || *ty == Type::Any => Ok(key),
        ty => unsupported(format!("{} as a key", describe(ty))),
    }
}

fn signature(name: &str, arguments: &[Expr]) -> String {
    let kinds: Vec<_> = arguments.iter().map(|argument| describe(&argument.ty())).collect();
    format!("`{name}({})`", kinds.join(", "))
}

impl Translator<'_> {
    fn plain_arguments(&mut self, name: &str, arguments: &[Node]) -> Outcome<Vec<Expr>> {
        let values: Outcome<_> = arguments.iter().map(|argument| self.plain(argument)).collect();
        values.map_err(|error| match error {
            Error::Unsupported(form) => Error::Unsupported(format!("`{name}` with {form}")),
            other => other,
        })
    }

    pub(super) fn function(&mut self, name: &str, arguments: &[Node]) -> Outcome<Term> {
        match (name, arguments) {
            ("bool", [value]) => self.test(value).map(Term::from),
            ("coalesce", _) => self.coalesce(arguments),
            ("list", [only]) => self.term(only).and_then(|only| match only.form {
                // `list` spreads an iterator, which the result of `orderBy` is not.
                Form::Lazy if !matches!(only.expr.kind, ExprKind::Call(Function::Sort, _)) => Ok(only.expr.into()),
                _ => Ok(Expr::list([only.plain()?]).into()),
            }),
            ("dict", [pairs]) => self.dict(pairs),
            _ => self.plain_arguments(name, arguments).and_then(|values| self.plain_function(name, &values)),
        }
    }

    fn plain_function(&mut self, name: &str, arguments: &[Expr]) -> Outcome<Term> {
        let all_are = |wanted: fn(&Type) -> bool| arguments.iter().all(|argument| wanted(&argument.ty()));
        let given = arguments.iter().cloned();
        Ok(match (name, arguments) {
            ("str", [value]) => self.text(value.clone())?.into(),
            ("int", [value]) => self.integer(value.clone())?.into(),
            ("abs", [number]) if may_be_number(number) => Expr::call(Function::Abs, given).into(),
            ("min", [_, _]) if all_are(|ty| *ty == Type::Number) => Expr::call(Function::Min, given).into(),
            ("max", [_, _]) if all_are(|ty| *ty == Type::Number) => Expr::call(Function::Max, given).into(),
            ("list", _) => Expr::list(given).into(),
            ("concat", _) if arguments.iter().any(|part| is_text(part.ty().non_null())) => Expr::template(given).into(),
            ("concat", [left, right]) if arguments.iter().any(|part| matches!(part.ty(), Type::List(_))) => {
                Term { expr: self.concat(left.clone(), right.clone()), form: Form::Lazy }
            }
            // Terraform counts down to an end that lies before the start.
            ("range", [end]) => {
                let end = if is_natural(end) {
                    end.clone()
                } else {
                    Expr::call(Function::Max, [end.clone(), Expr::integer(0)])
                };
                Term { expr: end.through(Function::Range), form: Form::Lazy }
            }
            ("range", [start, _]) => Term {
                expr: Expr::call(Function::Range, [start.clone(), Expr::call(Function::Max, given)]),
                form: Form::Lazy,
            },
            _ => return unsupported(signature(name, arguments)),
        })
    }

    /// Terraform's `coalesce` also skips empty text, and converts its arguments.
    fn coalesce(&mut self, arguments: &[Node]) -> Outcome<Term> {
        arguments.iter().try_rfold(Term::from(Expr::null()), |fallback, argument| {
            let mut value = self.term(argument)?;
            if fallback.expr.is_null() || !value.expr.ty().may_be_null() {
                return Ok(value);
            }
            let is_null = value.expr.clone().equals(Expr::null());
            let is_never_null = !fallback.expr.ty().may_be_null();
            value = self.choose(is_null, fallback, value)?;
            if is_never_null {
                value.expr.declared = Some(value.expr.ty().non_null().clone());
            }
            Ok(value)
        })
    }

    fn dict(&mut self, pairs: &Node) -> Outcome<Term> {
        let pairs = self.term(pairs)?.ordered()?;
        if !matches!(pairs.expr.ty().item(), Type::List(_) | Type::Any) {
            return unsupported("`dict` of items that are not pairs");
        }
        let mut column = |position, check: fn(Expr) -> Outcome<Expr>| {
            let part = |pair: Expr| check(pair.index(Expr::integer(position)));
            match &pairs.expr.kind {
                ExprKind::For(each) if each.value.as_list().is_some() => {
                    Ok(Expr::from(For { value: part(each.value.clone())?, ..For::clone(each) }))
                }
                _ => self.each(pairs.clone(), |_, pair| part(pair).map(Term::from)).map(|list| list.expr),
            }
        };
        let (keys, values) = (column(0, key)?, column(1, Ok)?);
        let ty = Type::map(values.ty().item());
        Ok(Term { expr: Expr::call(Function::ZipMap, [keys, values]).typed(ty), form: pairs.inner() })
    }

    pub(super) fn method(&mut self, receiver: &Node, name: &str, arguments: &[Node]) -> Outcome<Term> {
        self.outermost(receiver).and_then(|receiver| self.method_of(&receiver, name, arguments))
    }

    fn method_of(&mut self, receiver: &Term, name: &str, arguments: &[Node]) -> Outcome<Term> {
        let ty = receiver.expr.ty().non_null().clone();
        let may_be_list = matches!(ty, Type::List(_) | Type::Any);
        if may_be_list && let Some(result) = self.query(receiver, name, arguments)? {
            return Ok(result);
        }
        if let ("join", [list], true) = (name, arguments, is_text(&ty)) {
            let list = self.outermost(list)?;
            return self.join(list, receiver.expr.clone()).map(Term::from);
        }
        let arguments = self.plain_arguments(name, arguments)?;
        let mut result = None;
        if name == "len" && arguments.is_empty() {
            result = len(receiver.expr.clone()).map(Term::from);
        }
        if result.is_none() && (is_text(&ty) || ty == Type::Any) {
            self.has_split |= name == "split";
            result = text_method(receiver.expr.clone(), name, &arguments).map(Term::from);
        }
        if result.is_none() && matches!(ty, Type::Map(_) | Type::Object(_) | Type::Any) && !has_optional_fields(&ty) {
            result = map_method(receiver, name, &arguments);
        }
        let joins_either_way = name == "join" && ty == Type::Any && !arguments.iter().all(|part| is_text(&part.ty()));
        if result.is_none() && may_be_list && !joins_either_way {
            result = self.list_method(receiver, name, &arguments)?;
        }
        result.map_or_else(|| unsupported(format!("{} on {}", signature(name, &arguments), describe(&ty))), Ok)
    }
}

/// Terraform's length of a text counts a letter with its accents, or CR with LF, as one.
fn len(value: Expr) -> Option<Expr> {
    let characters = Expr::call(Function::Split, [Expr::text(""), value.clone()]);
    match value.ty().non_null() {
        ty if is_text(ty) => Some(length(characters)),
        ty if has_optional_fields(ty) => None,
        Type::List(_) | Type::Map(_) | Type::Object(_) => Some(length(value)),
        // A `json` parameter is a map or a list.
        Type::Any if matches!(value.as_reference(), Some(Reference::Input(_))) => Some(length(value)),
        Type::Any => Some(length(characters.try_or(value))),
        _ => None,
    }
}

fn text_method(text: Expr, name: &str, arguments: &[Expr]) -> Option<Expr> {
    let call = |function, argument: &Expr| Expr::call(function, [text.clone(), argument.clone()]);
    let split = |separator: &Expr| Expr::call(Function::Split, [separator.clone(), text.clone()]);
    if !arguments.iter().all(|argument| is_text(argument.ty().non_null()) || argument.ty() == Type::Any) {
        return None;
    }
    Some(match (name, arguments) {
        ("toUpper", []) => text.through(Function::Upper),
        ("toLower", []) => text.through(Function::Lower),
        ("trim", []) => text.through(Function::TrimSpace),
        ("isEmpty", []) => {
            logic::either(text.clone().equals(Expr::null()), text.through(Function::TrimSpace).equals(Expr::text("")))
        }
        ("startsWith", _) => arguments.iter().map(|part| call(Function::StartsWith, part)).reduce(Expr::or)?,
        ("endsWith", _) => arguments.iter().map(|part| call(Function::EndsWith, part)).reduce(Expr::or)?,
        ("split", [separator]) if is_text(&separator.ty()) => split(separator),
        ("replace", [old, new]) if is_text(old.ty().non_null()) => {
            // Terraform reads `/text/` as a pattern.
            let replaced = Expr::call(Function::Replace, [text.clone(), old.clone(), new.clone()]);
            let is_safe = match old.as_text() {
                Some(old) => Expr::bool(old.len() < 2 || !old.starts_with('/') || !old.ends_with('/')),
                None => old.clone().equals(Expr::text("")),
            };
            is_safe.choose(replaced, Expr::call(Function::Join, [new.clone(), split(old)]))
        }
        _ => return None,
    })
}

fn map_method(receiver: &Term, name: &str, arguments: &[Expr]) -> Option<Term> {
    let (map, form) = (receiver.expr.clone(), receiver.inner());
    let written = map.as_map().filter(|entries| entries.iter().all(|entry| entry.key.as_text().is_some()));
    let single =
        |key: &Expr, value: &Expr| Expr::from(ExprKind::Map(vec![Entry { key: key.clone(), value: value.clone() }]));
    let column = |function, part: fn(&Entry) -> Expr| match written {
        Some(entries) => {
            Some(Term { expr: Expr::list(entries.iter().map(part)), form: Form::Lazy }).filter(|_| !entries.is_empty())
        }
        None => Some(Term { expr: map.clone().through(function), form: Form::Unordered }),
    };
    Some(match (name, arguments) {
        ("keys", []) => column(Function::Keys, |entry| entry.key.clone())?,
        ("values", []) if form == Form::Plain => column(Function::Values, |entry| entry.value.clone())?,
        ("containsKey", [key]) if is_text(&key.ty()) => match written.and(key.as_text()) {
            Some(name) => Expr::bool(map.entry(name).is_some()).into(),
            None => Expr::call(Function::Contains, [map.through(Function::Keys), key.clone()]).into(),
        },
        ("get", [key, default @ ..]) if default.len() < 2 && is_text(&key.ty()) => {
            let default = default.first().cloned().unwrap_or_else(Expr::null);
            let ty = map.ty().item().join(&default.ty());
            let expr = match written.and(key.as_text()) {
                Some(name) => map.entry(name).map_or(default, |entry| entry.value.clone()),
                None if are_alike(&map.ty().item(), &default.ty()) => {
                    Expr::call(Function::Lookup, [map, key.clone(), default])
                }
                None if map.as_reference().is_some() => map.index(key.clone()).try_or(default).typed(ty),
                // `lookup` would convert the default, and `try` would hide a failure of the map itself.
                None => Expr::call(Function::Merge, [single(key, &default), map]).index(key.clone()).typed(ty),
            };
            Term { expr, form }
        }
        ("set", [changes]) => Term { expr: Expr::call(Function::Merge, [map, changes.clone()]), form },
        ("set", [key, value]) if is_text(&key.ty()) => {
            Term { expr: Expr::call(Function::Merge, [map, single(key, value)]), form }
        }
        _ => return None,
    })
}
