//! Cloud Container Engine and Cloud Container Instance.

use super::*;

const CLUSTER: Property = optional("clusterId", "cluster_id").when_absent(Absent::StackCluster);
const NAMESPACE: Property = optional("namespace", "namespace").when_absent(Absent::StackNamespace);
const OBJECT_NAME: Property = generated("name", "metadata.name");
const OBJECT_NAMESPACE: Property = optional("namespace", "metadata.namespace").when_absent(Absent::StackNamespace);
/// The cluster is a setting of the Kubernetes provider.
const OBJECT_CLUSTER: Property = structural("clusterId");
const OBJECT: &[Attribute] = &[Attribute::new("refID", "metadata.0.uid"), Attribute::new("refName", "metadata.0.name")];
const STORAGE: Property = optional("size", "storage").converted(Conversion::Unit("Gi"));

const DATA_VOLUME: &[Property] = &[
    needed("volumeType", "volumetype"),
    needed("size", "size"),
    optional("hw:passthrough", "hw_passthrough"),
    only("multiAttach", &[Bool(false)]),
];

/// A type that is also a workload has this row for its form without a manifest.
pub const TYPES: &[Mapping] = &[
    Mapping {
        properties: &[
            GENERATED_NAME,
            DESCRIPTION,
            needed("flavor", "flavor_id"),
            optional("version", "cluster_version"),
            VPC,
            SUBNET,
            optional("highwaySubnetId", "highway_subnet_id").converted(Conversion::Subnet(SubnetId::Network)),
            optional("networkMode", "container_network_type").default(Text("overlay_l2")),
            optional("containerNetworkCIDR", "container_network_cidr"),
            optional("kubeProxyMode", "kube_proxy_mode"),
            optional("multiAZ", "multi_az"),
            structural("namespaces"),
        ],
        ..Mapping::new("CCE.Cluster", "huaweicloud_cce_cluster")
    },
    Mapping {
        properties: &[
            needed("name", "name"),
            CLUSTER,
            needed("flavor", "flavor_id"),
            ZONE,
            needed("instances", "initial_node_count"),
            needed("os", "os"),
            needed("sshKeyName", "key_pair").without("nodePasswd"),
            optional("nodePasswd", "password"),
            handling("publicKey", "only prepaid nodes need it, and these are paid by use"),
            optional("labels", "labels").converted(Conversion::Pairs),
            optional("preInstall", "extend_params.preinstall"),
            optional("postInstall", "extend_params.postinstall"),
            needed("rootVolume.volumeType", "root_volume.volumetype"),
            needed("rootVolume.size", "root_volume.size"),
            blocks("dataVolumes", "data_volumes", DATA_VOLUME).when_absent(Absent::Asked),
        ],
        note: Some("the nodes become a managed pool; whether AOS makes one is not documented"),
        ..Mapping::new("CCE.NodePool", "huaweicloud_cce_node_pool")
    },
    Mapping {
        properties: &[
            needed("name", "name"),
            CLUSTER,
            optional("namespace", "namespace").default(Text("default")),
            structural("chart.name"),
            needed("chart.version", "version"),
            optional("values", "values_json").converted(Conversion::Json),
        ],
        attributes: &[Attribute::NAME, Attribute::new("clusterId", "cluster_id")],
        ..Mapping::new("CCE.HelmRelease", "huaweicloud_cce_release")
    },
    Mapping {
        properties: &[OBJECT_NAME, OBJECT_NAMESPACE, OBJECT_CLUSTER, optional("data", "data")],
        attributes: OBJECT,
        ..Mapping::new("CCE.ConfigMap", "kubernetes_config_map_v1")
    },
    Mapping {
        properties: &[
            OBJECT_NAME,
            OBJECT_NAMESPACE,
            OBJECT_CLUSTER,
            optional("type", "type"),
            optional("data", "data")
                .noted("the values are read as plain text; whether AOS takes Base64 is not documented"),
        ],
        attributes: OBJECT,
        ..Mapping::new("CCE.Secret", "kubernetes_secret_v1")
    },
    Mapping {
        properties: &[
            GENERATED_NAME,
            CLUSTER,
            NAMESPACE,
            STORAGE.default(Integer(10)),
            structural("availabilityZone"),
            structural("volumeType"),
        ],
        fixed: &[("storage_class_name", Text("csi-disk")), ("access_modes", TextList(&["ReadWriteOnce"]))],
        ..Mapping::new("CCE.Storage.EVS", "huaweicloud_cce_pvc")
    },
    Mapping {
        properties: &[GENERATED_NAME, CLUSTER, NAMESPACE, STORAGE.default(Integer(80))],
        fixed: &[("storage_class_name", Text("csi-nas")), ("access_modes", TextList(&["ReadWriteMany"]))],
        ..Mapping::new("CCE.Storage.SFS", "huaweicloud_cce_pvc")
    },
    Mapping {
        properties: &[GENERATED_NAME, CLUSTER, NAMESPACE],
        fixed: &[("storage_class_name", Text("csi-obs")), ("access_modes", TextList(&["ReadWriteMany"]))],
        asked: &[("storage", Asked::Text)],
        ..Mapping::new("CCE.Storage.OBS", "huaweicloud_cce_pvc")
    },
    Mapping {
        properties: &[needed("namespace", "namespace"), GENERATED_NAME],
        fixed: &[("volume_type", Text("nfs-rw"))],
        asked: &[("volume_id", Asked::Text)],
        note: Some("the provider binds the claim to a file system that exists, where AOS may make one"),
        ..Mapping::new("CCI.Storage.SFS", "huaweicloud_cci_pvc")
    },
];

const MANIFEST_ATTRIBUTES: &[Attribute] = &[
    Attribute::new("refName", "manifest.metadata.name"),
    Attribute::new("refLabelsApp", "manifest.spec.template.metadata.labels.app"),
];

const fn workload(node: &'static str, kind: &'static str) -> Workload {
    Workload { node, kind, attributes: MANIFEST_ATTRIBUTES }
}

pub const WORKLOADS: &[Workload] = &[
    workload("CCE.ConfigMap", "ConfigMap"),
    workload("CCE.DaemonSet", "DaemonSet"),
    workload("CCE.Deployment", "Deployment"),
    workload("CCE.Ingress", "Ingress"),
    workload("CCE.Job", "Job"),
    workload("CCE.Pod", "Pod"),
    workload("CCE.Secret", "Secret"),
    workload("CCE.Service", "Service"),
    workload("CCE.StatefulSet", "StatefulSet"),
    workload("CCE.Storage.EVS", "PersistentVolumeClaim"),
    workload("CCE.Storage.OBS", "PersistentVolumeClaim"),
    workload("CCE.Storage.SFS", "PersistentVolumeClaim"),
    workload("CCI.ConfigMap", "ConfigMap"),
    workload("CCI.Deployment", "Deployment"),
    workload("CCI.Ingress", "Ingress"),
    workload("CCI.Job", "Job"),
    workload("CCI.Secret", "Secret"),
    workload("CCI.Service", "Service"),
    workload("CCI.StatefulSet", "StatefulSet"),
    workload("CCI.Storage.EVS", "PersistentVolumeClaim"),
    workload("CCI.Storage.SFS", "PersistentVolumeClaim"),
];
