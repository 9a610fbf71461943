//! The functions that encode, decode and hash.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::Digest;

use super::convert::text;
use crate::eval::json::{self, Style};
use crate::eval::stop::{Outcome, Stop, all, known};
use crate::model::{Function, Value};

const JSON: Style = Style {
    comma: ",",
    colon: ":",
    number: |number| number.to_string(),
    escapes: |character| matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}'),
};

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    use Function as F;
    if let (F::JsonEncode, [value]) = (function, arguments) {
        return Ok(Value::Text(JSON.encode(known(value)?)));
    }
    Ok(Value::Text(match (function, all(arguments.iter().map(text))?.as_slice()) {
        (F::JsonDecode, [text]) => {
            return json::decode(text).ok_or_else(|| Stop::fault("gets text that is not JSON", "correct the text"));
        }
        (F::Base64Decode, [text]) => {
            let decoded = BASE64.decode(text.replace(['\r', '\n'], "")).ok();
            let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
            decoded.ok_or_else(|| Stop::fault("gets what is not UTF-8 text in Base64", "correct the text"))?
        }
        (F::Base64Encode, [text]) => BASE64.encode(text),
        (F::TextEncodeBase64, [text, encoding]) => BASE64.encode(encode(text, encoding)?),
        (F::Md5, [text]) => hex::encode(md5::Md5::digest(text)),
        (F::Sha1, [text]) => hex::encode(sha1::Sha1::digest(text)),
        (F::Sha256, [text]) => hex::encode(sha2::Sha256::digest(text)),
        (F::Sha512, [text]) => hex::encode(sha2::Sha512::digest(text)),
        (F::UrlEncode, [text]) => utf8_percent_encode(text, IN_QUERY).to_string().replace("%20", "+"),
        _ => return Err(Stop::argument_count()),
    }))
}

fn encode(text: &str, encoding: &str) -> Outcome<Vec<u8>> {
    let lacks = |_| Stop::fault("gets a character that the encoding lacks", "use UTF-8");
    match encoding.to_uppercase().as_str() {
        "UTF-8" => Ok(text.into()),
        "UTF-16LE" => Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        "UTF-16BE" => Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        "ISO-8859-1" | "LATIN1" => text.chars().map(u8::try_from).collect::<Result<_, _>>().map_err(lacks),
        _ => Err(Stop::Unknown),
    }
}
