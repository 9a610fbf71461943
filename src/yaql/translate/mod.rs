//! Turns an expression into a plain one of the model.
//!
//! Where a value's type is unknown and an operation accepts one type alone, the value is taken to have that type, since
//! Heat fails on any other.

mod library;
mod logic;
mod numbers;
mod queries;

use self::logic::{describe, is_text};
use super::syntax::{Arithmetic, CURRENT, Node};
use super::{Outcome, unsupported};
use crate::maps::HashMap;
use crate::model::{BinaryOp, Entry, Expr, ExprKind, Function, Reference, Type};

pub fn run(node: &Node, data: &Expr, variable: &mut dyn FnMut(&str) -> String) -> Outcome<Expr> {
    let mut translator = Translator {
        variables: vec![(CURRENT.to_owned(), Expr::object([("data", data.clone())]))],
        loops: HashMap::default(),
        variable,
        max_size: 1000 + 10 * data.descendants().count(),
        has_split: false,
    };
    Ok(translator.outermost(node)?.ordered()?.expr)
}

/// How the Python value behind a translation differs from a plain list, map or scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// An iterator of plain values, which is true even when it is empty, and can be read once.
    Lazy,
    /// Plain values in the order of a map, which Terraform does not keep.
    Unordered,
    /// May be an iterator, or hold one.
    Mixed,
}

#[derive(Clone)]
struct Term {
    expr: Expr,
    form: Form,
}

impl From<Expr> for Term {
    fn from(expr: Expr) -> Self {
        Self { expr, form: Form::Plain }
    }
}

impl Term {
    fn ordered(self) -> Outcome<Self> {
        if self.form == Form::Unordered {
            return unsupported("the order of a map's keys, which Terraform sorts; add `.orderBy($)`");
        }
        Ok(self)
    }

    fn plain(self) -> Outcome<Expr> {
        match self.ordered()? {
            Self { expr, form: Form::Plain } => Ok(expr),
            _ => unsupported("this use of a query's result; add `.toList()` to the query"),
        }
    }

    /// A value that holds, or is one of, values of these forms.
    fn among(expr: Expr, forms: impl IntoIterator<Item = Form>) -> Self {
        Self { expr, form: if forms.into_iter().all(|form| form == Form::Plain) { Form::Plain } else { Form::Mixed } }
    }

    /// The form of this collection's items.
    fn inner(&self) -> Form {
        if self.form == Form::Mixed { Form::Mixed } else { Form::Plain }
    }

    fn truth(self) -> Outcome<Expr> {
        if self.form == Form::Lazy { Ok(Expr::bool(true)) } else { logic::truth(self.plain()?) }
    }
}

struct Translator<'a> {
    /// Innermost last.
    variables: Vec<(String, Expr)>,
    loops: HashMap<String, numbers::LoopItems>,
    variable: &'a mut dyn FnMut(&str) -> String,
    /// Many forms repeat an operand, so nesting them could grow without bound.
    max_size: usize,
    /// `split` gives a Python list, which equals no other kind of list and makes `+` lazy.
    has_split: bool,
}

