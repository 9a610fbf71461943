//! What becomes of each of AOS's types, down to its properties and attributes.

use crate::catalog::huawei::{self, Form, Property, Target};
use crate::lowering::coverage::{Coverage, Fate, Part, Parts};
use crate::tosca::schema::{self, Type};
use crate::tosca::template::{NESTED_STACK, PREFIXES};

pub fn all() -> Vec<Coverage> {
    schema::element_types().map(of).collect()
}

pub fn of(ty: &Type) -> Coverage {
    let becomes = huawei::mapping(ty.name).map(|mapping| mapping.provider);
    let becomes = becomes.or(huawei::workload(ty.name).map(|_| huawei::MANIFEST));
    let becomes = becomes.or((ty.name == NESTED_STACK).then_some("a module"));
    Coverage { name: format!("{}{}", PREFIXES[0], ty.name), becomes, converted_as: None, stand_in: None }
}

pub fn parts(ty: &Type) -> Parts {
    let (mapping, workload) = (huawei::mapping(ty.name), huawei::workload(ty.name));
    let mut properties = properties(ty, mapping.map_or(&[], |mapping| mapping.properties), "", "");
    for part in properties.iter_mut().filter(|part| part.fate == Fate::Loss) {
        if ty.name == NESTED_STACK || workload.is_some() && super::services::MANIFEST_PROPERTIES.contains(&&*part.name)
        {
            part.fate = Fate::Rewritten;
        }
    }
    let rows = mapping.map(|mapping| mapping.attributes).or(workload.map(|workload| workload.attributes));
    let attribute = |name: &&str| {
        let fate = match rows.into_iter().flatten().find(|row| row.name == *name) {
            Some(row) if matches!(row.form, Form::LookedUp(_)) => Fate::Rewritten,
            Some(row) => Fate::Direct(row.provider.to_owned()),
            None => Fate::Loss,
        };
        Part { name: (*name).to_owned(), fate }
    };
    Parts { properties, attributes: ty.attributes.iter().map(attribute).collect() }
}

/// `path` is where `ty` lies in the rows' names, and `shown` where they lie in the node.
fn properties(ty: &Type, rows: &[Property], path: &str, shown: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for property in &ty.properties {
        let (path, inner) = (format!("{path}{}", property.name), property.data_type());
        let (name, inside) = (format!("{shown}{path}"), format!("{path}."));
        if let Some(inner) = inner.filter(|_| rows.iter().any(|row| row.name.starts_with(&inside))) {
            parts.extend(properties(inner, rows, &inside, shown));
            continue;
        }
        let target = rows.iter().find(|row| row.name == path).map(|row| row.target);
        let fate = match target {
            Some(Target::Argument(name) | Target::Blocks(name, _) | Target::Resources { provider: name, .. }) => {
                Fate::Direct(name.to_owned())
            }
            Some(Target::Count) => Fate::Direct("count".to_owned()),
            Some(Target::Json(..) | Target::Only(_) | Target::Implied | Target::Structural) => Fate::Rewritten,
            Some(Target::Handling(why)) => Fate::LeftOut(why),
            None => Fate::Loss,
        };
        parts.push(Part { name: name.clone(), fate });
        if let (Some(Target::Blocks(_, fields) | Target::Resources { fields, .. }), Some(inner)) = (target, inner) {
            parts.extend(properties(inner, fields, "", &format!("{name}.")));
        }
    }
    parts
}
