//! Walks an expression: decides which parts are evaluated, and hands their values to the operations.

mod calls;
mod heat;
mod loops;

pub use heat::may_be_removed;

use super::convert::operand;
use super::stop::Stop;
use super::value::{Num, Op, Val};
use super::{Failure, Scope, limits, operators};
use crate::diagnostics::{Code, Diagnostic, nearest};
use crate::model::{BinaryOp, Entry, Expr, ExprKind, Reference, Type};

pub struct Failed {
    pub failure: Failure,
    /// Nothing catches a limit, which is ours and not the language's, nor a reference that has no value.
    is_fatal: bool,
}

impl From<Failure> for Failed {
    fn from(failure: Failure) -> Self {
        Self { is_fatal: failure.code == Code::Limit, failure }
    }
}

type Evaluated<T = Val> = Result<T, Failed>;

/// Lets `?` pass on both the failure of a part, which has its place, and the stop of the operation in hand.
enum Exit {
    Part(Failed),
    Here(Stop),
}

impl From<Failed> for Exit {
    fn from(failed: Failed) -> Self {
        Self::Part(failed)
    }
}

impl<T: Into<Stop>> From<T> for Exit {
    fn from(stop: T) -> Self {
        Self::Here(stop.into())
    }
}

type Step<T = Val> = Result<T, Exit>;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Typed,
    /// The scope gives plain data, which does not tell a list from a tuple, and nobody will look at terms.
    Plain,
}

