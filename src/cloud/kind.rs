//! The neutral kinds. Between the two tables, a resource of the model has a kind's type and a kind's fields.

use super::map::Foreign;

const PREFIX: &str = "neutral_";

macro_rules! kinds {
    ($($(#[$about:meta])* $variant:ident $noun:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($(#[$about])* $variant,)*
        }

        impl Kind {
            pub fn noun(self) -> &'static str {
                match self {
                    $(Self::$variant => $noun,)*
                }
            }

            pub fn of(type_name: &str) -> Option<Self> {
                match type_name.strip_prefix(PREFIX)? {
                    $($noun => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    /// Joins subnets, as a VPC does. With `outbound`, servers without a public address reach the internet through it.
    Router "router",
    /// A network with its one subnet. It has two ids: servers take `network_id`, and load balancers `subnet_id`.
    Subnet "subnet",
    /// An interface that belongs to no server.
    Port "port",
    VirtualAddress "virtual address",
    /// Allows what its rules do. `open_egress` adds all that leaves, and `open_members` all from its other members.
    Firewall "security group",
    /// It only ever allows, so rules have no order.
    Rule "rule",
    Key "key",
    Image "image",
    ServerGroup "server group",
    /// It has a `nic` block for each interface, and a `disk` block for each blank data disk. `firewalls` is never
    /// empty. The attribute `nics` lists `network_id`, `address`, `address_v6`, `mac` and `port`.
    Server "server",
    Volume "volume",
    Attachment "attachment",
    Address "public address",
    /// Leads a public `address` to a `port`.
    Binding "address binding",
    Balancer "load balancer",
    Listener "listener",
    Pool "pool",
    Member "member",
    Monitor "health monitor",
}

impl Kind {
    pub fn type_name(self) -> String {
        format!("{PREFIX}{}", self.noun())
    }
}

/// What a field holds, if only the old cloud knows such a value.
pub fn foreign(field: &str) -> Option<Foreign> {
    Some(match field {
        "image_id" | "image_name" => Foreign::Image,
        "flavor" => Foreign::Flavor,
        "zone" => Foreign::Zone,
        "volume_type" | "root_volume_type" => Foreign::VolumeType,
        "firewall" | "firewalls" | "firewall_name" | "peer" => Foreign::Firewall,
        "network_id" | "subnet_id" | "router" | "port" | "server" | "server_group" | "volume" | "snapshot"
        | "balancer" | "listener" | "pool" => Foreign::Id,
        _ => return None,
    })
}
