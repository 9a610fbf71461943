//! Terraform's numbers. It reads digits into 512 bits and prints the fewest digits that give those bits again, so
//! decimals of up to 150 digits are exact. Counts have 64 bits, and a result has the precision of its wider operand.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive};

use super::wide::{Digits, Wide};
use crate::eval::stop::{Outcome, Stop};
use crate::model::{BinaryOp, Number};

const FULL: u32 = 512;
/// The largest power of two in a number, about ten to the power of 12,000.
const LARGEST_SCALE: u64 = 40_000;

#[derive(Clone, Debug)]
pub struct Num {
    form: Form,
    precision: u32,
}

#[derive(Clone, Debug)]
enum Form {
    Small(i64),
    /// It equals zero, and prints as `-0`.
    MinusZero,
    /// Any other finite number, with the model's number that it was made of, whose kind Heat must see again.
    Wide(Rc<(Wide, Option<Number>)>),
    /// An infinity, or Heat's "not a number".
    Endless(f64),
}

impl Num {
    /// A length or a position.
    pub fn count(count: i64) -> Self {
        Self { form: Form::Small(count), precision: 64 }
    }

    /// Reads what Terraform converts to a number: `-1.5e3`, `+.5`, `Inf`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_digits(text).map(|number| number.zero_with_minus_if(text.starts_with('-')))
    }

    fn parse_digits(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse() {
            return Some(Self { form: Form::Small(small), precision: FULL });
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let sign = if text.starts_with('-') { -1 } else { 1 };
        if matches!(unsigned, "Inf" | "inf") {
            return Some(Self::from_float(f64::INFINITY * f64::from(sign)));
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        let is_bounded = u64::from(exponent.unsigned_abs()).max(digits.len() as u64) <= LARGEST_SCALE;
        if !is_bounded || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Self::finite(Wide::from_decimal(digits.parse::<BigInt>().ok()? * sign, exponent, FULL), FULL).ok()
    }

    /// The result of a function that Terraform computes in 53 bits.
    pub(in crate::eval) fn from_float(float: f64) -> Self {
        if !float.is_finite() {
            return Self { form: Form::Endless(float), precision: 53 };
        }
        let (mantissa, exponent, sign) = float.integer_decode();
        Self::unchecked(Wide::new(BigInt::from(mantissa) * sign, exponent.into()), 53).zero_with_minus_if(sign < 0)
    }

    fn zero_with_minus_if(self, has_minus: bool) -> Self {
        if has_minus && self.sign().is_eq() { Self { form: Form::MinusZero, ..self } } else { self }
    }

    /// Whether the number prints with a minus, as a zero may.
    pub(in crate::eval) fn has_minus(&self) -> bool {
        matches!(self.form, Form::MinusZero) || self.sign().is_lt()
    }

    pub(in crate::eval) fn from_integer(integer: BigInt) -> Outcome<Self> {
        let precision = u32::try_from(integer.bits()).unwrap_or(u32::MAX).max(64);
        Self::finite(Wide::new(integer, 0), precision)
    }

    fn finite(wide: Wide, precision: u32) -> Outcome<Self> {
        let is_bounded = wide.scale().unsigned_abs() <= LARGEST_SCALE;
        if is_bounded { Ok(Self::unchecked(wide.rounded(precision), precision)) } else { Err(Stop::number_too_large()) }
    }

    fn unchecked(wide: Wide, precision: u32) -> Self {
        let small = (wide.is_whole() && wide.scale() <= 64).then(|| wide.truncated().to_i64()).flatten();
        Self { form: small.map_or_else(|| Form::Wide(Rc::new((wide, None))), Form::Small), precision }
    }

    fn wide(&self) -> Option<Cow<'_, Wide>> {
        match &self.form {
            Form::Small(small) => Some(Cow::Owned(Wide::new((*small).into(), 0))),
            Form::MinusZero => Some(Cow::Owned(Wide::default())),
            Form::Wide(wide) => Some(Cow::Borrowed(&wide.0)),
            Form::Endless(_) => None,
        }
    }

    /// The model's number with the same digits, if there is one.
    pub fn to_plain(&self) -> Option<Number> {
        match &self.form {
            Form::Small(small) => Some(Number::Integer((*small).into())),
            Form::MinusZero => Some(Number::Integer(0)),
            Form::Wide(wide) => wide.1.or_else(|| Number::parse(&self.to_string())),
            Form::Endless(float) => Some(Number::Float(*float)),
        }
    }

    pub fn is_finite(&self) -> bool {
        !matches!(self.form, Form::Endless(_))
    }

    /// The number, if it is whole.
    pub(in crate::eval) fn to_integer(&self) -> Option<BigInt> {
        self.wide().filter(|wide| wide.is_whole()).map(|wide| wide.truncated())
    }

    /// The number, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Form::Small(small) = self.form { Some(small) } else { self.to_integer()?.to_i64() }
    }

    pub fn to_f64(&self) -> f64 {
        match self.form {
            Form::Small(small) => small as f64,
            Form::MinusZero => -0.0,
            Form::Wide(_) => self.scientific(40).parse().unwrap_or(f64::NAN),
            Form::Endless(float) => float,
        }
    }

    /// How the number compares with zero.
    pub fn sign(&self) -> Ordering {
        match &self.form {
            Form::Small(small) => small.cmp(&0),
            Form::MinusZero => Ordering::Equal,
            Form::Wide(wide) => wide.0.sign(),
            Form::Endless(float) => float.total_cmp(&0.0),
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Form::Small(left), Form::Small(right)) = (&self.form, &other.form) {
            return left.cmp(right);
        }
        match (self.wide(), other.wide()) {
            (Some(left), Some(right)) => left.plus(&right.negated()).sign(),
            (None, None) => self.sign().cmp(&other.sign()),
            (None, Some(_)) => self.sign(),
            (Some(_), None) => other.sign().reverse(),
        }
    }

    pub fn negated(&self) -> Self {
        let endless = || Self::from_float(-self.to_f64());
        self.wide()
            .map_or_else(endless, |wide| Self::unchecked(wide.negated(), self.precision))
            .zero_with_minus_if(!self.has_minus())
    }

    /// The nearest whole number on this side of the number.
    pub(in crate::eval) fn whole(&self, side: Ordering) -> Self {
        let Some(wide) = self.wide() else { return self.clone() };
        let step = if wide.sign() == side && !wide.is_whole() { side as i8 } else { 0 };
        Self::unchecked(Wide::new(wide.truncated() + step, 0), self.precision)
    }

    /// The sum, difference, product, quotient or remainder.
    pub(in crate::eval) fn compute(&self, op: BinaryOp, other: &Self) -> Outcome<Self> {
        let has_minus = match op {
            BinaryOp::Multiply | BinaryOp::Divide => self.has_minus() != other.has_minus(),
            BinaryOp::Add => self.has_minus() && other.has_minus(),
            _ => matches!(self.form, Form::MinusZero) && !other.has_minus(),
        };
        self.compute_digits(op, other).map(|result| result.zero_with_minus_if(has_minus))
    }

    fn compute_digits(&self, op: BinaryOp, other: &Self) -> Outcome<Self> {
        let precision = self.precision.max(other.precision);
        if let (Form::Small(left), Form::Small(right), 64..) = (&self.form, &other.form, precision)
            && let Some(small) = match op {
                BinaryOp::Add => left.checked_add(*right),
                BinaryOp::Subtract => left.checked_sub(*right),
                BinaryOp::Multiply => left.checked_mul(*right),
                _ => None,
            }
        {
            return Ok(Self { form: Form::Small(small), precision });
        }
        let is_by_zero = other.sign().is_eq();
        match (op, self.wide().zip(other.wide())) {
            (BinaryOp::Add, Some((left, right))) => Self::finite(left.plus(&right), precision),
            (BinaryOp::Subtract, Some((left, right))) => Self::finite(left.plus(&right.negated()), precision),
            (BinaryOp::Multiply, Some((left, right))) => {
                let product = left.times(&right).rounded(FULL);
                let needed = u32::try_from(product.bits()).unwrap_or(FULL);
                Self::finite(product, precision.max(needed))
            }
            (BinaryOp::Divide, Some((left, right))) if !is_by_zero => {
                Self::finite(left.over(&right, precision), precision)
            }
            (BinaryOp::Remainder, Some(_)) if is_by_zero => Ok(self.clone()),
            (BinaryOp::Remainder, Some((left, right))) => {
                let times = Wide::new(left.over(&right, precision).truncated(), 0).rounded(self.precision);
                Self::finite(left.plus(&right.times(&times).rounded(self.precision).negated()), self.precision)
            }
            _ => self.compute_endless(op, other),
        }
    }

    /// With an infinity, or a zero as the divisor, only signs matter.
    fn compute_endless(&self, op: BinaryOp, other: &Self) -> Outcome<Self> {
        let rough = |number: &Self| {
            if number.is_finite() && number.sign().is_ne() { f64::from(number.sign() as i8) } else { number.to_f64() }
        };
        let (left, right) = (rough(self), rough(other));
        let result = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Divide => left / right,
            _ => left * right,
        };
        match result.is_nan() {
            true => Err(Stop::fault("has no result for these numbers", "avoid dividing zero by zero, and infinities")),
            false => Ok(Self::from_float(result)),
        }
    }

    fn written(&self, write: impl FnOnce(&Wide) -> String) -> String {
        match (self.wide(), self.has_minus()) {
            (Some(wide), false) => write(&wide),
            (Some(wide), true) => format!("-{}", write(&wide)),
            (None, false) => "+Inf".to_owned(),
            (None, true) => "-Inf".to_owned(),
        }
    }

    /// As `%f` writes it.
    pub(in crate::eval) fn fixed(&self, decimals: i64) -> String {
        self.written(|wide| {
            let digits = wide.digits();
            let count = digits.point + decimals;
            digits.rounded(count).fixed(decimals)
        })
    }

    /// As `%e` writes it.
    pub(in crate::eval) fn scientific(&self, decimals: i64) -> String {
        self.written(|wide| wide.digits().rounded(decimals + 1).scientific(decimals))
    }

    /// As `%g` writes it, with this many significant digits or the fewest that suffice.
    pub(in crate::eval) fn general(&self, significant: Option<i64>) -> String {
        self.written(|wide| {
            let significant = significant.map(|count| count.max(1));
            let digits =
                significant.map_or_else(|| wide.shortest(self.precision), |count| wide.digits().rounded(count));
            let (length, point) = (digits.length(), digits.point);
            let limit = significant.map_or(6, |count| if count > length && length >= point { length } else { count });
            if point - 1 < -4 || point > limit { digits.scientific(length - 1) } else { plain(&digits) }
        })
    }
}

