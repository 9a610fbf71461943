//! The code beside the catalog's tables, for what a table cannot say, and for Heat's own types, which have none.

mod barbican;
mod configs;
pub mod deployment;
mod dns;
mod flavor;
mod floating_ip;
mod glance;
mod identity;
mod key_pair;
mod keystone;
mod load_balancer;
mod magnum;
mod manila;
mod network;
mod neutron_extensions;
mod parts;
mod port;
mod quota;
mod random;
mod router;
mod rule;
mod security_group;
mod server;
mod server_addresses;
mod server_disks;
mod server_group;
mod server_networks;
mod trove;
mod user_data;
mod value;
mod volume;
mod volume_type;
pub mod wait;

pub use barbican::timestamp;
pub use configs::bundle;
pub use floating_ip::{address_of as floating_address, first_port, only_external_network};
pub use identity::optional_id as keystone_id;
pub use parts::note_secret;
pub use router::folded_into;
pub use server_addresses::first_address;
pub use server_networks::HIDDEN_PORT_COMMENT;
pub use user_data::{RUN_BY_CLOUD_INIT, needs_cfn_tools};

use super::attributes::Query;
use super::resource::{Built, Subject};
use super::scope::Scope;
use super::table::Draft;
use crate::catalog::Mapping;
use crate::diagnostics::{Code, StandIn};
use crate::hot::schema::{Openness, ResourceType};
use crate::hot::template::Definition;
use crate::model::Expr;

/// The code for a table's structural rows.
#[derive(Clone, Copy)]
pub struct Structure {
    /// Takes the structural properties. The rows that it does not write are written after it.
    pub build: fn(&mut Scope, &mut Draft),
    /// Gives an attribute that the table cannot, with its path applied, or `None` for a loss.
    pub attribute: fn(&mut Scope, &Built, Query) -> Option<Expr>,
}

impl Structure {
    const NONE: Self = Self { build: |_, _| {}, attribute: |_, _, _| None };
}

pub fn structure(mapping: &Mapping) -> Option<Structure> {
    Some(match mapping.heat {
        "OS::Barbican::CertificateContainer" | "OS::Barbican::RSAContainer" => barbican::TYPED_CONTAINER,
        "OS::Barbican::GenericContainer" => barbican::GENERIC_CONTAINER,
        "OS::Barbican::Order" => barbican::ORDER,
        "OS::Barbican::Secret" => barbican::SECRET,
        "OS::Cinder::QoSAssociation" => volume_type::QOS_ASSOCIATION,
        "OS::Cinder::QoSSpecs" => volume_type::QOS_SPECS,
        "OS::Cinder::Quota" | "OS::Nova::Quota" => quota::QUOTA,
        "OS::Cinder::Volume" => volume::VOLUME,
        "OS::Cinder::VolumeAttachment" => volume::ATTACHMENT,
        "OS::Cinder::VolumeType" => volume_type::VOLUME_TYPE,
        "OS::Designate::RecordSet" => dns::RECORD_SET,
        "OS::Glance::WebImage" => glance::IMAGE,
        "OS::Keystone::Domain" => keystone::DOMAIN,
        "OS::Keystone::Group" => keystone::GROUP_WITH_ROLES,
        "OS::Keystone::GroupRoleAssignment" => keystone::GROUP_ROLES,
        "OS::Keystone::User" => keystone::USER_WITH_ROLES,
        "OS::Keystone::UserRoleAssignment" => keystone::USER_ROLES,
        "OS::Magnum::Cluster" => magnum::CLUSTER,
        "OS::Manila::Share" => manila::SHARE,
        "OS::Manila::ShareNetwork" => manila::SHARE_NETWORK,
        "OS::Neutron::ExtraRouteSet" => neutron_extensions::ROUTE_SET,
        "OS::Neutron::FloatingIP" => floating_ip::NEUTRON,
        "OS::Neutron::FloatingIPAssociation" => floating_ip::NEUTRON_ASSOCIATION,
        "OS::Neutron::FloatingIPPortForward" => neutron_extensions::PORT_FORWARD,
        "OS::Neutron::IKEPolicy" => neutron_extensions::IKE_POLICY,
        "OS::Neutron::Net" => network::NET,
        "OS::Neutron::Port" => port::PORT,
        "OS::Neutron::ProviderNet" => network::PROVIDER_NET,
        "OS::Neutron::RBACPolicy" => neutron_extensions::RBAC_POLICY,
        "OS::Neutron::Router" => router::ROUTER,
        "OS::Neutron::SecurityGroup" => security_group::GROUP,
        "OS::Neutron::SecurityGroupRule" => rule::RULE,
        "OS::Neutron::Subnet" => network::SUBNET,
        "OS::Nova::Flavor" => flavor::FLAVOR,
        "OS::Nova::FloatingIP" => floating_ip::NOVA,
        "OS::Nova::FloatingIPAssociation" => floating_ip::NOVA_ASSOCIATION,
        "OS::Nova::KeyPair" => key_pair::KEY_PAIR,
        "OS::Nova::Server" => server::SERVER,
        "OS::Nova::ServerGroup" => server_group::SERVER_GROUP,
        "OS::Octavia::HealthMonitor" => load_balancer::MONITOR,
        "OS::Octavia::Listener" => load_balancer::LISTENER,
        "OS::Octavia::Pool" => load_balancer::POOL,
        "OS::Trove::Instance" => trove::INSTANCE,
        _ => return None,
    })
}

