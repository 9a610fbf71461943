//! yaql, for what HOT's own functions cannot say.

mod code;
mod library;
mod numbers;
mod placeholders;

use self::code::{Code, DATA};
pub use self::code::{RESERVED, name};
pub use self::library::as_pattern;
use super::facts::{self, Kind, kind};
use super::logic::{compare_alike, fits_condition};
use super::{Place, Raiser, Settled, text};
use crate::diagnostics::{self, Diagnostic};
use crate::maps::HashMap;
use crate::model::{BinaryOp as Op, Expr, ExprKind, For, Function as F, HeatFunction as Heat, Reference, UnaryOp};

/// What makes a list of each kind of collection, in Terraform's order.
const MAP_ITEMS: &str = "@a.keys().orderBy($).select(@a[$]).toList()";
const MAP_PAIRS: &str = "@a.keys().orderBy($).select([$, @a[$]]).toList()";

/// Writes one expression.
struct Translator<'a, 'b> {
    raiser: &'a mut Raiser<'b>,
    /// What Heat evaluates first, by name.
    data: Vec<(String, Expr)>,
    variables: HashMap<String, Code>,
    has_collection: bool,
    /// The data that are null only until their resources are built.
    late: Vec<Expr>,
}

impl Raiser<'_> {
    pub fn yaql(&mut self, model: &Expr) -> Option<Expr> {
        let raised = self.translated(|translator| match model.kind {
            // A quotient is always a float. Any other whole result is one only if fractions went into it.
            ExprKind::Binary(Op::Add | Op::Subtract | Op::Multiply | Op::Remainder, ..) if !numbers::divides(model) => {
                translator.arithmetic(model)
            }
            _ => translator.code(model),
        })?;
        Some(self.fit_for_validation(model, raised))
    }

    /// A value that is not null, as Terraform makes text of it.
    pub fn spelled(&mut self, value: &Expr) -> Option<Expr> {
        let raised = self.translated(|translator| translator.text(value))?;
        Some(self.fit_for_validation(value, raised))
    }

    fn fit_for_validation(&self, model: &Expr, raised: Expr) -> Expr {
        let is_needed = self.place == Place::Value && self.context.meets_empty_parameters();
        if is_needed { placeholders::tolerate_empty(model, raised) } else { raised }
    }

    fn translated(&mut self, translate: impl FnOnce(&mut Translator) -> Option<Code>) -> Option<Expr> {
        self.attempt(|raiser| {
            let mut translator = Translator {
                raiser,
                data: Vec::new(),
                variables: HashMap::default(),
                has_collection: false,
                late: Vec::new(),
            };
            let expression = translate(&mut translator)?.finish();
            let Translator { data, has_collection, late, .. } = translator;
            let awaited = data.iter().filter(|(_, value)| raiser.context.is_validated() && late.contains(value));
            let expression = once_built(expression, awaited.map(|(name, _)| name));
            if has_collection {
                let cause = "this becomes yaql, in which Heat refuses more than 200 items or 10,000 bytes by default";
                let note = Diagnostic::note(diagnostics::Code::Limit, raiser.span, cause);
                raiser.notes.push(note.cure("for more, raise `limit_iterators` and `memory_quota` in heat.conf"));
            }
            Some(Expr::heat(Heat::Yaql, [Expr::text(expression), Expr::object(data)]))
        })
    }
}

/// Gives null while one of these data is, unless the expression allows for that itself.
fn once_built<'a>(expression: String, names: impl Iterator<Item = &'a String>) -> String {
    let is_tested = |name: &&String| {
        ["data.{} = null", "data.{} != null", "coalesce($.data.{},", "coalesce($data.{},"]
            .iter()
            .any(|test| expression.contains(&test.replace("{}", name)))
    };
    let tests = names.filter(|name| !is_tested(name)).map(|name| Code::variable(DATA).field(name).finish() + " = null");
    match tests.collect::<Vec<_>>().join(" or ") {
        tests if tests.is_empty() => expression,
        tests if expression.starts_with("let(") => format!("switch({tests} => null, true => ({expression}))"),
        tests => format!("switch({tests} => null, true => {expression})"),
    }
}

impl Translator<'_, '_> {
    /// Any part. What yaql cannot say becomes data, if no loop round it has a share in it.
    fn term(&mut self, expr: &Expr) -> Option<Code> {
        self.raiser.descend()?;
        let code = self.code_or_datum(expr);
        self.raiser.depth -= 1;
        code
    }

