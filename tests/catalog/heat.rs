//! The tables against Heat's schema.

use std::collections::{BTreeSet, HashSet};

use stackport::catalog::{self, Absent, Conversion, Property, Target};
use stackport::hot::lower::coverage;
use stackport::hot::schema::{self, Openness, Properties, Shape};
use stackport::hot::template::Rule;
use stackport::lowering::coverage::Fate;
use stackport::model::{Expr, Value};

use crate::{assert_none, heat_type};

/// Where Heat's schema has no default, and the table writes what the service or its client would choose.
const SERVICE_DEFAULTS: &[&str] = &["OS::Barbican::Secret payload_content_type", "OS::Neutron::Trunk admin_state_up"];

fn check_rows(place: &str, rows: &[Property], schema: &Properties, faults: &mut Vec<String>) {
    let mut seen = HashSet::new();
    for row in rows {
        let place = format!("{place} {}", row.heat);
        let Some(property) = schema.get(row.heat) else {
            faults.push(format!("{place}: Heat has no such property"));
            continue;
        };
        let mut expect = |holds: bool, fault: &str| faults.extend((!holds).then(|| format!("{place}: {fault}")));
        expect(seen.insert(row.heat), "listed twice");
        expect(property.replaced_by.is_none(), "an old spelling, which is replaced before the table is read");
        if let Absent::Default(default) = row.absent {
            let heats = Expr::from(default).literal().filter(|_| !SERVICE_DEFAULTS.contains(&place.as_str()));
            expect(heats == property.default, "the default is not Heat's");
        }
        let fits = match row.conversion {
            Conversion::Same => true,
            Conversion::Ids(_) => matches!(property.shape, Shape::List(_)),
            Conversion::JsonValues | Conversion::TextValues => matches!(property.shape, Shape::Map(_)),
            _ => matches!(property.shape, Shape::Text),
        };
        expect(fits, "the conversion is for another kind of value");
        let spellings: Vec<&str> = match row.conversion {
            Conversion::Spelling(pairs) => pairs.iter().map(|(heat, _)| *heat).collect(),
            Conversion::OneOf(values) => values.to_vec(),
            _ => Vec::new(),
        };
        for rule in &property.rules {
            if let Rule::AllowedValues(allowed) = rule {
                expect(
                    spellings.iter().all(|text| allowed.contains(&Value::from(*text))),
                    "Heat refuses a listed value",
                );
            }
        }
        if let Target::Blocks(_, fields) | Target::Inline(fields) = row.target {
            match coverage::fields(property) {
                Some(schema) => check_rows(&place, fields, schema, faults),
                None => expect(false, "Heat knows no fields of it"),
            }
        }
    }
}

#[test]
fn rows_agree_with_heats_properties() {
    let mut faults = Vec::new();
    for mapping in catalog::mappings() {
        check_rows(mapping.heat, mapping.properties, &heat_type(mapping).properties, &mut faults);
    }
    let networks = &schema::resource_type("OS::Nova::Server").unwrap().properties["networks"];
    let extras = coverage::fields(&coverage::fields(networks).unwrap()["port_extra_properties"]).unwrap();
    check_rows("port_extra_properties", catalog::neutron::PORT_EXTRAS, extras, &mut faults);
    assert_none(&faults);
}

#[test]
fn attributes_are_heats_and_listed_once() {
    let mut faults = Vec::new();
    for mapping in catalog::mappings() {
        let mut left: HashSet<&str> = heat_type(mapping).attributes.iter().copied().collect();
        let strays = mapping.attributes.iter().filter(|row| !left.remove(row.heat));
        faults.extend(strays.map(|row| format!("{} {}", mapping.heat, row.heat)));
    }
    assert_none(&faults);
}

#[test]
fn a_type_has_one_table_and_retired_names_are_retired() {
    let mut seen = HashSet::new();
    for mapping in catalog::mappings() {
        assert!(seen.insert(mapping.heat), "{}", mapping.heat);
        assert_eq!(heat_type(mapping).name, mapping.heat);
        for name in mapping.retired {
            assert!(seen.insert(name), "{name}");
            assert_eq!(schema::resource_type(name).map(|ty| ty.openness), Some(Openness::Anything), "{name}");
        }
    }
}

#[test]
fn every_property_is_listed_or_knowingly_absent() {
    let known = include_str!("absent.txt").lines().filter(|line| !line.starts_with('#'));
    let known: BTreeSet<String> = known.map(|line| line.split_once(": ").unwrap().0.to_owned()).collect();
    let mut absent = BTreeSet::new();
    for mapping in catalog::mappings() {
        let lost = coverage::parts(heat_type(mapping)).properties.into_iter().filter(|part| part.fate == Fate::Loss);
        absent.extend(lost.map(|part| format!("{} {}", mapping.heat, part.name)));
    }
    let unexplained = absent.difference(&known).map(|name| format!("{name}: give it a row, or a line in absent.txt"));
    let stale = known.difference(&absent).map(|name| format!("{name}: remove it from absent.txt"));
    assert_none(&unexplained.chain(stale).collect::<Vec<_>>());
}
