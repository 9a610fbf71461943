//! Terraform's functions in yaql.

use super::code::Code;
use super::numbers::whole_if_possible;
use super::{MAP_ITEMS, Translator};
use crate::diagnostics;
use crate::hot::raise::functions::attempt::succeeds;
use crate::hot::raise::functions::facts::{self, Kind, arguments, item_kind, kind, only_argument};
use crate::hot::raise::functions::format;
use crate::hot::raise::functions::pattern::{self, Pattern};
use crate::model::{Expr, ExprKind, Function as F, HeatFunction as Heat, Slot, Type};

/// Drops the spaces that Heat puts between the tokens of JSON, and the list that was put round the value.
const COMPACT_JSON: &str = r#"regex('("(?:\\\\.|[^"\\\\])*")|^\\[| |\\]\\Z').replace(@a, '\\1').replace('<', '\\u003c').replace('>', '\\u003e').replace('&', '\\u0026')"#;

/// What `replace` takes for a regular expression.
pub fn as_pattern(old: &str) -> Option<&str> {
    old.strip_prefix('/')?.strip_suffix('/')
}

/// The form of a function that needs no look at its arguments beyond their types.
fn plain_form(function: F, given: &[Expr]) -> Option<&'static str> {
    Some(match (function, given) {
        (F::Lower, _) => "@a.toLower()",
        (F::Upper, _) => "@a.toUpper()",
        (F::TrimSpace, _) => "@a.trim()",
        (F::Trim, _) => "@a.trim(@b)",
        (F::Chomp, _) => r"@a.trimRight('\r\n')",
        (F::TrimPrefix, _) => "switch(@a.startsWith(@b) => @a.substring(@b.len()), true => @a)",
        (F::TrimSuffix, _) => "switch(@a.endsWith(@b) => @a.substring(0, @a.len() - @b.len()), true => @a)",
        (F::StartsWith, _) => "@a.startsWith(@b)",
        (F::EndsWith, _) => "@a.endsWith(@b)",
        (F::StrContains, _) => "@b in @a",
        (F::Substr, [_, offset, _]) if facts::is_natural(offset) => "@a.substring(@b, @c)",
        (F::Substr, _) => "@a.substring(max(@b, -@a.len()), @c)",
        (F::Split, [delimiter, _]) if delimiter.as_text() == Some("") => "@b.toCharArray().toList()",
        (F::Split, _) => "@b.split(@a).toList()",
        (F::Join, [_, _]) => "@b.join(@a)",
        (F::Abs, _) => "abs(@a)",
        (F::Signum, _) => "sign(@a)",
        (F::ParseInt, [_, base]) if base.as_integer() == Some(10) => "int(@a)",
        (F::Range, [end]) if facts::is_natural(end) => "range(@a).toList()",
        (F::Range, [_]) => "range(0, @a, switch(@a < 0 => -1, true => 1)).toList()",
        (F::Range, [_, _]) => "range(@a, @b, switch(@b < @a => -1, true => 1)).toList()",
        (F::Range, _) => "range(@a, @b, @c).toList()",
        (F::Length, _) => "@a.len()",
        (F::Element, _) => "@a[@b mod @a.len()]",
        (F::One, _) => "@a.first(null)",
        (F::Index, _) => "@a.indexOf(@b).assert($ >= 0)",
        (F::Contains, [_, value]) if !kind(value).is_collection() => "@b in @a",
        (F::Slice, _) => "@a.skip(@b).take(@c - @b).toList()",
        (F::Reverse, _) => "@a.reverse().toList()",
        (F::Sort, _) => "@a.orderBy($).toList()",
        (F::Flatten, _) => "@a.flatten().toList()",
        (F::Compact, _) => "@a.where(not ($ in ['', null])).toList()",
        (F::Distinct, _) => "@a.distinct().toList()",
        (F::ChunkList, [_, size]) if size.as_integer() > Some(0) => "@a.slice(@b).select($.toList()).toList()",
        (F::AllTrue, [list]) if item_kind(list) == Kind::Bool => "@a.all($)",
        (F::AnyTrue, [list]) if item_kind(list) == Kind::Bool => "@a.any($)",
        (F::AllTrue, _) => "@a.all($ in [true, 'true', '1'])",
        (F::AnyTrue, _) => "@a.any($ in [true, 'true', '1'])",
        (F::Keys, _) => "@a.keys().orderBy($).toList()",
        (F::Values, _) => MAP_ITEMS,
        (F::Lookup, [_, _, default]) if default.is_null() => "@a.get(@b)",
        (F::Lookup, _) => "@a.get(@b, @c)",
        (F::ZipMap, _) => "@a.zip(@b).toDict($[0], $[1])",
        (F::SetSubtract, [set, _]) if has_order(set) => "@a.where(not ($ in @b)).distinct().orderBy($).toList()",
        (F::SetIntersection, [set, _]) if has_order(set) => "@a.where($ in @b).distinct().orderBy($).toList()",
        (F::SetUnion, [set, _]) if has_order(set) => "@a.concat(@b).distinct().orderBy($).toList()",
        (F::ToSet, [list]) if has_order(list) => "@a.distinct().orderBy($).toList()",
        _ => return None,
    })
}

