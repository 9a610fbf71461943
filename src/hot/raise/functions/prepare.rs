//! Makes an expression stand alone: locals written out, references typed, loop variables told apart, and the
//! conversions that Terraform makes between branches spelled out. `can` becomes the test that it stands for.

use super::facts::{self, Kind, arguments, kind, only_argument};
use super::pattern::Pattern;
use super::{Raiser, attempt};
use crate::model::{BinaryOp, Expr, ExprKind, For, Function as F, Reference, Type};

/// What each name that a loop or a template file binds stands for, innermost last.
type Scope = Vec<(Reference, Expr)>;

impl Raiser<'_> {
    pub fn prepare(&mut self, expr: &Expr) -> Expr {
        self.prepared(expr.clone(), &Scope::new())
    }

    /// A name like `wanted` that is legal in yaql, and that no other loop variable has.
    pub fn variable(&mut self, wanted: &str) -> String {
        let wanted = super::yaql::name(wanted);
        let mut names = std::iter::once(wanted.clone()).chain((2_usize..).map(|number| format!("{wanted}{number}")));
        names.find(|name| self.names.insert(name.clone())).unwrap_or(wanted)
    }

    fn prepared(&mut self, expr: Expr, scope: &Scope) -> Expr {
        self.deeper(|this| Some(this.prepared_node(expr, scope))).unwrap_or_else(Expr::gap)
    }

    fn prepared_node(&mut self, expr: Expr, scope: &Scope) -> Expr {
        let Expr { kind, span, declared, comments } = expr;
        let prepared = match kind {
            ExprKind::Reference(reference) => {
                self.reference(Expr { declared, ..Expr::from(reference).at(span) }, scope)
            }
            ExprKind::For(each) => self.each(*each, scope),
            ExprKind::Splat(base, path) => {
                let base = self.prepared(*base, scope);
                let item = (Reference::SplatItem, Expr::from(Reference::SplatItem).typed(base.ty().item()));
                let path = self.prepared(*path, &[scope.clone(), vec![item]].concat());
                ExprKind::Splat(Box::new(base), Box::new(path)).into()
            }
            kind => {
                let inner = Expr { declared, ..kind.into() }.map_parts(|part| self.prepared(part, scope));
                let simple = typed_search(self.unified(inner).simplified());
                let test = only_argument(F::Can, &simple).and_then(attempt::succeeds);
                test.unwrap_or_else(|| self.validated(assumed(simple)))
            }
        };
        let comments = if comments.is_empty() { prepared.comments.clone() } else { comments };
        prepared.at(span).commented(comments)
    }

    fn reference(&mut self, expr: Expr, scope: &Scope) -> Expr {
        let Some(reference) = expr.as_reference() else { return expr };
        if let Some((_, bound)) = scope.iter().rfind(|(name, _)| name == reference) {
            return self.spend(bound.descendants().count()).map_or_else(Expr::gap, |()| bound.clone());
        }
        if let Some(definition) = self.context.definition(reference) {
            let is_replaced = self.context.replace(&expr).is_some();
            let definition = self.prepared(definition, &Scope::new());
            return if is_replaced { expr.typed(definition.ty()) } else { definition };
        }
        if let Reference::Input(name) = reference
            && let Some(input) = self.context.input(name).cloned()
        {
            let read = self.read(&input);
            return self.validated(read);
        }
        match (self.context.type_of(reference), reference) {
            (_, Reference::CountIndex) => expr.typed(Type::Number),
            (_, Reference::Path(_) | Reference::Workspace) => expr.typed(Type::Text),
            (Type::Any, _) => expr,
            (ty, _) => expr.typed(ty),
        }
    }

    fn each(&mut self, each: For, scope: &Scope) -> Expr {
        let source = self.prepared(each.source, scope);
        let index_type = match kind(&source) {
            _ if facts::is_set(&source) => source.ty().item(),
            Kind::List => Type::Number,
            Kind::Map => Type::Text,
            _ => Type::Any,
        };
        let mut scope = scope.clone();
        let mut bind = |name: String, ty| {
            let unique = self.variable(&name);
            scope.push((Reference::Bound(name), Expr::bound(&unique, ty)));
            unique
        };
        let (index, item) = (each.index.map(|index| bind(index, index_type)), bind(each.item, source.ty().item()));
        let mut inner = |part| self.prepared(part, &scope);
        let (key, value, filter) = (each.key.map(&mut inner), inner(each.value), each.filter.map(&mut inner));
        For { index, item, source, key, value, grouped: each.grouped, filter }.into()
    }

    /// A part of a template file, with the file's variables in their places.
    pub fn filled(&mut self, part: &Expr, variables: &[(String, Expr)]) -> Expr {
        let scope = variables.iter().map(|(name, value)| (Reference::Bound(name.clone()), value.clone())).collect();
        self.prepared(part.clone(), &scope)
    }

    /// Whether a validation of the input that `expr` starts from is a test that `wanted` accepts.
    pub fn is_validated(&self, expr: &Expr, wanted: impl Fn(&Expr) -> bool) -> bool {
        let Some(Reference::Input(name)) = expr.references().next() else { return false };
        self.context.input(name).is_some_and(|input| input.validations.iter().any(|check| wanted(&check.condition)))
    }

    /// Gives a value of unknown type the one that a validation holds it to, as those from lowering do.
    fn validated(&self, expr: Expr) -> Expr {
        if expr.ty() != Type::Any {
            return expr;
        }
        let has_text_items = |check: &Expr| {
            let each = only_argument(F::AllTrue, check).and_then(facts::as_loop).filter(|each| each.filter.is_none());
            each.is_some_and(|each| {
                each.source == expr && starts_json(&each.value, &Expr::bound(&each.item, Type::Any), "\"")
            })
        };
        if self.is_validated(&expr, |check| starts_json(check, &expr, "\"")) {
            expr.typed(Type::Text)
        } else if self.is_validated(&expr, has_text_items) {
            expr.typed(Type::list(Type::Text))
        } else if self.is_validated(&expr, |check| starts_json(check, &expr, "[")) {
            expr.typed(Type::list(Type::Any))
        } else {
            expr
        }
    }

    fn unified(&mut self, mut expr: Expr) -> Expr {
        match &mut expr.kind {
            ExprKind::Conditional(_, then, otherwise) => self.unify(vec![then, otherwise]),
            ExprKind::Call(F::Coalesce, alternatives) => self.unify(alternatives.iter_mut().collect()),
            ExprKind::Call(F::Concat, lists) if lists.iter().all(|list| list.as_reference().is_some()) => {
                self.unify(lists.iter_mut().collect());
            }
            ExprKind::Call(F::Distinct | F::ToList | F::ToSet | F::ToMap, given) => {
                given.iter_mut().for_each(|collection| self.unify(members(collection)));
            }
            ExprKind::Call(F::Lookup, given) => {
                if let [map, _, default] = given.as_mut_slice()
                    && let Type::Map(item) = map.ty()
                    && map.as_reference().is_some()
                {
                    *default = self.converted(default.clone(), &item);
                }
            }
            _ => {}
        }
        expr
    }

    /// Beside text, Terraform makes text of a number or a boolean, at any depth.
    fn unify(&mut self, mut values: Vec<&mut Expr>) {
        values.retain(|value| !value.is_null());
        let keys = |value: &Expr| Some(value.as_map()?.iter().map(|entry| entry.key.clone()).collect::<Vec<_>>());
        let shape = |value: &Expr| (value.as_list().map(<[Expr]>::len), keys(value));
        let is_written = |value: &Expr| value.as_list().is_some() || value.as_map().is_some();
        let Some(first) = values.first().map(|first| shape(first)).filter(|_| values.len() > 1) else { return };
        if values.iter().all(|value| is_written(value) && shape(value) == first) {
            let mut rows: Vec<_> = values.into_iter().map(|value| members(value).into_iter()).collect();
            while let Some(column) = rows.iter_mut().map(Iterator::next).collect() {
                self.unify(column);
            }
        } else if let Some(ty) = values.iter().find_map(|value| text_type(value)) {
            values.into_iter().for_each(|value| *value = self.converted(value.clone(), &ty));
        } else {
            self.unify(values.into_iter().flat_map(members).collect());
        }
    }

    /// The value as Terraform converts it to the type, as far as its own type tells that this changes it.
    pub fn converted(&mut self, value: Expr, ty: &Type) -> Expr {
        let comments = value.comments.clone();
        let converted = match (kind(&value), Kind::of(ty), &value.kind) {
            (Kind::Number | Kind::Bool, Kind::Text, _) => value.through(F::ToString),
            (Kind::Text, Kind::Number, _) => value.through(F::ToNumber),
            (Kind::Text, Kind::Bool, _) => value.through(F::ToBool),
            (_, Kind::List, ExprKind::List(_)) => value.map_parts(|item| self.converted(item, &ty.item())),
            (_, Kind::Map, ExprKind::Map(entries)) => {
                let mut entries = entries.clone();
                for entry in &mut entries {
                    let ty = entry.key.as_text().map_or_else(|| ty.item(), |name| ty.field(name));
                    entry.value = self.converted(entry.value.clone(), &ty);
                }
                ExprKind::Map(entries).into()
            }
            (from, to, _) if from == to && to.is_collection() && !matches!(ty.non_null(), Type::Object(_)) => {
                let (key, item) = (self.variable("key"), self.variable("item"));
                let plain = Expr::bound(&item, value.ty().item());
                match self.converted(plain.clone(), &ty.item()) {
                    same if same == plain => value,
                    other if to == Kind::List => For::list(&item, value, other).into(),
                    other => For::map(&item, value, Expr::bound(&key, Type::Text), other).indexed(&key).into(),
                }
            }
            _ => value,
        };
        converted.commented(comments)
    }
}

