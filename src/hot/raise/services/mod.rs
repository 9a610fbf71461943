//! The code beside the catalog's tables, for the rows that a table cannot read backwards, and for Heat's own types.

mod delay;
mod network;
mod other;
mod random;
mod random_names;
mod security_group;
mod server;
mod server_addresses;
mod server_disks;
mod server_networks;

pub use security_group::SENDS_ZERO;
pub use server_networks::take_in_hidden_ports;

use super::fields::{Fields, Properties};
use super::flatten::arguments_of;
use super::lookup::chain;
use super::names::chosen_name;
use super::scope::Scope;
use super::table::mapping_of;
use super::template;
use crate::catalog::nova::SERVER;
use crate::catalog::{Absent, Mapping};
use crate::diagnostics::{Code, Span};
use crate::hot::schema;
use crate::hot::template::Definition;
use crate::model::{Address, Expr, ExprKind, Ignored, Item, Mode, Module, Reference, Resource};
use crate::raising::Raising;

/// A resource on its way: the arguments that are left, and the properties so far.
pub struct Draft<'a> {
    pub resource: &'a Resource,
    pub fields: Fields,
    pub properties: Properties,
}

impl Draft<'_> {
    /// Gives the property the argument's value.
    pub fn copy(&mut self, argument: &str, property: &str) {
        self.properties.set(property, self.fields.take(argument));
    }
}

/// Takes the arguments that stand for a table's structural rows, before the other rows are read.
fn structure(mapping: &Mapping) -> Option<fn(&mut Scope, &mut Draft)> {
    Some(match mapping.heat {
        "OS::Barbican::CertificateContainer" | "OS::Barbican::RSAContainer" => other::typed_container,
        "OS::Barbican::Order" => other::order,
        "OS::Cinder::QoSAssociation" => other::qos_association,
        "OS::Cinder::QoSSpecs" => other::qos_specs,
        "OS::Cinder::Volume" => other::volume,
        "OS::Cinder::VolumeType" => other::volume_type,
        "OS::Designate::RecordSet" => other::record_set,
        "OS::Glance::WebImage" => other::image,
        "OS::Keystone::Group" | "OS::Keystone::User" => other::holder_of_roles,
        "OS::Keystone::GroupRoleAssignment" | "OS::Keystone::UserRoleAssignment" => other::role_assignment,
        "OS::Manila::Share" => other::share,
        "OS::Manila::ShareNetwork" => other::share_network,
        "OS::Neutron::FloatingIPAssociation" => |_, draft| draft.copy("floating_ip", "floatingip_id"),
        "OS::Neutron::FloatingIPPortForward" => |_, draft| draft.copy("floatingip_id", "floating_ip"),
        "OS::Neutron::Net" => network::net,
        "OS::Neutron::Port" => network::port,
        "OS::Neutron::ProviderNet" => network::provider_net,
        "OS::Neutron::RBACPolicy" => |_, draft| draft.copy("object_id", "object_id"),
        "OS::Neutron::SecurityGroup" => security_group::group,
        "OS::Neutron::SecurityGroupRule" => security_group::rule,
        "OS::Neutron::Subnet" => network::subnet,
        "OS::Nova::Flavor" => other::flavor,
        "OS::Nova::FloatingIP" => |_, draft| drop(draft.fields.take("pool")),
        "OS::Nova::FloatingIPAssociation" => network::nova_association,
        "OS::Nova::KeyPair" => other::key_pair,
        "OS::Nova::Server" => server::server,
        "OS::Octavia::Pool" => other::pool,
        "OS::Trove::Instance" => other::database,
        _ => return None,
    })
}

/// Changes to the model that need the whole module in view, or that spare a group's member a template.
pub fn prepare(scope: &mut Scope, module: &mut Module) {
    let stack_id = Reference::Resource(Address::new(Mode::Managed, "random_uuid", "stack_id"));
    if let Some(place) = module.items.iter().position(|item| item.reference().as_ref() == Some(&stack_id))
        && !module.expressions().any(|expr| expr.mentions(&stack_id))
    {
        module.items.remove(place);
    }
    let servers = server_addresses::with_unlisted_interfaces(module);
    for item in &mut module.items {
        scope.span = item.span();
        let Item::Resource(resource) = item else { continue };
        if resource.address.type_name == SERVER {
            server::decode_user_data(scope, resource);
        }
        network::associate_with_port(resource, &servers);
        network::associate_with_server(resource, &servers);
    }
}