type Lower = fn(&mut Scope, &'static ResourceType, &Definition) -> Subject;

/// The types that convert without a table, with what each becomes.
pub const OWN_TYPES: [(&str, &str, Lower); 9] = [
    ("OS::Heat::CloudConfig", "a local, under yamlencode", configs::cloud_config),
    ("OS::Heat::MultipartMime", "data.cloudinit_config", configs::multipart),
    ("OS::Heat::None", "nothing", value::none),
    ("OS::Heat::RandomString", "random_password", random::lower),
    ("OS::Heat::SoftwareConfig", "a local", configs::software_config),
    ("OS::Heat::StructuredConfig", "a local", configs::structured_config),
    ("OS::Heat::TestResource", "a local", value::test_resource),
    ("OS::Heat::Value", "a local", value::lower),
    ("OS::Neutron::RouterGateway", "arguments of its router", router::gateway),
];

/// The types that convert only by a stand-in, with what each becomes.
pub fn by_stand_in(name: &str) -> Option<(&'static str, StandIn, Lower)> {
    match name {
        _ if wait::HANDLES.contains(&name) => Some(("a URL that leads nowhere", StandIn::DropWaits, wait::handle)),
        _ if wait::CONDITIONS.contains(&name) => Some(("nothing", StandIn::DropWaits, wait::condition)),
        _ if deployment::is_type(name) => {
            Some(("user data of its server", StandIn::DeploymentsAsCloudInit, deployment::lower))
        }
        _ => None,
    }
}

pub fn lower_unmapped(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    if let Some((_, _, lower)) = OWN_TYPES.iter().find(|(name, ..)| *name == ty.name) {
        return lower(scope, ty, definition);
    }
    if let Some((_, _, lower)) = by_stand_in(ty.name) {
        return lower(scope, ty, definition);
    }
    let has = |words: &[&str]| words.iter().any(|word| ty.name.contains(word));
    let (why, cure) = if has(&["SoftwareComponent", "DeployedServer"]) {
        ("only Heat delivers deployments to a server", "move the config into the server's `user_data`")
    } else if ty.openness == Openness::Anything {
        (
            "it is retired, and today's Heat builds nothing for it",
            "use the type that replaced it, or map it to OS::Heat::None",
        )
    } else {
        (
            "stackport knows no provider resource that builds the same",
            "leave it to Heat with `--keep-in-heat`, or write it by hand after `--partial`",
        )
    };
    scope.lose(
        Code::UnsupportedType,
        definition.type_name.span,
        format!("{} cannot be converted: {why}", ty.name),
        cure,
    );
    Subject::Missing
}
