//! The tables against the schema of terraform-provider-openstack 3.

use std::sync::LazyLock;

use serde_json::{Value, json};
use stackport::catalog::{self, Absent, Constant, Conversion, Form, Mapping, Object, Property, Target};
use stackport::hot::lower::coverage;
use stackport::hot::schema::{self, Properties, Shape};

use crate::{assert_none, heat_type};

static PROVIDER: LazyLock<Value> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/oracle/openstack-provider-3.json.gz");
    let unpacked = flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap());
    let mut dump: Value = serde_json::from_reader(std::io::BufReader::new(unpacked)).unwrap();
    dump["provider_schemas"]["terraform-provider-openstack/openstack"].take()
});

/// The kinds that no row names, since only the code beside a table does.
const OTHER_OBJECTS: &[&Object] =
    &[&catalog::objects::FLAVOR, &catalog::cinder::QOS_SPECS, &catalog::designate::ZONE, &catalog::keystone::GROUP];

/// Null if the provider has no such type.
fn resource(name: &str) -> &'static Value {
    &PROVIDER["resource_schemas"][name]["block"]
}

/// The type of an argument that may be written, or null.
fn argument<'a>(block: &'a Value, name: &str) -> &'a Value {
    let attribute = &block["attributes"][name];
    if attribute["optional"] == true || attribute["required"] == true { &attribute["type"] } else { &Value::Null }
}

/// Whether Terraform converts a value of Heat's shape to this type.
fn takes(ty: &Value, shape: &Shape) -> bool {
    match (ty.as_str().or(ty[0].as_str()), shape) {
        (Some(_), Shape::Any)
        | (Some("string" | "number"), Shape::Text | Shape::Integer | Shape::Number)
        | (Some("bool"), Shape::Bool)
        | (Some("map"), Shape::Map(_)) => true,
        (Some("list" | "set"), Shape::List(item)) => item.as_ref().is_none_or(|item| takes(&ty[1], &item.shape)),
        _ => false,
    }
}

fn shape_of(constant: Constant) -> Shape {
    match constant {
        Constant::Bool(_) => Shape::Bool,
        Constant::Integer(_) => Shape::Integer,
        Constant::Text(_) => Shape::Text,
        Constant::TextList(_) => Shape::List(None),
    }
}

fn check_rows(place: &str, rows: &[Property], heat: &Properties, block: &Value, faults: &mut Vec<String>) {
    for row in rows {
        let (place, property) = (format!("{place} {}", row.heat), &heat[row.heat]);
        match row.target {
            Target::Argument(name) if !takes(argument(block, name), &property.shape) => {
                faults.push(format!("{place}: `{name}` is of type {}", argument(block, name)));
            }
            Target::Argument(name)
                if block["attributes"][name]["required"] == true && !is_always_given(row, property) =>
            {
                faults.push(format!("{place}: Heat can do without it, and the provider needs `{name}`"));
            }
            Target::Blocks(name, fields) => {
                let inner = &block["block_types"][name];
                if inner["max_items"] == 1 && matches!(property.shape, Shape::List(_)) {
                    faults.push(format!("{place}: the provider takes one `{name}` at most"));
                }
                check_rows(&place, fields, coverage::fields(property).unwrap(), &inner["block"], faults);
                faults.extend(
                    unwritten(&inner["block"], fields, &[]).map(|name| format!("{place}: no row gives `{name}`")),
                );
            }
            Target::Inline(fields) => check_rows(&place, fields, coverage::fields(property).unwrap(), block, faults),
            Target::ValueSpecs(keys) => {
                let exists = |key: &str| match key.split_once(':') {
                    Some((inner, name)) => !argument(&block["block_types"][inner]["block"], name).is_null(),
                    None => !argument(block, key).is_null(),
                };
                let strays = keys.iter().chain(&["value_specs"]).filter(|key| !exists(key));
                faults.extend(strays.map(|key| format!("{place}: there is no argument `{key}`")));
            }
            Target::Argument(_) | Target::Structural | Target::Handling(_) => {}
        }
    }
}

fn is_always_given(row: &Property, property: &schema::Property) -> bool {
    property.required || !matches!(row.absent, Absent::Nothing)
}

