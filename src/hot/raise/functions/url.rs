//! Guesses the `make_url` that a template was lowered from.

use percent_encoding::percent_decode_str;

use super::facts::{arguments, only_argument};
use crate::model::{Expr, ExprKind, Function as F, HeatFunction as Heat};

/// Stands round the number of a hole, while the URL is taken apart as text.
const MARK: char = '\0';

/// `None` if no part is quoted for a URL.
pub fn guess(parts: &[Expr]) -> Option<Expr> {
    parts.iter().flat_map(Expr::descendants).find(|part| arguments(F::UrlEncode, part).is_some())?;
    let mut holes = Vec::new();
    let url: String = parts.iter().map(|part| outline(part, &mut holes)).collect();
    let (url, fragment) = split(&url, '#');
    let (url, query) = split(url, '?');
    let (scheme, url) =
        url.split_once("://").map_or((None, url.trim_start_matches("//")), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = url.split_at(url.find('/').unwrap_or(url.len()));
    let (user, address) =
        authority.rsplit_once('@').map_or((None, authority), |(user, address)| (Some(split(user, ':')), address));
    let (host, port) = if address.ends_with(']') {
        (address, None)
    } else {
        address.rsplit_once(':').map_or((address, None), |(host, port)| (host, Some(port)))
    };

    // A path that is one hole gets its slash only if it lacks one.
    let path =
        path.strip_prefix('/').filter(|rest| rest.starts_with(MARK) && has_optional_slash(parts)).unwrap_or(path);
    let texts = [
        ("scheme", scheme),
        ("username", user.map(|(name, _)| name)),
        ("password", user.and_then(|(_, password)| password)),
        ("host", Some(host)),
        ("port", port),
        ("path", Some(path)),
        ("fragment", fragment),
    ];
    let given = texts
        .into_iter()
        .filter_map(|(name, text)| Some((name, filled(text.filter(|text| !text.is_empty())?, &holes))));
    let pair = |pair: &str| {
        let pair = pair.replace('+', " ");
        let (key, value) = split(&pair, '=');
        (decoded(key), filled(value.unwrap_or_default(), &holes))
    };
    let query = query.map(|query| ("query", Expr::object(query.split('&').map(pair))));
    Some(Expr::heat(Heat::MakeUrl, [Expr::object(given.chain(query))]))
}

fn split(text: &str, sign: char) -> (&str, Option<&str>) {
    text.split_once(sign).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn has_optional_slash(parts: &[Expr]) -> bool {
    parts.iter().any(|part| matches!(part.kind, ExprKind::Conditional(..)) && outline(part, &mut Vec::new()) == "/")
}

/// The part's text with every optional piece present, and marks for its holes.
fn outline(part: &Expr, holes: &mut Vec<Expr>) -> String {
    match &part.kind {
        ExprKind::Text(text) => text.clone(),
        ExprKind::Template(parts) => parts.iter().map(|part| outline(part, holes)).collect(),
        ExprKind::Conditional(_, present, absent) | ExprKind::Conditional(_, absent, present)
            if absent.as_text() == Some("") =>
        {
            outline(present, holes)
        }
        _ => {
            let quoted = part.descendants().find_map(|inner| only_argument(F::UrlEncode, inner)).unwrap_or(part);
            // A host loses its brackets before it is quoted.
            let is_host =
                |given: &&[Expr]| given.get(1).and_then(Expr::as_text).is_some_and(|old| old.starts_with("/(?s)"));
            holes.push(
                arguments(F::Replace, quoted).filter(is_host).and_then(<[Expr]>::first).unwrap_or(quoted).clone(),
            );
            format!("{MARK}{}{MARK}", holes.len() - 1)
        }
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn filled(text: &str, holes: &[Expr]) -> Expr {
    let piece = |(position, piece): (usize, &str)| {
        let hole = piece.parse().ok().filter(|_| position % 2 == 1).and_then(|number: usize| holes.get(number));
        hole.cloned().unwrap_or_else(|| Expr::text(decoded(piece)))
    };
    Expr::template(text.split(MARK).enumerate().map(piece))
}
