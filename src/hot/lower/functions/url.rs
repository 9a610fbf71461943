//! `make_url`, which quotes each part of a URL in its own way.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::call::Call;
use super::kind::{Kind, unless_null};
use super::replace::replace;
use crate::diagnostics::Code;
use crate::eval::python;
use crate::model::{BinaryOp, Expr, ExprKind, Function, Type};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The schemes after which Python writes `//` also without a host: `uses_netloc` of `urllib.parse`.
const SCHEMES_WITH_HOST: &str = "ftp http gopher nntp telnet imap wais file mms https shttp snews prospero rtsp rtsps \
                                 rtspu rsync svn svn+ssh sftp nfs git git+ssh ws wss";

/// What turns the result of `urlencode` into Heat's, for each part.
type Corrections = &'static [(&'static str, &'static str)];
const USER: Corrections = &[("+", "%20")];
const HOST: Corrections = &[("+", "%20"), ("%3A", ":")];
const PATH: Corrections = &[("+", "%20"), ("%2F", "/")];
const QUERY: Corrections = &[("%2F", "/")];

impl Call<'_> {
    pub fn make_url(&mut self, components: &Expr) -> Expr {
        if components.as_map().is_none() {
            return self.lose(
                Code::UnsupportedFunction,
                "has optional components",
                "give each component in every case",
            );
        }
        let given = |name| components.entry(name).map(|entry| entry.value.clone());
        let [scheme, user, password, host, path, fragment] =
            ["scheme", "username", "password", "host", "path", "fragment"]
                .map(|name| given(name).map_or_else(|| Expr::text(""), |value| self.expect(value, Kind::Text)));
        self.require(has_colon(&scheme).negated(), "a scheme without a colon");

        let has_user = is_given(&user).or(is_given(&password));
        let port = given("port").map(|port| self.port(port));
        let has_authority = has_user.clone().or(is_given(&host)).or(Expr::bool(port.is_some()));
        let needs_authority = wants_host(&scheme).and(starts_with(&path, "//").negated());
        let has_slashes = has_authority.or(needs_authority);
        let lacks_slash = is_given(&path).and(starts_with(&path, "/").negated());
        let query = given("query").map_or_else(|| Expr::text(""), |query| self.query(&query));
        Expr::template([
            only_if(is_given(&scheme), [scheme, Expr::text(":")]),
            only_if(has_slashes.clone(), [Expr::text("//")]),
            quoted(user, USER),
            only_if(is_given(&password), [Expr::text(":"), quoted(password, USER)]),
            only_if(has_user, [Expr::text("@")]),
            self.host(host),
            Expr::template(port.into_iter().flat_map(|port| [Expr::text(":"), port])),
            only_if(has_slashes.and(lacks_slash), [Expr::text("/")]),
            quoted(path, PATH),
            query,
            only_if(is_given(&fragment), [Expr::text("#"), quoted(fragment, PATH)]),
        ])
    }

    /// An IPv6 address gets brackets, unless it has them.
    fn host(&mut self, host: Expr) -> Expr {
        if let Some(text) = host.as_text() {
            let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
            let (open, close) = if bare.contains(':') { ("[", "]") } else { ("", "") };
            return Expr::template([Expr::text(open), quoted(Expr::text(bare), HOST), Expr::text(close)]);
        }
        let rewritten =
            |text, pattern, new| Expr::call(Function::Replace, [text, Expr::text(pattern), Expr::text(new)]);
        let bare = rewritten(host, r"/(?s)^\[(.*)\]$/", "$1");
        self.share("url_host", rewritten(quoted(bare, HOST), "/.*:.*/", "[$0]"))
    }

    fn port(&mut self, port: Expr) -> Expr {
        let is_valid = match port.literal() {
            Some(literal) => Expr::bool(python::integer(&literal).is_some_and(|port| (1..=65535).contains(&port))),
            None => {
                let number =
                    if port.ty() == Type::Number { port.clone() } else { port.clone().through(Function::ToNumber) };
                let from_one = number.clone().binary(BinaryOp::GreaterOrEqual, Expr::integer(1));
                from_one.and(number.binary(BinaryOp::LessOrEqual, Expr::integer(65535)))
            }
        };
        self.require(is_valid, "a port from 1 to 65535");
        if port.ty() == Type::Any { port } else { self.python_text(port) }
    }

    fn query(&mut self, query: &Expr) -> Expr {
        let entries = self.entries(query, "query").unwrap_or_default();
        let separators = std::iter::once("?").chain(std::iter::repeat("&"));
        Expr::template(entries.into_iter().zip(separators).flat_map(|((key, value), separator)| {
            let text = unless_null(self.python_text(value), Expr::text("None"), |text| quoted(text, QUERY));
            [Expr::text(separator), quoted(Expr::text(key), QUERY), Expr::text("="), text]
        }))
    }
}

fn quoted(text: Expr, corrections: Corrections) -> Expr {
    match &text.kind {
        ExprKind::Text(plain) => {
            let encoded = utf8_percent_encode(plain, RESERVED).to_string().replace("%20", "+");
            Expr::text(corrections.iter().fold(encoded, |encoded, (old, new)| encoded.replace(old, new)))
        }
        ExprKind::Template(parts) => Expr::template(parts.iter().map(|part| quoted(part.clone(), corrections))),
        _ if text.ty() == Type::Number => text,
        _ => {
            let correct = |encoded, (old, new): &(&str, &str)| replace(encoded, old, Expr::text(*new));
            corrections.iter().fold(text.through(Function::UrlEncode), correct)
        }
    }
}

fn only_if<const N: usize>(condition: Expr, parts: [Expr; N]) -> Expr {
    condition.choose(Expr::template(parts), Expr::text(""))
}

fn has_colon(text: &Expr) -> Expr {
    match &text.kind {
        ExprKind::Text(text) => Expr::bool(text.contains(':')),
        ExprKind::Conditional(test, then, otherwise) => test.clone().choose(has_colon(then), has_colon(otherwise)),
        _ => Expr::call(Function::StrContains, [text.clone(), Expr::text(":")]),
    }
}

fn is_given(text: &Expr) -> Expr {
    match &text.kind {
        ExprKind::Conditional(test, then, otherwise) => test.clone().choose(is_given(then), is_given(otherwise)),
        ExprKind::Template(parts) if parts.iter().any(|part| part.as_text().is_some()) => Expr::bool(true),
        _ => text.clone().differs(Expr::text("")),
    }
}

fn starts_with(text: &Expr, prefix: &str) -> Expr {
    let start = if let ExprKind::Template(parts) = &text.kind { parts.first() } else { None };
    match (text.as_text(), start.and_then(Expr::as_text)) {
        (Some(whole), _) => Expr::bool(whole.starts_with(prefix)),
        (_, Some(start)) if start.len() >= prefix.len() => Expr::bool(start.starts_with(prefix)),
        _ => Expr::call(Function::StartsWith, [text.clone(), Expr::text(prefix)]),
    }
}

fn wants_host(scheme: &Expr) -> Expr {
    let mut schemes = SCHEMES_WITH_HOST.split(' ');
    match scheme.as_text() {
        Some(scheme) => Expr::bool(schemes.any(|known| known == scheme)),
        None => Expr::call(Function::Contains, [Expr::list(schemes.map(Expr::text)), scheme.clone()]),
    }
}
