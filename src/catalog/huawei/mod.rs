//! How the node types of Huawei's AOS correspond to provider resources: one table per service, holding facts and no
//! code, so that it can be read in both directions.
//!
//! Huawei publishes no such table, so every row is inferred: from the AOS template reference, and from the schema,
//! documentation and source of terraform-provider-huaweicloud 1.97.

mod property;
mod services;

pub use property::{Absent, Conversion, Property, SubnetId, Target};
pub use services::{SERVICES, UNCONVERTED, WORKLOADS};

use super::Constant;

/// One node type and the provider resource that builds the same.
#[derive(Debug)]
pub struct Mapping {
    /// Without `HuaweiCloud.`.
    pub node: &'static str,
    pub provider: &'static str,
    /// In the order in which the arguments are written. A property that is not listed is a loss.
    pub properties: &'static [Property],
    /// Arguments that follow from the node's type.
    pub fixed: &'static [(&'static str, Constant)],
    /// Arguments that the provider needs and no known property gives. Each becomes an input without a default.
    pub asked: &'static [(&'static str, Asked)],
    /// An attribute that is not listed is a loss.
    pub attributes: &'static [Attribute],
    /// What to tell about every node of the type.
    pub note: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    Text,
    Number,
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: &'static str,
    /// A path such as `db.0.port`.
    pub provider: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One value for a node that builds one thing, and a list for a node that builds several.
    Each,
    /// A list, however many things the node builds.
    List,
    /// As `Each`, and read from the data source of this type that has the node's label.
    LookedUp(&'static str),
}

/// A node type that takes a whole Kubernetes object as `k8sManifest`, and then becomes a [`MANIFEST`].
#[derive(Debug)]
pub struct Workload {
    pub node: &'static str,
    pub kind: &'static str,
    pub attributes: &'static [Attribute],
}

pub const MANIFEST: &str = "kubernetes_manifest";

impl Mapping {
    const fn new(node: &'static str, provider: &'static str) -> Self {
        let attributes = &[Attribute::ID, Attribute::NAME];
        Self { node, provider, properties: &[], fixed: &[], asked: &[], attributes, note: None }
    }
}

impl Workload {
    /// The one in which today's Kubernetes serves the kind.
    pub fn api_version(&self) -> &'static str {
        match self.kind {
            "DaemonSet" | "Deployment" | "StatefulSet" => "apps/v1",
            "Job" => "batch/v1",
            "Ingress" => "networking.k8s.io/v1",
            _ => "v1",
        }
    }
}

impl Attribute {
    const ID: Self = Self::new("refID", "id");
    const NAME: Self = Self::new("refName", "name");

    const fn new(name: &'static str, provider: &'static str) -> Self {
        Self { name, provider, form: Form::Each }
    }

    const fn list(name: &'static str, provider: &'static str) -> Self {
        Self { name, provider, form: Form::List }
    }
}

pub fn mappings() -> impl Iterator<Item = &'static Mapping> {
    SERVICES.iter().copied().flatten()
}

pub fn mapping(node_type: &str) -> Option<&'static Mapping> {
    mappings().find(|mapping| mapping.node == node_type)
}

pub fn workload(node_type: &str) -> Option<&'static Workload> {
    WORKLOADS.iter().find(|workload| workload.node == node_type)
}

/// What most likely does the work of a type that does not convert.
pub fn likely_counterpart(node_type: &str) -> Option<&'static str> {
    UNCONVERTED.iter().find(|(node, _)| *node == node_type).map(|(_, counterpart)| *counterpart)
}
