//! Reads the catalog's tables backwards: from a provider's arguments to Heat's properties.

use super::collections::{each, single};
use super::fields::{Fields, Properties, flag, is_set};
use super::lookup::Lookup;
use super::scope::Scope;
use super::simplify::simplify;
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::objects::{NETWORK, PROJECT};
use crate::catalog::{self, Absent, Constant, Conversion, Form, Mapping, Property, Target, keystone};
use crate::diagnostics::{Code, Span};
use crate::hot::schema::{self, Shape};
use crate::model::{Entry, Expr, ExprKind, Function, Resource, Type};
use crate::raising::Raising;

/// Where several of Heat's types become one of the provider's, these need a reason to be chosen.
const SPECIAL: [&str; 5] = [
    "OS::Keystone::Domain",
    "OS::Magnum::BayModel",
    "OS::Neutron::ExtraRouteSet",
    "OS::Nova::FloatingIP",
    "OS::Nova::FloatingIPAssociation",
];

/// Heat's default for these is true, and so is that of the service, to which the provider leaves them.
const ON_IN_THE_SERVICE: [&str; 2] = ["admin_state_up", "enabled"];

/// The usual type for the provider's.
pub fn mapping_for(type_name: &str) -> Option<&'static Mapping> {
    catalog::mappings().find(|mapping| mapping.provider == type_name && !SPECIAL.contains(&mapping.heat))
}

/// The type that has properties for this resource's arguments.
pub fn mapping_of(resource: &Resource) -> Option<&'static Mapping> {
    let (type_name, get) = (resource.address.type_name.as_str(), |name| resource.body.get(name));
    let has = |name| get(name).is_some_and(|value| !value.is_null() && value.as_list() != Some(&[]));
    catalog::mapping(match (type_name, get("type").and_then(Expr::as_text)) {
        (FLOATING_IP_ASSOCIATION, _) if has("instance_id") => "OS::Nova::FloatingIPAssociation",
        (FLOATING_IP, _) if get("pool").is_some_and(is_only_external_network) => "OS::Nova::FloatingIP",
        (keystone::ROLE_ASSIGNMENT, _) if has("group_id") => "OS::Keystone::GroupRoleAssignment",
        ("openstack_keymanager_container_v1", Some("certificate")) => "OS::Barbican::CertificateContainer",
        ("openstack_keymanager_container_v1", Some("rsa")) => "OS::Barbican::RSAContainer",
        _ if type_name == NETWORK.resource && has("segments") => "OS::Neutron::ProviderNet",
        _ if type_name == PROJECT.resource && flag(get("is_domain").cloned()).as_bool() == Some(true) => {
            "OS::Keystone::Domain"
        }
        _ => return mapping_for(type_name),
    })
}

fn is_only_external_network(pool: &Expr) -> bool {
    Lookup::read_by(pool).is_some_and(|(found, _)| {
        found.get("external").and_then(Expr::as_bool) == Some(true) && !found.has_other(&["external"])
    })
}

/// The type of the provider's attribute.
pub fn attribute_type(mapping: &Mapping, name: &str) -> Option<Type> {
    Some(match mapping.attributes.iter().find(|row| row.provider == name)?.form {
        Form::Text | Form::Id | Form::OptionalText | Form::ChildId => Type::Text,
        Form::Number | Form::NumberAsText => Type::Number,
        Form::Bool | Form::BoolAsText => Type::Bool,
        Form::TextList | Form::TextSet => Type::list(Type::Text),
        Form::TextMap => Type::map(Type::Text),
        Form::Block | Form::Structural => return None,
    })
}

