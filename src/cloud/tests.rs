//! The tables of the two clouds that are written, against their providers' schemas.

use serde_json::Value;

use super::Cloud;
use super::table::Role;
use crate::model::Mode;

fn schemas(path: &str) -> Value {
    let file = std::fs::File::open(format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap();
    let mut dump: Value = serde_json::from_str(&text).unwrap();
    dump["provider_schemas"].as_object_mut().unwrap().values_mut().next().unwrap().take()
}

#[test]
#[ignore = "needs the providers' schemas in ../shared"]
fn each_row_names_a_part_of_its_type() {
    let mut faults = Vec::new();
    for (cloud, path) in
        [(Cloud::OpenStack, "oracle/openstack-provider-3.json.gz"), (Cloud::Huawei, "huawei/provider-schema.json.gz")]
    {
        let schemas = schemas(path);
        for table in
            cloud.vocabulary().tables.iter().filter(|table| table.type_name != super::openstack::NOVA_ASSOCIATION)
        {
            let section = if table.mode == Mode::Data { "data_source_schemas" } else { "resource_schemas" };
            let block = &schemas[section][table.type_name]["block"];
            for row in table.rows {
                let attribute = &block["attributes"][row.native];
                let is_argument = attribute["optional"] == true || attribute["required"] == true;
                let fits = match row.role {
                    Role::Attribute(_) => attribute.is_object(),
                    _ => is_argument || block["block_types"][row.native].is_object(),
                };
                faults.extend((!fits).then(|| format!("{} {}", table.type_name, row.native)));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
