//! Numbers as they stand in a template.

use std::cmp::Ordering;
use std::fmt;

/// A literal's exponent is bounded, since a number is written out with all its zeros.
const LARGEST_EXPONENT: i32 = 10_000;

/// Heat tells `2` from `2.0` when it writes a number into text, so the model does too.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    /// In Terraform it stands for the shortest decimal digits that give this float.
    Float(f64),
    /// A Terraform literal whose digits neither of the others keeps.
    Decimal(Decimal),
}

/// `digits` times ten to the power of `exponent`. The digits do not end in zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Number {
    /// Reads a Terraform literal such as `12`, `-0.5` or `1e3` exactly. A whole number is an integer however it is
    /// spelt. Gives `None` for other text, for more than 38 significant digits and for an exponent beyond 10,000.
    pub fn parse(literal: &str) -> Option<Self> {
        let decimal = Decimal::parse(literal)?;
        let scale = u32::try_from(decimal.exponent).ok().and_then(|exponent| 10_i128.checked_pow(exponent));
        if let Some(integer) = scale.and_then(|scale| decimal.digits.checked_mul(scale)) {
            return Some(Self::Integer(integer));
        }
        let float = decimal.as_f64();
        let is_kept = Decimal::parse(&format!("{float:e}")) == Some(decimal);
        Some(if is_kept { Self::Float(float) } else { Self::Decimal(decimal) })
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
            Self::Decimal(decimal) => decimal.as_f64(),
        }
    }

    /// The number as an integer, if it has no fraction.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => (float.fract() == 0.0 && float.abs() < 1e38).then_some(float as i128),
            Self::Decimal(_) => None,
        }
    }
}

impl Decimal {
    fn parse(literal: &str) -> Option<Self> {
        let (sign, unsigned) = literal.strip_prefix('-').map_or((1, literal), |rest| (-1, rest));
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        if written.is_empty() || !written.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = written.trim_end_matches('0');
        let shift = i32::try_from(written.len() - significant.len()).ok()? - i32::try_from(fraction.len()).ok()?;
        let exponent = exponent.parse::<i32>().ok()?.checked_add(shift)?;
        if significant.is_empty() {
            return Some(Self { digits: 0, exponent: 0 });
        }
        let digits = sign * significant.parse::<i128>().ok()?;
        (-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(&exponent).then_some(Self { digits, exponent })
    }

    fn as_f64(self) -> f64 {
        format!("{}e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

/// Two numbers that differ only beyond a float's digits are unequal and have no order here. The evaluator orders them.
impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let roughly = self.as_f64().partial_cmp(&other.as_f64());
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => Some(left.cmp(right)),
            (Self::Decimal(left), Self::Decimal(right)) if left == right => Some(Ordering::Equal),
            (Self::Decimal(_), _) | (_, Self::Decimal(_)) => roughly.filter(|order| order.is_ne()),
            _ => roughly,
        }
    }
}

/// Plain decimal digits, as Terraform writes a number.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Float(float) => float.fmt(formatter),
            Self::Decimal(Decimal { digits, exponent }) => {
                let places = exponent.unsigned_abs() as usize;
                if *exponent >= 0 {
                    return write!(formatter, "{digits}{}", "0".repeat(places));
                }
                let padded = format!("{:0>1$}", digits.unsigned_abs(), places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                write!(formatter, "{}{whole}.{fraction}", if *digits < 0 { "-" } else { "" })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn a_literal_keeps_its_digits() {
        for (literal, written) in [
            ("007", Some("7")),
            ("1.50", Some("1.5")),
            ("1.0e3", Some("1000")),
            ("0.00", Some("0")),
            ("-0.1234567890123456789012345", Some("-0.1234567890123456789012345")),
            ("12345678901234567890123e20", Some("1234567890123456789012300000000000000000000")),
            ("1e99999", None),
            ("0x10", None),
        ] {
            assert_eq!(Number::parse(literal).map(|number| number.to_string()).as_deref(), written, "{literal}");
        }
    }
}
