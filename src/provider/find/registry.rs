//! The provider registry protocol. Every error is the reason alone.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use semver::Version;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig, TlsConfigBuilder};
use ureq::{Agent, Body, ResponseExt};

use super::{Source, platform};

const PATIENCE: Duration = Duration::from_secs(60);
const LARGEST_DOCUMENT: u64 = 32 << 20;
pub const LARGEST_PACKAGE: u64 = 2 << 30;

/// One provider's pages in its registry.
pub struct Registry {
    agent: Agent,
    /// Ends in the provider's name.
    base: String,
    token: Option<String>,
}

/// What the registry says of one version for this platform. Its addresses are absolute.
#[derive(Deserialize)]
pub struct Release {
    pub filename: String,
    pub shasum: String,
    pub download_url: String,
    pub shasums_url: String,
    pub shasums_signature_url: String,
    signing_keys: Option<SigningKeys>,
}

#[derive(Deserialize)]
struct SigningKeys {
    gpg_public_keys: Option<Vec<SigningKey>>,
}

#[derive(Deserialize)]
struct SigningKey {
    ascii_armor: String,
}

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "providers.v1")]
    providers: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    versions: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    version: String,
    protocols: Option<Vec<String>>,
}

impl Release {
    pub fn keys(&self) -> Vec<&str> {
        let keys = self.signing_keys.iter().filter_map(|keys| keys.gpg_public_keys.as_ref()).flatten();
        keys.map(|key| key.ascii_armor.as_str()).collect()
    }
}

impl Registry {
    pub fn discover(source: &Source) -> Result<Self, String> {
        let config = Agent::config_builder()
            .https_only(true)
            .tls_config(tls().build())
            .user_agent(concat!("stackport/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE));
        let registry = Self { agent: config.build().into(), base: String::new(), token: token(&source.host) };
        let none = format!("{} is no provider registry", source.host);
        let (services, at): (Services, _) =
            registry.page(&format!("https://{}/.well-known/terraform.json", source.host), &none)?;
        let providers = joined(&at, &services.providers.ok_or(none)?);
        Ok(Self {
            base: format!("{}/{}/{}", providers.trim_end_matches('/'), source.namespace, source.name),
            ..registry
        })
    }

    /// Those that speak a protocol of ours, the oldest first.
    pub fn versions(&self) -> Result<Vec<Version>, String> {
        let (listing, _): (Listing, _) =
            self.page(&format!("{}/versions", self.base), "its registry does not know it")?;
        let is_spoken = |listed: &Listed| {
            let protocols = listed.protocols.as_deref().unwrap_or_default();
            protocols.is_empty()
                || protocols.iter().any(|protocol| matches!(protocol.split('.').next(), Some("5" | "6")))
        };
        let spoken = listing.versions.into_iter().filter(is_spoken);
        let mut versions: Vec<_> = spoken.filter_map(|listed| listed.version.parse().ok()).collect();
        versions.sort();
        Ok(versions)
    }

    pub fn release(&self, version: &Version) -> Result<Release, String> {
        let address = format!("{}/{version}/download/{}", self.base, platform().join("/"));
        let absent = format!("its registry has no {version} for {}", platform().join("_"));
        let (mut release, at): (Release, _) = self.page(&address, &absent)?;
        for address in [&mut release.download_url, &mut release.shasums_url, &mut release.shasums_signature_url] {
            *address = joined(&at, address);
        }
        Ok(release)
    }

    /// Files often lie on other hosts, so they get no token.
    pub fn document(&self, address: &str) -> Result<Vec<u8>, String> {
        let mut response = self.agent.get(address).call().map_err(|error| failed(address, error))?;
        content(&mut response).map_err(|error| failed(address, error))
    }

    pub fn download(&self, address: &str, file: &mut File) -> Result<(), String> {
        let response = self.agent.get(address).call().map_err(|error| failed(address, error))?;
        // What is cut off here fails its checksum.
        let mut body = response.into_body().into_reader().take(LARGEST_PACKAGE);
        io::copy(&mut body, file).map(drop).map_err(|error| failed(address, error))
    }

    /// With the address that it came from after all redirects. `absent` is the error if there is no such page.
    fn page<T: DeserializeOwned>(&self, address: &str, absent: &str) -> Result<(T, Uri), String> {
        let mut request = self.agent.get(address);
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let mut response = request.call().map_err(|error| match error {
            ureq::Error::StatusCode(404) => absent.to_owned(),
            ureq::Error::StatusCode(401 | 403) => {
                failed(address, "access is denied without a valid token in TF_TOKEN_<host>")
            }
            error => failed(address, error),
        })?;
        let text = content(&mut response).map_err(|error| failed(address, error))?;
        let page = serde_json::from_slice(&text).map_err(|_| failed(address, "this is not a registry's answer"))?;
        Ok((page, response.get_uri().clone()))
    }
}

/// What every client of ours starts from.
#[expect(deprecated, reason = "`ring` has no post-quantum key exchange, but the other takes minutes to compile")]
pub fn tls() -> TlsConfigBuilder {
    TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
}

fn content(response: &mut Response<Body>) -> Result<Vec<u8>, ureq::Error> {
    response.body_mut().with_config().limit(LARGEST_DOCUMENT).read_to_vec()
}

/// The query of a signed address is a secret.
fn failed(address: &str, reason: impl ToString) -> String {
    let bare = address.split('?').next().unwrap_or_default();
    format!("{bare}: {}", reason.to_string().replace(address, bare))
}

/// From `TF_TOKEN_<host>`, where `_` stands for a dot and `__` for a hyphen.
fn token(host: &str) -> Option<String> {
    std::env::vars_os().find_map(|(name, value)| {
        let named = name.to_str()?.strip_prefix("TF_TOKEN_")?.replace("__", "-").replace('_', ".");
        value.into_string().ok().filter(|_| named.eq_ignore_ascii_case(host))
    })
}

/// An address that a page gives, which may be relative to that page.
fn joined(page: &Uri, address: &str) -> String {
    let host = page.authority().map_or("", |host| host.as_str());
    let folder = page.path().rsplit_once('/').map_or("", |(folder, _)| folder);
    match address {
        _ if address.starts_with("https://") || address.starts_with("http://") => address.to_owned(),
        _ if address.starts_with("//") => format!("https:{address}"),
        _ if address.starts_with('/') => format!("https://{host}{address}"),
        _ => format!("https://{host}{folder}/{}", address.trim_start_matches("./")),
    }
}
