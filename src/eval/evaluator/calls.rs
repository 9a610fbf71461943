//! Calls, and the functions that evaluate expressions themselves: `try`, `can` and the templates.

use super::{Evaluated, Evaluator, Exit, Step};
use crate::diagnostics::Code;
use crate::eval::library::{self, Call};
use crate::eval::stop::Stop;
use crate::eval::value::{Op, Val};
use crate::eval::{limits, operators};
use crate::model::{Expr, Function, ProviderCall, Reference, TemplateFile, Type};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, function: Function, arguments: &[Expr], expr: &Expr) -> Step {
        library::check_count(function, arguments.len())?;
        match (function, arguments) {
            (Function::Try, _) => self.first_success(arguments),
            (Function::Can, [attempt]) => Ok(match self.attempt(attempt)? {
                Ok(value) if !value.is_known() => Val::term(Op::Call(function), [value], Type::Bool),
                outcome => outcome.is_ok().into(),
            }),
            _ => self.values(arguments).map(|arguments| self.invoke(function, &arguments, expr))?,
        }
    }

    pub(super) fn spread_call(&mut self, function: Function, arguments: &[Expr], expr: &Expr) -> Step {
        let given = self.values(arguments)?;
        match spread(&given) {
            Err(Stop::Unknown) => Ok(Val::derived(Op::SpreadCall(function), given, function.signature().result.ty())),
            arguments => self.invoke(function, &arguments?, expr),
        }
    }

    fn invoke(&mut self, function: Function, arguments: &[Val], expr: &Expr) -> Step {
        let call = Call::new(function, arguments, self.scope, expr.span)?;
        let result = match function {
            Function::TemplateFile | Function::TemplateString => self.template(&call)?,
            _ => call.result()?,
        };
        self.built(result)
    }

    pub(super) fn provider_call(&mut self, call: &ProviderCall, expr: &Expr) -> Step {
        let given = self.values(&call.arguments)?;
        let name = format!("provider::{}::{}", call.provider.join("::"), call.function);
        let arguments = match if call.spread { spread(&given) } else { Ok(given.clone()) } {
            Err(Stop::Unknown) => {
                return Ok(Val::derived(Op::ProviderCall(format!("{name}...").into()), given, Type::Any));
            }
            arguments => arguments?,
        };
        let result = self.scope.provider_call(call, &arguments, expr.span).map_err(Stop::Failed)?;
        let sensitive = arguments.iter().any(Val::has_sensitive);
        Ok(result
            .unwrap_or_else(|| Val::term(Op::ProviderCall(name.into()), arguments, Type::Any))
            .sensitive_if(sensitive))
    }

    /// A value with an unknown part may yet fail, so the attempts after it stay in the result.
    fn first_success(&mut self, attempts: &[Expr]) -> Step {
        let (mut candidates, mut last_failure) = (Vec::new(), None);
        for expr in attempts {
            match self.attempt(expr)? {
                Ok(value) => candidates.push(value),
                Err(failed) => last_failure = Some(failed.failure),
            }
            if candidates.last().is_some_and(Val::is_known) {
                break;
            }
        }
        match candidates.as_slice() {
            [] => {
                let cause =
                    last_failure.map(|last| format!("; the last fails since {}", last.cause)).unwrap_or_default();
                Err(Stop::fault(format!("has no argument that succeeds{cause}"), "end the arguments with a fallback")
                    .into())
            }
            [only] => Ok(only.clone()),
            _ => Ok(Val::derived(Op::Call(Function::Try), candidates, Type::Any)),
        }
    }

    pub(super) fn embedded_template(&mut self, file: &TemplateFile) -> Step {
        let variables =
            file.variables.iter().map(|(name, value)| Ok((Reference::Bound(name.clone()), self.value(value)?)));
        let variables = variables.collect::<Evaluated<Vec<_>>>()?;
        self.render(&file.template, variables)
    }

    fn template(&mut self, call: &Call<'_>) -> Step {
        let (template, variables) = match call.template() {
            Err(Stop::Unknown) => return Ok(call.unknown()),
            parsed => parsed?,
        };
        let is_secret = call.arguments.first().is_some_and(Val::is_sensitive);
        let variables = variables.into_iter().map(|(name, value)| (Reference::Bound(name), value)).collect();
        match self.render(&template, variables) {
            Ok(result) => Ok(result.sensitive_if(call.is_sensitive())),
            Err(Exit::Part(failed)) if is_secret && failed.failure.code != Code::Limit => {
                Err(Stop::fault("fails in its sensitive template", "try the template without `sensitive` to see why")
                    .into())
            }
            Err(Exit::Part(mut failed)) => {
                if self.templates == 0 {
                    failed.failure.span = failed.failure.span.or(call.span);
                    *failed.failure = failed.failure.clone().related(call.span, "the template is used here");
                }
                Err(failed.into())
            }
            Err(exit) => Err(exit),
        }
    }

    /// A template sees its own variables alone.
    fn render(&mut self, template: &Expr, variables: Vec<(Reference, Val)>) -> Step {
        if self.depth > limits::DEEPEST_TEMPLATE {
            // The branch that ends a recursion has another beside it, which is evaluated too and never ends.
            if self.is_tentative {
                return Err(Stop::fault("nests templates too deeply", "end the chain").into());
            }
            let most = limits::DEEPEST_TEMPLATE;
            return Err(Stop::Limit(format!("templates that use one another nest more than {most} expressions")).into());
        }
        let outer = std::mem::replace(&mut self.variables, variables);
        self.templates += 1;
        // Terraform looks for missing variables first, so they count in a branch that is not taken too.
        let missing = free_variable(template, &mut self.variables.iter().map(|(name, _)| name.clone()).collect());
        let result = match missing {
            Some((reference, at)) => Err(self.not_given(reference, at).into()),
            None => self.value(template),
        };
        self.templates -= 1;
        self.variables = outer;
        Ok(result?)
    }
}

/// The first reference that neither `bound` nor a `for` round it gives a value.
fn free_variable<'e>(expr: &'e Expr, bound: &mut Vec<Reference>) -> Option<(&'e Reference, &'e Expr)> {
    use crate::model::ExprKind;
    match &expr.kind {
        ExprKind::Reference(Reference::SplatItem) => None,
        ExprKind::Reference(reference) => (!bound.contains(reference)).then_some((reference, expr)),
        ExprKind::For(each) => free_variable(&each.source, bound).or_else(|| {
            let outer = bound.len();
            bound.extend(each.index.iter().chain([&each.item]).cloned().map(Reference::Bound));
            let found =
                each.filter.iter().chain(&each.key).chain([&each.value]).find_map(|part| free_variable(part, bound));
            bound.truncate(outer);
            found
        }),
        _ => expr.parts().into_iter().find_map(|part| free_variable(part, bound)),
    }
}

/// The arguments with the items of the last in its place.
fn spread(given: &[Val]) -> Result<Vec<Val>, Stop> {
    let (rest, first) = given.split_last().ok_or_else(Stop::argument_count)?;
    if rest.is_null() || !matches!(rest.ty(), Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_)) {
        let cause = format!("needs a list before `...`, but gets {}", rest.describe());
        return Err(Stop::fault(cause, "give a list, or drop the `...`").at(first.len()));
    }
    let items = operators::elements(rest)?.into_iter().map(|(_, item)| item.sensitive_if(rest.is_sensitive()));
    Ok(first.iter().cloned().chain(items).collect())
}
