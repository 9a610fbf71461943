//! Scalable File Service.

use super::*;

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        NAME,
        DESCRIPTION,
        optional("size", "size").default(Integer(1)),
        ZONE,
        needed("vpcId", "access_to"),
        optional("accessLevel", "access_level").default(Text("rw")),
    ],
    attributes: &[
        Attribute::ID,
        Attribute::new("ShareAccessId", "share_access_id"),
        Attribute::new("export_location", "export_location"),
        Attribute::new("export_locations", "export_location"),
    ],
    note: Some("Huawei no longer sells this kind of file system, and SFS Turbo is not the same"),
    ..Mapping::new("SFS.FileSystem", "huaweicloud_sfs_file_system")
}];
