//! Lowers an expression of the template, innermost first.

use super::functions;
use super::inputs::Supplied;
use super::instances::reads_optional_instance;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{Entry, Expr, ExprKind, Function, HeatFunction, Reference, Sensitivity, Type, Value};

pub const NEW_STACK_ID: &str = "there is no stack, so its id is a new random UUID";

impl Scope<'_> {
    pub fn expression(&mut self, expr: &Expr) -> Expr {
        let lowered = match &expr.kind {
            ExprKind::Heat(HeatFunction::If, arguments) => self.branches(arguments, expr.span),
            ExprKind::Heat(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.expression(argument)).collect();
                self.function(*function, arguments, expr.span)
            }
            ExprKind::List(items) => {
                let list = Expr::list(items.iter().map(|item| self.expression(item)));
                functions::collection(list.at(expr.span), self)
            }
            ExprKind::Map(entries) => {
                let mut lower = |entry: &Entry| Entry { key: entry.key.clone(), value: self.expression(&entry.value) };
                let map = Expr::from(ExprKind::Map(entries.iter().map(&mut lower).collect()));
                functions::collection(map.at(expr.span), self)
            }
            _ => return expr.clone(),
        };
        lowered.at(expr.span).commented(expr.comments.clone())
    }

    /// An expression that stands alone, where an `if` that removes itself leaves null.
    pub fn whole_expression(&mut self, expr: &Expr) -> Expr {
        self.expression(&fill_in(expr, &Expr::null()))
    }

    fn branches(&mut self, arguments: &[Expr], span: Span) -> Expr {
        let Some((condition, branches)) = arguments.split_first() else { return Expr::gap() };
        let condition = self.expression(condition);
        let guards = [condition.clone(), condition.clone().negated()];
        let lower = |(guard, branch): (Expr, &Expr)| match guard.as_bool() {
            // Heat does not even parse a branch that it does not take.
            Some(false) => Expr::null(),
            _ => self.guarded(guard, |scope| scope.expression(branch)),
        };
        let branches = guards.into_iter().zip(branches).map(lower).collect();
        self.choice(condition, branches, span)
    }

    /// Heat's `if` over lowered branches.
    pub fn choice(&mut self, condition: Expr, branches: Vec<Expr>, span: Span) -> Expr {
        let arguments = |branches: Vec<Expr>| std::iter::once(condition.clone()).chain(branches).collect();
        let chosen = functions::apply(HeatFunction::If, arguments(branches.clone()), span, self);
        let is_lazy = matches!(chosen.kind, ExprKind::Conditional(..)) || branches.contains(&chosen);
        if is_lazy || !branches.iter().any(reads_optional_instance) {
            return chosen;
        }
        // The other forms evaluate the branch that is not taken, whose resource may be switched off.
        let soften = |branch: Expr| match branch.ty() {
            ty if reads_optional_instance(&branch) => branch.try_or(Expr::null()).typed(ty),
            _ => branch,
        };
        functions::apply(HeatFunction::If, arguments(branches.into_iter().map(soften).collect()), span, self)
    }

    fn function(&mut self, function: HeatFunction, mut arguments: Vec<Expr>, span: Span) -> Expr {
        use HeatFunction::{Condition, GetAttr, GetParam, GetResource, ResourceFacade};
        if !matches!(function, GetParam | GetResource | GetAttr | Condition | ResourceFacade) {
            return functions::apply(function, arguments, span, self);
        }
        if arguments.is_empty() || arguments.iter().any(Expr::has_gap) {
            return Expr::gap();
        }
        let subject = arguments.remove(0);
        let Some(name) = subject.as_text() else { return self.computed_name(function, subject, arguments, span) };
        match function {
            GetParam => {
                let value = self.parameter(name, span);
                functions::parameter_path(value, arguments, self)
            }
            GetResource => self.resource_id(name, span),
            GetAttr => self.resource_attribute(name, arguments, span),
            Condition => match self.conditions.get(name) {
                Some(local) => Expr::from(Reference::Local(local.clone())).typed(Type::Bool),
                None => self.dangling(Code::UnknownCondition, "condition", name, span),
            },
            _ if self.is_root() => self.lose(
                Code::UnsupportedFunction,
                span,
                "`resource_facade` reads the resource that nests this template, and here there is none",
                "convert the template that nests this one",
            ),
            _ => self.inputs.supply(Supplied::Facade(name.to_owned())),
        }
    }

    /// A `get_param` whose name is computed chooses among the parameters, and Terraform can say that with a map.
    fn computed_name(&mut self, function: HeatFunction, name: Expr, path: Vec<Expr>, span: Span) -> Expr {
        if function != HeatFunction::GetParam {
            let cause = "Terraform cannot refer to something by a computed name";
            return self.lose(Code::UnsupportedFunction, span, cause, "write the name out, and choose with `if`");
        }
        let plain =
            self.template.parameters.iter().filter(|(_, parameter)| parameter.sensitivity == Sensitivity::Plain);
        let values = Expr::object(plain.filter_map(|(name, _)| Some((name, self.inputs.value(name)?))));
        let is_listed = Expr::call(
            Function::Contains,
            [Expr::list(values.as_map().unwrap_or_default().iter().map(|entry| entry.key.clone())), name.clone()],
        );
        if self.known_values(&is_listed).contains(&Value::Bool(false)) {
            let cause = "this computed name is not that of a parameter, or is that of a hidden one";
            return self.lose(Code::UnsupportedFunction, span, cause, "write the name out, and choose with `if`");
        }
        let parameters = functions::Context::share(self, "parameters", values);
        functions::parameter_path(parameters.index(name), path, self)
    }

    fn parameter(&mut self, name: &str, span: Span) -> Expr {
        match name {
            "OS::stack_name" | "AWS::StackName" => self.inputs.supply(Supplied::StackName),
            "OS::stack_id" => {
                self.report(Diagnostic::note(Code::Handling, span, NEW_STACK_ID));
                self.random_id("stack_id")
            }
            "OS::project_id" => self.project_id(),
            _ => self
                .inputs
                .value(name)
                .unwrap_or_else(|| self.dangling(Code::UnknownParameter, "parameter", name, span)),
        }
    }

    /// Heat lets such a name pass where it does not look, and Terraform does not.
    pub fn dangling(&mut self, code: Code, kind: &str, name: &str, span: Span) -> Expr {
        let cause = format!("there is no {kind} `{name}`, and Terraform refuses a reference to nothing");
        self.lose(code, span, cause, format!("declare the {kind}, or remove what refers to it"))
    }
}

/// Gives `absent` where an `if` would remove itself.
pub fn fill_in(expr: &Expr, absent: &Expr) -> Expr {
    match &expr.kind {
        ExprKind::Heat(HeatFunction::If, arguments) if crate::eval::may_be_removed(expr) => {
            let mut filled: Vec<_> = arguments.iter().map(|argument| fill_in(argument, absent)).collect();
            filled.resize(3, absent.clone());
            Expr { kind: ExprKind::Heat(HeatFunction::If, filled), ..expr.clone() }
        }
        _ => expr.clone(),
    }
}
