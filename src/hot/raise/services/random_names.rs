//! `random_id`, `random_pet`, `random_uuid` and `random_integer`, each made from one `OS::Heat::RandomString`.

use super::{Draft, random};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::raise::functions::Context;
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::simplify;
use crate::model::{BinaryOp, Expr, Function, Resource, Type};

pub const TYPES: [&str; 4] = ["random_id", "random_pet", "random_uuid", "random_integer"];
const BASE64_FORMS: [&str; 4] = ["id", "b64", "b64_url", "b64_std"];
const LETTERS_FOR_A_WORD: i128 = 5;

#[derive(Clone, Copy)]
enum Alphabet {
    Hex,
    Digits,
    Lowercase,
    LettersAndDigits,
}

pub fn draw(scope: &mut Scope, draft: &mut Draft) -> &'static str {
    let (alphabet, length) = match draft.resource.address.type_name.as_str() {
        "random_id" => id(scope, draft),
        "random_pet" => {
            differs(
                scope,
                format!("Heat has no list of words, so this name gets {LETTERS_FOR_A_WORD} random letters for each"),
            );
            let words = draft.fields.take("length").unwrap_or_else(|| Expr::integer(2));
            (Alphabet::Lowercase, times(words, LETTERS_FOR_A_WORD))
        }
        "random_uuid" => (Alphabet::Hex, Expr::integer(32)),
        // Far more values than any range in use, so that the remainder is as good as even.
        _ => (Alphabet::Digits, Expr::integer(15)),
    };
    // These shape the attributes.
    for name in ["prefix", "separator", "min", "max"] {
        draft.fields.take(name);
    }
    let only = |key, text| Expr::list([Expr::object([(key, Expr::text(text))])]);
    draft.properties.set("length", length);
    let class = match alphabet {
        Alphabet::Hex | Alphabet::Digits => Some("digits"),
        Alphabet::Lowercase => Some("lowercase"),
        Alphabet::LettersAndDigits => None,
    };
    draft.properties.set("character_classes", class.map(|class| only("class", class)));
    // Heat's own `hexdigits` are capitals.
    draft
        .properties
        .set("character_sequences", matches!(alphabet, Alphabet::Hex).then(|| only("sequence", "0123456789abcdef")));
    random::salt(draft);
    "OS::Heat::RandomString"
}

/// The form that is read decides what is drawn. Only `hex` is a plain run of characters.
fn id(scope: &mut Scope, draft: &mut Draft) -> (Alphabet, Expr) {
    let bytes = draft.fields.take_or_null("byte_length");
    let [hex, decimal] = ["hex", "dec"].map(|form| scope.reads(draft.resource, form));
    let base64 = BASE64_FORMS.iter().any(|form| scope.reads(draft.resource, form));
    let (alphabet, drawn) = match (hex, decimal, base64) {
        (_, false, false) => return (Alphabet::Hex, times(bytes, 2)),
        (true, ..) => (Alphabet::Hex, "hex digits"),
        (false, true, _) => (Alphabet::Digits, "decimal digits, perhaps with a leading 0"),
        (false, false, true) => (Alphabet::LettersAndDigits, "letters and digits"),
    };
    differs(
        scope,
        format!("Heat draws no bytes, so every form of this id is one text with two characters for a byte: {drawn}"),
    );
    (alphabet, times(bytes, 2))
}

fn times(number: Expr, factor: i128) -> Expr {
    simplify(number.binary(BinaryOp::Multiply, Expr::integer(factor)))
}

fn differs(scope: &mut Scope, cause: String) {
    let loss = Diagnostic::loss(Code::UnsupportedType, Span::NONE, cause).cure("use a `random_string`");
    scope.report(loss.stand_in(StandIn::RandomAsString));
}

impl Scope<'_, '_> {
    pub fn random_attribute(&mut self, resource: &Resource, instance: &Expr, name: &str) -> Option<Expr> {
        let drawn = instance.clone().attribute("value").typed(Type::Text);
        let mut argument = |name| {
            let value = resource.body.get(name).filter(|value| !value.is_null())?;
            Some(self.argument_of(instance, value))
        };
        Some(match (resource.address.type_name.as_str(), name) {
            ("random_id", "id") => drawn,
            ("random_id", _) if ["hex", "dec"].contains(&name) || BASE64_FORMS.contains(&name) => Expr::template(
                argument("prefix").map(|prefix| prefix.or_else(Expr::text(""))).into_iter().chain([drawn]),
            ),
            ("random_pet", "id") => match argument("prefix").map(|prefix| prefix.or_else(Expr::text(""))) {
                None => drawn,
                Some(prefix) => {
                    let separator = argument("separator").unwrap_or_else(|| Expr::text("-"));
                    let whole = Expr::template([prefix.clone(), separator, drawn.clone()]);
                    simplify(prefix.equals(Expr::text("")).choose(drawn, whole))
                }
            },
            ("random_uuid", "id" | "result") => {
                let (groups, dashed) = ("/(.{8})(.{4})(.{4})(.{4})(.{12})/", "$1-$2-$3-$4-$5");
                Expr::call(Function::Replace, [drawn, Expr::text(groups), Expr::text(dashed)])
            }
            ("random_integer", "id" | "result") => {
                let (min, max) = (argument("min")?, argument("max")?);
                let width =
                    simplify(max.binary(BinaryOp::Subtract, min.clone()).binary(BinaryOp::Add, Expr::integer(1)));
                let number = Expr::call(Function::ParseInt, [drawn, Expr::integer(10)]);
                let result = min.binary(BinaryOp::Add, number.binary(BinaryOp::Remainder, width));
                if name == "id" { result.through(Function::ToString) } else { result }
            }
            _ => return None,
        })
    }
}
