//! Shared load balancers.

use super::*;

const NEUTRON_ID: Conversion = Conversion::Subnet(SubnetId::Neutron);

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            NAME,
            DESCRIPTION,
            needed("subnetId", "vip_subnet_id").converted(NEUTRON_ID),
            optional("vipAddress", "vip_address"),
            structural("publicIpId"),
        ],
        attributes: &[
            Attribute::ID,
            Attribute::NAME,
            Attribute::new("vip_address", "vip_address"),
            Attribute::new("vip_port_id", "vip_port_id"),
        ],
        ..Mapping::new("ULB.LoadBalancer", "huaweicloud_lb_loadbalancer")
    },
    Mapping {
        properties: &[
            NAME,
            DESCRIPTION,
            needed("loadBalancerId", "loadbalancer_id"),
            needed("protocol", "protocol"),
            needed("port", "protocol_port"),
            // The provider takes `connection_limit`, and does not send it.
            only("connectionLimit", &[Integer(-1)]),
        ],
        ..Mapping::new("ULB.Listener", "huaweicloud_lb_listener")
    },
    Mapping {
        properties: &[
            NAME,
            needed("listenerId", "listener_id"),
            needed("protocol", "protocol"),
            optional("lbAlgorithm", "lb_method").default(Text("ROUND_ROBIN")),
            optional("sessionPersistence.type", "persistence.type")
                .default(Text("SOURCE_IP"))
                .with("sessionPersistence"),
            optional("sessionPersistence.cookieName", "persistence.cookie_name"),
        ],
        attributes: &[Attribute::ID],
        ..Mapping::new("ULB.Pool", "huaweicloud_lb_pool")
    },
    Mapping {
        properties: &[
            needed("poolId", "pool_id"),
            needed("subnetId", "subnet_id").converted(NEUTRON_ID),
            needed("port", "protocol_port"),
            optional("weight", "weight"),
            structural("address"),
            structural("serverId"),
        ],
        attributes: &[Attribute::ID, Attribute::new("poolId", "pool_id")],
        ..Mapping::new("ULB.Member", "huaweicloud_lb_member")
    },
    Mapping {
        properties: &[
            NAME,
            needed("poolId", "pool_id"),
            needed("type", "type"),
            optional("delay", "delay").default(Integer(5)),
            optional("timeout", "timeout").default(Integer(10)),
            optional("maxRetries", "max_retries").default(Integer(3)),
            optional("monitorPort", "port"),
            optional("urlPath", "url_path"),
            optional("httpMethod", "http_method"),
            optional("expectedCode", "expected_codes"),
        ],
        note: Some(
            "the values pass as they are, though the provider documents only TCP and HTTP checks, and a timeout \
             below the delay, both from 1 to 50",
        ),
        ..Mapping::new("ULB.Healthmonitor", "huaweicloud_lb_monitor")
    },
];
