//! Evaluates the expressions of one instance, and collects their failures.

use std::rc::Rc;

use crate::diagnostics::{Code, Diagnostic, Severity, Span};
use crate::eval::{self, Allowance, Answer, Failure, Scope, Val};
use crate::model::{Check, Expr, Function, ProviderCall, Reference, Type};

pub struct Evaluation<'a> {
    /// What the module declares.
    names: &'a dyn Fn(&Reference) -> Option<Val>,
    outside: &'a dyn Scope,
    /// Innermost last.
    pub(super) bound: Vec<(Reference, Val)>,
    /// How many loops of unknown length are round the expression in hand.
    pub(super) loops: usize,
    /// How many dynamic blocks have been made.
    pub(super) blocks: usize,
    pub(super) allowance: Option<&'a Allowance>,
    /// The place of what has none of its own.
    pub span: Span,
    pub failures: Vec<Diagnostic>,
}

impl<'a> Evaluation<'a> {
    pub fn new(names: &'a dyn Fn(&Reference) -> Option<Val>, outside: &'a dyn Scope, span: Span) -> Self {
        Self { names, outside, bound: Vec::new(), loops: 0, blocks: 0, allowance: None, span, failures: Vec::new() }
    }

    /// Does some work with more names, such as `count.index` or `self`.
    pub fn with<T>(&mut self, names: &[(Reference, Val)], work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound.len();
        self.bound.extend_from_slice(names);
        let result = work(self);
        self.bound.truncate(outer);
        result
    }

    /// An unknown, if the expression fails.
    pub fn value(&mut self, expr: &Expr) -> Val {
        eval::compute(expr, self).unwrap_or_else(|failure| self.fail(*failure))
    }

    /// The value converted to a type. `subject` is what a message calls it.
    pub fn converted(&mut self, value: &Val, ty: &Type, subject: &str, span: Span) -> Val {
        eval::convert(value, ty).unwrap_or_else(|mismatch| {
            let error = Diagnostic::error(Code::BadValue, span, format!("{subject} {mismatch}"));
            self.fail(error.cure("give a value of that type"))
        })
    }

    /// Gives the unknown that stands for what failed.
    pub fn fail(&mut self, failure: Diagnostic) -> Val {
        self.failures.push(Diagnostic { span: failure.span.or(self.span), ..failure });
        Val::anonymous(&Type::Any)
    }

    /// Reports a condition that is known to be false. `subject` starts the message, which points at `span` if given.
    pub fn check(&mut self, check: &Check, severity: Severity, subject: &str, span: Span) {
        let (condition, place) = (self.value(&check.condition), check.condition.span);
        if condition.is_null() {
            let error = Diagnostic::error(Code::BadValue, place, "this condition is null");
            self.fail(error.cure("make it true or false"));
        }
        if self.converted(&condition, &Type::Bool, "a condition", place).as_bool() != Some(false) {
            return;
        }
        let message = self.value(&check.message);
        let cause = match message.as_text().filter(|_| !message.has_sensitive()) {
            Some(text) => format!("{subject}: {}", text.trim().trim_end_matches('.')),
            None => subject.to_owned(),
        };
        let mut failure = Diagnostic { severity, ..Diagnostic::error(Code::FailedConstraint, span.or(place), cause) };
        if span != Span::NONE && place != Span::NONE {
            failure = failure.related(place, "this is false");
        }
        self.fail(failure.cure("give values that meet the condition"));
    }

    /// The value of the expression that `build` makes of these operands.
    pub(super) fn apply(&mut self, operands: &[Val], build: impl FnOnce(Vec<Expr>) -> Expr) -> Val {
        let name = |place: usize| Reference::Bound(place.to_string());
        let names: Vec<_> = (0..).map(name).zip(operands.iter().cloned()).collect();
        let expr = build(names.iter().map(|(name, _)| name.clone().into()).collect());
        self.with(&names, |evaluation| evaluation.value(&expr))
    }
}

fn undeclared(reference: &Reference, span: Span) -> Diagnostic {
    let missing = |code, name: String| {
        Diagnostic::error(code, span, format!("`{name}` is not declared")).cure("correct the name, or declare it")
    };
    let misplaced = |name: &str, place: &str| {
        let cause = format!("`{name}` has no value here");
        Diagnostic::error(Code::BadStructure, span, cause).cure(format!("use it only in {place}"))
    };
    match reference {
        Reference::Input(name) => missing(Code::UnknownParameter, format!("var.{name}")),
        Reference::Local(name) => missing(Code::UnknownResource, format!("local.{name}")),
        Reference::Module(name) => missing(Code::UnknownResource, format!("module.{name}")),
        Reference::Resource(address) => missing(Code::UnknownResource, address.to_string()),
        Reference::Bound(name) => missing(Code::UnknownResource, name.clone()),
        Reference::CountIndex => misplaced("count.index", "a block that has `count`"),
        Reference::EachKey | Reference::EachValue => misplaced("each", "a block that has `for_each`"),
        Reference::SelfValue => misplaced("self", "a provisioner, a connection or a postcondition"),
        Reference::SplatItem | Reference::Path(_) | Reference::Workspace => misplaced("this name", "a module"),
    }
}

impl Scope for Evaluation<'_> {
    fn allowance(&self) -> Option<&Allowance> {
        self.allowance
    }

    fn lookup(&self, reference: &Reference, span: Span) -> Result<Val, Failure> {
        let bound = self.bound.iter().rfind(|(name, _)| name == reference).map(|(_, value)| value.clone());
        bound.or_else(|| (self.names)(reference)).ok_or_else(|| Box::new(undeclared(reference, span)))
    }

    fn instance(&self, block: &Reference, key: &Val) -> Option<Val> {
        self.outside.instance(block, key)
    }

    fn read_file(&self, path: &str, span: Span) -> Answer<Vec<u8>> {
        self.outside.read_file(path, span)
    }

    fn file_exists(&self, path: &str, span: Span) -> Answer<bool> {
        self.outside.file_exists(path, span)
    }

    fn files_under(&self, folder: &str, span: Span) -> Answer<Vec<String>> {
        self.outside.files_under(folder, span)
    }

    fn template(&self, text: &str, path: Option<&str>, span: Span) -> Answer<Rc<Expr>> {
        self.outside.template(text, path, span)
    }

    fn working_folder(&self) -> Option<String> {
        self.outside.working_folder()
    }

    fn home_folder(&self) -> Option<String> {
        self.outside.home_folder()
    }

    fn impure(&self, function: Function, arguments: &[Val], span: Span) -> Answer<Val> {
        self.outside.impure(function, arguments, span)
    }

    fn provider_call(&self, call: &ProviderCall, arguments: &[Val], span: Span) -> Answer<Val> {
        self.outside.provider_call(call, arguments, span)
    }
}
