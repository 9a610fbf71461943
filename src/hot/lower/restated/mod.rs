//! The types that have no table of their own, and are said again as types that have: Heat's AWS types, LBaaS v1
//! and Designate's old records.

mod aws_network;
mod aws_server;
mod aws_storage;
mod dns;
mod lbaas;
mod lbaas_members;

pub use aws_server::{ADDRESS as INSTANCE_ADDRESS, INSTANCE, LOGIN as INSTANCE_LOGIN};
pub use lbaas_members::join_load_balancers;

use super::properties::{Given, Operand, Properties};
use super::resource::{Built, Offered, Subject};
use super::scope::Scope;
use super::sequence::Run;
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION};
use crate::catalog::objects::{PORT, SECURITY_GROUP};
use crate::catalog::{self, cinder, nova};
use crate::diagnostics::{Code, Span, StandIn};
use crate::hot::schema::{self, ResourceType};
use crate::hot::template::Definition;
use crate::model::{Comments, Entry, Expr, ExprKind, Item, Resource, Type};

/// Takes the properties that convert. `None` once a loss is reported.
type Lower = fn(&mut Scope, &mut Properties, Span) -> Option<Subject>;

pub struct Restatement {
    pub heat: &'static str,
    pub becomes: &'static str,
    pub stand_in: Option<StandIn>,
    /// The properties that are losses, each with the way out.
    pub lost_properties: &'static [(&'static str, &'static str)],
    pub lost_attributes: &'static [&'static str],
    lower: Lower,
}

impl Restatement {
    const fn exact(heat: &'static str, becomes: &'static str, lower: Lower) -> Self {
        Self { heat, becomes, stand_in: None, lost_properties: &[], lost_attributes: &[], lower }
    }

    const fn octavia(heat: &'static str, becomes: &'static str, lower: Lower) -> Self {
        Self { stand_in: Some(StandIn::LbaasAsOctavia), ..Self::exact(heat, becomes, lower) }
    }
}

const RESTATEMENTS: &[Restatement] = &[
    Restatement::exact("AWS::EC2::EIP", FLOATING_IP, aws_network::address),
    Restatement {
        lost_properties: &[
            ("AllocationId", "give `EIP` and `InstanceId`, or use an OS::Neutron::FloatingIPAssociation"),
            ("NetworkInterfaceId", "use an OS::Neutron::FloatingIPAssociation"),
        ],
        ..Restatement::exact("AWS::EC2::EIPAssociation", FLOATING_IP_ASSOCIATION, aws_network::association)
    },
    Restatement::exact(INSTANCE, nova::SERVER, aws_server::instance),
    Restatement::exact("AWS::EC2::NetworkInterface", PORT.resource, aws_network::interface),
    Restatement::exact("AWS::EC2::SecurityGroup", SECURITY_GROUP.resource, aws_network::security_group),
    Restatement {
        lost_properties: &[("SnapshotId", "use an OS::Cinder::Volume with `backup_id` and `size`")],
        ..Restatement::exact("AWS::EC2::Volume", cinder::VOLUME, aws_storage::volume)
    },
    Restatement::exact("AWS::EC2::VolumeAttachment", cinder::ATTACHMENT, aws_storage::attachment),
    Restatement {
        lost_attributes: &["DomainName", "WebsiteURL"],
        ..Restatement::exact("AWS::S3::Bucket", "openstack_objectstorage_container_v1", aws_storage::bucket)
    },
    Restatement::exact(dns::RECORD, "openstack_dns_recordset_v2", dns::record),
    Restatement {
        lost_attributes: &lbaas::MONITOR_ATTRIBUTES,
        ..Restatement::octavia(lbaas::MONITOR, "openstack_lb_monitor_v2, for each pool that lists it", lbaas::monitor)
    },
    Restatement::octavia(
        lbaas_members::LOAD_BALANCER,
        "openstack_lb_member_v2, for each of its members",
        lbaas_members::load_balancer,
    ),
    Restatement {
        lost_properties: &[("provider", "remove it, so that Octavia's default provider applies")],
        lost_attributes: &["provider"],
        ..Restatement::octavia(lbaas::POOL, "openstack_lb_loadbalancer_v2, with a listener and a pool", lbaas::pool)
    },
    Restatement::octavia("OS::Neutron::PoolMember", lbaas_members::MEMBER, lbaas_members::member),
];

pub fn restatement(heat: &str) -> Option<&'static Restatement> {
    RESTATEMENTS.iter().find(|restatement| restatement.heat == heat)
}

pub fn lower(scope: &mut Scope, how: &Restatement, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let former = schema::former_type(ty.name);
    let mut properties = scope.properties_of(former.unwrap_or(ty), definition);
    if former.is_some() {
        properties.demand_required(scope);
    }
    for (name, cure) in how.lost_properties {
        if let Some(value) = properties.take_rare(scope, name).filter(|value| value.as_text() != Some("")) {
            scope.lose(Code::UnsupportedProperty, value.span, format!("`{name}` cannot be converted"), *cure);
        }
    }
    let Some(subject) = (how.lower)(scope, &mut properties, definition.type_name.span) else { return Subject::Missing };
    scope.note_metadata(definition);
    properties.finish(scope);
    subject
}