    fn code_or_datum(&mut self, expr: &Expr) -> Option<Code> {
        self.has_collection |= kind(expr).is_collection();
        let model = match self.raiser.settled(expr)? {
            Settled::Raised(raised) => return self.datum_for(expr, raised),
            Settled::Model(model) => model,
        };
        if self.raiser.is_in_loop(&model) {
            return self.code(&model);
        }
        // Heat evaluates all data, also a resource that is switched off. Only `if` leaves a branch alone.
        let is_guard = matches!(model.kind, ExprKind::Conditional(..)) && facts::reads_resources(&model);
        let is_written = matches!(model.kind, ExprKind::List(_) | ExprKind::Map(_)) && !model.parts().is_empty();
        let as_data = match self.raiser.place {
            Place::Value if is_guard => self.raiser.attempt(|raiser| raiser.native(&model)),
            _ if is_written => self.raiser.constant(&model),
            _ => None,
        };
        let known = self.data.len();
        if as_data.is_none()
            && let Some(code) = self.code(&model)
        {
            return Some(code);
        }
        self.data.truncate(known);
        let raised = as_data.or_else(|| match self.raiser.place {
            Place::Value => Some(self.raiser.value(expr)),
            Place::Condition => self.raiser.datum(&model).or_else(|| self.raiser.constant(&model)),
        })?;
        self.datum_for(expr, raised)
    }

    fn datum_for(&mut self, expr: &Expr, raised: Expr) -> Option<Code> {
        let reads_attribute = raised.descendants().any(|part| matches!(part.kind, ExprKind::Heat(Heat::GetAttr, _)));
        if reads_attribute && !expr.ty().may_be_null() {
            self.late.push(raised.clone());
        }
        self.datum(raised)
    }

    fn terms(&mut self, exprs: &[Expr]) -> Option<Vec<Code>> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    fn datum(&mut self, raised: Expr) -> Option<Code> {
        if let Some(scalar) = raised.literal().as_ref().and_then(Code::scalar) {
            return Some(scalar);
        }
        if raised.as_list() == Some(&[]) || raised.as_map() == Some(&[]) {
            return self.code(&raised);
        }
        if self.raiser.place == Place::Condition && !fits_condition(&raised) {
            return None;
        }
        let name =
            self.data.iter().find(|(_, known)| *known == raised).map(|(name, _)| name.clone()).or_else(|| {
                let wanted = match raised.kind {
                    ExprKind::List(_) => "list".to_owned(),
                    ExprKind::Map(_) => "map".to_owned(),
                    _ => text::name_of(&raised),
                };
                let mut names =
                    std::iter::once(wanted.clone()).chain((2_usize..).map(|number| format!("{wanted}_{number}")));
                let name = names.find(|name| self.data.iter().all(|(taken, _)| taken != name))?;
                self.data.push((name.clone(), raised));
                Some(name)
            })?;
        Some(Code::variable(DATA).field(&name))
    }

    /// An expression that has no simpler form, in yaql itself.
    fn code(&mut self, model: &Expr) -> Option<Code> {
        self.has_collection |= kind(model).is_collection();
        Some(match &model.kind {
            ExprKind::Reference(Reference::Bound(name)) => self.variables.get(name)?.clone(),
            ExprKind::List(items) => Code::enclosed("[", self.terms(items)?, "]"),
            ExprKind::Map(entries) => {
                let rules = entries.iter().map(|entry| Some(self.text(&entry.key)?.rule(&self.term(&entry.value)?)));
                Code::enclosed("{", rules.collect::<Option<Vec<_>>>()?, "}")
            }
            ExprKind::Template(parts) => {
                match parts.iter().map(|part| self.text(part)).collect::<Option<Vec<_>>>()?.as_slice() {
                    [only] => only.clone(),
                    texts => Code::enclosed("concat(", texts.to_vec(), ")"),
                }
            }
            // A resource as a whole is no value in HOT.
            ExprKind::Attribute(base, _) | ExprKind::Index(base, _) | ExprKind::Splat(base, _)
                if is_whole_resource(base) =>
            {
                return None;
            }
            ExprKind::Attribute(base, name) => self.term(base)?.field(name),
            ExprKind::Index(base, key) => self.index(base, key)?,
            ExprKind::Splat(base, path) if path.as_reference().is_some() => {
                Code::fill("switch(@a = null => [], isList(@a) => @a, true => [@a])", &[self.term(base)?])
            }
            ExprKind::Unary(UnaryOp::Not, inner) => Code::fill("not @a", &[self.truth(inner)?]),
            ExprKind::Binary(op @ (Op::And | Op::Or), left, right) => Code::fill(
                if *op == Op::And { "@a and @b" } else { "@a or @b" },
                &[self.truth(left)?, self.truth(right)?],
            ),
            ExprKind::Binary(op @ (Op::Equal | Op::NotEqual), left, right) => self.equality(*op, left, right)?,
            ExprKind::Binary(..) | ExprKind::Unary(..) if facts::keeps_form(model) => self.arithmetic(model)?,
            ExprKind::Binary(..) | ExprKind::Unary(..) => numbers::whole_if_possible(self.arithmetic(model)?),
            ExprKind::Conditional(..) => self.switch(model)?,
            ExprKind::For(each) if !is_whole_resource(&each.source) => self.each(each)?,
            ExprKind::Call(function, given) if !given.iter().any(is_whole_resource) => self.call(*function, given)?,
            ExprKind::SpreadCall(function, given) => self.spread(*function, given)?,
            _ => return None,
        })
    }