pub struct Evaluator<'a> {
    scope: &'a dyn Scope,
    mode: Mode,
    /// Innermost last.
    variables: Vec<(Reference, Val)>,
    /// How many template files enclose the expression in hand.
    templates: usize,
    /// How many of Heat's functions do.
    heat_calls: usize,
    depth: usize,
    /// Whether the expression in hand may never be needed.
    is_tentative: bool,
    budget: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope, mode: Mode) -> Self {
        Self {
            scope,
            mode,
            variables: Vec::new(),
            templates: 0,
            heat_calls: 0,
            depth: 0,
            is_tentative: false,
            budget: limits::BUDGET,
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Evaluated {
        self.depth += 1;
        let step = self.spend(limits::ITEM_SIZE).and_then(|()| self.step(expr));
        self.depth -= 1;
        settle(step.and_then(|value| Ok(limits::admit(value)?)), expr)
    }

    pub fn spent(&self) -> usize {
        limits::BUDGET - self.budget
    }

    fn spend(&mut self, size: usize) -> Step<()> {
        let spent =
            || Stop::Limit(format!("computing this goes through more than {} MiB of values", limits::BUDGET >> 20));
        self.budget = self.budget.checked_sub(size).ok_or_else(spent)?;
        Ok(())
    }

    /// Pays for a value that was built, and not just passed on.
    fn built(&mut self, value: Val) -> Step {
        let parts = value.as_items().map(<[_]>::len).or(value.as_entries().map(|entries| entries.len()));
        let operands = value.as_term().map_or(0, |term| term.operands().len() * limits::ITEM_SIZE);
        self.spend(parts.map_or(value.facts().size.max(operands), |count| count * limits::ITEM_SIZE))?;
        Ok(value)
    }

    fn step(&mut self, expr: &Expr) -> Step {
        match &expr.kind {
            ExprKind::Null => Ok(Val::null()),
            ExprKind::Bool(value) => Ok((*value).into()),
            ExprKind::Number(number) => Ok(Num::from(*number).into()),
            ExprKind::Text(text) => self.text(text),
            ExprKind::File(file) => self.text(&file.content),
            ExprKind::Gap => Ok(Val::anonymous(&Type::Any)),
            ExprKind::List(items) => self.items(items),
            ExprKind::Map(entries) => self.object(entries),
            ExprKind::Template(parts) => self.apply(parts, operators::template).and_then(|text| self.built(text)),
            ExprKind::TemplateFile(file) => self.embedded_template(file),
            ExprKind::Reference(reference) => Ok(self.reference(reference, expr)?),
            ExprKind::Attribute(base, name) => self.value(base).map(|base| Ok(operators::attribute(&base, name)?))?,
            ExprKind::Index(base, key) => self.index(base, key),
            ExprKind::Splat(source, each) => self.splat(source, each),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, expr),
            ExprKind::SpreadCall(function, arguments) => self.spread_call(*function, arguments, expr),
            ExprKind::ProviderCall(call) => self.provider_call(call, expr),
            ExprKind::Heat(function, arguments) => self.heat(*function, arguments, expr),
            ExprKind::Unary(op, operand) => self.value(operand).map(|operand| Ok(operators::unary(*op, &operand)?))?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Conditional(test, then, otherwise) => self.conditional(test, then, otherwise),
            ExprKind::For(each) => self.comprehension(each),
        }
    }

    /// Heat leaves text as it is written.
    fn text(&mut self, text: &str) -> Step {
        self.built(if self.mode == Mode::Plain || self.heat_calls > 0 { Val::verbatim(text) } else { Val::text(text) })
    }

    fn values(&mut self, exprs: &[Expr]) -> Evaluated<Vec<Val>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn apply(&mut self, exprs: &[Expr], operation: fn(&[Val]) -> Result<Val, Stop>) -> Step {
        Ok(operation(&self.values(exprs)?)?)
    }

    fn index(&mut self, base: &Expr, key: &Expr) -> Step {
        let Some(block @ (Reference::Resource(_) | Reference::Module(_))) = base.as_reference() else {
            return Ok(operators::index(&self.value(base)?, &self.value(key)?)?);
        };
        let key = self.value(key);
        if let Ok(key) = &key
            && let Some(instance) = self.scope.instance(block, key)
        {
            return Ok(instance.sensitive_if(key.is_sensitive()));
        }
        Ok(operators::index(&self.value(base)?, &key?)?)
    }

    fn with<T>(
        &mut self,
        variables: impl IntoIterator<Item = (Reference, Val)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let result = work(self);
        self.variables.truncate(outer);
        result
    }

    fn reference(&self, reference: &Reference, expr: &Expr) -> Evaluated {
        if let Some((_, value)) = self.variables.iter().rfind(|(name, _)| name == reference) {
            return Ok(value.clone());
        }
        if self.templates == 0 {
            return self.scope.lookup(reference, expr.span).map_err(|failure| Failed { failure, is_fatal: true });
        }
        Err(self.not_given(reference, expr).into())
    }

    fn not_given(&self, reference: &Reference, expr: &Expr) -> Failure {
        let error = |cause| Diagnostic::error(Code::FailedFunction, expr.span, cause);
        let Reference::Bound(name) = reference else {
            let cause = "a template sees only the variables that it is given".to_owned();
            return Box::new(error(cause).cure("pass the value in the second argument"));
        };
        let given = self
            .variables
            .iter()
            .filter_map(|(name, _)| if let Reference::Bound(name) = name { Some(name.as_str()) } else { None });
        let cure = nearest(name, given).map_or_else(
            || format!("add `{name}` to the second argument, or write `$${{` for a literal `${{`"),
            |near| format!("did you mean `{near}`?"),
        );
        Box::new(error(format!("the template uses `{name}`, which is not among its variables")).cure(cure))
    }

    /// The value, or the failure if it is one that may be caught.
    fn attempt(&mut self, expr: &Expr) -> Evaluated<Evaluated> {
        match self.value(expr) {
            Err(failed) if failed.is_fatal => Err(failed),
            other => Ok(other),
        }
    }

    /// The value of an expression that may never be needed, and whose failure therefore does not count yet.
    fn tentative(&mut self, expr: &Expr) -> Evaluated {
        let outer = std::mem::replace(&mut self.is_tentative, true);
        let outcome = self.attempt(expr);
        self.is_tentative = outer;
        Ok(outcome?.unwrap_or_else(|_| failure(expr)))
    }

    fn object(&mut self, entries: &[Entry]) -> Step {
        let slots = self.slots(entries.iter().map(|entry| &entry.value))?;
        let is_decided = slots.iter().all(heat::Slot::is_decided);
        let mut pairs = Vec::new();
        for (entry, slot) in entries.iter().zip(slots) {
            let Some(value) = slot.into_value() else { continue };
            let key = operand(&self.value(&entry.key)?, &Type::Text).map_err(Exit::from);
            pairs.push((key.map_err(|exit| exit.located("{...}", &entry.key))?, value));
        }
        if !is_decided || pairs.iter().any(|(key, _)| key.is_unknown()) {
            return Ok(Val::derived(Op::Object, pairs.into_iter().flat_map(<[Val; 2]>::from), Type::Any));
        }
        let sensitive = pairs.iter().any(|(key, _)| key.is_sensitive());
        let named = pairs.into_iter().filter_map(|(key, value)| Some((key.as_text()?.to_owned(), value)));
        Ok(Val::object(named).sensitive_if(sensitive))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Step {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.connective(op, left, right);
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        let is_collection = left.as_items().is_some() || left.as_entries().is_some();
        if self.mode == Mode::Plain
            && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            && is_collection
            && left == right
        {
            return Ok(Val::anonymous(&Type::Bool));
        }
        Ok(operators::binary(op, &left, &right)?)
    }

    /// An operand that settles the result, or a first one that may yet, excuses a failure of the other.
    fn connective(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Step {
        let (first, second) = (self.attempt(left)?, self.attempt(right)?);
        let or_failure = |outcome: &Evaluated, expr| outcome.as_ref().map_or_else(|_| failure(expr), Val::clone);
        let result = operators::binary(op, &or_failure(&first, left), &or_failure(&second, right));
        match (first, second, result) {
            (.., Ok(result)) if result.as_bool() == Some(op == BinaryOp::Or) => Ok(result),
            (Ok(first), Err(_), Ok(result)) if first.is_unknown() => Ok(result),
            (Err(failed), ..) | (_, Err(failed), _) => Err(failed.into()),
            (.., result) => Ok(result?),
        }
    }

    fn conditional(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Step {
        let test = self.value(test)?;
        let holds = operand(&test, &Type::Bool).ok().and_then(|test| test.as_bool());
        let mut branch = |expr: &Expr, is_taken: bool| -> Evaluated {
            if is_taken {
                return self.value(expr);
            }
            let value = self.tentative(expr)?;
            // Plain data has lost the type of a null or an unknown, but the expression may tell it.
            let is_untyped = self.mode == Mode::Plain && value.ty() == Type::Any;
            Ok(if is_untyped && expr.ty().non_null().is_text() { Val::anonymous(&Type::Text) } else { value })
        };
        let (then, otherwise) = (branch(then, holds == Some(true))?, branch(otherwise, holds == Some(false))?);
        Ok(operators::conditional(&test, &then, &otherwise)?)
    }
}

/// Stands for an expression that has failed, with the type that Terraform gives it even so.
fn failure(expr: &Expr) -> Val {
    let has_type = matches!(expr.kind, ExprKind::Template(_) | ExprKind::Unary(..) | ExprKind::Binary(..));
    Val::term(Op::Failure, [], if has_type { expr.ty().evaluated() } else { Type::Any })
}

impl Exit {
    /// Places a stop at `expr`, an operation of this name.
    fn located(self, name: &str, expr: &Expr) -> Self {
        match self {
            Self::Here(stop) => {
                stop.failure(name, expr).map_or(Self::Here(Stop::Unknown), |failure| Self::Part(failure.into()))
            }
            Self::Part(_) => self,
        }
    }
}

fn settle(step: Step, expr: &Expr) -> Evaluated {
    step.or_else(|exit| match exit {
        Exit::Part(failed) => Err(failed),
        Exit::Here(stop) => match stop.failure(&operation(expr), expr) {
            Some(failure) => Err(failure.into()),
            None => Ok(Val::anonymous(&Type::Any)),
        },
    })
}

/// What messages call the operation at the root of an expression.
fn operation(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Call(function, _) | ExprKind::SpreadCall(function, _) => function.name().to_owned(),
        ExprKind::ProviderCall(call) => call.function.clone(),
        ExprKind::Heat(function, _) => function.name().to_owned(),
        ExprKind::Attribute(_, name) => format!(".{name}"),
        ExprKind::Index(..) => "[...]".to_owned(),
        ExprKind::Splat(..) => "[*]".to_owned(),
        ExprKind::Map(_) => "{...}".to_owned(),
        ExprKind::Conditional(..) => "? :".to_owned(),
        ExprKind::For(_) => "for".to_owned(),
        ExprKind::Unary(op, _) => operators::unary_symbol(*op).to_owned(),
        ExprKind::Binary(op, ..) => operators::binary_symbol(*op).to_owned(),
        _ => "${...}".to_owned(),
    }
}