impl Translator<'_> {
    fn bounded(&self, expr: &Expr) -> Outcome<()> {
        if expr.descendants().nth(self.max_size).is_some() { unsupported("an expression of this size") } else { Ok(()) }
    }

    fn term(&mut self, node: &Node) -> Outcome<Term> {
        let term = match node {
            Node::Literal(value) => Ok(Expr::from(value.clone()).into()),
            Node::Variable(name) => Ok(self.lookup(name).into()),
            Node::List(items) => self.list(items),
            Node::Map(entries) => self.map(entries),
            Node::Field(base, name) => self.term(base).and_then(|base| self.field(base, name)),
            Node::Index(base, key) => self.index(base, key),
            Node::Function(name, arguments) => self.function(name, arguments),
            Node::Method(receiver, name, arguments) => self.method(receiver, name, arguments),
            Node::And(left, right) => self.and(left, right),
            Node::Or(left, right) => self.or(left, right),
            Node::Not(_) | Node::Equal(..) | Node::In(..) | Node::Order(..) => self.test(node).map(Term::from),
            Node::Arithmetic(operator, left, right) => self.arithmetic(*operator, left, right),
            Node::Negate(operand) => self.plain(operand).map(|number| numbers::negate(number).into()),
            Node::Let(variables, body) => self.bind(variables, body),
            Node::Switch(cases) => self.switch(cases),
            Node::Unsupported(form) => unsupported(form),
        }?;
        self.bounded(&term.expr)?;
        Ok(term)
    }

    fn plain(&mut self, node: &Node) -> Outcome<Expr> {
        self.term(node)?.plain()
    }

    fn lookup(&self, name: &str) -> Expr {
        self.variables.iter().rfind(|(bound, _)| bound == name).map_or_else(Expr::null, |(_, expr)| expr.clone())
    }

    /// Whether the value counts as true.
    fn test(&mut self, node: &Node) -> Outcome<Expr> {
        let test = match node {
            Node::Not(operand) => self.test(operand).map(Expr::negated),
            Node::And(left, right) => self.tests(left, right, logic::both),
            Node::Or(left, right) => self.tests(left, right, logic::either),
            Node::Equal(left, right) => self.equal(left, right),
            Node::In(wanted, collection) => self.within(wanted, collection),
            Node::Order(order, left, right) => {
                self.plain(left).and_then(|left| numbers::order(*order, left, self.plain(right)?))
            }
            _ => self.term(node).and_then(Term::truth),
        }?;
        self.bounded(&test)?;
        Ok(test)
    }

    fn tests(&mut self, left: &Node, right: &Node, join: fn(Expr, Expr) -> Expr) -> Outcome<Expr> {
        Ok(join(self.test(left)?, self.test(right)?))
    }

    fn equal(&mut self, left: &Node, right: &Node) -> Outcome<Expr> {
        let (left, right) = (self.plain(left)?, self.plain(right)?);
        let may_hold_list = |side: &Expr| logic::holds(&side.ty(), |ty| matches!(ty, Type::List(_) | Type::Any));
        if self.has_split && may_hold_list(&left) && may_hold_list(&right) {
            return unsupported("`=` between lists after `split`");
        }
        logic::equal(left, right)
    }

    fn within(&mut self, wanted: &Node, collection: &Node) -> Outcome<Expr> {
        let (wanted, collection) = (self.plain(wanted)?, self.term(collection)?);
        match collection.expr.ty().non_null() {
            ty if is_text(ty) => Ok(Expr::call(Function::StrContains, [collection.expr, wanted])),
            Type::List(_) => queries::contains(collection.expr, wanted),
            Type::Any if is_text(&wanted.ty()) => {
                let in_text = Expr::call(Function::StrContains, [collection.expr.clone(), wanted.clone()]);
                Ok(queries::contains(collection.expr, wanted)?.try_or(in_text))
            }
            ty => unsupported(format!("`in` on {}", describe(ty))),
        }
    }

    fn list(&mut self, nodes: &[Node]) -> Outcome<Term> {
        let items = nodes.iter().map(|node| self.term(node)?.ordered()).collect::<Outcome<Vec<_>>>()?;
        Ok(Term::among(Expr::list(items.iter().map(|item| item.expr.clone())), items.iter().map(|item| item.form)))
    }

    fn map(&mut self, nodes: &[(Node, Node)]) -> Outcome<Term> {
        let (mut entries, mut forms) = (Vec::<Entry>::new(), Vec::new());
        for (key, value) in nodes {
            let (key, value) = (library::key(self.plain(key)?)?, self.term(value)?.ordered()?);
            forms.push(value.form);
            match entries.iter_mut().find(|entry| entry.key == key) {
                Some(earlier) => earlier.value = value.expr,
                None => entries.push(Entry { key, value: value.expr }),
            }
        }
        Ok(Term::among(ExprKind::Map(entries).into(), forms))
    }

    /// `base.name`, which on a list takes that field of each item.
    fn field(&mut self, base: Term, name: &str) -> Outcome<Term> {
        match base.expr.ty().non_null() {
            Type::List(_) => self.each(base, |this, item| this.field(item.into(), name)),
            Type::Object(fields) if !fields.contains_key(name) => {
                unsupported(format!("`.{name}` of a map without that key"))
            }
            Type::Object(_) | Type::Map(_) | Type::Any => {
                Ok(Term { form: base.inner(), expr: base.expr.attribute(name) })
            }
            ty => unsupported(format!("`.{name}` of {}", describe(ty))),
        }
    }

    /// The result, or the source of a query. Here `value.name` on an untyped value may well be meant for each item.
    fn outermost(&mut self, node: &Node) -> Outcome<Term> {
        let Node::Field(base, name) = node else { return self.term(node) };
        let base = self.term(base)?;
        let is_item = base.expr.references().any(|reference| matches!(reference, Reference::Bound(_)));
        if base.expr.ty() == Type::Any && !is_item {
            let expr = base.expr.clone().attribute(name).try_or(base.expr.clone().splat(name));
            return Ok(Term { expr, form: base.inner() });
        }
        self.field(base, name)
    }

    fn index(&mut self, base: &Node, key: &Node) -> Outcome<Term> {
        let (base, key) = (self.term(base)?.ordered()?, self.plain(key)?);
        let form = base.inner();
        let expr = match (key.as_text(), key.ty().non_null()) {
            (Some(name), _) if base.expr.entry(name).is_some() => base.expr.attribute(name),
            (_, Type::Number) if !matches!(base.expr.ty().non_null(), Type::Map(_) | Type::Object(_)) => {
                let length = logic::length(base.expr.clone());
                let from_end = match key.as_integer() {
                    Some(_) => length.binary(BinaryOp::Subtract, numbers::negate(key.clone())),
                    None => length.binary(BinaryOp::Add, key.clone()),
                };
                base.expr.index(numbers::is_negative(key.clone()).choose(from_end, key))
            }
            _ => base.expr.index(library::key(key)?),
        };
        Ok(Term { expr, form })
    }

    fn choose(&mut self, test: Expr, then: Term, otherwise: Term) -> Outcome<Term> {
        let (then, otherwise) = (then.ordered()?, otherwise.ordered()?);
        let forms = [then.form, otherwise.form];
        let chosen = Term::among(logic::choose(test, then.expr, otherwise.expr, self.variable), forms);
        self.bounded(&chosen.expr)?;
        Ok(chosen)
    }

    fn and(&mut self, left: &Node, right: &Node) -> Outcome<Term> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        if left.expr.ty() == Type::Bool && right.expr.ty() == Type::Bool {
            return Ok(logic::both(left.expr, right.expr).into());
        }
        self.choose(left.clone().truth()?, right, left)
    }

    fn or(&mut self, left: &Node, right: &Node) -> Outcome<Term> {
        // `test and value or fallback` is yaql's usual conditional.
        let (guard, left) = match left {
            Node::And(guard, value) => (self.test(guard)?, self.term(value)?),
            _ => (Expr::bool(true), self.term(left)?),
        };
        let (test, right) = (logic::both(guard, left.clone().truth()?), self.term(right)?);
        if left.expr.ty() == Type::Bool && right.expr.ty() == Type::Bool {
            return Ok(logic::either(test, right.expr).into());
        }
        self.choose(test, left, right)
    }

    fn switch(&mut self, cases: &[(Node, Node)]) -> Outcome<Term> {
        cases.iter().try_rfold(Expr::null().into(), |otherwise, (test, value)| {
            let (test, value) = (self.test(test)?, self.term(value)?);
            if test.as_bool() == Some(true) { Ok(value) } else { self.choose(test, value, otherwise) }
        })
    }

    fn bind(&mut self, variables: &[(String, Node)], body: &Node) -> Outcome<Term> {
        let bound = variables.iter().map(|(name, value)| Ok((name.clone(), self.plain(value)?)));
        let bound = bound.collect::<Outcome<_>>()?;
        self.with(bound, |this| this.term(body))
    }

    fn with<T>(&mut self, variables: Vec<(String, Expr)>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let result = body(self);
        self.variables.truncate(outer);
        result
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: &Node, right: &Node) -> Outcome<Term> {
        // Terraform has no floats of their own, so `float()` is known only as the way to ask for true division.
        fn without_float(node: &Node) -> Option<&Node> {
            match node {
                Node::Function(name, arguments) if name == "float" && arguments.len() == 1 => arguments.first(),
                _ => None,
            }
        }
        let floats = [left, right].map(|side| without_float(side).filter(|_| operator == Arithmetic::Divide));
        let [float_left, float_right] = floats;
        let (left, right) = (self.term(float_left.unwrap_or(left))?, self.term(float_right.unwrap_or(right))?);
        match operator {
            Arithmetic::Add => self.add(left, right),
            _ => self
                .calculate(operator, left.plain()?, right.plain()?, floats.iter().any(Option::is_some))
                .map(Term::from),
        }
    }

    fn calculate(&mut self, operator: Arithmetic, left: Expr, right: Expr, has_float: bool) -> Outcome<Expr> {
        let are_numbers = [&left, &right].iter().all(|side| *side.ty().non_null() == Type::Number);
        match operator {
            _ if !numbers::may_be_number(&left) || !numbers::may_be_number(&right) => unknown(operator, &left, &right),
            _ if left.descendants().chain(right.descendants()).any(numbers::is_rounded) => unsupported(
                "arithmetic on a fraction that Terraform rounds differently; write `n * 7 / 10` for `int(n * 0.7)`",
            ),
            Arithmetic::Add => Ok(left.binary(BinaryOp::Add, right)),
            Arithmetic::Subtract => Ok(left.binary(BinaryOp::Subtract, right)),
            Arithmetic::Multiply if are_numbers => Ok(left.binary(BinaryOp::Multiply, right)),
            // It also repeats text and lists.
            Arithmetic::Multiply => unknown(operator, &left, &right),
            Arithmetic::Divide if has_float => Ok(left.binary(BinaryOp::Divide, right)),
            Arithmetic::Divide => self.divide(left, right),
            Arithmetic::Modulo => Ok(numbers::modulo(left, right)),
        }
    }

    fn add(&mut self, left: Term, right: Term) -> Outcome<Term> {
        let (left, right) = (left.ordered()?, right.ordered()?);
        let forms = [left.form, right.form];
        let [left_type, right_type] = [&left, &right].map(|side| side.expr.ty().non_null().clone());
        let either_is = |wanted: fn(&Type) -> bool| {
            let types = [&left_type, &right_type];
            types.iter().any(|ty| wanted(ty)) && types.iter().all(|ty| wanted(ty) || **ty == Type::Any)
        };
        if either_is(is_text) {
            Ok(Expr::template([left.expr, right.expr]).into())
        } else if either_is(|ty| *ty == Type::Number) {
            self.calculate(Arithmetic::Add, left.expr, right.expr, false).map(Term::from)
        } else if either_is(|ty| matches!(ty, Type::Map(_) | Type::Object(_))) {
            Ok(Term::among(Expr::call(Function::Merge, [left.expr, right.expr]), forms))
        } else if either_is(|ty| matches!(ty, Type::List(_))) {
            let form = match forms {
                _ if forms.contains(&Form::Mixed) => Form::Mixed,
                [Form::Plain, Form::Plain] if self.has_split => Form::Mixed,
                [Form::Plain, Form::Plain] => Form::Plain,
                _ => Form::Lazy,
            };
            Ok(Term { expr: self.concat(left.expr, right.expr), form })
        } else {
            unknown(Arithmetic::Add, &left.expr, &right.expr)
        }
    }
}

fn unknown<T>(operator: Arithmetic, left: &Expr, right: &Expr) -> Outcome<T> {
    unsupported(format!("`{}` between {} and {}", operator.symbol(), describe(&left.ty()), describe(&right.ty())))
}
