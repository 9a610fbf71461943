//! Habits of Go's library that show in Terraform's results.

use std::sync::LazyLock;

use regex::Regex;

/// Text in quotes, as `%q` writes it.
pub fn quote(text: &str) -> String {
    let escape = |character: char| match (character, u32::from(character)) {
        ('"' | '\\' | '\n' | '\r' | '\t', _) => character.escape_default().to_string(),
        (_, 0x07) => "\\a".to_owned(),
        (_, 0x08) => "\\b".to_owned(),
        (_, 0x0b) => "\\v".to_owned(),
        (_, 0x0c) => "\\f".to_owned(),
        (_, code @ (..0x20 | 0x7f)) => format!("\\x{code:02x}"),
        _ if character.is_ascii() || is_printable(character) => character.to_string(),
        (_, code @ ..0x10000) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn is_printable(character: char) -> bool {
    static PRINTABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\pL\pM\pN\pP\pS]").ok());
    PRINTABLE.as_ref().is_some_and(|class| class.is_match(character.encode_utf8(&mut [0; 4])))
}
