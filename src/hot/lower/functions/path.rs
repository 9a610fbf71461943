//! Paths into a value, where a miss is no error.

use super::call::Call;
use super::kind::Kind;
use crate::diagnostics::Code;
use crate::eval::python;
use crate::model::{BinaryOp, Expr, ExprKind, Function, Number, Reference, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Path {
    /// Text of digits indexes a list, and a miss gives `""`.
    Parameter,
    /// Only an integer indexes a list, and a miss gives null.
    Attribute,
}

enum Step {
    Hit(Expr),
    /// Fails in Terraform where it misses in Heat.
    Attempt(Expr),
    Miss,
}

/// `map.key`, or `map["key"]` where the key is no name.
pub(super) fn field(map: Expr, key: &str) -> Expr {
    let is_name = key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_name || map.entry(key).is_some() { map.attribute(key) } else { map.index(Expr::text(key)) }
}

/// The item at a position that counts from the end if it is negative.
pub(super) fn item_at(list: Expr, position: Expr) -> Expr {
    let position = match position.literal().as_ref().and_then(python::integer) {
        Some(from_end @ ..0) => {
            let position = Expr::integer(-(from_end + 1));
            return match list.as_list() {
                Some(items) => Expr::list(items.iter().rev().cloned()).index(position),
                None => list.through(Function::Reverse).index(position),
            };
        }
        Some(position) => Expr::integer(position),
        None if position.as_reference() == Some(&Reference::CountIndex) => position,
        None => {
            let number = if position.ty() == Type::Number { position } else { position.through(Function::ToNumber) };
            let from_end = list.clone().through(Function::Length).binary(BinaryOp::Add, number.clone());
            number.clone().binary(BinaryOp::Less, Expr::integer(0)).choose(from_end, number)
        }
    };
    list.index(position)
}

impl Call<'_> {
    pub fn follow(&mut self, mut value: Expr, keys: Vec<Expr>, path: Path) -> Expr {
        if value.kind == ExprKind::Gap || keys.iter().any(Expr::has_gap) {
            return Expr::gap();
        }
        let miss = if path == Path::Parameter { Expr::text("") } else { Expr::null() };
        let mut can_miss = false;
        for key in keys {
            self.refuse_floats(&key);
            can_miss |= value.ty().may_be_null();
            value = match self.step(value, key, path) {
                Step::Hit(found) => found,
                Step::Attempt(found) => {
                    can_miss = true;
                    found
                }
                Step::Miss => return miss,
            };
        }
        if can_miss { value.try_or(miss) } else { value }
    }

    fn step(&mut self, value: Expr, key: Expr, path: Path) -> Step {
        if value.ty() == Type::Null || key.ty() == Type::Null {
            return Step::Miss;
        }
        let key_kind = Kind::of(&key.ty());
        let is_position = match key.literal() {
            Some(Value::Number(Number::Float(_))) => return Step::Miss,
            Some(Value::Text(_)) if path == Path::Attribute => false,
            Some(literal) => python::integer(&literal).is_some(),
            None => path == Path::Parameter || key_kind != Some(Kind::Text),
        };
        let is_key = matches!(key_kind, None | Some(Kind::Text));
        match (Kind::of(&value.ty()), self.likely_kind(&value)) {
            (_, Some(Kind::List)) if is_position => position_step(value, key),
            (_, Some(Kind::Text)) if is_position => {
                let letters = Expr::call(Function::RegexAll, [Expr::text("(?s)."), value]);
                Step::Attempt(item_at(letters.typed(Type::list(Type::Text)), key))
            }
            (Some(Kind::Map), _) if is_key => key_step(value, key),
            (Some(_), _) => Step::Miss,
            // Terraform turns a number into a key and digits into a position, so these two name the kind they need.
            (None, Some(Kind::Map)) if !is_key => Step::Attempt(item_at(value.through(Function::Concat), key)),
            (None, Some(Kind::List)) if key.as_text().is_none_or(|text| text.parse::<usize>().is_ok()) => {
                key_step(value.through(Function::Merge), key)
            }
            (None, _) if is_key => key_step(value, key),
            (None, _) if is_position => position_step(value, key),
            (None, _) => Step::Miss,
        }
    }

    /// `Fn::Select`, which also takes a collection as JSON text.
    pub fn select(&mut self, index: Expr, collection: Expr) -> Expr {
        let is_empty = collection.clone().equals(Expr::text("")).or(collection.clone().equals(Expr::null()));
        let is_text = Kind::of(&collection.ty()) == Some(Kind::Text)
            || self.known(&collection).iter().any(|known| known.as_text().is_some_and(|text| !text.is_empty()));
        let decoded = if is_text { collection.clone().through(Function::JsonDecode) } else { collection.clone() };
        let is_position = match index.literal() {
            Some(literal) => Expr::bool(python::integer(&literal).is_some()),
            None if index.ty() == Type::Number => Expr::bool(true),
            None => index.clone().through(Function::ToNumber).through(Function::Can),
        };
        let fits = Kind::List.test(&decoded).and(is_position).or(Kind::Map.test(&decoded).and(Kind::Text.test(&index)));
        let need = "a list and a position, or a map and a key";
        if is_text {
            self.require(is_empty.or(fits.try_or(Expr::bool(false))), &format!("{need}, as JSON text"));
        } else if fits.as_bool() != Some(true) {
            self.require(is_empty.or(fits), need);
        }
        self.follow(decoded, vec![index], Path::Parameter)
    }

    /// A number such as 2.0 is no position to Python.
    fn refuse_floats(&mut self, key: &Expr) {
        if key.literal().is_none()
            && self.known(key).iter().any(|known| matches!(known, Value::Number(Number::Float(_))))
        {
            self.lose(
                Code::UnsupportedValue,
                "misses at a position such as 2.0, and Terraform does not",
                "write 2 for 2.0",
            );
        }
    }
}

fn position_step(list: Expr, position: Expr) -> Step {
    let wanted = position.literal().as_ref().and_then(python::integer);
    let length = list.as_list().and_then(|items| i128::try_from(items.len()).ok());
    match wanted.zip(length) {
        Some((wanted, length)) if (-length..length).contains(&wanted) => Step::Hit(item_at(list, position)),
        Some(_) => Step::Miss,
        None => Step::Attempt(item_at(list, position)),
    }
}

fn key_step(map: Expr, key: Expr) -> Step {
    match (key.as_text(), map.ty().non_null()) {
        (Some(name), Type::Object(fields)) if fields.contains_key(name) => Step::Hit(field(map, name)),
        (Some(_), Type::Object(_)) => Step::Miss,
        (Some(name), _) => Step::Attempt(field(map, name)),
        (None, _) => Step::Attempt(map.index(key)),
    }
}
