//! One row of a table: where a node's property goes.

use crate::catalog::Constant;

#[derive(Clone, Copy, Debug)]
pub struct Property {
    /// A path through maps, such as `rootVolume.size`.
    pub name: &'static str,
    pub target: Target,
    pub conversion: Conversion,
    pub absent: Absent,
    /// `absent` holds only where this property is given.
    pub with: Option<&'static str>,
    /// `absent` holds only where this property is left out too.
    pub without: Option<&'static str>,
    /// What to tell when the property is given.
    pub note: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// A path through blocks that occur once, such as `bandwidth.size`.
    Argument(&'static str),
    /// An argument that holds a JSON object, and the key in it.
    Json(&'static str, &'static str),
    /// A list of maps, with one block of this name for each.
    Blocks(&'static str, &'static [Property]),
    /// A map or a list of maps, with one resource for each. Its argument `owner` takes the id of the node's own.
    Resources { provider: &'static str, owner: &'static str, fields: &'static [Property] },
    /// The number of copies.
    Count,
    /// No argument takes it, and the provider always builds what one of these values asks for.
    Only(&'static [Constant]),
    /// No argument takes it, since others imply it.
    Implied,
    /// It is left out, and a note says why nothing is lost.
    Handling(&'static str),
    /// Code beside the table converts it.
    Structural,
}

#[derive(Clone, Copy, Debug)]
pub enum Conversion {
    Same,
    /// Upper case in AOS, and lower case in the provider.
    Lower,
    /// Each of AOS's values as text, and the provider's.
    Values(&'static [(&'static str, Constant)]),
    /// AOS also takes a bare address.
    Cidr,
    /// One of a subnet's two ids, whichever of them a reference to a subnet node names.
    Subnet(SubnetId),
    /// One value in AOS, and a list of it in the provider.
    Listed,
    /// A list of maps in AOS, and a list of this field of each in the provider.
    Field(&'static str),
    /// A list of maps with `key` and `value` in AOS, and one map in the provider.
    Pairs,
    /// JSON text in the provider.
    Json,
    /// A number in AOS, and text with this unit in the provider.
    Unit(&'static str),
    /// The provider takes `start-end`, where the end is the property with this path.
    Until(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubnetId {
    /// `refID` in AOS, and `id` in the provider.
    Network,
    /// `neutron_subnet_id` in AOS, and `ipv4_subnet_id` in the provider.
    Neutron,
}

/// What is written when the property is left out, empty or `unset`.
#[derive(Clone, Copy, Debug)]
pub enum Absent {
    Nothing,
    /// AOS's default differs from the provider's, or the provider has none.
    Default(Constant),
    /// `<stack name>-<node name>`.
    GeneratedName,
    /// The provider needs a value, so an input without a default takes it.
    Asked,
    /// The stack's argument `cluster_id`, as an input.
    StackCluster,
    /// The stack's argument `namespace`, as an input.
    StackNamespace,
    /// Nothing is written, and a note says what the provider does then.
    Noted(&'static str),
}

const fn row(name: &'static str, target: Target) -> Property {
    let (conversion, absent) = (Conversion::Same, Absent::Nothing);
    Property { name, target, conversion, absent, with: None, without: None, note: None }
}

pub(super) const fn optional(name: &'static str, argument: &'static str) -> Property {
    row(name, Target::Argument(argument))
}

pub(super) const fn needed(name: &'static str, argument: &'static str) -> Property {
    optional(name, argument).when_absent(Absent::Asked)
}

pub(super) const fn generated(name: &'static str, argument: &'static str) -> Property {
    optional(name, argument).when_absent(Absent::GeneratedName)
}

pub(super) const fn json(name: &'static str, argument: &'static str, key: &'static str) -> Property {
    row(name, Target::Json(argument, key))
}

pub(super) const fn blocks(name: &'static str, block: &'static str, fields: &'static [Property]) -> Property {
    row(name, Target::Blocks(block, fields))
}

pub(super) const fn resources(
    name: &'static str,
    provider: &'static str,
    owner: &'static str,
    fields: &'static [Property],
) -> Property {
    row(name, Target::Resources { provider, owner, fields })
}

pub(super) const fn only(name: &'static str, values: &'static [Constant]) -> Property {
    row(name, Target::Only(values))
}

pub(super) const fn implied(name: &'static str) -> Property {
    row(name, Target::Implied)
}

pub(super) const fn handling(name: &'static str, why: &'static str) -> Property {
    row(name, Target::Handling(why))
}

pub(super) const fn structural(name: &'static str) -> Property {
    row(name, Target::Structural)
}

pub(super) const INSTANCES: Property = row("instances", Target::Count);
pub(super) const NAME: Property = optional("name", "name");
pub(super) const GENERATED_NAME: Property = generated("name", "name");
pub(super) const DESCRIPTION: Property = optional("description", "description");
pub(super) const VPC: Property = needed("vpcId", "vpc_id");
pub(super) const SUBNET: Property = needed("subnetId", "subnet_id").converted(Conversion::Subnet(SubnetId::Network));
pub(super) const SECURITY_GROUP: Property = needed("securityGroupId", "security_group_id");
pub(super) const ZONE: Property = needed("availabilityZone", "availability_zone");

impl Property {
    pub(super) const fn converted(self, conversion: Conversion) -> Self {
        Self { conversion, ..self }
    }

    pub(super) const fn when_absent(self, absent: Absent) -> Self {
        Self { absent, ..self }
    }

    /// The constant is AOS's value, before any conversion.
    pub(super) const fn default(self, constant: Constant) -> Self {
        self.when_absent(Absent::Default(constant))
    }

    pub(super) const fn with(self, other: &'static str) -> Self {
        Self { with: Some(other), ..self }
    }

    pub(super) const fn without(self, other: &'static str) -> Self {
        Self { without: Some(other), ..self }
    }

    pub(super) const fn noted(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }
}
