//! A server's user data. The state has only its hash, and Nova tells it only to an administrator, so it is held
//! against what Heat sent.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha1::{Digest, Sha1};

use super::{Inquiry, at};
use crate::catalog::IdForm;
use crate::diagnostics::{Code, Span};
use crate::eval::python;
use crate::hot::lower::INSTANCE_LOGIN;
use crate::openstack::{Error, Service};
use crate::yaml;

/// The hash of the converted text if that says what Heat's did, and else the hash of Heat's.
pub fn hash(inquiry: &Inquiry) -> Result<Value, Error> {
    let (converted, planned) = (inquiry.config("user_data").as_str().unwrap_or_default(), inquiry.planned("user_data"));
    let Some(sent) = sent(inquiry)? else {
        if !converted.is_empty() {
            inquiry.warn_unchecked("user_data");
        }
        return Ok(planned.clone());
    };
    let decoded = STANDARD.decode(converted).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    if decoded.iter().map(String::as_str).chain([converted]).any(|text| says_the_same(text, &sent)) {
        return Ok(planned.clone());
    }
    if inquiry.wanted.has_new_user_data {
        let what =
            "the server has booted with Heat's user data, and gets that of the stand-ins only when it is replaced";
        inquiry.warn(
            Code::UserData,
            what,
            "make sure that the hidden values are right, since a wrong one would not show",
        );
        return Ok(planned.clone());
    }
    Ok(hex::encode(Sha1::digest(sent)).into())
}

/// `None` if Heat no longer knows.
fn sent(inquiry: &Inquiry) -> Result<Option<String>, Error> {
    let Some(record) = inquiry.record()? else { return Ok(None) };
    let text = record.get("user_data").or(record.get("UserData")).and_then(Value::as_str).unwrap_or_default();
    if !IdForm::Uuid.matches(text) {
        return Ok(Some(text.to_owned()));
    }
    let config = inquiry.cloud.get(Service::Orchestration, &format!("software_configs/{text}"), "software_config")?;
    Ok(match at(&config, "config") {
        _ if config.is_null() => None,
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        structured => Some(structured.to_string()),
    })
}

/// Heat and Terraform frame a MIME bundle, and lay out YAML and JSON, each in its own way.
fn says_the_same(one: &str, other: &str) -> bool {
    let (one, other) = (parts(one), parts(other));
    one.len() == other.len() && one.iter().zip(&other).all(|(one, other)| is_same_part(one, other))
}

fn parts(text: &str) -> Vec<String> {
    let bundle =
        mailparse::parse_mail(text.as_bytes()).ok().filter(|mail| mail.ctype.mimetype.starts_with("multipart/"));
    let body =
        |part: &mailparse::ParsedMail| String::from_utf8_lossy(&part.get_body_raw().unwrap_or_default()).into_owned();
    let mut parts = match &bundle {
        Some(bundle) => {
            bundle.parts().filter(|part| !part.ctype.mimetype.starts_with("multipart/")).map(body).collect()
        }
        None => vec![text.to_owned()],
    };
    // Heat's wrapper sets the login of an AWS::EC2::Instance, and its record does not show that.
    parts.retain(|part| !["", INSTANCE_LOGIN.trim()].contains(&part.trim()));
    parts
}

fn is_same_part(one: &str, other: &str) -> bool {
    let tight = |text: &str| text.trim_end().replace("\r\n", "\n").replace("\", ", "\",").replace("\": ", "\":");
    let data = |text: &str| {
        let tree = match text.starts_with("#cloud-config") {
            true => yaml::parse_yaml(text, Span::NONE.file),
            false => yaml::parse_json(text, Span::NONE.file),
        };
        tree.ok().map(|tree| tree.root.to_value())
    };
    tight(one) == tight(other) || data(one).zip(data(other)).is_some_and(|(one, other)| python::equal(&one, &other))
}
