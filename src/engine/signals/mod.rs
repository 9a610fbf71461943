//! The signals that guests send to wait conditions: what they say (`inbox`), how they arrive (`server`), and who
//! expects them (`waits`).

pub mod inbox;
pub mod server;
pub mod waits;

use std::net::SocketAddr;
use std::str::FromStr;

use http::Uri;

/// Where an apply takes signals.
#[derive(Clone, Debug)]
pub struct Listening {
    pub address: SocketAddr,
    /// `None` if guests reach the address itself.
    pub url: Option<BaseUrl>,
}

/// Has no last slash, and no character that a shell would act on, since scripts hold it unquoted.
#[derive(Clone, Debug)]
pub struct BaseUrl(String);

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._:/[]".contains(letter));
        let is_web = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some_and(|host| !host.is_empty())
        };
        match is_plain && text.parse().is_ok_and(is_web) {
            true => Ok(Self(text.trim_end_matches('/').to_owned())),
            false => Err("write http://HOST[:PORT][/PATH] or the same with https, in letters, digits and -._"),
        }
    }
}

impl BaseUrl {
    pub fn of(address: SocketAddr) -> Self {
        Self(format!("http://{address}"))
    }

    pub fn of_handle(&self, id: &str) -> String {
        format!("{}{}{id}", self.0, server::PREFIX)
    }
}
