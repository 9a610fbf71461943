//! From `hcl-edit`'s expressions to ours, as they are written: nothing is folded.

use hcl_edit::expr::{
    Array, BinaryOperator, Expression, ForExpr, FuncCall, Object, ObjectKey, TraversalOperator, UnaryOperator,
};
use hcl_edit::{Decorate, Decorated, Span as _};

use super::parser::Parser;
use super::syntax::between;
use super::template::Form;
use super::{comments, mistakes};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::model::{BinaryOp, Comments, Entry, Expr, ExprKind, For, Number, ProviderCall, Reference, UnaryOp};

/// Every later stage recurses over the tree, so its depth is bounded here.
const MAX_DEPTH: usize = 200;

type Step = Decorated<TraversalOperator>;

impl<'a> Parser<'a> {
    pub fn expression(&mut self, expression: &Expression) -> Expr {
        self.stray.extend(comments::round(expression.decor()));
        self.undecorated(expression)
    }

    fn undecorated(&mut self, expression: &Expression) -> Expr {
        let span = self.span_of(expression);
        let levels = if let Expression::Traversal(traversal) = expression { traversal.operators.len() } else { 1 };
        if self.depth + levels > MAX_DEPTH {
            self.diagnostics.push(mistakes::too_deep(span, &format!("{MAX_DEPTH} steps and operations")));
            return Expr::gap().at(span);
        }
        self.depth += levels;
        let expr = self.build(expression, span);
        self.depth -= levels;
        expr
    }

    fn build(&mut self, expression: &Expression, span: Span) -> Expr {
        let source = self.source(expression);
        let kind = match expression {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(**value),
            Expression::Number(_) => return self.number(source, span),
            Expression::String(_) => {
                let inside = source.get(1..source.len().saturating_sub(1)).unwrap_or_default();
                ExprKind::Text(self.unescape(inside, Form::Quoted, span))
            }
            Expression::StringTemplate(template) => return self.template(template, Form::Quoted, span),
            Expression::HeredocTemplate(heredoc) => {
                let form = if source.starts_with("<<-") { Form::IndentedHeredoc } else { Form::Heredoc };
                return self.template(&heredoc.template, form, span);
            }
            Expression::Array(array) => self.list(array),
            Expression::Object(object) => self.map(object),
            Expression::Parenthesis(parenthesis) => return self.expression(parenthesis.inner()),
            Expression::Variable(_) => ExprKind::Reference(Reference::Bound(source.to_owned())),
            Expression::Conditional(each) => {
                let [test, then, otherwise] =
                    [&each.cond_expr, &each.true_expr, &each.false_expr].map(|part| Box::new(self.expression(part)));
                ExprKind::Conditional(test, then, otherwise)
            }
            Expression::FuncCall(call) => self.call(call),
            Expression::Traversal(traversal) => {
                let base = self.expression(&traversal.expr);
                return self.steps(base, &traversal.operators).at(span);
            }
            Expression::UnaryOp(unary) => {
                let op = if *unary.operator == UnaryOperator::Not { UnaryOp::Not } else { UnaryOp::Negate };
                ExprKind::Unary(op, Box::new(self.expression(&unary.expr)))
            }
            Expression::BinaryOp(binary) => {
                let left = self.undecorated(&binary.lhs_expr);
                self.stray.extend(comments::beside(binary.operator.as_str(), self.between_operands(binary)));
                let right = self.undecorated(&binary.rhs_expr);
                let span = span.or(between(left.span, right.span));
                return left.binary(operator(*binary.operator), right).at(span);
            }
            Expression::ForExpr(each) => self.comprehension(each),
        };
        Expr::from(kind).at(span)
    }