/// Terraform keeps a set of text or of numbers sorted.
fn has_order(list: &Expr) -> bool {
    facts::has_text_items(list) || item_kind(list) == Kind::Number
}

impl Translator<'_, '_> {
    pub fn call(&mut self, function: F, given: &[Expr]) -> Option<Code> {
        if let Some(form) = plain_form(function, given) {
            self.note_unicode(function, given);
            return Some(Code::fill(form, &self.arguments(function, given)?));
        }
        Some(match (function, given) {
            (F::ToString, [value]) => self.unless_null(value, Self::text)?,
            (F::ToNumber, [value]) => self.unless_null(value, Self::number)?,
            (F::ToBool, [value]) => self.unless_null(value, Self::truth)?,
            (F::Floor, [number]) => Code::fill("int(@a - @a mod 1)", &[self.operand(number)?]),
            (F::Ceil, [number]) => Code::fill("int(@a + -@a mod 1)", &[self.operand(number)?]),
            (F::Pow, _) => whole_if_possible(Code::fill("pow(@a, @b)", &self.arguments(function, given)?)),
            (F::Sum, [list]) => whole_if_possible(Code::fill("@a.sum()", &[self.numbers(list)?])),
            (F::Min | F::Max, _) => {
                let form = if function == F::Min { "min(@a, @b)" } else { "max(@a, @b)" };
                self.arguments(function, given)?.into_iter().reduce(|left, right| Code::fill(form, &[left, right]))?
            }
            (F::Concat, _) => {
                self.terms(given)?.into_iter().reduce(|left, right| Code::fill("@a + @b", &[left, right]))?
            }
            (F::Merge, _) => {
                let or_empty = |map: &Expr| map.clone().or_else(Expr::object::<&str>([]));
                let maps = self.terms(&given.iter().map(or_empty).collect::<Vec<_>>())?;
                maps.into_iter().reduce(|left, right| Code::fill("@a.set(@b)", &[left, right]))?
            }
            (F::SetProduct, [first, others @ ..]) if !given.iter().any(facts::is_set) => {
                let start = Code::fill("@a.select([$]).toList()", &[self.term(first)?]);
                let form = "@a.selectMany(let(p => $) -> @b.select($p + [$])).toList()";
                self.terms(others)?.into_iter().fold(start, |rows, list| Code::fill(form, &[rows, list]))
            }
            (F::ToSet, [list]) => {
                let cause = "Heat keeps these items in their given order, where Terraform orders a set in its own way";
                self.raiser.note(diagnostics::Code::Handling, cause);
                Code::fill("@a.distinct().toList()", &[self.term(list)?])
            }
            (F::Format, [verb, number]) => {
                let width = Code::scalar(&i128::from(format::zero_padding(verb.as_text()?)?).into())?;
                let form = "concat(switch(@a < 0 => '-', true => ''), '0' * (@b - str(@a).len()), str(abs(@a)))";
                Code::fill(form, &[self.number(number)?, width])
            }
            (F::CidrHost | F::CidrSubnet | F::CidrNetmask, _) => {
                Code::fill(&self.network(function, given)?, &self.arguments(function, given)?)
            }
            (F::Replace, [text, old, new]) => self.replace(text, old, new)?,
            (F::Regex | F::RegexAll, [pattern, text]) => self.search(function, pattern, text)?,
            (F::Can, [attempt]) => self.can(attempt)?,
            (F::JsonEncode, [value]) if !self.raiser.is_in_loop(value) => {
                let params = Expr::object([("$value", Expr::list([value.clone()]))]);
                let spaced =
                    self.term(&Expr::heat(Heat::StrReplace, [Expr::text("$value"), params]).typed(Type::Text))?;
                self.has_collection = true;
                self.raiser.note(
                    diagnostics::Code::Unicode,
                    r"Heat writes JSON with `\uXXXX` for every character beyond ASCII",
                );
                Code::fill(COMPACT_JSON, &[spaced])
            }
            _ => return None,
        })
    }

    pub fn spread(&mut self, function: F, given: &[Expr]) -> Option<Code> {
        let [list] = given else { return None };
        Some(match function {
            F::Min => Code::fill("@a.min()", &[self.numbers(list)?]),
            F::Max => Code::fill("@a.max()", &[self.numbers(list)?]),
            F::Concat => Code::fill("@a.selectMany($).toList()", &[self.term(list)?]),
            F::Merge => Code::fill("@a.where($ != null).aggregate($1.set($2), {})", &[self.term(list)?]),
            _ => return None,
        })
    }

