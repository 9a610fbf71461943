//! `format` and `formatlist`.

use std::sync::LazyLock;

use num_bigint::Sign;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::{Call, is_sequence, items, json};
use crate::eval::convert::operand;
use crate::eval::stop::{Outcome, Stop, all};
use crate::eval::value::{Data, Num, Op, Val};
use crate::eval::{limits, operators};
use crate::model::{Function, Type};

impl Call<'_> {
    pub(super) fn format(&self) -> Outcome<Val> {
        render(self.text(0)?, self.after(1))
    }

    pub(super) fn format_list(&self) -> Outcome<Val> {
        let format = self.text(0)?;
        let column = |value| match Val::ty(value) {
            ty if !value.is_null() && (is_sequence(&ty) || ty == Type::Any) => items(value).map(Some),
            _ => Ok(None),
        };
        let columns = all(self.after(1).iter().map(column))?;
        let length = columns.iter().flatten().next().map_or(1, |items| items.len());
        if let Some(place) = columns.iter().position(|column| column.is_some_and(|items| items.len() != length)) {
            return Err(Stop::fault("gets lists of different lengths", "give lists of one length").at(place + 1));
        }
        let mut size = 0;
        let row = |place| {
            let cells = columns.iter().zip(self.after(1));
            let cells: Vec<_> = cells
                .map(|(column, whole)| column.and_then(|items| items.get(place)).unwrap_or(whole).clone())
                .collect();
            let text = render(format, &cells)?;
            size = limits::allow(size + text.facts().size + format.len())?;
            Ok(text)
        };
        Ok(Val::list(Type::Text, (0..length).map(row).collect::<Outcome<Vec<_>>>()?))
    }
}

/// An unknown under a bare `%s` makes a template, so that the result equals the same text written as one.
fn render(format: &str, values: &[Val]) -> Outcome<Val> {
    match parts(format, values).and_then(|parts| operators::template(&parts)) {
        Err(stop @ (Stop::TooLarge | Stop::Limit(_))) => Err(stop),
        Err(_) if !values.iter().all(Val::is_known) => {
            let operands = std::iter::once(Val::text(format)).chain(values.iter().cloned());
            Ok(Val::derived(Op::Call(Function::Format), operands, Type::Text))
        }
        result => result,
    }
}

fn parts(format: &str, values: &[Val]) -> Outcome<Vec<Val>> {
    let (mut rest, mut parts) = (format, Vec::new());
    let (mut next, mut used, mut size) = (1, 0, 0);
    while let Some((before, after)) = rest.split_once('%') {
        parts.push(Val::verbatim(before));
        let part = if let Some(after) = after.strip_prefix('%') {
            rest = after;
            Val::verbatim("%")
        } else {
            let verb = Verb::parse(after)?;
            let position = verb.position.unwrap_or(next);
            let missing =
                || Stop::fault("has more verbs than values", "give a value for each verb, or write `%%` for `%`");
            let value = values.get(position - 1).ok_or_else(missing)?;
            (rest, next, used) = (verb.rest, position + 1, used.max(position));
            match value.is_unknown() && after.starts_with('s') {
                true => value.clone(),
                false => Val::verbatim(&verb.write(value).map_err(|stop| stop.at(position))?),
            }
        };
        size = limits::allow(size + part.facts().size)?;
        parts.push(part);
    }
    if used < values.len() {
        return Err(Stop::fault("has more values than verbs", "remove the value, or add a verb for it").at(used + 1));
    }
    parts.push(Val::verbatim(rest));
    Ok(parts)
}

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Of its value, counted from 1.
    position: Option<usize>,
    letter: &'a str,
    /// The format after the verb.
    rest: &'a str,
}