    /// `hcl-edit` loses the comments there when it orders a chain by precedence.
    fn between_operands(&self, binary: &hcl_edit::expr::BinaryOp) -> &'a str {
        let (mut left, mut right) = (&binary.lhs_expr, &binary.rhs_expr);
        while let Expression::BinaryOp(inner) = left {
            left = &inner.rhs_expr;
        }
        while let Expression::BinaryOp(inner) = right {
            right = &inner.lhs_expr;
        }
        left.span().zip(right.span()).and_then(|(left, right)| self.text.get(left.end..right.start)).unwrap_or_default()
    }

    fn number(&mut self, source: &str, span: Span) -> Expr {
        number(&source.replace([' ', '\t'], ""), span).unwrap_or_else(|error| {
            self.diagnostics.push(*error);
            Expr::gap().at(span)
        })
    }

    fn list(&mut self, array: &Array) -> ExprKind {
        let mut items: Vec<Expr> = Vec::new();
        for item in array {
            let outer = self.enter_item(comments::prefix(item.decor()), items.last_mut());
            self.stray.extend(comments::of(comments::suffix(item.decor())));
            let item = self.undecorated(item);
            items.push(item.commented(std::mem::replace(&mut self.stray, outer)));
        }
        self.close(array.trailing(), items.last_mut());
        ExprKind::List(items)
    }

    fn map(&mut self, object: &Object) -> ExprKind {
        let mut entries: Vec<Entry> = Vec::new();
        let mut is_on_last_line = true;
        for (key, value) in object {
            let before = entries.last_mut().filter(|_| is_on_last_line).map(|entry| &mut entry.key);
            let outer = self.enter_item(comments::prefix(key.decor()), before);
            self.stray.extend(comments::of(comments::suffix(key.decor())));
            is_on_last_line = value.terminator() == hcl_edit::expr::ObjectValueTerminator::Comma;
            let key = match key {
                ObjectKey::Ident(name) => Expr::text(self.source(name)).at(self.span_of(name)),
                ObjectKey::Expression(word @ (Expression::Null(_) | Expression::Bool(_))) => {
                    Expr::text(self.source(word)).at(self.span_of(word))
                }
                ObjectKey::Expression(key) => self.undecorated(key),
            };
            let value = self.expression(value.expr());
            entries.push(Entry { key: key.commented(std::mem::replace(&mut self.stray, outer)), value });
        }
        self.close(object.trailing(), entries.last_mut().filter(|_| is_on_last_line).map(|entry| &mut entry.key));
        ExprKind::Map(entries)
    }

    /// Starts to collect the comments of one item, and gives those collected so far.
    fn enter_item(&mut self, space: &str, before: Option<&mut Expr>) -> Comments {
        let outer = std::mem::take(&mut self.stray);
        self.close(space, before);
        outer
    }

    fn close(&mut self, space: &str, before: Option<&mut Expr>) {
        let (beside, below) = if before.is_some() { comments::split_at_line_end(space) } else { ("", space) };
        before.into_iter().for_each(|before| before.comments.extend(comments::of(beside)));
        self.stray.extend(comments::of(below));
    }

    fn call(&mut self, call: &FuncCall) -> ExprKind {
        let provider = call.name.namespace.iter().map(|name| self.source(name).to_owned()).collect();
        let arguments = call.args.iter().map(|argument| self.expression(argument)).collect();
        self.stray.extend(comments::of(call.args.trailing()));
        let function = self.source(&call.name.name).to_owned();
        ExprKind::ProviderCall(Box::new(ProviderCall {
            provider,
            function,
            arguments,
            spread: call.args.expand_final(),
        }))
    }

    fn comprehension(&mut self, each: &ForExpr) -> ExprKind {
        self.stray.extend(comments::round(each.intro.decor()));
        self.stray.extend(each.cond.iter().flat_map(|filter| comments::round(filter.decor())));
        ExprKind::For(Box::new(For {
            index: each.intro.key_var.as_ref().map(|name| name.as_str().to_owned()),
            item: each.intro.value_var.as_str().to_owned(),
            source: self.expression(&each.intro.collection_expr),
            key: each.key_expr.as_ref().map(|key| self.expression(key)),
            value: self.expression(&each.value_expr),
            grouped: each.grouping,
            filter: each.cond.as_ref().map(|filter| self.expression(&filter.expr)),
        }))
    }

    fn steps(&mut self, mut base: Expr, mut steps: &[Step]) -> Expr {
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            let place = self.span_of(step);
            let mut span = between(base.span, place);
            let inner = Box::new(base);
            let kind = match &**step {
                TraversalOperator::GetAttr(name) => ExprKind::Attribute(inner, name.as_str().to_owned()),
                TraversalOperator::Index(key) => ExprKind::Index(inner, Box::new(self.expression(key))),
                TraversalOperator::LegacyIndex(key) => {
                    ExprKind::Index(inner, Box::new(Expr::integer((**key).into()).at(place)))
                }
                TraversalOperator::FullSplat(_) | TraversalOperator::AttrSplat(_) => {
                    // `[*]` applies all that follows to each item, and `.*` only what follows with dots.
                    let is_taken = |next: &&Step| {
                        matches!(**step, TraversalOperator::FullSplat(_))
                            || matches!(***next, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                    };
                    let (each, after) = rest.split_at(rest.iter().take_while(is_taken).count());
                    steps = after;
                    let each = self.steps(Expr::from(Reference::SplatItem).at(place), each);
                    span = between(span, each.span);
                    ExprKind::Splat(inner, Box::new(each))
                }
            };
            base = Expr::from(kind).at(span);
        }
        base
    }
}

pub fn number(literal: &str, span: Span) -> Result<Expr, Box<Diagnostic>> {
    let too_large =
        || Diagnostic::error(Code::Limit, span, "this number is out of range").cure("put it in quotes if it is text");
    Ok(Expr::from(ExprKind::Number(Number::parse(literal).ok_or_else(too_large)?)).at(span))
}

fn operator(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Eq => BinaryOp::Equal,
        BinaryOperator::NotEq => BinaryOp::NotEqual,
        BinaryOperator::LessEq => BinaryOp::LessOrEqual,
        BinaryOperator::GreaterEq => BinaryOp::GreaterOrEqual,
        BinaryOperator::Less => BinaryOp::Less,
        BinaryOperator::Greater => BinaryOp::Greater,
        BinaryOperator::Plus => BinaryOp::Add,
        BinaryOperator::Minus => BinaryOp::Subtract,
        BinaryOperator::Mul => BinaryOp::Multiply,
        BinaryOperator::Div => BinaryOp::Divide,
        BinaryOperator::Mod => BinaryOp::Remainder,
        BinaryOperator::And => BinaryOp::And,
        BinaryOperator::Or => BinaryOp::Or,
    }
}