fn required(block: &Value) -> impl Iterator<Item = &str> {
    let attributes = block["attributes"].as_object().into_iter().flatten();
    attributes.filter(|(_, attribute)| attribute["required"] == true).map(|(name, _)| name.as_str())
}

fn writes(rows: &[Property], name: &str) -> bool {
    rows.iter().any(|row| match row.target {
        Target::Argument(argument) => argument == name,
        Target::Inline(fields) => writes(fields, name),
        _ => false,
    })
}

/// The required arguments that nothing gives. Those of a table with code beside it are tested by running that code.
fn unwritten<'a>(block: &'a Value, rows: &[Property], fixed: &[(&str, Constant)]) -> impl Iterator<Item = &'a str> {
    let has_code = rows.iter().any(|row| matches!(row.target, Target::Structural));
    required(block).filter(move |name| !has_code && !writes(rows, name) && fixed.iter().all(|(fixed, _)| fixed != name))
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn properties_fit_the_providers_arguments() {
    let mut faults = Vec::new();
    for mapping @ Mapping { heat, provider, properties, fixed, .. } in catalog::mappings() {
        let block = resource(provider);
        assert!(!block.is_null(), "{heat}: the provider has no {provider}");
        check_rows(heat, properties, &heat_type(mapping).properties, block, &mut faults);
        let misfits = fixed.iter().filter(|(name, value)| !takes(argument(block, name), &shape_of(*value)));
        faults.extend(misfits.map(|(name, _)| format!("{heat}: the fixed `{name}` does not fit")));
        faults.extend(unwritten(block, properties, fixed).map(|name| format!("{heat}: no row gives `{name}`")));
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn attributes_have_the_form_that_the_table_says() {
    let mut faults = Vec::new();
    for mapping in catalog::mappings() {
        let block = resource(mapping.provider);
        for row in mapping.attributes.iter().chain([&mapping.reference]) {
            let ty = &block["attributes"][row.provider]["type"];
            let fits = match row.form {
                Form::Text | Form::Id | Form::ChildId | Form::OptionalText => *ty == "string",
                Form::Number | Form::NumberAsText => *ty == "number",
                Form::Bool | Form::BoolAsText => *ty == "bool",
                Form::TextList => *ty == json!(["list", "string"]),
                Form::TextSet => *ty == json!(["set", "string"]),
                Form::TextMap => *ty == json!(["map", "string"]),
                Form::Block => block["block_types"][row.provider]["nesting_mode"] == "set" || ty[0] == "set",
                Form::Structural => true,
            };
            faults
                .extend((!fits).then(|| format!("{} {}: `{}` is of type {ty}", mapping.heat, row.heat, row.provider)));
        }
    }
    assert_none(&faults);
}

fn objects(rows: &'static [Property]) -> Vec<&'static Object> {
    let named = |row: &Property| match (row.target, row.conversion) {
        (Target::Blocks(_, fields) | Target::Inline(fields), _) => objects(fields),
        (
            _,
            Conversion::Id(object) | Conversion::Ids(object) | Conversion::Name(object) | Conversion::Identity(object),
        ) => vec![object],
        _ => Vec::new(),
    };
    rows.iter().flat_map(named).collect()
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn objects_can_be_looked_up_as_they_say() {
    let in_rows = catalog::mappings().flat_map(|mapping| objects(mapping.properties));
    let mut faults = Vec::new();
    for object in in_rows.chain(OTHER_OBJECTS.iter().copied()) {
        // Some kinds the provider can only find, and some it knows by id alone.
        let is_built = !object.resource.is_empty() && object.data_source != Some(object.resource);
        assert!(!is_built || !resource(object.resource).is_null(), "the provider has no {}", object.resource);
        let Some(name) = object.data_source else { continue };
        let block = &PROVIDER["data_source_schemas"][name]["block"];
        let strays = object.id_argument.into_iter().chain(["name"]).filter(|key| argument(block, key) != "string");
        faults.extend(strays.map(|key| format!("data.{name} takes no `{key}`")));
        let needed = required(block).filter(|key| *key != "name" || object.id_argument.is_some());
        faults.extend(needed.map(|key| format!("data.{name} needs `{key}`")));
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn readable_objects_are_found_by_id_with_their_text_attributes() {
    let mut faults = Vec::new();
    for object in catalog::objects::READABLE {
        let name = object.data_source.unwrap();
        let block = &PROVIDER["data_source_schemas"][name]["block"];
        assert_eq!(argument(block, object.id_argument.unwrap()), "string", "data.{name}");
        let rows = catalog::mappings()
            .filter(|mapping| mapping.provider == object.resource)
            .flat_map(|mapping| mapping.attributes);
        let texts = rows.filter(|row| matches!(row.form, Form::Text | Form::Id));
        let strays = texts.filter(|row| block["attributes"][row.provider]["type"] != "string");
        faults.extend(strays.map(|row| format!("data.{name} has no text `{}`", row.provider)));
    }
    assert_none(&faults);
}

/// A template with one resource, whose required properties are parameters.
fn least_template(mapping: &Mapping) -> Value {
    let (mut parameters, mut properties) = (json!({}), json!({}));
    for (name, property) in heat_type(mapping).properties.iter().filter(|(_, property)| property.required) {
        let kind = match property.shape {
            Shape::Text => "string",
            Shape::Integer | Shape::Number => "number",
            Shape::Bool => "boolean",
            Shape::Any | Shape::List(_) | Shape::Map(_) => "json",
        };
        parameters[name] = json!({ "type": kind });
        properties[name] = json!({ "get_param": name });
    }
    let resources = json!({ "it": { "type": mapping.heat, "properties": properties } });
    json!({ "heat_template_version": "2021-04-16", "parameters": parameters, "resources": resources })
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn the_least_resource_of_each_type_gets_every_required_argument() {
    let mut faults = Vec::new();
    for mapping in catalog::mappings() {
        let folder = tempfile::tempdir().unwrap();
        let (template, result) = (folder.path().join("least.json"), folder.path().join("result"));
        std::fs::write(&template, least_template(mapping).to_string()).unwrap();
        let (template, output) = (template.to_str().unwrap(), result.to_str().unwrap());
        crate::command::run(&["convert", template, "--to", "terraform", "--partial", "--output", output]);

        let body = hcl::parse(&std::fs::read_to_string(result.join("main.tf")).expect(mapping.heat)).unwrap();
        let mut built = body.blocks().filter(|block| block.identifier() == "resource").peekable();
        faults.extend(built.peek().is_none().then(|| format!("{}: nothing is built", mapping.heat)));
        for block in built {
            let name = block.labels()[0].as_str();
            let missing =
                required(resource(name)).filter(|key| block.body().attributes().all(|given| given.key() != *key));
            faults.extend(missing.map(|key| format!("{}: {name} lacks `{key}`", mapping.heat)));
        }
    }
    assert_none(&faults);
}

/// The attribute or the kind of block at a path such as `network.port`, or null.
fn at_path<'a>(block: &'a Value, path: &str) -> &'a Value {
    match path.split_once('.') {
        Some((first, rest)) => at_path(&block["block_types"][first]["block"], rest),
        None => block["attributes"].get(path).unwrap_or(&block["block_types"][path]),
    }
}

#[test]
#[ignore = "needs ../shared/oracle/openstack-provider-3.json.gz"]
fn what_diff_takes_for_a_set_or_a_default_fits_the_provider() {
    let mut faults = Vec::new();
    for row in catalog::EQUIVALENCES.iter().filter(|row| row.type_name.starts_with("openstack_")) {
        let at = |path| at_path(resource(row.type_name), path);
        let lists = row.sets.iter().filter(|path| at(path)["type"][0] != "set" && at(path)["nesting_mode"] != "set");
        faults.extend(lists.map(|path| format!("{}: `{path}` is no set", row.type_name)));
        let misfits = row.defaults.iter().filter(|(path, value)| !takes(&at(path)["type"], &shape_of(*value)));
        faults.extend(misfits.map(|(path, _)| format!("{}: the default of `{path}` does not fit", row.type_name)));
    }
    assert_none(&faults);
}
