//! Decodes a body against a schema. Providers convert nothing, and take only objects that have every member.

use std::rc::Rc;

use super::schema::{Bounds, Form, Member, Nested, Nesting, Shape, Traits};
use super::value::{self, Path, Step};
use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::eval::Val;
use crate::expand::Evaluation;
use crate::model::{Argument, Block, Body, BodyItem, Entry, Expr, ExprKind, Reference, Type};

/// The evaluated body of a resource or a provider.
#[derive(Clone, Debug)]
pub struct Config {
    /// Has every attribute and block of the schema, and the schema's marks beside its own.
    pub value: Val,
    /// Where each argument and block is written.
    pub(super) places: Rc<[(Path, Span)]>,
}

impl Config {
    /// `owner` is what messages call the body. Mistakes go to `evaluation`.
    pub(super) fn decode(shape: &Shape, owner: &str, body: &Body, evaluation: &mut Evaluation) -> Self {
        let span = evaluation.span;
        let mut decoder = Decoder { path: Path::default(), places: Vec::new() };
        let value = decoder.body(evaluation, shape, body, owner, span);
        Self { value: shape.marked(&value), places: decoder.places.into() }
    }
}

struct Decoder {
    /// The way to the part in hand.
    path: Path,
    places: Vec<(Path, Span)>,
}

/// One block, after `dynamic` is expanded.
struct Made {
    /// Its label, if blocks of its kind make a map.
    key: Option<Val>,
    content: Val,
    span: Span,
}

impl Decoder {
    fn at<T>(&mut self, step: Step, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.0.push(step);
        self.places.push((self.path.clone(), span));
        let result = work(self);
        self.path.0.pop();
        result
    }

    fn body(&mut self, evaluation: &mut Evaluation, shape: &Shape, body: &Body, owner: &str, span: Span) -> Val {
        for item in body.0.iter().filter(|item| !shape.members.contains_key(named(item).0)) {
            evaluation.fail(unknown_member(shape, item, owner));
        }
        shape.object(|name, member| {
            let items: Vec<_> = body.0.iter().filter(|item| named(item).0 == name).collect();
            match (items.first(), &member.form) {
                (Some(first), _) => self.at(Step::Attribute(name.to_owned()), named(first).1, |decoder| {
                    decoder.member(evaluation, name, member, &items)
                }),
                (None, Form::Block(_, bounds)) if bounds.least > 0 => {
                    evaluation.fail(miscounted(name, *bounds, 0, span))
                }
                (None, _) if member.traits.required => {
                    let cause = format!("`{owner}` needs the argument `{name}`");
                    evaluation.fail(Diagnostic::error(Code::MissingProperty, span, cause).cure("add it"))
                }
                (None, _) => member.absent(),
            }
        })
    }

    fn member(&mut self, evaluation: &mut Evaluation, name: &str, member: &Member, items: &[&BodyItem]) -> Val {
        let span = items.last().map_or(Span::NONE, |item| named(item).1);
        let misuse = |cause: String, cure: String| Diagnostic::error(Code::BadStructure, span, cause).cure(cure);
        let block = |item: &&'_ BodyItem| matches!(item, BodyItem::Block(_));
        let blocks = items.iter().filter_map(|item| if let BodyItem::Block(block) = item { Some(block) } else { None });
        match (items, &member.form) {
            ([BodyItem::Argument(argument)], Form::Plain | Form::Nested(_)) => attribute(evaluation, member, argument),
            ([BodyItem::Argument(argument)], Form::Block(nested, bounds)) => {
                match as_blocks(argument, nested.nesting) {
                    Some(blocks) => self.blocks(evaluation, name, &member.ty, nested, *bounds, blocks.iter()),
                    None => evaluation.fail(misuse(
                        format!("`{name}` is a block, not an argument"),
                        format!("write `{name} {{ ... }}`, or `dynamic \"{name}\"` to compute the blocks"),
                    )),
                }
            }
            _ if !items.iter().all(block) => evaluation.fail(misuse(
                format!("`{name}` is given both as an argument and as a block"),
                "keep one of the two".to_owned(),
            )),
            (_, Form::Block(nested, bounds)) => self.blocks(evaluation, name, &member.ty, nested, *bounds, blocks),
            _ => match attribute_as_blocks(member) {
                Some(nested) => self.blocks(evaluation, name, &member.ty, &nested, Bounds::default(), blocks),
                None => evaluation
                    .fail(misuse(format!("`{name}` is an argument, not a block"), format!("write `{name} = ...`"))),
            },
        }
    }

