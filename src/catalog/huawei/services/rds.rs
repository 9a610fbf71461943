//! Relational Database Service.

use super::*;

const FLAVOR: Property = needed("flavor", "flavor");
const PARAMETERS: Property = optional("paramsGroupId", "param_group_id");
const VERSION: Property = needed("dataStore.version", "db.version");
const PASSWORD: Property = needed("dbRootPassword", "db.password");
const PORT: Property = handling("dbPort", "AOS documents that it has no effect, and in Terraform it would have one");
const WINDOW: Property = optional("backupStrategy.startTime", "backup_strategy.start_time")
    .converted(Conversion::Until("backupStrategy.endTime"));
const KEEP_DAYS: Property = optional("backupStrategy.keepDays", "backup_strategy.keep_days");
const INSTANCE: Property = needed("instanceId", "instance_id");

/// The provider sets no collation, so a database has its character set's own.
const COLLATIONS: &[crate::catalog::Constant] = &[Text("utf8_general_ci")];

const DATABASE: &[Property] = &[
    needed("name", "name"),
    optional("characterSet", "character_set").default(Text("utf8")),
    only("collate", COLLATIONS),
];

const ATTRIBUTES: &[Attribute] = &[
    Attribute::ID,
    Attribute::NAME,
    Attribute::new("refIP", "private_ips.0"),
    Attribute::new("refPort", "db.0.port"),
    Attribute::new("chargeMode", "charging_mode"),
];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            GENERATED_NAME,
            FLAVOR,
            VPC,
            SUBNET,
            SECURITY_GROUP,
            PARAMETERS,
            structural("availabilityZone"),
            structural("slaveAvailabilityZone"),
            structural("HA.enable"),
            structural("HA.replicationMode"),
            only("dataStore.dbtype", &[Text("MySQL")]),
            VERSION,
            PASSWORD,
            PORT,
            needed("volume.volumetype", "volume.type"),
            needed("volume.size", "volume.size"),
            WINDOW.when_absent(Absent::Asked).with("backupStrategy"),
            implied("backupStrategy.endTime"),
            KEEP_DAYS,
            resources("dataBase", "huaweicloud_rds_mysql_database", "instance_id", DATABASE),
            resources(
                "dbUser",
                "huaweicloud_rds_mysql_account",
                "instance_id",
                &[needed("name", "name"), needed("userPassword", "password")],
            )
            .noted("the user gets no rights to a database; whether AOS grants any is not documented"),
        ],
        fixed: &[("db.type", Text("MySQL"))],
        attributes: ATTRIBUTES,
        ..Mapping::new("RDS.MySQL", "huaweicloud_rds_instance")
    },
    Mapping {
        properties: &[
            GENERATED_NAME,
            FLAVOR,
            VPC,
            SUBNET,
            SECURITY_GROUP,
            PARAMETERS,
            structural("availabilityZone"),
            structural("slaveAvailabilityZone"),
            structural("HA.enable"),
            structural("HA.replicationMode"),
            only("dataStore.dbtype", &[Text("PostgreSQL")]),
            VERSION,
            PASSWORD,
            PORT,
            optional("volume.volumetype", "volume.type").default(Text("COMMON")),
            optional("volume.size", "volume.size").default(Integer(100)),
            WINDOW.default(Text("01:00")),
            implied("backupStrategy.endTime").default(Text("02:00")),
            KEEP_DAYS.default(Integer(0)),
        ],
        fixed: &[("db.type", Text("PostgreSQL"))],
        attributes: ATTRIBUTES,
        ..Mapping::new("RDS.PostgreSQL", "huaweicloud_rds_instance")
    },
    Mapping {
        properties: &[
            INSTANCE,
            needed("dataBase.name", "name"),
            needed("dataBase.characterSet", "character_set"),
            only("dataBase.collate", COLLATIONS),
        ],
        attributes: &[Attribute::NAME],
        ..Mapping::new("RDS.MySQL.DataBase", "huaweicloud_rds_mysql_database")
    },
    Mapping {
        properties: &[
            INSTANCE,
            needed("dbUser.name", "name"),
            needed("dbUser.userPassword", "password"),
            structural("dbUser.userDatabase")
                .noted("the user may read and write each database; what AOS grants is not documented"),
        ],
        attributes: &[Attribute::NAME],
        ..Mapping::new("RDS.MySQL.User", "huaweicloud_rds_mysql_account")
    },
];
