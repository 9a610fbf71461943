//! `OS::Heat::RandomString` as `random_password`. Every value that the result can draw is one that Heat could.

use std::collections::BTreeSet;

use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::{Computed, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::Run;
use crate::hot::schema::ResourceType;
use crate::hot::template::Definition;
use crate::model::{BinaryOp, Body, Expr, Item, Reference, Type};

type Letters = BTreeSet<char>;

/// The provider's own classes: the argument that switches each off, and its first and last letter.
const CLASSES: [(&str, char, char); 3] = [("lower", 'a', 'z'), ("upper", 'A', 'Z'), ("numeric", '0', '9')];

/// At least `minimum` letters come from `letters`, which is text.
struct Requirement {
    letters: Expr,
    minimum: Expr,
}

pub fn lower(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let mut properties = scope.properties_of(ty, definition);
    let mut password = scope.new_resource("random_password", &scope.frame.label);
    let length = properties.take(scope, "length").unwrap_or_else(Expr::null);
    password.body.set("length", length.or_else(Expr::integer(32)));
    let requirements = requirements(scope, &mut properties);
    write_alphabet(scope, &requirements, &mut password.body);
    if let Some(salt) = properties.take(scope, "salt") {
        password.body.set("keepers", Expr::object([("salt", salt)]));
    }
    properties.finish(scope);

    let cause = "the generated value is kept in Terraform's state file, which must be guarded";
    scope.report(Diagnostic::note(Code::SecretInState, Span::NONE, cause));
    let instance = scope.frame.instances.current(Reference::Resource(password.address.clone()));
    scope.items.push(Item::Resource(password));
    let value = instance.attribute("result").typed(Type::Text);
    Subject::Computed(Computed { id: Some(value.clone()), attribute: "value", value, inexact: Vec::new() })
}

fn requirements(scope: &mut Scope, properties: &mut Properties) -> Vec<Requirement> {
    let one_of = |letters| Requirement { letters, minimum: Expr::integer(1) };
    let mut classes = listed(scope, properties, "character_classes", "class");
    classes.extend(properties.take(scope, "sequence").map(one_of));
    if classes.is_empty() {
        classes.push(one_of(Expr::null()));
    }
    for class in &mut classes {
        let letters = match class.letters.as_text() {
            Some("letters") => ('a'..='z').chain('A'..='Z').collect(),
            Some("lowercase") => ('a'..='z').collect(),
            Some("uppercase") => ('A'..='Z').collect(),
            Some("digits") => ('0'..='9').collect(),
            Some("hexdigits") => ('0'..='9').chain('A'..='F').collect(),
            Some("octdigits") => ('0'..='7').collect(),
            None if !class.letters.is_null() => {
                scope.lose(
                    Code::UnsupportedValue,
                    class.letters.span,
                    "a computed class of characters cannot be converted",
                    "write it out",
                );
                String::new()
            }
            _ => CLASSES.iter().flat_map(|(_, first, last)| *first..=*last).collect(),
        };
        class.letters = Expr::text(letters).at(class.letters.span);
    }
    classes.extend(listed(scope, properties, "character_sequences", "sequence"));
    classes
}

fn listed(scope: &mut Scope, properties: &mut Properties, property: &str, field: &str) -> Vec<Requirement> {
    let Some(given) = properties.take_given(scope, property) else { return Vec::new() };
    let mut found = Vec::new();
    for segment in scope.segments(&given) {
        let (Run::One(item), Some(true)) = (&segment.run, segment.condition.as_bool()) else {
            scope.lose(
                Code::UnsupportedValue,
                given.span,
                format!("a computed `{property}` cannot be converted"),
                "write the list out",
            );
            continue;
        };
        let mut fields = Properties::new(scope, item, given.fields());
        let letters = fields.take(scope, field).unwrap_or_else(Expr::null);
        let minimum = fields.take(scope, "min").unwrap_or_else(Expr::null).or_else(Expr::integer(1));
        found.push(Requirement { letters, minimum });
    }
    found
}

fn write_alphabet(scope: &mut Scope, requirements: &[Requirement], body: &mut Body) {
    let letters_of =
        |requirement: &Requirement| requirement.letters.as_text().map(|text| text.chars().collect::<Letters>());
    let all: Letters = requirements.iter().filter_map(letters_of).flatten().collect();
    let computed: Vec<Expr> =
        requirements.iter().map(|each| each.letters.clone()).filter(|each| each.as_text().is_none()).collect();
    if !all.iter().all(char::is_ascii) {
        scope.lose(
            Code::UnsupportedValue,
            Span::NONE,
            "the provider draws bytes, and so only ASCII characters",
            "leave the others out",
        );
    }

    let mut sets: Vec<(&str, Letters)> = Vec::new();
    let mut others = all.clone();
    for (class, first, last) in CLASSES {
        let letters: Letters = (first..=last).collect();
        if letters.is_subset(&all) {
            others.retain(|letter| !letters.contains(letter));
            sets.push((class, letters));
        } else {
            body.set(class, Expr::bool(false));
        }
    }
    let special =
        Expr::template(std::iter::once(Expr::text(others.iter().collect::<String>())).chain(computed.clone()));
    if special.as_text() == Some("") {
        body.set("special", Expr::bool(false));
    } else {
        body.set("override_special", special.clone());
        sets.extend(computed.is_empty().then_some(("special", others)));
    }

    for requirement in requirements.iter().filter(|each| each.minimum.as_integer() != Some(0)) {
        let class = match letters_of(requirement) {
            Some(letters) if letters == all && computed.is_empty() => continue,
            Some(letters) => sets.iter().find(|(_, set)| set.is_subset(&letters)).map(|(class, _)| *class),
            None => (requirement.letters == special).then_some("special"),
        };
        if class.is_none() {
            let cause = "the provider has one set of special characters, and cannot demand some from a part of it";
            let loss = Diagnostic::loss(Code::UnsupportedValue, requirement.letters.span, cause);
            scope.report(loss.cure("join the sequences into one").stand_in(StandIn::LooseRandom));
        }
        let argument = format!("min_{}", class.unwrap_or("special"));
        let minimum = match body.remove(&argument) {
            None => requirement.minimum.clone(),
            Some(before) => match before.as_integer().zip(requirement.minimum.as_integer()) {
                Some((before, more)) => Expr::integer(before.saturating_add(more)),
                None => before.binary(BinaryOp::Add, requirement.minimum.clone()),
            },
        };
        body.set(&argument, minimum);
    }
}
