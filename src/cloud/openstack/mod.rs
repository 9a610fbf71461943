//! OpenStack, by the schema of terraform-provider-openstack 3.

mod read;
mod read_server;
mod write;

use super::kind::Kind;
use super::table::{METHODS, PROTOCOLS, Table, Vocabulary, attribute, choice, default, field, guard, handling, same};

const NETWORK: &str = "openstack_networking_network_v2";
const SUBNET: &str = "openstack_networking_subnet_v2";
const INTERFACE: &str = "openstack_networking_router_interface_v2";
const PORT: &str = "openstack_networking_port_v2";
const GROUP: &str = "openstack_networking_secgroup_v2";
const RULE: &str = "openstack_networking_secgroup_rule_v2";
const IMAGE: &str = "openstack_images_image_v2";
const SERVER: &str = "openstack_compute_instance_v2";

const VOLUME: &str = "openstack_blockstorage_volume_v3";
const ATTACHMENT: &str = "openstack_compute_volume_attach_v2";

/// Only older providers have it.
pub const NOVA_ASSOCIATION: &str = "openstack_compute_floatingip_associate_v2";

const PROVIDER_ONLY: &str = "it only tells the old provider how to work";

pub static VOCABULARY: Vocabulary = Vocabulary {
    title: "OpenStack",
    provider: "openstack",
    common: &[
        default("admin_state_up", "true"),
        handling("timeouts", PROVIDER_ONLY),
        handling("vendor_options", PROVIDER_ONLY),
    ],
    tables: &[
        Table::new(Kind::Router, "openstack_networking_router_v2", &[same("name"), same("description")])
            .read(read::router)
            .write(write::router),
        Table::new(
            Kind::Subnet,
            SUBNET,
            &[
                same("name"),
                same("description"),
                same("cidr"),
                field("gateway_ip", "gateway"),
                field("dns_nameservers", "dns"),
                field("enable_dhcp", "dhcp"),
                attribute("id", "subnet_id"),
                attribute("network_id", "network_id"),
                default("no_gateway", "false"),
            ],
        )
        .read(read::subnet)
        .write(write::subnet),
        Table::new(
            Kind::Subnet,
            NETWORK,
            &[default("shared", "false"), default("external", "false"), default("port_security_enabled", "true")],
        )
        .read(read::network),
        Table::new(Kind::Subnet, INTERFACE, &[handling("force_destroy", PROVIDER_ONLY)]).read(read::interface),
        Table::new(
            Kind::Port,
            PORT,
            &[
                same("name"),
                attribute("network_id", "network_id"),
                attribute("mac_address", "mac"),
                default("port_security_enabled", "true"),
            ],
        )
        .read(read_server::port)
        .write(write::port),
        Table::new(Kind::VirtualAddress, PORT, &[same("name"), same("network_id"), attribute("mac_address", "mac")])
            .write(write::virtual_address),
        Table::new(Kind::Firewall, GROUP, &[same("name"), same("description"), default("stateful", "true")])
            .read(read::group)
            .write(write::group),
        Table::new(
            Kind::Rule,
            RULE,
            &[
                field("security_group_id", "firewall"),
                same("description"),
                same("direction"),
                same("ethertype"),
                same("protocol"),
                field("port_range_min", "from_port"),
                field("port_range_max", "to_port"),
                field("remote_ip_prefix", "cidr"),
                field("remote_group_id", "peer"),
            ],
        ),
        Table::new(
            Kind::Key,
            "openstack_compute_keypair_v2",
            &[same("name"), same("public_key"), attribute("fingerprint", "fingerprint")],
        ),
        Table::new(Kind::ServerGroup, "openstack_compute_servergroup_v2", &[same("name"), same("policies")]),
        Table::new(
            Kind::Server,
            SERVER,
            &[
                same("name"),
                same("image_id"),
                same("image_name"),
                field("flavor_name", "flavor"),
                field("availability_zone", "zone"),
                field("key_pair", "key"),
                field("admin_pass", "password"),
                same("metadata"),
                same("user_data"),
                same("stop_before_destroy"),
                attribute("access_ip_v4", "address"),
                attribute("access_ip_v6", "address_v6"),
                default("config_drive", "false"),
                default("power_state", "active"),
                handling("force_delete", PROVIDER_ONLY),
            ],
        )
        .read(read_server::server)
        .write(write::server),
        Table::new(
            Kind::Volume,
            VOLUME,
            &[
                same("name"),
                same("description"),
                same("size"),
                same("volume_type"),
                field("availability_zone", "zone"),
                same("image_id"),
                field("snapshot_id", "snapshot"),
                default("enable_online_resize", "true"),
            ],
        ),
        Table::new(
            Kind::Attachment,
            ATTACHMENT,
            &[field("instance_id", "server"), field("volume_id", "volume"), same("device")],
        ),
        Table::new(
            Kind::Address,
            "openstack_networking_floatingip_v2",
            &[same("description"), attribute("address", "address")],
        )
        .read(read::floating_ip)
        .write(write::floating_ip),
        Table::new(
            Kind::Binding,
            "openstack_networking_floatingip_associate_v2",
            &[field("floating_ip", "address"), field("port_id", "port"), attribute("fixed_ip", "private_address")],
        )
        .write(write::binding),
        Table::new(Kind::Binding, NOVA_ASSOCIATION, &[field("floating_ip", "address")]).read(read_server::association),
        Table::new(
            Kind::Balancer,
            "openstack_lb_loadbalancer_v2",
            &[
                same("name"),
                same("description"),
                field("vip_subnet_id", "subnet_id"),
                field("vip_address", "address"),
                attribute("vip_port_id", "port"),
                guard("security_group_ids"),
            ],
        )
        .read(read::balancer)
        .write(write::balancer),
        Table::new(
            Kind::Listener,
            "openstack_lb_listener_v2",
            &[
                same("name"),
                same("description"),
                field("loadbalancer_id", "balancer"),
                choice("protocol", "protocol", PROTOCOLS),
                same("protocol_port"),
                field("default_pool_id", "pool"),
                default("connection_limit", "-1"),
                guard("allowed_cidrs"),
                guard("default_tls_container_ref"),
                guard("client_ca_tls_container_ref"),
            ],
        ),
        Table::new(
            Kind::Pool,
            "openstack_lb_pool_v2",
            &[
                same("name"),
                same("description"),
                field("listener_id", "listener"),
                field("loadbalancer_id", "balancer"),
                choice("protocol", "protocol", PROTOCOLS),
                choice("lb_method", "method", METHODS),
                same("persistence"),
                guard("tls_enabled"),
            ],
        ),
        Table::new(
            Kind::Member,
            "openstack_lb_member_v2",
            &[
                same("name"),
                field("pool_id", "pool"),
                same("address"),
                same("protocol_port"),
                same("subnet_id"),
                same("weight"),
            ],
        ),
        Table::new(
            Kind::Monitor,
            "openstack_lb_monitor_v2",
            &[
                same("name"),
                field("pool_id", "pool"),
                choice("type", "protocol", &[("TCP", "TCP"), ("HTTP", "HTTP"), ("UDP-CONNECT", "UDP")]),
                same("delay"),
                same("timeout"),
                same("max_retries"),
                same("url_path"),
                same("http_method"),
                same("expected_codes"),
            ],
        ),
        Table::lookup(
            Kind::Subnet,
            SUBNET,
            &[
                same("name"),
                same("subnet_id"),
                same("network_id"),
                same("cidr"),
                attribute("id", "subnet_id"),
                attribute("gateway_ip", "gateway"),
            ],
        ),
        Table::lookup(Kind::Subnet, NETWORK, &[same("name"), same("network_id"), attribute("id", "network_id")]),
        Table::lookup(Kind::Router, "openstack_networking_router_v2", &[same("name"), field("router_id", "router")]),
        Table::lookup(
            Kind::Firewall,
            GROUP,
            &[field("name", "firewall_name"), field("secgroup_id", "firewall"), default("tenant_id", "")],
        )
        .read(read::existing_group),
        Table::lookup(
            Kind::Port,
            PORT,
            &[same("device_id"), same("network_id"), same("mac_address"), same("fixed_ip")],
        )
        .read(read_server::existing_port),
        Table::lookup(Kind::Image, IMAGE, &[field("name", "image_name"), same("most_recent")]),
    ],
};
