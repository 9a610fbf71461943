//! Elastic Cloud Server.

use super::*;

const NIC: &[Property] = &[
    needed("subnetId", "uuid").converted(Conversion::Subnet(SubnetId::Network)),
    optional("ipAddress", "fixed_ip_v4"),
    optional("ipCheck", "source_dest_check").noted("`ipCheck` is read as the check of source and destination"),
    only("portSecurityEnabled", &[Bool(true)]),
];

const DATA_DISK: &[Property] = &[
    needed("volumeType", "type"),
    needed("size", "size"),
    optional("hw:passthrough", "pass_through"),
    only("multiAttach", &[Bool(false)]),
];

const MOUNT: &[Property] = &[needed("volumeId", "volume_id"), optional("mountPath", "device")];

pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            INSTANCES,
            GENERATED_NAME,
            needed("imageId", "image_id"),
            needed("flavor", "flavor_id"),
            optional("availabilityZone", "availability_zone"),
            optional("sshKeyName", "key_pair"),
            optional("securityGroups", "security_group_ids").converted(Conversion::Field("id")),
            needed("rootVolume.volumeType", "system_disk_type"),
            optional("rootVolume.size", "system_disk_size"),
            optional("publicIP.id", "eip_id"),
            needed("publicIP.eip.ipType", "eip_type").with("publicIP.eip"),
            optional("userData", "user_data"),
            implied("vpcId"),
            blocks("nics", "network", NIC).when_absent(Absent::Asked),
            blocks("dataVolumes", "data_disks", DATA_DISK)
                .noted("Terraform keeps data disks when it destroys their server; whether AOS does is not documented"),
            needed("publicIP.eip.bandwidth.shareType", "bandwidth.share_type").with("publicIP.eip"),
            optional("publicIP.eip.bandwidth.id", "bandwidth.id"),
            needed("publicIP.eip.bandwidth.size", "bandwidth.size")
                .with("publicIP.eip")
                .without("publicIP.eip.bandwidth.id"),
            optional("publicIP.eip.bandwidth.chargeMode", "bandwidth.charge_mode"),
            handling("publicIP.eip.bandwidth.name", "the cloud names the bandwidth of a server's own address"),
            optional("serverGroupId", "scheduler_hints.group"),
            resources("mountedVolumes", "huaweicloud_compute_volume_attach", "instance_id", MOUNT),
        ],
        attributes: &[
            Attribute::ID,
            Attribute::NAME,
            Attribute::list("publicIps", "public_ip"),
            Attribute::list("privateIps", "access_ip_v4"),
            Attribute { name: "floatingIpId", provider: "id", form: Form::LookedUp("huaweicloud_vpc_eip") },
        ],
        ..Mapping::new("ECS.CloudServer", "huaweicloud_compute_instance")
    },
    Mapping {
        properties: &[
            GENERATED_NAME,
            optional("policies", "policies").converted(Conversion::Listed).default(Text("anti-affinity")),
        ],
        ..Mapping::new("ECS.ServerGroup", "huaweicloud_compute_servergroup")
    },
    Mapping {
        properties: &[
            needed("name", "name"),
            handling("bucketName", "the provider writes the private key to the local file `key_file`"),
        ],
        // Without it, the provider throws the private key away.
        asked: &[("key_file", Asked::Text)],
        attributes: &[Attribute::NAME],
        ..Mapping::new("ECS.KeyPair", "huaweicloud_kps_keypair")
    },
];
