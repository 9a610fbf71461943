//! AOS's schema against Huawei's reference, and the Huawei tables against that schema and the provider's.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use stackport::catalog::Constant;
use stackport::catalog::huawei::{self, Absent, Conversion, Property, Target};
use stackport::tosca::schema::{self, Evidence, Extent, Kind, Role, Type};
use stackport::tosca::template::{NESTED_STACK, VERSION_KEY, VERSIONS};

use crate::assert_none;
use crate::command::run;

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared");

static REFERENCE: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_slice(&std::fs::read(format!("{SHARED}/huawei/node-types.json")).unwrap()).unwrap()
});

fn documented(ty: &Type) -> &'static Value {
    match ty.role {
        Role::Data => &REFERENCE["data_types"][ty.name],
        Role::Node | Role::Policy => &REFERENCE["node_types"][format!("HuaweiCloud.{}", ty.name)],
    }
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

fn spelt(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn constant(constant: Constant) -> Value {
    match constant {
        Constant::Bool(value) => json!(value),
        Constant::Integer(value) => json!(value),
        Constant::Text(value) => json!(value),
        Constant::TextList(value) => json!(value),
    }
}

/// Each table with its type, and the tables for the maps in lists.
fn tables() -> Vec<(&'static Type, &'static [Property])> {
    let mut found = Vec::new();
    let mut pending: Vec<_> =
        huawei::mappings().map(|it| (schema::element_type(it.node).unwrap(), it.properties)).collect();
    while let Some((ty, rows)) = pending.pop() {
        for row in rows {
            if let Target::Blocks(_, fields) | Target::Resources { fields, .. } = row.target {
                pending.push((ty.property(row.name).unwrap().data_type().unwrap(), fields));
            }
        }
        found.push((ty, rows));
    }
    found
}

#[test]
fn every_row_names_a_property_of_its_type() {
    let mut faults = Vec::new();
    // The egress policy's page is not known, and is taken to be the ingress policy's.
    for (ty, rows) in tables().into_iter().filter(|(ty, _)| ty.name != "VPC.FirewallPolicy.Egress") {
        let names = rows.iter().flat_map(|row| [Some(row.name), row.with, row.without]).flatten();
        faults.extend(names.filter(|name| ty.property(name).is_none()).map(|name| format!("{} {name}", ty.name)));
    }
    let named = huawei::WORKLOADS.iter().map(|it| it.node).chain(huawei::UNCONVERTED.iter().map(|(node, _)| *node));
    faults.extend(named.filter(|name| schema::element_type(name).is_none()).map(String::from));
    assert_none(&faults);
}

fn compare(ty: &Type, faults: &mut Vec<String>) {
    let reference = documented(ty);
    let mut differs = |what: &str, ours: Value, theirs: Value| {
        faults.extend((ours != theirs).then(|| format!("{} {what}: {ours}, and not {theirs}", ty.name)));
    };
    let is_complete = |part: &str| json!(reference["coverage"][part] == "complete");
    let listed: Vec<_> = ty.properties.iter().filter(|it| it.evidence == Evidence::Reference).collect();
    differs("properties", listed.iter().map(|it| it.name).collect(), json!(keys(&reference["properties"])));
    differs("attributes", json!(ty.attributes), json!(keys(&reference["attributes"])));
    differs("is complete", json!(ty.property_extent == Extent::Complete), is_complete("properties"));
    differs(
        "is complete",
        json!(listed.len() == ty.properties.len() && is_complete("properties") == true),
        is_complete("properties"),
    );
    if ty.role != Role::Data {
        differs("has all attributes", json!(ty.attribute_extent == Extent::Complete), is_complete("attributes"));
    }
    for property in listed {
        let (name, row) = (property.name, &reference["properties"][property.name]);
        let list = |key: &str| row[key].as_array().into_iter().flatten().map(spelt).collect::<Value>();
        differs(name, json!(property.is_required), json!(row["required"] == true && row.get("default").is_none()));
        differs(name, json!([property.allowed, property.conflicts]), json!([list("allowed"), list("conflicts_with")]));
        differs(name, json!([property.min, property.max]), json!([row["min"], row["max"]]));
        let Some(written) = row[if property.form.is_list { "items" } else { "type" }].as_str() else { continue };
        let is_text = ["string", "ip"].contains(&written) || written.starts_with("HuaweiCloud.");
        let ours = match property.form.kind {
            Kind::Text => "text",
            Kind::Secret => "password",
            Kind::Integer => "integer",
            Kind::Float => "float",
            Kind::Boolean => "boolean",
            Kind::Map | Kind::Secrets => "dict",
            Kind::Data(name) => name,
            Kind::Any => "any",
        };
        differs(name, json!(ours), json!(if is_text { "text" } else { written }));
    }
    ty.properties.iter().filter_map(|property| property.data_type()).for_each(|inner| compare(inner, faults));
}

#[test]
#[ignore = "needs ../shared/huawei"]
fn the_schema_says_what_the_reference_does() {
    let mut faults = Vec::new();
    schema::element_types().for_each(|ty| compare(ty, &mut faults));
    assert_none(&faults);
    assert_eq!(schema::element_types().count(), keys(&REFERENCE["node_types"]).len());
}

#[test]
#[ignore = "needs ../shared/huawei"]
fn every_default_in_a_table_is_the_documented_one() {
    // These stand for what a property means when it is left out, and not for a documented value.
    let inferred = ["VPC.FirewallRule protocol", "MySQL.DataBase characterSet"];
    let mut faults = Vec::new();
    for (ty, rows) in tables() {
        for row in rows {
            let (Absent::Default(ours), place) = (row.absent, format!("{} {}", ty.name, row.name)) else { continue };
            let mut names = row.name.split('.');
            let whole = &documented(ty)["properties"][names.next().unwrap()]["default"];
            let theirs = names.fold(whole, |value, name| &value[name]);
            if constant(ours) != *theirs && !inferred.contains(&place.as_str()) {
                faults.push(format!("{place}: {ours:?}, and not {theirs}"));
            }
        }
    }
    assert_none(&faults);
}

/// A value for each row: an input of its own, where the row takes any value.
fn filled(ty: &Type, rows: &[Property], stem: &str, inputs: &mut Map<String, Value>) -> Value {
    let mut properties = json!({});
    for row in rows {
        let (name, property) =
            (format!("{stem}-{}", row.name.replace(['.', ':'], "-")), ty.property(row.name).unwrap());
        let mut input = |name: String| {
            inputs.insert(name.clone(), json!({}));
            json!({ "get_input": name })
        };
        let value = match (row.target, row.conversion, property.data_type()) {
            _ if row.name.ends_with("FirewallPolicyId") || row.name == "serverId" => continue,
            (Target::Only(values), ..) => constant(values[0]),
            (Target::Blocks(_, fields) | Target::Resources { fields, .. }, _, Some(inner)) => {
                filled(inner, fields, &name, inputs)
            }
            (_, Conversion::Field(_) | Conversion::Pairs, Some(inner)) | (Target::Structural, _, Some(inner)) => {
                inner.properties.iter().map(|field| (field.name, input(format!("{name}-{}", field.name)))).collect()
            }
            _ => input(name),
        };
        let value = if property.form.is_list && property.data_type().is_some() { json!([value]) } else { value };
        *row.name.split('.').fold(&mut properties, |map, name| &mut map[name]) = value;
    }
    properties
}

/// Every type that converts, once with no property and once with all, and an output for each of its attributes.
fn every_type() -> Value {
    let (mut inputs, mut nodes, mut policies, mut outputs) = (Map::new(), Map::new(), Map::new(), Map::new());
    inputs.insert("wanted".to_owned(), json!({}));
    for mapping in huawei::mappings().filter(|mapping| !mapping.node.contains("FirewallPolicy")) {
        let (ty, name) = (schema::element_type(mapping.node).unwrap(), mapping.node.to_lowercase().replace('.', "-"));
        let mut properties = filled(ty, mapping.properties, &name, &mut inputs);
        properties
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "clusterId" || !mapping.provider.starts_with("kube"));
        let type_name = format!("HuaweiCloud.{}", ty.name);
        let (mut whole, bare) = (json!({ "type": type_name, "properties": properties }), json!({ "type": type_name }));
        if ty.role == Role::Policy {
            whole["targets"] = json!(["ecs-cloudserver"]);
            policies.insert(name, whole);
            continue;
        }
        whole["condition"] = json!("wanted");
        nodes.extend([(name.clone(), whole), (format!("{name}-bare"), bare)]);
        for attribute in mapping.attributes {
            let read = |node: &str| json!({ "get_attribute": [node, attribute.name] });
            let value = [read(&name), read(&format!("{name}-bare"))];
            outputs.insert(format!("{name}-{}", attribute.name), json!({ "value": value }));
        }
    }
    json!({
        VERSION_KEY: VERSIONS[0],
        "inputs": inputs,
        "conditions": { "wanted": { "get_input": "wanted" } },
        "node_templates": nodes,
        "policies": policies,
        "outputs": outputs,
    })
}

