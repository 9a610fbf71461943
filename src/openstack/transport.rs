//! One request and its answer, in JSON.

use std::fs;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request};
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

use super::settings::Tls;
use super::{Error, Service, Settings};

const CONNECTING: Duration = Duration::from_secs(30);
/// Heat validates a whole stack before it answers an update.
const ANSWERING: Duration = Duration::from_secs(300);
const LARGEST_ANSWER: u64 = 256 << 20;
const LONGEST_REASON: usize = 400;

pub struct Transport {
    agent: Agent,
    secrets: Vec<String>,
}

pub struct Call<'a> {
    pub service: Service,
    pub method: Method,
    pub url: &'a str,
    /// Their values are secret.
    pub headers: &'a [(&'static str, &'a str)],
    pub body: Option<&'a Value>,
}

pub struct Answer {
    /// Null if there is none, or if it is only a line for people, as Heat's "202 Accepted".
    pub body: Value,
    pub token: Option<String>,
}

impl Transport {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry the token to a host that the catalog does not name.
            .max_redirects(0)
            .tls_config(tls(&settings.tls)?)
            .user_agent(concat!("stackport/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .timeout_connect(Some(CONNECTING))
            .timeout_global(Some(ANSWERING));
        Ok(Self { agent: config.build().into(), secrets: settings.secrets.clone() })
    }

    pub fn send(&self, call: &Call<'_>) -> Result<Answer, Error> {
        let mut request = Request::builder().method(&call.method).uri(call.url);
        for (name, value) in call.headers {
            request = request.header(*name, *value);
        }
        let run = || match call.body {
            Some(body) => self.agent.run(request.header("content-type", "application/json").body(body.to_string())?),
            None => self.agent.run(request.body(())?),
        };
        let failed = |error: ureq::Error| call.unanswered(self.printable(call, &error.to_string()));
        let mut response = run().map_err(failed)?;
        let text = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec().map_err(failed)?;
        let body = serde_json::from_slice(&text).unwrap_or_default();
        if !response.status().is_success() {
            let reason = self.printable(call, reason(&body).unwrap_or_default());
            let status = response.status().as_u16();
            return Err(Error::Refused { service: call.service, request: call.label(), status, reason });
        }
        let token = response.headers().get("x-subject-token").and_then(|token| token.to_str().ok());
        Ok(Answer { body, token: token.map(str::to_owned) })
    }

    /// A server's words as one short line, without any credential that it echoes.
    fn printable(&self, call: &Call<'_>, text: &str) -> String {
        let secrets = self.secrets.iter().map(String::as_str).chain(call.headers.iter().map(|(_, value)| *value));
        let text = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "(hidden)"));
        let text = text.split("Traceback (most recent call last)").next().unwrap_or_default().trim();
        text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(LONGEST_REASON).collect()
    }
}

impl Call<'_> {
    pub fn unanswered(&self, reason: impl Into<String>) -> Error {
        Error::Unanswered { service: self.service, request: self.label(), reason: reason.into() }
    }

    fn label(&self) -> String {
        format!("{} {}", self.method, self.url.split('?').next().unwrap_or_default())
    }
}

/// Each service wraps its message in an object of another name.
fn reason(body: &Value) -> Option<&str> {
    let mut objects = body.as_object()?.values().chain([body]);
    objects.find_map(|object| object.get("message").or_else(|| object.get("faultstring"))?.as_str())
}

fn tls(given: &Tls) -> Result<TlsConfig, Error> {
    let roots = match &given.authority {
        Some(source) => RootCerts::new_with_certs(&certificates("OS_CACERT", source)?),
        None => RootCerts::PlatformVerifier,
    };
    let client = match (&given.certificate, &given.key) {
        (Some(certificate), Some(key)) => {
            let key = PrivateKey::from_pem(&pem("OS_KEY", key)?)
                .map_err(|_| Error::Settings("OS_KEY holds no unencrypted private key in PEM form".into()))?;
            Some(ClientCert::new_with_certs(&certificates("OS_CERT", certificate)?, key))
        }
        _ => None,
    };
    let config = crate::provider::tls().root_certs(roots).client_cert(client);
    Ok(config.disable_verification(!given.is_verified).build())
}

fn certificates(setting: &str, source: &str) -> Result<Vec<Certificate<'static>>, Error> {
    let certificate = |item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None };
    let found: Vec<_> = parse_pem(&pem(setting, source)?).filter_map(certificate).collect();
    if found.is_empty() {
        Err(Error::Settings(format!("{setting} holds no certificate in PEM form")))
    } else {
        Ok(found)
    }
}

/// The source is not named in an error, since it may be a mangled key.
fn pem(setting: &str, source: &str) -> Result<Vec<u8>, Error> {
    if source.contains("-----BEGIN") {
        return Ok(source.into());
    }
    let at_home = source.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    fs::read(at_home.unwrap_or_else(|| source.into()))
        .map_err(|error| Error::Settings(format!("the file of {setting} cannot be read: {error}")))
}
