//! Base64, character encodings, query strings and named UUIDs.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::{Digest, Sha1};

use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub fn base64(bytes: impl AsRef<[u8]>) -> Val {
    Val::text(BASE64.encode(bytes))
}

pub fn from_base64(text: &str) -> Outcome<Vec<u8>> {
    let broken = |_| Stop::fault("gets text that is not Base64", "give the standard alphabet, with its padding").at(0);
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(broken)
}

pub fn utf8(bytes: Vec<u8>) -> Outcome<Val> {
    let binary = |_| Stop::fault("gives bytes that are not UTF-8 text", "keep binary data encoded");
    String::from_utf8(bytes).map(Val::text).map_err(binary)
}

pub fn for_query(text: &str) -> Val {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    Val::text(utf8_percent_encode(text, ESCAPED).to_string().replace("%20", "+"))
}

pub fn from_query(text: &str) -> Outcome<Val> {
    if !text.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2) {
        return Err(Stop::fault("gets a `%` without two hexadecimal digits", "write `%25` for `%`").at(0));
    }
    utf8(percent_decode_str(&text.replace('+', " ")).collect())
}

enum Charset {
    /// The first characters of Unicode up to this one, each as a byte.
    UpTo(u8),
    /// Big-endian after a byte-order mark.
    Utf16,
    Other(&'static Encoding),
}

impl Charset {
    /// Browsers read some of IANA's names as wider encodings, so their labels count only where they agree.
    fn named(name: &str) -> Outcome<Self> {
        let name = name.trim().to_ascii_lowercase();
        let is_exact = |encoding: &&'static Encoding| {
            encoding.name().eq_ignore_ascii_case(&name)
                || encoding.name().starts_with("ISO-8859-") && name.starts_with('l')
        };
        match name.as_str() {
            "us-ascii" | "us" | "csascii" | "ansi_x3.4-1968" => Ok(Self::UpTo(0x7f)),
            "iso-8859-1" | "iso_8859-1" | "iso_8859-1:1987" | "latin1" | "l1" | "ibm819" | "cp819" => {
                Ok(Self::UpTo(0xff))
            }
            "utf-16" => Ok(Self::Utf16),
            _ => {
                Encoding::for_label_no_replacement(name.as_bytes()).filter(is_exact).map(Self::Other).ok_or_else(|| {
                    Stop::fault("does not know this encoding", "give its preferred IANA name, such as `UTF-16LE`").at(1)
                })
            }
        }
    }
}

pub fn encode_text(text: &str, name: &str) -> Outcome<Val> {
    let wide = |text: &str, order: fn(u16) -> [u8; 2]| Some(text.encode_utf16().flat_map(order).collect());
    let bytes: Option<Vec<u8>> = match Charset::named(name)? {
        Charset::UpTo(last) => text.chars().map(|next| u8::try_from(next).ok().filter(|byte| *byte <= last)).collect(),
        Charset::Utf16 => wide(&format!("\u{feff}{text}"), u16::to_be_bytes),
        Charset::Other(encoding) if encoding == UTF_16BE => wide(text, u16::to_be_bytes),
        Charset::Other(encoding) if encoding == UTF_16LE => wide(text, u16::to_le_bytes),
        Charset::Other(encoding) => {
            let (bytes, _, has_gaps) = encoding.encode(text);
            (!has_gaps).then(|| bytes.into_owned())
        }
    };
    bytes.map(base64).ok_or_else(|| Stop::fault("gets a character that the encoding lacks", "use UTF-8").at(0))
}

pub fn decode_text(encoded: &str, name: &str) -> Outcome<Val> {
    let bytes = from_base64(encoded)?;
    let text = match Charset::named(name)? {
        Charset::UpTo(last) => {
            bytes.iter().map(|&byte| if byte <= last { byte.into() } else { char::REPLACEMENT_CHARACTER }).collect()
        }
        Charset::Utf16 => UTF_16BE.decode(&bytes).0,
        Charset::Other(encoding) => encoding.decode_without_bom_handling(&bytes).0,
    };
    match text.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(Stop::fault("gets bytes that are not text in this encoding", "name the right encoding").at(0)),
        false => Ok(Val::text(text)),
    }
}

/// A UUID of version 5, as RFC 4122 defines it.
pub fn named_uuid(namespace: &str, name: &str) -> Outcome<Val> {
    let standard = |digit| format!("6ba7b81{digit}9dad11d180b400c04fd430c8");
    let digits = match namespace {
        "dns" => standard(0),
        "url" => standard(1),
        "oid" => standard(2),
        "x500" => standard(4),
        _ => {
            let braced = namespace.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            let bare = braced.or(namespace.strip_prefix("urn:uuid:")).unwrap_or(namespace);
            if bare.split('-').map(str::len).eq([8, 4, 4, 4, 12]) {
                bare.replace('-', "")
            } else {
                namespace.to_owned()
            }
        }
    };
    let wrong = || Stop::fault("does not know this namespace", "give `dns`, `url`, `oid`, `x500` or a UUID").at(0);
    let space = hex::decode(digits).ok().filter(|bytes| bytes.len() == 16).ok_or_else(wrong)?;
    let hash = Sha1::new().chain_update(space).chain_update(name).finalize();
    let byte = |(place, byte): (usize, &u8)| match place {
        6 => format!("-{:02x}", byte & 0x0f | 0x50),
        8 => format!("-{:02x}", byte & 0x3f | 0x80),
        4 | 10 => format!("-{byte:02x}"),
        _ => format!("{byte:02x}"),
    };
    Ok(Val::text(hash.iter().take(16).enumerate().map(byte).collect::<String>()))
}
