//! Takes the golden templates to Terraform and back, and compares both ends.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Case, ENVIRONMENT, RESULT, TEMPLATE, assert_passes, project, said};

const BACK: &str = "back";

/// The cases that Terraform says in a way for which HOT has no form without a stand-in.
const ONE_WAY: [&str; 4] = ["aws", "aws-buckets", "groups-removal", "keystone"];

/// A copy of a case, with its round trip in [`BACK`].
struct Trip {
    name: String,
    folder: TempDir,
}

impl Trip {
    fn all() -> Vec<Self> {
        let is_plain = |case: &Case| {
            case.is_whole_conversion("terraform") && case.input() == TEMPLATE && case.settings.flags.is_empty()
        };
        let trip = |case: Case| {
            let name = case.folder.file_name().unwrap().to_string_lossy().into_owned();
            let trip = Self { name, folder: case.run().0 };
            let back = trip.run(&["convert", RESULT, "--to", "hot", "-o", BACK]);
            let is_one_way = ONE_WAY.contains(&trip.name.as_str());
            assert_eq!(back.status.code(), Some(is_one_way.into()), "{}:\n{}", trip.name, said(&back));
            (!is_one_way).then_some(trip)
        };
        Case::all().into_iter().filter(is_plain).filter_map(trip).collect()
    }

    fn run(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO_BIN_EXE_stackport")).args(arguments).current_dir(&self.folder).output().unwrap()
    }

    fn end(&self, folder: &str) -> PathBuf {
        self.folder.path().join(folder)
    }
}

fn heat_check() -> Command {
    Command::new(project().join("../shared/oracle/heat-check"))
}

#[test]
fn each_template_comes_back_equal() {
    let mut faults = String::new();
    for trip in Trip::all() {
        let back = format!("{BACK}/{TEMPLATE}");
        let values = format!("{BACK}/{ENVIRONMENT}");
        let mut arguments = vec!["diff", TEMPLATE, &back];
        for (flag, file) in [("-e", ENVIRONMENT), ("--b-environment", &values)] {
            arguments.extend(trip.end(file).exists().then_some([flag, file]).into_iter().flatten());
        }
        let diff = trip.run(&arguments);
        if !diff.status.success() {
            faults += &format!("{}:\n{}\n", trip.name, said(&diff));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs ../shared/oracle/heat-check"]
fn heat_accepts_every_whole_result() {
    let trips = Trip::all();
    let cases = Case::all().into_iter().filter(|case| case.is_whole_conversion("hot"));
    let copies: Vec<TempDir> = cases.map(|case| case.run().0).collect();
    let results = trips.iter().map(|trip| trip.end(BACK)).chain(copies.iter().map(|copy| copy.path().join(RESULT)));
    let row = |result: PathBuf| {
        let values = Some(result.join(ENVIRONMENT)).filter(|values| values.exists());
        let values = values.map(|values| format!("\t{}", values.display())).unwrap_or_default();
        format!("{}{values}\n", result.join(TEMPLATE).display())
    };
    let list = tempfile::NamedTempFile::new().unwrap();
    fs::write(&list, results.map(row).collect::<String>()).unwrap();
    assert_passes(heat_check().arg("--list").arg(list.path()));
}

/// `diff` cannot see what both readers drop, and Heat can. The snapshot has each other spelling of the same thing.
#[test]
#[ignore = "needs ../shared/oracle/heat-check"]
fn heat_resolves_both_ends_alike() {
    let mut trips = Trip::all();
    trips.retain(|trip| !trip.end(ENVIRONMENT).exists());
    let [there, back] = [".", BACK].map(|end| resolved(&trips, end));
    assert!(there.len() > 500, "Heat resolved only {} values", there.len());
    let lines = there.symmetric_difference(&back).map(|fact| {
        let sign = if there.contains(fact) { '-' } else { '+' };
        format!("{sign} {fact}\n")
    });
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(".");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!("respelt", lines.collect::<String>()));
}

/// Each value of each property. All templates are nested in one, since Heat is slow to start.
fn resolved(trips: &[Trip], end: &str) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut resources = serde_json::Map::new();
    for trip in trips {
        for name in crate::files(&trip.end(end)) {
            let copy = folder.path().join(&trip.name).join(&name);
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(trip.end(end).join(name), copy).unwrap();
        }
        let properties = required_values(&trip.end(TEMPLATE));
        resources.insert(
            trip.name.clone(),
            json!({ "type": format!("{}/{TEMPLATE}", trip.name), "properties": properties }),
        );
    }
    let all = folder.path().join("all.yaml");
    fs::write(&all, json!({ "heat_template_version": "2021-04-16", "resources": resources }).to_string()).unwrap();
    let output = heat_check().arg("--resolve").arg(&all).output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
    let mut facts = BTreeSet::new();
    add_stack(&serde_json::from_slice(&output.stdout).unwrap(), "", &mut facts);
    facts
}

fn required_values(template: &Path) -> Value {
    let template: Value = serde_yaml::from_str(&fs::read_to_string(template).unwrap()).unwrap();
    let parameters = template.get("parameters").and_then(Value::as_object).into_iter().flatten();
    let value = |(name, parameter): (&String, &Value)| match parameter.get("type").and_then(Value::as_str) {
        Some("number") => (name.clone(), json!(1)),
        _ => (name.clone(), json!(format!("given-{name}"))),
    };
    Value::Object(parameters.filter(|(_, parameter)| parameter.get("default").is_none()).map(value).collect())
}

fn add_stack(stack: &Value, path: &str, facts: &mut BTreeSet<String>) {
    for (name, resource) in stack.get("resources").and_then(Value::as_object).into_iter().flatten() {
        let path = format!("{path}/{name}");
        let mut own = BTreeSet::new();
        match (resource.get("nested"), resource.get("effective_properties")) {
            (Some(nested), _) => add_stack(nested, &path, facts),
            (None, Some(properties)) => add_values(properties, "", &mut own),
            (None, None) => {}
        }
        // The way back always writes this, and Terraform has no other format.
        own.retain(|fact| !fact.starts_with(".user_data_format"));
        facts.extend(own.into_iter().map(|fact| format!("{path}{fact}")));
    }
}

fn add_values(value: &Value, path: &str, facts: &mut BTreeSet<String>) {
    match value {
        Value::Null => {}
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| add_values(value, &format!("{path}.{key}"), facts))
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(place, item): (usize, _)| add_values(item, &format!("{path}[{place}]"), facts))
        }
        Value::String(text) => drop(facts.insert(format!("{path} = {}", text.escape_debug()))),
        other => drop(facts.insert(format!("{path} = {other}"))),
    }
}
