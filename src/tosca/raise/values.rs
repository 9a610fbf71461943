//! Says the model's expressions with AOS's functions. What they cannot say is worked out now, from fixed inputs.

use super::conditions::can_say;
use super::references::Reading;
use super::scope::Scope;
use super::term;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{BinaryOp, Expr, ExprKind, Function as Plain, Reference, Type, Value};
use crate::raising::Raising;
use crate::raising::checks::only_argument;
use crate::raising::collections::{filled, items};
use crate::raising::lookup::{Lookup, chain};
use crate::raising::simplify::{constant, simplify};
use crate::tosca::schema::{self, Form, Kind};
use crate::tosca::template::{Call, Function, Pseudo, Term};
use crate::yaml::{Field, Map};

/// The place that a value goes to.
#[derive(Clone, Copy)]
pub struct Want {
    pub form: Form,
    /// The property, whose name tells what `get_reference` gives.
    pub property: Option<&'static schema::Property>,
}

impl Want {
    pub const ANY: Self = Self { form: Kind::Any.one(), property: None };
    const TEXT: Self = Self { form: Kind::Text.one(), property: None };
    const LIST: Self = Self { form: Kind::Any.list(), property: None };

    pub fn of(property: &'static schema::Property) -> Self {
        Self { form: property.form, property: Some(property) }
    }

    pub fn is_scalar(self) -> bool {
        !self.form.is_list && self.form.kind.is_scalar()
    }

    fn item(self) -> Self {
        Self { form: self.form.kind.one(), ..self }
    }
}

/// A list without what only changes its type, or drops the blanks that AOS passes over too.
pub fn plain_list(list: &Expr) -> &Expr {
    [Plain::ToList, Plain::ToSet, Plain::Compact]
        .into_iter()
        .find_map(|function| only_argument(function, list))
        .map_or(list, plain_list)
}

/// The parts of a pattern that has only `%s`, `%d` and `%v`.
fn formatted(pattern: &str, values: &[Expr]) -> Option<Expr> {
    let mut pieces = pattern.split('%');
    let (mut parts, mut values) = (vec![Expr::text(pieces.next()?)], values.iter());
    for piece in pieces {
        parts.extend([values.next()?.clone(), Expr::text(piece.strip_prefix(['s', 'd', 'v'])?)]);
    }
    Some(Expr::template(parts))
}

/// The same value in a form that is nearer to AOS's functions.
fn respelt(value: &Expr, want: Want) -> Option<Expr> {
    let (function, given) = match &value.kind {
        ExprKind::File(file) => return Some(Expr::text(&file.content)),
        ExprKind::TemplateFile(file) => return Some(simplify(filled(file))),
        ExprKind::Call(function, given) => (*function, given.as_slice()),
        _ => return None,
    };
    match (function, given) {
        (Plain::ToString | Plain::ToNumber | Plain::ToBool, [inner])
            if want.is_scalar() || inner.ty() == value.ty() =>
        {
            Some(inner.clone())
        }
        (Plain::ToString, [inner]) => Some(ExprKind::Template(vec![inner.clone()]).into()),
        (Plain::ToList | Plain::ToMap, [inner]) => Some(inner.clone()),
        (Plain::ToSet | Plain::Compact, [inner]) if want.form.is_list && want.property.is_some() => Some(inner.clone()),
        // The input that stands in for a look-up always has a value.
        (Plain::Try, [first, ..]) if Lookup::of(chain(first).0).is_some() => Some(first.clone()),
        (Plain::Lookup, [map, key]) => Some(map.clone().index(key.clone())),
        (Plain::Format, [pattern, rest @ ..]) => formatted(pattern.as_text()?, rest),
        (Plain::Join, [separator, list]) => {
            let parts = list.as_list()?.iter().flat_map(|item| [separator.clone(), item.clone()]);
            Some(Expr::template(parts.skip(1)))
        }
        (Plain::Coalesce, [own, fallback]) if own.ty().non_null().is_text() => {
            let is_blank = own.clone().equals(Expr::text(""));
            can_say(&is_blank).then(|| is_blank.choose(fallback.clone(), own.clone()))
        }
        _ => None,
    }
}

