//! `count`, `for_each` and `enabled`: which instances there are, and the value that holds them all.

use std::fmt;

use super::{Evaluation, Setting};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::{self, NoScope, Scope, Val};
use crate::model::{Expr, For, Function, Reference, Repetition, Type};

pub const MOST_INSTANCES: usize = 200_000;

/// Shows as the end of an address.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Index(usize),
    Name(String),
    /// A name that must not be shown, by its place among the names.
    Secret(usize),
    /// Stands for any key.
    Unknown,
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::Name(name) => write!(out, "[{}]", Val::verbatim(name)),
            Self::Secret(place) => write!(out, "[(secret {place})]"),
            Self::Unknown => out.write_str("[*]"),
        }
    }
}

/// One instance's key, and the names that its expressions see.
#[derive(Clone, Debug)]
pub struct Turn {
    pub key: Key,
    pub names: Vec<(Reference, Val)>,
}

#[derive(Clone, Debug)]
pub struct Turns {
    pub each: Vec<Turn>,
    /// The argument that is unknown. There is then one turn.
    pub unknown: Option<Setting>,
    gathering: Gathering,
}

#[derive(Clone, Debug)]
enum Gathering {
    /// The one instance, or null.
    Single,
    List,
    /// The keys, and whether they are secret.
    Map(Vec<String>, bool),
}

impl Turns {
    fn known(gathering: Gathering, each: impl IntoIterator<Item = Turn>) -> Self {
        Self { each: each.into_iter().collect(), unknown: None, gathering }
    }

    fn unknown(gathering: Gathering, names: Vec<(Reference, Val)>, name: &str, value: Val, span: Span) -> Self {
        let unknown = Some(Setting { name: name.to_owned(), value, span });
        Self { each: vec![Turn { key: Key::Unknown, names }], unknown, gathering }
    }

    /// No instances, and an unknown for the block's value.
    pub(super) fn abandoned() -> Self {
        let source = Val::anonymous(&Type::Any);
        Self { each: Vec::new(), ..Self::unknown(Gathering::Single, Vec::new(), "enabled", source, Span::NONE) }
    }

    /// What a reference to the block gives, from the value of each instance.
    pub fn gather(&self, values: Vec<Val>) -> Val {
        let first = || values.first().cloned().unwrap_or_else(Val::null);
        match (&self.gathering, self.unknown.as_ref().map(|setting| &setting.value)) {
            (Gathering::Single, None) => first(),
            (Gathering::List, None) => Val::tuple(values),
            (Gathering::Map(keys, is_secret), None) => {
                Val::object(keys.iter().cloned().zip(values)).sensitive_if(*is_secret)
            }
            (Gathering::Single, Some(test)) => repeated(test, &first(), |test, one| test.choose(one, Expr::null())),
            (Gathering::List, Some(count)) => {
                repeated(count, &first(), |count, one| For::list("item", count.through(Function::Range), one).into())
            }
            (Gathering::Map(..), Some(source)) => repeated(source, &first(), |source, one| {
                For::map("item", source, Expr::bound("key", Type::Text), one).indexed("key").into()
            }),
        }
    }
}

/// The unknown that `build` makes of an unknown source and of the value that stands for each of its turns.
pub(super) fn repeated(source: &Val, one: &Val, build: impl FnOnce(Expr, Expr) -> Expr) -> Val {
    let name = |name: &str| Reference::Local(name.to_owned());
    let names = |reference: &Reference| Some(if *reference == name("source") { source } else { one }.clone());
    let scope: &dyn Scope = &Evaluation::new(&names, &NoScope, Span::NONE);
    let value = eval::compute(&build(name("source").into(), name("one").into()), scope);
    value.ok().filter(Val::is_unknown).unwrap_or_else(|| Val::anonymous(&Type::Any))
}

/// The keys of a collection with its items, if their number is known. A set's items are their own keys.
pub fn elements(source: &Val) -> Option<Vec<(Val, Val)>> {
    let elements: Vec<_> = match source.as_items() {
        Some(items) if source.is_set() => {
            source.is_known().then(|| items.iter().map(|item| (item.clone(), item.clone())).collect())?
        }
        Some(items) => (0_usize..).map(Val::from).zip(items.iter().cloned()).collect(),
        None => {
            let entries = source.as_entries().map(|_| source.sorted_entries())?;
            entries.into_iter().map(|(key, value)| (Val::verbatim(key), value.clone())).collect()
        }
    };
    let marked = |part: Val| part.sensitive_if(source.is_sensitive());
    Some(elements.into_iter().map(|(key, item)| (marked(key), marked(item))).collect())
}

