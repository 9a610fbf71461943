//! The objects that several services refer to.

use crate::catalog::{IdForm, Object};

pub const NETWORK: Object = Object::new("network", "openstack_networking_network_v2").found_by("network_id");
pub const SUBNET: Object = Object::new("subnet", "openstack_networking_subnet_v2").found_by("subnet_id");
pub const PORT: Object = Object::new("port", "openstack_networking_port_v2").found_by("port_id");
pub const ROUTER: Object = Object::new("router", "openstack_networking_router_v2").found_by("router_id");
pub const SECURITY_GROUP: Object =
    Object::new("security group", "openstack_networking_secgroup_v2").found_by("secgroup_id");
pub const QOS_POLICY: Object = Object::new("QoS policy", "openstack_networking_qos_policy_v2");
pub const SUBNET_POOL: Object = Object::new("subnet pool", "openstack_networking_subnetpool_v2");
pub const SEGMENT: Object = Object::new("segment", "openstack_networking_segment_v2").found_by("segment_id");
pub const IMAGE: Object = Object::new("image", "openstack_images_image_v2");
pub const FLAVOR: Object =
    Object::new("flavor", "openstack_compute_flavor_v2").found_by("flavor_id").with_ids(IdForm::UuidOrDigits);
pub const PROJECT: Object = Object::new("project", "openstack_identity_project_v3").with_ids(IdForm::Hex);
pub const USER: Object = Object::new("user", "openstack_identity_user_v3").with_ids(IdForm::Hex);

/// The kinds whose data source takes an id and has the resource's text attributes.
pub const READABLE: [&Object; 6] =
    [&Object::new("server", super::nova::SERVER).found_by("id"), &NETWORK, &SUBNET, &PORT, &ROUTER, &SECURITY_GROUP];