    fn text(&mut self, value: &Expr) -> Option<Code> {
        let code = self.term(value)?;
        Some(if facts::is_text(value) { code } else { Code::fill("str(@a)", &[code]) })
    }

    fn truth(&mut self, value: &Expr) -> Option<Code> {
        let code = self.term(value)?;
        Some(if kind(value) == Kind::Bool { code } else { Code::fill("@a in [true, 'true', '1']", &[code]) })
    }

    fn index(&mut self, base: &Expr, key: &Expr) -> Option<Code> {
        let collection = self.term(base)?;
        Some(match (kind(base), key.as_text()) {
            (Kind::Map, Some(name)) => collection.field(name),
            (Kind::Map, None) => Code::fill("@a[@b]", &[collection, self.text(key)?]),
            (Kind::List, _) => Code::fill("@a[@b]", &[collection, self.number(key)?]),
            (_, Some(name)) if name.parse::<usize>().is_err() => collection.field(name),
            _ => Code::fill("@a[switch(isDict(@a) => str(@b), true => int(@b))]", &[collection, self.term(key)?]),
        })
    }

    fn equality(&mut self, op: Op, left: &Expr, right: &Expr) -> Option<Code> {
        let json = |side| facts::only_argument(F::JsonEncode, side);
        let form = match json(left).zip(json(right)) {
            Some((left, right)) => {
                return Some(Code::fill(
                    if op == Op::Equal { "@a = @b" } else { "@a != @b" },
                    &[self.term(left)?, self.term(right)?],
                ));
            }
            None if compare_alike(left, right) => {
                if op == Op::Equal {
                    "@a = @b"
                } else {
                    "@a != @b"
                }
            }
            // Whether two collections are equal depends on their types, which Heat does not keep.
            None if [left, right].iter().any(|side| kind(side).is_collection() && side.literal().is_none()) => {
                return None;
            }
            None if op == Op::Equal => "@a = @b and isBoolean(@a) = isBoolean(@b)",
            None => "@a != @b or isBoolean(@a) != isBoolean(@b)",
        };
        Some(Code::fill(form, &[self.term(left)?, self.term(right)?]))
    }

    fn switch(&mut self, mut choice: &Expr) -> Option<Code> {
        if let Some((value, fallback)) = facts::fallback(choice) {
            return Some(Code::enclosed("coalesce(", [self.term(value)?, self.term(fallback)?], ")"));
        }
        let mut rules = Vec::new();
        while let ExprKind::Conditional(test, then, otherwise) = &choice.kind {
            rules.push(self.truth(test)?.rule(&self.term(then)?));
            choice = otherwise;
            if facts::reads_resources(choice) {
                break;
            }
        }
        rules.push(Code::fill("true", &[]).rule(&self.term(choice)?));
        Some(Code::enclosed("switch(", rules, ")"))
    }

    fn each(&mut self, each: &For) -> Option<Code> {
        let parts = || each.key.iter().chain(&each.filter).chain([&each.value]);
        let index = each
            .index
            .as_ref()
            .filter(|index| parts().any(|part| part.mentions(&Reference::Bound(String::clone(index)))));
        let is_paired = index.is_some() && !facts::is_set(&each.source);
        let form = match (kind(&each.source), is_paired) {
            (Kind::List, false) => "@a".to_owned(),
            (Kind::List, true) => "@a.enumerate().toList()".to_owned(),
            (Kind::Map, false) => MAP_ITEMS.to_owned(),
            (Kind::Map, true) => MAP_PAIRS.to_owned(),
            (_, false) => format!("switch(isDict(@a) => {MAP_ITEMS}, true => @a)"),
            (_, true) => format!("switch(isDict(@a) => {MAP_PAIRS}, true => @a.enumerate())"),
        };
        let mut rounds = Code::fill(&form, &[self.term(&each.source)?]);
        let part = |form| Code::fill(if is_paired { form } else { "@a" }, &[Code::variable(&each.item)]);
        self.variables.extend(index.map(|index| (index.clone(), part("@a[0]"))));
        self.variables.insert(each.item.clone(), part("@a[1]"));
        if let Some(filter) = &each.filter {
            rounds = rounds.query("where", &each.item, &[self.truth(filter)?]);
        }
        let value = self.term(&each.value)?;
        Some(match &each.key {
            None if value == Code::variable(&each.item) && each.filter.is_none() => rounds,
            None if value == Code::variable(&each.item) => Code::fill("@a.toList()", &[rounds]),
            None => Code::fill("@a.toList()", &[rounds.query("select", &each.item, &[value])]),
            Some(key) if each.grouped => {
                let groups = rounds.query("groupBy", &each.item, &[self.text(key)?, value]);
                Code::fill("@a.toDict($[0], $[1].toList())", &[groups])
            }
            Some(key) => rounds.query("toDict", &each.item, &[self.text(key)?, value]),
        })
    }
}

/// A resource or a module, or one of its instances.
fn is_whole_resource(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Index(all, _) => all.as_reference().is_some_and(Reference::is_built),
        _ => expr.as_reference().is_some_and(Reference::is_built),
    }
}
