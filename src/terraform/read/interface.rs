//! Variables and outputs.

use std::rc::Rc;

use super::Reader;
use super::fields::Fields;
use super::syntax::{Block, as_call, as_name};
use crate::diagnostics::{Code, Diagnostic, nearest};
use crate::model::{Check, Expr, ExprKind, Field, Input, Output, Presence, Sensitivity, Type, Value};

const TYPE_NAMES: [&str; 9] = ["string", "number", "bool", "any", "list", "set", "map", "tuple", "object"];

impl Reader<'_> {
    pub fn variable(&mut self, block: Block) -> Option<Input> {
        let [name] = self.labels(&block, ["NAME"])?;
        let mut fields = Fields::from(block);
        let ty = fields.argument("type").map(|written| {
            fields.comments.extend(comments_in(&written));
            self.variable_type(written)
        });
        let default = fields.argument("default");
        let input = Input {
            states_type: ty.is_some(),
            default_span: default.as_ref().map_or(crate::diagnostics::Span::NONE, |default| default.span),
            default: default.map(|default| {
                fields.comments.extend(comments_in(&default));
                self.constant(default, "a default").unwrap_or(Value::Unknown)
            }),
            description: self.text_field(&mut fields, "description"),
            sensitivity: self.sensitivity(&mut fields),
            nullable: self.flag(&mut fields, "nullable").unwrap_or(true),
            ephemeral: self.flag(&mut fields, "ephemeral").unwrap_or(false),
            deprecated: self.text_field(&mut fields, "deprecated"),
            validations: self.checks(&mut fields, "validation"),
            ..Input::new(name, ty.unwrap_or(Type::Any), fields.span)
        };
        Some(Input { comments: self.finish(fields), ..input })
    }

    pub fn output(&mut self, block: Block) -> Option<Output> {
        let [name] = self.labels(&block, ["NAME"])?;
        let mut fields = Fields::from(block);
        let value = self.required(&mut fields, "value");
        let output = Output {
            description: self.text_field(&mut fields, "description"),
            sensitivity: self.sensitivity(&mut fields),
            ephemeral: self.flag(&mut fields, "ephemeral").unwrap_or(false),
            deprecated: self.text_field(&mut fields, "deprecated"),
            depends_on: self.addresses(&mut fields, "depends_on"),
            preconditions: self.checks(&mut fields, "precondition"),
            ..Output::new(name, self.code(value), fields.span)
        };
        Some(Output { comments: self.finish(fields), ..output })
    }

    pub fn checks(&mut self, parent: &mut Fields, kind: &'static str) -> Vec<Check> {
        let mut checks = Vec::new();
        for block in parent.blocks(kind) {
            self.labels(&block, []);
            let mut fields = Fields::from(block);
            let [condition, message] = ["condition", "error_message"].map(|name| self.required(&mut fields, name));
            let comments = self.finish(fields);
            checks.push(Check { condition: self.code(condition).commented(comments), message: self.code(message) });
        }
        checks
    }

    fn sensitivity(&mut self, fields: &mut Fields) -> Sensitivity {
        if self.flag(fields, "sensitive") == Some(true) { Sensitivity::Secret } else { Sensitivity::Plain }
    }

    fn variable_type(&mut self, written: Expr) -> Type {
        let is_quoted = written.as_text().is_some();
        if is_quoted {
            let cause = "a type in quotes is syntax that Terraform 0.12 dropped, and today's releases refuse it";
            self.diagnostics.push(Diagnostic::warning(Code::Syntax, written.span, cause).cure("remove the quotes"));
        }
        let written = self.unquoted(written);
        match as_name(&written) {
            Some("list") => Type::list(Type::Any),
            Some("map") => Type::map(Type::Any),
            _ => self.constraint(&written),
        }
    }

    fn constraint(&mut self, written: &Expr) -> Type {
        match (as_name(written), as_call(written)) {
            (Some("string"), _) => Type::Text,
            (Some("number"), _) => Type::Number,
            (Some("bool"), _) => Type::Bool,
            (Some("any"), _) => Type::Any,
            (_, Some(("list", [item]))) => Type::list(self.constraint(item)),
            (_, Some(("set", [item]))) => Type::set(self.constraint(item)),
            (_, Some(("map", [item]))) => Type::map(self.constraint(item)),
            (_, Some(("tuple", [Expr { kind: ExprKind::List(items), .. }]))) => {
                Type::tuple(items.iter().map(|item| self.constraint(item)))
            }
            (_, Some(("object", [Expr { kind: ExprKind::Map(entries), .. }])))
                if entries.iter().all(|entry| entry.key.as_text().is_some()) =>
            {
                let fields = entries
                    .iter()
                    .filter_map(|entry| Some((entry.key.as_text()?.to_owned(), self.field(&entry.value))));
                Type::Object(Rc::new(fields.collect()))
            }
            _ if written.kind == ExprKind::Gap => Type::Any,
            (name, call) => {
                let name = name.or(call.map(|(name, _)| name)).unwrap_or_default();
                let cure = match nearest(name, TYPE_NAMES) {
                    _ if name == "optional" => {
                        "`optional(TYPE, DEFAULT)` may stand only for an attribute of an `object`".to_owned()
                    }
                    Some(near) if near != name => format!("did you mean `{near}`?"),
                    _ => "write `string`, `number`, `bool`, `any`, `list(TYPE)`, `set(TYPE)`, `map(TYPE)`, \
                          `tuple([TYPE])` or `object({ name = TYPE })`"
                        .to_owned(),
                };
                self.error(Code::UnknownType, written.span, "this is not a type", cure);
                Type::Any
            }
        }
    }

    fn field(&mut self, written: &Expr) -> Field {
        let (ty, presence) = match as_call(written) {
            Some(("optional", [ty])) => (ty, Presence::Optional(Value::Null)),
            Some(("optional", [ty, default])) => {
                (ty, Presence::Optional(self.constant(default.clone(), "a default").unwrap_or(Value::Null)))
            }
            _ => (written, Presence::Required),
        };
        Field { ty: self.constraint(ty), presence }
    }
}

/// A type and a default keep no expression, so their comments move to the variable.
fn comments_in(expr: &Expr) -> impl Iterator<Item = String> {
    expr.descendants().flat_map(|part| part.comments.clone())
}
