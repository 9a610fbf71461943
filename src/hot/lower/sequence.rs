//! A list of maps as the runs that it is made of, so that each can become a plain block, a dynamic block or a resource.

use std::rc::Rc;

use super::coerce::type_of;
use super::frame::Loop;
use super::functions::{self, Context};
use super::order::named_by;
use super::properties::{Given, Operand, Properties};
use super::scope::Scope;
use crate::hot::schema::{self, Shape};
use crate::hot::template::ParameterType;
use crate::maps::IndexMap;
use crate::model::{
    Block, Body, BodyItem, Comments, Dynamic, Expr, ExprKind, Field, For, Function, HeatFunction, Presence, Reference,
    Type, Value,
};

/// Part of a list, which is there when its condition holds.
#[derive(Clone, Debug)]
pub struct Segment {
    pub condition: Expr,
    pub run: Run,
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub enum Run {
    One(Operand),
    /// `value` for each item of `source`, which it reads as the variable `item`.
    Each {
        source: Expr,
        item: String,
        value: Expr,
    },
}

impl Segment {
    /// The list that a run of many goes over, empty unless the condition holds.
    pub fn source(&self, source: &Expr) -> Expr {
        if source.ty().item() == Type::Any && self.condition.as_bool().is_none() {
            // A conditional would have to convert the items to one type.
            For::list("entry", source.clone(), Expr::bound("entry", Type::Any)).only_if(self.condition.clone()).into()
        } else {
            self.condition.clone().choose(source.clone(), Expr::list([]))
        }
    }
}

/// The item of a run of many, in the turn of a loop over its source.
pub fn item_in(each: &Loop, item: &str, value: &Expr) -> Operand {
    Operand::Lowered(value.clone().substitute(&Reference::Bound(item.to_owned()), &each.value))
}

impl Scope<'_> {
    /// The runs of a list. A map counts as a list of itself.
    pub fn segments(&mut self, given: &Given) -> Vec<Segment> {
        let mut segments = Vec::new();
        if matches!(given.schema.map(|schema| &schema.shape), Some(Shape::Map(_))) {
            self.add_item(&given.value, Expr::bool(true), &mut segments);
        } else {
            self.give_shape(given);
            self.add_list(&given.value, Expr::bool(true), &mut segments);
        }
        segments.retain(|segment| segment.condition.as_bool() != Some(false));
        if let Some(first) = segments.first_mut() {
            first.comments.splice(0..0, given.comments.clone());
        }
        segments
    }

    fn add_branches(&mut self, arguments: &[Expr], outer: &Expr, mut add: impl FnMut(&mut Self, &Operand, Expr)) {
        let Some((condition, branches)) = arguments.split_first() else { return };
        let condition = self.expression(condition);
        for (guard, branch) in [condition.clone(), condition.negated()].into_iter().zip(branches) {
            add(self, &Operand::Written(branch.clone()), outer.clone().and(guard));
        }
    }

    fn add_list(&mut self, list: &Operand, condition: Expr, segments: &mut Vec<Segment>) {
        if let Operand::Written(written) = list {
            let each_written = |items: &[Expr]| items.iter().cloned().map(Operand::Written).collect::<Vec<_>>();
            match &written.kind {
                ExprKind::List(items) => {
                    return each_written(items)
                        .iter()
                        .for_each(|item| self.add_item(item, condition.clone(), segments));
                }
                ExprKind::Heat(HeatFunction::If, arguments) => {
                    return self.add_branches(arguments, &condition, |scope, list, guard| {
                        scope.add_list(list, guard, segments)
                    });
                }
                ExprKind::Heat(HeatFunction::ListConcat, arguments) => {
                    if let Some(lists) = arguments.first().and_then(Expr::as_list) {
                        return each_written(lists)
                            .iter()
                            .for_each(|list| self.add_list(list, condition.clone(), segments));
                    }
                }
                _ => {}
            }
        }
        let list = self.guarded(condition.clone(), |scope| scope.operand(list));
        if let Some((test, then, otherwise)) = functions::branches(&list) {
            self.add_list(&Operand::Lowered(then), condition.clone().and(test.clone()), segments);
            return self.add_list(&Operand::Lowered(otherwise), condition.and(test.negated()), segments);
        }
        let run = match list.kind {
            ExprKind::Null | ExprKind::Gap => return,
            ExprKind::List(items) => {
                return items
                    .into_iter()
                    .for_each(|item| self.add_item(&Operand::Lowered(item), condition.clone(), segments));
            }
            ExprKind::Call(Function::Concat, lists) => {
                return lists
                    .into_iter()
                    .for_each(|list| self.add_list(&Operand::Lowered(list), condition.clone(), segments));
            }
            ExprKind::For(each) if each.index.is_none() && each.key.is_none() && each.filter.is_none() => {
                Run::Each { source: each.source, item: each.item, value: each.value }
            }
            _ => {
                let item = self.variable("item");
                let value = Expr::bound(&item, list.ty().item());
                let is_input = matches!(list.as_reference(), Some(Reference::Input(_)));
                let name = format!("{}_items", self.frame.label);
                let list = if list.as_reference().is_some() {
                    list
                } else {
                    self.guarded(condition.clone(), |scope| scope.share(&name, list))
                };
                let source = if is_input { list } else { list.or_else(Expr::list([])) };
                Run::Each { source, item, value }
            }
        };
        segments.push(Segment { condition, run, comments: Comments::new() });
    }

