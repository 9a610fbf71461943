//! The types that need a newer OpenStack provider than 1.31. The releases are from the provider's changelog.

use crate::model::Mode;

const RELEASES: [(Mode, &str, &str); 10] = [
    (Mode::Data, "openstack_lb_flavor_v2", "2.0"),
    (Mode::Data, "openstack_lb_flavorprofile_v2", "3.2"),
    (Mode::Data, "openstack_lb_listener_v2", "3.4"),
    (Mode::Data, "openstack_lb_loadbalancer_v2", "3.4"),
    (Mode::Data, "openstack_lb_pool_v2", "3.4"),
    // Older releases confuse a quota of 0 with one that is left out.
    (Mode::Managed, "openstack_blockstorage_quotaset_v3", "3.2"),
    (Mode::Managed, "openstack_compute_quotaset_v2", "3.2"),
    (Mode::Managed, "openstack_lb_quota_v2", "3.2"),
    (Mode::Managed, "openstack_networking_quota_v2", "3.2"),
    // Older releases refuse the empty `volume_type` that newer ones need.
    (Mode::Managed, "openstack_db_instance_v1", "3.2"),
];

pub fn least_release(mode: Mode, type_name: &str) -> Option<&'static str> {
    RELEASES.iter().find(|row| (row.0, row.1) == (mode, type_name)).map(|row| row.2)
}
