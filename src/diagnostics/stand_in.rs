//! The losses that have a sensible replacement, which `--allow NAME` accepts.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StandIn {
    LooseOutputs,
    ConfigAsText,
    ApplyUserData,
    PreventDestroy,
    DropProperties,
    LooseRandom,
    FloatingIpAddress,
}

impl StandIn {
    pub const ALL: [Self; 7] = [
        Self::LooseOutputs,
        Self::ConfigAsText,
        Self::ApplyUserData,
        Self::PreventDestroy,
        Self::DropProperties,
        Self::LooseRandom,
        Self::FloatingIpAddress,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LooseOutputs => "loose-outputs",
            Self::ConfigAsText => "config-as-text",
            Self::ApplyUserData => "apply-user-data",
            Self::PreventDestroy => "prevent-destroy",
            Self::DropProperties => "drop-properties",
            Self::LooseRandom => "loose-random",
            Self::FloatingIpAddress => "floating-ip-address",
        }
    }

    /// What the result does instead, worded to follow "`--allow NAME`".
    pub fn effect(self) -> &'static str {
        match self {
            Self::LooseOutputs => "gives the output the nearest value, or null",
            Self::ConfigAsText => "puts the config's text where Heat had its id",
            Self::ApplyUserData => "hands the user data to cloud-init as it is, without Heat's wrapper",
            Self::PreventDestroy => "makes Terraform refuse to destroy the resource",
            Self::DropProperties => "builds the resource without this property",
            Self::LooseRandom => "draws from the same characters with the nearest minimum counts",
            Self::FloatingIpAddress => "adds a variable that takes the floating IP's address",
        }
    }
}
