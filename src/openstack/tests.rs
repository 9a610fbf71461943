//! Which credentials win. What goes over the wire is tested in `tests/release`.

use std::fs;

use serde_json::{Value, json};

use super::settings::Login;
use super::{Error, Settings};

const USER: &str = "OS_AUTH_URL=https://keystone.example/ OS_USERNAME=ann OS_PASSWORD=sesame";
const CLOUDS: &str = "\u{feff}clouds:\r
  prod:\r
    profile: vendor\r
    auth: {username: bob, password: old, project_name: shop, user_domain_name: staff}\r
    region_name: north\r
    regions: [north, {name: south, values: {auth: {project_name: depot}}}]\r
    verify: false\r
";
const FILES: [(&str, &str); 3] = [
    ("clouds.yaml", CLOUDS),
    ("secure.yml", "clouds: {prod: {auth: {password: 0123}}}"),
    ("clouds-public.yaml", "public-clouds: {vendor: {auth: {auth_url: 'https://vendor.example/v3', username: x}}}"),
];

fn settings(variables: &str, files: &[(&str, &str)]) -> Result<Settings, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let value = |name: &str| variables.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    Settings::new(&|name| value(name).map(str::to_owned), vec![folder.path().join("absent"), folder.path().into()])
}

fn auth(variables: &str, files: &[(&str, &str)]) -> Value {
    match settings(variables, files).unwrap().login {
        Login::Request(body) => body["auth"].clone(),
        Login::Token(token) => token.into(),
    }
}

#[test]
fn a_password_logs_in_to_the_default_domain() {
    let variables = format!("{USER} OS_PROJECT_NAME=shop OS_PROJECT_ID=");
    let user = json!({"name": "ann", "domain": {"id": "default"}, "password": "sesame"});
    let expected = json!({
        "identity": {"methods": ["password"], "password": {"user": user}},
        "scope": {"project": {"name": "shop", "domain": {"id": "default"}}},
    });
    assert_eq!(auth(&variables, &[]), expected);
    assert_eq!(settings(&variables, &[]).unwrap().auth_url, "https://keystone.example/v3");
}

#[test]
fn variables_rank_as_in_the_provider() {
    let scope = |more: &str| auth(&format!("{USER} {more}"), &[])["scope"]["project"].clone();
    assert_eq!(scope("OS_PROJECT_NAME=a OS_PROJECT_ID=b"), json!({"id": "b"}));
    assert_eq!(scope("OS_TENANT_ID=a OS_PROJECT_ID=b"), json!({"id": "a"}));
    assert_eq!(scope("OS_PROJECT_NAME=a OS_DOMAIN_NAME=b"), json!({"name": "a", "domain": {"name": "b"}}));
    assert_eq!(auth(&format!("{USER} OS_TOKEN=t"), &[]), "t");
    assert_eq!(auth(&format!("{USER} OS_AUTH_TOKEN=t OS_PROJECT_ID=b"), &[])["identity"]["token"]["id"], "t");
}

#[test]
fn an_application_credential_takes_no_scope() {
    let variables =
        "OS_AUTH_URL=http://k OS_APPLICATION_CREDENTIAL_ID=i OS_APPLICATION_CREDENTIAL_SECRET=s OS_PROJECT_ID=p";
    let identity = json!({"methods": ["application_credential"], "application_credential": {"id": "i", "secret": "s"}});
    assert_eq!(auth(variables, &[]), json!({"identity": identity}));
}

#[test]
fn a_cloud_is_merged_from_its_files_and_wins_over_variables() {
    let variables = format!("OS_CLOUD=prod {USER} OS_PROJECT_NAME=other OS_PROJECT_DOMAIN_ID=d");
    let user = json!({"name": "bob", "domain": {"name": "staff"}, "password": "0123"});
    assert_eq!(auth(&variables, &FILES)["identity"]["password"]["user"], user);
    assert_eq!(auth(&variables, &FILES)["scope"]["project"], json!({"name": "shop", "domain": {"id": "d"}}));
    let found = settings(&variables, &FILES).unwrap();
    assert_eq!(found.auth_url, "https://vendor.example/v3");
    assert_eq!((found.region.as_deref(), found.tls.is_verified), (Some("north"), false));
}

#[test]
fn the_region_and_tls_of_the_variables_win_over_a_cloud() {
    let variables = "OS_CLOUD=prod OS_REGION_NAME=south OS_INSECURE=false";
    let found = settings(variables, &FILES).unwrap();
    assert_eq!((found.region.as_deref(), found.tls.is_verified), (Some("south"), true));
    assert_eq!(auth(variables, &FILES)["scope"]["project"]["name"], "depot");
}

#[test]
fn what_is_lacking_is_named_and_no_secret_is() {
    let error = |variables: &str, files| settings(variables, files).err().unwrap().to_string();
    assert!(error("", &[]).contains("set OS_CLOUD"));
    assert!(error("OS_AUTH_URL=http://k OS_USERNAME=ann", &[]).contains("OS_PASSWORD"));
    assert!(error("OS_CLOUD=prod", &[]).contains("there is no clouds.yaml"));
    assert!(error("OS_CLOUD=test", &FILES).contains("has no cloud `test`"));
    let broken = error("OS_CLOUD=prod", &[("clouds.yaml", "clouds:\n  password: *sesame\n")]);
    assert!(broken.ends_with("line 2 is not valid YAML"), "{broken}");
}
