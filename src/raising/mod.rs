//! What raising needs in every dialect that has no locals, no look-ups and few loops.

pub mod checks;
pub mod collections;
pub mod flatten;
pub mod guards;
pub mod handling;
pub mod inputs;
pub mod lookup;
pub mod simplify;
pub mod untyped;

use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, Input, Reference, Type, Value};
use inputs::Inputs;

/// One module on its way into a dialect.
pub trait Raising {
    /// What runs the result, for messages.
    const TOOL: &str;
    /// What the dialect calls an input.
    const INPUT: &str;
    /// The provider whose resources the dialect builds.
    const PROVIDER: &str;

    fn inputs(&mut self) -> &mut Inputs;

    /// The place of the item in hand, for what has no place of its own.
    fn place(&mut self) -> &mut Span;

    fn findings(&mut self) -> &mut crate::diagnostics::Diagnostics;

    fn tell(&mut self, diagnostic: Diagnostic) {
        let span = diagnostic.span.or(*self.place());
        self.findings().push(Diagnostic { span, ..diagnostic });
    }

    /// Reports a loss, and gives the gap that it leaves.
    fn lose(&mut self, code: Code, span: Span, cause: impl Into<String>, cure: impl Into<String>) -> Expr {
        self.tell(Diagnostic::loss(code, span, cause).cure(cure));
        Expr::gap().at(span.or(*self.place()))
    }

    /// Reports an argument that the result leaves out.
    fn drop_argument(&mut self, span: Span, cause: impl Into<String>) {
        let loss = Diagnostic::loss(Code::UnsupportedProperty, span, cause).cure("remove the argument");
        self.tell(loss.stand_in(StandIn::DropArguments));
    }

    fn note(&mut self, code: Code, span: Span, cause: impl Into<String>) {
        self.tell(Diagnostic::note(code, span, cause));
    }

    /// The value now, for a place where the dialect cannot wait for it.
    fn settle(&mut self, value: &Expr) -> Option<Value> {
        let span = value.span.or(*self.place());
        simplify::constant(value).or_else(|| self.inputs().fix(value, span))
    }

    /// A condition that is settled now, unless it is plain already.
    fn holds(&mut self, test: &Expr) -> Option<bool> {
        self.settle(test).map(|value| value == Value::Bool(true))
    }

    fn workspace(&mut self, span: Span) -> Expr {
        let cause = format!("{} has no workspace whose name it could look up", Self::TOOL);
        let loss = Diagnostic::loss(Code::UnsupportedValue, span, cause);
        self.tell(loss.cure("make it a variable").stand_in(StandIn::LookupAsInput));
        let description =
            Some("The name of Terraform's workspace, which is `default` unless one was chosen".to_owned());
        let input = Input { description, ..Input::new("workspace", Type::Text, span) };
        self.inputs().add(input, Reference::Workspace.into())
    }
}

/// The first of `stem`, `stem_2`, `stem_3` and so on that is free.
pub fn unused(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
