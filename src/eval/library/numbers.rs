//! The functions on numbers.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::{Call, items};
use crate::eval::convert::operand;
use crate::eval::go;
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::value::{Num, Val};
use crate::model::{BinaryOp, Type};

const LONGEST_RANGE: usize = 1024;
/// More digits than the largest number has in any base.
const MOST_DIGITS: usize = 50_000;

impl Call<'_> {
    fn numbers(&self) -> Outcome<Vec<&Num>> {
        all((0..self.arguments.len()).map(|position| self.number(position)))
    }

    pub(super) fn absolute(&self) -> Outcome<Val> {
        let number = self.number(0)?;
        Ok(if number.has_minus() { number.negated() } else { number.clone() }.into())
    }

    pub(super) fn extreme(&self, side: Ordering) -> Outcome<Val> {
        let best =
            self.numbers()?.into_iter().reduce(|best, next| if next.compare(best) == side { next } else { best });
        Ok(best.ok_or_else(Stop::argument_count)?.clone().into())
    }

    /// Terraform computes these with 53 bits.
    fn roughly(&self, compute: fn(f64, f64) -> f64) -> Outcome<Val> {
        let float = |position| match self.number(position)? {
            number if number.is_finite() && number.to_f64().is_infinite() => {
                Err(Stop::fault("gets a number that is out of range", "give a smaller one").at(position))
            }
            number => Ok(number.to_f64()),
        };
        match compute(float(0)?, float(1)?) {
            result if result.is_nan() => Err(Stop::fault("has no result for these numbers", "give positive numbers")),
            result => Ok(Num::from_float(result).into()),
        }
    }

    pub(super) fn logarithm(&self) -> Outcome<Val> {
        self.roughly(|number, base| go::logarithm(number) / go::logarithm(base))
    }

    pub(super) fn power(&self) -> Outcome<Val> {
        self.roughly(go::power)
    }

    pub(super) fn parse_integer(&self) -> Outcome<Val> {
        let text = self.text(0)?;
        let Ok(base @ 2..=62) = u8::try_from(self.integer(1)?) else {
            return Err(Stop::fault("has no such base", "give a base from 2 to 62").at(1));
        };
        if text.len() > MOST_DIGITS {
            return Err(Stop::number_too_large());
        }
        let digit = |byte: u8| match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'z' => byte - b'a' + 10,
            b'A'..=b'Z' => byte - b'A' + if base > 36 { 36 } else { 10 },
            _ => u8::MAX,
        };
        let digits: Vec<_> = text.strip_prefix(['-', '+']).unwrap_or(text).bytes().map(digit).collect();
        let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
        let integer = BigInt::from_radix_be(sign, &digits, base.into()).filter(|_| !digits.is_empty());
        let wrong = || Stop::fault("gets text that is not a whole number", "give only digits of that base").at(0);
        Ok(Num::from_integer(integer.ok_or_else(wrong)?)?.into())
    }

    pub(super) fn range(&self) -> Outcome<Val> {
        let zero = Num::count(0);
        let (start, end, step) = match *self.numbers()? {
            [end] => (&zero, end, None),
            [start, end] => (start, end, None),
            [start, end, step] => (start, end, Some(step.clone())),
            _ => return Err(Stop::argument_count()),
        };
        let step = step.unwrap_or_else(|| Num::count(if end.compare(start).is_lt() { -1 } else { 1 }));
        let way = if step.sign().is_lt() { Ordering::Less } else { Ordering::Greater };
        if end.compare(start) == way.reverse() {
            return Err(Stop::fault("has a step that does not lead to its end", "change the step's sign"));
        }
        let (mut numbers, mut next) = (Vec::new(), start.clone());
        while end.compare(&next) == way && *end != next {
            if numbers.len() == LONGEST_RANGE {
                let cause = format!("gives more than {LONGEST_RANGE} numbers");
                return Err(Stop::fault(cause, "use a shorter range or a longer step"));
            }
            numbers.push(next.clone().into());
            next = next.compute(BinaryOp::Add, &step)?;
        }
        Ok(Val::list(Type::Number, numbers))
    }

    pub(super) fn sum(&self) -> Outcome<Val> {
        let number = |item| operand(item, &Type::Number)?.as_number().cloned().ok_or(Stop::Unknown);
        let mut numbers = all(items(self.known(0)?)?.iter().map(number))?.into_iter();
        let first = numbers.next().ok_or_else(|| Stop::fault("gets an empty list", "add a 0 to the list").at(0))?;
        Ok(numbers.try_fold(first, |sum, next| sum.compute(BinaryOp::Add, &next))?.into())
    }
}
