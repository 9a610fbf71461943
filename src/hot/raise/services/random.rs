//! `random_password` and `random_string` as `OS::Heat::RandomString`. Every value that the result can draw is one that
//! the provider could.

use super::Draft;
use crate::diagnostics::{Code, Span};
use crate::hot::raise::fields::flag;
use crate::hot::raise::scope::Scope;
use crate::model::{Expr, Function};
use crate::raising::Raising;

/// The provider's name for each class, Heat's, and its letters.
const CLASSES: [(&str, &str, &str); 3] = [
    ("lower", "lowercase", "abcdefghijklmnopqrstuvwxyz"),
    ("upper", "uppercase", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ("numeric", "digits", "0123456789"),
];
const SPECIAL: &str = "!@#$%&*()-_=+[]{}<>:?";

struct Class {
    /// `None` for the special characters.
    name: Option<&'static str>,
    letters: Expr,
    minimum: Option<Expr>,
}

pub fn string(scope: &mut Scope, draft: &mut Draft) -> &'static str {
    draft.copy("length", "length");
    let classes = classes(scope, draft);
    let (mut named, mut sequences) = (Vec::new(), Vec::new());
    let entry = |key, value, minimum: Option<Expr>| {
        Expr::object([(key, value)].into_iter().chain(minimum.map(|min| ("min", min))))
    };
    for Class { name, letters, minimum } in classes.iter().filter(|class| class.minimum.is_some()) {
        match name {
            Some(name) => named.push(entry("class", Expr::text(*name), minimum.clone())),
            None => sequences.push(entry("sequence", letters.clone(), minimum.clone())),
        }
    }
    // Heat draws at least one character from each entry, so the classes that need none share one with all others.
    if classes.iter().any(|class| class.minimum.is_none()) {
        match name_of_all(&classes) {
            Some(name) => named.insert(0, entry("class", Expr::text(name), None)),
            None => sequences.push(entry(
                "sequence",
                Expr::template(classes.iter().map(|class| class.letters.clone())),
                None,
            )),
        }
    }
    // With no class at all, Heat would add letters and digits.
    if named.is_empty() {
        match classes.iter().find_map(|class| class.name) {
            Some(name) => {
                scope.note(
                    Code::Handling,
                    Span::NONE,
                    format!("Heat draws at least one character of the class `{name}`"),
                );
                named.push(entry("class", Expr::text(name), None));
            }
            None => {
                let cause = "Heat draws from letters or digits in every random string";
                named.push(scope.lose(Code::UnsupportedValue, Span::NONE, cause, "switch one of those classes on"));
            }
        }
    }
    let is_usual = named == [entry("class", Expr::text("lettersdigits"), None)];
    draft.properties.set("character_classes", (!is_usual).then(|| Expr::list(named)));
    draft.properties.set("character_sequences", (!sequences.is_empty()).then(|| Expr::list(sequences)));
    salt(draft);
    "OS::Heat::RandomString"
}

pub fn salt(draft: &mut Draft) {
    let salt = draft.fields.take("keepers").map(|keepers| match keepers.as_map() {
        Some([only]) => only.value.clone(),
        _ => keepers.through(Function::JsonEncode),
    });
    draft.properties.set("salt", salt);
}

/// Those that the provider draws from. It keeps to a minimum also for a class that is switched off.
fn classes(scope: &mut Scope, draft: &mut Draft) -> Vec<Class> {
    let special = draft.fields.take("override_special").unwrap_or_else(|| Expr::text(SPECIAL));
    let own = CLASSES.map(|(argument, name, letters)| (argument, Some(name), Expr::text(letters)));
    let mut classes = Vec::new();
    for (argument, name, letters) in own.into_iter().chain([("special", None, special)]) {
        let minimum = draft.fields.take(&format!("min_{argument}")).filter(|minimum| minimum.as_integer() != Some(0));
        let switch = draft.fields.take(argument).map_or(Expr::bool(true), |switch| flag(Some(switch)));
        let is_on = scope.holds(&switch).unwrap_or_else(|| {
            let cause = "Heat needs to know now which characters to draw from";
            scope.lose(Code::UnsupportedValue, switch.span, cause, "write `true` or `false` here");
            true
        });
        if !is_on && minimum.is_some() {
            let cause = "Heat cannot draw an exact number of characters from a class";
            scope.lose(Code::UnsupportedValue, switch.span, cause, "switch the class on, or remove its minimum");
        }
        classes.extend(is_on.then_some(Class { name, letters, minimum }));
    }
    classes
}

/// Heat's class that has just these letters.
fn name_of_all(classes: &[Class]) -> Option<&'static str> {
    let parts: Option<Vec<&str>> = classes.iter().map(|class| class.name.or(class.letters.as_text())).collect();
    match parts?.as_slice() {
        ["lowercase", "uppercase", "digits"] => Some("lettersdigits"),
        ["lowercase", "uppercase"] => Some("letters"),
        ["digits", "ABCDEF"] => Some("hexdigits"),
        ["01234567"] => Some("octdigits"),
        [_] => classes.first()?.name,
        _ => None,
    }
}
