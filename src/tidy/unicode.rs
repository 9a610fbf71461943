//! Reports text that Terraform would change. It puts every string into Unicode's composed form, NFC, where Heat keeps
//! the bytes as they were written.

use unicode_normalization::is_nfc;

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::model::{Expr, ExprKind, Item, Stack, Value};

pub fn report(stack: &Stack, diagnostics: &mut Diagnostics) {
    let mut search = Search(diagnostics);
    for module in [&stack.root].into_iter().chain(stack.modules.values()) {
        for input in &module.inputs {
            search.value(input.default.as_ref(), input.span, &format!("the default of `{}`", input.name));
        }
        for item in module.items.iter().chain(&module.lookups) {
            let (span, name) = match item {
                Item::Local(local) => (Span::NONE, &local.name),
                Item::Resource(resource) => (resource.span, &resource.address.label),
                Item::Call(call) => (call.span, &call.label),
                Item::Gap(gap) => (gap.span, &gap.name),
            };
            let subject = format!("text in `{name}`");
            item.expressions().into_iter().for_each(|expr| search.expression(expr, span, &subject));
        }
        for output in &module.outputs {
            search.expression(&output.value, output.span, &format!("text in `{}`", output.name));
        }
    }
    for input in &stack.root.inputs {
        let given = stack.given.iter().find(|given| given.input == input.name).map(|given| &given.value);
        search.value(given, input.span, &format!("the value given for `{}`", input.name));
    }
}

struct Search<'a>(&'a mut Diagnostics);

impl Search<'_> {
    fn value(&mut self, value: Option<&Value>, span: Span, subject: &str) {
        if let Some(value) = value {
            self.expression(&value.clone().into(), span, subject);
        }
    }

    fn expression(&mut self, expr: &Expr, around: Span, subject: &str) {
        let span = expr.span.or(around);
        match &expr.kind {
            ExprKind::Text(text) if !is_nfc(text) => self.found(span, subject),
            // One that the source does not name is a template that stays in Heat, which the provider reads as bytes.
            ExprKind::File(file) if expr.span != Span::NONE => {
                if let Some(index) = file.content.lines().position(|line| !is_nfc(line)) {
                    self.found(span, &format!("line {} of {}", index + 1, file.path));
                }
            }
            ExprKind::TemplateFile(file) => self.expression(&file.template, span, &format!("text in {}", file.path)),
            _ => {}
        }
        expr.parts().into_iter().for_each(|part| self.expression(part, span, subject));
    }

    fn found(&mut self, span: Span, subject: &str) {
        let cause = format!("{subject} is not in Unicode's composed form (NFC), so Terraform would change its bytes");
        let cure = "compose it, as `uconv -x nfc` does; if the bytes matter, pass them as base64";
        self.0.push(Diagnostic::loss(Code::Unicode, span, cause).cure(cure));
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::super::fixtures::*;
    use super::*;
    use crate::model::{EmbeddedFile, GivenValue, Input, Sensitivity};

    const DECOMPOSED: &str = "cafe\u{301}";

    #[test]
    fn reports_values_and_files_but_not_prose() {
        let file = EmbeddedFile { path: "motd".to_owned(), content: format!("hello\n{DECOMPOSED}\n") };
        let mut stack = Stack::default();
        stack.root.comments = [DECOMPOSED.to_owned()].into();
        stack.root.inputs = vec![
            Input { description: Some(DECOMPOSED.to_owned()), ..input("described", Sensitivity::Plain) },
            Input { default: Some(DECOMPOSED.into()), ..input("word", Sensitivity::Secret) },
        ];
        stack.given = vec![GivenValue {
            input: "word".to_owned(),
            value: Value::List(vec![DECOMPOSED.into()]),
            span: Span::NONE,
        }];
        stack.root.items = vec![
            local("composed", Expr::text("caf\u{e9}")),
            local("key", Expr::object([(DECOMPOSED, Expr::null())])),
            local("file", Expr::from(ExprKind::File(Rc::new(file))).at(Span::new(Span::NONE.file, 0..1))),
        ];
        let mut diagnostics = Diagnostics::default();
        report(&stack, &mut diagnostics);
        let subjects: Vec<_> = diagnostics.iter().filter_map(|loss| loss.cause.split(" is not").next()).collect();
        assert_eq!(
            subjects,
            ["the default of `word`", "text in `key`", "line 2 of motd", "the value given for `word`"]
        );
    }
}
