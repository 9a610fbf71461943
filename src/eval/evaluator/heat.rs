//! The parts of Heat's language that do not evaluate all their arguments, and the bridge to its functions on plain data.

use super::{Evaluated, Evaluator, Exit, Failed, Mode, Step};
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Data, Op, Val};
use crate::eval::{heat, limits, operators};
use crate::model::{BinaryOp, Expr, ExprKind, HeatFunction, Type, UnaryOp, Value};

/// What becomes of an item or an entry, which an `if` with two arguments can remove.
pub enum Slot {
    Filled(Val),
    Removed,
    Undecided(Val),
}

impl Slot {
    pub fn is_decided(&self) -> bool {
        !matches!(self, Self::Undecided(_))
    }

    pub fn into_value(self) -> Option<Val> {
        match self {
            Self::Filled(value) | Self::Undecided(value) => Some(value),
            Self::Removed => None,
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn slots<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) -> Evaluated<Vec<Slot>> {
        exprs.map(|expr| self.slot(expr)).collect()
    }

    fn slot(&mut self, expr: &Expr) -> Evaluated<Slot> {
        let ExprKind::Heat(HeatFunction::If, arguments) = &expr.kind else { return self.value(expr).map(Slot::Filled) };
        let Some((test, branches)) = arguments.split_first() else { return Ok(Slot::Removed) };
        let test = self.condition(test)?;
        if let Some(holds) = test.as_bool() {
            return branches.get(usize::from(!holds)).map_or(Ok(Slot::Removed), |taken| self.slot(taken));
        }
        let branches = match self.mode {
            Mode::Plain => Vec::new(),
            Mode::Typed => branches.iter().map(|branch| self.tentative(branch)).collect::<Evaluated<_>>()?,
        };
        Ok(match branches.as_slice() {
            _ if may_be_removed(expr) => {
                Slot::Undecided(Val::derived(Op::Heat(HeatFunction::If), [test].into_iter().chain(branches), Type::Any))
            }
            [then, otherwise] => Slot::Filled(operators::undecided(&test, then, otherwise, Type::Any)),
            _ => Slot::Filled(Val::anonymous(&Type::Any)),
        })
    }

    /// A tuple of the items that remain, which is unknown if it is not known which do.
    pub(super) fn items(&mut self, items: &[Expr]) -> Step {
        let slots = self.slots(items.iter())?;
        let is_decided = slots.iter().all(Slot::is_decided);
        let items = slots.into_iter().filter_map(Slot::into_value);
        Ok(if is_decided { Val::tuple(items) } else { Val::derived(Op::Heat(HeatFunction::Filter), items, Type::Any) })
    }

    /// A boolean, or an unknown. Heat takes text for the name of a condition, and null for true.
    pub fn condition(&mut self, expr: &Expr) -> Evaluated {
        match self.verdict(expr).map_err(|exit| exit.located("condition", expr)) {
            Ok(verdict) => Ok(verdict),
            Err(Exit::Part(failed)) => Err(failed),
            Err(Exit::Here(_)) => Ok(Val::anonymous(&Type::Bool)),
        }
    }

    fn verdict(&mut self, expr: &Expr) -> Step {
        let mut value = self.value(expr)?;
        if value.as_text().is_some() {
            value = self.scope.heat_lookup(HeatFunction::Condition, &[value], expr.span).map_err(Failed::from)?;
        }
        match value.data() {
            Data::Bool(_) | Data::Unknown(_) => Ok(value.retyped(Type::Bool)),
            Data::Null(_) => Ok(true.into()),
            _ => Err(Stop::needs("a condition", &value.to_plain(), "compare the value with `equals`").into()),
        }
    }

    pub(super) fn heat(&mut self, function: HeatFunction, arguments: &[Expr], expr: &Expr) -> Step {
        self.heat_calls += 1;
        let step = self.heat_step(function, arguments, expr);
        self.heat_calls -= 1;
        step
    }

    fn heat_step(&mut self, function: HeatFunction, arguments: &[Expr], expr: &Expr) -> Step {
        use HeatFunction as F;
        let arguments = match (function, arguments) {
            (F::If, _) => return Ok(self.slot(expr)?.into_value().unwrap_or_else(Val::null)),
            (F::Not, [condition]) => return Ok(operators::unary(UnaryOp::Not, &self.verdict(condition)?)?),
            (F::And, _) => return self.all_or_any(BinaryOp::And, arguments),
            (F::Or, _) => return self.all_or_any(BinaryOp::Or, arguments),
            (F::GetParam | F::GetResource | F::GetAttr | F::Condition | F::ResourceFacade | F::StrSplit, _) => {
                self.items(arguments)?
            }
            _ => Val::tuple(self.values(arguments)?),
        };
        let Some(arguments) = arguments.as_items() else {
            return Ok(Val::derived(Op::Heat(function), [arguments], Type::Any));
        };
        let lookup = |arguments| self.scope.heat_lookup(function, arguments, expr.span).map_err(Failed::from);
        match (function, arguments) {
            (F::GetParam, []) => Err(Stop::argument_count().into()),
            (F::GetParam, [name, path @ ..]) if !path.is_empty() => {
                let operands = [&[lookup(std::slice::from_ref(name))?], path].concat();
                self.on_plain_data(function, &operands, |mut values| {
                    Ok(heat::parameter_path(values.remove(0), &values))
                })
            }
            (F::GetParam | F::GetResource | F::GetAttr | F::Condition | F::ResourceFacade, _) => Ok(lookup(arguments)?),
            _ => self.on_plain_data(function, arguments, |values| heat::call(function, &values)),
        }
    }

    fn on_plain_data(
        &mut self,
        function: HeatFunction,
        operands: &[Val],
        apply: impl FnOnce(Vec<Value>) -> Outcome,
    ) -> Step {
        let result = match apply(operands.iter().map(Val::to_plain).collect()) {
            Err(Stop::Unknown) => Value::Unknown,
            result => result?,
        };
        self.spend(limits::size(&result)?)?;
        let whole = Val::derived(Op::Heat(function), operands.iter().cloned(), Type::Any);
        Ok(Val::from_plain_within(&result, &whole).sensitive_if(whole.is_sensitive()))
    }

    /// `and` or `or`, which stops at the first condition that settles it.
    fn all_or_any(&mut self, op: BinaryOp, conditions: &[Expr]) -> Step {
        let decisive = op == BinaryOp::Or;
        let mut result = Val::from(!decisive);
        for condition in conditions {
            result = operators::binary(op, &result, &self.verdict(condition)?)?;
            if result.as_bool() == Some(decisive) {
                break;
            }
        }
        Ok(result)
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
