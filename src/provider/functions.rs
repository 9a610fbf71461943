//! The functions that a provider offers.

use super::value::msgpack;
use super::{Provider, Report};
use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::eval::{self, Failure, Val};

impl Provider {
    /// Needs no configuration. The result is unknown or sensitive if any part of an argument is.
    pub fn call(&self, function: &str, arguments: &[Val], span: Span) -> Result<Val, Failure> {
        let fail = |code, cause: String, cure: &str| Box::new(Diagnostic::error(code, span, cause).cure(cure));
        let Some((plugin, signature)) =
            self.0.plugin.as_ref().and_then(|plugin| Some((plugin, plugin.signature(function)?)))
        else {
            let near = self.0.plugin.as_ref().and_then(|plugin| nearest(function, plugin.function_names()));
            let cure =
                near.map_or("compute the value in another way".to_owned(), |near| format!("did you mean `{near}`?"));
            return Err(fail(Code::UnknownFunction, format!("{} has no function `{function}`", self.0.package), &cure));
        };

        let (wanted, given) = (signature.parameters.len(), arguments.len());
        if given < wanted || (given > wanted && signature.variadic.is_none()) {
            let least = if signature.variadic.is_some() { "at least " } else { "" };
            let cause = format!("the number of arguments of `{function}` must be {least}{wanted}, but is {given}");
            return Err(fail(Code::BadArguments, cause, "see the provider's documentation"));
        }
        let mut encoded = Vec::new();
        for (argument, parameter) in
            arguments.iter().zip(signature.parameters.iter().chain(signature.variadic.iter().cycle()))
        {
            let misfit = |why: String| {
                fail(
                    Code::BadArguments,
                    format!("`{}` of `{function}` {why}", parameter.name),
                    "give a value of its type",
                )
            };
            if argument.is_null() && !parameter.allows_null {
                return Err(misfit("must not be null".to_owned()));
            }
            let converted = eval::convert(argument, &parameter.ty).map_err(|mismatch| misfit(mismatch.to_string()))?;
            encoded.push(msgpack::encode(&converted, &parameter.ty));
        }

        let (all, key) = (Val::tuple(arguments.to_vec()), (function.to_owned(), encoded));
        let mut results = self.0.results.borrow_mut();
        let result = match results.get(&key) {
            _ if !all.is_known() => Val::anonymous(&signature.result),
            Some(result) => result.clone(),
            None => {
                let result = plugin.call_function(function, key.1.clone(), &signature.result).map_err(|words| {
                    let mut report = Report::new(function, span);
                    report.hide(&all);
                    let cause = format!("`{function}` failed: {}", report.concealed(&words));
                    fail(Code::FailedFunction, cause, "correct its arguments")
                })?;
                results.entry(key).or_insert(result).clone()
            }
        };
        Ok(result.sensitive_if(all.has_sensitive()))
    }
}