impl Scope<'_> {
    pub fn express(&mut self, value: &Expr, want: Want) -> Term {
        let term = self.said_exactly(value, want).unwrap_or_else(|| match self.settle(value) {
            Some(settled) => self.express(&Expr::from(settled).at(value.span), want),
            None => self.unsayable(value, want),
        });
        Term { span: value.span.or(self.span), ..term }
    }

    fn said_exactly(&mut self, value: &Expr, want: Want) -> Option<Term> {
        if let Some(term) = self.reference(value, want) {
            return Some(term);
        }
        if let Some(simpler) = respelt(value, want) {
            return Some(self.express(&Expr { span: simpler.span.or(value.span), ..simpler }, want));
        }
        Some(match &value.kind {
            ExprKind::Null if want.form.kind == Kind::Any => term::value(&Value::Null),
            ExprKind::Null => self.no_value(value.span),
            ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {
                let literal = value.literal()?;
                term::value(&want.form.convert(&literal).unwrap_or(literal))
            }
            ExprKind::List(all) => {
                let item = |item: &Expr| Term { comments: item.comments.clone(), ..self.express(item, want.item()) };
                term::list(all.iter().map(item))
            }
            ExprKind::Map(entries) if entries.iter().all(|entry| super::fields::spelt(&entry.key).is_some()) => {
                let inner = if want.form.kind == Kind::Secrets { Kind::Secret } else { Kind::Any };
                match want.property.and_then(schema::Property::data_type) {
                    Some(ty) => self.structure(value, ty),
                    None => self.map(value, |_, _, _| Want { form: inner.one(), property: None }),
                }
            }
            ExprKind::Template(parts) => self.concat(parts, value.span),
            ExprKind::Reference(Reference::Input(name)) => self.input(name, want),
            ExprKind::Conditional(test, then, otherwise) => self.choice(test, then, otherwise, want)?,
            ExprKind::Attribute(..) | ExprKind::Index(..) => self.selection(value, want)?,
            ExprKind::Call(function, given) => self.call(value, *function, given, want)?,
            ExprKind::Gap => self.gap(value.span),
            _ => return None,
        })
    }

    /// `want` tells the place of each key.
    pub fn map(&mut self, map: &Expr, want: impl Fn(&mut Self, &str, Span) -> Want) -> Term {
        let entries = map.as_map().unwrap_or_default();
        let mut fields = Map::with_capacity_and_hasher(entries.len(), Default::default());
        for entry in entries {
            let (key, span) = (
                super::fields::spelt(&entry.key).unwrap_or_default(),
                entry.key.span.or(entry.value.span).or(self.span),
            );
            let want = want(self, &key, span);
            let field = term::field(self.express(&entry.value, want));
            fields.insert(key, Field { key: span, comments: entry.key.comments.clone(), ..field });
        }
        let term = term::map(fields);
        let Some(call) = Call::of(&term) else { return term };
        let cause = format!("AOS would take this map for a call of `{}`", call.function.name());
        let gap = self.lose(Code::UnsupportedValue, map.span, cause, "give it another key, or a second one");
        self.gap(gap.span)
    }

    fn no_value(&mut self, span: Span) -> Term {
        self.note(Code::Handling, span, "null becomes `NoValue`; that AOS then leaves the value out is not documented");
        term::input(&term::pseudo_name(Pseudo::NoValue))
    }

    fn concat(&mut self, parts: &[Expr], span: Span) -> Term {
        let term = term::call_with(Function::Concat, parts.iter().map(|part| self.express(part, Want::TEXT)));
        if parts.iter().any(|part| *part.ty().non_null() == Type::Bool) {
            self.note(Code::Handling, span, "how `concat` spells a boolean is not documented");
        }
        if !self.is_in_output && Call::all_in(&term).any(|call| call.node().is_some()) {
            let cause = "Huawei's reference rules out `concat` round another node's attribute in a property";
            self.tell(Diagnostic::warning(Code::UnsupportedFunction, span, cause).cure("make sure that AOS takes it"));
        }
        term
    }

    fn choice(&mut self, test: &Expr, then: &Expr, otherwise: &Expr, want: Want) -> Option<Term> {
        if !can_say(test) {
            // What a node tells of itself is never null.
            let is_null_test = |part: &Expr| matches!(&part.kind, ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, read, null) if null.is_null() && Reading::of(read).is_some());
            if test.descendants().any(is_null_test) {
                let test = test.clone().rewrite(&mut |part| match part.kind {
                    ExprKind::Binary(op, ..) if is_null_test(&part) => Expr::bool(op == BinaryOp::NotEqual),
                    _ => part,
                });
                return Some(self.express(&simplify(simplify(test).choose(then.clone(), otherwise.clone())), want));
            }
            let chosen = if self.holds(test)? { then } else { otherwise };
            return Some(self.express(chosen, want));
        }
        let name = term::text(&self.condition_name(test));
        let side = |side: &Expr| if side.is_null() { self.no_value(test.span) } else { self.express(side, want) };
        let [then, otherwise] = [then, otherwise].map(side);
        Some(term::call_with(Function::If, [name, then, otherwise]))
    }

    fn selection(&mut self, value: &Expr, want: Want) -> Option<Term> {
        let (start, keys) = chain(value);
        if let Some(term) = self.in_mapping(start, &keys) {
            return Some(term);
        }
        // AOS has no function that reaches into an input's map, so the map takes the input's place.
        if matches!(start.as_reference(), Some(Reference::Input(_)))
            && !matches!(start.ty().non_null(), Type::List(_) | Type::Tuple(_))
        {
            return self.settle(start).map(|_| self.gap(value.span));
        }
        let ExprKind::Index(list, index) = &value.kind else { return None };
        let is_list = list.as_list().is_some() || matches!(list.ty().non_null(), Type::List(_) | Type::Tuple(_));
        let want_list = Want { form: Form { is_list: true, ..want.form }, property: None };
        is_list.then(|| {
            let index = self.express(index, Want { form: Kind::Integer.one(), property: None });
            term::call_with(Function::Select, [index, self.express(list, want_list)])
        })
    }

    fn call(&mut self, whole: &Expr, function: Plain, given: &[Expr], want: Want) -> Option<Term> {
        Some(match (function, given) {
            (Plain::Base64Encode, [plain]) => term::call(Function::Base64Encode, self.express(plain, Want::TEXT)),
            _ if constant(whole).is_some() => return None,
            (Plain::Split, [_, _]) => {
                term::call_with(Function::Split, given.iter().map(|part| self.express(part, Want::TEXT)))
            }
            (Plain::Length, [list]) if matches!(list.ty().non_null(), Type::List(_) | Type::Tuple(_)) => {
                term::call(Function::GetListLength, self.express(list, Want::LIST))
            }
            (Plain::Concat, lists) if want.form.is_list && want.property.is_some() && want.form.kind.is_scalar() => {
                let mut all = Vec::new();
                for list in lists {
                    match (self.reference(list, want), items(list)) {
                        (Some(read), _) => all.push(read),
                        (None, Some(guarded)) => all.extend(
                            guarded
                                .into_iter()
                                .map(|it| self.express(&it.condition.choose(it.value, Expr::null()), want.item())),
                        ),
                        (None, None) => return None,
                    }
                }
                term::list(all)
            }
            (Plain::File, [path])
                if path.references().all(|read| matches!(read, Reference::Input(_) | Reference::Path(_))) =>
            {
                let loss = Diagnostic::loss(
                    Code::OutsideRoot,
                    whole.span,
                    "AOS reads no files, and this one is not among the configuration's",
                );
                self.tell(loss.cure("pass its content as a variable").stand_in(StandIn::FileAsInput));
                let (input, path) = self.inputs.for_file(path, whole.span);
                let input = self.inputs.add(input, path.through(Plain::File));
                self.express(&input, want)
            }
            _ => return None,
        })
    }

    fn unsayable(&mut self, value: &Expr, want: Want) -> Term {
        if value.has_gap() {
            return self.gap(value.span);
        }
        if let Some(lookup) =
            value.descendants().find_map(Lookup::of).filter(|it| it.type_name.starts_with(Self::PROVIDER))
        {
            let what = if let ExprKind::Attribute(_, name) = &value.kind { name } else { "result" };
            return self.as_input(value, lookup, what, want);
        }
        let cause = match &value.kind {
            ExprKind::Call(function, _) => {
                format!("AOS has no function for `{}`, and its result here is not known beforehand", function.name())
            }
            _ => "AOS's functions cannot say this, and its value is not known beforehand".to_owned(),
        };
        let loss = Diagnostic::loss(Code::UnsupportedFunction, value.span, cause);
        self.lost(loss.cure("pass the result as a variable, or give values to the variables that it reads"))
    }

    /// Reports a value that the blueprint cannot have. An output may do without it.
    pub fn lost(&mut self, loss: Diagnostic) -> Term {
        let span = loss.span;
        if self.is_in_output {
            self.tell(loss.stand_in(StandIn::LooseOutputs));
            return term::text("");
        }
        self.tell(loss);
        self.gap(span)
    }

    fn gap(&mut self, span: Span) -> Term {
        self.gaps.push(span.or(self.span));
        term::input(term::UNCONVERTED)
    }
}
