//! Glance's images. The retired `OS::Glance::Image` pointed at data that Glance did not copy, which the provider cannot.

use super::objects::IMAGE;
use crate::catalog::{Absent, Constant, Mapping, Property as P};

pub const IMAGE_ACCESS: &str = "openstack_images_image_access_v2";

/// The properties that are mere entries of the provider's `properties`.
pub const DESCRIPTIVE: [&str; 5] = ["architecture", "os_distro", "os_version", "kernel_id", "ramdisk_id"];

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        P::same("name").when_absent(Absent::RequiredName),
        P::renamed("id", "image_id"),
        P::renamed("location", "image_source_url"),
        P::same("container_format"),
        P::same("disk_format"),
        P::renamed("min_disk", "min_disk_gb"),
        P::renamed("min_ram", "min_ram_mb"),
        P::same("protected"),
        P::same("visibility"),
        P::same("tags"),
        P::structural("architecture"),
        P::structural("os_distro"),
        P::structural("os_version"),
        P::structural("kernel_id"),
        P::structural("ramdisk_id"),
        P::structural("extra_properties"),
        P::structural("members"),
    ],
    // Otherwise the image would pass through the machine that runs Terraform.
    fixed: &[("web_download", Constant::Bool(true))],
    ..Mapping::new("OS::Glance::WebImage", IMAGE.resource)
}];
