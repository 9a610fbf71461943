//! Octavia's load balancers, which took the place of Neutron's LBaaS v2 and kept its properties.

use super::objects::{PROJECT, SUBNET};
use crate::catalog::{Absent, Attribute as A, Constant, Conversion, Form, Mapping, Object, Property as P};

pub const LOAD_BALANCER: Object =
    Object::new("load balancer", "openstack_lb_loadbalancer_v2").found_by("loadbalancer_id");
pub const LISTENER: Object = Object::new("listener", "openstack_lb_listener_v2").found_by("listener_id");
pub const POOL: Object = Object::new("pool", "openstack_lb_pool_v2").found_by("pool_id");
pub const L7_POLICY: Object = Object::new("L7 policy", "openstack_lb_l7policy_v2").without_data_source();
pub const FLAVOR: Object = Object::new("load balancer flavor", "openstack_lb_flavor_v2").found_by("flavor_id");
pub const FLAVOR_PROFILE: Object =
    Object::new("flavor profile", "openstack_lb_flavorprofile_v2").found_by("flavorprofile_id");

pub const TYPES: &[Mapping] = &[
    Mapping {
        retired: &["OS::Neutron::LBaaS::LoadBalancer"],
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("vip_subnet", "vip_subnet_id", &SUBNET),
            P::same("vip_address"),
            P::id("flavor", "flavor_id", &FLAVOR),
            P::renamed("provider", "loadbalancer_provider").converted(Conversion::UnlessEmpty),
            P::unless_empty("availability_zone"),
            P::same("admin_state_up"),
            P::same("tenant_id"),
        ],
        attributes: &[
            A::text("vip_address"),
            A::new("vip_port_id", Form::Id),
            A::new("vip_subnet_id", Form::Id),
            A::new("flavor_id", Form::OptionalText),
        ],
        ..Mapping::new("OS::Octavia::LoadBalancer", LOAD_BALANCER.resource)
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::Listener"],
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("loadbalancer", "loadbalancer_id", &LOAD_BALANCER),
            P::same("protocol"),
            P::same("protocol_port"),
            P::id("default_pool", "default_pool_id", &POOL),
            P::same("connection_limit"),
            P::same("allowed_cidrs"),
            P::same("default_tls_container_ref"),
            P::same("sni_container_refs"),
            P::same("admin_state_up"),
            P::same("tenant_id"),
        ],
        attributes: &[A::structural("loadbalancers"), A::structural("default_pool_id")],
        ..Mapping::new("OS::Octavia::Listener", LISTENER.resource)
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::Pool"],
        properties: &[
            P::NAME,
            P::same("description"),
            P::structural("listener"),
            P::structural("loadbalancer"),
            P::same("protocol"),
            P::renamed("lb_algorithm", "lb_method"),
            P::same("tls_enabled"),
            P::same("admin_state_up"),
            P::blocks("session_persistence", "persistence", &[P::same("type"), P::unless_empty("cookie_name")]),
        ],
        ..Mapping::new("OS::Octavia::Pool", POOL.resource)
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::PoolMember"],
        properties: &[
            P::id("pool", "pool_id", &POOL),
            P::same("address"),
            P::same("protocol_port"),
            P::id("subnet", "subnet_id", &SUBNET),
            P::same("weight"),
            P::same("monitor_address"),
            P::same("monitor_port"),
            P::same("admin_state_up"),
            P::same("tags"),
        ],
        ..Mapping::new("OS::Octavia::PoolMember", "openstack_lb_member_v2")
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::HealthMonitor"],
        properties: &[
            P::id("pool", "pool_id", &POOL),
            P::same("type"),
            P::same("delay"),
            P::same("timeout"),
            P::same("max_retries"),
            P::same("http_method"),
            P::same("url_path"),
            P::same("expected_codes"),
            P::same("admin_state_up"),
            P::same("tenant_id"),
        ],
        attributes: &[A::structural("pools")],
        ..Mapping::new("OS::Octavia::HealthMonitor", "openstack_lb_monitor_v2")
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::L7Policy"],
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("listener", "listener_id", &LISTENER),
            P::same("action"),
            P::same("position"),
            P::id("redirect_pool", "redirect_pool_id", &POOL),
            P::unless_empty("redirect_url"),
            P::same("admin_state_up"),
        ],
        ..Mapping::new("OS::Octavia::L7Policy", L7_POLICY.resource)
    },
    Mapping {
        retired: &["OS::Neutron::LBaaS::L7Rule"],
        properties: &[
            P::id("l7policy", "l7policy_id", &L7_POLICY),
            P::same("type"),
            P::same("compare_type"),
            P::same("key"),
            P::same("value"),
            P::same("invert"),
            P::same("admin_state_up"),
        ],
        ..Mapping::new("OS::Octavia::L7Rule", "openstack_lb_l7rule_v2")
    },
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::id("flavor_profile", "flavor_profile_id", &FLAVOR_PROFILE),
            P::same("enabled").default(Constant::Bool(true)),
        ],
        attributes: &[A::new("flavor_profile_id", Form::Id)],
        ..Mapping::new("OS::Octavia::Flavor", FLAVOR.resource)
    },
    Mapping {
        properties: &[P::NAME, P::same("provider_name").when_absent(Absent::Loss), P::same("flavor_data")],
        ..Mapping::new("OS::Octavia::FlavorProfile", FLAVOR_PROFILE.resource)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[
            P::renamed("project", "project_id").converted(Conversion::Identity(&PROJECT)),
            P::same("loadbalancer"),
            P::same("listener"),
            P::same("pool"),
            P::same("member"),
            P::renamed("healthmonitor", "health_monitor"),
        ],
        ..Mapping::new("OS::Octavia::Quota", "openstack_lb_quota_v2")
    },
];
