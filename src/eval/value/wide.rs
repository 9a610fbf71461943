//! Finite binary floating-point numbers of any precision, rounded and printed as Go's `big.Float` does it.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, Zero};

/// `mantissa` times two to the power of `exponent`. The mantissa is odd or zero, so each number has one form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wide {
    mantissa: BigInt,
    exponent: i64,
}

/// Decimal digits without a sign or zeros at the end. The point stands after `point` of them.
#[derive(Clone)]
pub struct Digits {
    pub digits: Vec<u8>,
    pub point: i64,
}

impl Wide {
    pub fn new(mantissa: BigInt, exponent: i64) -> Self {
        match mantissa.trailing_zeros() {
            Some(zeros) => Self { mantissa: mantissa >> zeros, exponent: exponent + zeros.cast_signed() },
            None => Self::default(),
        }
    }

    /// The number of bits of the mantissa.
    pub fn bits(&self) -> u64 {
        self.mantissa.bits()
    }

    /// The power of two just above the number's magnitude.
    pub fn scale(&self) -> i64 {
        self.bits().cast_signed() + self.exponent
    }

    pub fn sign(&self) -> Ordering {
        self.mantissa.cmp(&BigInt::ZERO)
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// Rounds toward zero.
    pub fn truncated(&self) -> BigInt {
        match self.is_whole() {
            true => &self.mantissa << self.exponent,
            false => BigInt::from_biguint(self.mantissa.sign(), self.mantissa.magnitude() >> -self.exponent),
        }
    }

    /// Rounds to the nearest, and a half to the even.
    pub fn rounded(self, precision: u32) -> Self {
        let excess = self.bits().saturating_sub(precision.into());
        let Some(half) = excess.checked_sub(1) else { return self };
        let magnitude = self.mantissa.magnitude();
        // The lowest bit is set, so it is a tie only if that bit is the half.
        let is_up = magnitude.bit(half) && (half > 0 || magnitude.bit(excess));
        let kept = (magnitude >> excess) + u8::from(is_up);
        Self::new(BigInt::from_biguint(self.mantissa.sign(), kept), self.exponent + excess.cast_signed())
    }

    pub fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, exponent: self.exponent }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |number: &Self| &number.mantissa << (number.exponent - exponent);
        Self::new(aligned(self) + aligned(other), exponent)
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }

    /// The divisor must not be zero.
    pub fn over(&self, divisor: &Self, precision: u32) -> Self {
        let shift = u64::from(precision) + 2 + divisor.bits();
        let dividend = &self.mantissa << shift;
        let (quotient, remainder) = (&dividend / &divisor.mantissa, &dividend % &divisor.mantissa);
        // One more bit tells a tie from what is just above it.
        let rest = if remainder.is_zero() { BigInt::ZERO } else { quotient.signum() };
        Self::new((quotient << 1) + rest, self.exponent - divisor.exponent - shift.cast_signed() - 1).rounded(precision)
    }

    /// `digits` times ten to the power of `exponent`.
    pub fn from_decimal(digits: BigInt, exponent: i32, precision: u32) -> Self {
        let fives = Self::new(BigInt::from(5).pow(exponent.unsigned_abs()), 0).rounded(precision + 64);
        let digits = Self::new(digits, exponent.into());
        if exponent < 0 { digits.over(&fives, precision) } else { digits.times(&fives).rounded(precision) }
    }

    pub fn digits(&self) -> Digits {
        Digits::new(self.mantissa.magnitude(), self.exponent)
    }

    /// The fewest digits that tell the number from its neighbours at this precision.
    pub fn shortest(&self, precision: u32) -> Digits {
        let exact = self.digits();
        if self.mantissa.is_zero() {
            return exact;
        }
        let shift = (u64::from(precision) + 1).saturating_sub(self.bits());
        let (widened, exponent) = (self.mantissa.magnitude() << shift, self.exponent - shift.cast_signed());
        let (lower, upper) = (Digits::new(&(&widened - 1_u8), exponent), Digits::new(&(&widened + 1_u8), exponent));
        let is_inclusive = !widened.bit(1);
        for (count, &digit) in (1..).zip(&exact.digits) {
            let (low, high) = (lower.at(count - 1), upper.at(count - 1));
            let may_cut = low != digit || (is_inclusive && count == lower.length());
            let may_raise = digit != high && (is_inclusive || digit + 1 < high || count < upper.length());
            match (may_cut, may_raise) {
                (true, true) => return exact.rounded(count),
                (true, false) | (false, true) => return exact.cut(count, may_raise),
                (false, false) => {}
            }
        }
        exact
    }
}

impl Digits {
    fn new(magnitude: &BigUint, exponent: i64) -> Self {
        let places = u32::try_from(-exponent).unwrap_or(0);
        let whole = if exponent < 0 { magnitude * BigUint::from(5_u8).pow(places) } else { magnitude << exponent };
        let digits = whole.to_radix_be(10);
        let all = Self { digits, point: 0 };
        Self { point: all.length() - i64::from(places), ..all }.trimmed()
    }

    pub fn length(&self) -> i64 {
        i64::try_from(self.digits.len()).unwrap_or(i64::MAX)
    }

    /// The digit at a place, which is zero beyond both ends.
    fn at(&self, place: i64) -> u8 {
        usize::try_from(place).ok().and_then(|place| self.digits.get(place)).copied().unwrap_or(0)
    }

    fn trimmed(mut self) -> Self {
        while self.digits.pop_if(|last| *last == 0).is_some() {}
        if self.digits.is_empty() { Self { point: 0, ..self } } else { self }
    }

    /// Keeps `count` digits, rounding a half to the even.
    pub fn rounded(self, count: i64) -> Self {
        if count < 0 || count >= self.length() {
            return self;
        }
        let is_tie = self.at(count) == 5 && count + 1 == self.length();
        let is_up = if is_tie { self.at(count - 1) % 2 == 1 } else { self.at(count) >= 5 };
        self.cut(count, is_up)
    }

    fn cut(mut self, count: i64, is_up: bool) -> Self {
        if count >= self.length() {
            return self;
        }
        self.digits.truncate(usize::try_from(count).unwrap_or(0));
        if is_up {
            while self.digits.pop_if(|last| *last == 9).is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => return Self { digits: vec![1], point: self.point + 1 },
            }
        }
        self.trimmed()
    }

    fn text(&self, places: std::ops::Range<i64>) -> String {
        places.map(|place| char::from(b'0' + self.at(place))).collect()
    }

    /// Written with this many digits after the point.
    pub fn fixed(&self, decimals: i64) -> String {
        let whole = if self.point > 0 { self.text(0..self.point) } else { "0".to_owned() };
        if decimals > 0 { format!("{whole}.{}", self.text(self.point..self.point + decimals)) } else { whole }
    }

    /// Written with one digit before the point, this many after it, and an exponent.
    pub fn scientific(&self, decimals: i64) -> String {
        let fraction = if decimals > 0 { format!(".{}", self.text(1..decimals + 1)) } else { String::new() };
        let exponent = if self.digits.is_empty() { 0 } else { self.point - 1 };
        format!("{}{fraction}e{exponent:+03}", self.at(0))
    }
}
