//! Huawei Cloud, by the schema, documentation and source of terraform-provider-huaweicloud 1.97.

mod read;
mod write;

use super::kind::Kind;
use super::table::{
    BILLING, METHODS, PROTOCOLS, REGIONAL, Table, Vocabulary, attribute, choice, default, field, guard, handling, same,
};

const RULE: &str = "huaweicloud_networking_secgroup_rule";
const SERVER: &str = "huaweicloud_compute_instance";
const SERVER_BINDING: &str = "huaweicloud_compute_eip_associate";
const EIP: &str = "huaweicloud_vpc_eip";
const SUBNET: &str = "huaweicloud_vpc_subnet";

pub static VOCABULARY: Vocabulary = Vocabulary {
    title: "Huawei Cloud",
    provider: "huaweicloud",
    common: &[
        default("admin_state_up", "true"),
        handling("timeouts", "it only tells the old provider how to work"),
        handling("enterprise_project_id", "the result is built in the project that deploys it"),
        handling("charging_mode", BILLING),
        handling("period", BILLING),
        handling("period_unit", BILLING),
        handling("auto_renew", BILLING),
        handling("auto_pay", BILLING),
    ],
    tables: &[
        Table::new(Kind::Router, "huaweicloud_vpc", &[same("name"), same("description"), same("cidr"), same("tags")])
            .write(write::vpc),
        Table::new(
            Kind::Subnet,
            SUBNET,
            &[
                same("name"),
                same("description"),
                field("vpc_id", "router"),
                same("cidr"),
                field("gateway_ip", "gateway"),
                field("dns_list", "dns"),
                field("dhcp_enable", "dhcp"),
                same("tags"),
                attribute("id", "network_id"),
                attribute("ipv4_subnet_id", "subnet_id"),
                attribute("subnet_id", "subnet_id"),
                default("ipv6_enable", "false"),
                handling("availability_zone", REGIONAL),
            ],
        )
        .read(read::subnet)
        .write(write::subnet),
        Table::new(
            Kind::Port,
            "huaweicloud_vpc_network_interface",
            &[
                same("name"),
                field("subnet_id", "network_id"),
                field("fixed_ip_v4", "address"),
                field("security_group_ids", "firewalls"),
                attribute("mac_address", "mac"),
            ],
        )
        .read(read::groups),
        Table::new(
            Kind::VirtualAddress,
            "huaweicloud_networking_vip",
            &[
                same("name"),
                same("network_id"),
                field("ip_address", "address"),
                attribute("mac_address", "mac"),
                default("ip_version", "4"),
            ],
        ),
        Table::new(
            Kind::Firewall,
            "huaweicloud_networking_secgroup",
            &[same("name"), same("description"), same("tags")],
        )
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
        )
        .read(read::rule),
        Table::new(
            Kind::Key,
            "huaweicloud_kps_keypair",
            &[same("name"), same("public_key"), attribute("fingerprint", "fingerprint")],
        )
        .write(write::key),
        Table::new(Kind::Key, "huaweicloud_compute_keypair", &[same("name"), same("public_key")]),
        Table::new(Kind::ServerGroup, "huaweicloud_compute_servergroup", &[same("name"), same("policies")])
            .write(write::server_group),
        Table::new(
            Kind::Server,
            SERVER,
            &[
                same("name"),
                same("image_id"),
                same("image_name"),
                field("flavor_id", "flavor"),
                field("flavor_name", "flavor"),
                field("availability_zone", "zone"),
                field("key_pair", "key"),
                field("admin_pass", "password"),
                field("security_group_ids", "firewalls"),
                field("system_disk_size", "root_size"),
                field("system_disk_type", "root_volume_type"),
                same("metadata"),
                same("tags"),
                same("user_data"),
                same("stop_before_destroy"),
                attribute("access_ip_v4", "address"),
                attribute("access_ip_v6", "address_v6"),
                default("delete_eip_on_termination", "true"),
                guard("security_groups"),
                guard("system_disk_kms_key_id"),
            ],
        )
        .read(read::server)
        .write(write::server),
        Table::new(
            Kind::Volume,
            "huaweicloud_evs_volume",
            &[
                same("name"),
                same("description"),
                same("size"),
                same("volume_type"),
                field("availability_zone", "zone"),
                same("image_id"),
                field("snapshot_id", "snapshot"),
                same("tags"),
                default("multiattach", "false"),
                default("device_type", "VBD"),
                guard("kms_id"),
            ],
        )
        .write(write::volume),
        Table::new(
            Kind::Attachment,
            "huaweicloud_compute_volume_attach",
            &[field("instance_id", "server"), field("volume_id", "volume"), same("device")],
        ),
        Table::new(Kind::Address, EIP, &[same("description"), same("tags"), attribute("address", "address")])
            .read(read::eip)
            .write(write::eip),
        Table::new(
            Kind::Binding,
            "huaweicloud_vpc_eip_associate",
            &[field("public_ip", "address"), field("port_id", "port"), attribute("fixed_ip", "private_address")],
        )
        .read(read::binding)
        .write(write::binding),
        Table::new(Kind::Binding, SERVER_BINDING, &[field("public_ip", "address")]).read(read::server_binding),
        Table::new(
            Kind::Balancer,
            "huaweicloud_lb_loadbalancer",
            &[
                same("name"),
                same("description"),
                field("vip_subnet_id", "subnet_id"),
                field("vip_address", "address"),
                same("tags"),
                attribute("vip_port_id", "port"),
                guard("security_group_ids"),
            ],
        )
        .write(write::balancer),
        Table::new(
            Kind::Listener,
            "huaweicloud_lb_listener",
            &[
                same("name"),
                same("description"),
                field("loadbalancer_id", "balancer"),
                choice("protocol", "protocol", PROTOCOLS),
                same("protocol_port"),
                field("default_pool_id", "pool"),
                default("connection_limit", "-1"),
                guard("default_tls_container_ref"),
                guard("client_ca_tls_container_ref"),
            ],
        ),
        Table::new(
            Kind::Pool,
            "huaweicloud_lb_pool",
            &[
                same("name"),
                same("description"),
                field("listener_id", "listener"),
                field("loadbalancer_id", "balancer"),
                choice("protocol", "protocol", PROTOCOLS),
                choice("lb_method", "method", METHODS),
                same("persistence"),
            ],
        )
        .read(read::pool),
        Table::new(
            Kind::Member,
            "huaweicloud_lb_member",
            &[
                same("name"),
                field("pool_id", "pool"),
                same("address"),
                same("protocol_port"),
                same("subnet_id"),
                same("weight"),
            ],
        )
        .write(write::member),
        Table::new(
            Kind::Monitor,
            "huaweicloud_lb_monitor",
            &[
                same("name"),
                field("pool_id", "pool"),
                choice("type", "protocol", &[("TCP", "TCP"), ("HTTP", "HTTP"), ("UDP_CONNECT", "UDP")]),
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
                field("id", "network_id"),
                same("cidr"),
                attribute("ipv4_subnet_id", "subnet_id"),
                attribute("subnet_id", "subnet_id"),
                attribute("gateway_ip", "gateway"),
            ],
        )
        .write(write::existing_subnet),
        Table::lookup(Kind::Router, "huaweicloud_vpc", &[same("name"), field("id", "router")])
            .read(read::existing_vpc)
            .write(write::existing_vpc),
        Table::lookup(
            Kind::Firewall,
            "huaweicloud_networking_secgroup",
            &[field("name", "firewall_name"), field("secgroup_id", "firewall")],
        ),
        Table::lookup(Kind::Address, EIP, &[attribute("public_ip", "address")]).read(read::existing_eip),
        Table::lookup(Kind::Image, "huaweicloud_images_image", &[field("name", "image_name"), same("most_recent")]),
    ],
};
