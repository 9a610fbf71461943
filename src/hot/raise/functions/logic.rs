//! Booleans in the functions of the `conditions` section.

use super::facts::{Kind, kind, only_argument};
use super::{Place, Raiser, Settled};
use crate::eval::{self, NoScope};
use crate::model::{BinaryOp as Op, Expr, ExprKind, Function as F, HeatFunction as Heat, UnaryOp, Value};

pub fn has_yaql(raised: &Expr) -> bool {
    raised.descendants().any(|part| matches!(part.kind, ExprKind::Heat(Heat::Yaql, _)))
}

/// Whether a condition may hold this.
pub fn fits_condition(raised: &Expr) -> bool {
    use Heat::{And, Condition, Contains, Equals, GetParam, Not, Or, Yaql};
    raised.descendants().all(|part| match part.kind {
        ExprKind::Heat(function, _) => {
            matches!(function, GetParam | Condition | Equals | Not | And | Or | Contains | Yaql)
        }
        ExprKind::Gap => false,
        _ => true,
    })
}

fn not(condition: Expr) -> Expr {
    match (condition.as_bool(), &condition.kind) {
        (Some(holds), _) => Expr::bool(!holds),
        (_, ExprKind::Heat(Heat::Not, inner)) => inner.first().cloned().unwrap_or(condition),
        _ => Expr::heat(Heat::Not, [condition]),
    }
}

/// `and` or `or` of two conditions.
fn joined(function: Heat, left: Expr, right: Expr) -> Expr {
    let decisive = function == Heat::Or;
    match (left.as_bool(), right.as_bool(), left.kind.clone()) {
        (Some(known), ..) => {
            if known == decisive {
                left
            } else {
                right
            }
        }
        (_, Some(known), _) => {
            if known == decisive {
                right
            } else {
                left
            }
        }
        (.., ExprKind::Heat(inner, earlier)) if inner == function => {
            Expr::heat(function, earlier.into_iter().chain([right]))
        }
        _ => Expr::heat(function, [left, right]),
    }
}