#[test]
#[ignore = "needs ../shared/oracle/tf-check"]
fn every_table_gives_what_the_providers_schemas_take() {
    let folder = tempfile::tempdir().unwrap();
    let (blueprint, result) = (folder.path().join("blueprint.json"), folder.path().join("out"));
    std::fs::write(&blueprint, format!("{:#}", every_type())).unwrap();
    let converted = run(&["convert", blueprint.to_str().unwrap(), "--to", "terraform", "-o", result.to_str().unwrap()]);
    let said = String::from_utf8(converted.stderr).unwrap();
    assert!(converted.status.success(), "{}", &said[said.find("error").unwrap_or(0)..]);
    let judged = Command::new(format!("{SHARED}/oracle/tf-check")).arg(&result).output().unwrap();
    assert!(judged.status.success(), "{}", String::from_utf8_lossy(&[judged.stdout, judged.stderr].concat()));
}

#[test]
fn only_the_listed_parts_of_converted_types_are_lost() {
    use stackport::lowering::coverage::Fate;
    use stackport::tosca::lower::coverage;
    let mut lost = Vec::new();
    for ty in schema::element_types().filter(|ty| coverage::of(ty).becomes.is_some() && ty.name != NESTED_STACK) {
        let parts = coverage::parts(ty);
        let parts = parts.properties.into_iter().chain(parts.attributes).filter(|part| part.fate == Fate::Loss);
        lost.extend(parts.map(|part| format!("{} {}", ty.name, part.name)));
    }
    let expected = [
        "APIG.ApiGroup slDomain",
        "CCE.NodePool publicIp",
        "CCI.Service refID",
        "ECS.CloudServer nics.allowedAddressPairs",
        "ECS.CloudServer publicIP.eip.bandwidth.productId",
        "ECS.CloudServer publicIP.eip.ipProductId",
        "VPC.EIP bandwidth.productId",
        "VPC.FirewallPolicy.Ingress refID",
        "VPC.FirewallPolicy.Ingress refName",
    ];
    assert_eq!(lost, expected);
}
