//! Real Terraform roots, with faults put into them.

use serde_json::Value;

use super::support::{corpus_roots, items, text};
use crate::Project;

const FAULTS: [(&str, &str); 3] = [
    ("var.no_such_variable", "unknown-parameter"),
    ("upper([path.module])", "failed-function"),
    ("upper(path.module, path.root)", "bad-arguments"),
];

/// A resource of the root, and the address of one that needs it.
fn victims(graph: &Value) -> Option<(&Value, &str)> {
    let node = |address: &Value| {
        let mut own =
            items(&graph["nodes"]).iter().filter(|node| node["module"].is_null() && node["kind"] == "resource");
        own.find(|node| node["address"] == *address)
    };
    items(&graph["edges"]).iter().find_map(|edge| Some((node(&edge["needs"])?, text(&node(&edge["user"])?["address"]))))
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn check_finds_a_fault_of_each_kind_in_each_root() {
    for (repository, inside) in corpus_roots() {
        let (project, root) = (Project::copy_of(&repository), repository.join(&inside).display().to_string());
        let ask = |verb: &str| {
            let output = project.command(&format!("{verb} --root . --format json")).arg(&inside).output().unwrap();
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        };
        let sound = ask("graph");
        assert_eq!(sound["ok"], true, "{root}");

        let victims = victims(&sound["graph"]);
        let closing = victims.map_or("local.fault", |(_, user)| user);
        for (fault, code) in FAULTS.into_iter().chain([(closing, "cycle")]) {
            let (file, block) = match victims {
                Some((node, _)) => ("fault_override.tf", format!("resource {} {}", node["type"], node["name"])),
                None => ("fault.tf", "locals".to_owned()),
            };
            project.write(&format!("{inside}/{file}"), &format!("{block} {{\n  fault = {fault}\n}}\n"));
            let report = ask("check");
            let found = items(&report["templates"]).iter().flat_map(|each| items(&each["diagnostics"]));
            let errors: Vec<_> = found.filter(|each| each["severity"] == "error").collect();
            assert!(
                matches!(errors[..], [one] if one["code"] == code && one.to_string().contains(file)),
                "{root}: {errors:?}"
            );
        }
    }
}
