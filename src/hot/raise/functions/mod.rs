//! Says the model's expressions with HOT's functions, and its inputs as parameters.
//!
//! Each expression takes the first of these that is exact: what the context supplies, its constant value, one of HOT's
//! own functions, yaql, and its value with the inputs fixed. Where Terraform fails, as on a key that a map lacks, the
//! result may still have a value.

mod attempt;
mod constraints;
mod expansions;
mod facts;
mod format;
mod inputs;
mod logic;
mod loops;
mod native;
mod pattern;
mod prepare;
mod rewrite;
#[cfg(test)]
mod tests;
mod text;
mod url;
mod yaql;

pub use self::inputs::{parameter, parameter_value};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::maps::HashSet;
use crate::model::{Expr, ExprKind, Input, Reference, Type, Value};

/// Locals that use one another twice, and loops that are written out, multiply an expression.
const MOST_STEPS: usize = 200_000;
const MOST_DEPTH: usize = 150;

/// What the module round an expression knows.
pub trait Context {
    fn report(&mut self, diagnostic: Diagnostic);

    /// The HOT form of an input, an attribute, a module's output, `count.index` or an idiom. It is asked first for
    /// every node, outermost first and with locals written out, and its answer stands as it is.
    /// A path that it leaves is added to the `get_param`
    /// or `get_attr` that it gives for the path's start. An input is the plain `get_param`.
    fn replace(&mut self, expr: &Expr) -> Option<Expr>;

    /// The model's expression for a local, or for anything else that stands for one, such as `each.value`.
    fn definition(&self, reference: &Reference) -> Option<Expr>;

    /// Whether Heat evaluates the expression when it validates a nested template, before its parameters are known.
    fn meets_empty_parameters(&self) -> bool;

    /// The module's input of this name, as [`parameter`] got it. Its default and its type decide how it is read.
    fn input(&self, name: &str) -> Option<&Input>;

    /// The type of what is no input and has no definition: a resource's attributes as an object, or `Any`.
    fn type_of(&self, reference: &Reference) -> Type;

    /// The value of an expression that depends on no input and no resource.
    fn fold(&mut self, expr: &Expr) -> Option<Value>;

    /// The value with the inputs' given or default values, which this does not fix.
    fn assumed(&self, _: &Expr) -> Value {
        Value::Unknown
    }

    /// Whether Heat evaluates the expression when it validates the template, with null for every attribute.
    fn is_validated(&self) -> bool {
        false
    }

    /// The last resort: the value with the inputs' given or default values. The context reports that it fixed them.
    fn fix(&mut self, expr: &Expr) -> Option<Value>;
}

/// The result holds literals, lists, maps, files and Heat's functions. A gap in it has been reported.
/// The condition of each `if` stands in place, and the writer gives it a name.
pub fn express(expr: &Expr, context: &mut dyn Context) -> Expr {
    Raiser::new(context, expr.span).express(expr, |_, prepared| prepared)
}

/// Like [`express`], for what a resource passes to the parameter that `input` became in a nested template.
pub fn argument(input: &Input, expr: &Expr, context: &mut dyn Context) -> Expr {
    Raiser::new(context, expr.span).express(expr, |raiser, prepared| raiser.passed(input, prepared))
}

/// A boolean in the functions of the `conditions` section, which see parameters alone. `None`, with nothing fixed or
/// reported, if they cannot say it.
pub fn condition(expr: &Expr, context: &mut dyn Context) -> Option<Expr> {
    let mut raiser = Raiser::new(context, expr.span);
    let prepared = raiser.prepare(expr);
    let condition = raiser.condition(&prepared).filter(|_| raiser.steps <= MOST_STEPS)?;
    raiser.report_notes();
    Some(condition)
}

/// Conditions have fewer functions than values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Value,
    Condition,
}

enum Settled {
    Raised(Expr),
    /// Still to be raised, and with no simpler form.
    Model(Expr),
}

/// Raises one expression.
struct Raiser<'a> {
    context: &'a mut dyn Context,
    place: Place,
    /// Of the innermost expression in hand that has one.
    span: Span,
    /// Those of all loop variables, so that none hides another.
    names: HashSet<String>,
    /// They wait, since an attempt that fails has nothing to say.
    notes: Vec<Diagnostic>,
    steps: usize,
    depth: usize,
}

impl<'a> Raiser<'a> {
    fn new(context: &'a mut dyn Context, span: Span) -> Self {
        let names = yaql::RESERVED.into_iter().map(String::from).collect();
        Self { context, place: Place::Value, span, names, notes: Vec::new(), steps: 0, depth: 0 }
    }

    fn express(mut self, expr: &Expr, adapt: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let prepared = self.prepare(expr);
        let adapted = adapt(&mut self, prepared);
        let raised = self.value(&adapted);
        if self.steps > MOST_STEPS {
            let cause = format!(
                "this has over {MOST_STEPS} parts or {MOST_DEPTH} levels once its locals and loops are written out"
            );
            let cure = "compute a part of it beforehand, and pass that as a variable";
            self.context.report(Diagnostic::loss(Code::Limit, expr.span, cause).cure(cure));
            return Expr::gap().at(expr.span);
        }
        self.report_notes();
        raised
    }

    fn report_notes(self) {
        self.notes.into_iter().for_each(|note| self.context.report(note));
    }

