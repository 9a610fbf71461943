//! `make_url`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::as_text;
use crate::eval::python;
use crate::eval::stop::{Outcome, Stop, known};
use crate::model::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_HOST: &AsciiSet = &RESERVED.remove(b':');
const IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

fn quote(text: &str, escaped: &'static AsciiSet) -> String {
    utf8_percent_encode(text, escaped).to_string()
}

/// `prefix` and `text`, or nothing if the text is empty.
fn after(prefix: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{prefix}{text}") }
}

pub fn make(components: &Value) -> Outcome {
    let not_a_map = || Stop::needs("a map", components, "name the parts, such as `scheme` and `host`");
    let parts = components.as_map().ok_or_else(not_a_map)?;
    let part = |name: &str| parts.get(name).map_or(Ok(""), |part| as_text(part, &format!("text as its `{name}`")));

    let port = parts.get("port").map(port).transpose()?.unwrap_or_default();
    let scheme = part("scheme")?;
    if scheme.contains(':') {
        return Err(Stop::fault("has a colon in its `scheme`", "give the name alone, such as `https`"));
    }
    let user = quote(part("username")?, RESERVED) + &after(":", &quote(part("password")?, RESERVED));
    let host = part("host")?;
    let host = quote(host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(host), IN_HOST);
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let authority = format!("{user}{}{host}{}", if user.is_empty() { "" } else { "@" }, after(":", &port));
    let path = quote(part("path")?, IN_PATH);
    let query = parts.get("query").map(query).transpose()?.unwrap_or_default();
    let fragment = quote(part("fragment")?, IN_PATH);

    let start = match (scheme, authority.as_str()) {
        ("", "") => path,
        // Whether `//` follows a scheme that has no host depends on the scheme and on Python's version.
        (_, "") if !matches!(scheme, "http" | "https" | "ftp" | "file") || !path.starts_with('/') => {
            return Err(Stop::Unknown);
        }
        _ => {
            let colon = if scheme.is_empty() { "" } else { ":" };
            let slash = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
            format!("{scheme}{colon}//{authority}{slash}{path}")
        }
    };
    Ok(Value::Text(start + &after("?", &query) + &after("#", &fragment)))
}

fn port(port: &Value) -> Outcome<String> {
    match python::integer(known(port)?) {
        Some(1..=65535) => Ok(python::text(port)),
        _ => Err(Stop::fault("has a `port` that is not a port number", "give a number from 1 to 65535")),
    }
}

fn query(query: &Value) -> Outcome<String> {
    let not_a_map = || Stop::needs("a map as its `query`", query, "map each name to its value");
    let quote = |text: &str| quote(text, IN_PATH).replace("%20", "+");
    let pairs = known(query)?.as_map().ok_or_else(not_a_map)?.iter();
    Ok(pairs.map(|(name, value)| quote(name) + "=" + &quote(&python::text(value))).collect::<Vec<_>>().join("&"))
}