    /// The value of all blocks of one name. It is unknown as a whole if their number is.
    fn blocks<'a>(
        &mut self,
        evaluation: &mut Evaluation,
        name: &str,
        ty: &Type,
        nested: &Nested,
        bounds: Bounds,
        written: impl Iterator<Item = &'a Block>,
    ) -> Val {
        let (mut made, mut is_counted, mut span) = (Vec::new(), true, Span::NONE);
        for block in written {
            span = block.span;
            let Some(dynamic) = &block.dynamic else {
                made.push(self.block(evaluation, nested, block, made.len()));
                continue;
            };
            let iterators = evaluation.iterators(dynamic).unwrap_or_else(|_| {
                // The body is still decoded once, to find its mistakes before anything is built.
                is_counted = false;
                vec![(Reference::Bound(dynamic.iterator.clone()), Val::anonymous(&Type::Any))]
            });
            for iterator in iterators {
                made.push(evaluation.with(&[iterator], |evaluation| self.block(evaluation, nested, block, made.len())));
            }
        }
        if !is_counted || made.iter().any(|block| block.key.as_ref().is_some_and(Val::is_unknown)) {
            return Val::anonymous(ty);
        }
        let bounds = Bounds { most: if nested.nesting.is_single() { Some(1) } else { bounds.most }, ..bounds };
        if made.len() < bounds.least || bounds.most.is_some_and(|most| made.len() > most) {
            return evaluation.fail(miscounted(name, bounds, made.len(), span));
        }
        match nested.nesting {
            Nesting::Single => made.pop().map_or_else(|| Val::null_of(ty), |block| block.content),
            Nesting::Group => made.pop().map_or_else(|| nested.shape.empty(), |block| block.content),
            Nesting::List | Nesting::Set => value::sequence(ty, made.into_iter().map(|block| block.content).collect()),
            Nesting::Map => keyed(evaluation, name, ty, made),
        }
    }

    fn block(&mut self, evaluation: &mut Evaluation, nested: &Nested, block: &Block, place: usize) -> Made {
        let Block { name, span, .. } = block;
        let key = match (block.labels.as_slice(), nested.nesting == Nesting::Map) {
            ([], false) => None,
            ([label], true) => {
                let label = evaluation.value(label);
                Some(evaluation.converted(&label, &Type::Text, "a label", *span))
            }
            (_, is_keyed) => {
                let cause = format!("a `{name}` block takes {}", if is_keyed { "one label" } else { "no label" });
                let cure = format!("write `{name} {}{{`", if is_keyed { "\"NAME\" " } else { "" });
                Some(evaluation.fail(Diagnostic::error(Code::BadStructure, *span, cause).cure(cure)))
            }
        };
        let step = match nested.nesting {
            Nesting::Single | Nesting::Group => None,
            Nesting::List | Nesting::Set => Some(Step::Index(place)),
            Nesting::Map => key.as_ref().and_then(Val::as_text).map(|key| Step::Key(key.to_owned())),
        };
        let mut decode = |decoder: &mut Self| decoder.body(evaluation, &nested.shape, &block.body, name, *span);
        let content = match step {
            Some(step) => self.at(step, *span, decode),
            None => decode(self),
        };
        Made { key, content, span: *span }
    }
}

fn named(item: &BodyItem) -> (&str, Span) {
    match item {
        BodyItem::Argument(argument) => (&argument.name, argument.span.or(argument.value.span)),
        BodyItem::Block(block) => (&block.name, block.span),
    }
}

fn attribute(evaluation: &mut Evaluation, member: &Member, argument: &Argument) -> Val {
    let (value, span) = (evaluation.value(&argument.value), argument.value.span.or(argument.span));
    let subject = format!("`{}`", argument.name);
    if member.is_read_only() && !value.is_null() {
        let cause = format!("{subject} cannot be set, since the provider computes it");
        return evaluation.fail(Diagnostic::error(Code::UnknownProperty, argument.span, cause).cure("remove it"));
    }
    evaluation.converted(&value, &member.constraint(), &subject, span)
}

