//! Elastic Volume Service.

use super::*;

const VOLUME_TYPE: Property = needed("volumeType", "volume_type");
const BACKUP: Property = optional("backupId", "backup_id");
const SNAPSHOT: Property = optional("snapshotId", "snapshot_id");
const PASSTHROUGH: Property = optional("passthrough", "device_type")
    .converted(Conversion::Values(&[("true", Text("SCSI")), ("false", Text("VBD"))]));
const ATTRIBUTES: &[Attribute] = &[Attribute::ID, Attribute::NAME, Attribute::list("volumeIDs", "id")];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            NAME,
            DESCRIPTION,
            ZONE,
            VOLUME_TYPE,
            needed("size", "size").without("backupId"),
            optional("image", "image_id"),
            BACKUP,
            SNAPSHOT,
            PASSTHROUGH,
        ],
        attributes: ATTRIBUTES,
        ..Mapping::new("EVS.NonSharedVolume", "huaweicloud_evs_volume")
    },
    Mapping {
        properties: &[
            NAME,
            DESCRIPTION,
            ZONE,
            VOLUME_TYPE,
            optional("size", "size").default(Integer(40)),
            BACKUP,
            SNAPSHOT,
            PASSTHROUGH,
        ],
        fixed: &[("multiattach", Bool(true))],
        attributes: ATTRIBUTES,
        ..Mapping::new("EVS.SharedVolume", "huaweicloud_evs_volume")
    },
];
