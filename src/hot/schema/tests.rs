use serde_json::{Value as Json, json};

use super::*;
use crate::eval::{json::decode, python};
use crate::model::Number;

#[test]
fn every_entry_parses() {
    for (name, entry) in ENTRIES.iter() {
        assert_eq!(entry.resource_type().map(|parsed| parsed.name), Some(*name));
    }
}

#[test]
fn aliases_give_their_targets_and_retired_types_keep_their_names() {
    let found = |name| resource_type(name).map(|found| (found.name, found.openness));
    assert_eq!(found("OS::Quantum::Net"), Some(("OS::Neutron::Net", Openness::Closed)));
    assert_eq!(found("OS::Ceilometer::Alarm"), Some(("OS::Aodh::Alarm", Openness::Closed)));
    assert_eq!(found("OS::Neutron::LBaaS::Pool"), Some(("OS::Neutron::LBaaS::Pool", Openness::Anything)));
    assert_eq!(found("OS::Nova::server"), None);
}

#[test]
#[ignore = "needs ../shared/oracle/heat-schema.json.gz"]
fn tables_agree_with_heat() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/oracle/heat-schema.json.gz");
    let unpacked = flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap());
    let dump: Json = serde_json::from_reader(std::io::BufReader::new(unpacked)).unwrap();
    let types = dump["resource_types"].as_object().unwrap();
    for (name, theirs) in types {
        let ours = resource_type(name).unwrap_or_else(|| panic!("{name} is missing"));
        let mut attributes = ours.attributes.clone();
        attributes.sort_unstable();
        assert_eq!(attributes, keys(&theirs["attributes"]), "{name}");
        assert_eq!(ours.openness != Openness::Closed, theirs["open_attributes"], "{name}");
        let is_placeholder = theirs["open_attributes"] == true && keys(&theirs["properties"]).is_empty();
        assert_eq!(ours.openness == Openness::Anything, is_placeholder, "{name}");
        let renames: Vec<_> = theirs["translations"].as_array().into_iter().flatten().filter_map(rename).collect();
        assert_same_properties(&ours.properties, &theirs["properties"], name, "", &renames);
        assert_same_properties(&ours.update_policy, &theirs["update_policy"], name, "", &[]);
    }
    let mut provided_by_templates = 0;
    for (alias, target) in dump["aliases"].as_object().unwrap() {
        let [alias, target] = [alias, target.as_str().unwrap()].map(|name| name.replace('*', "::Port"));
        let is_template = target.ends_with(".yaml");
        provided_by_templates += usize::from(is_template);
        assert_eq!(resource_type(&alias).unwrap().name, if is_template { alias } else { target });
    }
    assert_eq!(resource_types().count(), types.len() + provided_by_templates);
}

fn keys(map: &Json) -> Vec<&str> {
    map.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

/// The dotted path of an old spelling, and the name that takes its place.
fn rename(translation: &Json) -> Option<(String, &str)> {
    let path = translation["translation_path"].as_array()?.iter().filter_map(Json::as_str).collect::<Vec<_>>();
    let (new, parents) = path.split_last()?;
    let old = translation["value_name"].as_str().or(translation["value_path"][0].as_str())?;
    let old_path = parents.iter().chain([&old]).map(|step| format!(".{step}")).collect();
    translation["custom_value_path"].is_null().then_some((old_path, *new))
}

fn assert_same_properties(ours: &Properties, theirs: &Json, owner: &str, path: &str, renames: &[(String, &str)]) {
    assert_eq!(ours.keys().copied().collect::<Vec<_>>(), keys(theirs), "{owner}{path}");
    for (name, property) in ours {
        let path = format!("{path}.{name}");
        let replaced_by = renames.iter().find(|(old, _)| *old == path).map(|(_, new)| *new);
        assert_eq!(property.replaced_by, replaced_by, "{owner}{path}");
        assert_same_property(property, &theirs[name], owner, &path, renames);
    }
}

fn assert_same_property(ours: &Property, theirs: &Json, owner: &str, path: &str, renames: &[(String, &str)]) {
    let shape = match &ours.shape {
        Shape::Any => "any",
        Shape::Text => "string",
        Shape::Integer => "integer",
        Shape::Number => "number",
        Shape::Bool => "boolean",
        Shape::List(items) => {
            assert_eq!(items.is_none(), theirs["items"].is_null(), "{owner}{path}");
            items.iter().for_each(|items| assert_same_property(items, &theirs["items"], owner, path, renames));
            "list"
        }
        Shape::Map(inner) => {
            let none = Properties::default();
            assert_same_properties(inner.as_ref().unwrap_or(&none), &theirs["properties"], owner, path, renames);
            "map"
        }
    };
    assert_eq!(shape, theirs["type"], "{owner}{path}");
    assert_eq!(ours.required, theirs["required"], "{owner}{path}");
    assert_eq!(ours.implemented, theirs["implemented"] != false, "{owner}{path}");
    // Heat converts a default to the property's type when it reads it.
    let default = match (shape, &theirs["default"]) {
        ("boolean", Json::String(word)) => word.to_lowercase(),
        ("list", Json::Object(_)) => "[]".to_owned(),
        (_, default) => default.to_string(),
    };
    assert_eq!(ours.default.clone().or(Some(Value::Null)), decode(&default), "{owner}{path}");
    let constraints: Vec<_> = theirs["constraints"].as_array().into_iter().flatten().map(plain_constraint).collect();
    assert_eq!(ours.rules.iter().map(constraint).collect::<Vec<_>>(), constraints, "{owner}{path}");
}

fn plain_constraint(constraint: &Json) -> Json {
    let (kind, content) = constraint.as_object().unwrap().iter().find(|(key, _)| *key != "description").unwrap();
    match content {
        Json::Object(_) => json!([kind, content["min"], content["max"]]),
        Json::Array(values) => json!(values.iter().map(|value| value.to_string().replace('"', "")).collect::<Vec<_>>()),
        _ => json!([kind, content]),
    }
}

fn constraint(rule: &Rule) -> Json {
    let bound = |bound: &Option<Number>| bound.and_then(Number::as_integer);
    match rule {
        Rule::Length { min, max } => json!(["length", bound(min), bound(max)]),
        Rule::Range { min, max } => json!(["range", bound(min), bound(max)]),
        Rule::Modulo { .. } => json!(["modulo"]),
        Rule::AllowedValues(values) => json!(values.iter().map(python::text).collect::<Vec<_>>()),
        Rule::AllowedPattern(pattern) => json!(["allowed_pattern", pattern]),
        Rule::Custom(name) => json!(["custom_constraint", name]),
    }
}
