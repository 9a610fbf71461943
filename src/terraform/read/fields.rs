//! Takes from a block what the language gives a meaning, and reports the rest.

use super::syntax::{Attribute, Block, Item, as_name};
use super::{Reader, mistakes};
use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::eval::{self, NoScope};
use crate::model::{Comments, Expr, ExprKind, Value};

pub struct Fields {
    pub kind: String,
    pub span: Span,
    /// The block's own, and those of the arguments that were taken.
    pub comments: Comments,
    pub rest: Vec<Item>,
    asked: Vec<&'static str>,
}

impl From<Block> for Fields {
    fn from(block: Block) -> Self {
        Self {
            kind: block.kind.value,
            span: block.span,
            comments: block.comments,
            rest: block.items,
            asked: Vec::new(),
        }
    }
}

impl Fields {
    pub fn argument(&mut self, name: &'static str) -> Option<Expr> {
        let mut taken = self.take(name, |item| matches!(item, Item::Attribute(_))).into_iter();
        let Some(Item::Attribute(Attribute { value, comments, .. })) = taken.next() else { return None };
        self.comments.extend(comments);
        Some(value)
    }

    pub fn blocks(&mut self, name: &'static str) -> Vec<Block> {
        let taken = self.take(name, |item| matches!(item, Item::Block(_))).into_iter();
        taken.filter_map(|item| if let Item::Block(block) = item { Some(block) } else { None }).collect()
    }

    fn take(&mut self, name: &'static str, has_form: fn(&Item) -> bool) -> Vec<Item> {
        self.asked.push(name);
        self.rest.extract_if(.., |item| item.name().value == name && has_form(item)).collect()
    }
}