    fn note(&mut self, code: Code, cause: &str) {
        self.notes.push(Diagnostic::note(code, self.span, cause));
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= MOST_STEPS).then_some(())
    }

    fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.descend()?;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    fn descend(&mut self) -> Option<()> {
        self.spend(if self.depth < MOST_DEPTH { 1 } else { MOST_STEPS })?;
        self.depth += 1;
        Some(())
    }

    /// The notes of an attempt count only if it succeeds.
    fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let notes = self.notes.len();
        let outcome = attempt(self);
        if outcome.is_none() {
            self.notes.truncate(notes);
        }
        outcome
    }

    /// Never fails: the last resorts are fixed inputs and a reported gap.
    fn value(&mut self, expr: &Expr) -> Expr {
        let span = expr.span.or(self.span);
        let outer = std::mem::replace(&mut self.span, span);
        let raised = self.deeper(|this| {
            Some(match this.settled(expr)? {
                Settled::Raised(raised) => raised,
                Settled::Model(model) => {
                    this.exact(&model).or_else(|| this.fixed(expr, &model)).unwrap_or_else(|| this.lose(&model))
                }
            })
        });
        let raised = raised.unwrap_or_else(Expr::gap);
        self.span = outer;
        let comments = if expr.comments.is_empty() { raised.comments.clone() } else { expr.comments.clone() };
        raised.at(span).commented(comments)
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// `None` once the steps are used up.
    fn settled(&mut self, expr: &Expr) -> Option<Settled> {
        let mut expr = expr.clone();
        loop {
            self.spend(1)?;
            if let Some(raised) = self.supplied(&expr) {
                return Some(Settled::Raised(raised));
            }
            match self.rewritten(&expr) {
                Some(simpler) => expr = simpler,
                None => return Some(Settled::Model(expr)),
            }
        }
    }

    fn supplied(&mut self, expr: &Expr) -> Option<Expr> {
        // Lists and maps keep their comments, and a file stays a file.
        let keeps_form = matches!(expr.kind, ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Heat(..))
            || expr.descendants().any(|part| matches!(part.kind, ExprKind::File(_) | ExprKind::TemplateFile(_)));
        if self.is_in_loop(expr) || facts::awaits_arguments(expr) {
            return None;
        }
        self.context.replace(expr).or_else(|| if keeps_form { None } else { self.constant(expr) })
    }

    /// Whether it reads a variable of a loop round it, of which the context knows nothing.
    fn is_in_loop(&self, expr: &Expr) -> bool {
        let loops = expr.descendants().filter_map(facts::as_loop);
        let own: Vec<_> = loops.flat_map(|each| each.index.iter().chain([&each.item])).collect();
        let is_outer = |name: &String| self.names.contains(name) && !yaql::RESERVED.contains(&name.as_str());
        expr.references().any(|read| matches!(read, Reference::Bound(name) if is_outer(name) && !own.contains(&name)))
    }

    fn constant(&mut self, expr: &Expr) -> Option<Expr> {
        let folded = expr.literal().or_else(|| (!self.is_in_loop(expr)).then(|| self.context.fold(expr))?);
        folded.filter(Value::is_known).map(|value| self.literal(value))
    }

    fn literal(&mut self, value: Value) -> Expr {
        let literal = Expr::from(inputs::in_heat(value));
        if literal.descendants().any(facts::is_rounded) {
            self.note(Code::Handling, "Heat keeps about 16 digits of this number");
        }
        literal
    }

    fn exact(&mut self, model: &Expr) -> Option<Expr> {
        self.attempt(|this| this.native(model)).or_else(|| self.constant(model)).or_else(|| self.yaql(model))
    }

    /// Fixes the whole if it can be known, and else the part that decides which resources it reads.
    fn fixed(&mut self, original: &Expr, model: &Expr) -> Option<Expr> {
        if let Some(value) = self.context.fix(original).filter(Value::is_known) {
            return Some(self.literal(value));
        }
        let mut model = model.clone();
        let deciding = match &mut model.kind {
            ExprKind::For(each) => &mut each.source,
            ExprKind::Index(_, key) => key,
            _ => None?,
        };
        let value = deciding.literal().is_none().then(|| self.context.fix(deciding))?.filter(Value::is_known)?;
        let literal = self.literal(value);
        *deciding = if facts::is_set(deciding) { literal.typed(Type::set(deciding.ty().item())) } else { literal };
        Some(self.value(&model))
    }

    fn lose(&mut self, model: &Expr) -> Expr {
        if model.has_gap() || self.steps > MOST_STEPS {
            return Expr::gap();
        }
        let what = match &model.kind {
            ExprKind::Call(function, _) | ExprKind::SpreadCall(function, _) => {
                format!("this call of `{}`", function.name())
            }
            ExprKind::For(_) | ExprKind::Splat(..) => "this loop".to_owned(),
            ExprKind::Reference(_) | ExprKind::Attribute(..) | ExprKind::Index(..) => "this reference".to_owned(),
            _ => "this expression".to_owned(),
        };
        let cure = if facts::reads_resources(model) {
            "pass the resource's attribute on as it is, and compute the rest where it is used"
        } else {
            "give values to the variables that it reads, or compute it beforehand and pass it as a variable"
        };
        let cause = format!("neither HOT's functions nor yaql can say {what}");
        self.context.report(Diagnostic::loss(Code::UnsupportedFunction, self.span, cause).cure(cure));
        Expr::gap()
    }
}
