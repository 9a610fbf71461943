//! What becomes of each of Heat's types, down to its properties and attributes.

use super::services::{OWN_TYPES, by_stand_in};
use super::{restated, scaling};
use crate::catalog::{self, Attribute, Form, Mapping, Property, Target};
use crate::diagnostics::StandIn;
use crate::hot::schema::{self, Properties, ResourceType, Shape};
use crate::lowering::coverage::{Coverage, Fate, Part, Parts};

/// Every type that Heat knows, by name.
pub fn all() -> Vec<Coverage> {
    let mut all: Vec<Coverage> = schema::resource_types().map(of).collect();
    all.sort_by(|left, right| left.name.cmp(&right.name));
    all
}

pub fn of(ty: &ResourceType) -> Coverage {
    let mapping = catalog::mapping(ty.name);
    let own = OWN_TYPES.iter().find(|(name, ..)| *name == ty.name).map(|(_, becomes, _)| *becomes);
    let group = (ty.name == super::group::GROUP).then_some("its member, with count or for_each");
    let (restated, scaled) = (restated::restatement(ty.name), scaling::becomes(ty.name));
    let stand_in = restated.and_then(|how| how.stand_in).or(scaled.map(|_| StandIn::FixedSizeGroups));
    let replaced = by_stand_in(ty.name);
    Coverage {
        stand_in: stand_in.or(replaced.map(|(_, stand_in, _)| stand_in)).map(StandIn::name),
        name: ty.name.to_owned(),
        becomes: mapping
            .map(|mapping| mapping.provider)
            .or(own)
            .or(group)
            .or(restated.map(|how| how.becomes))
            .or(scaled)
            .or(replaced.map(|(becomes, ..)| becomes)),
        converted_as: mapping.map(|mapping| mapping.heat).filter(|heat| *heat != ty.name),
    }
}

pub fn parts(ty: &ResourceType) -> Parts {
    let Some(mapping) = catalog::mapping(ty.name) else { return parts_without_table(ty) };
    let ty = schema::resource_type(mapping.heat).unwrap_or(ty);
    Parts {
        properties: properties(&ty.properties, mapping.properties, "", ""),
        attributes: ty.attributes.iter().map(|name| attribute(mapping, name)).collect(),
    }
}

fn parts_without_table(ty: &ResourceType) -> Parts {
    let ty = schema::former_type(ty.name).unwrap_or(ty);
    let (converts, scales) = (of(ty).becomes.is_some(), scaling::becomes(ty.name).is_some());
    let restated = restated::restatement(ty.name);
    let property = |(name, property): (&&str, &schema::Property)| {
        let is_lost = restated.is_some_and(|how| how.lost_properties.iter().any(|(lost, _)| lost == name))
            || (ty.name == "OS::Heat::TestResource" && *name != "value");
        let fate = match property.replaced_by {
            _ if !converts || !property.implemented || is_lost => Fate::Loss,
            Some(new) => Fate::OldSpelling(new),
            None if scales => scaling::property_fate(ty.name, name),
            None => Fate::Rewritten,
        };
        Part { name: (*name).to_owned(), fate }
    };
    let attribute = |name: &&str| {
        let is_lost = *name == "show"
            || (by_stand_in(ty.name).is_some() && !ty.name.ends_with("Handle"))
            || restated.is_some_and(|how| how.lost_attributes.contains(name))
            || (scales && scaling::group(ty.name).is_none());
        Part { name: (*name).to_owned(), fate: if converts && !is_lost { Fate::Rewritten } else { Fate::Loss } }
    };
    Parts {
        properties: ty.properties.iter().map(property).collect(),
        attributes: ty.attributes.iter().map(attribute).collect(),
    }
}

/// The fields of a map property, or of the maps in a list.
pub fn fields(property: &schema::Property) -> Option<&Properties> {
    let item = if let Shape::List(Some(item)) = &property.shape { item } else { property };
    if let Shape::Map(fields) = &item.shape { fields.as_ref() } else { None }
}

fn properties(schema: &Properties, rows: &[Property], parent: &str, block: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for (name, property) in schema {
        let target = rows.iter().find(|row| row.heat == *name).map(|row| row.target);
        let fate = match target {
            Some(Target::Argument(name) | Target::Blocks(name, _)) => Fate::Direct(format!("{block}{name}")),
            Some(Target::Inline(_) | Target::ValueSpecs(_) | Target::Structural) => Fate::Rewritten,
            Some(Target::Handling(instead)) => Fate::LeftOut(instead),
            None => property.replaced_by.map_or(Fate::Loss, Fate::OldSpelling),
        };
        parts.push(Part { name: format!("{parent}{name}"), fate });
        let (rows, block) = match target {
            Some(Target::Blocks(inner, rows)) => (rows, format!("{block}{inner}.")),
            Some(Target::Inline(rows)) => (rows, block.to_owned()),
            _ => continue,
        };
        if let Some(fields) = fields(property) {
            parts.extend(properties(fields, rows, &format!("{parent}{name}."), &block));
        }
    }
    parts
}

fn attribute(mapping: &Mapping, name: &str) -> Part {
    let fate = match mapping.attributes.iter().find(|row| row.heat == name) {
        Some(Attribute { form: Form::Structural, .. }) => Fate::Rewritten,
        Some(row) => Fate::Direct(row.provider.to_owned()),
        None => Fate::Loss,
    };
    Part { name: name.to_owned(), fate }
}
