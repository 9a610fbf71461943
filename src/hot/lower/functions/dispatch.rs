//! Sends a call to its family, folds constants, and holds the result against Heat's meaning.

use super::call::Call;
use super::kind::Kind;
use super::optional;
use crate::diagnostics::Code;
use crate::eval::{self, NoScope, python};
use crate::model::{Expr, ExprKind, HeatFunction, Value};
use crate::yaql;

/// A guard writes its argument again, so nested calls multiply.
const MOST_PARTS: usize = 200_000;

impl Call<'_> {
    pub fn apply(&mut self, function: HeatFunction, arguments: Vec<Expr>) -> Expr {
        if function == HeatFunction::If {
            return optional::lower_if(arguments).at(self.span);
        }
        let arguments: Vec<_> = arguments.into_iter().map(optional::null_if_absent).collect();
        if arguments.iter().any(Expr::has_gap) {
            return Expr::gap().at(self.span);
        }
        let original = Expr::from(ExprKind::Heat(function, arguments.clone())).at(self.span);
        let lowered = self.folded(function, &original).unwrap_or_else(|| {
            let lowered = self.lowered(function, arguments);
            self.compare_known_values(original, &lowered);
            lowered
        });
        if lowered.descendants().nth(MOST_PARTS).is_some() {
            let cause = format!("grows to more than {MOST_PARTS} parts in Terraform");
            self.lose(Code::Limit, &cause, "move its arguments into OS::Heat::Value resources");
        }
        let span = self.span;
        let lowered = if self.has_loss { Expr::gap() } else { lowered };
        lowered.rewrite(&mut |part| Expr { span: part.span.or(span), ..part }).at(span)
    }

    fn folded(&mut self, function: HeatFunction, original: &Expr) -> Option<Expr> {
        use HeatFunction as H;
        if function == H::Yaql || original.parts().iter().any(|argument| argument.literal().is_none()) {
            return None;
        }
        // These only rearrange their arguments, whose comments and spans are worth keeping.
        let rearranges = matches!(function, H::ListConcat | H::MapMerge | H::Repeat);
        match eval::evaluate(original, &NoScope) {
            Ok(value) if value.is_known() && !rearranges => Some(value.into()),
            Ok(_) => None,
            Err(failure) => Some(self.fail(&format!("fails whenever it is evaluated: {}", failure.cause))),
        }
    }

    fn lowered(&mut self, function: HeatFunction, arguments: Vec<Expr>) -> Expr {
        use HeatFunction as H;
        let mut rest = arguments.into_iter();
        let mut next = || rest.next().unwrap_or_else(Expr::null);
        match function {
            H::Equals => super::compare::equal(next(), next()),
            H::Contains => self.contains(next(), next()),
            H::Not => self.truth(next()).negated(),
            H::And => rest.fold(Expr::bool(true), |all, each| all.and(self.truth(each))),
            H::Or => rest.fold(Expr::bool(false), |any, each| any.or(self.truth(each))),
            H::StrReplace | H::StrReplaceScalars | H::StrReplaceStrict | H::StrReplaceVeryStrict => {
                self.str_replace(function, next(), next())
            }
            H::ListJoin | H::ListJoinText => self.list_join(function, next(), rest.collect()),
            H::StrSplit => self.str_split(next(), next(), rest.next()),
            H::Split => self.split(next(), next()),
            H::Select => self.select(next(), next()),
            H::Base64 => self.expect(next(), Kind::Text),
            H::Digest => self.digest(next(), next()),
            H::Repeat => self.repeat(&next(), &next(), &next()),
            H::MapMerge => self.map_merge(next()),
            H::MapReplace => self.map_replace(next(), next()),
            H::ListConcat => self.list_concat(next()),
            H::ListConcatUnique => self.list_concat_unique(next()),
            H::Filter => self.filter(next(), next()),
            H::MakeUrl => self.make_url(&next()),
            H::Yaql => self.yaql(&next(), &next()),
            H::GetAvailabilityZones => {
                self.lose(Code::UnsupportedFunction, "asks the cloud for its zones", "pass the zones as a parameter")
            }
            H::MemberListToMap => {
                self.lose(Code::UnsupportedFunction, "converts only with a literal list", "pass a json parameter")
            }
            H::If | H::GetParam | H::GetResource | H::GetAttr | H::Condition | H::ResourceFacade => {
                self.lose(Code::UnsupportedFunction, "cannot be converted in this place", "write its value instead")
            }
        }
    }

    /// Some differences show in no type, such as `2.0` in a variable or the order of a map's keys.
    fn compare_known_values(&mut self, original: Expr, lowered: &Expr) {
        if self.has_loss {
            return;
        }
        let differs = |pair: &Value| match pair.as_list() {
            Some([heat, terraform]) => pair.is_known() && !python::equal(heat, terraform),
            _ => false,
        };
        if self.known(&Expr::list([original, lowered.clone()])).iter().any(differs) {
            self.lose(
                Code::UnsupportedValue,
                "would give another result in Terraform with the default or given values",
                "compute the value beforehand and pass it as a parameter",
            );
        }
    }

    fn yaql(&mut self, expression: &Expr, data: &Expr) -> Expr {
        let source = match &expression.kind {
            ExprKind::Text(text) => text,
            ExprKind::File(file) => &file.content,
            _ => return self.lose(Code::UnsupportedFunction, "has a computed expression", "write it in place"),
        };
        let result = match data.literal() {
            Some(data) => yaql::evaluate(source, &data).map(Expr::from),
            None => yaql::translate(source, data, &mut |wanted| self.context.variable(wanted)),
        };
        result.unwrap_or_else(|error| match error {
            yaql::Error::Syntax(cause) | yaql::Error::Failed(cause) => {
                self.fail(&format!("fails whenever it is evaluated: {cause}"))
            }
            yaql::Error::Unsupported(form) => self.lose(
                Code::UnsupportedFunction,
                &format!("uses a form that cannot be converted: {form}"),
                "use Heat's own functions, or compute the value beforehand and pass it as a parameter",
            ),
        })
    }
}
