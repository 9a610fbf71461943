//! What a run has planned, done and left behind, in the same words for both engines.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::Value;

use crate::tools::Engine;
use crate::{items, text};

#[derive(Default)]
pub struct Run {
    pub planned: Vec<String>,
    /// The steps as they began and ended, such as `begin add a.b` and `done add a.b`.
    pub events: Vec<String>,
    pub errors: String,
    pub is_ok: bool,
}

/// Our word for an action of OpenTofu's.
fn action(theirs: &Value) -> &str {
    match text(theirs) {
        "create" => "add",
        "remove" => "forget",
        "noop" | "move" | "import" => "none",
        same => same,
    }
}

/// The key of a deposed object is random.
fn address(value: &Value) -> &str {
    text(value).split(" (deposed").next().unwrap()
}

impl Run {
    pub fn of(engine: Engine, output: &Output) -> Self {
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        let mut run = Self { errors, is_ok: output.status.success(), ..Self::default() };
        assert!(matches!(output.status.code(), Some(0 | 1)), "{engine:?} ends with {}: {}", output.status, run.errors);
        for line in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
            match engine {
                Engine::Stackport => run.read_ours(&line.unwrap()),
                Engine::Tofu => run.read_theirs(&line.unwrap()),
            }
        }
        // OpenTofu shows the part of a plan that it had made before an error.
        if !run.is_ok && run.events.is_empty() {
            run.planned.clear();
        }
        run.planned.sort();
        run
    }

    fn plan(&mut self, action: &str, address: &str, origin: &Value, is_imported: bool) {
        let origin = origin.as_str().map(|old| format!(" from {old}")).unwrap_or_default();
        let remarks = origin + if is_imported { " imported" } else { "" };
        if action != "none" || !remarks.is_empty() {
            // OpenTofu's events do not tell the two kinds of replacement apart. The order of the steps does.
            let action = if action.contains("-then-") { "replace" } else { action };
            self.planned.push(format!("plan {action} {address}{remarks}"));
        }
    }

    /// OpenTofu has no event for forgetting, and the same for reading during the plan as during the apply.
    fn step(&mut self, event: &str, operation: &str, address: &str) {
        if !matches!(operation, "read" | "forget") {
            self.events.push(format!("{event} {operation} {address}"));
        }
    }

    fn read_ours(&mut self, line: &Value) {
        for item in items(&line["items"]) {
            self.plan(text(&item["action"]), address(&item["address"]), &item["moved_from"], item["imported"] == true);
        }
        if line["changes"] == true {
            let changed = items(&line["outputs"]).iter().map(|output| format!("plan output {}", text(&output["path"])));
            self.planned.extend(changed);
        }
        if let event @ ("begin" | "done") = text(&line["event"]) {
            self.step(event, text(&line["operation"]), address(&line["address"]));
        }
        self.errors.extend(items(&line["diagnostics"]).iter().map(|diagnostic| format!("{diagnostic}\n")));
    }

    fn read_theirs(&mut self, line: &Value) {
        let (change, hook) = (&line["change"], &line["hook"]);
        match text(&line["type"]) {
            "planned_change" => {
                let (own, origin) = (address(&change["resource"]["addr"]), &change["previous_resource"]["addr"]);
                self.plan(action(&change["action"]), own, origin, change["importing"].is_object());
            }
            "outputs" => {
                let outputs = line["outputs"].as_object().unwrap().iter();
                let changed = outputs.filter(|(_, output)| !matches!(action(&output["action"]), "" | "none"));
                self.planned.extend(changed.map(|(name, _)| format!("plan output {name}")));
            }
            "apply_start" => self.step("begin", action(&hook["action"]), address(&hook["resource"]["addr"])),
            "apply_complete" => self.step("done", action(&hook["action"]), address(&hook["resource"]["addr"])),
            "diagnostic" if line["@level"] == "error" => self.errors += &format!("{}\n", line["diagnostic"]),
            _ => {}
        }
    }

    pub fn done(&self) -> Vec<String> {
        let mut done: Vec<_> = self.events.iter().filter(|event| event.starts_with("done ")).cloned().collect();
        done.sort();
        done
    }

    pub fn keeps(&self, order: &[String]) -> bool {
        let place = |event: &str, step: &str| self.events.iter().position(|own| *own == format!("{event} {step}"));
        let is_kept = |pair: &[String]| Some(place("done", &pair[0])? < place("begin", &pair[1])?);
        order.windows(2).all(|pair| is_kept(pair) == Some(true))
    }
}

