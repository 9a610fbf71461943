//! Values as text, and the functions that join, split and hash it.

use super::call::Call;
use super::choice::branches;
use super::json::local_name;
use super::kind::{Kind, unless_null};
use super::lists::concat;
use super::optional;
use super::path::item_at;
use crate::diagnostics::Code;
use crate::eval::python;
use crate::lowering::pattern::matches;
use crate::model::{Comments, Expr, Function, HeatFunction, Type, Value};

const HASHES: [Function; 4] = [Function::Md5, Function::Sha1, Function::Sha256, Function::Sha512];

/// Whether Python spells some number in the value unlike Terraform: `2.0`, `1e-05`.
fn has_respelled_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => python::text(value) != number.to_string(),
        Value::List(items) => items.iter().any(has_respelled_number),
        Value::Map(entries) => entries.values().any(has_respelled_number),
        _ => false,
    }
}

/// `True` or `False` for a boolean of unknown type, and `other` for anything else.
fn unless_boolean(value: &Expr, other: Expr) -> Expr {
    let spelled = value.clone().through(Function::ToString).through(Function::Title);
    let is_boolean = value.clone().equals(Expr::bool(true)).or(value.clone().equals(Expr::bool(false)));
    is_boolean.choose(spelled, other)
}

impl Call<'_> {
    pub fn refuse_respelled_numbers(&mut self, value: &Expr) {
        if value.literal().is_none() && self.known(value).iter().any(has_respelled_number) {
            self.lose(
                Code::UnsupportedValue,
                "writes a number such as 2.0 or 1e-05 as text, which Terraform spells as 2 or 0.00001",
                "write the number as text, in a string parameter or in quotes",
            );
        }
    }

    /// Python's `str()`, except that null stays null.
    pub fn python_text(&mut self, value: Expr) -> Expr {
        let ty = value.ty();
        if ty.non_null().is_text() || ty == Type::Null || value.has_gap() {
            return value;
        }
        if let Some(literal) = value.literal() {
            return Expr::text(python::text(&literal)).at(value.span);
        }
        if let (None, Some(choice)) = (Kind::of(&ty), branches(&value)) {
            return self.in_branches(choice, Self::python_text);
        }
        self.refuse_respelled_numbers(&value);
        match Kind::of(&ty) {
            Some(Kind::Number) if ty == Type::Number => Expr::template([value]),
            Some(Kind::Number) => value.through(Function::ToString),
            Some(Kind::Bool) => {
                unless_null(value, Expr::null(), |value| value.through(Function::ToString).through(Function::Title))
            }
            _ if self.likely_kind(&value).is_some_and(Kind::is_collection) => self.lose(
                Code::UnsupportedValue,
                "writes a list or a map as text in Python's notation",
                "make the text with list_join or str_replace",
            ),
            _ => {
                let value = self.reusable("value", value);
                unless_boolean(&value, value.clone().through(Function::ToString))
            }
        }
    }

    /// What `str_replace` inserts for a value: nothing for null, and JSON for a list or a map.
    pub fn inserted_text(&mut self, value: Expr) -> Expr {
        let ty = value.ty();
        if ty == Type::Any {
            return self.inserted_text_of_any(value);
        }
        unless_null(value, Expr::text(""), |value| match Kind::of(&ty) {
            Some(Kind::List | Kind::Map) => self.json_text(value),
            _ => self.python_text(value),
        })
    }

    fn inserted_text_of_any(&mut self, value: Expr) -> Expr {
        if let Some(choice) = branches(&value) {
            return self.in_branches(choice, Self::inserted_text);
        }
        self.refuse_respelled_numbers(&value);
        let cure = "pass a value of one kind";
        let json = value.clone().through(Function::JsonEncode);
        if self.always(&value, |known| matches!(known, Value::Text(_) | Value::Number(_))) {
            self.restrict(matches("^[\"0-9-]", json), "text or a number to insert", cure);
            return Expr::template([value]);
        }
        if self.always(&value, |known| Kind::of_value(known).is_some_and(Kind::is_collection)) {
            self.restrict(matches(r"^[{\[]", json), "a list or a map to insert", cure);
            return self.json_text(value);
        }
        let name = local_name(&value, "text");
        let value = self.reusable("value", value);
        let mut text = value.clone().through(Function::ToString);
        let mut comments = Comments::new();
        if self.always(&value, |known| !Kind::of_value(known).is_some_and(Kind::is_collection)) {
            self.restrict(text.clone().through(Function::Can), "neither a list nor a map to insert", cure);
        } else {
            let mut encoded = self.encoded(value.clone());
            comments = std::mem::take(&mut encoded.comments);
            text = text.try_or(encoded);
        }
        let text = value.clone().equals(Expr::null()).choose(Expr::text(""), unless_boolean(&value, text));
        self.share(&name, text.typed(Type::Text).commented(comments))
    }

    pub fn list_join(&mut self, function: HeatFunction, delimiter: Expr, lists: Vec<Expr>) -> Expr {
        let delimiter = self.expect(delimiter, Kind::Text);
        let all = concat(lists.into_iter().map(|list| self.texts(function, list)));
        // Lines of a script read best as a list, and a few words as one string.
        let is_short = |item: &Expr| item.comments.is_empty() && item.as_text().is_none_or(|text| !text.contains('\n'));
        match (delimiter.as_text(), all.as_list()) {
            (Some(text), Some(items)) if text.is_empty() || items.len() <= 4 && items.iter().all(is_short) => {
                Expr::template(items.iter().flat_map(|item| [delimiter.clone(), item.clone()]).skip(1))
            }
            _ => Expr::call(Function::Join, [delimiter, all]),
        }
    }

    /// One of `list_join`'s lists, with every item as text.
    fn texts(&mut self, function: HeatFunction, list: Expr) -> Expr {
        if let Some(items) = optional::items(&list) {
            return concat(items.into_iter().map(|item| {
                let comments = item.value.comments.clone();
                let text =
                    self.under(&item.condition, |call| call.joined_item(function, item.value)).commented(comments);
                item.condition.choose(Expr::list([text]), Expr::list([]))
            }));
        }
        let is_loose = |list: &Expr| list.ty().item() == Type::Any;
        if let Some(choice) = branches(&list).filter(|_| is_loose(&list)) {
            return self.in_branches(choice, |call, list| call.texts(function, list));
        }
        let list = match function {
            HeatFunction::ListJoin => self.list_unless_falsy(list),
            _ => {
                let list = self.or_empty(list, Expr::list([]));
                self.expect(list, Kind::List)
            }
        };
        if list.as_list().is_some() {
            return list;
        }
        let is_text_list = |known: &Value| {
            known
                .as_list()
                .is_some_and(|items| items.iter().all(|item| matches!(item, Value::Text(_) | Value::Unknown)))
        };
        if is_loose(&list) && self.always(&list, is_text_list) {
            let are_text = self.all("item", list.clone(), |item| Kind::Text.test(&item));
            self.restrict(are_text, "text items", "pass a list of text");
            return list.typed(Type::list(Type::Text));
        }
        if list.ty().item().non_null().is_text() {
            return self.each("item", list, |_, item| item.or_else(Expr::text("")));
        }
        self.refuse_respelled_numbers(&list);
        let name = local_name(&list, "items");
        let list = self.reusable("items", list);
        let are_joinable = self.all("item", list.clone(), |item| is_joinable(function, &item));
        self.require(are_joinable, "items that are not numbers or booleans");
        let texts = self.each("item", list, |call, item| {
            let text = item.clone().through(Function::ToString);
            let text = if function == HeatFunction::ListJoin { text.try_or(call.encoded(item.clone())) } else { text };
            item.equals(Expr::null()).choose(Expr::text(""), text).typed(Type::Text)
        });
        self.share(&name, texts)
    }

    fn joined_item(&mut self, function: HeatFunction, item: Expr) -> Expr {
        if item.ty() == Type::Any && self.always(&item, |known| known.as_text().is_some()) {
            self.restrict(Kind::Text.test(&item), "text items", "pass text");
            return item.typed(Type::Text);
        }
        self.require(is_joinable(function, &item), "items that are not numbers or booleans");
        self.inserted_text(item)
    }

    pub fn split(&mut self, delimiter: Expr, text: Expr) -> Expr {
        if delimiter.is_null() {
            return self.lose(
                Code::UnsupportedValue,
                "has no delimiter, and splits at white space",
                "give a delimiter",
            );
        }
        let delimiter = self.expect(delimiter, Kind::Text);
        self.require(delimiter.clone().differs(Expr::text("")), "a delimiter that is not empty");
        Expr::call(Function::Split, [delimiter, self.expect(text, Kind::Text)])
    }

    pub fn str_split(&mut self, delimiter: Expr, text: Expr, index: Option<Expr>) -> Expr {
        let text = if text.ty() == Type::Any {
            self.require(Kind::Text.test(&text).or(text.clone().equals(Expr::null())), "text");
            text.typed(Type::Text.or_null())
        } else {
            text
        };
        unless_null(text, Expr::null(), |text| {
            let pieces = self.split(delimiter, text);
            index.into_iter().fold(pieces, item_at)
        })
    }

    pub fn digest(&mut self, algorithm: Expr, text: Expr) -> Expr {
        let text = self.expect(text, Kind::Text);
        // Heat hashes Latin-1, and Terraform UTF-8.
        if text.ty() != Type::Id {
            let cure = "hash the text beforehand and pass the digest as a parameter";
            self.restrict(matches("^[[:ascii:]]*$", text.clone()), "ASCII text", cure);
        }
        let digests = Expr::object(HASHES.map(|hash| (hash.name(), text.clone().through(hash))));
        let name = match algorithm.as_text().map(str::to_lowercase) {
            Some(name) if digests.entry(&name).is_some() => return digests.attribute(&name),
            _ => algorithm.through(Function::Lower),
        };
        let is_supported =
            Expr::call(Function::Contains, [Expr::list(HASHES.map(|hash| Expr::text(hash.name()))), name.clone()]);
        self.restrict(is_supported, "md5, sha1, sha256 or sha512", "use one of these algorithms");
        digests.index(name)
    }
}

fn is_joinable(function: HeatFunction, item: &Expr) -> Expr {
    let takes_collections = function == HeatFunction::ListJoin;
    match (item.ty(), Kind::of(&item.ty())) {
        (Type::Any, _) => {
            matches(if takes_collections { "^[\"n{\\[]" } else { "^[\"n]" }, item.clone().through(Function::JsonEncode))
        }
        (_, None | Some(Kind::Text)) => Expr::bool(true),
        (_, Some(kind)) if kind.is_collection() && takes_collections => Expr::bool(true),
        _ => item.clone().equals(Expr::null()),
    }
}