fn restated(id: Expr, attributes: impl IntoIterator<Item = (&'static str, Expr)>) -> Option<Subject> {
    Some(Subject::Offered(Offered { id: Some(id), attributes: attributes.into_iter().collect() }))
}

/// Builds a resource of a type that has a table, from lowered values. A null one is left out.
fn build(scope: &mut Scope, heat: &str, values: Vec<(&str, Expr)>) -> Option<Built> {
    let (mapping, ty) = catalog::mapping(heat).zip(schema::resource_type(heat))?;
    let properties = Properties::new(scope, &Operand::Lowered(map_of(values)), Some(&ty.properties));
    Some(scope.build_from(mapping, properties))
}

/// A map of the values that are not plainly null, each under its comments.
fn map_of(values: Vec<(&str, Expr)>) -> Expr {
    let entry = |(name, mut value): (&str, Expr)| {
        let key = Expr::text(name).at(value.span).commented(std::mem::take(&mut value.comments));
        Entry { key, value }
    };
    ExprKind::Map(values.into_iter().filter(|(_, value)| !value.is_null()).map(entry).collect()).into()
}

/// What the resource in hand has become so far, of one type.
fn built_so_far<'a>(scope: &'a mut Scope, type_name: &'a str) -> impl Iterator<Item = &'a mut Resource> {
    scope.items.iter_mut().filter_map(move |item| match item {
        Item::Resource(resource) if resource.address.type_name == type_name => Some(resource),
        _ => None,
    })
}

fn read(built: &Built, attribute: &str, ty: Type) -> Expr {
    built.instance.clone().attribute(attribute).typed(ty)
}

/// A property's value, or null.
fn value(scope: &mut Scope, properties: &mut Properties, name: &str) -> Expr {
    properties.take(scope, name).unwrap_or_else(Expr::null)
}

/// The same where Heat takes an id and no name, so that nothing needs looking up.
fn id(scope: &mut Scope, properties: &mut Properties, name: &str) -> Expr {
    let id = value(scope, properties, name);
    let is_always_set = properties.is_required(name) || scope.is_set(&id).as_bool() == Some(true);
    if is_always_set && !id.ty().may_be_null() { id.typed(Type::Id) } else { id }
}

/// Properties that keep their values, as pairs of the old name and the new.
fn renamed<'a>(scope: &mut Scope, properties: &mut Properties, names: &[(&str, &'a str)]) -> Vec<(&'a str, Expr)> {
    names.iter().map(|(old, new)| (*new, value(scope, properties, old))).collect()
}

/// Properties that keep their names and values.
fn same<'a>(scope: &mut Scope, properties: &mut Properties, names: &[&'a str]) -> Vec<(&'a str, Expr)> {
    names.iter().map(|name| (*name, value(scope, properties, name))).collect()
}

/// The items of a list, which must be the same whatever the inputs.
fn items(scope: &mut Scope, given: &Given) -> Vec<(Operand, Comments)> {
    let mut items = Vec::new();
    for segment in scope.segments(given) {
        match (segment.run, segment.condition.as_bool()) {
            (Run::One(item), Some(true)) => items.push((item, segment.comments)),
            _ => {
                let cause = format!("`{}` can be converted only as a list that is written out", given.name);
                scope.lose(Code::UnsupportedValue, given.span, cause, "list the items, or use the OS:: type");
            }
        }
    }
    items
}

/// What `restate` makes of each map in a list. It gets the map's fields and comments.
fn each_map<T>(
    scope: &mut Scope,
    properties: &mut Properties,
    name: &str,
    mut restate: impl FnMut(&mut Scope, &mut Properties, Comments) -> T,
) -> Vec<T> {
    let Some(given) = properties.take_given_rare(scope, name) else { return Vec::new() };
    let items = items(scope, &given);
    let restate_item = |(item, comments): (Operand, Comments)| {
        let mut fields = Properties::new(scope, &item, given.fields());
        let restated = restate(scope, &mut fields, comments);
        fields.finish(scope);
        restated
    };
    items.into_iter().map(restate_item).collect()
}

/// A list of `Key` and `Value`, as the entries of a map.
fn pairs(scope: &mut Scope, properties: &mut Properties, name: &str) -> Vec<Entry> {
    each_map(scope, properties, name, |scope, pair, comments| Entry {
        key: value(scope, pair, "Key").commented(comments),
        value: value(scope, pair, "Value"),
    })
}

/// Null for no entries. As in Heat, the last of two with one key wins.
fn map_or_null(entries: Vec<Entry>) -> Expr {
    let mut distinct: Vec<Entry> = Vec::new();
    for entry in entries {
        distinct.retain(|earlier| earlier.key != entry.key);
        distinct.push(entry);
    }
    if distinct.is_empty() { Expr::null() } else { ExprKind::Map(distinct).into() }
}

fn list_or_null(items: Vec<Expr>) -> Expr {
    if items.is_empty() { Expr::null() } else { Expr::list(items) }
}
