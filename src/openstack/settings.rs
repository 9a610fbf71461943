//! The credentials, chosen as the Terraform provider chooses them, since both must reach the same project.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::Error;
use super::clouds::{Entry, Places};

/// It has no `Debug`, as it holds secrets.
#[derive(Clone)]
pub struct Settings {
    /// Keystone's address, ending in `/v3`.
    pub(super) auth_url: String,
    pub(super) login: Login,
    pub(super) region: Option<String>,
    pub(super) interface: &'static str,
    pub(super) tls: Tls,
    /// What no message may repeat.
    pub(super) secrets: Vec<String>,
}

#[derive(Clone)]
pub(super) enum Login {
    /// A token that is used as it is, and cannot be renewed.
    Token(String),
    /// The body of a request for a token.
    Request(Value),
}

/// Each is a file's path, or PEM text.
#[derive(Clone)]
pub(super) struct Tls {
    pub authority: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
    pub is_verified: bool,
}

/// The two places that a setting may come from.
struct Given<'a> {
    variables: &'a dyn Fn(&str) -> Option<String>,
    entry: Option<Entry>,
}

impl Settings {
    pub fn from_environment() -> Result<Self, Error> {
        let home = env::home_dir().map(|home| home.join(".config/openstack"));
        let folders = [Some(".".into()), home, Some("/etc/openstack".into())];
        Self::new(&|name| env::var(name).ok(), folders.into_iter().flatten().collect())
    }

    /// From these `OS_*` variables, and from `clouds.yaml` and its companions in the first folder that has each.
    pub fn new(variables: &dyn Fn(&str) -> Option<String>, folders: Vec<PathBuf>) -> Result<Self, Error> {
        let mut given = Given { variables, entry: None };
        let region = given.variable("region_name");
        let places = Places { named: given.variable("client_config_file").map(PathBuf::from), folders };
        given.entry = given.variable("cloud").map(|cloud| places.entry(&cloud, region.as_deref())).transpose()?;

        let either = |name| given.variable(name).or_else(|| given.listed(name));
        let is_verified = match given.variable("insecure") {
            Some(insecure) => !flag("OS_INSECURE", &insecure)?,
            None => given.listed("verify").map_or(Ok(true), |verify| flag("`verify` in clouds.yaml", &verify))?,
        };
        let secrets = [given.auth("password"), given.auth("application_credential_secret"), given.token()];
        Ok(Self {
            auth_url: given.auth_url()?,
            login: given.login()?,
            region: either("region_name"),
            interface: interface(either("endpoint_type").or_else(|| given.auth("interface")).as_deref())?,
            tls: Tls { authority: either("cacert"), certificate: either("cert"), key: either("key"), is_verified },
            secrets: secrets.into_iter().flatten().collect(),
        })
    }
}

