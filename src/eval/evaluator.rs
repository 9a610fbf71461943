//! Walks an expression: decides which parts are evaluated, and hands their values to the operations.

use indexmap::IndexMap;

use super::stop::{Outcome, Stop};
use super::terraform::{self, convert, operators};
use super::{Failure, Scope, heat, limits};
use crate::diagnostics::Code;
use crate::model::{BinaryOp, Entry, Expr, ExprKind, For, Function, HeatFunction, Reference, Value};

type Evaluated<T = Value> = Result<T, Failure>;

/// Lets `?` pass on both the failure of a part, which has its place, and the stop of the operation in hand.
enum Exit {
    Part(Failure),
    Here(Stop),
}

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Self {
        Self::Part(failure)
    }
}

impl From<Stop> for Exit {
    fn from(stop: Stop) -> Self {
        Self::Here(stop)
    }
}

type Step<T = Value> = Result<T, Exit>;

/// What becomes of an item or an entry, which an `if` with two arguments can remove.
enum Slot {
    Filled(Value),
    Removed,
    Undecided,
}

pub struct Evaluator<'a> {
    scope: &'a dyn Scope,
    /// Innermost last.
    variables: Vec<(Reference, Value)>,
    budget: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope) -> Self {
        Self { scope, variables: Vec::new(), budget: limits::BUDGET }
    }

    pub fn value(&mut self, expr: &Expr) -> Evaluated {
        let step = self.step(expr).and_then(|value| Ok(self.charge(value)?));
        settle(step, expr)
    }

    fn charge(&mut self, value: Value) -> Outcome {
        self.budget = self.budget.checked_sub(limits::size(&value)?).ok_or(Stop::TooLarge)?;
        Ok(value)
    }

    fn step(&mut self, expr: &Expr) -> Step {
        Ok(match &expr.kind {
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(number) => Value::Number(*number),
            ExprKind::Text(text) => Value::Text(text.clone()),
            ExprKind::File(file) => Value::Text(file.content.clone()),
            ExprKind::Gap | ExprKind::ProviderCall(_) => Value::Unknown,
            ExprKind::List(items) => Value::List(self.items(items)?),
            ExprKind::Map(entries) => self.map(entries)?,
            ExprKind::Template(parts) => operators::template(&self.values(parts)?)?,
            ExprKind::TemplateFile(file) => {
                let variables = file.variables.iter();
                let variables = variables.map(|(name, value)| Ok((Reference::Bound(name.clone()), self.value(value)?)));
                let variables = variables.collect::<Evaluated<Vec<_>>>()?;
                self.with(variables, |evaluator| evaluator.value(&file.template))?
            }
            ExprKind::Reference(reference) => match self.variables.iter().rfind(|(name, _)| name == reference) {
                Some((_, value)) => value.clone(),
                None => self.scope.reference(reference),
            },
            ExprKind::Attribute(base, name) => operators::attribute(&self.value(base)?, name)?,
            ExprKind::Index(base, key) => operators::index(&self.value(base)?, &self.value(key)?)?,
            ExprKind::Splat(source, each) => self.splat(source, each)?,
            ExprKind::Call(Function::Try, attempts) => self.first_success(attempts)?,
            ExprKind::Call(Function::Can, attempts) => match self.first_success(attempts) {
                Err(Exit::Here(Stop::Fault { .. })) => Value::Bool(false),
                other => other.map(|_| Value::Bool(true))?,
            },
            ExprKind::Call(function, arguments) => terraform::call(*function, &self.values(arguments)?)?,
            ExprKind::SpreadCall(function, arguments) => {
                let mut arguments = self.values(arguments)?;
                let rest = arguments.pop().ok_or_else(Stop::argument_count)?;
                arguments.extend_from_slice(convert::list(&rest)?);
                terraform::call(*function, &arguments)?
            }
            ExprKind::Heat(function, arguments) => self.heat(*function, arguments, expr)?,
            ExprKind::Unary(op, operand) => operators::unary(*op, &self.value(operand)?)?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right)?,
            ExprKind::Conditional(test, then, otherwise) => self.conditional(test, then, otherwise)?,
            ExprKind::For(each) => self.comprehension(each)?,
        })
    }

    fn values(&mut self, exprs: &[Expr]) -> Evaluated<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn with<T>(&mut self, variables: Vec<(Reference, Value)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let result = work(self);
        self.variables.truncate(outer);
        result
    }

    /// The value, or nothing if it fails. A limit is ours and not the language's, so nothing catches it.
    fn attempt(&mut self, expr: &Expr) -> Evaluated<Option<Value>> {
        match self.value(expr) {
            Err(failure) if failure.code == Code::Limit => Err(failure),
            other => Ok(other.ok()),
        }
    }

    fn slot(&mut self, expr: &Expr) -> Evaluated<Slot> {
        let ExprKind::Heat(HeatFunction::If, arguments) = &expr.kind else { return self.value(expr).map(Slot::Filled) };
        let Some((test, branches)) = arguments.split_first() else { return Ok(Slot::Removed) };
        match self.holds(test)? {
            Some(holds) => branches.get(usize::from(!holds)).map_or(Ok(Slot::Removed), |taken| self.slot(taken)),
            _ if may_be_removed(expr) => Ok(Slot::Undecided),
            _ => Ok(Slot::Filled(Value::Unknown)),
        }
    }

    /// The values that remain, each with its owner.
    fn remaining<'e, T>(&mut self, owners: &'e [T], expr: fn(&T) -> &Expr) -> Step<Vec<(&'e T, Value)>> {
        let slots = owners.iter().map(|owner| self.slot(expr(owner))).collect::<Evaluated<Vec<_>>>()?;
        let remaining = owners.iter().zip(slots).filter_map(|(owner, slot)| match slot {
            Slot::Filled(value) => Some(Ok((owner, value))),
            Slot::Removed => None,
            Slot::Undecided => Some(Err(Stop::Unknown.into())),
        });
        remaining.collect()
    }

    fn items(&mut self, items: &[Expr]) -> Step<Vec<Value>> {
        Ok(self.remaining(items, |item| item)?.into_iter().map(|(_, value)| value).collect())
    }

    fn map(&mut self, entries: &[Entry]) -> Step {
        let mut map = IndexMap::new();
        for (entry, value) in self.remaining(entries, |entry| &entry.value)? {
            map.insert(convert::text(&self.value(&entry.key)?)?, value);
        }
        Ok(Value::Map(map))
    }

    pub fn holds(&mut self, condition: &Expr) -> Evaluated<Option<bool>> {
        match self.condition(condition) {
            Ok(holds) => Ok(Some(holds)),
            Err(Exit::Part(failure)) => Err(failure),
            Err(Exit::Here(stop)) => stop.settle("condition", condition).map(|_| None),
        }
    }

    /// Heat takes text for the name of a condition, and null for true.
    fn condition(&mut self, expr: &Expr) -> Step<bool> {
        let value = match self.value(expr)? {
            name @ Value::Text(_) => self.scope.heat_reference(HeatFunction::Condition, &[name], expr.span)?,
            other => other,
        };
        match value {
            Value::Bool(holds) => Ok(holds),
            Value::Null => Ok(true),
            other => Err(Stop::needs("a condition", &other, "compare the value with `equals`").into()),
        }
    }

    fn heat(&mut self, function: HeatFunction, arguments: &[Expr], expr: &Expr) -> Step {
        use HeatFunction as F;
        Ok(match (function, arguments) {
            (F::If, _) => match self.slot(expr)? {
                Slot::Filled(value) => value,
                Slot::Removed => Value::Null,
                Slot::Undecided => Value::Unknown,
            },
            (F::Not, [condition]) => Value::Bool(!self.condition(condition)?),
            (F::And | F::Or, _) => self.connective(arguments, function == F::Or)?,
            (F::GetParam, _) => {
                let arguments = self.items(arguments)?;
                let (name, path) = arguments.split_at_checked(1).ok_or_else(Stop::argument_count)?;
                heat::parameter_path(self.scope.heat_reference(function, name, expr.span)?, path)
            }
            (F::GetResource | F::GetAttr | F::Condition | F::ResourceFacade, _) => {
                let arguments = self.items(arguments)?;
                self.scope.heat_reference(function, &arguments, expr.span)?
            }
            (F::StrSplit, _) => heat::call(function, &self.items(arguments)?)?,
            _ => heat::call(function, &self.values(arguments)?)?,
        })
    }

    /// `and` or `or`, which one condition with the `decisive` value settles.
    fn connective(&mut self, conditions: &[Expr], decisive: bool) -> Step {
        let mut result = Value::Bool(!decisive);
        for condition in conditions {
            match self.condition(condition) {
                Ok(holds) if holds == decisive => return Ok(Value::Bool(decisive)),
                Ok(_) => {}
                Err(Exit::Here(Stop::Unknown)) => result = Value::Unknown,
                Err(exit) => return Err(exit),
            }
        }
        Ok(result)
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Step {
        let left = self.value(left)?;
        if matches!((op, &left), (BinaryOp::And, Value::Bool(false)) | (BinaryOp::Or, Value::Bool(true))) {
            return Ok(left);
        }
        let right = match (op, &left) {
            (BinaryOp::And | BinaryOp::Or, Value::Unknown) => self.attempt(right)?.ok_or(Stop::Unknown)?,
            _ => self.value(right)?,
        };
        Ok(operators::binary(op, &left, &right)?)
    }

    /// The branch that is not taken cannot fail, but has a say in the type of the result.
    fn conditional(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Step {
        let (taken, other) = if convert::boolean(&self.value(test)?)? { (then, otherwise) } else { (otherwise, then) };
        let mut value = self.value(taken)?;
        let mut other = match self.attempt(other)? {
            None | Some(Value::Unknown | Value::Null) if other.ty().non_null().is_text() => Value::from(""),
            other => other.unwrap_or(Value::Null),
        };
        convert::unify(vec![&mut value, &mut other])?;
        Ok(value)
    }

    fn first_success(&mut self, attempts: &[Expr]) -> Step {
        for expr in attempts {
            match self.attempt(expr)? {
                Some(value) if value.is_known() => return Ok(value),
                Some(_) => return Err(Stop::Unknown.into()),
                None => {}
            }
        }
        Err(Stop::fault("has no argument that succeeds", "end the arguments with a fallback").into())
    }

    fn splat(&mut self, source: &Expr, each: &Expr) -> Step {
        let items = match self.value(source)? {
            Value::Unknown => return Ok(Value::Unknown),
            Value::Null => Vec::new(),
            Value::List(items) => items,
            single => vec![single],
        };
        let apply = |item| self.with(vec![(Reference::SplatItem, item)], |evaluator| evaluator.value(each));
        Ok(Value::List(items.into_iter().map(apply).collect::<Evaluated<_>>()?))
    }

    fn comprehension(&mut self, each: &For) -> Step {
        let is_set = matches!(each.source.kind, ExprKind::Call(Function::ToSet, _));
        let mut rows = Vec::new();
        for (index, item) in operators::elements(self.value(&each.source)?)? {
            let index = each.index.clone().map(|name| (name, if is_set { item.clone() } else { index }));
            let variables = index.into_iter().chain([(each.item.clone(), item)]);
            let variables = variables.map(|(name, value)| (Reference::Bound(name), value)).collect();
            rows.extend(self.with(variables, |evaluator| evaluator.row(each))?);
        }
        Ok(match each.key {
            None => Value::List(rows.into_iter().map(|(_, value)| value).collect()),
            Some(_) if each.grouped => operators::grouped(rows)?,
            Some(_) => operators::keyed(rows)?,
        })
    }

    /// The key, or null, and the value for one item, unless the filter drops it.
    fn row(&mut self, each: &For) -> Step<Option<(Value, Value)>> {
        if let Some(filter) = &each.filter
            && !convert::boolean(&self.value(filter)?)?
        {
            return Ok(None);
        }
        let key = each.key.as_ref().map_or(Ok(Value::Null), |key| self.value(key))?;
        Ok(Some((key, self.value(&each.value)?)))
    }
}

/// Whether the expression is an `if` that can remove the item or the entry that it stands in.
pub fn may_be_removed(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Heat(HeatFunction::If, arguments) => {
            arguments.len() < 3 || arguments.iter().skip(1).any(may_be_removed)
        }
        _ => false,
    }
}

fn settle(step: Step, expr: &Expr) -> Evaluated {
    step.or_else(|exit| match exit {
        Exit::Part(failure) => Err(failure),
        Exit::Here(stop) => stop.settle(&operation(expr), expr),
    })
}

/// What messages call the operation at the root of an expression.
fn operation(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Call(function, _) | ExprKind::SpreadCall(function, _) => function.name().to_owned(),
        ExprKind::Heat(function, _) => heat::name(*function).to_owned(),
        ExprKind::Attribute(_, name) => format!(".{name}"),
        ExprKind::Index(..) => "[...]".to_owned(),
        ExprKind::Map(_) => "{...}".to_owned(),
        ExprKind::Template(_) => "${...}".to_owned(),
        ExprKind::Conditional(..) => "? :".to_owned(),
        ExprKind::For(_) => "for".to_owned(),
        _ => "the operator".to_owned(),
    }
}