impl Evaluation<'_> {
    pub fn turns(&mut self, repetition: &Repetition) -> Turns {
        let single = || Turn { key: Key::None, names: Vec::new() };
        match repetition {
            Repetition::Once => Turns::known(Gathering::Single, [single()]),
            Repetition::Enabled(expr) => {
                let enabled = self.argument(expr, "enabled", &Type::Bool);
                match enabled.as_bool() {
                    Some(enabled) => Turns::known(Gathering::Single, enabled.then(single)),
                    None => Turns::unknown(Gathering::Single, Vec::new(), "enabled", enabled, expr.span),
                }
            }
            Repetition::Count(expr) => self.count(expr),
            Repetition::ForEach(expr) => self.for_each(expr),
        }
    }

    fn refuse(&mut self, expr: &Expr, cause: String, cure: &str) -> Val {
        self.fail(Diagnostic::error(Code::BadValue, expr.span, cause).cure(cure))
    }

    fn argument(&mut self, expr: &Expr, name: &str, ty: &Type) -> Val {
        let value = self.value(expr);
        if value.is_null() {
            return self.refuse(expr, format!("`{name}` is null"), "give a fallback with `coalesce`");
        }
        self.converted(&value, ty, &format!("`{name}`"), expr.span)
    }

    fn count(&mut self, expr: &Expr) -> Turns {
        let mut count = self.argument(expr, "count", &Type::Number);
        let turn = |index| Turn { key: Key::Index(index), names: vec![(Reference::CountIndex, index.into())] };
        match count.as_number().map(|number| number.to_i64().and_then(|whole| usize::try_from(whole).ok())) {
            Some(None) => {
                count = self.refuse(expr, "`count` needs a whole number from 0 up".to_owned(), "give such a number");
            }
            Some(Some(count)) if count <= MOST_INSTANCES => return Turns::known(Gathering::List, (0..count).map(turn)),
            Some(Some(_)) => count = self.fail(too_many(expr.span)),
            None => {}
        }
        let names = vec![(Reference::CountIndex, self.loop_variable("count.index", &Type::Number))];
        Turns::unknown(Gathering::List, names, "count", count, expr.span)
    }

    fn for_each(&mut self, expr: &Expr) -> Turns {
        let mut source = self.argument(expr, "for_each", &Type::Any);
        let is_keyed = match source.ty() {
            Type::Any | Type::Map(_) | Type::Object(_) => true,
            Type::Set(item) => {
                let items = source.as_items();
                (matches!(*item, Type::Text | Type::Any) || items.is_some_and(<[Val]>::is_empty))
                    && !items.unwrap_or_default().iter().any(Val::is_null)
            }
            _ => false,
        };
        if !is_keyed {
            let found = if source.is_set() { "a set with other items" } else { source.describe() };
            let cause = format!("`for_each` needs a map or a set of text, but gets {found}");
            source = self.refuse(expr, cause, "make a set of a list of text with `toset`, or a map with `for`");
        }
        let Some(elements) = elements(&source) else {
            let [key, value] = self.loop_variables("each", &source);
            let names = vec![(Reference::EachKey, key), (Reference::EachValue, value)];
            return Turns::unknown(Gathering::Map(Vec::new(), false), names, "for_each", source, expr.span);
        };
        let keys: Vec<_> = elements.iter().map(|(key, _)| key.as_text().unwrap_or_default().to_owned()).collect();
        let turn = |(place, ((key, value), name)): (usize, ((Val, Val), String))| Turn {
            key: if key.is_sensitive() { Key::Secret(place) } else { Key::Name(name) },
            names: vec![(Reference::EachKey, key), (Reference::EachValue, value)],
        };
        let each = elements.into_iter().zip(keys.clone()).enumerate().map(turn);
        Turns::known(Gathering::Map(keys, source.is_sensitive()), each)
    }

    /// Named by its depth and not by its block, so that it is the same unknown under any label.
    fn loop_variable(&self, name: &str, ty: &Type) -> Val {
        Val::root(&format!("{name}{}", "'".repeat(self.loops)), ty)
    }

    /// The key and the item of any turn over `source`.
    pub(super) fn loop_variables(&self, name: &str, source: &Val) -> [Val; 2] {
        let (key, value) = (format!("{name}.key"), format!("{name}.value"));
        match source.ty() {
            Type::Set(item) => [(&value, &*item); 2].map(|(name, ty)| self.loop_variable(name, ty)),
            Type::List(item) => [self.loop_variable(&key, &Type::Number), self.loop_variable(&value, &item)],
            Type::Map(item) => [self.loop_variable(&key, &Type::Text), self.loop_variable(&value, &item)],
            _ => [self.loop_variable(&key, &Type::Any), self.loop_variable(&value, &Type::Any)],
        }
        .map(|variable| variable.sensitive_if(source.is_sensitive()))
    }
}

pub fn too_many(span: Span) -> Diagnostic {
    let cause = format!("this makes more than {MOST_INSTANCES} instances, which is too many to evaluate");
    Diagnostic::error(Code::Limit, span, cause).cure("give a smaller number, or split the stack")
}
