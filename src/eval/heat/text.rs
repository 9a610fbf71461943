//! The functions that build and split text.

use std::cmp::Reverse;

use sha2::Digest;

use super::{as_text, paths};
use crate::eval::stop::{Outcome, Stop, all, known};
use crate::eval::{limits, python};
use crate::model::Value;

/// What becomes of a list or a map that is put into text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collections {
    AsJson,
    Refused,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Lax,
    AllUsed,
    AllUsedAndFilled,
}

fn collection_text(value: &Value, collections: Collections) -> Outcome<String> {
    match collections {
        Collections::AsJson => Ok(python::json(known(value)?)),
        Collections::Refused => Err(Stop::fault(
            format!("cannot put {} into text in this template version", value.describe()),
            "give text, or use `heat_template_version: 2015-10-15` or later, which writes JSON",
        )),
    }
}

/// A stretch of the result. Text that was put in is not searched again.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Original(&'a str),
    /// `None` if the value is unknown.
    Inserted(Option<&'a str>),
}

pub fn replace(template: &Value, params: &Value, collections: Collections, strictness: Strictness) -> Outcome {
    let not_a_map = || Stop::needs("a map as its `params`", params, "map each placeholder to its value");
    let mut replacements = Vec::new();
    for (key, value) in params.as_map().ok_or_else(not_a_map)? {
        match replacement(key, value, collections, strictness) {
            Ok(text) => replacements.push((key.as_str(), Some(text))),
            Err(Stop::Unknown) => replacements.push((key.as_str(), None)),
            Err(stop) => return Err(stop),
        }
    }
    replacements.sort_unstable_by_key(|(key, _)| (Reverse(key.chars().count()), *key));

    let mut pieces = vec![Piece::Original(as_text(template, "text as its `template`")?)];
    for (key, value) in &replacements {
        let before = pieces.len();
        pieces = insert(&pieces, key, value.as_deref())?;
        if pieces.len() == before && strictness != Strictness::Lax {
            let cure = "use the key in the template, or take it out of `params`";
            return Err(Stop::blaming(key, "has a key that its template does not hold", cure));
        }
    }
    let texts = pieces.iter().map(|piece| match *piece {
        Piece::Original(text) => Ok(text),
        Piece::Inserted(text) => text.ok_or(Stop::Unknown),
    });
    let texts = texts.collect::<Outcome<Vec<_>>>()?;
    limits::allow(texts.iter().map(|text| text.len()).sum())?;
    Ok(Value::Text(texts.concat()))
}

fn insert<'a>(pieces: &[Piece<'a>], key: &str, value: Option<&'a str>) -> Outcome<Vec<Piece<'a>>> {
    let mut result = Vec::new();
    for piece in pieces {
        let Piece::Original(mut rest) = *piece else {
            result.push(*piece);
            continue;
        };
        while let Some((before, after)) = rest.split_once(key) {
            limits::allow(result.len() * limits::ITEM_SIZE)?;
            result.extend([Piece::Original(before), Piece::Inserted(value)]);
            rest = after;
        }
        result.push(Piece::Original(rest));
    }
    Ok(result)
}

fn replacement(key: &str, value: &Value, collections: Collections, strictness: Strictness) -> Outcome<String> {
    if key.is_empty() {
        return Err(Stop::fault("has an empty key in its `params`", "name the placeholder"));
    }
    let is_empty = !python::is_truthy(value) && !matches!(value, Value::Bool(_) | Value::Number(_));
    if is_empty && strictness == Strictness::AllUsedAndFilled {
        let cure = "give it a value, or use `str_replace_strict`, which takes empty ones";
        return Err(Stop::blaming(key, "has an empty value for a key", cure));
    }
    match value {
        Value::Null => Ok(String::new()),
        Value::List(_) | Value::Map(_) => collection_text(value, collections),
        scalar => Ok(python::text(known(scalar)?)),
    }
}

pub fn join(delimiter: &Value, lists: &[Value], collections: Collections) -> Outcome {
    let delimiter = as_text(delimiter, "text as its delimiter");
    if let Err(fault @ Stop::Fault { .. }) = delimiter {
        return Err(fault);
    }
    let item = |item: &Value| match item {
        Value::Null => Ok(String::new()),
        Value::List(_) | Value::Map(_) => collection_text(item, collections),
        scalar => as_text(scalar, "text as an item to join").map(str::to_owned),
    };
    let items = all(lists.iter().map(|list| match list {
        Value::List(items) => all(items.iter().map(item)),
        Value::Null => Ok(Vec::new()),
        _ if collections == Collections::AsJson && !python::is_truthy(list) => Ok(Vec::new()),
        other => Err(Stop::needs("a list to join", other, "put the value in brackets")),
    }))?;
    limits::join(&items.concat(), delimiter?).map(Value::Text)
}

pub fn split(delimiter: &Value, whole: &Value, index: Option<&Value>) -> Outcome {
    let whole = as_text(whole, "text to split")?;
    let pieces = match delimiter {
        Value::Null => limits::list(whole.split_whitespace())?,
        _ => match as_text(delimiter, "text as its delimiter")? {
            "" => return Err(Stop::fault("has an empty delimiter", "give at least one character")),
            delimiter => limits::list(whole.split(delimiter))?,
        },
    };
    let Some(index) = index else { return Ok(pieces) };
    let cure = "give the index of a piece, counting from 0";
    let index = python::integer(index).ok_or_else(|| Stop::needs("a whole number as its index", index, cure))?;
    paths::item(&pieces, index).ok_or_else(|| Stop::fault("has an index past the last piece", cure))
}

pub fn digest(algorithm: &Value, value: &Value) -> Outcome {
    fn hash<D: Digest>(bytes: &[u8]) -> Outcome {
        Ok(Value::Text(hex::encode(D::digest(bytes))))
    }
    let algorithm = as_text(algorithm, "text as its algorithm")?;
    let hash = match algorithm.to_lowercase().as_str() {
        "md5" => hash::<md5::Md5>,
        "sha1" => hash::<sha1::Sha1>,
        "sha224" => hash::<sha2::Sha224>,
        "sha256" => hash::<sha2::Sha256>,
        "sha384" => hash::<sha2::Sha384>,
        "sha512" => hash::<sha2::Sha512>,
        "sha512_224" => hash::<sha2::Sha512_224>,
        "sha512_256" => hash::<sha2::Sha512_256>,
        "blake2b" | "blake2s" | "md4" | "md5-sha1" | "ripemd160" | "sha3_224" | "sha3_256" | "sha3_384"
        | "sha3_512" | "sm3" | "whirlpool" => return Err(Stop::Unknown),
        _ => return Err(Stop::blaming(algorithm, "has no such algorithm", "use `sha256`, `sha512`, `sha1` or `md5`")),
    };
    let latin1: Result<Vec<u8>, _> = as_text(value, "text to hash")?.chars().map(u8::try_from).collect();
    hash(&latin1.map_err(|_| Stop::fault("gets a character outside Latin-1", "hash ASCII text"))?)
}
