//! Identity and Access Management.

use super::*;

const ROLE: &[Property] = &[needed("roleId", "role_id"), needed("projectId", "project_id")];

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        needed("name", "name"),
        DESCRIPTION,
        resources("roles", "huaweicloud_identity_group_role_assignment", "group_id", ROLE),
    ],
    ..Mapping::new("IAM.UserGroup", "huaweicloud_identity_group")
}];