impl<'a> Verb<'a> {
    /// Reads what follows a `%`.
    fn parse(text: &'a str) -> Outcome<Self> {
        static VERB: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"^([-+#0 ]*)([1-9][0-9]*)?(?:\.([0-9]*))?(?:\[([1-9][0-9]*)\])?([vtbdoxXeEfgGsq])").ok()
        });
        let broken =
            || Stop::fault("has a verb that it does not know", "use one such as `%s`, or write `%%` for `%`").at(0);
        let found = VERB.as_ref().and_then(|verb| verb.captures(text)).ok_or_else(broken)?;
        let group = |index| found.get(index).map(|part| part.as_str());
        let count = |index| {
            let count = |digits: &str| if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
            group(index).map(|digits| limits::allow(count(digits))).transpose()
        };
        Ok(Self {
            flags: group(1).unwrap_or_default(),
            width: count(2)?.unwrap_or(0),
            precision: count(3)?,
            position: count(4)?,
            letter: group(5).unwrap_or_default(),
            rest: group(0).and_then(|whole| text.strip_prefix(whole)).unwrap_or_default(),
        })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn write(&self, value: &Val) -> Outcome<String> {
        let ty = match self.letter {
            _ if !value.is_known() => return Err(Stop::Unknown),
            "v" => return Ok(self.padded(self.as_it_is(value)?)),
            "t" => Type::Bool,
            "s" | "q" => Type::Text,
            _ => Type::Number,
        };
        match operand(value, &ty)?.data() {
            Data::Bool(flag) => Ok(flag.to_string()),
            Data::Number(number) if "eEfgG".contains(self.letter) => Ok(self.float(number)),
            Data::Number(number) => self.integer(number),
            Data::Text(text) => {
                let length = self.precision.filter(|length| *length > 0).unwrap_or(usize::MAX);
                let text: String = text.graphemes(true).take(length).collect();
                Ok(self.padded(if self.letter == "q" { json::quote(&text) } else { text }))
            }
            _ => Err(Stop::Unknown),
        }
    }

    fn as_it_is(&self, value: &Val) -> Outcome<String> {
        match value.data() {
            Data::Text(text) if !self.has('#') => Ok(text.to_string()),
            Data::Number(number) if !self.has('#') => Ok(number.general(None)),
            _ => json::encode(value),
        }
    }

    fn padded(&self, text: String) -> String {
        let length = if self.width == 0 { 0 } else { text.graphemes(true).count() };
        let padding = if self.has('0') { "0" } else { " " }.repeat(self.width.saturating_sub(length));
        if self.has('-') { text + &padding } else { padding + &text }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has('+') => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    fn aligned(&self, head: &str, digits: &str, with_zeros: bool) -> String {
        let gap = self.width.saturating_sub(head.len() + digits.len());
        match with_zeros {
            true => [head, &"0".repeat(gap), digits].concat(),
            false if self.has('-') => [head, digits, &" ".repeat(gap)].concat(),
            false => [&" ".repeat(gap), head, digits].concat(),
        }
    }

    fn integer(&self, number: &Num) -> Outcome<String> {
        let integer =
            number.to_integer().ok_or_else(|| Stop::fault("needs a whole number", "round it, or use `%f`"))?;
        let magnitude = integer.magnitude();
        let (prefix, digits) = match self.letter {
            _ if self.precision == Some(0) && integer.sign() == Sign::NoSign => return Ok(String::new()),
            "b" => ("0b", format!("{magnitude:b}")),
            "o" => ("0", format!("{magnitude:o}")),
            "x" => ("0x", format!("{magnitude:x}")),
            "X" => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        let head = [self.sign(integer.sign() == Sign::Minus), if self.has('#') { prefix } else { "" }].concat();
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        Ok(self.aligned(&head, &digits, self.has('0') && !self.has('-') && self.precision.is_none()))
    }

    fn float(&self, number: &Num) -> String {
        let precision = self.precision.and_then(|count| i64::try_from(count).ok());
        let text = match self.letter {
            "f" => number.fixed(precision.unwrap_or(6)),
            "e" | "E" => number.scientific(precision.unwrap_or(6)),
            _ => number.general(precision),
        };
        let text = if matches!(self.letter, "E" | "G") { text.replace('e', "E") } else { text };
        let (sign, digits) = match text.strip_prefix('+') {
            Some(endless) => (if self.has(' ') { " " } else { "+" }, endless),
            None => (self.sign(text.starts_with('-')), text.trim_start_matches('-')),
        };
        self.aligned(sign, digits, self.has('0') && number.is_finite())
    }
}
