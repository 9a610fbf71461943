//! Magnum's clusters and their templates.

use super::objects::{NETWORK, SUBNET};
use crate::catalog::{Attribute as A, Constant, Conversion, Form, Mapping, Object, Property as P};

const CLUSTER_TEMPLATE: Object = Object::new("cluster template", "openstack_containerinfra_clustertemplate_v1");

const TEMPLATE: &[P] = &[
    P::NAME,
    P::same("coe"),
    // Magnum itself takes a name or an id for these three.
    P::same("image"),
    P::same("flavor"),
    P::same("master_flavor"),
    P::renamed("keypair", "keypair_id"),
    P::same("server_type"),
    P::id("external_network", "external_network_id", &NETWORK),
    P::id("fixed_network", "fixed_network", &NETWORK),
    P::id("fixed_subnet", "fixed_subnet", &SUBNET),
    P::same("network_driver"),
    P::same("dns_nameserver"),
    P::same("floating_ip_enabled").default(Constant::Bool(true)),
    P::same("master_lb_enabled").default(Constant::Bool(true)),
    P::same("docker_storage_driver").default(Constant::Text("devicemapper")),
    P::same("docker_volume_size"),
    P::same("volume_driver"),
    P::same("http_proxy"),
    P::same("https_proxy"),
    P::same("no_proxy"),
    P::same("public"),
    P::same("registry_enabled"),
    P::same("tls_disabled"),
    P::same("labels").converted(Conversion::TextValues),
];

pub const TYPES: &[Mapping] = &[
    Mapping { properties: TEMPLATE, ..Mapping::new("OS::Magnum::ClusterTemplate", CLUSTER_TEMPLATE.resource) },
    Mapping { properties: TEMPLATE, ..Mapping::new("OS::Magnum::BayModel", CLUSTER_TEMPLATE.resource) },
    Mapping {
        properties: &[
            P::same("name"),
            P::id("cluster_template", "cluster_template_id", &CLUSTER_TEMPLATE),
            P::same("keypair"),
            P::same("master_count"),
            P::same("node_count"),
            P::same("discovery_url"),
            P::same("create_timeout").default(Constant::Integer(60)),
        ],
        attributes: &[
            A::text("name"),
            A::new("cluster_template_id", Form::Id),
            A::new("stack_id", Form::OptionalText),
            A::new("api_address", Form::OptionalText),
            A::new("coe_version", Form::OptionalText),
            A::new("container_version", Form::OptionalText),
            A::new("discovery_url", Form::OptionalText),
            A::new("keypair", Form::OptionalText),
            A::new("create_timeout", Form::Number),
            A::new("master_count", Form::Number),
            A::new("node_count", Form::Number),
            A::new("master_addresses", Form::TextList),
            A::new("node_addresses", Form::TextList),
        ],
        ..Mapping::new("OS::Magnum::Cluster", "openstack_containerinfra_cluster_v1")
    },
];
