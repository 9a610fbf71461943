//! Document Database Service.

use super::*;

pub const TYPES: &[Mapping] = &[Mapping {
    properties: &[
        GENERATED_NAME,
        needed("mode", "mode"),
        ZONE,
        VPC,
        SUBNET,
        SECURITY_GROUP,
        needed("dbRootPassword", "password"),
        needed("dataStore.dbtype", "datastore.type"),
        needed("dataStore.version", "datastore.version"),
        optional("dataStore.storageEngine", "datastore.storage_engine"),
        needed("flavor.nodeOneset.nodeType", "flavor.type"),
        needed("flavor.nodeOneset.num", "flavor.num"),
        needed("flavor.nodeOneset.specCode", "flavor.spec_code"),
        optional("flavor.nodeOneset.storage", "flavor.storage"),
        optional("flavor.nodeOneset.size", "flavor.size"),
        needed("backupStrategy.startTime", "backup_strategy.start_time")
            .converted(Conversion::Until("backupStrategy.endTime"))
            .with("backupStrategy"),
        implied("backupStrategy.endTime"),
        needed("backupStrategy.keepDays", "backup_strategy.keep_days").with("backupStrategy"),
    ],
    ..Mapping::new("DDS.CommunityReplicaSetOrSingle", "huaweicloud_dds_instance")
}];