    /// Each converted as the function's signature says.
    fn arguments(&mut self, function: F, given: &[Expr]) -> Option<Vec<Code>> {
        let argument = |(position, value): (usize, &Expr)| match function.signature().parameter(position)? {
            Slot::Text => self.text(value),
            Slot::Number => self.number(value),
            // yaql's `join` makes text of the items by itself.
            Slot::Texts if function != F::Join && !facts::has_text_items(value) => {
                Some(Code::fill("@a.select(switch($ = null => null, true => str($))).toList()", &[self.term(value)?]))
            }
            _ => self.term(value),
        };
        given.iter().enumerate().map(argument).collect()
    }

    fn numbers(&mut self, list: &Expr) -> Option<Code> {
        let code = self.term(list)?;
        let converted = "@a.select(float($)).select(switch($ = int($) => int($), true => $)).toList()";
        Some(if item_kind(list) == Kind::Number { code } else { Code::fill(converted, &[code]) })
    }

    fn unless_null(&mut self, value: &Expr, convert: fn(&mut Self, &Expr) -> Option<Code>) -> Option<Code> {
        let converted = convert(self, value)?;
        if !value.ty().may_be_null() {
            return Some(converted);
        }
        Some(Code::fill("switch(@a = null => null, true => @b)", &[self.term(value)?, converted]))
    }

    fn note_unicode(&mut self, function: F, given: &[Expr]) {
        let cause = match function {
            F::Lower | F::Upper => "Heat may change a letter such as ß into two, and Terraform never does",
            F::Length | F::Substr if given.first().is_some_and(|text| kind(text) == Kind::Text) => {
                "Heat counts a combining accent as a character of its own, and Terraform does not"
            }
            _ => return,
        };
        self.raiser.note(diagnostics::Code::Unicode, cause);
    }

    fn pattern(&mut self, source: &Expr) -> Option<Pattern> {
        Pattern::of(self.raiser.constant(source)?.as_text()?)
    }

    fn replace(&mut self, text: &Expr, old: &Expr, new: &Expr) -> Option<Code> {
        let Some(known) = self.raiser.constant(old) else {
            self.raiser.note(
                diagnostics::Code::RestrictedValue,
                "Heat fails if the text to replace is a pattern between slashes",
            );
            let form = r"@a.replace(@b.assert(not $.matches('(?s)^/.*/\\Z')), @c)";
            return Some(Code::fill(form, &[self.text(text)?, self.text(old)?, self.text(new)?]));
        };
        let Some(source) = known.as_text().and_then(as_pattern) else {
            return Some(Code::fill("@a.replace(@b, @c)", &[self.text(text)?, self.text(old)?, self.text(new)?]));
        };
        let pattern = Pattern::of(source).filter(Pattern::finds_alike)?;
        let new = pattern::replacement(self.raiser.constant(new)?.as_text()?, pattern.groups())?;
        Some(Code::fill(
            "regex(@a).replace(@b, @c)",
            &[Code::text(&pattern.python), self.text(text)?, Code::text(&new)],
        ))
    }

    fn search(&mut self, function: F, source: &Expr, text: &Expr) -> Option<Code> {
        let pattern = self.pattern(source).filter(|pattern| function == F::Regex || pattern.finds_alike())?;
        let groups: Vec<_> = (0..pattern.groups()).map(|group| format!("${}.value", group + 2)).collect();
        let selector = if groups.is_empty() { String::new() } else { format!(", [{}]", groups.join(", ")) };
        let form = match function {
            F::Regex => format!("regex(@a).search(@b{selector}).assert($ != null)"),
            _ => format!("regex(@a).searchAll(@b{selector}).toList()"),
        };
        Some(Code::fill(&form, &[Code::text(&pattern.python), self.text(text)?]))
    }

    /// The single steps that `attempt::succeeds` leaves.
    fn can(&mut self, attempt: &Expr) -> Option<Code> {
        attempt.parts().into_iter().try_for_each(|part| succeeds(part).map(drop))?;
        if let Some([source, text]) = arguments(F::Regex, attempt) {
            return Some(Code::fill(
                "regex(@a).matches(@b)",
                &[Code::text(&self.pattern(source)?.python), self.text(text)?],
            ));
        }
        if let Some(value) = only_argument(F::ToString, attempt) {
            return Some(Code::fill("not (isList(@a) or isDict(@a))", &[self.term(value)?]));
        }
        let ExprKind::Index(base, key) = &attempt.kind else { return None };
        let form = match (kind(base), key.as_text()) {
            (Kind::Map, _) if !base.ty().may_be_null() => "@a.containsKey(@b)",
            (_, Some(name)) if name.parse::<usize>().is_err() => "isDict(@a) and @a.containsKey(@b)",
            _ => {
                "switch(isDict(@a) => @a.containsKey(@b), true => isList(@a) and @b.matches('^[0-9]+$') and int(@b) < @a.len())"
            }
        };
        Some(Code::fill(form, &[self.term(base)?, self.text(key)?]))
    }
}
