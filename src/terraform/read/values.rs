//! The values that the root's variables are given, in Terraform's order of precedence.

use super::json::Content;
use super::syntax::Item;
use super::{Parser, Reader, Request, Root};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, nearest};
use crate::files::Document;
use crate::maps::IndexMap;
use crate::model::{GivenValue, Input, Sensitivity, Type, Value};

const ENVIRONMENT_PREFIX: &str = "TF_VAR_";

impl Reader<'_> {
    pub fn given(&mut self, request: &Request, inputs: &[Input]) -> Vec<GivenValue> {
        let mut given = Vec::new();
        for (variable, text) in &request.environment {
            let input = variable.strip_prefix(ENVIRONMENT_PREFIX).and_then(|name| declared(inputs, name));
            given.extend(input.and_then(|input| self.assigned(input, text, variable)));
        }
        let own = if let Root::Folder(_) = request.root { self.own_value_files() } else { Vec::new() };
        for document in own.iter().chain(&request.value_files) {
            given.extend(self.value_file(document, inputs));
        }
        for (name, text) in &request.parameters {
            match declared(inputs, name) {
                Some(input) => given.extend(self.assigned(input, text, &format!("-P {name}"))),
                None => self.diagnostics.push(undeclared(Diagnostic::error, name, Span::NONE, inputs)),
            }
        }
        let last: IndexMap<_, _> = given.into_iter().map(|given| (given.input.clone(), given)).collect();
        last.into_values().collect()
    }

    fn own_value_files(&mut self) -> Vec<Document> {
        let mut names = self.file_names(&self.root).unwrap_or_default();
        let is_main = |name: &str| matches!(name, "terraform.tfvars" | "terraform.tfvars.json");
        let is_read =
            |name: &str| is_main(name) || name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json");
        for name in names.iter().filter(|name| !is_read(name) && is_read(&name.to_lowercase())) {
            self.diagnostics.push(super::folders::miscased(&self.root.join(name), Span::NONE));
        }
        names.retain(|name| is_read(name));
        names.sort_by_key(|name| !is_main(name));
        names.into_iter().filter_map(|name| self.document(self.root.join(name), Span::NONE)).collect()
    }

    fn value_file(&mut self, document: &Document, inputs: &[Input]) -> Vec<GivenValue> {
        let (file, parsed) = self.parse(document, Content::Values);
        let is_plain = |input: &Input| input.sensitivity == Sensitivity::Plain && !input.ephemeral;
        let has_blocks = parsed.iter().flat_map(|parsed| &parsed.items).any(|item| matches!(item, Item::Block(_)));
        if (parsed.is_none() || has_blocks) && !inputs.iter().all(is_plain) {
            self.conceal_lines(file, |line| {
                let name = line
                    .split_once(" = ")
                    .map(|(name, _)| name)
                    .filter(|name| super::names::is_identifier(name.trim()));
                Some(name.map_or(0, |name| name.len() + " = ".len()))
            });
        }
        let mut given = Vec::new();
        for item in parsed.into_iter().flat_map(|parsed| parsed.items) {
            let attribute = match item {
                Item::Attribute(attribute) => attribute,
                Item::Block(block) if block.labels.is_empty() => {
                    self.diagnostics.push(super::fields::wrong_form(&Item::Block(block)));
                    continue;
                }
                Item::Block(block) => {
                    let cure = "write `name = value` here, and declare variables in a `.tf` file";
                    self.error(Code::BadStructure, block.span, "a file of values holds no blocks", cure);
                    continue;
                }
            };
            let (name, span) = (attribute.name, attribute.value.span);
            let input = declared(inputs, &name.value);
            // A misspelt name may be that of a secret.
            if !input.is_some_and(is_plain) {
                self.sources.conceal(span);
            }
            if input.is_none() {
                self.diagnostics.push(undeclared(Diagnostic::warning, &name.value, name.span, inputs));
                continue;
            }
            let value = self.constant(attribute.value, "a given value").unwrap_or(Value::Unknown);
            given.push(GivenValue { input: name.value, value, span });
        }
        given
    }

    /// A value from the command line or the environment, which `origin` names.
    fn assigned(&mut self, input: &Input, text: &str, origin: &str) -> Option<GivenValue> {
        let value = if !input.states_type || matches!(input.ty, Type::Text | Type::Number | Type::Bool) {
            Some(Value::from(text))
        } else {
            let expr = Parser::new(text, Span::NONE, &mut Diagnostics::default()).whole_expression();
            let reported = std::mem::take(self.diagnostics);
            let value = expr.and_then(|expr| self.constant(expr, "a given value"));
            *self.diagnostics = reported;
            value
        };
        if value.is_none() {
            let cause =
                format!("the value of `{origin}` is not a constant in Terraform's syntax, which its type calls for");
            self.error(
                Code::BadValue,
                Span::NONE,
                cause,
                r#"write it as in a `.tfvars` file, such as `["a", "b"]` or `{ a = 1 }`"#,
            );
        }
        Some(GivenValue { input: input.name.clone(), value: value?, span: Span::NONE })
    }
}

fn declared<'a>(inputs: &'a [Input], name: &str) -> Option<&'a Input> {
    inputs.iter().find(|input| input.name == name)
}

fn undeclared(make: fn(Code, Span, String) -> Diagnostic, name: &str, span: Span, inputs: &[Input]) -> Diagnostic {
    let cure = match nearest(name, inputs.iter().map(|input| input.name.as_str())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "remove the value, or declare the variable".to_owned(),
    };
    make(Code::UnknownParameter, span, format!("a value is given for `{name}`, but there is no such variable"))
        .cure(cure)
}