    fn add_item(&mut self, item: &Operand, condition: Expr, segments: &mut Vec<Segment>) {
        let (Operand::Written(expr) | Operand::Lowered(expr)) = item;
        let comments = expr.comments.clone();
        match (&expr.kind, item) {
            (ExprKind::Null, _) => {}
            (ExprKind::Heat(HeatFunction::If, arguments), Operand::Written(_)) => {
                self.add_branches(arguments, &condition, |scope, item, guard| scope.add_item(item, guard, segments));
            }
            (ExprKind::Map(_), _) => segments.push(Segment { condition, run: Run::One(item.clone()), comments }),
            _ => {
                let value = self.guarded(condition.clone(), |scope| scope.operand(item));
                let is_ever_empty = self.known_values(&value).iter().any(|known| match known {
                    Value::Map(entries) => entries.is_empty(),
                    other => *other == Value::Null,
                });
                let size = value.clone().through(Function::Length).try_or(Expr::integer(0));
                let condition = if is_ever_empty { condition.and(size.differs(Expr::integer(0))) } else { condition };
                segments.push(Segment { condition, run: Run::One(Operand::Lowered(value)), comments });
            }
        }
    }

    /// One block for each map that `given` holds. `fill` takes what it can of a map's fields, and the rest is reported.
    pub fn blocks(
        &mut self,
        name: &str,
        given: &Given,
        mut fill: impl FnMut(&mut Self, &mut Properties) -> Body,
    ) -> Vec<BodyItem> {
        let segments = self.segments(given);
        segments.iter().map(|segment| self.block(name, segment, given.fields(), &mut fill)).collect()
    }

    pub fn block(
        &mut self,
        name: &str,
        segment: &Segment,
        schema: Option<&'static schema::Properties>,
        fill: impl FnOnce(&mut Self, &mut Properties) -> Body,
    ) -> BodyItem {
        let (for_each, body) = self.within(name, segment, |scope, map| {
            let mut fields = Properties::new(scope, map, schema);
            let body = fill(scope, &mut fields);
            fields.finish(scope);
            body
        });
        let dynamic = for_each.map(|for_each| Box::new(Dynamic { iterator: name.to_owned(), for_each }));
        BodyItem::Block(Block { dynamic, comments: segment.comments.clone(), ..Block::new(name, body) })
    }

    /// Does `work` on the item in hand of a block for `segment`, and gives that block's `for_each` if it needs one.
    pub fn within<T>(
        &mut self,
        name: &str,
        segment: &Segment,
        work: impl FnOnce(&mut Self, &Operand) -> T,
    ) -> (Option<Expr>, T) {
        match &segment.run {
            Run::One(item) => {
                let once = segment.condition.clone().choose(Expr::list([Expr::integer(1)]), Expr::list([]));
                let result = self.guarded(segment.condition.clone(), |scope| work(scope, item));
                (segment.condition.as_bool().is_none().then_some(once), result)
            }
            Run::Each { source, item, value } => {
                let each = Loop::dynamic(name, segment.source(source));
                let item = item_in(&each, item, value);
                (Some(each.source.clone()), self.looping(each, |scope| work(scope, &item)))
            }
        }
    }

    /// A `json` parameter whose only use is as this list takes the list's type, which then settles absent fields.
    fn give_shape(&mut self, given: &Given) -> Option<()> {
        let Operand::Written(Expr { kind: ExprKind::Heat(HeatFunction::GetParam, path), .. }) = &given.value else {
            return None;
        };
        let [name] = path.as_slice() else { return None };
        let name = name.as_text()?;
        let parameter = self.template.parameters.get(name).filter(|parameter| parameter.kind == ParameterType::Json)?;
        let input = self.inputs.value(name)?;
        let field = |(name, property): (&&str, &schema::Property)| {
            let is_scalar = matches!(property.shape, Shape::Text | Shape::Integer | Shape::Number | Shape::Bool);
            let ty = type_of(&property.shape);
            let field = match &property.default {
                _ if property.required => Field { ty, presence: Presence::Required },
                Some(default) => Field { ty, presence: Presence::Optional(default.clone()) },
                None => Field { ty: ty.or_null(), presence: Presence::Optional(Value::Null) },
            };
            (is_scalar && property.replaced_by.is_none()).then(|| ((*name).to_owned(), field))
        };
        let fields: Rc<IndexMap<_, _>> = Rc::new(given.fields()?.iter().map(field).collect::<Option<_>>()?);
        let is_list = |value: &Value| matches!(value, Value::List(_) | Value::Unknown);
        let fits =
            self.known_values(&input).iter().chain(parameter.default.iter().map(|default| &default.value)).all(is_list);
        if !fits || !parameter.constraints.is_empty() || self.uses_of(name) != 1 {
            return None;
        }
        self.known.convert(input.as_reference()?, |list| {
            let Value::List(items) = list else { return };
            for item in items {
                let Value::Map(entries) = item else { continue };
                for (name, field) in fields.iter() {
                    let entry = entries.entry(name.clone()).or_insert(Value::Null);
                    if let (Value::Null, Presence::Optional(default)) = (&entry, &field.presence) {
                        *entry = default.clone();
                    }
                }
            }
        });
        self.inputs.reshape(name, Type::list(Type::Object(fields)));
        Some(())
    }

    fn uses_of(&self, parameter: &str) -> usize {
        let template = self.template;
        let resources = template.resources.values().flat_map(|resource| {
            let definition = &resource.definition;
            std::iter::once(&definition.properties).chain(&definition.metadata).chain(&resource.condition)
        });
        let outputs =
            template.outputs.values().flat_map(|output| std::iter::once(&output.value).chain(&output.condition));
        let exprs = resources.chain(outputs).chain(template.conditions.values().map(|condition| &condition.value));
        exprs.flat_map(|expr| named_by(expr, &[HeatFunction::GetParam])).filter(|name| *name == parameter).count()
    }
}