/// `None` if Heat has no such type, which is reported.
pub fn definition(scope: &mut Scope, resource: &Resource) -> Option<Definition> {
    let mut item = Item::Resource(resource.clone());
    let is_named = resource.body.get("name").is_some() || !scope.index_variable.is_empty();
    leave_name_to_heat(scope, &mut item);
    let Item::Resource(resource) = &item else { return None };
    scope.type_name.clone_from(&resource.address.type_name);
    let mapping = mapping_of(resource);
    let schema = mapping.and_then(|mapping| schema::resource_type(mapping.heat)).map(|ty| &ty.properties);
    let mut draft = Draft { resource, fields: Fields::new(arguments_of(resource)), properties: Properties::of(schema) };
    let type_name = match (mapping, resource.address.type_name.as_str()) {
        (Some(mapping), _) => {
            if !is_named && generates_name(mapping) {
                let cause = format!("`{}` has no name, and Heat makes one up", scope.name);
                scope.note(Code::GeneratedName, Span::NONE, cause);
            }
            read_table(scope, mapping, &mut draft);
            mapping.heat
        }
        (None, "random_password" | "random_string") => random::string(scope, &mut draft),
        // Heat's id for a resource that builds nothing is a random UUID.
        (None, "random_uuid") if resource.body.0.is_empty() => "OS::Heat::None",
        (None, name) if random_names::TYPES.contains(&name) => random_names::draw(scope, &mut draft),
        (None, "time_sleep") => delay::delay(scope, &mut draft),
        // It has been reported, and stays for those that read its arguments.
        (None, _) if super::workstation::works_outside(resource) => {
            scope.waits.extend(resource.expressions().into_iter().flat_map(Expr::references).cloned());
            draft.fields = Fields::new(Expr::object::<&str>([]));
            "OS::Heat::None"
        }
        (None, "terraform_data" | "null_resource") => other::value(scope, &mut draft),
        (None, other) => {
            let cause = format!("Heat has no type that builds the same as {other}");
            scope.lose(
                Code::UnsupportedType,
                resource.span,
                cause,
                "keep it in Terraform, or write it by hand after `--partial`",
            );
            return None;
        }
    };
    let is_kept = |ignored: &Ignored| type_name == "OS::Nova::Server" && *ignored == Ignored::argument("user_data");
    if !resource.lifecycle.ignore_changes.iter().all(is_kept) {
        let cause = "`ignore_changes` is left out: Heat acts on each change to the template, and on no other";
        scope.note(Code::Lifecycle, Span::NONE, cause);
    }
    let Draft { fields, properties, .. } = draft;
    fields.finish(scope, type_name);
    Some(template::definition(scope, type_name, properties.into(), resource.span))
}

fn read_table(scope: &mut Scope, mapping: &Mapping, draft: &mut Draft) {
    if let Some(structure) = structure(mapping) {
        structure(scope, draft);
    }
    scope.read_rows(mapping.properties, &mut draft.fields, &mut draft.properties);
    for (name, constant) in mapping.fixed {
        if draft.fields.peek(name) == Some(&Expr::from(*constant)) {
            draft.fields.take(name);
        }
    }
    draft.properties.sort(mapping.properties.iter().map(|row| row.heat));
}

fn generates_name(mapping: &Mapping) -> bool {
    mapping.properties.iter().any(|row| matches!(row.absent, Absent::GeneratedName | Absent::GeneratedUnlessGiven))
}

/// Takes out a name that only stood in for Heat's own, unless something reads it that Heat could not tell.
pub fn leave_name_to_heat(scope: &Scope, item: &mut Item) {
    let Item::Resource(resource) = item else { return };
    let Some(mapping) = mapping_of(resource).filter(|mapping| generates_name(mapping)) else { return };
    let is_told = mapping.attributes.iter().chain([&mapping.reference]).any(|row| row.provider == "name");
    if let Some(name) = resource.body.get("name").filter(|_| is_told || !scope.reads(resource, "name")) {
        let name = chosen_name(name.clone(), &resource.address.label);
        resource.body.replace("name", name.unwrap_or_else(Expr::null));
    }
}

/// Each resource that the expression reads, with the attribute.
pub fn attributes_read(expr: &Expr) -> impl Iterator<Item = (Reference, String)> {
    expr.descendants().filter_map(|part| match &part.kind {
        ExprKind::Attribute(instance, name) => Some((chain(instance).0.as_reference()?.clone(), name.clone())),
        _ => None,
    })
}
