//! The types of YAML 1.1 scalars, as PyYAML resolves them. Dates stay text, as in Heat.

use base64::Engine;

use super::events::Style;
use crate::model::{Number, Value};

pub const TAG_PREFIX: &str = "tag:yaml.org,2002:";

/// The value of a scalar, or why it has none.
pub fn resolve(text: &str, style: Style, tag: Option<&str>) -> Result<Value, &'static str> {
    let Some(tag) = tag else {
        return if style == Style::Plain { plain(text) } else { Ok(text.into()) };
    };
    let value = match tag.strip_prefix(TAG_PREFIX) {
        Some("str" | "timestamp") => Some(text.into()),
        Some("null") => Some(Value::Null),
        Some("bool") => plain(&text.to_lowercase()).ok().filter(|value| matches!(value, Value::Bool(_))),
        Some("int") => integer(text).map(Value::from),
        Some("float") => float(text).map(|float| Value::Number(Number::Float(float))),
        Some("binary") => binary(text).map(Value::Text),
        _ => return Err("a value that starts with `!` is a YAML tag, and Heat does not know this one"),
    };
    value.ok_or("this value does not fit its YAML tag")
}

pub fn plain(text: &str) -> Result<Value, &'static str> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Value::Bool(false),
        "=" | "<<" => return Err("YAML 1.1 reserves this sign, so Heat cannot read it as a value"),
        _ if looks_like_integer(text) => {
            integer(text).ok_or("YAML reads this as a number, and it is out of range")?.into()
        }
        _ if looks_like_float(text) => Value::Number(Number::Float(float(text).ok_or("this is not a number")?)),
        _ => text.into(),
    })
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn all_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|character| character == '_' || character.is_digit(radix))
}

/// Decimal digits, then any places in base 60: `190:20:30`.
fn is_whole_part(text: &str) -> bool {
    let mut places = text.split(':');
    places.next().is_some_and(|first| first.starts_with(|digit: char| digit.is_ascii_digit()) && all_digits(first, 10))
        && places.all(|place| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn radix_and_digits(text: &str) -> (u32, &str) {
    match (text.strip_prefix("0b"), text.strip_prefix("0x")) {
        (Some(digits), _) => (2, digits),
        (_, Some(digits)) => (16, digits),
        _ if text.starts_with('0') => (8, text),
        _ => (10, text),
    }
}

fn looks_like_integer(text: &str) -> bool {
    match radix_and_digits(unsigned(text)) {
        (10, digits) => is_whole_part(digits),
        (radix, digits) => !digits.is_empty() && all_digits(digits, radix),
    }
}

fn looks_like_float(text: &str) -> bool {
    if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return true;
    }
    let Some((whole, rest)) = unsigned(text).split_once('.') else { return false };
    let (fraction, exponent) = rest.split_once(['e', 'E']).map_or((rest, None), |(left, right)| (left, Some(right)));
    let is_exponent = |exponent: &str| {
        let digits = exponent.strip_prefix(['-', '+']).unwrap_or_default();
        !whole.contains(':') && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let starts_well = is_whole_part(whole) || matches!(text.as_bytes(), [b'.', b'0'..=b'9', ..]);
    starts_well && all_digits(fraction, 10) && exponent.is_none_or(is_exponent)
}

fn integer(text: &str) -> Option<i128> {
    let bare = unsigned(text).replace('_', "");
    let (radix, digits) = radix_and_digits(&bare);
    let add = |sum: i128, place| sum.checked_mul(60)?.checked_add(i128::from_str_radix(place, radix).ok()?);
    let size = digits.split(':').try_fold(0, add)?;
    if text.starts_with('-') { size.checked_neg() } else { Some(size) }
}

fn float(text: &str) -> Option<f64> {
    let bare = unsigned(text).replace('_', "").to_lowercase();
    let size = match bare.as_str() {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => bare.split(':').try_fold(0.0, |sum, place| Some(sum * 60.0 + place.parse::<f64>().ok()?))?,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

/// The client sends bytes on as UTF-8 text.
fn binary(text: &str) -> Option<String> {
    let digits: String = text.split_whitespace().collect();
    String::from_utf8(base64::engine::general_purpose::STANDARD.decode(digits).ok()?).ok()
}
