use std::sync::{Mutex, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Method;

use super::catalog::Catalog;
use super::login::{Project, log_in};
use super::transport::{Call, Transport};
use super::{Error, Service, Settings};
use crate::maps::HashSet;

/// A project of a cloud. A path is relative to a service's version, as `ports/ID`.
pub struct Client {
    settings: Settings,
    transport: Transport,
    project: Project,
    catalog: Catalog,
    token: Mutex<String>,
}

/// A name as one part of a path, or as a value in a query.
pub fn escaped(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(name, RESERVED).to_string()
}

impl Client {
    pub fn connect(settings: &Settings) -> Result<Self, Error> {
        let transport = Transport::new(settings)?;
        let session = log_in(&transport, settings)?;
        let (project, catalog, token) = (session.project, session.catalog, Mutex::new(session.token));
        Ok(Self { settings: settings.clone(), transport, project, catalog, token })
    }

    pub fn project_id(&self) -> &str {
        &self.project.id
    }

    pub fn project_name(&self) -> &str {
        &self.project.name
    }

    pub fn region(&self) -> Option<&str> {
        self.settings.region.as_deref()
    }

    pub fn get(&self, service: Service, path: &str) -> Result<Value, Error> {
        self.read(service, path).map(Value::Object)
    }

    /// `None` if there is no such object.
    pub fn find(&self, service: Service, path: &str) -> Result<Option<Value>, Error> {
        self.get(service, path).map(Some).or_else(|error| if error.is_not_found() { Ok(None) } else { Err(error) })
    }

    /// The items under `key`, from every page.
    pub fn list(&self, service: Service, path: &str, key: &str) -> Result<Vec<Value>, Error> {
        self.read_all(service, path, key)
    }

    /// The `access_list` of a share. Manila's first version tells it through an action, which changes nothing.
    pub fn access_rules(&self, share: &str) -> Result<Value, Error> {
        let (path, body) = (format!("shares/{}/action", escaped(share)), serde_json::json!({ "os-access_list": null }));
        self.send(Service::Share, Method::POST, &path, Some(&body))
    }

    pub(super) fn read<T: DeserializeOwned>(&self, service: Service, path: &str) -> Result<T, Error> {
        let body = self.send(service, Method::GET, path, None)?;
        T::deserialize(body).map_err(|_| misshapen(service, path, "it has not the form that the API describes"))
    }

    pub(super) fn read_all<T: DeserializeOwned>(
        &self,
        service: Service,
        path: &str,
        key: &str,
    ) -> Result<Vec<T>, Error> {
        let bare = path.split('?').next().unwrap_or_default();
        let (mut items, mut seen, mut next) = (Vec::new(), HashSet::default(), Some(path.to_owned()));
        while let Some(path) = next {
            let page = self.get(service, &path)?;
            let listed = page.get(key).and_then(|listed| Vec::<T>::deserialize(listed).ok());
            items.extend(listed.ok_or_else(|| misshapen(service, bare, &format!("it has no list of {key}")))?);
            // Only the query is taken: behind a proxy, a service often does not know its own address.
            next = next_page(&page, key).map(|link| format!("{bare}?{}", link.split_once('?').unwrap_or_default().1));
            if !seen.insert(path) {
                return Err(misshapen(service, bare, "its pages go round in a circle"));
            }
        }
        Ok(items)
    }

    /// Logs in again, once, if the token has expired. A service does nothing for a request that it answers so.
    pub(super) fn send(
        &self,
        service: Service,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let url = &format!("{}/{path}", self.catalog.address(service, self.settings.interface, self.region())?);
        let held = || self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let attempt = || {
            let token = held().clone();
            let headers = &[("x-auth-token", token.as_str())];
            self.transport.send(&Call { service, method: method.clone(), url, headers, body }).map(|answer| answer.body)
        };
        match attempt() {
            Err(Error::Refused { status: 401, .. }) => *held() = log_in(&self.transport, &self.settings)?.token,
            outcome => return outcome,
        }
        attempt().map_err(|error| match error {
            Error::Refused { status: 401, .. } => Error::Denied(format!(
                "{service} does not take the token, though Keystone does; ask the cloud's operator"
            )),
            other => other,
        })
    }
}

fn misshapen(service: Service, path: &str, reason: &str) -> Error {
    Error::Unanswered { service, request: format!("GET {path}"), reason: reason.to_owned() }
}

/// Nova, Neutron, Cinder and Octavia link in `KEY_links`, and Heat in `links`.
fn next_page<'a>(page: &'a Value, key: &str) -> Option<&'a str> {
    let own = format!("{key}_links");
    let links = [own.as_str(), "links"].into_iter().filter_map(|name| page.get(name)?.as_array());
    links.flatten().find(|link| link.get("rel").is_some_and(|rel| rel == "next"))?.get("href")?.as_str()
}
