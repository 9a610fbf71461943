//! One call of a function while it is lowered, and the ways in which it reports a difference.

use super::Context;
use super::choice::{Branches, choose};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{Check, Expr, Function, HeatFunction, Reference, Value};

pub(super) struct Call<'a> {
    /// What messages call the function.
    pub name: String,
    pub span: Span,
    pub context: &'a mut dyn Context,
    pub has_loss: bool,
    /// Holds wherever the part of an argument that is in hand is evaluated.
    guard: Expr,
}

impl<'a> Call<'a> {
    pub fn new(function: HeatFunction, span: Span, context: &'a mut dyn Context) -> Self {
        Self::named(&format!("`{}`", function.name()), span, context)
    }

    pub fn named(name: &str, span: Span, context: &'a mut dyn Context) -> Self {
        Self { name: name.to_owned(), span, context, has_loss: false, guard: Expr::bool(true) }
    }

    /// The known values of an expression, of which inner parts may be unknown.
    pub fn known(&self, expr: &Expr) -> Vec<Value> {
        let reached = |row: Value| match row.as_list()? {
            [Value::Bool(false), _] | [_, Value::Unknown] => None,
            row => row.last().cloned(),
        };
        let rows = self.context.known_values(&Expr::list([self.guard.clone(), expr.clone()]));
        rows.into_iter().filter_map(reached).collect()
    }

    /// Lowers something that is evaluated only while `guard` holds.
    pub fn under<T>(&mut self, guard: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard.clone();
        self.guard = outer.clone().and(guard.clone());
        let lowered = lower(self);
        self.guard = outer;
        lowered
    }

    /// The same choice between what `change` makes of each branch.
    pub fn in_branches(
        &mut self,
        (test, then, otherwise): Branches,
        mut change: impl FnMut(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let then = self.under(&test, |call| change(call, then));
        let otherwise = self.under(&test.clone().negated(), |call| change(call, otherwise));
        choose(test, then, otherwise)
    }

    /// Reports something that Terraform cannot say. `cause` follows the function's name.
    pub fn lose(&mut self, code: Code, cause: &str, cure: &str) -> Expr {
        self.report(Diagnostic::loss(code, self.span, format!("{} {cause}", self.name)).cure(cure))
    }

    /// Reports a call that fails in Heat too. A template with one is valid as long as nothing evaluates it.
    pub fn fail(&mut self, cause: &str) -> Expr {
        self.lose(Code::FailedFunction, cause, "correct the call or remove it, since Heat fails on it too")
    }

    pub fn report(&mut self, loss: Diagnostic) -> Expr {
        self.has_loss = true;
        self.context.report(loss);
        Expr::gap()
    }

    /// Makes Terraform fail where Heat does. `need` follows "needs".
    pub fn require(&mut self, condition: Expr, need: &str) {
        let condition = self.guard.clone().choose(condition, Expr::bool(true));
        match condition.as_bool() {
            Some(true) => {}
            Some(false) => drop(self.fail(&format!("needs {need}"))),
            None => self.context.require(Check::new(condition, format!("{} needs {need}.", self.subject()))),
        }
    }

    /// Makes Terraform refuse values that Heat takes but that would give another result.
    pub fn restrict(&mut self, condition: Expr, need: &str, cure: &str) {
        if self.known(&condition).contains(&Value::Bool(false)) {
            self.lose(Code::UnsupportedValue, &format!("converts only with {need}"), cure);
        } else if condition.as_bool().is_none() {
            let cause = format!("{} converts only with {need}, so the result refuses other values", self.name);
            self.context.report(Diagnostic::note(Code::RestrictedValue, self.span, cause));
            self.require(condition, need);
        }
    }

    /// The name at the start of a sentence.
    fn subject(&self) -> String {
        let mut letters = self.name.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).filter(|letter| *letter != '`').collect()
    }

    /// `[for item in source : value]`, with a fresh name for the item.
    pub fn each(&mut self, wanted: &str, source: Expr, value: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let item = self.context.variable(wanted);
        source.each(&item, |item| value(self, item))
    }

    /// Whether `test` holds for every item.
    pub fn all(&mut self, wanted: &str, source: Expr, test: impl Fn(Expr) -> Expr) -> Expr {
        // A check stands apart from the value, so its variable need not differ from those in the value.
        let is_taken = test(Expr::gap()).mentions(&Reference::Bound(wanted.to_owned()));
        let item = if is_taken { self.context.variable(wanted) } else { wanted.to_owned() };
        source.each(&item, test).through(Function::AllTrue)
    }

    /// Names a value that is about to be written several times, unless it is as short as a name.
    pub fn reusable(&mut self, wanted: &str, value: Expr) -> Expr {
        const LONGEST: usize = 6;
        if value.descendants().nth(LONGEST).is_none() { value } else { self.share(wanted, value) }
    }

    pub fn share(&mut self, wanted: &str, value: Expr) -> Expr {
        let ty = value.ty();
        // A local is evaluated whatever the guard.
        if self.guard.as_bool() == Some(true) { self.context.share(wanted, value).typed(ty) } else { value }
    }
}