/// Each object of a state file, with its address and its resource.
pub fn objects(state: &Value) -> impl Iterator<Item = (String, &Value, &Value)> {
    items(&state["resources"]).iter().flat_map(|resource| {
        let module = resource["module"].as_str().map(|path| format!("{path}.")).unwrap_or_default();
        let mode = if resource["mode"] == "data" { "data." } else { "" };
        let block = format!("{module}{mode}{}.{}", text(&resource["type"]), text(&resource["name"]));
        items(&resource["instances"]).iter().map(move |object| {
            let key = object.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
            let deposed = if object.get("deposed").is_some() { " (deposed)" } else { "" };
            (format!("{block}{key}{deposed}"), resource, object)
        })
    })
}

/// Null if there is none yet.
pub fn state_in(folder: &Path) -> Value {
    let bytes = fs::read(folder.join("terraform.tfstate")).unwrap_or_default();
    if bytes.is_empty() { Value::Null } else { serde_json::from_slice(&bytes).unwrap() }
}

/// Whether a provider draws this attribute by chance or from the clock, or makes a digest for it.
fn is_drawn(kind: &str, attribute: &str) -> bool {
    let starts: &[&str] = match kind.split('_').next().unwrap() {
        "random" => &["id", "result", "hex", "dec", "b64_", "bcrypt_hash"],
        "local" => &["id", "content_md5", "content_sha", "content_base64"],
        "tls" => &["id", "private_key_", "public_key_", "cert_pem", "validity_start", "validity_end"],
        "null" => &["id", "random"],
        _ => &["id"],
    };
    starts.iter().any(|start| attribute.starts_with(start))
}

/// Names each drawn value after the step and the place at which it first showed, so that where it flows is compared.
#[derive(Default)]
pub struct Drawn(HashMap<String, String>);

impl Drawn {
    /// A line for each fact of the state, and for each file in `out`.
    pub fn facts(&mut self, folder: &Path, step: usize) -> Vec<String> {
        let (mut state, mut facts) = (state_in(folder), Vec::new());
        state.sort_all_objects();
        let mut objects: Vec<_> = objects(&state).collect();
        objects.sort_by(|one, other| one.0.cmp(&other.0));
        for (address, resource, object) in objects {
            for (name, value) in object["attributes"].as_object().unwrap() {
                if is_drawn(text(&resource["type"]), name) && text(value).len() >= 8 {
                    let written = value.to_string().trim_matches('"').to_owned();
                    self.0.entry(written).or_insert_with(|| format!("<{address}.{name} of step {step}>"));
                }
                facts.push(format!("{address}.{name} = {value}"));
            }
            let provider = text(&resource["provider"]).replace("registry.opentofu.org", "registry.terraform.io");
            facts.push(format!("{address}: {provider}"));
            for key in ["status", "schema_version", "private", "create_before_destroy"] {
                facts.push(format!("{address}: {key} {}", object[key]));
            }
            for key in ["dependencies", "sensitive_attributes"] {
                facts.extend(items(&object[key]).iter().map(|item| format!("{address}: {key} has {item}")));
            }
        }
        let outputs = state["outputs"].as_object().into_iter().flatten();
        facts.extend(outputs.map(|(name, output)| format!("output {name} = {output}")));
        for file in fs::read_dir(folder.join("out")).into_iter().flatten().flatten() {
            let content = Value::from(fs::read_to_string(file.path()).unwrap());
            facts.push(format!("file {:?} = {content}", file.file_name()));
        }
        let mut names: Vec<_> = self.0.iter().collect();
        names.sort_by_key(|(value, _)| Reverse(value.len()));
        let named = |fact| names.iter().fold(fact, |fact: String, (value, name)| fact.replace(*value, name));
        let mut facts: Vec<_> = facts.into_iter().map(named).collect();
        facts.sort();
        facts
    }
}