impl Raiser<'_> {
    pub fn condition(&mut self, expr: &Expr) -> Option<Expr> {
        let outer = std::mem::replace(&mut self.place, Place::Condition);
        let condition = self.attempt(|this| this.test(expr));
        self.place = outer;
        Some(condition?.at(expr.span.or(self.span)))
    }

    fn test(&mut self, expr: &Expr) -> Option<Expr> {
        self.deeper(|this| this.outermost_test(expr))
    }

    fn outermost_test(&mut self, expr: &Expr) -> Option<Expr> {
        let model = match self.settled(expr)? {
            Settled::Model(model) => model,
            Settled::Raised(raised) => match raised.as_text() {
                Some(text) => return Some(Expr::bool(text == "true" || text == "1")),
                None if kind(expr) == Kind::Bool => return as_condition(raised, |branch| branch.as_bool()),
                None => expr.clone(),
            },
        };
        if kind(&model) != Kind::Bool {
            return self.yaql(&model.through(F::ToBool));
        }
        self.attempt(|this| this.plain_test(&model)).or_else(|| self.yaql(&model))
    }

    fn plain_test(&mut self, model: &Expr) -> Option<Expr> {
        // Heat evaluates every operand, and yaql may fail on what an earlier one rules out.
        let later = |this: &mut Self, operand: &Expr| this.test(operand).filter(|raised| !has_yaql(raised));
        Some(match &model.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => not(self.test(inner)?),
            ExprKind::Binary(op @ (Op::And | Op::Or), left, right) => {
                joined(if *op == Op::And { Heat::And } else { Heat::Or }, self.test(left)?, later(self, right)?)
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let (test, then, otherwise) = (self.test(test)?, later(self, then)?, later(self, otherwise)?);
                match (then.as_bool(), otherwise.as_bool()) {
                    (Some(true), _) => joined(Heat::Or, test, otherwise),
                    (_, Some(true)) => joined(Heat::Or, not(test), then),
                    _ => {
                        joined(Heat::Or, joined(Heat::And, test.clone(), then), joined(Heat::And, not(test), otherwise))
                    }
                }
            }
            ExprKind::Binary(op, left, right) => {
                self.switched(*op, left, right).or_else(|| self.comparison(*op, left, right))?
            }
            ExprKind::Call(F::Contains | F::StrContains, given) => {
                let [sequence, value] = given.as_slice() else { return None };
                let wanted =
                    if model.kind == ExprKind::Call(F::Contains, given.clone()) { Kind::List } else { Kind::Text };
                let is_plain =
                    kind(value) == Kind::Text || wanted == Kind::List && kind(value) == Kind::of(&sequence.ty().item());
                (kind(sequence) == wanted && is_plain).then_some(())?;
                Expr::heat(Heat::Contains, [self.operand(value)?, self.operand(sequence)?])
            }
            _ => self.datum(model)?,
        })
    }

    /// A comparison with a number that the context supplies as a choice, such as the length of a resource.
    fn switched(&mut self, op: Op, left: &Expr, right: &Expr) -> Option<Expr> {
        let supplied = self.supplied(left).filter(|raised| matches!(raised.kind, ExprKind::Heat(Heat::If, _)))?;
        let right = self.constant(right)?;
        as_condition(supplied, |branch| {
            let compared = Expr::from(branch.literal()?).binary(op, right.clone());
            if let Value::Bool(holds) = eval::evaluate(&compared, &NoScope).ok()? { Some(holds) } else { None }
        })
    }

    fn comparison(&mut self, op: Op, left: &Expr, right: &Expr) -> Option<Expr> {
        let json = |side| only_argument(F::JsonEncode, side);
        let measured = only_argument(F::Length, left).and_then(|measured| Some((measured, empty(kind(measured))?)));
        let (left, right, are_equal) = match (measured, op, right.as_integer()) {
            (Some((measured, empty)), Op::Equal | Op::LessOrEqual, Some(0))
            | (Some((measured, empty)), Op::Less, Some(1)) => (measured, empty, true),
            (Some((measured, empty)), Op::NotEqual | Op::Greater, Some(0))
            | (Some((measured, empty)), Op::GreaterOrEqual, Some(1)) => (measured, empty, false),
            (_, Op::Equal | Op::NotEqual, _) => match json(left).zip(json(right)) {
                Some((left, right)) => (left, right.clone(), op == Op::Equal),
                None if compare_alike(left, right) => (left, right.clone(), op == Op::Equal),
                None => return None,
            },
            _ => return None,
        };
        let equals = Expr::heat(Heat::Equals, [self.operand(left)?, self.operand(&right)?]);
        // One expression reads better than yaql inside `equals`.
        (!has_yaql(&equals)).then(|| if are_equal { equals } else { not(equals) })
    }

    /// A value inside a condition.
    fn operand(&mut self, expr: &Expr) -> Option<Expr> {
        match self.settled(expr)? {
            Settled::Raised(raised) => Some(raised).filter(fits_condition),
            Settled::Model(model) => self.datum(&model).or_else(|| self.constant(&model)).or_else(|| self.yaql(&model)),
        }
    }

    /// What a condition can hold without yaql: a path into a parameter, or a list.
    pub fn datum(&mut self, model: &Expr) -> Option<Expr> {
        match &model.kind {
            ExprKind::List(items) => {
                Some(Expr::list(items.iter().map(|item| self.operand(item)).collect::<Option<Vec<_>>>()?))
            }
            ExprKind::Map(_) => self.constant(model),
            _ => self.path(model, Self::operand).filter(fits_condition),
        }
    }
}

/// A supplied boolean, or a supplied choice of which `holds` judges each branch.
fn as_condition(raised: Expr, holds: impl Fn(&Expr) -> Option<bool>) -> Option<Expr> {
    match &raised.kind {
        ExprKind::Heat(Heat::If, given) => match given.as_slice() {
            [test, then, otherwise] => Some(match (holds(then)?, holds(otherwise)?) {
                (true, false) => test.clone(),
                (false, true) => not(test.clone()),
                (same, _) => Expr::bool(same),
            }),
            _ => None,
        },
        _ => Some(raised).filter(fits_condition),
    }
}

fn empty(kind: Kind) -> Option<Expr> {
    match kind {
        Kind::Text => Some(Expr::text("")),
        Kind::List => Some(Expr::list([])),
        Kind::Map => Some(Expr::object::<&str>([])),
        Kind::Number | Kind::Bool | Kind::Unknown => None,
    }
}

/// Whether Python's `==` is Terraform's, in which true is not 1 and a list equals no tuple.
pub fn compare_alike(left: &Expr, right: &Expr) -> bool {
    let is_no_bit = |side: &Expr| matches!(side.kind, ExprKind::Number(_)) && !matches!(side.as_integer(), Some(0 | 1));
    let is_plain = |side: &Expr| side.is_null() || kind(side) == Kind::Text || is_no_bit(side);
    is_plain(left) || is_plain(right) || kind(left) == kind(right) && matches!(kind(left), Kind::Number | Kind::Bool)
}
