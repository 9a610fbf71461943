//! Templates of any size. They repeat a unit of five resources: a network, its subnet, a firewall, a volume and a server.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

const UNIT: usize = 5;
const UNITS_OF_A_CHILD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// No unit names another.
    Flat,
    /// Each server waits for the one before it.
    Chained,
    /// The root only calls other templates, each a file of its own with ten resources.
    Nested,
}

impl Shape {
    pub const ALL: [Self; 3] = [Self::Flat, Self::Chained, Self::Nested];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Language {
    head: &'static str,
    /// `#` stands for the unit's number, and `AFTER` for the line that chains it.
    unit: &'static str,
    after: &'static str,
    /// `None` if the tool has no nested templates.
    call: Option<&'static str>,
}

impl Language {
    pub fn has(&self, shape: Shape) -> bool {
        shape != Shape::Nested || self.call.is_some()
    }

    /// Gives the path of the root template.
    pub fn write(&self, folder: &Path, shape: Shape, resources: usize) -> Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let units = resources / UNIT;
        let root = match self.call.filter(|_| shape == Shape::Nested) {
            None => self.units(0..units, shape),
            Some(call) => {
                let mut root = self.head.to_owned();
                for first in (0..units).step_by(UNITS_OF_A_CHILD) {
                    let child = self.units(first..first + UNITS_OF_A_CHILD, shape);
                    fs::write(folder.join(format!("part{first}.yaml")), child)?;
                    root += &numbered(call, first);
                }
                root
            }
        };
        let path = folder.join("stack.yaml");
        fs::write(&path, root)?;
        Ok(path)
    }

    fn units(&self, numbers: Range<usize>, shape: Shape) -> String {
        let unit = |number: usize| {
            let before = number.checked_sub(1).filter(|_| shape == Shape::Chained);
            let after = before.map(|before| numbered(self.after, before)).unwrap_or_default();
            numbered(self.unit, number).replace("AFTER", &after)
        };
        self.head.to_owned() + &numbers.map(unit).collect::<String>()
    }
}

fn numbered(text: &str, number: usize) -> String {
    text.replace('#', &number.to_string())
}

pub const HOT: Language = Language {
    head: "heat_template_version: 2018-08-31
parameters:
  image: {type: string, default: debian-12}
resources:
",
    unit: "  net#:
    type: OS::Neutron::Net
    properties: {name: net#}
  subnet#:
    type: OS::Neutron::Subnet
    properties: {name: subnet#, network: {get_resource: net#}, cidr: 10.0.1.0/24}
  firewall#:
    type: OS::Neutron::SecurityGroup
    properties: {name: firewall#}
  volume#:
    type: OS::Cinder::Volume
    properties: {name: volume#, size: 10}
  server#:
    type: OS::Nova::Server
    properties:
      name: server#
      image: {get_param: image}
      flavor: m1.small
      security_groups: [{get_resource: firewall#}]
      networks: [{network: {get_resource: net#}}]
AFTER",
    after: "    depends_on: server#\n",
    call: Some("  part#:\n    type: part#.yaml\n    properties: {image: {get_param: image}}\n"),
};

pub const AOS: Language = Language {
    head: "tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  image: {default: debian-12}
node_templates:
",
    unit: "  net#:
    type: HuaweiCloud.VPC.VPC
    properties: {name: net#, cidr: 10.0.0.0/16}
  subnet#:
    type: HuaweiCloud.VPC.Subnet
    properties: {name: subnet#, vpcId: {get_reference: net#}, cidr: 10.0.1.0/24, gateway: 10.0.1.1, dnsList: [9.9.9.9]}
  firewall#:
    type: HuaweiCloud.VPC.SecurityGroup
    properties: {name: firewall#}
  volume#:
    type: HuaweiCloud.EVS.NonSharedVolume
    properties: {name: volume#, size: 10, volumeType: SSD, availabilityZone: cn-north-4a}
  server#:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      name: server#
      imageId: {get_input: image}
      flavor: s6.small.1
      availabilityZone: cn-north-4a
      sshKeyName: admin
      vpcId: {get_reference: net#}
      nics: [{subnetId: {get_reference: subnet#}}]
      securityGroups: [{id: {get_reference: firewall#}}]
      rootVolume: {volumeType: SSD, size: 40}
AFTER",
    after: "    requirements: [{dependency: {node: server#}}]\n",
    call: Some(
        "  part#:\n    type: HuaweiCloud.AOS.Stack\n    properties: {templateId: part#, inputs: {image: {get_input: image}}}\n",
    ),
};

/// OASIS's simple profile, since `heat-translator` does not read Huawei's dialect. It has no firewall, so the unit has a
/// port in its place, and a second volume in place of the subnet that comes with the network.
pub const OASIS: Language = Language {
    head: "tosca_definitions_version: tosca_simple_yaml_1_0
topology_template:
  node_templates:
",
    unit: "    net#:
      type: tosca.nodes.network.Network
      properties: {cidr: 10.0.1.0/24}
    port#:
      type: tosca.nodes.network.Port
      requirements: [{binding: server#}, {link: net#}]
    volume#:
      type: tosca.nodes.BlockStorage
      properties: {size: 10 GB}
    spare#:
      type: tosca.nodes.BlockStorage
      properties: {size: 10 GB}
    server#:
      type: tosca.nodes.Compute
      capabilities:
        host: {properties: {num_cpus: 1, disk_size: 10 GB, mem_size: 512 MB}}
        os: {properties: {architecture: x86_64, type: Linux, distribution: Ubuntu, version: 14.04}}
AFTER",
    after: "      requirements: [{dependency: server#}]\n",
    call: None,
};
