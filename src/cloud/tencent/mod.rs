//! Tencent Cloud as a source, in the vocabulary of terraform-provider-tencentcloud. No schema of it checks this table.

mod balancer;
mod rules;

use super::draft::{Draft, FIRST_NETWORK, FIRST_PORT, SUBNET_ID, take};
use super::kind::Kind;
use super::table::{
    BILLING, PROTOCOLS, REGIONAL, Table, Vocabulary, attribute, choice, default, field, guard, handling, same,
};
use super::{firewall, view};
use crate::model::Expr;

const SERVER: &str = "tencentcloud_instance";
const KEY: &str = "tencentcloud_key_pair";
const EIP: &str = "tencentcloud_eip";

const AGENTS: &str = "it is about Tencent's own agents";

pub static VOCABULARY: Vocabulary = Vocabulary {
    title: "Tencent Cloud",
    provider: "tencentcloud",
    common: &[
        handling("project_id", "the result is built in the project that deploys it"),
        handling("force_delete", "it only tells the old provider how to work"),
        handling("internet_charge_type", BILLING),
    ],
    tables: &[
        Table::new(
            Kind::Router,
            "tencentcloud_vpc",
            &[same("name"), field("cidr_block", "cidr"), same("tags"), default("is_multicast", "false")],
        ),
        Table::new(
            Kind::Subnet,
            "tencentcloud_subnet",
            &[
                same("name"),
                field("vpc_id", "router"),
                field("cidr_block", "cidr"),
                same("tags"),
                attribute("id", "network_id"),
                attribute(SUBNET_ID, "subnet_id"),
                default("is_multicast", "false"),
                handling("availability_zone", REGIONAL),
                guard("route_table_id"),
            ],
        ),
        Table::new(Kind::Firewall, "tencentcloud_security_group", &[same("name"), same("description"), same("tags")]),
        Table::new(Kind::Rule, "tencentcloud_security_group_rule_set", &[]).read(rules::set),
        Table::new(Kind::Rule, "tencentcloud_security_group_lite_rule", &[]).read(rules::lite),
        Table::new(Kind::Rule, "tencentcloud_security_group_rule", &[]).read(rules::single),
        Table::new(Kind::Key, KEY, &[field("key_name", "name"), same("public_key")]),
        Table::new(
            Kind::Server,
            SERVER,
            &[
                field("instance_name", "name"),
                same("image_id"),
                field("instance_type", "flavor"),
                field("availability_zone", "zone"),
                same("password"),
                field("system_disk_size", "root_size"),
                field("system_disk_type", "root_volume_type"),
                field("user_data_raw", "user_data"),
                same("user_data"),
                same("tags"),
                default("running_flag", "true"),
                handling("instance_charge_type", BILLING),
                handling("disable_security_service", AGENTS),
                handling("disable_monitor_service", AGENTS),
                handling("disable_automation_service", AGENTS),
            ],
        )
        .read(server),
        Table::new(
            Kind::Volume,
            "tencentcloud_cbs_storage",
            &[
                field("storage_name", "name"),
                field("storage_size", "size"),
                field("storage_type", "volume_type"),
                field("availability_zone", "zone"),
                field("snapshot_id", "snapshot"),
                same("tags"),
                handling("charge_type", BILLING),
                guard("encrypt"),
            ],
        ),
        Table::new(
            Kind::Attachment,
            "tencentcloud_cbs_storage_attachment",
            &[field("instance_id", "server"), field("storage_id", "volume")],
        ),
        Table::new(
            Kind::Address,
            EIP,
            &[
                field("name", "description"),
                field("internet_max_bandwidth_out", "bandwidth"),
                same("tags"),
                attribute("public_ip", "address"),
                default("type", "EIP"),
            ],
        ),
        Table::new(Kind::Binding, "tencentcloud_eip_association", &[]).read(binding),
        Table::new(
            Kind::Balancer,
            "tencentcloud_clb_instance",
            &[field("clb_name", "name"), same("tags"), guard("security_groups")],
        )
        .read(balancer::instance),
        Table::new(
            Kind::Listener,
            balancer::LISTENER,
            &[
                field("listener_name", "name"),
                field("clb_id", "balancer"),
                choice("protocol", "protocol", PROTOCOLS),
                field("port", "protocol_port"),
                attribute("listener_id", "id"),
            ],
        )
        .read(balancer::listener),
        Table::new(Kind::Member, "tencentcloud_clb_attachment", &[]).read(balancer::attachment),
    ],
};

fn server(draft: &mut Draft) {
    draft.fill("name", |draft| Expr::text(draft.label()));
    // The subnet tells the VPC.
    draft.take("vpc_id");
    let (network, address) = (draft.take("subnet_id"), draft.take("private_ip"));
    draft.set_only_interface(network, address);
    draft.export("subnet_id", draft.exports.get(FIRST_NETWORK));
    draft.export("private_ip", draft.own().attribute("address"));

    let listed = draft.take("orderly_security_groups").or_else(|| draft.take("security_groups"));
    let groups = firewall::or_default(draft, listed);
    draft.set("firewalls", groups);
    let keys = draft.take("key_ids").or_else(|| draft.take("key_name").map(|id| Expr::list([id])));
    draft.set_key(keys, KEY, "key_name");

    for mut disk in draft.take_blocks("data_disks") {
        if let Some(encrypts) = take(&mut disk, "encrypt").filter(|encrypts| encrypts.as_bool() != Some(false)) {
            draft.refuse_to_drop("encrypt", encrypts.span);
        }
        let deletes = take(&mut disk, "delete_with_instance").unwrap_or(Expr::bool(true));
        let (size, ty) = (take(&mut disk, "data_disk_size"), take(&mut disk, "data_disk_type"));
        draft
            .main
            .body
            .add_block("disk", view::body([("size", size), ("volume_type", ty), ("is_deleted", Some(deletes))]));
        draft.drop_rest(disk);
    }

    let bandwidth = draft.take("internet_max_bandwidth_out");
    match draft.take("allocate_public_ip").map(|wanted| (wanted.as_bool(), wanted.span)) {
        None | Some((Some(false), _)) => {}
        Some((Some(true), _)) => {
            let public = draft
                .add_public_address(view::nic_field(&draft.own(), 0, "port"), view::body([("bandwidth", bandwidth)]));
            draft.export("public_ip", public.attribute("address"));
        }
        Some((None, span)) => draft.lose(
            span,
            "whether this server has a public address is computed",
            "use `tencentcloud_eip` with a `count`",
        ),
    }
}

fn binding(draft: &mut Draft) {
    let (eip, server) =
        (draft.take("eip_id").unwrap_or_else(Expr::null), draft.take("instance_id").unwrap_or_else(Expr::null));
    match (view::owner(&eip, EIP), view::owner(&server, SERVER)) {
        (Some(eip), Some(server)) => {
            draft.set("address", eip.attribute("public_ip"));
            draft.set("port", server.attribute(FIRST_PORT));
        }
        _ => draft.out_of_view(&server, "a public address and a server"),
    }
}