impl Given<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        (self.variables)(&format!("OS_{}", name.to_uppercase())).filter(|value| !value.is_empty())
    }

    fn listed(&self, name: &str) -> Option<String> {
        self.entry.as_ref()?.get(name).cloned()
    }

    /// Of what says who logs in and where, a variable only fills in what the cloud's entry leaves out.
    fn auth(&self, name: &str) -> Option<String> {
        self.listed(name).or_else(|| self.variable(name))
    }

    /// The provider prefers the first of two variables without a cloud's entry, and the second with one.
    fn auth_by_either(&self, name: &str, mut variables: [&str; 2]) -> Option<String> {
        if self.entry.is_some() {
            variables.reverse();
        }
        self.listed(name).or_else(|| variables.into_iter().find_map(|name| self.variable(name)))
    }

    fn token(&self) -> Option<String> {
        self.auth_by_either("token", ["token", "auth_token"])
    }

    fn auth_url(&self) -> Result<String, Error> {
        let url = self.auth("auth_url").ok_or_else(|| {
            Error::Settings("there are no OpenStack credentials; set OS_CLOUD, or source the project's RC file".into())
        })?;
        let url = url.trim_end_matches('/');
        if url.contains('@') || !["http://", "https://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err(Error::Settings("OS_AUTH_URL must be an HTTP or HTTPS address without a user in it".into()));
        }
        if url.ends_with("/v2.0") {
            return Err(Error::Settings("OS_AUTH_URL names Keystone v2.0; use the address that ends in /v3".into()));
        }
        Ok(format!("{}/v3", url.strip_suffix("/v3").unwrap_or(url)))
    }

    fn login(&self) -> Result<Login, Error> {
        let (id, name) = (self.auth("application_credential_id"), self.auth("application_credential_name"));
        let secret = self.auth("application_credential_secret");
        // An application credential has its project in it.
        let scope = if id.is_some() || name.is_some() || secret.is_some() { None } else { self.scope() };
        let wants_token = self.listed("auth_type").is_some_and(|kind| kind.contains("token"));
        let (method, proof) = match (self.token(), self.auth("password"), secret) {
            (Some(token), ..) if scope.is_none() => return Ok(Login::Token(token)),
            (Some(token), ..) => ("token", json!({"id": token})),
            _ if wants_token => return Err(lacking("a token", "OS_TOKEN")),
            (None, Some(password), _) => ("password", json!({"user": with(self.user()?, "password", password)})),
            (None, None, Some(secret)) => {
                let credential = match (id, name) {
                    (Some(id), _) => json!({"id": id}),
                    (None, Some(name)) => json!({"name": name, "user": self.user()?}),
                    (None, None) => {
                        return Err(lacking("the application credential's id", "OS_APPLICATION_CREDENTIAL_ID"));
                    }
                };
                ("application_credential", with(credential, "secret", secret))
            }
            (None, None, None) => {
                return Err(lacking("a secret", "OS_PASSWORD, OS_TOKEN or OS_APPLICATION_CREDENTIAL_SECRET"));
            }
        };
        let auth = json!({"identity": {"methods": [method], method: proof}});
        Ok(Login::Request(json!({"auth": scope.into_iter().fold(auth, |auth, scope| with(auth, "scope", scope))})))
    }

    fn user(&self) -> Result<Value, Error> {
        let named = || Some(json!({"name": self.auth("username")?, "domain": self.domain("user")}));
        self.auth("user_id").map(|id| json!({"id": id})).or_else(named).ok_or_else(|| lacking("a user", "OS_USERNAME"))
    }

    fn scope(&self) -> Option<Value> {
        if let Some(trust) = self.auth("trust_id") {
            return Some(json!({"OS-TRUST:trust": {"id": trust}}));
        }
        if let Some(id) = self.auth_by_either("project_id", ["tenant_id", "project_id"]) {
            return Some(json!({"project": {"id": id}}));
        }
        let name = self.auth_by_either("project_name", ["tenant_name", "project_name"])?;
        Some(json!({"project": {"name": name, "domain": self.domain("project")}}))
    }

    /// The domain of the `user` or of the `project`.
    fn domain(&self, owner: &str) -> Value {
        let by = |prefix: &str, key: &str| Some(json!({key: self.auth(&format!("{prefix}domain_{key}"))?}));
        let given = [&format!("{owner}_"), ""].into_iter().find_map(|prefix| by(prefix, "id").or(by(prefix, "name")));
        given.unwrap_or_else(|| json!({"id": self.auth("default_domain").unwrap_or_else(|| "default".into())}))
    }
}

fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.insert(key.to_owned(), value.into());
    }
    object
}

fn lacking(what: &str, variables: &str) -> Error {
    Error::Settings(format!("the OpenStack credentials lack {what}; set {variables}, or complete clouds.yaml"))
}

fn flag(name: &str, text: &str) -> Result<bool, Error> {
    match text.to_lowercase().as_str() {
        "1" | "t" | "true" | "yes" | "on" => Ok(true),
        "0" | "f" | "false" | "no" | "off" => Ok(false),
        _ => Err(Error::Settings(format!("{name} must be `true` or `false`"))),
    }
}

fn interface(name: Option<&str>) -> Result<&'static str, Error> {
    let name = name.unwrap_or("public").trim_end_matches("URL");
    let known = ["public", "internal", "admin"].into_iter().find(|known| *known == name);
    known.ok_or_else(|| Error::Settings(format!("`{name}` is no interface; use `public`, `internal` or `admin`")))
}