/// A pattern without groups finds text.
fn typed_search(expr: Expr) -> Expr {
    let pattern = arguments(F::RegexAll, &expr).and_then(|given| Pattern::of(given.first()?.as_text()?));
    if pattern.is_some_and(|pattern| pattern.groups() == 0) { expr.typed(Type::list(Type::Text)) } else { expr }
}

fn members(collection: &mut Expr) -> Vec<&mut Expr> {
    match &mut collection.kind {
        ExprKind::List(items) => items.iter_mut().collect(),
        ExprKind::Map(entries) => entries.iter_mut().map(|entry| &mut entry.value).collect(),
        _ => Vec::new(),
    }
}

/// The type to which this value forces those beside it, if it is text or a collection with text in it.
fn text_type(value: &Expr) -> Option<Type> {
    let has_text = facts::item_kind(value) == Kind::Text
        || value.as_list().is_some_and(|items| items.iter().any(|item| kind(item) == Kind::Text));
    match value.ty().non_null() {
        ty if ty.is_text() => Some(Type::Text),
        Type::List(_) | Type::Set(_) if has_text => Some(Type::list(Type::Text)),
        Type::Map(_) if has_text => Some(Type::map(Type::Text)),
        _ => None,
    }
}

fn starts_json(check: &Expr, value: &Expr, sign: &str) -> bool {
    matches!(arguments(F::StartsWith, check), Some([json, start])
        if only_argument(F::JsonEncode, json) == Some(value) && start.as_text() == Some(sign))
}

/// Settles `choice == null` where one branch is null, and inside each branch a choice by the same test. Both come
/// from an input that reads empty text as null.
pub fn assumed(expr: Expr) -> Expr {
    match expr.kind {
        ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), ref left, ref right) if right.is_null() => {
            match &left.kind {
                ExprKind::Conditional(test, then, otherwise) if then.is_null() && !otherwise.ty().may_be_null() => {
                    if op == BinaryOp::Equal { Expr::clone(test) } else { Expr::clone(test).negated() }
                }
                _ => expr,
            }
        }
        ExprKind::Conditional(test, then, otherwise) => {
            let opposite = Expr::clone(&test).negated();
            let given = |branch: Expr, holds: bool| {
                branch.rewrite(&mut |part| match &part.kind {
                    ExprKind::Conditional(inner, first, second)
                        if first.is_null() && (*inner == test || **inner == opposite) =>
                    {
                        Expr::clone(if (*inner == test) == holds { first } else { second })
                    }
                    _ => part,
                })
            };
            let (then, otherwise) = (given(*then, true), given(*otherwise, false));
            Expr { kind: ExprKind::Conditional(test, Box::new(then), Box::new(otherwise)), ..expr }
        }
        _ => expr,
    }
}
