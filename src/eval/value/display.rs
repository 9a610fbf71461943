//! Values as text on one line, in Terraform's syntax. No sensitive part is shown.

use std::fmt::{self, Debug, Display, Formatter};

use super::{Data, Op, Term, Val};
use crate::eval::operators;
use crate::model::Type;

impl Display for Val {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.data {
            _ if self.sensitive => out.write_str("(sensitive value)"),
            Data::Null(_) => out.write_str("null"),
            Data::Bool(value) => write!(out, "{value}"),
            Data::Number(number) => write!(out, "{number}"),
            Data::Text(text) => write!(out, "\"{}\"", escaped(text)),
            Data::Sequence(items) => write!(out, "[{}]", listed(items.iter())),
            Data::Mapping(entries) if entries.is_empty() => out.write_str("{}"),
            Data::Mapping(_) => {
                let entry = |(key, value): (&String, &Self)| match is_name(key) {
                    true => format!("{key} = {value}"),
                    false => format!("\"{}\" = {value}", escaped(key)),
                };
                write!(out, "{{ {} }}", listed(self.sorted_entries().into_iter().map(entry)))
            }
            Data::Unknown(term) => write!(out, "{term}"),
        }
    }
}

impl Debug for Val {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let all = || listed(self.operands());
        match (self.op(), self.operands()) {
            (Op::Root(name), _) => out.write_str(name),
            (Op::Failure, _) => out.write_str("(error)"),
            (Op::Variable { binder, is_key }, _) => write!(out, "{}{binder}", if *is_key { "key" } else { "item" }),
            (Op::Index, [base, key]) => match key.as_text().filter(|name| !key.sensitive && is_name(name)) {
                Some(name) => write!(out, "{}.{name}", closed(base)),
                None => write!(out, "{}[{key}]", closed(base)),
            },
            (Op::Unary(op), [operand]) => write!(out, "{}{}", operators::unary_symbol(*op), closed(operand)),
            (Op::Binary(op), [left, right]) => {
                write!(out, "{} {} {}", closed(left), operators::binary_symbol(*op), closed(right))
            }
            (Op::Call(function), _) => write!(out, "{}({})", function.name(), all()),
            (Op::SpreadCall(function), _) => write!(out, "{}({}...)", function.name(), all()),
            (Op::ProviderCall(name), _) => write!(out, "{name}({})", all()),
            (Op::Heat(function), _) => write!(out, "{}({})", function.name(), all()),
            (Op::Conditional, [test, then, otherwise]) => {
                write!(out, "{} ? {} : {otherwise}", closed(test), closed(then))
            }
            (Op::Template, parts) => {
                let part = |part: &Val| {
                    part.as_text().filter(|_| !part.sensitive).map_or_else(|| format!("${{{part}}}"), escaped)
                };
                write!(out, "\"{}\"", parts.iter().map(part).collect::<String>())
            }
            (Op::Object, parts) => {
                let entries = parts.iter().zip(parts.iter().skip(1)).step_by(2);
                write!(out, "{{ {} }}", listed(entries.map(|(key, value)| format!("({key}) = {value}"))))
            }
            (Op::For { binder, grouped }, [source, filter, value, key @ ..]) => {
                let head = format!("for key{binder}, item{binder} in {source}");
                let filter = if filter.as_bool() == Some(true) { String::new() } else { format!(" if {filter}") };
                match key {
                    [key] => {
                        write!(out, "{{ {head} : {key} => {value}{}{filter} }}", if *grouped { "..." } else { "" })
                    }
                    _ => write!(out, "[{head} : {value}{filter}]"),
                }
            }
            (Op::SplatSource, [source]) => write!(out, "{}[*]", closed(source)),
            _ => out.write_str("(unknown)"),
        }
    }
}

fn listed(parts: impl IntoIterator<Item = impl Display>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

fn closed(value: &Val) -> String {
    match value.as_term().map(Term::op) {
        Some(Op::Binary(_) | Op::Conditional) if !value.sensitive => format!("({value})"),
        _ => value.to_string(),
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-'))
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect::<String>().replace("${", "$${").replace("%{", "%%{")
}

impl Val {
    /// The kind of value with its article, for messages.
    pub fn describe(&self) -> &'static str {
        if self.is_null() { "null" } else { self.ty().describe() }
    }

    /// The text by which Terraform orders the items of a set, unless they are scalars.
    pub(super) fn set_key(&self) -> String {
        let each = |items: &[Self]| items.iter().map(|item| item.set_key() + ";").collect::<String>();
        let entries = self.sorted_entries().into_iter();
        match (&self.data, self.ty()) {
            (Data::Null(_), _) => "~".to_owned(),
            (Data::Unknown(_), _) => "?".to_owned(),
            (Data::Bool(value), _) => if *value { "T" } else { "F" }.to_owned(),
            (Data::Number(number), _) => number.general(Some(10)),
            (Data::Text(text), _) => crate::eval::go::quote(text),
            (Data::Sequence(items), Type::Tuple(_)) => format!("<{}>", each(items)),
            (Data::Sequence(items), _) => format!("[{}]", each(items)),
            (Data::Mapping(_), Type::Map(_)) => {
                let entry =
                    |(key, value): (&String, &Self)| format!("{}:{};", crate::eval::go::quote(key), value.set_key());
                format!("{{{}}}", entries.map(entry).collect::<String>())
            }
            (Data::Mapping(_), _) => {
                format!("<{}>", entries.map(|(_, value)| value.set_key() + ";").collect::<String>())
            }
        }
    }
}
