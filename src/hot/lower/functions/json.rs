//! JSON as Python writes it. Other bytes in a server's user data would replace the server.

use super::call::Call;
use super::maps::written_entries;
use super::replace::replace;
use crate::eval::python;
use crate::lowering::pattern::matches;
use crate::model::{Expr, ExprKind, Function, Reference, Type, Value};

/// Everything up to the next comma or colon outside a string.
const SEGMENT: &str = r#"/(?:"(?:\\.|[^"\\])*"|[^,:"])+[,:]?/"#;
/// An escape that Python does not write, any other escape, a run of plain ASCII, or a run of the rest.
const TOKEN: &str = r"\\u00(?:26|3c|3e)|\\.|[ -\[\]-~]+|[^ -~]+";
const NEEDLESS_ESCAPES: [(&str, &str); 3] = [(r"\u0026", "&"), (r"\u003c", "<"), (r"\u003e", ">")];
const BASE64_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

impl Call<'_> {
    pub fn json_text(&mut self, value: Expr) -> Expr {
        if value.has_gap() {
            return Expr::gap();
        }
        self.refuse_respelled_numbers(&value);
        spelled_out(&value).unwrap_or_else(|| {
            let name = local_name(&value, "json");
            let is_ascii = |known: &Value| known.is_known() && !python::json(known).contains(r"\u");
            let text = if self.always(&value, is_ascii) { self.encoded_ascii(value) } else { self.encoded(value) };
            self.share(&name, text)
        })
    }

    /// A much shorter form than [`Self::encoded`], for values that hold ASCII alone.
    fn encoded_ascii(&mut self, value: Expr) -> Expr {
        let is_ascii = matches("^[ -~]*$", value.clone().through(Function::JsonEncode));
        self.restrict(is_ascii, "ASCII text in what it writes as JSON", "use ASCII");
        // What follows an escaped backslash is no escape.
        let backslash = Expr::text(r"\\");
        let pieces = self.each("piece", Expr::call(Function::Split, [backslash.clone(), spaced(value)]), |_, piece| {
            NEEDLESS_ESCAPES.iter().fold(piece, |piece, (escape, sign)| replace(piece, escape, Expr::text(*sign)))
        });
        let why = "JSON as Heat writes it: a space after each separator, and plain < > &.";
        Expr::call(Function::Join, [backslash, pieces]).commented([why.to_owned()])
    }

    /// Turns `jsonencode`'s text into Python's.
    pub fn encoded(&mut self, value: Expr) -> Expr {
        let tokens = find_all(TOKEN, spaced(value));
        let plain = Expr::object(NEEDLESS_ESCAPES.map(|(escape, sign)| (escape, Expr::text(sign))));
        let pieces = self.each("token", tokens, |call, token| {
            let unescaped = Expr::call(Function::Lookup, [plain, token.clone(), token.clone()]);
            matches("^[ -~]", token.clone()).choose(unescaped, call.escaped(token))
        });
        let why = r"JSON as Heat writes it: a space after each separator, plain < > &, and \uXXXX beyond ASCII.";
        joined(pieces).commented([why.to_owned()])
    }

    /// `\uXXXX` for each UTF-16 unit. Base64 is the only way in which Terraform shows them.
    fn escaped(&mut self, text: Expr) -> Expr {
        let base64 = Expr::call(Function::TextEncodeBase64, [text, Expr::text("UTF-16BE")]);
        let bits = self.each("digit", find_all("[^=]", base64), |_, digit| {
            let digits = Expr::call(Function::Split, [Expr::text(""), Expr::text(BASE64_DIGITS)]);
            Expr::call(Function::Format, [Expr::text("%06b"), Expr::call(Function::Index, [digits, digit])])
        });
        joined(self.each("unit", find_all(".{16}", joined(bits)), |_, unit| {
            let number = Expr::call(Function::ParseInt, [unit, Expr::integer(2)]);
            Expr::call(Function::Format, [Expr::text(r"\u%04x"), number])
        }))
    }
}

/// The value's JSON, with a space after each separator.
fn spaced(value: Expr) -> Expr {
    let compact = value.through(Function::JsonEncode);
    Expr::call(Function::Replace, [compact, Expr::text(SEGMENT), Expr::text("$0 ")]).through(Function::TrimSpace)
}

/// A name for a local that is made from `value`.
pub(super) fn local_name(value: &Expr, suffix: &str) -> String {
    match value.as_reference() {
        Some(Reference::Input(name) | Reference::Local(name)) => format!("{name}_{suffix}"),
        _ => suffix.to_owned(),
    }
}

pub(super) fn find_all(pattern: &str, text: Expr) -> Expr {
    Expr::call(Function::RegexAll, [Expr::text(pattern), text]).typed(Type::list(Type::Text))
}

pub(super) fn joined(pieces: Expr) -> Expr {
    Expr::call(Function::Join, [Expr::text(""), pieces])
}

/// The JSON as a plain string with holes, if no hole can need an escape.
fn spelled_out(value: &Expr) -> Option<Expr> {
    if let Some(literal) = value.literal() {
        return Some(Expr::text(python::json(&literal)));
    }
    let enclosed = |open: &str, members: Vec<Expr>, close: &str| {
        let separated = members.into_iter().flat_map(|member| [Expr::text(", "), member]).skip(1);
        Expr::template([Expr::text(open)].into_iter().chain(separated).chain([Expr::text(close)]))
    };
    match (&value.kind, value.ty()) {
        (ExprKind::List(items), _) => Some(enclosed("[", items.iter().map(spelled_out).collect::<Option<_>>()?, "]")),
        (ExprKind::Map(_), _) => {
            let mut entries = written_entries(value)?;
            entries.sort_by(|(left, _), (right, _)| left.cmp(right));
            let member = |(key, value): (String, Expr)| {
                Some(Expr::template([Expr::text(python::json(&Value::Text(key)) + ": "), spelled_out(&value)?]))
            };
            Some(enclosed("{", entries.into_iter().map(member).collect::<Option<_>>()?, "}"))
        }
        (_, ty) if matches!(ty.non_null(), Type::Id | Type::Number | Type::Bool) => {
            Some(value.clone().through(Function::JsonEncode))
        }
        _ => None,
    }
}
