//! HOT's own functions, where one says the same as the expression.

use super::Raiser;
use super::facts::{self, Kind, arguments, item_kind, kind, only_argument};
use super::logic::has_yaql;
use crate::diagnostics::Code;
use crate::maps::IndexMap;
use crate::model::{Entry, Expr, ExprKind, Function as F, HeatFunction as Heat, Type};

impl Raiser<'_> {
    pub fn native(&mut self, model: &Expr) -> Option<Expr> {
        Some(match &model.kind {
            ExprKind::File(_) | ExprKind::Gap => model.clone(),
            ExprKind::List(items) => Expr::list(self.values(items)),
            ExprKind::Map(entries) => self.map(entries)?,
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::TemplateFile(file) => self.template_file(file),
            ExprKind::Attribute(..) | ExprKind::Index(..) | ExprKind::Heat(Heat::GetParam, _) => {
                self.piece(model).or_else(|| self.path(model, |this, part| Some(this.value(part))))?
            }
            ExprKind::Heat(function, given) => Expr::heat(*function, self.values(given)),
            ExprKind::Conditional(test, then, otherwise) => self.choice(test, then, otherwise)?,
            ExprKind::For(each) => self.filter(each).or_else(|| self.repeat(each))?,
            _ if kind(model) == Kind::Bool => {
                let condition = self.condition(model).filter(|condition| !has_yaql(condition))?;
                if condition.as_bool().is_some() {
                    condition
                } else {
                    Expr::heat(Heat::If, [condition, Expr::bool(true), Expr::bool(false)])
                }
            }
            ExprKind::Call(function, given) => self.function(*function, given)?,
            ExprKind::SpreadCall(F::Merge, maps) if maps.len() == 1 => Expr::heat(Heat::MapMerge, self.values(maps)),
            ExprKind::SpreadCall(F::Concat, lists) => match lists.as_slice() {
                [lists] => Expr::heat(Heat::ListConcat, [self.value(lists)]),
                [first, lists] if first.as_list() == Some(&[]) => Expr::heat(Heat::ListConcat, [self.value(lists)]),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn map(&mut self, entries: &[Entry]) -> Option<Expr> {
        let key = |entry: &Entry| {
            let key = self.constant(&Expr::template([entry.key.clone()]))?;
            Some(key.at(entry.key.span).commented(entry.key.comments.clone()))
        };
        let keys: Vec<_> = entries.iter().map(key).collect::<Option<_>>()?;
        let mut raised = IndexMap::default();
        for (key, entry) in keys.into_iter().zip(entries) {
            raised.insert(key.as_text()?.to_owned(), Entry { key, value: self.value(&entry.value) });
        }
        Some(ExprKind::Map(raised.into_values().collect()).into())
    }

    fn choice(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Option<Expr> {
        let is_small = |branch: &Expr| {
            !facts::reads_resources(branch)
                && (branch.literal().is_some() && branch.parts().is_empty()
                    || test.descendants().any(|part| part == branch))
        };
        // Where the test needs yaql anyway, one expression says it all.
        let condition =
            self.condition(test).filter(|raised| !(has_yaql(raised) && is_small(then) && is_small(otherwise)))?;
        Some(match (condition.as_bool(), &condition.kind) {
            (Some(holds), _) => self.value(if holds { then } else { otherwise }),
            _ => Expr::heat(Heat::If, [condition, self.value(then), self.value(otherwise)]),
        })
    }

    /// `split(...)[position]`, also from the end.
    fn piece(&mut self, model: &Expr) -> Option<Expr> {
        let ExprKind::Index(list, position) = &model.kind else { return None };
        let (list, position) = match only_argument(F::Reverse, list) {
            Some(list) => (list, Expr::integer(-1 - position.as_integer().filter(|position| *position >= 0)?)),
            None => (&**list, Expr::clone(position)),
        };
        let given = arguments(F::Split, list)
            .filter(|given| splits_alike(given) && position.ty() == Type::Number && facts::keeps_form(&position))?;
        let texts: Vec<_> = given.iter().map(|text| self.text(text)).collect();
        Some(Expr::heat(Heat::StrSplit, texts.into_iter().chain([self.value(&position)])))
    }

    /// Steps into a parameter or an attribute, as the path of its `get_param` or `get_attr`.
    pub fn path(&mut self, model: &Expr, raise: fn(&mut Self, &Expr) -> Option<Expr>) -> Option<Expr> {
        let (start, keys) = self.steps(model)?;
        let ExprKind::Heat(function @ (Heat::GetParam | Heat::GetAttr), given) = start.kind else { return None };
        let keys: Vec<_> = keys.iter().map(|key| raise(self, key)).collect::<Option<_>>()?;
        Some(Expr::heat(function, given.into_iter().chain(keys)))
    }

    /// The longest start of a path that the context supplies, and the keys that follow it.
    fn steps(&mut self, model: &Expr) -> Option<(Expr, Vec<Expr>)> {
        let (base, key) = match &model.kind {
            ExprKind::Heat(Heat::GetParam, path) => {
                let (input, keys) = path.split_first()?;
                return Some((self.supplied(input)?, keys.to_vec()));
            }
            ExprKind::Attribute(base, name) => (&**base, Expr::text(name)),
            ExprKind::Index(base, key) => match (only_argument(F::Reverse, base), kind(base), kind(key)) {
                (Some(list), ..) => (list, Expr::integer(-1 - key.as_integer().filter(|position| *position >= 0)?)),
                // A number is also the key of a map.
                (_, Kind::Unknown, key) if key != Kind::Text && !facts::reads_resources(base) => return None,
                (_, Kind::Map, _) => (&**base, Expr::template([Expr::clone(key)])),
                (_, Kind::List, Kind::Text | Kind::Unknown) => (&**base, Expr::clone(key).through(F::ToNumber)),
                _ if !facts::keeps_form(key) => (&**base, Expr::clone(key).through(F::ToNumber)),
                _ => (&**base, Expr::clone(key)),
            },
            _ => return None,
        };
        // After the attribute of a group, a path would go into each member's value.
        if matches!(base.kind, ExprKind::Splat(..)) {
            return None;
        }
        let (start, mut keys) = self.supplied(base).map(|start| (start, Vec::new())).or_else(|| self.steps(base))?;
        keys.push(key);
        Some((start, keys))
    }

    fn function(&mut self, function: F, given: &[Expr]) -> Option<Expr> {
        Some(match (function, given) {
            (F::Merge, _) => Expr::heat(Heat::MapMerge, [Expr::list(self.values(given))]),
            (F::Concat, _) => {
                let lists = given.iter().filter(|list| list.as_list() != Some(&[]));
                Expr::heat(Heat::ListConcat, [Expr::list(self.values(lists))])
            }
            (F::Distinct, [list]) => {
                let lists = arguments(F::Concat, list).unwrap_or(given);
                Expr::heat(Heat::ListConcatUnique, [Expr::list(self.values(lists))])
            }
            (F::Flatten, [lists]) if is_two_deep(lists) => Expr::heat(Heat::ListConcat, [self.value(lists)]),
            (F::Compact, [list]) if facts::has_text_items(list) => {
                Expr::heat(Heat::Filter, [Expr::list([Expr::text(""), Expr::null()]), self.value(list)])
            }
            (F::Join, [delimiter, lists @ ..]) => self.join(delimiter, lists)?,
            (F::Split, [delimiter, text]) if splits_alike(given) => {
                Expr::heat(Heat::StrSplit, [self.text(delimiter), self.text(text)])
            }
            (F::Replace, [text, old, new]) => {
                let old = self.constant(old)?;
                let old = old.as_text().filter(|old| !old.is_empty() && super::yaql::as_pattern(old).is_none())?;
                Expr::heat(Heat::StrReplaceScalars, [self.text(text), Expr::object([(old, self.text(new))])])
            }
            (F::Md5 | F::Sha1 | F::Sha256 | F::Sha512, [text]) if self.constant(text).is_none() => {
                self.note(Code::Unicode, "Heat hashes text as Latin-1, so the digest is Terraform's only for ASCII");
                Expr::heat(Heat::Digest, [Expr::text(function.name()), self.text(text)])
            }
            // A query is quoted alike, but for its slashes.
            (F::UrlEncode, [text]) => {
                let url =
                    Expr::heat(Heat::MakeUrl, [Expr::object([("query", Expr::object([("q", self.text(text))]))])]);
                Expr::heat(
                    Heat::StrReplaceScalars,
                    [url, Expr::object([("?q=", Expr::text("")), ("/", Expr::text("%2F"))])],
                )
            }
            _ => return None,
        })
    }
}

/// With an empty delimiter Terraform gives the characters, and Heat fails.
fn splits_alike(given: &[Expr]) -> bool {
    given.first().is_some_and(|delimiter| delimiter.as_text() != Some(""))
}

/// Whether every item is a list that holds no list.
fn is_two_deep(lists: &Expr) -> bool {
    item_kind(lists) == Kind::List && !matches!(Kind::of(&lists.ty().item().item()), Kind::List | Kind::Unknown)
}
