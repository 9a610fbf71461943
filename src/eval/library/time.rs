//! The functions on timestamps.

use std::sync::LazyLock;

use chrono::{DateTime, Datelike, FixedOffset, Month, TimeDelta, Timelike};
use regex::Regex;

use super::Call;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;

type Moment = DateTime<FixedOffset>;

const RFC_3339: &str = "YYYY-MM-DD'T'hh:mm:ssZ";
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// RFC 3339 without its lower-case letters, its space and its leap second.
fn parse(text: &str) -> Option<Moment> {
    let is_strict = text.is_ascii() && !text.contains(['t', 'z', ' ']);
    DateTime::parse_from_rfc3339(text).ok().filter(|moment| is_strict && moment.nanosecond() < 1_000_000_000)
}

/// One of YAML's timestamps, in the form of RFC 3339.
pub fn from_yaml(text: &str) -> Option<String> {
    static STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let clock = r"(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|[-+]\d\d:\d\d)?)?";
        Regex::new(&format!(r"(?-u)^(\d{{4}})-(\d\d?)-(\d\d?){clock}$")).ok()
    });
    let found = STAMP.as_ref()?.captures(text)?;
    let [year, month, day, mark, hour, minute, second, zone] =
        [1, 2, 3, 4, 5, 6, 7, 8].map(|group| found.get(group).map_or("", |part| part.as_str()));
    if mark.eq_ignore_ascii_case("t") == zone.is_empty() {
        return None;
    }
    let zone = if zone.is_empty() { "Z" } else { zone };
    format(RFC_3339, &parse(&format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone}"))?).ok()
}

impl Call<'_> {
    pub(super) fn moment(&self, position: usize) -> Outcome<Moment> {
        let wrong = || Stop::fault("needs a timestamp", "write it as in `2030-12-31T23:59:00Z`").at(position);
        parse(self.text(position)?).ok_or_else(wrong)
    }

    pub(super) fn add_time(&self) -> Outcome<Val> {
        let (text, start) = (self.text(1)?, self.moment(0)?);
        let end = duration(text).and_then(|span| start.checked_add_signed(TimeDelta::nanoseconds(span)));
        let wrong = || Stop::fault("needs a duration", "write it as in `1h30m`, in hours at most and under 292 years");
        format(RFC_3339, &end.ok_or_else(|| wrong().at(1))?).map(Val::text)
    }
}

/// Go's way to write one, such as `1h30m`, in nanoseconds.
pub fn duration(text: &str) -> Option<i64> {
    let is_numeric = |next: char| next.is_ascii_digit() || next == '.';
    let mut rest = Some(text.strip_prefix(['-', '+']).unwrap_or(text)).filter(|rest| !rest.is_empty())?;
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0_i64;
    while !rest.is_empty() {
        let (amount, after) = rest.split_at(rest.find(|next| !is_numeric(next))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: i64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        amount.parse::<f64>().ok()?;
        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let fraction = fraction.get(..18).unwrap_or(fraction);
        let scale = 10_f64.powi(fraction.len().try_into().ok()?);
        let part = format!("0{fraction}").parse::<f64>().ok()? * (unit as f64 / scale);
        total =
            format!("0{whole}").parse::<i64>().ok()?.checked_mul(unit)?.checked_add(part as i64)?.checked_add(total)?;
        rest = after;
    }
    Some(if text.starts_with('-') { -total } else { total })
}

pub fn format(layout: &str, moment: &Moment) -> Outcome<String> {
    let (mut rest, mut out) = (layout, String::new());
    while let Some(first) = rest.chars().next() {
        let (piece, after) = match first {
            '\'' => {
                quoted(rest).ok_or_else(|| Stop::fault("has a quote that is not closed", "write `''` for `'`").at(0))?
            }
            _ => {
                let (run, after) = rest.split_at(rest.find(|next| next != first).unwrap_or(rest.len()));
                let piece = if first.is_ascii_alphabetic() { field(run, moment) } else { Some(run.to_owned()) };
                let cure = "use those such as `YYYY`, `MM` and `hh`, and put other letters in `'`";
                (piece.ok_or_else(|| Stop::fault("has letters that name no part of a date", cure).at(0))?, after)
            }
        };
        out += &piece;
        rest = after;
    }
    Ok(out)
}

/// The text between quotes at the start, and what follows it.
fn quoted(mut rest: &str) -> Option<(String, &str)> {
    if let Some(after) = rest.strip_prefix("''") {
        return Some(("'".to_owned(), after));
    }
    let mut pieces = Vec::new();
    while let Some(inside) = rest.strip_prefix('\'') {
        let (piece, after) = inside.split_once('\'')?;
        pieces.push(piece);
        rest = after;
    }
    Some((pieces.join("'"), rest))
}

fn field(letters: &str, moment: &Moment) -> Option<String> {
    let number = |number: u32| format!("{number:0width$}", width = letters.len());
    let name = |name: &str| name.chars().take(if letters.len() == 3 { 3 } else { usize::MAX }).collect();
    let (is_late, hour) = moment.hour12();
    let zone = moment.offset().to_string();
    let is_utc = moment.offset().local_minus_utc() == 0;
    Some(match letters {
        "YY" => format!("{:02}", moment.year() % 100),
        "YYYY" => format!("{:04}", moment.year()),
        "M" | "MM" => number(moment.month()),
        "MMM" | "MMMM" => name(Month::try_from(u8::try_from(moment.month()).ok()?).ok()?.name()),
        "D" | "DD" => number(moment.day()),
        "EEE" | "EEEE" => name(WEEKDAYS.get(moment.weekday() as usize)?),
        "h" | "hh" => number(moment.hour()),
        "H" | "HH" => number(hour),
        "AA" => if is_late { "PM" } else { "AM" }.to_owned(),
        "aa" => if is_late { "pm" } else { "am" }.to_owned(),
        "m" | "mm" => number(moment.minute()),
        "s" | "ss" => number(moment.second()),
        "Z" if is_utc => "Z".to_owned(),
        "ZZZ" if is_utc => "UTC".to_owned(),
        "Z" | "ZZZZZ" => zone,
        "ZZZ" | "ZZZZ" => zone.replace(':', ""),
        _ => return None,
    })
}
