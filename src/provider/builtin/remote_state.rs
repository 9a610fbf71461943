//! `terraform_remote_state`, for a state in a local file.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostics::Code;
use crate::eval::Val;
use crate::model::Type;
use crate::provider::Report;
use crate::provider::schema::Shape;
use crate::provider::value::{Path, attribute, json};

const FILE: &str = "terraform.tfstate";

#[derive(Deserialize)]
struct State {
    version: u64,
    outputs: BTreeMap<String, Output>,
}

#[derive(Deserialize)]
struct Output {
    value: Box<RawValue>,
    #[serde(rename = "type")]
    ty: serde_json::Value,
}

pub fn read(shape: &Shape, config: &Val, working_folder: &std::path::Path, report: &mut Report) -> Option<Val> {
    let config = config.revealed();
    let argument = |name: &str| attribute(&config, name, &Type::Any);
    let mut fail =
        |name: &str, cause: &str, cure: &str| report.fail(Code::Provider, &Path::attribute(name), cause, cure);
    if argument("backend").as_text() != Some("local") {
        let cure = "save it with `tofu state pull`, and name that file with the backend `local`";
        return fail("backend", "only a state in a local file can be read", cure);
    }
    let defaults = argument("defaults");
    if !defaults.is_null() && defaults.as_entries().is_none() {
        return fail("defaults", "`defaults` needs an object", "give a value for each output by its name");
    }
    let Some(file) = file(&argument("config"), argument("workspace").as_text()) else {
        return fail(
            "config",
            "`config` takes only the texts `path` and `workspace_dir`",
            "write `config = { path = ... }`",
        );
    };
    let found = match fs::read(working_folder.join(&file)) {
        Ok(text) => outputs(&text).ok_or_else(|| "it is not a state of version 4, or it is encrypted".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    let outputs = match found {
        Ok(found) => Val::object(defaults.as_entries().cloned().into_iter().flatten().chain(found)),
        Err(reason) => {
            let cause = format!("{} cannot be read: {reason}", file.display());
            return fail("config", &cause, "apply that stack first, or correct the path");
        }
    };
    Some(shape.object(|name, _| if name == "outputs" { outputs.clone() } else { argument(name) }))
}

fn file(settings: &Val, workspace: Option<&str>) -> Option<PathBuf> {
    let (mut path, mut workspaces) = (FILE, "terraform.tfstate.d");
    if !settings.is_null() {
        for (name, value) in settings.as_entries()?.iter().filter(|(_, value)| !value.is_null()) {
            match name.as_str() {
                "path" => path = value.as_text()?,
                "workspace_dir" => workspaces = value.as_text()?,
                _ => return None,
            }
        }
    }
    Some(match workspace {
        None | Some("default") => path.into(),
        Some(workspace) => [workspaces, workspace, FILE].iter().collect(),
    })
}

/// As in Terraform, a sensitive output arrives without its mark.
fn outputs(text: &[u8]) -> Option<Vec<(String, Val)>> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let state = serde_json::from_slice::<State>(text).ok().filter(|state| state.version == 4)?;
    let output =
        |(name, output): (String, Output)| Some((name, json::decode(&output.value, &json::decode_type(&output.ty)?)?));
    state.outputs.into_iter().map(output).collect()
}
