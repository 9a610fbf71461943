//! Gets a token from Keystone.

use serde::Deserialize;
use ureq::http::Method;

use super::catalog::Catalog;
use super::settings::Login;
use super::transport::{Call, Transport};
use super::{Error, Service, Settings};

pub struct Session {
    pub token: String,
    pub project: Project,
    pub catalog: Catalog,
}

#[derive(Deserialize)]
pub struct Project {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
struct Issued {
    token: Token,
}

#[derive(Deserialize)]
struct Token {
    project: Option<Project>,
    #[serde(default)]
    catalog: Catalog,
}

pub fn log_in(transport: &Transport, settings: &Settings) -> Result<Session, Error> {
    let url = &format!("{}/auth/tokens", settings.auth_url);
    let (method, headers, body, own) = match &settings.login {
        Login::Token(token) => {
            let headers = vec![("x-auth-token", token.as_str()), ("x-subject-token", token.as_str())];
            (Method::GET, headers, None, Some(token.clone()))
        }
        Login::Request(body) => (Method::POST, Vec::new(), Some(body), None),
    };
    let call = Call { service: Service::Identity, method, url, headers: &headers, body };
    let has_token = body.is_none_or(|body| body.pointer("/auth/identity/token").is_some());
    let answer = transport.send(&call).map_err(|error| match error {
        Error::Refused { status: 401 | 404, .. } if has_token => {
            Error::Denied("Keystone does not take the token, which is wrong or has expired; get a new one".into())
        }
        Error::Refused { status: 401, .. } => Error::Denied(
            "Keystone does not take the credentials, which are wrong or have expired; check the user, the secret, the \
             project and their domains"
                .into(),
        ),
        other => other,
    })?;
    let issued = own.or(answer.token).zip(Issued::deserialize(answer.body).ok());
    let (token, Issued { token: about }) =
        issued.ok_or_else(|| call.unanswered("it is no token; check OS_AUTH_URL"))?;
    let project = about.project.ok_or_else(|| {
        Error::Settings("the OpenStack credentials name no project; set OS_PROJECT_NAME or OS_PROJECT_ID".into())
    })?;
    Ok(Session { token, project, catalog: about.catalog })
}