fn plain(digits: &Digits) -> String {
    digits.fixed(digits.length() - digits.point)
}

impl From<Number> for Num {
    fn from(number: Number) -> Self {
        if let Number::Integer(integer) = number
            && let Ok(small) = integer.try_into()
        {
            return Self { form: Form::Small(small), precision: FULL };
        }
        let parsed = Self::parse(&number.to_string());
        match parsed.as_ref().and_then(Self::wide) {
            Some(wide) => Self { form: Form::Wide(Rc::new((wide.into_owned(), Some(number)))), precision: FULL },
            None => Self::from_float(number.as_f64()),
        }
    }
}

impl fmt::Display for Num {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Small(small) if self.precision >= 64 => write!(out, "{small}"),
            _ => out.write_str(&self.written(|wide| plain(&wide.shortest(self.precision)))),
        }
    }
}

/// As in Terraform, fractions are equal if they print alike.
impl PartialEq for Num {
    fn eq(&self, other: &Self) -> bool {
        if let (Form::Small(left), Form::Small(right)) = (&self.form, &other.form) {
            return left == right;
        }
        match (self.to_integer(), other.to_integer()) {
            (None, None) => self.to_string() == other.to_string(),
            (left, right) => left == right,
        }
    }
}

impl Eq for Num {}

impl Hash for Num {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.to_i64() {
            Some(small) => small.hash(state),
            None => self.to_integer().ok_or_else(|| self.to_string()).hash(state),
        }
    }
}