impl Reader<'_> {
    pub fn error(&mut self, code: Code, span: Span, cause: impl Into<String>, cure: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(code, span, cause).cure(cure));
    }

    /// The labels, which `names` describes, if there are that many.
    pub fn labels<const N: usize>(&mut self, block: &Block, names: [&str; N]) -> Option<[String; N]> {
        let kind = &block.kind.value;
        let labels = block.labels.iter().map(|label| label.value.clone()).collect::<Vec<_>>().try_into().ok();
        if labels.is_none() {
            let form = names.map(|name| format!(" \"{name}\"")).concat();
            let count = ["no labels", "one label"].get(N).unwrap_or(&"two labels");
            self.error(
                Code::BadStructure,
                block.span,
                format!("`{kind}` takes {count}"),
                format!("write `{kind}{form} {{`"),
            );
        }
        for label in block.labels.iter().filter(|label| labels.is_some() && !super::names::is_identifier(&label.value))
        {
            let cure = "start it with a letter or `_`, and use only letters, digits, `_` and `-`";
            let mut cause = format!("`{}` is not a valid name", label.value);
            if label.value.starts_with(|first: char| first.is_ascii_digit()) {
                cause += ": Terraform 0.12 dropped names that start with a digit";
            }
            self.error(Code::BadValue, label.span, cause, cure);
        }
        labels
    }

    pub fn required(&mut self, fields: &mut Fields, name: &'static str) -> Expr {
        fields.argument(name).unwrap_or_else(|| {
            // A misspelling of it is reported by itself.
            if nearest(name, fields.rest.iter().map(|item| item.name().value.as_str())).is_none() {
                let cause = format!("this `{}` has no `{name}`", fields.kind);
                self.error(Code::MissingProperty, fields.span, cause, format!("add `{name} = ...`"));
            }
            Expr::gap().at(fields.span)
        })
    }

    /// The one block of this kind, which has no labels.
    pub fn single(&mut self, fields: &mut Fields, name: &'static str) -> Option<Block> {
        let block = self.only(fields.blocks(name))?;
        self.labels(&block, []);
        Some(block)
    }

    pub fn only(&mut self, blocks: Vec<Block>) -> Option<Block> {
        let mut blocks = blocks.into_iter();
        let first = blocks.next()?;
        for later in blocks {
            let cause = format!("only one `{}` may stand here", first.kind.value);
            let error =
                Diagnostic::error(Code::DuplicateKey, later.span, cause).related(first.span, "this is the first");
            self.diagnostics.push(error.cure("merge them, or remove one"));
        }
        Some(first)
    }

    /// Reports all that was not taken.
    pub fn finish(&mut self, mut fields: Fields) -> Comments {
        self.report_wrong_forms(&mut fields);
        for name in fields.rest.iter().map(Item::name) {
            let cure = match nearest(&name.value, fields.asked.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("it takes `{}`", fields.asked.join("`, `")),
            };
            self.error(Code::UnknownKey, name.span, format!("`{}` takes no `{}`", fields.kind, name.value), cure);
        }
        fields.comments
    }

    /// Reports, and drops, each block that should be an argument and each argument that should be a block.
    pub fn report_wrong_forms(&mut self, fields: &mut Fields) {
        for item in fields.rest.extract_if(.., |item| fields.asked.contains(&item.name().value.as_str())) {
            self.diagnostics.push(wrong_form(&item));
        }
    }

    pub fn text_field(&mut self, fields: &mut Fields, name: &'static str) -> Option<String> {
        let expr = fields.argument(name)?;
        self.text(expr, name)
    }

    pub fn text(&mut self, expr: Expr, name: &str) -> Option<String> {
        let span = expr.span;
        match self.constant(expr, &format!("`{name}`"))? {
            Value::Null => None,
            Value::Text(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(value) => Some(value.to_string()),
            other => {
                self.error(
                    Code::BadValue,
                    span,
                    format!("`{name}` must be text, not {}", other.describe()),
                    "put it in quotes",
                );
                None
            }
        }
    }

    pub fn flag(&mut self, fields: &mut Fields, name: &'static str) -> Option<bool> {
        let expr = fields.argument(name)?;
        let span = expr.span;
        match self.constant(expr, &format!("`{name}`"))? {
            Value::Bool(value) => Some(value),
            Value::Text(text) if text == "true" || text == "false" => Some(text == "true"),
            _ => {
                self.error(Code::BadValue, span, format!("`{name}` must be a boolean"), "write `true` or `false`");
                None
            }
        }
    }

    /// Whether the argument is the second of two keywords, the first being the default.
    pub fn is_keyword(&mut self, fields: &mut Fields, name: &'static str, [default, other]: [&str; 2]) -> bool {
        let Some(expr) = fields.argument(name).map(|expr| self.unquoted(expr)) else { return false };
        if as_name(&expr).is_none_or(|word| word != default && word != other) {
            self.error(
                Code::BadValue,
                expr.span,
                format!("`{name}` cannot have this value"),
                format!("write `{default}` or `{other}`"),
            );
        }
        as_name(&expr) == Some(other)
    }

    /// The value of an expression that may have neither references nor calls.
    pub fn constant(&mut self, expr: Expr, what: &str) -> Option<Value> {
        let is_call = |part: &&Expr| matches!(part.kind, ExprKind::ProviderCall(_));
        let computed = expr.descendants().find(is_call).map(|call| call.span);
        let span = expr.span;
        // What resolving finds wrong with a name is beside the point where none may stand.
        let mut ignored = Default::default();
        let had_gap = expr.has_gap();
        let expr = super::resolve::Resolver { bound: Some(Vec::new()), diagnostics: &mut ignored }.resolve(expr);
        let is_free = |part: &&Expr| match part.as_reference() {
            Some(reference) => {
                !matches!(reference, crate::model::Reference::Bound(_) | crate::model::Reference::SplatItem)
            }
            None => part.kind == ExprKind::Gap,
        };
        if had_gap {
            return None;
        }
        if let Some(place) = computed.or(expr.descendants().find(is_free).map(|part| part.span)) {
            let cause = format!("{what} must be a constant, with no references or calls");
            self.error(Code::BadValue, place.or(span), cause, "write the value itself, with text in double quotes");
            return None;
        }
        expr.literal().or_else(|| eval::evaluate(&expr, &NoScope).map_err(|error| self.diagnostics.push(*error)).ok())
    }

    /// A reference or a keyword, which Terraform 0.11 had in quotes and JSON still has.
    pub fn unquoted(&mut self, expr: Expr) -> Expr {
        let Some(text) = expr.as_text() else { return expr };
        let parsed = super::Parser::new(text, super::inside_quotes(expr.span), self.diagnostics).whole_expression();
        parsed.unwrap_or_else(|| Expr::gap().at(expr.span)).commented(expr.comments)
    }

    /// The items of a list that must be written in place.
    pub fn list_field(&mut self, fields: &mut Fields, name: &'static str) -> Vec<Expr> {
        fields.argument(name).map(|expr| self.list(expr, name)).unwrap_or_default()
    }

    pub fn list(&mut self, expr: Expr, name: &str) -> Vec<Expr> {
        if let ExprKind::List(items) = expr.kind {
            return items;
        }
        self.error(Code::BadValue, expr.span, format!("`{name}` must be a list written in place"), "write `[a, b]`");
        Vec::new()
    }
}

pub fn wrong_form(item: &Item) -> Diagnostic {
    let name = item.name();
    match item {
        Item::Attribute(_) => {
            mistakes::dropped(name.span, &format!("`=` after the block `{}`", name.value), "remove the `=`")
        }
        Item::Block(_) => mistakes::block_for_argument(&name.value, name.span),
    }
}