fn keyed(evaluation: &mut Evaluation, name: &str, ty: &Type, made: Vec<Made>) -> Val {
    let has_secret_key = made.iter().any(|block| block.key.as_ref().is_some_and(Val::is_sensitive));
    let mut entries = crate::eval::Entries::default();
    for Made { key, content, span } in made {
        let key = key.as_ref().and_then(Val::as_text);
        if key.is_none_or(|key| entries.insert(key.to_owned(), content).is_some()) {
            let cause = format!("this `{name}` block has no label of its own");
            return evaluation.fail(Diagnostic::error(Code::DuplicateKey, span, cause).cure("give each block another"));
        }
    }
    value::mapping(ty, entries.into_iter().collect()).sensitive_if(has_secret_key)
}

/// A list or a set of objects may be written as blocks, in which every attribute is optional.
fn attribute_as_blocks(member: &Member) -> Option<Nested> {
    let (nesting, item) = match (&member.form, &member.ty) {
        _ if member.is_read_only() => return None,
        (Form::Plain, Type::List(item)) => (Nesting::List, item),
        (Form::Plain, Type::Set(item)) => (Nesting::Set, item),
        _ => return None,
    };
    let Type::Object(fields) = &**item else { return None };
    let optional = Traits { optional: true, ..Traits::default() };
    let members = fields.iter().map(|(name, field)| (name.clone(), Member::plain(field.ty.clone(), optional)));
    Some(Nested { nesting, shape: Shape::new(members) })
}

/// JSON writes blocks as an object or a list of objects, which only the schema tells from an argument.
fn as_blocks(argument: &Argument, nesting: Nesting) -> Option<Vec<Block>> {
    let block = |labels: Vec<Expr>, content: &[Entry]| {
        let item = |Entry { key, value }: &Entry| match &key.kind {
            ExprKind::Text(name) => Some(Argument { span: key.span, ..Argument::new(name, value.clone()) }),
            _ => None,
        };
        let arguments = content.iter().map(item).collect::<Option<Vec<_>>>()?;
        let body = Body(arguments.into_iter().filter(|item| item.name != "//").map(BodyItem::Argument).collect());
        Some(Block { labels, span: argument.span, ..Block::new(&argument.name, body) })
    };
    let outer = objects(&argument.value)?.into_iter();
    if nesting != Nesting::Map {
        return outer.map(|content| block(Vec::new(), content)).collect();
    }
    let mut blocks = Vec::new();
    for Entry { key, value } in outer.flatten() {
        for content in objects(value)? {
            blocks.push(block(vec![key.clone()], content)?);
        }
    }
    Some(blocks)
}

fn objects(expr: &Expr) -> Option<Vec<&[Entry]>> {
    match &expr.kind {
        ExprKind::Null => Some(Vec::new()),
        ExprKind::Map(entries) => Some(vec![entries]),
        ExprKind::List(items) => Some(items.iter().map(objects).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

fn unknown_member(shape: &Shape, item: &BodyItem, owner: &str) -> Diagnostic {
    let (name, span) = named(item);
    let kind = if matches!(item, BodyItem::Block(_)) { "block" } else { "argument" };
    let settable = shape.members.iter().filter(|(_, member)| !member.is_read_only()).map(|(name, _)| name.as_str());
    let cure = match nearest(name, settable) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "remove it, or use a version of the provider that has it".to_owned(),
    };
    Diagnostic::error(Code::UnknownProperty, span, format!("`{owner}` has no {kind} `{name}`")).cure(cure)
}

fn miscounted(name: &str, bounds: Bounds, count: usize, span: Span) -> Diagnostic {
    let (code, limit, cure) = match bounds.most {
        Some(most) if count > most => (Code::BadStructure, format!("at most {most}"), "remove the others"),
        _ => (Code::MissingProperty, format!("at least {}", bounds.least), "add what is missing"),
    };
    Diagnostic::error(code, span, format!("the number of `{name}` blocks must be {limit}, but is {count}")).cure(cure)
}