/// The schema of a map's fields, or of those of a list's items.
pub fn fields_of(property: Option<&'static schema::Property>) -> Option<&'static schema::Properties> {
    match &property?.shape {
        Shape::List(item) => fields_of(item.as_deref()),
        Shape::Map(fields) => fields.as_ref(),
        _ => None,
    }
}

impl Scope<'_, '_> {
    /// Takes the arguments that the rows stand for.
    pub fn read_rows(&mut self, rows: &[Property], fields: &mut Fields, properties: &mut Properties) {
        for row in rows {
            let value = match row.target {
                Target::Argument(name) => self.argument(row, fields.take(name)),
                Target::Blocks(name, rows) => fields.take(name).map(|blocks| {
                    let schema = properties.schema_of(row.heat);
                    let maps = self.read_blocks(blocks, rows, schema, row.heat);
                    if matches!(schema.map(|schema| &schema.shape), Some(Shape::Map(_))) { single(maps) } else { maps }
                }),
                Target::Inline(rows) => self.inline(rows, fields, properties.schema_of(row.heat)),
                Target::ValueSpecs(_) | Target::Structural | Target::Handling(_) => None,
            };
            properties.set(row.heat, value);
        }
        // Last, since a property of its own is better where there is one.
        for row in rows {
            if let Target::ValueSpecs(names) = row.target {
                for name in names {
                    properties.add_spec(name, fields.take(name));
                }
                properties.add_specs(fields.take(row.heat));
            }
        }
    }

    /// A map for each block, with the fields that the rows stand for.
    pub fn read_blocks(
        &mut self,
        blocks: Expr,
        rows: &[Property],
        schema: Option<&'static schema::Property>,
        name: &str,
    ) -> Expr {
        self.each_block(blocks, name, |scope, fields| {
            let mut properties = Properties::of(fields_of(schema));
            scope.read_rows(rows, fields, &mut properties);
            properties.into()
        })
    }

    /// What `read` makes of each block. The arguments that it leaves are reported.
    pub fn each_block(
        &mut self,
        blocks: Expr,
        name: &str,
        mut read: impl FnMut(&mut Self, &mut Fields) -> Expr,
    ) -> Expr {
        let comments = blocks.comments.clone();
        let maps = each(blocks, &mut |block| {
            let mut fields = Fields::new(block);
            let value = read(self, &mut fields).at(fields.span);
            fields.finish(self, &format!("Heat's `{name}`"));
            value
        });
        maps.commented(comments)
    }

    /// The map is there when its first field is.
    fn inline(
        &mut self,
        rows: &[Property],
        fields: &mut Fields,
        schema: Option<&'static schema::Property>,
    ) -> Option<Expr> {
        let Target::Argument(first) = rows.first()?.target else { return None };
        let is_there = is_set(fields.peek(first)?);
        let mut inner = Properties::of(fields_of(schema));
        self.read_rows(rows, fields, &mut inner);
        (!inner.is_empty()).then(|| simplify(is_there.choose(inner.into(), Expr::null())))
    }

    fn argument(&mut self, row: &Property, value: Option<Expr>) -> Option<Expr> {
        let value = value.map(|value| converted(row.conversion, value));
        let Absent::Default(default) = row.absent else { return value };
        let is_off_unless_given = default == Constant::Bool(true)
            && !ON_IN_THE_SERVICE.contains(&row.heat)
            && self.type_name != catalog::cinder::VOLUME_TYPE.resource;
        match value {
            Some(value) if value == default.into() => None,
            Some(value) if is_off_unless_given => Some(flag(Some(value))),
            None if is_off_unless_given => Some(Expr::bool(false)),
            None if default != Constant::Bool(true) => {
                let cause =
                    format!("Heat has its own default for `{}`, which the provider leaves to the cloud", row.heat);
                self.note(Code::Handling, Span::NONE, cause);
                None
            }
            value => value,
        }
    }
}

fn converted(conversion: Conversion, value: Expr) -> Expr {
    let (span, comments) = (value.span, value.comments.clone());
    let converted = match conversion {
        Conversion::Spelling(pairs) => pairs.iter().fold(value.clone(), |otherwise, (heat, provider)| {
            simplify(value.clone().equals(Expr::text(*provider)).choose(Expr::text(*heat), otherwise))
        }),
        Conversion::Timestamp => any_time(value),
        Conversion::JsonValues => unspelled(value),
        Conversion::TextValues => text_values(value),
        _ => value,
    };
    converted.at(span).commented(comments)
}

/// Heat takes a time with a `Z` or without, so none need be put in the place of the one that is there.
fn any_time(time: Expr) -> Expr {
    time.rewrite(&mut |part| match part.parts().as_slice() {
        [Expr { kind: ExprKind::Call(Function::TrimSuffix, trimmed), .. }, zone]
            if matches!(part.kind, ExprKind::Template(_))
                && zone.as_text() == Some("Z")
                && trimmed.last() == Some(zone) =>
        {
            trimmed.first().cloned().unwrap_or(part)
        }
        _ => part,
    })
}

/// Terraform makes `true` of a boolean in a map of text, and Python `True`.
pub fn text_values(map: Expr) -> Expr {
    let map = unspelled(map);
    let ExprKind::Map(entries) = map.kind else { return map };
    let as_text = |Entry { key, value }| match value.ty() {
        Type::Bool => Entry { key, value: simplify(value.through(Function::ToString)) },
        _ => Entry { key, value },
    };
    Expr { kind: ExprKind::Map(entries.into_iter().map(as_text).collect()), ..map }
}

/// The map without the steps that spell its other values as text, which Heat or the service does by itself.
fn unspelled(map: Expr) -> Expr {
    let bare = |value: Expr| {
        let ExprKind::Conditional(test, then, _) = &value.kind else { return value };
        let ExprKind::Call(Function::ToString, inner) = &then.kind else { return value };
        let is_text = |inner: &&Expr| {
            let json = Expr::clone(inner).through(Function::JsonEncode);
            **test == Expr::call(Function::StartsWith, [json, Expr::text("\"")])
        };
        inner.first().filter(is_text).cloned().unwrap_or(value)
    };
    match &map.kind {
        ExprKind::Map(_) => map.map_parts(bare),
        ExprKind::Call(Function::Merge, _) => map.map_parts(unspelled),
        ExprKind::For(each) if each.filter.is_none() && !each.grouped => {
            let variable = |name: &String| Expr::bound(name, Type::Any);
            let is_same = each.key.is_some()
                && each.key == each.index.as_ref().map(variable)
                && bare(each.value.clone()) == variable(&each.item);
            if is_same { each.source.clone() } else { map }
        }
        _ => map,
    }
}
