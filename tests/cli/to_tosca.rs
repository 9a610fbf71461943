//! `--to tosca`, above all on the way back from Terraform.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use stackport::catalog::huawei::{self, Target};
use stackport::tosca::schema::{self, Kind, Property, Role, Type};

use super::support::in_repository;
use crate::Project;

/// Whether the blueprint converts to Terraform. If so, it must come back and build the same.
fn comes_back(project: &Project, blueprint: &str) -> bool {
    if project.run(&format!("convert {blueprint} --to terraform -o .tf")).status != 0 {
        return false;
    }
    project.run("convert .tf --root .tf --to tosca -o .back").exits(0);
    let diff = project.run(&format!("diff {blueprint} .back/blueprint.yaml"));
    assert_eq!(diff.status, 0, "{}{}{}", project.read(blueprint), diff.stdout, diff.stderr);
    true
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn each_golden_blueprint_comes_back_equal() {
    let cases = entries("golden").filter(|case| case.join("blueprint.yaml").exists());
    assert!(cases.filter(|case| comes_back(&Project::copy_of(case), "blueprint.yaml")).count() >= 6);
}

#[test]
#[ignore = "needs ../shared/huawei/templates"]
fn each_of_huaweis_templates_comes_back_equal() {
    let templates = entries("../shared/huawei/templates").filter(|path| path.extension() == Some("yaml".as_ref()));
    let copy = |path: &Path| Project::with(&[("b.yaml", &fs::read_to_string(path).unwrap())]);
    assert!(templates.filter(|path| comes_back(&copy(path), "b.yaml")).count() >= 22);
}

/// Each property that becomes an argument, and reads an input of its own.
fn properties(ty: &Type, is_listed: &dyn Fn(&str) -> bool, inputs: &mut Map<String, Value>) -> Value {
    let mut all = Map::new();
    for Property { name, form, conflicts, .. } in &ty.properties {
        let inner = ty.property(name).and_then(Property::data_type);
        let value = match inner {
            _ if !is_listed(name) || conflicts.iter().any(|rival| all.contains_key(*rival)) => continue,
            Some(inner) => properties(inner, &|own| is_listed(&format!("{name}.{own}")), inputs),
            None if matches!(form.kind, Kind::Map | Kind::Secrets) => json!({"a": "b"}),
            None => {
                let input = format!("Input_{}", inputs.len());
                inputs.insert(input.clone(), json!({}));
                json!({"get_input": input})
            }
        };
        all.insert((*name).to_owned(), if form.is_list { json!([value]) } else { value });
    }
    all.into()
}

fn paths(rows: &[huawei::Property]) -> Vec<String> {
    let inside = |row: &huawei::Property| match row.target {
        Target::Blocks(_, fields) | Target::Resources { fields, .. } => {
            paths(fields).iter().map(|path| format!("{}.{path}", row.name)).collect()
        }
        Target::Only(_) => Vec::new(),
        Target::Structural if row.name.ends_with("PolicyId") || row.name == "serverId" => Vec::new(),
        Target::Argument(_) if matches!(row.conversion, huawei::Conversion::Field(_) | huawei::Conversion::Pairs) => {
            ["id", "key", "value"].map(|field| format!("{}.{field}", row.name)).into()
        }
        _ => vec![row.name.to_owned()],
    };
    rows.iter().flat_map(inside).collect()
}

#[test]
fn each_table_comes_back_equal() {
    let is_node =
        |name: &str| schema::element_type(name).filter(|ty| ty.role == Role::Node && !name.contains("Policy"));
    for (mapping, ty) in huawei::mappings().filter_map(|mapping| Some((mapping, is_node(mapping.node)?))) {
        let (listed, mut inputs) = (paths(mapping.properties), Map::new());
        let is_listed = |path: &str| listed.iter().any(|row| row == path || row.starts_with(&format!("{path}.")));
        let node =
            json!({"type": format!("HuaweiCloud.{}", ty.name), "properties": properties(ty, &is_listed, &mut inputs)});
        let version = "huaweicloud_tosca_version_1_0";
        let blueprint = json!({"tosca_definitions_version": version, "inputs": inputs, "node_templates": {"n": node}});
        let converts = comes_back(&Project::with(&[("b.json", &blueprint.to_string())]), "b.json");
        assert!(converts, "{blueprint}");
    }
}

#[test]
fn a_stack_written_in_terraform_builds_the_same_as_its_blueprint() {
    let project = Project::copy_of(&in_repository("golden/web-stack-terraform-to-tosca"));
    project.run("convert . --to tosca -o .out").exits(0);
    project.run("diff . .out/blueprint.yaml").exits(0);
    project.write(
        ".out/blueprint.yaml",
        &project.read(".out/blueprint.yaml").replace("input: key-name", "input: image-id"),
    );
    project.run("diff . .out/blueprint.yaml").exits(1).prints("key_pair");
}

#[test]
fn a_secret_goes_only_to_a_private_file() {
    let project = Project::copy_of(&in_repository("golden/to-tosca-language"));
    project.run("convert . --to tosca --allow all -P database_password=Tr0ub4dor -o out").exits(0).hides("Tr0ub4dor");
    assert!(!project.read("out/blueprint.yaml").contains("Tr0ub4dor"));
    assert_eq!(
        serde_json::from_str::<Value>(&project.read("out/inputs.json")).unwrap(),
        json!({"database-password": "Tr0ub4dor"})
    );
    assert_eq!(fs::metadata(project.path("out/inputs.json")).unwrap().permissions().mode() & 0o777, 0o600);
}
