//! `format` as a template.

use super::facts::{Kind, kind};
use crate::model::{Expr, Function as F};

/// The width of a verb such as `%03d`, which only yaql can fill.
pub fn zero_padding(verb: &str) -> Option<u8> {
    verb.strip_prefix("%0")?.strip_suffix('d')?.parse().ok()
}

/// `None` if a verb has a form that is not known here. Only the text of the specification has verbs, not its holes.
pub fn as_template(specification: &[Expr], given: &[Expr]) -> Option<Expr> {
    let mut next = 0;
    let part = |part: &Expr| part.as_text().map_or(Some(part.clone()), |text| filled(text, given, &mut next));
    Some(Expr::template(specification.iter().map(part).collect::<Option<Vec<_>>>()?))
}

fn filled(mut rest: &str, given: &[Expr], next: &mut usize) -> Option<Expr> {
    let mut parts = Vec::new();
    while let Some((text, after)) = rest.split_once('%') {
        parts.push(Expr::text(text));
        let end = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')?;
        let (mut verb, after) = after.split_at_checked(end + 1)?;
        rest = after;
        if verb == "%" {
            parts.push(Expr::text("%"));
            continue;
        }
        if let Some((position, plain)) = verb.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            (*next, verb) = (position.parse::<usize>().ok()?.checked_sub(1)?, plain);
        }
        let value = given.get(*next)?.clone();
        *next += 1;
        parts.push(match (verb, kind(&value)) {
            ("s", _) | ("d", Kind::Number) | ("t", Kind::Bool) => value,
            ("v", Kind::Text | Kind::Bool) if !value.ty().may_be_null() => value,
            ("d", _) => value.through(F::ToNumber),
            _ => {
                let verb = format!("%{verb}");
                zero_padding(&verb)?;
                Expr::call(F::Format, [Expr::text(verb), value])
            }
        });
    }
    Some(Expr::template(parts.into_iter().chain([Expr::text(rest)])))
}
