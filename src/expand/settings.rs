//! The arguments and nested blocks of one instance, as values.

use super::Evaluation;
use super::repetition::{MOST_INSTANCES, elements, repeated, too_many};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::{self, Val};
use crate::maps::IndexMap;
use crate::model::{Block, Body, BodyItem, Dynamic, Expr, ExprKind, For, Function, Reference, Type};

/// An argument that is not null, or all blocks of one name as a list of objects.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: Val,
    pub span: Span,
}

impl Setting {
    pub fn object(settings: &[Self]) -> Val {
        Val::object(settings.iter().map(|setting| (setting.name.clone(), setting.value.clone())))
    }
}

impl Evaluation<'_> {
    pub fn settings(&mut self, body: &Body) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut blocks = IndexMap::<&str, (Span, Vec<Val>)>::default();
        for item in &body.0 {
            match item {
                BodyItem::Argument(argument) => {
                    let (value, span) = (self.value(&argument.value), argument.span.or(argument.value.span));
                    settings.extend((!value.is_null()).then(|| Setting { name: argument.name.clone(), value, span }));
                }
                BodyItem::Block(block) => {
                    let span = block.span.or(first_span(block.body.expressions()));
                    blocks.entry(&block.name).or_insert((span, Vec::new())).1.push(self.blocks(block));
                }
            }
        }
        for (name, (span, runs)) in blocks {
            let value = self.joined(&runs);
            let is_empty = value.as_items().is_some_and(<[Val]>::is_empty);
            settings.extend((!is_empty).then(|| Setting { name: name.to_owned(), value, span }));
        }
        settings
    }

    fn joined(&mut self, runs: &[Val]) -> Val {
        let items = |run: &Val| {
            let marked = |item: &Val| item.clone().sensitive_if(run.is_sensitive());
            run.as_items().unwrap_or_default().iter().map(marked).collect::<Vec<_>>()
        };
        let stretches = runs.chunk_by(|one, next| !one.is_unknown() && !next.is_unknown());
        let mut stretches: Vec<_> = stretches
            .map(|stretch| match stretch {
                [only] => only.clone(),
                _ => Val::tuple(stretch.iter().flat_map(items)),
            })
            .collect();
        stretches.retain(|stretch| stretch.as_items().is_none_or(|items| !items.is_empty()));
        match stretches.as_slice() {
            [] => Val::tuple([]),
            [only] => only.clone(),
            _ => self.apply(&stretches, |lists| Expr::call(Function::Concat, lists)),
        }
    }

    /// The list of what one written block makes.
    fn blocks(&mut self, block: &Block) -> Val {
        let Some(dynamic) = &block.dynamic else { return Val::tuple([self.block(block)]) };
        let turn = |evaluation: &mut Self, iterator| evaluation.with(&[iterator], |evaluation| evaluation.block(block));
        match self.iterators(dynamic) {
            Ok(iterators) => Val::tuple(iterators.into_iter().map(|one| turn(self, one)).collect::<Vec<_>>()),
            Err(source) => {
                let variables = self.loop_variables("dynamic", &source);
                self.loops += 1;
                let one = turn(self, iterator(dynamic, variables));
                self.loops -= 1;
                repeated(&source, &one, |source, one| For::list("item", source, one).into())
            }
        }
    }

    /// The iterator of each block that a dynamic block makes, or the source if their number is unknown.
    pub fn iterators(&mut self, dynamic: &Dynamic) -> Result<Vec<(Reference, Val)>, Val> {
        let (source, span) = (self.value(&dynamic.for_each), dynamic.for_each.span);
        if source.is_null() || matches!(source.ty(), Type::Bool | Type::Number | Type::Text) {
            let cause = format!("a dynamic block's `for_each` needs a list or a map, but gets {}", source.describe());
            return Err(self.fail(Diagnostic::error(Code::BadValue, span, cause).cure("give `[]` for no blocks")));
        }
        let elements = elements(&source).ok_or(source)?;
        self.blocks = self.blocks.saturating_add(elements.len());
        if self.blocks > MOST_INSTANCES {
            return Err(self.fail(too_many(span)));
        }
        Ok(elements.into_iter().map(|element| iterator(dynamic, element.into())).collect())
    }

    /// Each label is a key round the block's content, as in Terraform's JSON.
    fn block(&mut self, block: &Block) -> Val {
        let content = Setting::object(&self.settings(&block.body));
        block.labels.iter().rev().fold(content, |inner, label| {
            let label = self.value(label);
            self.apply(&[Val::tuple([label]), Val::tuple([inner])], |lists| Expr::call(Function::ZipMap, lists))
        })
    }

    /// A copy of the body in which each splat that is the same for all instances is a name, with its value.
    /// `element(ports[*].id, count.index)` would otherwise take time that grows with the square of the count.
    pub fn hoisted(&self, body: &Body) -> (Body, Vec<(Reference, Val)>) {
        let (mut body, mut names) = (body.clone(), Vec::new());
        let mut pending = body.expressions_mut();
        while let Some(expr) = pending.pop() {
            let is_shared = matches!(&expr.kind, ExprKind::Splat(source, _) if source.root_reference().is_some_and(|root| *root != Reference::SplatItem));
            match (is_shared && expr.is_closed()).then(|| eval::compute(expr, self)) {
                Some(Ok(value)) => {
                    let name = Reference::Bound(format!("[*]{}", names.len()));
                    expr.kind = ExprKind::Reference(name.clone());
                    names.push((name, value));
                }
                _ => pending.extend(expr.parts_mut()),
            }
        }
        (body, names)
    }
}

fn iterator(dynamic: &Dynamic, [key, value]: [Val; 2]) -> (Reference, Val) {
    (Reference::Bound(dynamic.iterator.clone()), Val::object([("key".to_owned(), key), ("value".to_owned(), value)]))
}

pub(super) fn first_span<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Span {
    let mut spans = exprs.into_iter().flat_map(Expr::descendants).map(|part| part.span);
    spans.find(|span| *span != Span::NONE).unwrap_or(Span::NONE)
}
