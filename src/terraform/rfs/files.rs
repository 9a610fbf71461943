//! RFS refuses every function that touches a file or a path, so each call gives way to its result.

use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::eval;
use crate::files::Files;
use crate::model::{Check, Expr, ExprKind, Function, Home, Reference, Stack, Value};
use crate::raising::collections::filled;
use crate::raising::simplify::constant;
use crate::terraform::read::constant_path;
use crate::terraform::{Outside, names};

struct Inliner<'a> {
    home: Home,
    outside: &'a dyn eval::Scope,
    diagnostics: &'a mut Diagnostics,
}

pub fn inline(stack: &mut Stack, files: &dyn Files, diagnostics: &mut Diagnostics) {
    let before = stack.clone();
    let outside = Outside::of(&before, files);
    for module in stack.modules.values_mut().chain([&mut stack.root]) {
        let mut inliner = Inliner { home: module.home.clone().unwrap_or_default(), outside: &outside, diagnostics };
        module.expressions_mut().for_each(|expr| inliner.visit(expr));
        let checks = module.inputs.iter_mut().flat_map(|input| &mut input.validations);
        checks.flat_map(Check::expressions_mut).for_each(|expr| inliner.visit(expr));
    }
}

fn is_refused(function: Function) -> bool {
    function.reads_files()
        || matches!(function, Function::AbsPath | Function::BaseName | Function::DirName | Function::PathExpand)
}

impl Inliner<'_> {
    fn visit(&mut self, expr: &mut Expr) {
        let span = expr.span;
        let inlined = match &expr.kind {
            ExprKind::File(file) => self.public(expr, &file.content).unwrap_or_else(|| Expr::text(&file.content)),
            ExprKind::TemplateFile(file) => {
                let mut filled = filled(file);
                self.visit(&mut filled);
                let texts: String = filled.descendants().filter_map(Expr::as_text).collect();
                self.public(expr, &texts).unwrap_or(filled)
            }
            ExprKind::Call(function, _) | ExprKind::SpreadCall(function, _) if is_refused(*function) => {
                self.result(expr, *function).unwrap_or_else(|| {
                    let cause =
                        format!("RFS refuses `{}`, and its result here is not known beforehand", function.name());
                    let cure = "name a file of the configuration by a constant path, or pass the result as a variable";
                    self.lose(Diagnostic::loss(Code::UnsupportedFunction, span, cause).cure(cure))
                })
            }
            ExprKind::Reference(Reference::Path(_)) => {
                let loss = Diagnostic::loss(Code::UnsupportedValue, span, "under RFS no file lies at this path");
                self.lose(loss.cure("pass the file's content as a variable"))
            }
            _ => return expr.parts_mut().into_iter().for_each(|part| self.visit(part)),
        };
        expr.kind = inlined.kind;
    }

    fn result(&mut self, call: &Expr, function: Function) -> Option<Expr> {
        if matches!(function, Function::BaseName | Function::DirName) {
            return constant(call).map(Expr::from);
        }
        let ExprKind::Call(_, arguments) = &call.kind else { return None };
        let (path, rest) = arguments.split_first().filter(|_| function.reads_files())?;
        let path = Some(names::clean(&constant_path(path, &self.home)?)).filter(|path| names::is_relative(path))?;
        let rest = rest.iter().map(|argument| constant(argument).map(Expr::from)).collect::<Option<Vec<_>>>()?;
        let evaluate = |call: Expr| eval::evaluate(&call, self.outside).ok().filter(Value::is_known);
        let result = evaluate(Expr::call(function, [Expr::text(&path)].into_iter().chain(rest)))?;
        let shows_content = matches!(function, Function::File | Function::FileBase64 | Function::TemplateFile);
        let content = evaluate(Expr::text(path).through(Function::File)).filter(|_| shows_content);
        let refusal = content.and_then(|content| self.public(call, content.as_text()?));
        let result = Expr::from(result);
        Some(refusal.unwrap_or(if function == Function::FileSet { result.through(Function::ToSet) } else { result }))
    }

    /// A gap, if the content must not stand in a template.
    fn public(&mut self, call: &Expr, content: &str) -> Option<Expr> {
        let cause = "this file holds a private key, and RFS logs and stores templates in clear";
        let loss =
            Diagnostic::loss(Code::SecretInState, call.span, cause).cure("pass its content as a sensitive variable");
        content.contains("PRIVATE KEY-----").then(|| self.lose(loss))
    }

    fn lose(&mut self, loss: Diagnostic) -> Expr {
        self.diagnostics.push(loss);
        Expr::gap()
    }
}
