//! Cinder's volumes, their types and their quotas.

use super::objects::{IMAGE, PROJECT};
use crate::catalog::{Attribute as A, Constant, Conversion, Form, Mapping, Object, Property as P};

pub const VOLUME_TYPE: Object =
    Object::new("volume type", "openstack_blockstorage_volume_type_v3").without_data_source();
pub const QOS_SPECS: Object = Object::new("QoS specification", "openstack_blockstorage_qos_v3").without_data_source();
pub const VOLUME: &str = "openstack_blockstorage_volume_v3";
pub const QOS_ASSOCIATION: &str = "openstack_blockstorage_qos_association_v3";
pub const VOLUME_TYPE_ACCESS: &str = "openstack_blockstorage_volume_type_access_v3";
pub const ATTACHMENT: &str = "openstack_compute_volume_attach_v2";

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            P::NAME,
            P::same("description"),
            P::structural("size"),
            // The provider reads the name back, so an id would show in every plan.
            P::same("volume_type").converted(Conversion::Name(&VOLUME_TYPE)),
            P::unless_empty("availability_zone"),
            P::id("image", "image_id", &IMAGE),
            P::unless_empty("snapshot_id"),
            P::renamed("source_volid", "source_vol_id").converted(Conversion::UnlessEmpty),
            P::unless_empty("backup_id"),
            P::same("metadata").converted(Conversion::TextValues),
            P::structural("scheduler_hints"),
            P::structural("read_only"),
            P::handling("multiattach", "Heat ignores it too, and the volume's type decides"),
        ],
        // Heat grows a volume while it is attached.
        fixed: &[("enable_online_resize", Constant::Bool(true))],
        attributes: &[
            A::text("display_name").from("name"),
            A::new("size", Form::NumberAsText),
            A::text("availability_zone"),
            A::text("volume_type"),
            A::new("metadata_values", Form::TextMap).from("metadata"),
            A::new("display_description", Form::OptionalText).from("description"),
            A::structural("snapshot_id"),
            A::structural("source_volid"),
        ],
        ..Mapping::new("OS::Cinder::Volume", VOLUME)
    },
    Mapping {
        // Nova gives an attachment the id of its volume.
        reference: A::new("id", Form::Id).from("volume_id"),
        properties: &[
            P::renamed("instance_uuid", "instance_id"),
            P::same("volume_id"),
            P::renamed("mountpoint", "device").converted(Conversion::UnlessEmpty),
        ],
        ..Mapping::new("OS::Cinder::VolumeAttachment", ATTACHMENT)
    },
    Mapping {
        properties: &[
            P::same("name"),
            P::same("description"),
            P::same("is_public").default(Constant::Bool(true)),
            P::renamed("metadata", "extra_specs").converted(Conversion::TextValues),
            P::structural("projects"),
        ],
        ..Mapping::new("OS::Cinder::VolumeType", VOLUME_TYPE.resource)
    },
    Mapping {
        properties: &[P::NAME, P::structural("specs")],
        ..Mapping::new("OS::Cinder::QoSSpecs", QOS_SPECS.resource)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[P::structural("qos_specs"), P::structural("volume_types")],
        ..Mapping::new("OS::Cinder::QoSAssociation", QOS_ASSOCIATION)
    },
    Mapping {
        reference: A::structural("id"),
        properties: &[
            P::renamed("project", "project_id").converted(Conversion::Identity(&PROJECT)),
            P::same("volumes"),
            P::same("snapshots"),
            P::same("gigabytes"),
            P::same("backups"),
            P::same("backup_gigabytes"),
        ],
        ..Mapping::new("OS::Cinder::Quota", "openstack_blockstorage_quotaset_v3")
    },
];
